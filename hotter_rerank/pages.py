"""The unit that we index and rank."""

from dataclasses import dataclass, field
from typing import NamedTuple

MAX_PAGE_CHARACTERS = 1_000_000
MAX_QUERY_CHARACTERS = 100_000
MAX_ID_BYTES = 512  # Elasticsearch's limit for `_id`


@dataclass(frozen=True, slots=True)
class Page:
    """One page of a book, or any other short document."""

    id: str
    text: str
    book: str | None = None
    page: int | None = None  # position in the book: neighbours differ by one
    label: str | None = None  # the number as printed, such as "xii"
    metadata: dict[str, str] = field(default_factory=dict)  # of the book: title, author, year, ...


class PageRef(NamedTuple):
    """Where a page is stored. Behind an alias, two pages may have the same id."""

    id: str
    index: str = ""
    routing: str | None = None
