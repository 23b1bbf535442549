"""From subword vectors to term vectors, by character offsets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled
from hotter_rerank.embeddings.protocol import Subwords


class PageVectors(NamedTuple):
    """What the encoder saw on one page."""

    mean: Floats  # (dimensions,): over all subwords
    terms: Ints  # (n,): the distinct term ids, ascending
    counts: Ints  # (n,): how often each occurs
    sums: Floats  # (n, dimensions): the sum of each term's occurrences


def align(subwords: Subwords, terms: Ints, spans: Sequence[tuple[int, int]]) -> PageVectors:
    """Give each occurrence `terms[i]`, at `spans[i]`, the mean of the subwords that overlap it."""
    distinct, rows = np.unique(terms, return_inverse=True)
    words = np.array(spans, dtype=np.int64).reshape(-1, 2)
    first = np.searchsorted(subwords.spans[:, 1], words[:, 0], side="right")
    last = np.searchsorted(subwords.spans[:, 0], words[:, 1], side="left")
    sums = _sum_occurrences(subwords.vectors, first, last, rows, len(distinct))
    counts = np.bincount(rows[last > first], minlength=len(distinct))
    mean = subwords.vectors.sum(axis=0) / max(len(subwords.vectors), 1)
    seen = counts > 0  # a tokenizer may drop characters that we count as a word
    return PageVectors(mean, distinct[seen], counts[seen], sums[seen])


@compiled
def _sum_occurrences(vectors: Floats, first: Ints, last: Ints, rows: Ints, terms: int) -> Floats:
    sums = np.zeros((terms, vectors.shape[1]), dtype=np.float32)
    for occurrence in range(len(rows)):
        for subword in range(first[occurrence], last[occurrence]):
            share = np.float32(1 / (last[occurrence] - first[occurrence]))
            for dimension in range(vectors.shape[1]):
                sums[rows[occurrence], dimension] += share * vectors[subword, dimension]
    return sums
