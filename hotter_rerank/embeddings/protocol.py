"""What an encoder takes and gives."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from hotter_rerank.arrays import Floats, Ints


class Subwords(NamedTuple):
    """The contextual vectors of one text."""

    spans: Ints  # (n, 2): each subword's start and end in the text, ascending
    vectors: Floats  # (n, dimensions)


class Encoder(Protocol):
    """Turns texts of any length into contextual vectors."""

    dimensions: int
    identity: str  # differs whenever the vectors would: weights, layer, arithmetic

    def encode(self, texts: Sequence[str]) -> Iterator[Subwords]:
        """Yield one result per text, in order. A result must not depend on the other texts."""
        ...


class EncoderOpener(Protocol):
    """A plugin of the group `hotter_rerank.encoders`."""

    def __call__(self, name: str | Path, layer: int, threads: int) -> Encoder:
        """Open the encoder `name`. Layer 0 is the input embeddings and -1 the last layer."""
        ...
