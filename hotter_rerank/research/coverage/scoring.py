"""How well a page, and the stretch of a book around it, match a text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hotter_rerank.arrays import Flags, Floats, offsets_of
from hotter_rerank.model.features import NO_PAGE, PageFeatures
from hotter_rerank.model.model import Model
from hotter_rerank.model.vocabulary import TERM_IDS
from hotter_rerank.ranking.query import Query

REACH = 10  # pages on either side; a page counts the less, the further away it is
_HALF = 2.0  # occurrences at which a term counts half
_COSINE_WEIGHT = 0.6
_SHARPNESS = 3  # a stretch's cosine is this power mean of its pages', so that the best ones weigh most


class Scores(NamedTuple):
    """Both have the shape (pages, texts). Each is a share of the text's terms plus a cosine."""

    page: Floats
    stretch: Floats


class Texts:
    """Queries as arrays. An entry is one distinct term of one text."""

    def __init__(self, model: Model, queries: Sequence[Query]) -> None:
        distinct = [np.unique(query.terms, return_counts=True) for query in queries]
        weights = [model.term_weights[terms] * counts for terms, counts in distinct]
        sizes = [len(terms) for terms, _ in distinct]
        self.lengths = np.array([len(query.terms) for query in queries])
        self.terms = np.concatenate([terms for terms, _ in distinct]).astype(np.int64)
        self.owners = np.repeat(np.arange(len(queries)), sizes)
        shares = np.concatenate([own / max(own.sum(), 1e-9) for own in weights])
        columns = shares, np.arange(len(shares)), offsets_of(sizes)
        self.shares = sparse.csc_array(columns, shape=(len(shares), len(queries)))
        self.embeddings = np.array([query.embedding for query in queries], dtype=np.float32)


class Stretches:
    """Some consecutive pages of a book. If they are not `ordered`, each stands alone."""

    def __init__(self, pages: PageFeatures, ordered: bool) -> None:
        count, ones = len(pages.headers), np.ones(len(pages.terms), dtype=np.float32)
        counts = sparse.csr_array((ones, pages.terms.astype(np.int64), pages.term_offsets), (count, TERM_IDS))
        self._counts = counts.tocsc()
        self._counts.sum_duplicates()
        self._embeddings = pages.embeddings
        positions = pages.headers["page"].astype(np.int64)
        nearness = 1 - np.abs(positions[:, None] - positions) / (REACH + 1)
        nearness = nearness.clip(0) * (ordered & (positions != NO_PAGE))
        np.fill_diagonal(nearness, 1)
        self._nearness = sparse.csr_array(nearness.astype(np.float32))
        self._sizes = nearness.sum(axis=1, keepdims=True)

    def score(self, texts: Texts, visible: Flags | None = None) -> Scores:
        """`visible` (pages, texts) can hide some pages from some texts."""
        counts = self._counts[:, texts.terms].tocoo()
        cosines = (self._embeddings @ texts.embeddings.T).clip(0)
        if visible is not None:
            counts.data *= visible[counts.row, texts.owners[counts.col]]
            cosines *= visible
        nearby = (self._nearness @ cosines**_SHARPNESS / self._sizes) ** (1 / _SHARPNESS)
        return Scores(_score(counts.tocsr(), cosines, texts), _score(self._nearness @ counts, nearby, texts))


def _score(counts: sparse.csr_array, cosines: Floats, texts: Texts) -> Floats:
    saturated = counts.copy()
    saturated.data /= saturated.data + _HALF
    scores: Floats = (saturated @ texts.shares).toarray() + _COSINE_WEIGHT * cosines
    return scores
