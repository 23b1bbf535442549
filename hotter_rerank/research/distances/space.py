"""What every distance between texts offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from hotter_rerank.arrays import Floats, Ints, offsets_of
from hotter_rerank.errors import InputError
from hotter_rerank.model.model import Model
from hotter_rerank.pages import MAX_PAGE_CHARACTERS
from hotter_rerank.transport import Mixes


def checked_texts(texts: Iterable[str]) -> list[str]:
    """`texts` as a list, if each is a string no longer than a page."""
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise InputError("Give a list of texts, even for a single one.")
    listed = list(texts)
    for row, text in enumerate(listed):
        if not isinstance(text, str):
            raise InputError(f"The text in row {row} is not a string, but {repr(text)[:60]}.")
        if len(text) > MAX_PAGE_CHARACTERS:
            raise InputError(f"The text in row {row} is longer than {MAX_PAGE_CHARACTERS:,} characters.")
    return listed


def as_mixes(rows: csr_array) -> Mixes:
    """In the solver's form."""
    return Mixes(rows.indptr.astype(np.int64), rows.indices.astype(np.uint16), rows.data)


class TextSpace(ABC):
    """Texts, prepared once. A text without a word that the model can use is infinitely far from all."""

    def __init__(self, model: Model, texts: Iterable[str], width: int) -> None:
        self.model = model
        ids: list[Ints] = [np.zeros(0, dtype=np.int64)]
        weights: list[Floats] = [np.zeros(0)]
        sizes = []
        for text in checked_texts(texts):
            own, shares = self._mass(text)
            ids.append(own)
            weights.append(shares)
            sizes.append(len(own))
        arrays = np.concatenate(weights), np.concatenate(ids), offsets_of(sizes)
        self._rows = csr_array(arrays, shape=(len(sizes), width))

    def __len__(self) -> int:
        return int(self._rows.shape[0])

    def distances(self, text: str, start: int = 0) -> Floats:
        """From `text` to each of the texts from the row `start` on."""
        ids, weights = self._mass(text)
        return self._distances(ids, weights, start) if len(ids) else np.full(len(self) - start, np.inf)

    def nearest(self, text: str, count: int) -> tuple[Ints, Floats]:
        """The rows and distances of the `count` nearest at a finite distance, exactly; ties go by row."""
        if count < 1:
            raise InputError(f"count must be at least 1, not {count}.")
        ids, weights = self._mass(text)
        if not len(ids) or not len(self):
            return np.zeros(0, dtype=np.int64), np.zeros(0)
        return self._nearest(ids, weights, min(count, len(self)))

    def _mass(self, text: str) -> tuple[Ints, Floats]:
        ids, weights = self._weigh(self.model.vocabulary.ids(text))
        return ids.astype(np.int64), weights / weights.sum()

    @abstractmethod
    def _weigh(self, terms: Ints) -> tuple[Ints, Floats]:
        """The ascending ids of a text's topics or words, with positive float64 weights."""

    @abstractmethod
    def _distances(self, ids: Ints, weights: Floats, start: int) -> Floats: ...

    def _nearest(self, ids: Ints, weights: Floats, count: int) -> tuple[Ints, Floats]:
        return lowest(self._distances(ids, weights, 0), count)


def lowest(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """The places and values of the `count` lowest finite distances."""
    rows = np.argsort(distances, kind="stable")[:count]
    rows = rows[np.isfinite(distances[rows])]
    return rows, distances[rows]
