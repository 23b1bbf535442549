"""List the books in a scope without reading the text of every page."""

import numpy as np

from hotter_rerank.model.features import HEADER
from hotter_rerank.pages import PageRef
from hotter_rerank.stores.protocol import Scope, Slot, Store

_PAGES_PER_READ = 500


def book_names(store: Store, slot: Slot, scope: Scope) -> list[str]:
    """Features know their book by a hash, so one page per hash gives the name."""
    known: dict[int, PageRef] = {}
    refs = []
    for ref, features in store.scan(slot, scope):
        if features:
            known.setdefault(int(np.frombuffer(features, HEADER, 1)["book"][0]), ref)
        else:
            refs.append(ref)
    refs += known.values()
    batches = (refs[start : start + _PAGES_PER_READ] for start in range(0, len(refs), _PAGES_PER_READ))
    return sorted({page.book for batch in batches for page in store.read(batch, scope).values() if page.book})
