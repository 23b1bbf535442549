"""The folder's SQLite file. Its transactions are what makes a kill at any moment harmless."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hotter_rerank.errors import InputError, NotReadyError, StoreError, UnavailableError

FILE = "hotter.sqlite"
_SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE IF NOT EXISTS pages (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL UNIQUE,
        book TEXT, page INTEGER, label TEXT, metadata BLOB NOT NULL, text TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS features (
        number INTEGER NOT NULL, slot INTEGER NOT NULL, revision INTEGER NOT NULL, content BLOB NOT NULL,
        PRIMARY KEY (number, slot)
    );
    CREATE TABLE IF NOT EXISTS records (
        name TEXT PRIMARY KEY, version INTEGER NOT NULL, due REAL, body BLOB NOT NULL
    );
    CREATE INDEX IF NOT EXISTS open_records ON records (name, due) WHERE due IS NOT NULL;
    CREATE TABLE IF NOT EXISTS blobs (name TEXT PRIMARY KEY, content BLOB NOT NULL);
    COMMIT;
"""


class Database:
    """One connection per thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder.absolute() / FILE
        self._local = threading.local()

    @property
    def exists(self) -> bool:
        """Whether the folder holds an index."""
        return self._path.is_file()

    def create(self) -> None:
        """Start an index, unless the folder holds someone else's files."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not self.exists and any(
                not path.name.startswith((".", FILE)) for path in self.folder.iterdir()
            ):
                raise InputError(f"{self.folder} is not empty and not an index of ours. Choose a new folder.")
            self._path.touch()
        except OSError as error:
            raise InputError(f"The folder {self.folder} cannot hold an index: {error.strerror}.") from error
        with self._connected() as connection:
            connection.executescript(_SCHEMA)

    def rows(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        """Run one statement as a transaction of its own."""
        with self._connected() as connection:
            return connection.execute(statement, values).fetchall()

    def shrink(self) -> None:
        """Give the room of deleted rows back to the file system."""
        with self._connected() as connection:
            connection.executescript("PRAGMA incremental_vacuum")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing, while no one else writes."""
        with self._connected() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            identity = self._path.stat().st_ino
        except OSError:
            raise NotReadyError(
                f"There is no index in {self.folder}. Create it with `hotter index`."
            ) from None
        try:
            if getattr(self._local, "identity", None) != identity:  # the folder may have been built anew
                self._local.connection = sqlite3.connect(self._path, timeout=30, isolation_level=None)
                self._local.connection.execute("PRAGMA synchronous = NORMAL")
                self._local.identity = identity
            yield self._local.connection
        except sqlite3.Error as error:
            if "no such table" in str(error):
                raise NotReadyError(f"The index in {self.folder} is empty. Run `hotter index`.") from error
            kind = UnavailableError if "locked" in str(error) else StoreError
            raise kind(f"The index in {self.folder} cannot be used: {error}.") from error
