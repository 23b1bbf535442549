"""One vector per term from its many contextual ones (HOTTER, equations 3 to 6 and Algorithm 1)."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from hotter_rerank.arrays import Flags, Floats, Ints
from hotter_rerank.embeddings.alignment import PageVectors

Variant = Literal["S", "A", "M", "T", "static"]


def topic_depths(mixes: Iterable[Floats], topics: int) -> Ints:
    """For each topic, the best rank that any page gives it; 0 if it leads some page (Algorithm 1)."""
    depths = np.full(topics, topics, dtype=np.int64)
    for mix in mixes:
        np.minimum(depths, _ranks(mix), out=depths)
    return depths


def represented_topics(mix: Floats, depths: Ints) -> Flags:
    """The topics for which a page with this mix is among the most probable documents."""
    return (_ranks(mix) <= depths) & (mix > 0)


def _ranks(mix: Floats) -> Ints:
    ranks = np.argsort(np.argsort(-mix, kind="stable"))
    return np.where(mix > 0, ranks, len(mix))


def contributions(page: PageVectors, variant: Variant) -> tuple[Ints, Floats]:
    """The weight and weighted vector that the page adds to each of its terms.

    S and T count each occurrence with its own vector; A and M count the page once, with its mean.
    """
    if variant in ("A", "M"):
        return np.ones_like(page.counts), np.broadcast_to(page.mean, page.sums.shape)
    return page.counts, page.sums


class _Means:
    """Running weighted means of vectors, by term id."""

    def __init__(self, terms: int, dimensions: int) -> None:
        self.weights = np.zeros(terms, dtype=np.int64)
        self.sums = np.zeros((terms, dimensions), dtype=np.float32)

    def add(self, terms: Ints, weights: Ints, sums: Floats) -> None:
        self.weights[terms] += weights
        self.sums[terms] += sums

    def means(self, terms: Ints | slice = slice(None)) -> Floats:
        return self.sums[terms] / np.maximum(self.weights[terms], 1).astype(np.float32)[:, None]


class Aggregation:
    """Streams over pages. Its memory depends on the vocabulary alone, and partial results merge."""

    def __init__(self, variant: Variant, terms: int, dimensions: int) -> None:
        self.variant: Variant = variant
        tables = ["S", *{"A": "A", "M": "AM", "T": "T"}.get(variant, "")]
        self._tables = {name: _Means(terms, dimensions) for name in tables}

    def add(self, page: PageVectors, keywords: Ints) -> None:
        """Count one page. `keywords` are the top words of the topics that it represents."""
        weights, sums = contributions(page, self.variant)
        self._tables["S"].add(page.terms, page.counts, page.sums)
        if "A" in self._tables:
            self._tables["A"].add(page.terms, weights, sums)
        if self.variant in ("M", "T"):
            among = np.isin(page.terms, keywords)
            self._tables[self.variant].add(page.terms[among], weights[among], sums[among])

    def partial(self) -> dict[str, Floats | Ints]:
        """The sums so far, compactly, for `merge`."""
        arrays: dict[str, Floats | Ints] = {}
        for name, table in self._tables.items():
            terms = np.flatnonzero(table.weights)
            arrays[f"{name}.terms"], arrays[f"{name}.weights"] = terms, table.weights[terms]
            arrays[f"{name}.means"] = table.means(terms).astype(np.float16)
        return arrays

    def merge(self, partial: dict[str, np.ndarray]) -> None:
        """Count the pages of another aggregation of the same variant."""
        for name, table in self._tables.items():
            weights = partial[f"{name}.weights"]
            sums = partial[f"{name}.means"].astype(np.float32) * weights[:, None].astype(np.float32)
            table.add(partial[f"{name}.terms"], weights, sums)

    def occurrence_means(self) -> Floats:
        """Equation 3, which every variant keeps. Terms never seen are zero."""
        return self._tables["S"].means()

    def vectors(self) -> Floats:
        """The variant's vector of every term. M falls back to A, and T to S."""
        vectors = self._tables["A" if "A" in self._tables else "S"].means()
        if self.variant in ("M", "T"):
            focused = np.flatnonzero(self._tables[self.variant].weights)
            vectors[focused] = self._tables[self.variant].means(focused)
        return vectors
