"""HOTT distances: the cheapest way to move one topic mix onto another (Yurochkin et al., 2019)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError
from hotter_rerank.transport import batches
from hotter_rerank.transport.mixes import Mixes, checked_array, checked_mixes

MAX_TOPICS = 65_535


class Flow(NamedTuple):
    """Mass that moves from a topic of the query to a topic of the page."""

    source: int
    target: int
    mass: float


def topic_distances(query: ArrayLike, pages: ArrayLike | Mixes, costs: ArrayLike) -> Floats:
    """The exact distance from `query` to each page: shapes (k,), (n, k), (k, k) -> (n,).

    Each mix is scaled to sum to one, and nothing is truncated. The costs need not be a metric.
    The GIL is released.
    """
    return batches.all_distances(*_checked(query, pages, costs))


def nearest_pages(
    query: ArrayLike, pages: ArrayLike | Mixes, costs: ArrayLike, top: int
) -> tuple[Ints, Floats]:
    """The rows of the `top` nearest pages and their distances, nearest first.

    The result is that of sorting `topic_distances`, but lower bounds rule out most pages unsolved.
    """
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    mix, mixes, matrix, cancel = _checked(query, pages, costs)
    rows = np.arange(len(mixes.offsets) - 1)
    return batches.nearest(mix, mixes, rows, matrix, cancel, max(1, min(top, len(rows))))


def topic_flows(query: ArrayLike, page: ArrayLike, costs: ArrayLike) -> list[Flow]:
    """The cheapest plan from `query` to one `page`, heaviest flow first."""
    mix, mixes, matrix, cancel = _checked(query, checked_array("page", page, 1)[None], costs)
    sources, targets, masses = batches.plan(mix, mixes, 0, matrix, cancel)
    return list(map(Flow, sources.tolist(), targets.tolist(), masses.tolist()))


def _checked(
    query: ArrayLike, pages: ArrayLike | Mixes, costs: ArrayLike
) -> tuple[Floats, Mixes, Floats, bool]:
    matrix = checked_array("costs", costs, 2)
    topics = len(matrix)
    if matrix.shape[1] != topics or not 0 < topics <= MAX_TOPICS:
        raise InputError(f"costs must be square, with 1 to {MAX_TOPICS} rows, not {matrix.shape}.")
    if not -1e100 < matrix.min() <= matrix.max() < 1e100:
        raise InputError("costs has an entry that is NaN or infinite.")
    mix = checked_array("query", query, 1)
    checked_mixes("query", mix[None], topics)
    mix = mix / mix.sum()
    return mix, checked_mixes("pages", pages, topics), matrix, batches.may_cancel(mix, matrix)
