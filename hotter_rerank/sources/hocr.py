"""The reader for hOCR. An HTML file without OCR pages is read as a book's flowing text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hotter_rerank.sources.flow import Flow
from hotter_rerank.sources.html_text import add_html
from hotter_rerank.sources.markup import Element, local_name, parse_html, text_of
from hotter_rerank.sources.metadata import DUBLIN_CORE, book_metadata
from hotter_rerank.sources.protocol import Leaf, Report, UnreadableError
from hotter_rerank.sources.regions import Region, assemble

_PRINTED_NUMBER = re.compile(r"""\blpageno\s+["']?([^;"']+)""")
_ROLES = {"ocr_pageno": "pageno", "ocr_header": "header", "ocr_footer": "footer"}
_INLINE = frozenset({"a", "b", "em", "font", "i", "ins", "span", "strong", "sub", "sup", "u"})
_LINES = frozenset({"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"})


def read_html(path: Path, report: Report) -> list[Leaf]:
    root = parse_html(path.read_bytes(), path)
    if leaves := hocr_leaves(root):
        return leaves
    if path.suffix.lower() == ".hocr":
        raise UnreadableError(path, "has no element of class 'ocr_page'")
    flow = Flow()
    add_html(flow, root, {})
    return flow.leaves(book_metadata({"title": [text_of(root.find("{*}head/{*}title"))]}))


def hocr_leaves(root: Element) -> list[Leaf]:
    given = {meta.get("name", "").lower(): meta.get("content", "") for meta in root.iter("{*}meta")}
    metadata = book_metadata({ours: [given.get(f"dc.{name}", "")] for ours, name in DUBLIN_CORE.items()})
    leaves = []
    for page in root.iter("{*}div", "{*}section", "{*}body"):
        if "ocr_page" in page.get("class", "").split():
            label = _PRINTED_NUMBER.search(page.get("title", ""))
            leaf = assemble(_regions(page), label[1].strip() if label else None)
            leaves.append(replace(leaf, metadata=metadata))
    return leaves


def _regions(page: Element) -> Iterator[Region]:
    furniture: list[Region] = []
    lines = _lines(_content(page, furniture))
    yield Region("", lines)
    yield from furniture


def _content(element: Element, furniture: list[Region]) -> str:
    """The text inside `element`, with NUL for a line break. What is not the page's text is set aside."""
    parts = [element.text or ""]
    for child in element:
        classes = child.get("class", "").split()
        if "ocrx_word" in classes or "ocr_word" in classes:
            parts.append(f" {_word(child)} ")
        elif (name := local_name(child)) not in ("del", "script", "style") and "ocr_page" not in classes:
            text = _content(child, furniture)
            role = next(filter(None, map(_ROLES.get, classes)), None)
            if role and (role, name) != ("header", "span"):  # Tesseract marks headings so
                furniture.append(Region(role, _lines(text)))
            else:
                parts.append(text if name in _INLINE and _LINES.isdisjoint(classes) else f"\0{text}\0")
        parts.append(child.tail or "")
    return "".join(parts)


def _word(word: Element) -> str:
    """Without the white space between character boxes, and without the other readings."""
    parts = [word.text or ""]
    for child in word:
        if local_name(child) != "del" and not child.get("id", "").startswith(("lstm_choices", "timestep")):
            parts.append(_word(child))
        parts.append(child.tail or "")
    return "".join(map(str.strip, parts))


def _lines(content: str) -> list[str]:
    return [" ".join(line.split()) for line in content.split("\0")]
