"""Static word vectors from a GloVe or word2vec file, for plain HOTT."""

import gzip
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from hotter_rerank.arrays import Floats
from hotter_rerank.errors import InputError

_LONGEST_LINE = 1 << 20
_Entry = tuple[bytes, Callable[[], Floats]]  # most words are not wanted, so numbers are parsed on demand


def read_static_vectors(path: Path, row_of: Callable[[str], int | None], rows: int) -> Floats:
    """For each row, the mean vector of the file's words that `row_of` maps to it; zero if there is none.

    The file is GloVe or word2vec text, or binary word2vec if named `.bin`; either may end in `.gz`.
    """
    sums: Floats | None = None
    counts = np.zeros(rows, dtype=np.float32)
    entries = _binary_entries if path.name.lower().removesuffix(".gz").endswith(".bin") else _text_entries
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for word, parse in entries(file):
                if (row := row_of(word.decode("utf-8-sig", "replace"))) is not None:
                    vector = parse()
                    sums = np.zeros((rows, len(vector)), dtype=np.float32) if sums is None else sums
                    if len(vector) != sums.shape[1] or not np.isfinite(vector).all():
                        raise ValueError(f"{word!r} does not have {sums.shape[1]} finite numbers")
                    sums[row] += vector
                    counts[row] += 1
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"{path} cannot be read as GloVe or word2vec vectors: {error}") from error
    if sums is None or not sums.size:
        raise InputError(f"{path} has a vector for none of the pages' words. Is it in their language?")
    return sums / np.maximum(counts, 1)[:, None]


def _text_entries(file: BufferedIOBase) -> Iterator[_Entry]:
    dimensions = 0
    for line in iter(partial(file.readline, _LONGEST_LINE), b""):
        fields = line.split()
        if not dimensions and len(fields) == 2 and fields[1].isdigit():
            dimensions = int(fields[1])  # word2vec's header
        elif fields:
            dimensions = dimensions or len(fields) - 1
            if len(fields) <= dimensions + 1:  # some GloVe entries are several words
                yield fields[0], partial(np.array, fields[1:], dtype=np.float32)


def _binary_entries(file: BufferedIOBase) -> Iterator[_Entry]:
    words, dimensions = map(int, file.readline(100).split())
    for _ in range(words):
        word = bytearray()
        while (character := file.read(1)) != b" ":
            if not character or len(word) > _LONGEST_LINE:
                raise EOFError(f"it ends before its {words} words")
            word += character
        yield bytes(word).strip(), partial(np.frombuffer, file.read(4 * dimensions), dtype="<f4")
