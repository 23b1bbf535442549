"""CSV, TSV and XLSX files as people save them: any usual separator, and notes above the header."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hotter_rerank.sources.decoding import read_text
from hotter_rerank.sources.protocol import Problem, Report, UnreadableError, refuse

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"  # a table of one column leaves commas unquoted
_HEADER_WITHIN = 50  # rows

# Our name for a column -> other headings that it goes by. "*inhalt" is any heading with "inhalt" in it.
Columns = Mapping[str, Collection[str]]


@dataclass(frozen=True, slots=True)
class Cells:
    """A row before its columns have names."""

    line: int
    values: list[str]
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Row:
    """A row below the header. `cells` has the wanted columns that the table has, stripped."""

    line: int
    cells: dict[str, str]


class NoHeaderError(UnreadableError):
    """No row near the top names the required columns."""


def read_table(
    path: Path,
    columns: Columns,
    required: Collection[str],
    report: Report = refuse,
    joined: Collection[str] = (),
) -> Iterator[Row]:
    """Yield the rows below the header, of every visible sheet that has one.

    Headings match whatever their case and punctuation. `required` holds column names, or alternatives
    such as "text|title". Where several headings stand for one column, the first in `columns` wins,
    unless the column is `joined`: then each adds a line. Broken rows go to `report`, which by default
    raises InputError.
    """
    wanted = _Wanted(columns, required, joined)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets: Iterable[Iterator[Cells]] = _sheets(path)
    else:
        lines = read_text(path).split("\n")
        separator = max(_NO_SEPARATOR + _SEPARATORS, key=lambda one: wanted.fit(_split(lines, one)))
        sheets = [_split(lines, separator)]
    found = False
    for rows in sheets:
        if header := wanted.find_header(rows):
            found = True
            yield from _name_cells(rows, header, wanted, path, report)
    if not found:
        names = " and ".join(" or ".join(map(repr, names.split("|"))) for names in required)
        raise NoHeaderError(path, f"has no header row with a column named {names}")


def read_bare_rows(path: Path) -> list[Cells]:
    """The rows of a table without a header: split where all rows agree on a separator."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return [row for rows in _sheets(path) for row in rows]
    lines = read_text(path).split("\n")
    for separator in _SEPARATORS:
        rows = list(_split(lines, separator))
        if all(len(row.values) > 1 for row in rows):
            return rows
    return list(_split(lines, _NO_SEPARATOR))


def heading_key(heading: str) -> str:
    """What is left of a heading without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold()) or heading.strip()


class _Wanted:
    """The columns that a caller looks for."""

    def __init__(self, columns: Columns, required: Collection[str], joined: Collection[str]) -> None:
        self._keys = {name: list(map(heading_key, (name, *others))) for name, others in columns.items()}
        self._parts = {name: [one[1:] for one in others if one[0] == "*"] for name, others in columns.items()}
        self._known = {key for keys in self._keys.values() for key in keys}
        self._required = [names.split("|") for names in required]
        self._joined = joined

    def places(self, header: Cells) -> dict[str, list[int]]:
        headings = [heading_key(value[:100]) for value in header.values]
        places = {}
        for name, keys in self._keys.items():
            found = [place for key in keys for place, heading in enumerate(headings) if heading == key]
            found += [
                place for place, heading in enumerate(headings) if _has_part(heading, self._parts[name])
            ]
            if found:
                places[name] = sorted(set(found)) if name in self._joined else found[:1]
        return places

    def least_width(self, header: Cells) -> int:
        """Programs leave out empty cells at a row's end, but a row must reach the required columns."""
        places = self.places(header)
        firsts = (min(places[name][0] for name in names if name in places) for names in self._required)
        return max(firsts, default=0) + 1

    def find_header(self, rows: Iterator[Cells]) -> Cells | None:
        """Advance `rows` to just below the header."""
        for row in islice(rows, _HEADER_WITHIN):
            places = self.places(row)
            exact = not self._known.isdisjoint(heading_key(value[:100]) for value in row.values)
            if exact and all(places.keys() & names for names in self._required):
                return row
        return None

    def fit(self, rows: Iterator[Cells]) -> tuple[int, int]:
        """How well a way of splitting lines brings out the header; higher is better."""
        header = self.find_header(rows)
        return (len(self.places(header)), len(header.values)) if header else (0, 0)


def _has_part(heading: str, parts: list[str]) -> bool:
    """A long cell is text, not a heading; and "objective id" is no objective."""
    return (
        len(heading) < 40 and not heading.endswith(("id", "nr", "code")) and any(p in heading for p in parts)
    )


def _name_cells(
    rows: Iterator[Cells], header: Cells, wanted: _Wanted, path: Path, report: Report
) -> Iterator[Row]:
    places, needed = wanted.places(header), wanted.least_width(header)
    width, is_text = len(header.values), path.suffix.lower() not in WORKBOOK_SUFFIXES
    for row in rows:
        if row.error:
            report(Problem(str(path), row.line, row.error))
        elif is_text and len(row.values) < needed:
            report(Problem(str(path), row.line, f"has only {len(row.values)} of the header's {width} cells"))
        elif is_text and any(row.values[width:]):
            reason = f"has {len(row.values)} cells under {width} headings; put quotes around the text"
            report(Problem(str(path), row.line, reason))
        elif row.values != header.values:  # joined exports repeat their header
            values = row.values + [""] * (width - len(row.values))
            cells = {name: "\n".join(values[i] for i in at if values[i]) for name, at in places.items()}
            yield Row(row.line, cells)


def _split(lines: list[str], separator: str) -> Iterator[Cells]:
    """The rows that are not empty. After a stray quote, reading goes on with the next line."""
    csv.field_size_limit(2**31 - 1)
    done = 0
    while done < len(lines):
        first = done
        rest = (lines[number] + "\n" for number in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            for values in reader:
                if any(values := [value.strip() for value in values]):
                    yield Cells(done + 1, values)
                done = first + reader.line_num
        except csv.Error:
            if separator in ("\t", _NO_SEPARATOR):  # such files are often written without quoting
                yield Cells(done + 1, [value.strip() for value in lines[done].split(separator)])
            else:
                yield Cells(done + 1, [], "has a quote that is not closed, or text after a closing quote")
            done += 1


def _sheets(path: Path) -> Iterator[Iterator[Cells]]:
    from hotter_rerank.sources.workbooks import read_sheets  # openpyxl is slow to import

    for sheet in read_sheets(path):
        yield (Cells(line, values) for line, values in enumerate(sheet, 1) if any(values))
