"""The text of a PDF page in reading order."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium
from pypdfium2 import raw

_LINE = re.compile("[^\\s\ufffe][^\r\n\ufffe]*\ufffe?")  # PDFium puts U+FFFE for a hyphen and its line break
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff]")
_MOST_BLOCKS = 150  # a page with more is a map or a table, and stays as drawn


@dataclass(slots=True)
class _Block:
    """Lines that were drawn one below the other. The origin is at the bottom left."""

    lines: list[str]
    left: float
    right: float
    top: float
    bottom: float

    def shares_columns(self, other: "_Block") -> bool:
        return self.left < other.right and other.left < self.right

    def precedes(self, other: "_Block") -> bool:
        """Above it in the same column, or beside it on the left."""
        if self.shares_columns(other):
            return self.bottom > other.top
        return self.right <= other.left and self.bottom < other.top and other.bottom < self.top


def page_text(page: pdfium.PdfPage) -> str:
    """Blocks keep the order in which they were drawn, except where their places contradict it."""
    with closing(page.get_textpage()) as layer:
        text = layer.get_text_range()
        lines = list(_lines(layer, text))
    is_upright = sum(line.right - line.left for line in lines) > sum(line.top - line.bottom for line in lines)
    blocks = _blocks(lines)
    if (
        is_upright
        and len(blocks) <= _MOST_BLOCKS
        and not (page.get_rotation() or _RIGHT_TO_LEFT.search(text))
    ):
        blocks = _in_reading_order(blocks)
    return "\n".join(line for block in blocks for line in block.lines).replace("\ufffe", "-")


def _lines(layer: pdfium.PdfTextPage, text: str) -> Iterator[_Block]:
    """Each line with the box around its first and last character."""
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    shift = 0  # PDFium counts UTF-16 units
    for match in _LINE.finditer(text):
        line = match[0].rstrip()
        start, length = match.start() + shift, len(line.encode("utf-16-le")) // 2
        shift += length - len(line)
        for place, box in ((start, first), (start + length - 1, last)):
            raw.FPDFText_GetLooseCharBox(
                layer.raw, raw.FPDFText_GetCharIndexFromTextIndex(layer.raw, place), box
            )
        left, right = min(first.left, last.left), max(first.right, last.right)
        yield _Block([line], left, right, max(first.top, last.top), min(first.bottom, last.bottom))


def _blocks(lines: list[_Block]) -> list[_Block]:
    blocks: list[_Block] = []
    for line in lines:
        height = line.top - line.bottom
        if blocks and (block := blocks[-1]).shares_columns(line) and abs(block.bottom - line.top) < height:
            block.lines += line.lines
            block.left, block.right = min(block.left, line.left), max(block.right, line.right)
            block.bottom = min(block.bottom, line.bottom)
        else:
            blocks.append(line)
    return blocks


def _in_reading_order(blocks: list[_Block]) -> list[_Block]:
    """Always take the first block that waits for no other; in a deadlock, the first of all."""
    waiting = {
        place: {at for at, other in enumerate(blocks) if at != place and other.precedes(block)}
        for place, block in enumerate(blocks)
    }
    ordered = []
    while waiting:
        free = (place for place, earlier in waiting.items() if waiting.keys().isdisjoint(earlier))
        place = next(free, next(iter(waiting)))
        ordered.append(blocks[place])
        del waiting[place]
    return ordered
