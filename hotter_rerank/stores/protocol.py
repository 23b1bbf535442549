"""What searches and jobs need from a store."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from hotter_rerank.errors import InputError
from hotter_rerank.model.model import Model
from hotter_rerank.pages import Page, PageRef
from hotter_rerank.stores.state import State


@dataclass(frozen=True, slots=True)
class Scope:
    """What one request may see. It binds hits and explanation pages alike."""

    books: Sequence[str] | None = None
    filters: Sequence[Mapping[str, Any]] = ()  # query clauses; on a cluster only
    headers: Mapping[str, str] | None = field(default=None, repr=False)  # sent in place of our credentials

    def __post_init__(self) -> None:
        if isinstance(self.books, str) or isinstance(self.filters, Mapping):
            raise InputError("books and filters are lists, even with a single entry.")


EVERYTHING = Scope()


class Slot(NamedTuple):
    """A store keeps the features of two models side by side, in the slots 0 and 1."""

    number: int
    model: Model


class WordSearch(NamedTuple):
    """A BM25 search for any of some weighted words. A store may drop words from the end."""

    words: Mapping[str, float]
    size: int


class Candidate(NamedTuple):
    """A hit of the first stage. Where stored features were missing or stale, these are estimated."""

    ref: PageRef
    score: float
    features: bytes


class Entry(NamedTuple):
    """A page as a scan sees it."""

    ref: PageRef
    features: bytes | None  # None unless they are known to be current


class Checkout(NamedTuple):
    """A page, read in order to write its features."""

    ref: PageRef
    page: Page
    features: bytes | None  # ones that may have been made from the same text
    revision: Any  # lets the store notice that the page has changed since


class Store(Protocol):
    """Methods raise `UnavailableError` when trying again later may help."""

    name: str
    state: State
    is_remote: bool

    def refresh(self) -> None:
        """Read again whatever is remembered between requests."""

    def count(self) -> int:
        """The number of pages."""

    def add(self, pages: Iterable[Page], language: str) -> None:
        """Add or replace pages, creating the index if need be. Refuses one that we did not create."""

    def search(self, searches: Sequence[WordSearch], slot: Slot, scope: Scope) -> list[Sequence[Candidate]]:
        """The candidates of each search, best first."""

    def read(self, refs: Sequence[PageRef], scope: Scope) -> dict[PageRef, Page]:
        """Those of the pages that exist and are in `scope`."""

    def scan(self, slot: Slot | None, scope: Scope) -> Iterator[Entry]:
        """Every page in `scope`, once. Do no slow work between entries."""

    def prepare(self, slot: Slot) -> None:
        """Make the slot ready to take features and to be searched. Safe to repeat."""

    def check_out(self, refs: Sequence[PageRef], slot: Slot | None) -> list[Checkout]:
        """The latest version of those of the pages that still exist."""

    def check_in(self, pages: Sequence[Checkout], slot: Slot) -> dict[PageRef, str]:
        """Store the features of pages that have not changed since. Returns the refused ones, with reasons."""

    def prune(self, slot: Slot, current: int) -> None:
        """Remove the features of deleted pages, given how many pages have current features."""

    def forget(self, model_id: str) -> None:
        """Free what is kept for a model that has lost its slot."""

    def detach(self) -> None:
        """Remove our models, features and state, and no page."""
