"""Relevance judgments."""

import re
from collections.abc import Iterator
from pathlib import Path

from hotter_rerank.sources.protocol import UnreadableError
from hotter_rerank.sources.tables import NoHeaderError, read_bare_rows, read_table

_COLUMNS = {
    "query-id": ("qid", "query", "topic", "unit", "unit-id"),
    "corpus-id": ("doc-id", "docno", "page-id", "pid", "doc", "document"),
    "score": ("relevance", "grade", "rel", "label"),
}


def read_judgments(path: str | Path) -> dict[str, dict[str, int]]:
    """Read BEIR or TREC qrels as query id -> page id -> grade."""
    path = Path(path)
    judgments: dict[str, dict[str, int]] = {}
    for line, values in _rows(path):
        if len(values) not in (3, 4) or not all(values):
            reason = "expected 'query-id corpus-id score' or TREC's 'query 0 page grade'"
            raise UnreadableError(path, reason, line)
        query, page, written = values[0], values[-2], values[-1]
        if not (whole := re.fullmatch(r"([-+]?\d{1,9})(?:[.,]00?)?", written)):
            raise UnreadableError(path, f"the grade {written[:40]!r} is not a whole number", line)
        grade = int(whole[1])
        if judgments.setdefault(query, {}).setdefault(page, grade) != grade:
            raise UnreadableError(path, f"gives page {page!r} a second grade for query {query!r}", line)
    if not judgments:
        raise UnreadableError(path, "holds no judgments")
    return judgments


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    try:
        for row in read_table(path, _COLUMNS, _COLUMNS):
            yield row.line, [row.cells[column] for column in _COLUMNS]
    except NoHeaderError:
        for cells in read_bare_rows(path):
            values = cells.values if len(cells.values) > 2 else " ".join(cells.values).split()
            if not values[0].startswith("#"):
                yield cells.line, values
