"""What an assessment returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from hotter_rerank.pages import PageRef
from hotter_rerank.sources import Unit

Verdict = Literal["covered", "weak", "not found", "not assessable"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
NO_BOOK = "(no book)"


class Place(NamedTuple):
    """A page, as it is cited."""

    ref: PageRef
    position: int | None
    label: str  # as printed; else the position; else the id


@dataclass(frozen=True, slots=True)
class Finding:
    """One unit in one book."""

    unit: str
    book: str
    verdict: Verdict
    score: float  # how many times better than chance the book matches
    pages: list[Place]  # in reading order; none unless the verdict is `covered` or `weak`
    best: Place | None  # the best page, or the nearest miss
    passage: str
    uncovered: list[str]  # sentences of the unit
    note: str  # why it is not assessable


@dataclass(frozen=True, slots=True)
class BookSummary:
    """What was searched in one book, and what the book adds to the units."""

    name: str
    metadata: dict[str, str]
    pages: int
    blank: int
    illegible: int
    unmatched: list[Place]  # legible pages that match no unit


@dataclass(frozen=True, slots=True)
class Coverage:
    """`findings` has every unit in every book, ordered by unit."""

    units: list[Unit]
    books: list[BookSummary]
    findings: list[Finding]
    settings: dict[str, str]  # what is needed to repeat the run


def runs_of(places: Iterable[Place]) -> list[list[Place]]:
    """Group places, given in reading order, into runs of consecutive pages."""
    runs: list[list[Place]] = []
    for place in places:
        previous = runs[-1][-1].position if runs else None
        if previous is not None and place.position == previous + 1:
            runs[-1].append(place)
        else:
            runs.append([place])
    return runs


def range_of(run: list[Place]) -> str:
    """Such as "12–15". A spreadsheet would make a date of it with a hyphen."""
    return run[0].label if len(run) == 1 else f"{run[0].label}–{run[-1].label}"


def ranges_of(places: Iterable[Place]) -> str:
    """Such as "xii, 12–15"."""
    return ", ".join(map(range_of, runs_of(places)))
