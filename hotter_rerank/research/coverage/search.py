"""Look for every unit, and for each of its sentences, on every page of one book."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hotter_rerank.arrays import Floats
from hotter_rerank.ranking.query import Query
from hotter_rerank.research.coverage.chance import Chance
from hotter_rerank.research.coverage.results import Place
from hotter_rerank.research.coverage.scoring import REACH, Scores, Stretches, Texts
from hotter_rerank.research.coverage.shelf import Book, Chunk, Shelf
from hotter_rerank.sources import Unit
from hotter_rerank.stores.live import Snapshot
from hotter_rerank.text.curriculum import subject_of
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import split_sentences

# Multiples of the score that chance gives. docs/coverage.md says how they were chosen.
COVERED = 1.52
WEAK = 1.1
_MOST_PAGES = 60  # cited for one unit in one book
_TEXTS_AT_ONCE = 256


@dataclass(frozen=True)
class Demand:
    """A unit as it is looked for: as a whole, and sentence by sentence."""

    unit: Unit
    whole: Query
    title: list[Query]  # empty if there is none
    sentences: list[Query]  # those with a subject

    @classmethod
    def of(cls, unit: Unit, snapshot: Snapshot) -> "Demand":
        """A title is no sentence: it names what the sentences ask for."""
        vocabulary, whole = snapshot.model.vocabulary, snapshot.query(unit.query)

        def queries(texts: list[str]) -> list[Query]:
            return [
                whole if text == unit.query else snapshot.query(text)
                for text in dict.fromkeys(texts)
                if len(vocabulary.ids(subject_of(normalize(text), vocabulary.analyzer.language)))
            ]

        title = [] if unit.query == unit.text else [unit.title]
        return cls(unit, whole, queries(title), queries(_sentences(unit.text)))

    @property
    def queries(self) -> list[Query]:
        """The whole unit, its title, and its sentences."""
        return [self.whole, *self.title, *self.sentences]


def _sentences(text: str) -> list[str]:
    """Without a closing full stop the text is a list, whose items may start in lower case."""
    parts = [text] if text.rstrip().endswith(".") else text.splitlines()
    return [sentence for part in parts for sentence in split_sentences(part)]


@dataclass
class Match:
    """The best that one book offers to one unit. Scores are multiples of chance."""

    demand: Demand
    stretches: Floats  # the best for each of the demand's queries
    pages: list[tuple[float, Place]] = field(default_factory=list)  # the best ones, best first

    @property
    def sentences(self) -> Floats:
        """The score of each sentence."""
        return self.stretches[1 + len(self.demand.title) :]

    @property
    def score(self) -> float:
        """The mean of three: the unit in one place; its title, or else the unit again; its sentences."""
        whole, title = self.stretches[0], self.stretches[len(self.demand.title)]
        return float(whole + title + (self.sentences.mean() if len(self.sentences) else whole)) / 3

    def add(self, scores: Scores, places: Sequence[Place]) -> Floats:
        """Take in more pages, and return how well each of them matches; from 1 it is better than chance."""
        self.stretches = np.maximum(self.stretches, scores.stretch.max(axis=0))
        # One sentence says less than the unit, so it must stand out further.
        pages: Floats = np.maximum(scores.page[:, 0], scores.page.max(axis=1) / COVERED)
        rows = np.argsort(-pages, kind="stable")[:_MOST_PAGES].tolist()
        more = [(float(pages[row]), places[row]) for row in rows if pages[row] > 0]
        self.pages = heapq.nlargest(_MOST_PAGES, self.pages + more, key=lambda entry: entry[0])
        return pages


class UnitSearch:
    """Encodes the units once, for any number of books."""

    def __init__(self, demands: list[Demand], snapshot: Snapshot) -> None:
        self._demands = demands
        self._batches: list[tuple[list[tuple[int, slice]], Texts]] = []
        members: list[tuple[int, slice]] = []
        queries: list[Query] = []
        for number, demand in enumerate(demands):
            members.append((number, slice(len(queries), len(queries) + len(demand.queries))))
            queries += demand.queries
            if len(queries) >= _TEXTS_AT_ONCE or number == len(demands) - 1:
                self._batches.append((members, Texts(snapshot.model, queries)))
                members, queries = [], []

    def through(self, shelf: Shelf, book: Book, chance: Chance) -> tuple[list[Match], list[Place]]:
        """A match for each unit, and the legible pages that match none."""
        matches = [Match(demand, np.zeros(len(demand.queries))) for demand in self._demands]
        unmatched = []
        for chunk in shelf.chunks(book, REACH):
            best = self._add(chunk, book, chance, matches)
            rows = np.flatnonzero(chunk.legible[chunk.own] & (best < 1)) + chunk.own.start
            unmatched += [chunk.places[row] for row in rows.tolist()]
        return matches, unmatched

    def _add(self, chunk: Chunk, book: Book, chance: Chance, matches: list[Match]) -> Floats:
        stretches, places = Stretches(chunk.features, book.is_ordered), chunk.places[chunk.own]
        best = np.zeros(len(places))
        for members, texts in self._batches:
            page, stretch = (
                scores[chunk.own] / level.at(texts.lengths)
                for scores, level in zip(stretches.score(texts), chance, strict=True)
            )
            for number, own in members:
                best = np.maximum(best, matches[number].add(Scores(page[:, own], stretch[:, own]), places))
        return best
