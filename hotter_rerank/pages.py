"""The unit that we index and rank."""

from dataclasses import dataclass, field
from typing import NamedTuple

from hotter_rerank.errors import InputError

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
    index_name: str = ""  # the concrete index
    routing: str | None = None


def check_page(page: Page) -> Page:
    """`page`, if every store can keep it."""
    if not isinstance(page, Page) or not isinstance(page.id, str) or not isinstance(page.text, str):
        raise InputError(f"A page is a Page whose id and text are strings, not {repr(page)[:80]}.")
    try:
        "".join([page.id, page.text, page.book or "", page.label or ""]).encode()
    except (TypeError, UnicodeEncodeError) as error:
        raise InputError(f"The page {page.id[:80]!r} has a field that is not valid text: {error}") from None
    if not 0 < len(page.id.encode()) <= MAX_ID_BYTES:
        raise InputError(f"A page's id has 1 to {MAX_ID_BYTES} bytes; {page.id[:80]!r} does not.")
    if len(page.text) > MAX_PAGE_CHARACTERS:
        raise InputError(f"The page {page.id!r} is longer than {MAX_PAGE_CHARACTERS:,} characters.")
    if page.page is not None and not (isinstance(page.page, int) and abs(page.page) < 2**63):
        raise InputError(f"The position of the page {page.id!r} must be a whole number, not {page.page!r}.")
    return page
