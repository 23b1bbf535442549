"""What the OCR formats share: a page is regions of lines, and some regions are not its text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hotter_rerank.sources.protocol import Leaf
from hotter_rerank.sources.running_heads import bare_page_number

# Region types of PAGE, hOCR and SegmOnto, which ALTO files use as tags.
_PAGE_NUMBERS = frozenset({"pagenumber", "pageno", "numberingzone"})
_FURNITURE = _PAGE_NUMBERS | {
    "header",
    "footer",
    "runningtitle",
    "runningtitlezone",
    "catchword",
    "signaturemark",
    "quiremarkszone",
}
_INITIALS = frozenset({"dropcapital", "dropcapitalzone"})


class Region(NamedTuple):
    role: str
    lines: list[str]


def assemble(regions: Iterable[Region], label: str | None = None) -> Leaf:
    """The page that holds `regions`, which come in reading order."""
    parts = []
    for region in regions:
        role = re.sub(r"[\W_]", "", region.role).lower()
        lines = [line for line in map(str.strip, region.lines) if line]
        if role in _FURNITURE:
            numbers = (bare_page_number(line) or (line if role in _PAGE_NUMBERS else None) for line in lines)
            label = label or next(filter(None, numbers), None)
        elif lines:
            parts.append("\n".join(lines) + ("" if role in _INITIALS else "\n"))
    return Leaf("".join(parts).strip(), label, printed=True, loose=True)
