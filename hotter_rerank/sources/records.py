"""Readers for files with one page in each row."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hotter_rerank.pages import Page
from hotter_rerank.sources.json_lines import field_text, read_objects
from hotter_rerank.sources.protocol import Problem, Record, Report
from hotter_rerank.sources.tables import read_table

_COLUMNS = {
    "id": ("_id", "doc_id", "docno", "page_id"),
    "text": ("contents", "content", "body", "inhalt"),
    "title": ("titel",),
    "book": ("buch",),
    "page": ("seite", "page_number"),
    "label": (),
}
_NUMBER_OR_ERROR = re.compile(r"[-+]?[\d.,'\s]*\d(?:E[-+]\d+)?|#.*|inf")
_MAX_POSITION = 2**31 - 1  # an integer field in Elasticsearch


def read_json_lines(path: Path, report: Report) -> Iterator[Record]:
    return _records(read_objects(path, report), path, report)


def read_rows(path: Path, report: Report) -> Iterator[Record]:
    rows = read_table(path, _COLUMNS, ["text"], report)
    return _records(((row.line, row.cells) for row in rows), path, report)


def _records(rows: Iterable[tuple[int, dict[str, Any]]], path: Path, report: Report) -> Iterator[Record]:
    has_ids = False
    for line, fields in rows:
        try:
            has_ids = has_ids or "id" in fields or "_id" in fields
            page = _page(fields)
            if has_ids and not page.id:
                raise ValueError("has no id")
        except ValueError as error:
            report(Problem(str(path), line, str(error)))
        else:
            yield Record(line, page)


def _page(fields: dict[str, Any]) -> Page:
    text = field_text(fields, "text", *_COLUMNS["text"])
    if text is None:
        raise ValueError("has no 'text'")
    title, printed = _stripped(fields, "title"), _stripped(fields, "page")
    if printed and printed.lower() in ("nan", "n/a", "na", "null", "none", "-"):
        printed = None
    position = _position(printed)
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    return Page(
        id=_stripped(fields, "_id", "id", *_COLUMNS["id"]) or "",
        text=f"{title}\n{text}" if title and text else title or text,
        book=_stripped(fields, "book"),
        page=position,
        label=_stripped(fields, "label") or (printed if position is None else None),
        metadata={name: value for name, value in metadata.items() if isinstance(value, str)},
    )


def _stripped(fields: dict[str, Any], *names: str) -> str | None:
    return (field_text(fields, *names) or "").strip() or None


def _position(printed: str | None) -> int | None:
    """The page number; None for a label such as "xii" or "12a"."""
    if printed is None or not _NUMBER_OR_ERROR.fullmatch(printed):
        return None
    whole = re.fullmatch(r"\+?(\d{1,10})(?:[.,]00?)?", printed)
    if whole is None or int(whole[1]) > _MAX_POSITION:
        raise ValueError(f"the page {printed[:40]!r} is not a plain whole number such as 1234")
    return int(whole[1])
