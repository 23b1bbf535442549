"""Latent Dirichlet allocation by Gibbs sampling, as in the HOTTER paper."""

from collections.abc import Sequence

import numpy as np
import tomotopy

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError
from hotter_rerank.progress import Progress

_SWEEPS = 200
_SWEEPS_PER_REPORT = 5


def train_lda(documents: Sequence[Ints], terms: int, topics: int, seed: int, progress: Progress) -> Floats:
    """Learn p(term | topic) with tomotopy; see `TopicTrainer`."""
    lda = tomotopy.LDAModel(k=topics, alpha=0.1, eta=0.01, seed=seed)
    for document in documents:
        if len(document):
            lda.add_doc([str(term) for term in document.tolist()])
    if not len(lda.docs):
        raise InputError("The pages hold no words to learn topics from.")
    for done in range(0, _SWEEPS, _SWEEPS_PER_REPORT):
        progress("Learning topics", done, _SWEEPS)
        lda.train(_SWEEPS_PER_REPORT, workers=1)  # only one worker is reproducible
    progress("Learning topics", _SWEEPS, _SWEEPS)
    topic_terms = np.zeros((topics, terms), dtype=np.float32)
    columns = [int(term) for term in lda.used_vocabs]
    for topic in range(topics):
        topic_terms[topic, columns] = lda.get_topic_word_dist(topic)
    return topic_terms
