"""The topic model that HOTTER runs on with `--topic-model positional`."""

from collections.abc import Sequence

import numpy as np

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.progress import Progress
from hotter_rerank.topics.positional.engine import Embeddings, fit, random_start, topic_terms
from hotter_rerank.topics.positional.positions import DOCUMENT, WORD, Positions

PASSES = 300
_SHARE = 0.4
_SETTLING_PASSES = 3  # on every position, to remove the noise of the last sample
_SMOOTHING_PER_TOPIC = {WORD: 0.004, DOCUMENT: 0.03}


def train_positional(
    documents: Sequence[Ints], terms: int, topics: int, seed: int, progress: Progress
) -> Floats:
    """Learn p(term | topic) from words and documents; see `TopicTrainer`."""
    positions = Positions.of_documents(documents, terms)
    embeddings = fit_sampled_plsa(positions, topics, seed, PASSES, progress)
    return topic_terms(embeddings.words, np.bincount(positions.words, minlength=terms))


def fit_sampled_plsa(
    positions: Positions, topics: int, seed: int, passes: int, progress: Progress
) -> Embeddings:
    """PLSA by EM on random samples, lightly smoothed, which ranks better than plain EM.

    A term's repeats in a document are drawn together, so no topic can rest on one document's burst.
    """
    positions = positions.merged()
    smoothing = {name: amount * topics for name, amount in _SMOOTHING_PER_TOPIC.items()}
    start = random_start(positions, topics, seed)
    rough = fit(positions, start, passes, smoothing=smoothing, share=_SHARE, seed=seed, progress=progress)
    return fit(positions, rough, _SETTLING_PASSES, smoothing=smoothing)
