"""The `Store` on a cluster."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict

from hotter_rerank.errors import AccessError, InputError, NotReadyError
from hotter_rerank.pages import Page, PageRef
from hotter_rerank.stores.cluster import indices
from hotter_rerank.stores.cluster.bulk import Hit, absent, bulk_all, get_many, scroll
from hotter_rerank.stores.cluster.calls import Call, Connection, ask, path_of, run
from hotter_rerank.stores.cluster.companion import Companion
from hotter_rerank.stores.cluster.homes import FeatureHome
from hotter_rerank.stores.cluster.in_place import InPlace
from hotter_rerank.stores.cluster.inspection import refuse_hazards
from hotter_rerank.stores.cluster.layout import OUR_LAYOUT, Layout, address_of, ref_of
from hotter_rerank.stores.cluster.lookup import FeatureCache, Lookup, current_features
from hotter_rerank.stores.cluster.state import ClusterState
from hotter_rerank.stores.protocol import Candidate, Checkout, Entry, Scope, Slot, WordSearch
from hotter_rerank.stores.state import Record, State

_LAYOUT = "layout"


class ClusterStore:
    """See `Store`. `name` is an index or an alias."""

    is_remote = True

    def __init__(self, connection: Connection, name: str) -> None:
        self.name = indices.check_name(name)
        self.connection = connection
        self._state = ClusterState(connection, name)
        self.state: State = self._state
        self.cache = FeatureCache()
        self._lookup: Lookup | None = None

    @property
    def lookup(self) -> Lookup:
        """The plans for searching, as of the last `refresh`."""
        return self._lookup or self._fresh_lookup()

    def refresh(self) -> None:
        self._fresh_lookup()

    def stored_layout(self) -> Layout | None:
        """How the index is attached, if it is."""
        record = self.state.get(_LAYOUT)
        return Layout.from_json(record.body) if record else None

    def attach(self, layout: Layout) -> None:
        """Remember how to read the index. Attaching again must not change that."""
        self.check_layout(layout)
        self._state.create()
        self.state.add([Record(_LAYOUT, asdict(layout))])
        self.check_layout(layout)  # someone else may have been faster

    def check_layout(self, layout: Layout) -> None:
        """Raise if the index is attached in another way, or if its pages hold another name's features."""
        stored = self.stored_layout()
        if stored is None and layout.in_place:
            refuse_hazards([f"its pages already hold the features of {name}" for name in self._rivals()])
        if stored not in (None, layout):
            raise InputError(
                f"{self.name} is already attached with other fields or options. Run `hotter detach` first."
            )

    def count(self) -> int:
        if found := ask(self.connection, Call("GET", path_of(self.name, "_count")), tolerate=[404]):
            return int(found["count"])
        raise absent(self.name)

    def add(self, pages: Iterable[Page], language: str) -> None:
        if not indices.mappings_of(self.connection, self.name):
            self.check_layout(OUR_LAYOUT)
            indices.create_pages(self.connection, self.name, language)
        mappings = indices.mappings_of(self.connection, self.name)
        if not all(indices.is_marked(mapping, "pages") for mapping in mappings.values()):
            raise InputError(
                f"{self.name} exists and was not created by `hotter index`, so it is left alone. "
                "Choose another name, or use `hotter attach` to rerank it."
            )
        self.attach(OUR_LAYOUT)
        # An update keeps the page's features, and does nothing if the page is the same.
        updates = (
            [
                {"update": {"_index": self.name, "_id": page.id, "retry_on_conflict": 3}},
                {
                    "doc": {key: value for key, value in asdict(page).items() if key != "id"},
                    "doc_as_upsert": True,
                },
            ]
            for page in pages
        )
        bulk_all(self.connection, updates)
        indices.refresh(self.connection, self.name)

    def search(self, searches: Sequence[WordSearch], slot: Slot, scope: Scope) -> list[Sequence[Candidate]]:
        return run(self.lookup.search(searches, slot, scope), self.connection)

    def read(self, refs: Sequence[PageRef], scope: Scope) -> dict[PageRef, Page]:
        return run(self.lookup.read(refs, scope), self.connection)

    def scan(self, slot: Slot | None, scope: Scope) -> Iterator[Entry]:
        lookup = self._present_lookup()
        body = {"query": {"bool": {"filter": lookup.filters(scope)}}, "_source": False}
        for hits in scroll(
            self.connection, self.name, body | (lookup.home.hit_options(slot) if slot else {}), scope.headers
        ):
            found = self._current(lookup, hits, slot) if slot else {}
            if slot:
                newer = lookup.home.catch_up([hit for hit in hits if not found[ref_of(hit)]], slot)
                found |= self._current(lookup, [hit for hit in newer if hit], slot)
            yield from (Entry(ref, found.get(ref)) for ref in map(ref_of, hits))

    def prepare(self, slot: Slot) -> None:
        self._present_lookup().home.prepare(slot, self.count())

    def check_out(self, refs: Sequence[PageRef], slot: Slot | None) -> list[Checkout]:
        # The UUIDs first: should the index be rebuilt now, they are the old ones.
        lookup = self._present_lookup()
        # Before writing on a document we look at all of it.
        source = True if slot and lookup.layout.in_place else lookup.layout.sources
        wanted = [address_of(ref) | {"_source": source} for ref in refs if ref.index_name in lookup.uuids]
        hits = [hit for hit in get_many(self.connection, wanted) if hit]
        pages = [lookup.layout.page_of(hit) for hit in hits]
        features = [b""] * len(hits)
        if slot:
            features = run(lookup.home.reusable(hits, [page.text for page in pages], slot), self.connection)
        return [
            Checkout(ref_of(hit), page, own or None, (hit, lookup.uuids[hit["_index"]]))
            for hit, page, own in zip(hits, pages, features, strict=True)
        ]

    def check_in(self, pages: Sequence[Checkout], slot: Slot) -> dict[PageRef, str]:
        return self._present_lookup().home.write(pages, slot)

    def prune(self, slot: Slot, current: int) -> None:
        lookup = self._present_lookup()
        lookup.home.prune(slot, current, lookup.uuids)

    def forget(self, model_id: str) -> None:
        self.lookup.home.forget(model_id)

    def detach(self) -> None:
        self._fresh_lookup().home.remove()
        # The state goes last, so that this can be repeated.
        indices.delete_marked(self.connection, self._state.alias, "state")
        self._lookup = None

    def _rivals(self) -> Iterator[str]:
        """Other names that are attached in place to the same pages. They would overwrite each other."""
        own = indices.uuids_of(self.connection, self.name).keys()
        for other in attached_stores(self.connection):
            with suppress(AccessError):
                layout = other.stored_layout()
                if layout and layout.in_place and own & indices.uuids_of(self.connection, other.name).keys():
                    yield other.name

    def _current(self, lookup: Lookup, hits: list[Hit], slot: Slot) -> dict[PageRef, bytes | None]:
        values = run(lookup.home.stored(hits, slot), self.connection)
        return {
            ref_of(hit): current_features(value, lookup.stamp(hit), slot)
            for hit, value in zip(hits, values, strict=True)
        }

    def _fresh_lookup(self) -> Lookup:
        if (layout := self.stored_layout()) is None:
            raise NotReadyError(f"{self.name} is not attached. Run `hotter attach` or `hotter index`.")
        home: FeatureHome = Companion(self.connection, self.name)
        if layout.in_place:
            home = InPlace(self.connection, self.name, layout.ours)
        self._lookup = Lookup(
            self.name, layout, home, indices.uuids_of(self.connection, self.name), self.cache
        )
        return self._lookup

    def _present_lookup(self) -> Lookup:
        lookup = self._fresh_lookup()
        if not lookup.uuids:
            raise absent(self.name)
        return lookup


def attached_stores(connection: Connection) -> list[ClusterStore]:
    """Every index and alias of the cluster that has a state index which we may see."""
    return [ClusterStore(connection, name) for name in indices.aliases_like(connection, indices.STATE_PREFIX)]
