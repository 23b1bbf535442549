"""A reader for plays in Fountain format, where a line of three or more equals signs breaks the page."""

import re
from collections.abc import Iterator
from pathlib import Path

from hotter_rerank.sources import Leaf, Report
from hotter_rerank.sources.decoding import read_text


def read_fountain(path: Path, report: Report) -> Iterator[Leaf]:
    """The file is the book. Ids and page numbers follow from the order."""
    for text in re.split(r"(?m)^={3,}\s*$", read_text(path)):
        yield Leaf(text.strip())
