"""The pages in scope, in reading order. They wait in a temporary file, so that memory stays bounded."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Flags
from hotter_rerank.model.features import PageFeatures, text_hash, unpack_features
from hotter_rerank.model.featurize import features_now
from hotter_rerank.pages import Page, PageRef
from hotter_rerank.progress import Progress
from hotter_rerank.research.coverage.legibility import Condition, Legibility
from hotter_rerank.research.coverage.results import NO_BOOK, Place
from hotter_rerank.stores.protocol import Scope, Slot, Store

PAGES_PER_CHUNK = 500
_COLUMNS = "book, position, label, id, index_name, routing, legible, features"
_ORDER = "position, id, index_name"


@dataclass
class Book:
    """Pages without a book form one."""

    name: str
    metadata: dict[str, str]
    conditions: Counter[Condition] = field(default_factory=Counter)
    positioned: int = 0

    def __len__(self) -> int:
        return self.conditions.total()

    @property
    def is_ordered(self) -> bool:
        """Whether its pages have neighbours."""
        return 2 * self.positioned > len(self)


class Chunk(NamedTuple):
    """Consecutive pages of one book. Those outside `own` are there as neighbours only."""

    places: list[Place]
    legible: Flags
    features: PageFeatures
    own: slice


class Shelf:
    """Close it after use."""

    def __init__(self, store: Store, slot: Slot, scope: Scope) -> None:
        self._store, self._slot, self._scope = store, slot, scope
        self._database = sqlite3.connect("")
        self._database.execute(f"CREATE TABLE pages ({_COLUMNS})")
        self._digest = 0
        self.books: dict[str, Book] = {}

    def close(self) -> None:
        """Delete the temporary file."""
        self._database.close()

    @property
    def checksum(self) -> str:
        """Of the pages' ids, places and texts, in whatever order they came."""
        return f"{self._digest % 2**64:016x}"

    def fill(self, progress: Progress) -> None:
        """Read every page once."""
        legibility, entries = (
            Legibility(self._slot.model.vocabulary),
            self._store.scan(self._slot, self._scope),
        )
        while stored := dict(islice(entries, PAGES_PER_CHUNK)):
            for ref, page in self.read(list(stored)).items():
                self._add(ref, page, stored[ref], legibility.of(page.text))
            progress("Reading pages", sum(map(len, self.books.values())), None)
        self._database.execute(f"CREATE INDEX reading_order ON pages (book, {_ORDER})")
        self.books = dict(sorted(self.books.items()))

    def _add(self, ref: PageRef, page: Page, stored: bytes | None, condition: Condition) -> None:
        name, position = (page.book, page.page) if page.book else (NO_BOOK, None)
        book = self.books.setdefault(name, Book(name, page.metadata if page.book else {}))
        book.conditions[condition] += 1
        book.positioned += position is not None
        label = page.id if position is None else page.label or str(position)
        features = features_now(self._slot.model, page, stored)
        row = name, position, label, *ref, condition == "legible", features
        self._database.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        identity = repr((page.id, name, position)).encode() + text_hash(page.text)
        self._digest += int.from_bytes(hashlib.sha256(identity).digest())

    def read(self, refs: list[PageRef]) -> dict[PageRef, Page]:
        """Those of the pages that are still there."""
        starts = range(0, len(refs), PAGES_PER_CHUNK)
        parts = (self._store.read(refs[start : start + PAGES_PER_CHUNK], self._scope) for start in starts)
        return {ref: page for part in parts for ref, page in part.items()}

    def chunks(self, book: Book, margin: int = 0) -> Iterator[Chunk]:
        """Every page is `own` once, with up to `margin` pages on either side."""
        cursor = self._database.execute(f"SELECT * FROM pages WHERE book = ? ORDER BY {_ORDER}", [book.name])
        rows, start = cursor.fetchmany(PAGES_PER_CHUNK + margin), 0
        while start < len(rows):
            end = min(start + PAGES_PER_CHUNK, len(rows))
            places = [Place(PageRef(*row[3:6]), row[1], row[2]) for row in rows]
            features = unpack_features(self._slot.model, [row[7] for row in rows])
            yield Chunk(places, np.array([row[6] for row in rows], dtype=bool), features, slice(start, end))
            start = min(margin, end)
            rows = rows[end - start :] + cursor.fetchmany(PAGES_PER_CHUNK)
