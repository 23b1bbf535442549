"""Transport between words (HOTTER, equation 1), and its two lower bounds (Kusner et al., 2015)."""

from collections.abc import Iterable

import numpy as np
from scipy.spatial.distance import cdist

from hotter_rerank.arrays import Floats, Ints, compiled, has_any
from hotter_rerank.errors import InputError
from hotter_rerank.model.model import Model
from hotter_rerank.research.distances.space import TextSpace, as_mixes, lowest
from hotter_rerank.transport import Mixes, batches

MAX_WORDS = 1000  # different ones in a text; the solver's time grows with about their cube
_SOLVED_TOGETHER = 16


class _Words(TextSpace):
    """A text is the normalised counts of those of its terms that have a vector."""

    def __init__(self, model: Model, texts: Iterable[str]) -> None:
        self._vectors = model.term_vectors.astype(np.float64)
        self._has_vector = np.append(has_any(self._vectors), False)  # the last entry: any unknown term
        super().__init__(model, texts, len(self._vectors))

    def _weigh(self, terms: Ints) -> tuple[Ints, Floats]:
        ids, counts = np.unique(terms[self._has_vector.take(terms, mode="clip")], return_counts=True)
        return ids, counts.astype(np.float64)


class WordCentroids(_Words):
    """WCD: between the means of the word vectors."""

    def __init__(self, model: Model, texts: Iterable[str]) -> None:
        super().__init__(model, texts)
        self._centroids = self._rows @ self._vectors
        self._empty = np.diff(self._rows.indptr) == 0

    def _distances(self, ids: Ints, weights: Floats, start: int) -> Floats:
        gaps = cdist([weights @ self._vectors[ids]], self._centroids[start:])[0]
        return np.where(self._empty[start:], np.inf, gaps)


class RelaxedWordMovers(_Words):
    """RWMD: each word moves to the other text's nearest one. The dearer of the two directions counts."""

    def __init__(self, model: Model, texts: Iterable[str]) -> None:
        super().__init__(model, texts)
        self._used = np.unique(self._rows.indices)
        self._rows = self._rows[:, self._used]  # so that no cost is worked out for a word of no text
        self._mixes = as_mixes(self._rows)
        self._points = self._vectors[self._used]
        self._squares = np.square(self._points).sum(axis=1)

    def _weigh(self, terms: Ints) -> tuple[Ints, Floats]:
        ids, counts = super()._weigh(terms)
        if len(ids) > MAX_WORDS:
            raise InputError(
                f"A text has {len(ids):,} different words; wmd and rwmd take at most {MAX_WORDS:,}. "
                "Split it, or use hotter or wcd."
            )
        return ids, counts

    def _gaps(self, ids: Ints) -> Floats:
        """From each of the texts' words to each of `ids`: shape (used, len(ids))."""
        own = self._vectors[ids]
        gaps: Floats = self._points @ (-2 * own.T)
        _to_lengths(gaps, self._squares, np.square(own).sum(axis=1))
        return gaps

    def _distances(self, ids: Ints, weights: Floats, start: int) -> Floats:
        return _relaxed(weights, self._gaps(ids), self._mixes)[start:]


class WordMovers(RelaxedWordMovers):
    """WMD. A search solves only the texts that RWMD cannot rule out."""

    def _distances(self, ids: Ints, weights: Floats, start: int) -> Floats:
        return _moved(weights, self._gaps(ids), self._mixes, np.arange(start, len(self)))

    def _nearest(self, ids: Ints, weights: Floats, count: int) -> tuple[Ints, Floats]:
        gaps = self._gaps(ids)
        order, bounds = lowest(_relaxed(weights, gaps, self._mixes), len(self))
        distances, cutoff = np.full(len(self), np.inf), np.inf
        for start in range(0, len(order), _SOLVED_TOGETHER):
            some = slice(start, start + _SOLVED_TOGETHER)
            rows = order[some][bounds[some] <= cutoff * (1 + 1e-9)]
            if not len(rows):
                break
            distances[rows] = _moved(weights, gaps, self._mixes, rows)
            cutoff = np.partition(distances, count - 1)[count - 1]
        return lowest(distances, count)


@compiled
def _to_lengths(products: Floats, row_squares: Floats, column_squares: Floats) -> None:
    """Turn each -2ab into |a - b|, in place. What is within rounding of zero is zero."""
    for row in range(len(row_squares)):
        for column in range(len(column_squares)):
            squares = row_squares[row] + column_squares[column]
            square = squares + products[row, column]
            products[row, column] = np.sqrt(square) if square > 1e-13 * squares else 0.0


@compiled
def _relaxed(weights: Floats, gaps: Floats, texts: Mixes) -> Floats:
    bounds, closest = np.full(len(texts.offsets) - 1, np.inf), np.empty(len(weights))
    homeward = np.array([gaps[word].min() for word in range(len(gaps))])
    for text in range(len(bounds)):
        closest[:], inward = np.inf, 0.0
        for entry in range(texts.offsets[text], texts.offsets[text + 1]):
            row = gaps[texts.topics[entry]]
            inward += texts.weights[entry] * homeward[texts.topics[entry]]
            for word in range(len(weights)):
                closest[word] = row[word] if row[word] < closest[word] else closest[word]
        bounds[text] = max(inward, (closest * weights).sum())
    return bounds


@compiled
def _moved(weights: Floats, gaps: Floats, texts: Mixes, rows: Ints) -> Floats:
    """Each pair goes to the topic solver, with its own words as the only topics."""
    distances = np.empty(len(rows))
    for place, row in enumerate(rows):
        first, last = texts.offsets[row], texts.offsets[row + 1]
        query = np.zeros(max(len(weights), last - first))
        query[: len(weights)] = weights
        text = Mixes(
            np.array([0, last - first]), np.arange(last - first).astype(np.uint16), texts.weights[first:last]
        )
        costs = np.ascontiguousarray(gaps[texts.topics[first:last]].T)
        distances[place] = batches.all_distances(query, text, costs, False)[0]
    return distances
