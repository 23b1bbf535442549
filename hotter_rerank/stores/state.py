"""Small records that change, and large blobs that do not. Workers share nothing else."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

Body = dict[str, Any]


class Record(NamedTuple):
    """A named JSON object."""

    name: str
    body: Body
    due: float | None = None  # if it is open work: the Unix time from which anyone may take it
    version: Any = None  # None if it is not stored yet


class State(Protocol):
    """Names are paths, such as "work/7f3a/0001", and a prefix ends in "/". Reads see all earlier writes."""

    def get(self, name: str) -> Record | None:
        """The record, if it exists."""

    def swap(self, record: Record) -> Record | None:
        """Store `record` if the stored version is still `record.version`. Returns None if it is not."""

    def add(self, records: Iterable[Record]) -> None:
        """Store those of the records that do not exist yet."""

    def under(self, prefix: str) -> Iterator[Record]:
        """All records whose names start with `prefix`, in any order."""

    def due(self, prefix: str, now: float, limit: int) -> list[Record]:
        """Some of those that may be taken."""

    def count(self, prefix: str, due_after: float | None = None) -> int:
        """How many there are; or how many are open and due after a time."""

    def delete(self, prefix: str) -> None:
        """Remove all records and blobs whose names start with `prefix`."""

    def put_blob(self, name: str, content: bytes) -> None:
        """Readers see the old content or the new one, whole."""

    def get_blob(self, name: str) -> bytes:
        """Raises `StoreError` if it is missing."""


def update(state: State, name: str, change: Callable[[Record], Record]) -> Record:
    """Apply `change` to the latest version of a record, or to an empty one, until the write holds."""
    while True:
        if written := state.swap(change(state.get(name) or Record(name, {}))):
            return written
