"""What a text scores in a book that does not treat it, learned from the books alone.

A probe is a few words cut from a page. It is looked for in its own book, with the pages that are most
like its source hidden, as if that chapter had been torn out.
"""

import random
from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Flags, Floats, Ints
from hotter_rerank.progress import Progress
from hotter_rerank.ranking.query import Query
from hotter_rerank.research.coverage.results import Place
from hotter_rerank.research.coverage.scoring import REACH, Stretches, Texts
from hotter_rerank.research.coverage.shelf import Book, Chunk, Shelf
from hotter_rerank.stores.live import Snapshot
from hotter_rerank.text.normalize import normalize

_PROBES = 400
_MOST_PER_PAGE = 2
_LENGTHS = (2, 4, 8, 16, 32)  # in terms
_TYPICAL_LENGTH = 8
_LOWEST = 0.15  # a handful of pages leave a probe nothing to be found in


class Level(NamedTuple):
    """The best score that chance gives. A short text is matched by chance more easily."""

    typical: float
    slope: float  # per doubling of the text's length

    def at(self, lengths: Ints) -> Floats:
        """For texts of these many terms."""
        levels: Floats = np.maximum(self.typical + self.slope * _doublings(lengths), _LOWEST)
        return levels


class Chance(NamedTuple):
    """The levels for each of `Scores`."""

    page: Level
    stretch: Level


class _Probe(NamedTuple):
    source: Place
    embedding: Floats  # of the source
    query: Query


def chance_in(shelf: Shelf, books: list[Book], snapshot: Snapshot, seed: int, progress: Progress) -> Chance:
    """One measurement for all these books, each taking part in proportion to its pages."""
    legible = sum(book.conditions["legible"] for book in books)
    rate, draws, passed = min(_PROBES / max(legible, 1), _MOST_PER_PAGE), random.Random(seed), 0
    lengths: list[int] = []
    scores: list[Floats] = [np.zeros((2, 0))]
    for book in books:
        progress("Calibrating", passed, legible)
        if probes := list(_probes(shelf, book, snapshot, passed, rate, draws)):
            lengths += [len(probe.query.terms) for probe in probes]
            scores.append(
                _best_elsewhere(shelf, book, probes, Texts(snapshot.model, [p.query for p in probes]))
            )
        passed += book.conditions["legible"]
    return Chance(*(_fitted(np.array(lengths), row) for row in np.hstack(scores)))


def _probes(
    shelf: Shelf, book: Book, snapshot: Snapshot, passed: int, rate: float, draws: random.Random
) -> Iterator[_Probe]:
    """From evenly spaced pages; `passed` counts the legible pages of earlier books."""
    for chunk in shelf.chunks(book):
        turns = []
        for row in np.flatnonzero(chunk.legible).tolist():
            turns += [(row, turn) for turn in range(int(passed * rate), int((passed + 1) * rate))]
            passed += 1
        pages = shelf.read([chunk.places[row].ref for row, _ in turns])
        for row, turn in turns:
            page = pages.get(chunk.places[row].ref)
            text = normalize(page.text) if page else ""
            if tokens := snapshot.model.vocabulary.analyzer.tokens(text):
                length = min(_LENGTHS[turn % len(_LENGTHS)], len(tokens))
                first = draws.randrange(len(tokens) - length + 1)
                query = snapshot.query(text[tokens[first].start : tokens[first + length - 1].end])
                yield _Probe(chunk.places[row], chunk.features.embeddings[row].copy(), query)


def _best_elsewhere(shelf: Shelf, book: Book, probes: list[_Probe], texts: Texts) -> Floats:
    """Each probe's best page and stretch, shape (2, probes). A book of n pages hides √n of them."""
    sources = np.array([probe.embedding for probe in probes]).T
    closest = np.zeros((0, len(probes)), dtype=np.float32)
    for chunk in shelf.chunks(book):
        closest = np.vstack([closest, chunk.features.embeddings @ sources])
        closest = np.sort(closest, axis=0)[-ceil(len(book) ** 0.5) :]
    best = np.zeros((2, len(probes)))
    for chunk in shelf.chunks(book, REACH):
        unlike = chunk.features.embeddings @ sources < closest[0] - 1e-5
        scores = Stretches(chunk.features, book.is_ordered).score(texts, unlike & _apart(chunk, probes))
        best = np.maximum(best, [one[chunk.own].max(axis=0) for one in scores])
    return best


def _apart(chunk: Chunk, probes: list[_Probe]) -> Flags:
    """A page's thought often runs on over the next."""
    pages = np.array([place.position for place in chunk.places], dtype=float)
    sources = np.array([probe.source.position for probe in probes], dtype=float)
    near: Flags = np.abs(pages[:, None] - sources) <= 1  # a missing position is NaN, and near to nothing
    return ~near


def _doublings(lengths: Ints) -> Floats:
    doublings: Floats = np.log2(lengths.clip(_LENGTHS[0], _LENGTHS[-1]) / _TYPICAL_LENGTH)
    return doublings


def _fitted(lengths: Ints, scores: Floats) -> Level:
    doublings = _doublings(lengths)
    if len(set(doublings.tolist())) < 2:
        return Level(float(scores.mean()) if len(scores) else _LOWEST, 0)
    slope, typical = np.polyfit(doublings, scores, 1)
    return Level(float(typical), float(slope))
