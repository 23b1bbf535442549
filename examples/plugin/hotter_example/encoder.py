"""An encoder without a network: a word is the hashed count of its runs of three letters."""

import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hotter_rerank.embeddings.protocol import Subwords
from hotter_rerank.errors import InputError


class LetterEncoder:
    """`--encoder letters:64` gives vectors of length 64."""

    def __init__(self, name: str | Path, layer: int, threads: int) -> None:
        if not str(name).isdecimal() or not 8 <= int(str(name)) <= 1024:
            raise InputError(f"The encoder letters takes a length from 8 to 1024, not {name!r}.")
        self.dimensions = int(str(name))
        self.identity = f"letters-{self.dimensions}"

    def encode(self, texts: Sequence[str]) -> Iterator[Subwords]:
        """One vector for each word."""
        for text in texts:
            words = list(re.finditer(r"\w+", text))
            vectors = np.zeros((len(words), self.dimensions), dtype=np.float32)
            for vector, word in zip(vectors, words, strict=True):
                letters = f"<{word[0].lower()}>"
                for start in range(len(letters) - 2):
                    vector[zlib.crc32(letters[start : start + 3].encode()) % self.dimensions] += 1
            yield Subwords(np.array([word.span() for word in words], dtype=np.int64).reshape(-1, 2), vectors)
