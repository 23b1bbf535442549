"""Records and blobs in SQLite."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from hotter_rerank.errors import StoreError
from hotter_rerank.stores.embedded.database import Database
from hotter_rerank.stores.state import Record

_SELECT = "SELECT name, body, due, version FROM records WHERE"
_INSERT = "INSERT OR IGNORE INTO records (name, version, due, body) VALUES (?, 1, ?, ?)"
_UNDER = "name >= ?1 AND name < ?1 || char(1114111)"


class EmbeddedState:
    """See `State`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> Record | None:
        return next(map(_record, self._database.rows(f"{_SELECT} name = ?", [name])), None)

    def swap(self, record: Record) -> Record | None:
        statement, values = _INSERT, [record.name, record.due, orjson.dumps(record.body)]
        if record.version is not None:
            statement = (
                "UPDATE records SET version = ?4 + 1, due = ?2, body = ?3 WHERE name = ?1 AND version = ?4"
            )
            values.append(record.version)
        written = self._database.rows(f"{statement} RETURNING version", values)
        return record._replace(version=written[0][0]) if written else None

    def add(self, records: Iterable[Record]) -> None:
        rows = [(record.name, record.due, orjson.dumps(record.body)) for record in records]
        with self._database.transaction() as connection:
            connection.executemany(_INSERT, rows)

    def under(self, prefix: str) -> Iterator[Record]:
        return map(_record, self._database.rows(f"{_SELECT} {_UNDER}", [prefix]))

    def due(self, prefix: str, now: float, limit: int) -> list[Record]:
        rows = self._database.rows(f"{_SELECT} {_UNDER} AND due <= ?2 LIMIT ?3", [prefix, now, limit])
        return list(map(_record, rows))

    def count(self, prefix: str, due_after: float | None = None) -> int:
        condition, values = ("", []) if due_after is None else ("AND due > ?2", [due_after])
        rows = self._database.rows(
            f"SELECT count(*) FROM records WHERE {_UNDER} {condition}", [prefix, *values]
        )
        return int(rows[0][0])

    def delete(self, prefix: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(f"DELETE FROM records WHERE {_UNDER}", [prefix])
            freed = connection.execute(f"DELETE FROM blobs WHERE {_UNDER}", [prefix]).rowcount
        if freed:
            self._database.shrink()

    def put_blob(self, name: str, content: bytes) -> None:
        self._database.rows("INSERT OR REPLACE INTO blobs VALUES (?, ?)", [name, content])

    def get_blob(self, name: str) -> bytes:
        for (content,) in self._database.rows("SELECT content FROM blobs WHERE name = ?", [name]):
            return bytes(content)
        raise StoreError(f"The index in {self._database.folder} lacks its {name}.")


def _record(row: Any) -> Record:
    name, body, due, version = row
    return Record(name, orjson.loads(body), due, version)
