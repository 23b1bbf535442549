"""Files as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from hotter_rerank.sources.protocol import UnreadableError, naming


def read_text(path: Path) -> str:
    """The text of a file in any usual encoding, with Unix line ends."""
    with naming(path):
        return decode(path.read_bytes(), path)


def decode(content: bytes, path: Path) -> str:
    match = from_bytes(content).best()
    if match is None:
        raise UnreadableError(path, "is not text in a known encoding; save it as UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
