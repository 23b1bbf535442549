"""The `Store` in a folder."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from hotter_rerank.errors import InputError
from hotter_rerank.model.featurize import features_now
from hotter_rerank.pages import Page, PageRef
from hotter_rerank.stores.embedded.bm25 import Bm25, is_readable, write_pages
from hotter_rerank.stores.embedded.database import Database
from hotter_rerank.stores.embedded.state import EmbeddedState
from hotter_rerank.stores.protocol import Candidate, Checkout, Entry, Scope, Slot, WordSearch
from hotter_rerank.stores.state import State, update

_ROWS = 1000  # read or written at a time
_PAGE = "id, text, book, page, label, metadata"
_WITH_FEATURES = "pages LEFT JOIN features ON features.number = pages.number AND slot = ?1"
# Bytes 3 to 10 of the features name their model; a slot may still hold those of an earlier one.
_CURRENT = "iif(features.revision = pages.revision AND substr(content, 3, 8) = ?2, content, NULL)"
_LISTED = "IN (SELECT value FROM json_each(?3))"
_UPSERT = f"""
    INSERT INTO pages ({_PAGE}, revision)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT coalesce(max(revision), 0) + 1 FROM pages))
    ON CONFLICT (id) DO UPDATE
    SET (text, book, page, label, metadata, revision) = (?2, ?3, ?4, ?5, ?6, excluded.revision)
    WHERE (text, book, page, label, metadata) IS NOT (?2, ?3, ?4, ?5, ?6)
"""


class EmbeddedStore:
    """See `Store`."""

    is_remote = False

    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self._folder = folder.absolute()
        self._database = Database(folder)
        self.state: State = EmbeddedState(self._database)
        self._bm25: tuple[Any, Bm25] | None = None

    def refresh(self) -> None:
        pass  # each search checks for itself, at the price of one row

    def count(self) -> int:
        return int(self._database.rows("SELECT count(*) FROM pages")[0][0])

    def add(self, pages: Iterable[Page], language: str) -> None:
        self._database.create()
        rows = ((p.id, p.text, p.book, p.page, p.label, orjson.dumps(p.metadata)) for p in pages)
        while chunk := list(islice(rows, _ROWS)):
            with self._database.transaction() as connection:
                connection.executemany(_UPSERT, chunk)

    def search(self, searches: Sequence[WordSearch], slot: Slot, scope: Scope) -> list[Sequence[Candidate]]:
        _check(scope)
        version = self.state.get(f"models/{slot.model.id}/bm25")
        known = self._bm25
        if known is None or known[0] != version:
            known = self._bm25 = (
                version,
                Bm25(self._bm25_folder(slot.model.id), slot.model.vocabulary.analyzer),
            )
        results = [known[1].search(search, scope) for search in searches]
        numbers = _listed({number for hits in results for number, _ in hits})
        rows = self._database.rows(
            f"SELECT pages.number, id, book, {_CURRENT} FROM {_WITH_FEATURES} WHERE pages.number {_LISTED}",
            [*_slot_values(slot), numbers],
        )
        found = {number: (PageRef(id_), own) for number, id_, book, own in rows if _admits(scope, book)}
        stale = [ref for ref, own in found.values() if own is None]
        repaired = {
            one.ref: features_now(slot.model, one.page, one.features) for one in self.check_out(stale, slot)
        }
        return [
            [
                Candidate(page[0], score, page[1] or repaired[page[0]])
                for number, score in hits
                if (page := found.get(number))
            ]
            for hits in results
        ]

    def read(self, refs: Sequence[PageRef], scope: Scope) -> dict[PageRef, Page]:
        _check(scope)
        return {one.ref: one.page for one in self.check_out(refs, None) if _admits(scope, one.page.book)}

    def scan(self, slot: Slot | None, scope: Scope) -> Iterator[Entry]:
        _check(scope)
        for _, id_, book, features in self._all(
            f"id, book, {_CURRENT} FROM {_WITH_FEATURES}", "pages.number", 0, slot
        ):
            if _admits(scope, book):
                yield Entry(PageRef(id_), features)

    def prepare(self, slot: Slot) -> None:
        name, folder = f"models/{slot.model.id}/bm25", self._bm25_folder(slot.model.id)
        record = self.state.get(name)
        indexed = record.body["revision"] if record else 0
        if indexed and not is_readable(folder):
            self.forget(slot.model.id)
            indexed = 0
        latest = self._database.rows("SELECT coalesce(max(revision), 0) FROM pages")[0][0]
        if indexed < latest:
            changed = self._all("number, book, text FROM pages", "revision", indexed, None)
            write_pages(folder, slot.model.vocabulary.analyzer, (row[1:] for row in changed))
            update(self.state, name, lambda record: record._replace(body={"revision": latest}))

    def check_out(self, refs: Sequence[PageRef], slot: Slot | None) -> list[Checkout]:
        if not refs:
            return []
        rows = self._database.rows(
            f"SELECT pages.number, pages.revision, content, {_PAGE} FROM {_WITH_FEATURES} WHERE id {_LISTED}",
            [*_slot_values(slot), _listed(ref.id for ref in refs)],
        )
        found = {
            id_: Checkout(
                PageRef(id_),
                Page(id_, text, book, page, label, orjson.loads(metadata)),
                own,
                (number, revision),
            )
            for number, revision, own, id_, text, book, page, label, metadata in rows
        }
        return [found[ref.id] for ref in refs if ref.id in found]

    def check_in(self, pages: Sequence[Checkout], slot: Slot) -> dict[PageRef, str]:
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO features SELECT number, ?3, revision, ?4 FROM pages "
                "WHERE number = ?1 AND revision = ?2",
                [(*page.revision, slot.number, page.features) for page in pages],
            )
        return {}

    def prune(self, slot: Slot, current: int) -> None:
        pass  # pages are replaced here, never deleted

    def forget(self, model_id: str) -> None:
        shutil.rmtree(self._bm25_folder(model_id), ignore_errors=True)

    def detach(self) -> None:
        self._database.rows("DELETE FROM features")
        self.state.delete("")
        for folder in self._folder.glob(self._bm25_folder("[0-9a-f]" * 16).name):
            shutil.rmtree(folder)

    def _bm25_folder(self, model_id: str) -> Path:
        return self._folder / f"bm25-{model_id}"

    def _all(self, selection: str, key: str, after: int, slot: Slot | None) -> Iterator[Any]:
        """Rows in order of `key`, which leads each row. No transaction stays open in between."""
        statement = f"SELECT {key}, {selection} WHERE {key} > ?3 ORDER BY {key} LIMIT {_ROWS}"
        while rows := self._database.rows(statement, [*_slot_values(slot), after]):
            yield from rows
            after = rows[-1][0]


def _slot_values(slot: Slot | None) -> tuple[int | None, bytes | None]:
    return (slot.number, bytes.fromhex(slot.model.id)) if slot else (None, None)


def _listed(values: Iterable[int | str]) -> str:
    return orjson.dumps(list(values)).decode()


def _admits(scope: Scope, book: str | None) -> bool:
    return scope.books is None or book in scope.books


def _check(scope: Scope) -> None:
    if scope.filters:
        raise InputError("Query filters need a cluster. An index in a folder can be filtered by book.")
