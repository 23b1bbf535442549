"""Many topic mixes, stored without their zeros."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError


class Mixes(NamedTuple):
    """Mix `i` gives `weights[a:b]` to `topics[a:b]`, where `a, b = offsets[i : i + 2]`."""

    offsets: Ints  # int64
    topics: Ints  # uint16, distinct within a mix
    weights: Floats  # float32 or float64; each mix is scaled to sum to one when it is used

    @classmethod
    def from_dense(cls, rows: Floats) -> "Mixes":
        """From an array of shape (n, k)."""
        cells = np.flatnonzero(rows != 0)
        offsets = np.searchsorted(cells, np.arange(len(rows) + 1) * rows.shape[1])
        return cls(offsets, (cells % rows.shape[1]).astype(np.uint16), rows.ravel()[cells])

    @classmethod
    def joined(cls, parts: "list[Mixes]") -> "Mixes":
        """One after another."""
        sizes = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        topics = np.concatenate([part.topics for part in parts])
        return cls(np.cumsum(sizes), topics, np.concatenate([part.weights for part in parts]))

    def dense(self, topics: int) -> Floats:
        """As an array of shape (n, topics)."""
        sizes = np.diff(self.offsets)
        rows = np.zeros((len(sizes), topics), dtype=self.weights.dtype)
        rows[np.repeat(np.arange(len(sizes)), sizes), self.topics] = self.weights
        return rows


def checked_array(name: str, values: ArrayLike, dimensions: int) -> Floats:
    """`values` as a contiguous float64 array with that many axes."""
    try:
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from error
    if array.ndim != dimensions:
        raise InputError(f"{name} must have {dimensions} axes, but has the shape {array.shape}.")
    return array


def checked_mixes(name: str, mixes: "ArrayLike | Mixes", topics: int) -> Mixes:
    """`mixes`, given dense or sparse, once it is sure that each can be scaled to sum to one."""
    if not isinstance(mixes, Mixes):
        rows = checked_array(name, mixes, 2)
        if rows.shape[1] != topics:
            raise InputError(f"{name} has {rows.shape[1]} topics, but the costs have {topics}.")
        mixes = Mixes.from_dense(rows)
    offsets, weights = mixes.offsets, mixes.weights
    if offsets[0] != 0 or not offsets[-1] == len(weights) == len(mixes.topics):
        raise InputError(f"The offsets of {name} do not match its weights.")
    empty = np.flatnonzero(offsets[1:] <= offsets[:-1])
    if len(empty):
        raise InputError(f"{name} has no weight at all in row {empty[0]}.")
    if len(weights) and not (weights.min() > 0 and weights.max() < 1e300):
        raise InputError(f"{name} has a weight that is negative, NaN or infinite.")
    if len(weights) and (mixes.topics.max() >= topics or np.diff(offsets).max() > topics):
        raise InputError(f"{name} names a topic that the costs do not have.")
    return mixes
