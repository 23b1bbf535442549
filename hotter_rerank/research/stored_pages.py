"""Read the text of many of an index's pages."""

from collections.abc import Iterator, Sequence

from hotter_rerank.pages import Page, PageRef
from hotter_rerank.stores.protocol import EVERYTHING, Scope, Store

_PAGES_PER_READ = 200


def page_refs(store: Store, scope: Scope = EVERYTHING) -> list[PageRef]:
    """Every page in `scope`, in the same order on any store."""
    return sorted((entry.ref for entry in store.scan(None, scope)), key=repr)


def stored_pages(store: Store, refs: Sequence[PageRef]) -> Iterator[Page]:
    """Those of the pages that still exist, in order."""
    for start in range(0, len(refs), _PAGES_PER_READ):
        some = refs[start : start + _PAGES_PER_READ]
        found = store.read(some, EVERYTHING)
        yield from (found[ref] for ref in some if ref in found)
