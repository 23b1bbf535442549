"""Files as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from hotter_rerank.sources.protocol import UnreadableError, naming

# With more code pages to choose from, short German files are often taken for another language's.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    """The text of a file in Unicode or Windows-1252, with Unix line ends."""
    with naming(path):
        return decode(path.read_bytes(), path)


def decode(content: bytes, path: Path) -> str:
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()  # OCR text looks messy
    if match is None:
        raise UnreadableError(path, "is not text in a known encoding; save it as UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
