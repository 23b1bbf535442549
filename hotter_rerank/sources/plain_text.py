"""The reader for text and Markdown files."""

from collections.abc import Iterator
from pathlib import Path

from hotter_rerank.sources.decoding import read_text
from hotter_rerank.sources.protocol import Leaf, Report


def read_plain_text(path: Path, report: Report) -> Iterator[Leaf]:
    """A form feed ends a page, so one at the very end starts no further page."""
    pages = [page.strip() for page in read_text(path).split("\f")]
    if len(pages) > 1 and not pages[-1]:
        pages.pop()
    return map(Leaf, pages)
