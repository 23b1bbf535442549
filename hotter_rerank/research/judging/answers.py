"""Read filled sheets: sorted, with columns added or removed, and saved in any usual way."""

import re
from collections.abc import Sequence
from pathlib import Path

from hotter_rerank.errors import InputError
from hotter_rerank.research.judging.key import Key
from hotter_rerank.sources.protocol import UnreadableError
from hotter_rerank.sources.tables import read_table

Answers = dict[str, bool]  # one judge's, by item

_COLUMNS = {"item": (), "judgment": ("judgement", "answer", "urteil", "bewertung")}
_YES = re.compile(r"\+?1([.,]0+)?|y|yes|j|ja|true|wahr")
_NO = re.compile(r"0([.,]0+)?|n|no|nein|false|falsch")
_SKIPPED = ("", "?", "n/a", "na")


def read_sheets(paths: Sequence[str | Path], key: Key) -> list[Answers]:
    """One sheet for each judge. Rows without a judgment are left out."""
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("A sheet is named twice, and would agree with itself.")
    items = key.all_items()
    return [_read_sheet(Path(path), items) for path in paths]


def _read_sheet(path: Path, items: set[str]) -> Answers:
    answers: Answers = {}
    for row in read_table(path, _COLUMNS, _COLUMNS):
        item, written = (row.cells[column].lstrip("'").casefold() for column in _COLUMNS)
        if not item or written in _SKIPPED:  # a sum below the table has no item
            continue
        if item not in items:
            if not re.fullmatch(r"[px][0-9a-f]+", item):  # a label, such as "Total"
                continue
            raise UnreadableError(path, f"the item {item[:40]!r} is not in this study's key", row.line)
        answer = bool(_YES.fullmatch(written))
        if not answer and not _NO.fullmatch(written):
            raise UnreadableError(path, f"write 1, 0 or nothing in place of {written[:40]!r}", row.line)
        if answers.setdefault(item, answer) != answer:
            raise UnreadableError(path, f"judges the item {item} again, differently", row.line)
    if not answers:
        raise UnreadableError(path, "has no judgments; they go in the column `judgment`")
    return answers
