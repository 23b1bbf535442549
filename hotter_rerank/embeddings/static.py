"""Static word vectors from a GloVe or word2vec file, for plain HOTT."""

import gzip
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np

from hotter_rerank.arrays import Floats
from hotter_rerank.errors import InputError

_LONGEST_LINE = 1 << 20
_HEADER = re.compile(rb"(\d+) ([1-9]\d{0,4})")
_NUMBER = re.compile(rb"-?\d+\.\d+\S*")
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
                    if not np.isfinite(vector).all():
                        raise ValueError(
                            f"{word.decode(errors='replace')!r} does not have {sums.shape[1]} finite numbers"
                        )
                    sums[row] += vector
                    counts[row] += 1
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{path} cannot be read as GloVe or word2vec vectors: {error}") from error
    if sums is None or not sums.size:
        raise InputError(f"{path} has a vector for none of the pages' words. Is it in their language?")
    return sums / np.maximum(counts, 1)[:, None]


def _text_entries(file: BufferedIOBase) -> Iterator[_Entry]:
    lines = filter(None, (line.split() for line in iter(partial(file.readline, _LONGEST_LINE), b"")))
    first = next(lines, [])
    header = _header(first)
    words, dimensions = header or (0, len(first) - 1)
    seen = 0
    for fields in lines if header or not first else chain([first], lines):
        seen += 1
        if len(fields) <= dimensions + 1 or _NUMBER.fullmatch(fields[1]):  # else an entry of several words
            yield fields[0], partial(_parsed, fields, dimensions)
    if seen < words:
        raise EOFError(f"it ends before its {words} words")


def _parsed(fields: list[bytes], dimensions: int) -> Floats:
    if len(fields) != dimensions + 1:
        raise ValueError(f"{fields[0].decode(errors='replace')!r} does not have {dimensions} finite numbers")
    return np.array(fields[1:], dtype=np.float32)


def _header(fields: list[bytes]) -> tuple[int, int] | None:
    """The numbers of words and dimensions, if this is the first line of a word2vec file."""
    match = _HEADER.fullmatch(b" ".join(fields).removeprefix(BOM_UTF8))
    return (int(match[1]), int(match[2])) if match else None


def _binary_entries(file: BufferedIOBase) -> Iterator[_Entry]:
    header = _header(file.readline(100).split())
    if header is None:
        raise ValueError("it lacks the header of a binary word2vec file. From fastText, take the .vec file")
    words, dimensions = header
    for _ in range(words):
        word = bytearray()
        while (character := file.read(1)) not in b" " and len(word) < _LONGEST_LINE:  # b"" ends it too
            word += character
        numbers = file.read(4 * dimensions)
        if character != b" " or len(numbers) < 4 * dimensions:
            raise EOFError(f"it ends before its {words} words")
        yield bytes(word).strip(), partial(np.frombuffer, numbers, dtype="<f4")
