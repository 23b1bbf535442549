"""Distances by name, and between all pairs."""

from collections.abc import Callable, Iterable

import numpy as np

from hotter_rerank.arrays import Floats
from hotter_rerank.errors import InputError
from hotter_rerank.model.model import Model
from hotter_rerank.progress import Progress, silent
from hotter_rerank.research.distances.by_topics import Hoftt, Hott, Hotter
from hotter_rerank.research.distances.by_words import RelaxedWordMovers, WordCentroids, WordMovers
from hotter_rerank.research.distances.space import TextSpace, checked_texts

MAX_CELLS = 100_000_000
DISTANCES: dict[str, Callable[[Model, Iterable[str]], TextSpace]] = {
    "hotter": Hotter,
    "hott": Hott,
    "hoftt": Hoftt,
    "wmd": WordMovers,
    "rwmd": RelaxedWordMovers,
    "wcd": WordCentroids,
}


def check_distance(name: str) -> str:
    """`name` in lower case, if there is such a distance."""
    if str(name).lower() not in DISTANCES:
        raise InputError(f"The distance is one of {', '.join(DISTANCES)}, not {name!r}.")
    return name.lower()


def check_size(rows: int, columns: int) -> None:
    """Refuse a matrix that would not fit in memory."""
    if rows * columns > MAX_CELLS:
        raise InputError(f"{rows:,} by {columns:,} distances are too many; the limit is {MAX_CELLS:,}.")


def text_space(model: Model, texts: Iterable[str], distance: str = "hotter") -> TextSpace:
    """Prepare `texts` for measuring and searching. No distance runs the encoder."""
    return DISTANCES[check_distance(distance)](model, texts)


def distance_matrix(
    model: Model,
    texts: Iterable[str],
    others: Iterable[str] | None = None,
    distance: str = "hotter",
    progress: Progress = silent,
) -> Floats:
    """From each of n `texts` to each of m `others`: shape (n, m). Without others, between all `texts`."""
    rows = checked_texts(texts)
    columns = rows if others is None else checked_texts(others)
    check_size(len(rows), len(columns))
    space, matrix = text_space(model, columns, distance), np.empty((len(rows), len(columns)))
    for row, text in enumerate(rows):
        progress("Measuring distances", row, len(rows))
        if others is None:  # every distance is symmetric, so each pair is solved once
            matrix[row, row:] = matrix[row:, row] = space.distances(text, row)
            if np.isfinite(matrix[row, row]):
                matrix[row, row] = 0  # scipy's clustering accepts no rounding error there
        else:
            matrix[row] = space.distances(text)
    return matrix
