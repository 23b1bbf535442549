"""Assess every unit against every page of every book."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from importlib.metadata import version

from hotter_rerank.errors import InputError
from hotter_rerank.progress import Progress, silent
from hotter_rerank.reranker import Reranker
from hotter_rerank.research.coverage.chance import Chance, chance_in
from hotter_rerank.research.coverage.findings import finding_of
from hotter_rerank.research.coverage.results import BookSummary, Coverage, Finding
from hotter_rerank.research.coverage.search import COVERED, WEAK, Demand, UnitSearch
from hotter_rerank.research.coverage.shelf import Shelf
from hotter_rerank.sources import Unit
from hotter_rerank.stores.live import Snapshot
from hotter_rerank.stores.protocol import EVERYTHING, Scope

MAX_UNITS = 5000
MAX_SENTENCES = 50_000
MAX_FINDINGS = 200_000  # units times books


def assess_coverage(
    reranker: Reranker,
    units: Sequence[Unit],
    scope: Scope = EVERYTHING,
    *,
    seed: int = 0,
    progress: Progress = silent,
    max_findings: int = MAX_FINDINGS,
) -> Coverage:
    """A unit's verdicts do not depend on the other units. No page outside `scope` is read.

    `seed` draws the probes that the thresholds are calibrated with.
    """
    snapshot = reranker.live.current()
    demands = _demands(units, snapshot)
    with closing(Shelf(reranker.store, snapshot.slot, scope)) as shelf:
        shelf.fill(progress)
        _check_books(shelf, scope, len(units), max_findings)
        chances = {
            ordered: chance_in(shelf, books, snapshot, seed, progress)
            for ordered in (True, False)
            if (books := [book for book in shelf.books.values() if book.is_ordered == ordered])
        }
        progress("Encoding units", 0, None)
        search = UnitSearch(demands, snapshot)
        summaries, columns = [], list[list[Finding]]()
        for done, book in enumerate(shelf.books.values()):
            progress("Searching books", done, len(shelf.books))
            matches, unmatched = search.through(shelf, book, chances[book.is_ordered])
            best = [match.pages[0][1].ref if match.pages else None for match in matches]
            pages = shelf.read([ref for ref in dict.fromkeys(best) if ref])
            columns.append(
                [
                    finding_of(book, match, pages.get(ref) if ref else None)
                    for match, ref in zip(matches, best, strict=True)
                ]
            )
            blank, illegible = book.conditions["blank"], book.conditions["illegible"]
            summaries.append(BookSummary(book.name, book.metadata, len(book), blank, illegible, unmatched))
    findings = [finding for row in zip(*columns, strict=True) for finding in row]
    return Coverage(list(units), summaries, findings, _settings(snapshot, shelf, units, chances, seed))


def _demands(units: Sequence[Unit], snapshot: Snapshot) -> list[Demand]:
    if not 1 <= len(units) <= MAX_UNITS:
        raise InputError(f"Coverage takes 1 to {MAX_UNITS:,} units, not {len(units):,}.")
    if len({unit.id for unit in units}) < len(units):
        raise InputError("Each unit needs an id of its own.")
    demands, sentences = [], 0
    for unit in units:
        demands.append(Demand.of(unit, snapshot))
        sentences += len(demands[-1].sentences)
        if sentences > MAX_SENTENCES:
            raise InputError(f"The units have more than {MAX_SENTENCES:,} sentences. Split the file.")
    return demands


def _check_books(shelf: Shelf, scope: Scope, units: int, max_findings: int) -> None:
    if missing := [name for name in scope.books or () if name not in shelf.books]:
        raise InputError(f"There are no pages of the book {missing[0]!r}.")
    if not shelf.books:
        raise InputError("There are no pages to assess.")
    if units * len(shelf.books) > max_findings:
        raise InputError(
            f"{units:,} units in {len(shelf.books):,} books pass the limit of {max_findings:,} verdicts. "
            "Choose fewer books or units."
        )


def _settings(
    snapshot: Snapshot, shelf: Shelf, units: Sequence[Unit], chances: dict[bool, Chance], seed: int
) -> dict[str, str]:
    training = asdict(snapshot.model.topics.training)
    chosen = ("language", "encoder", "layer", "variant", "topic_model", "topics", "seed")
    wording = repr([(unit.id, unit.title, unit.text) for unit in units]).encode()
    settings = {
        "Version": f"hotter-rerank {version('hotter-rerank')}",
        "Model": snapshot.model.id,
        "Training": ", ".join(f"{name} {training[name]}" for name in chosen if training[name] is not None),
        "Pages": f"{sum(map(len, shelf.books.values())):,}, checksum {shelf.checksum}",
        "Units": f"{len(units):,}, checksum {hashlib.sha256(wording).hexdigest()[:16]}",
        "Thresholds": f"covered from {COVERED} times chance; weak from {WEAK}, or if a part is covered",
        "Calibration seed": str(seed),
    }
    for ordered, chance in chances.items():
        name = "Chance level in books" if ordered else "Chance level in unordered pages"
        settings[name] = f"{chance.stretch.typical:.3f}, {chance.stretch.slope:+.3f} per doubling of length"
    return settings
