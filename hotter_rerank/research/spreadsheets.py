"""Write CSV files in which a spreadsheet takes no text for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | int | float | None

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_FORMULA = re.compile(r"[\s']*[=+\-@＝＋－＠]")
_LONGEST_CELL = 32_000  # Excel spills what passes 32,767 characters into a new row


def cell_text(text: str) -> str:
    """`text` without what a cell cannot hold."""
    text = _CONTROL.sub(" ", text)
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + " …"


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """UTF-8. Text that starts like a formula gets an apostrophe in front."""
    content = io.StringIO()
    # Quotes keep a text in one cell for a spreadsheet that splits at semicolons too.
    csv.writer(content).writerow(header)
    csv.writer(content, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return content.getvalue().encode()


def _inert(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = cell_text(cell)
    return f"'{text}" if _FORMULA.match(text) else text
