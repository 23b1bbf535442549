"""One walk through an index: what needs features, and what its current features add up to."""

import hashlib
from collections.abc import Callable, Iterator, Sequence

from hotter_rerank.model.features import term_counts
from hotter_rerank.pages import Page, PageRef
from hotter_rerank.progress import Progress
from hotter_rerank.ranking.representatives import RepresentativeFinder
from hotter_rerank.stores.catalogue import Catalogue, change_catalogue, read_catalogue, table_name
from hotter_rerank.stores.protocol import EVERYTHING, Slot, Store


class Survey:
    """Its memory does not depend on the size of the index."""

    def __init__(self, store: Store, slot: Slot, progress: Progress) -> None:
        self.current = 0  # pages with current features
        self._store, self._slot, self._progress = store, slot, progress
        self._finder = RepresentativeFinder(slot.model)
        self._terms = self._unknown = self._digest = 0

    def stale_pages(self) -> Iterator[PageRef]:
        """Walk the index, yielding the pages that have no current features."""
        total = self._store.count()
        for seen, (ref, features) in enumerate(self._store.scan(self._slot, EVERYTHING)):
            if seen % 1000 == 0:
                self._progress("Checking pages", seen, total)
            if features is None:
                yield ref
                continue
            terms, unknown = term_counts(features)
            self.current, self._terms, self._unknown = (
                self.current + 1,
                self._terms + terms,
                self._unknown + unknown,
            )
            self._digest ^= int.from_bytes(
                hashlib.blake2b(repr(ref).encode() + features, digest_size=8).digest()
            )
            self._finder.add(ref, features)

    def publish(self, go_live: bool, confirm: Callable[[], None]) -> None:
        """After the walk: store the representatives if any page has changed, and switch readers to them."""
        store, model = self._store, self._slot.model
        digest, former = f"{self._digest:016x}", read_catalogue(store).entry_of(model.id).representatives
        store.prune(self._slot, self.current)
        if digest != former:
            store.state.put_blob(table_name(model.id, digest), self._finder.table(self._read).to_bytes())

        def switch(catalogue: Catalogue) -> None:
            entry = catalogue.entry_of(model.id)
            entry.representatives, entry.unknown_share = digest, self._unknown / max(self._terms, 1)
            if entry.first_unknown_share is None:
                entry.first_unknown_share = entry.unknown_share
            if go_live:
                catalogue.live = catalogue.number_of(model.id)

        confirm()  # a cancelled job must not switch
        change_catalogue(store, switch)
        if former and former != digest:
            store.state.delete(table_name(model.id, former).removesuffix("table"))

    def _read(self, refs: Sequence[PageRef]) -> list[Page | None]:
        self._progress("Choosing explanations", 0, None)
        pages = {one.ref: one.page for one in self._store.check_out(refs, None)}
        return [pages.get(ref) for ref in refs]
