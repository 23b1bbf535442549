"""How much a word's vector changes with its context (Ethayarajh, 2019; HOTTER, sections 3.3 and 5.2)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hotter_rerank.arrays import Floats, Ints, unit_rows
from hotter_rerank.embeddings.alignment import align
from hotter_rerank.embeddings.protocol import Encoder
from hotter_rerank.model.vocabulary import Vocabulary
from hotter_rerank.progress import Progress
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import WORD

# Few occurrences always have a high MEV, so every word is measured on the same number of them.
OCCURRENCES = 5
_LONGEST_PAGE = 10_000  # characters that are read


def self_similarity(vectors: Floats) -> float:
    """SelfSim: the mean cosine between two different rows."""
    cosines = unit_rows(vectors) @ unit_rows(vectors).T
    return float(cosines[np.triu_indices(len(vectors), 1)].mean())


def explainable_variance(vectors: Floats) -> float:
    """MEV: the share of the squared singular values in the first. The rows are not centred."""
    squares = np.linalg.svd(vectors, compute_uv=False) ** 2
    return float(squares[0] / max(squares.sum(), 1e-30))


def occurrence_vectors(
    encoder: Encoder, vocabulary: Vocabulary, texts: Sequence[str], terms: Ints, progress: Progress
) -> dict[int, Floats]:
    """For each of `terms` that enough texts have, its first occurrence in each of `OCCURRENCES` of them."""
    found: defaultdict[int, list[Floats]] = defaultdict(list)
    normalized = [normalize(text[:_LONGEST_PAGE]) for text in texts]
    for done, (text, subwords) in enumerate(zip(normalized, encoder.encode(normalized), strict=True)):
        progress("Reading words in context", done, len(texts))
        words = list(WORD.finditer(text))
        ids = vocabulary.ids_of_words([word[0] for word in words])
        present, places, _ = np.intersect1d(ids, terms, return_indices=True)
        page = align(subwords, present, [words[place].span() for place in places.tolist()])
        for term, vector in zip(page.terms.tolist(), page.sums, strict=True):
            if len(found[term]) < OCCURRENCES:
                found[term].append(vector.copy())
    return {term: np.array(vectors) for term, vectors in found.items() if len(vectors) == OCCURRENCES}
