"""Learning units and queries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hotter_rerank.pages import MAX_QUERY_CHARACTERS
from hotter_rerank.sources.decoding import read_text
from hotter_rerank.sources.json_lines import field_text, read_objects
from hotter_rerank.sources.outlines import Entry, read_outline
from hotter_rerank.sources.protocol import UnreadableError, refuse
from hotter_rerank.sources.tables import (
    WORKBOOK_SUFFIXES,
    NoHeaderError,
    heading_key,
    read_bare_rows,
    read_table,
)

_HEADINGS = {
    "id": "qid query_id unit_id topic_id code key nr no num number nummer lfd_nr kennung kürzel #",
    "title": "titel unit_title thema themenfeld topic name heading überschrift bezeichnung "
    "unit learning_unit lerneinheit einheit",
    "text": "query question frage anfrage content contents unit_text inhalte objectives lernziele "
    "*description *beschreibung *inhalt *objective *outcome *lernziel *kompetenz",
}
_COLUMNS = {column: headings.split() for column, headings in _HEADINGS.items()}
_KEYS = {column: [heading_key(name) for name in (column, *names)] for column, names in _COLUMNS.items()}
_OTHER_DOCUMENTS = (".doc", ".docx", ".epub", ".numbers", ".ods", ".odt", ".pdf", ".rtf", ".xls")


@dataclass(frozen=True, slots=True)
class Unit:
    """A learning unit or a query. One that has only a title has it as its text too."""

    id: str
    title: str  # may be empty
    text: str

    @property
    def query(self) -> str:
        """What to search for: the title and the text."""
        return self.text if self.title in ("", self.text) else f"{self.title}\n{self.text}"


def read_units(path: str | Path) -> list[Unit]:
    """Read a table, JSON Lines, TREC topics, Markdown or text. Units without ids are counted from 1."""
    path = Path(path)
    entries = list(_entries(path))
    if not entries:
        raise UnreadableError(path, "holds no units")
    has_ids = any(entry.id for entry in entries)
    units, lines = [], dict[str, int]()
    for number, entry in enumerate(entries, 1):
        unit = Unit(entry.id if has_ids else str(number), entry.title, entry.text or entry.title)
        if fault := _fault(unit, lines):
            raise UnreadableError(path, fault, entry.line)
        units.append(unit)
        lines[unit.id] = entry.line
    return units


def _fault(unit: Unit, lines: dict[str, int]) -> str | None:
    if not unit.id:
        return "has no id, though other units have one"
    if unit.id in lines:
        return f"repeats the id {unit.id!r} of line {lines[unit.id]}"
    if not unit.text:
        return f"the unit {unit.id!r} has no text"
    if len(unit.query) > MAX_QUERY_CHARACTERS:
        return f"the unit {unit.id!r} is longer than {MAX_QUERY_CHARACTERS:,} characters"
    return None


def _entries(path: Path) -> Iterable[Entry]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_DOCUMENTS:
        raise UnreadableError(path, "units cannot be read from this format; save them as CSV, XLSX or text")
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _json_entries(path)
    if suffix in (".csv", ".tsv", ".tab", *WORKBOOK_SUFFIXES):
        return _table_entries(path)
    text = read_text(path)
    if text.lstrip().startswith("{"):
        return _json_entries(path)
    lines = [line for line in text.split("\n") if line.strip()]
    if lines and all("\t" in line.strip() for line in lines[:2]) and lines[0].lstrip()[0] not in "-*•":
        return _table_entries(path)  # what a spreadsheet calls "text"
    return read_outline(text)


def _json_entries(path: Path) -> Iterator[Entry]:
    for line, fields in read_objects(path, refuse):
        fields = {heading_key(name): value for name, value in fields.items()}
        try:
            yield Entry(line, *((field_text(fields, *keys) or "").strip() for keys in _KEYS.values()))
        except ValueError as error:
            raise UnreadableError(path, str(error), line) from error


def _table_entries(path: Path) -> list[Entry]:
    try:
        rows = read_table(path, _COLUMNS, ["text|title"], joined=["text"])
        entries = [Entry(row.line, *(row.cells.get(column, "") for column in _COLUMNS)) for row in rows]
        return [entry for entry in entries if entry.id or entry.title or entry.text]
    except NoHeaderError:
        bare = read_bare_rows(path)
        if all(len(row.values) == 1 for row in bare):
            return [Entry(row.line, "", "", row.values[0]) for row in bare]
        # A first cell with a digit is an id, so its row is no header under names that we do not know.
        if all(len(row.values) == 2 for row in bare) and any(map(str.isdigit, bare[0].values[0])):
            return [Entry(row.line, row.values[0], "", row.values[1]) for row in bare]
        raise
