"""What a search reads from a cluster, as plans: candidates, their features, and pages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from hotter_rerank.model.features import are_whole
from hotter_rerank.model.featurize import features_now
from hotter_rerank.pages import Page, PageRef
from hotter_rerank.stores.cluster.bulk import Hit
from hotter_rerank.stores.cluster.calls import Call, Plan, Reply, body_of, lines_of, path_of
from hotter_rerank.stores.cluster.homes import FeatureHome
from hotter_rerank.stores.cluster.layout import Layout, ref_of
from hotter_rerank.stores.cluster.stamps import STAMP_BYTES
from hotter_rerank.stores.protocol import Candidate, Scope, Slot, WordSearch

_CLAUSES = 600  # of the 1,024 that a server allows; analyzers, synonyms and filters add more
_IDS_PER_READ = 1000
_CACHED_PAGES = 50_000


class FeatureCache:
    """Current features by model and stamp. A stamp is known only to those who were given the hit."""

    def __init__(self, size: int = _CACHED_PAGES) -> None:
        self._half = size // 2
        self._recent: dict[tuple[str, bytes], bytes] = {}
        self._older: dict[tuple[str, bytes], bytes] = {}

    def get(self, model_id: str, stamp: bytes) -> bytes | None:
        """The features, if they are still kept."""
        features = self._recent.get((model_id, stamp))
        if features is None and (features := self._older.get((model_id, stamp))):
            self.put(model_id, stamp, features)
        return features

    def put(self, model_id: str, stamp: bytes, features: bytes) -> None:
        """Keep them, at the cost of some that were not used lately."""
        if len(self._recent) >= self._half:
            self._older, self._recent = self._recent, {}
        if self._half:
            self._recent[model_id, stamp] = features


@dataclass(frozen=True)
class Lookup:
    """Pages are always read with the scope's credentials and filters, and features only for its hits."""

    index: str
    layout: Layout
    home: FeatureHome
    uuids: Mapping[str, str]
    cache: FeatureCache
    # For reading pages as a caller's own search does: its routing, say, and its runtime fields.
    params: Mapping[str, str] = field(default_factory=dict)
    extras: Mapping[str, Any] = field(default_factory=dict)

    def search(
        self, searches: Sequence[WordSearch], slot: Slot, scope: Scope
    ) -> Plan[list[Sequence[Candidate]]]:
        """See `Store.search`."""
        options = self.home.hit_options(slot) | {"_source": False, "track_total_hits": False}
        lines: list[Any] = []
        for search in searches:
            query = {"bool": {"must": self._matching(search.words), "filter": self.filters(scope)}}
            lines += [{}, {"query": query, "size": search.size} | options]
        call = Call("POST", path_of(self.index, "_msearch"), lines_of(lines), headers=scope.headers)
        answers = body_of(call, (yield call))["responses"]
        results = [body_of(call, Reply(one.get("status", 200), one))["hits"]["hits"] for one in answers]
        hits = {ref_of(hit): hit for hits in results for hit in hits}
        features = dict(zip(hits, (yield from self.features(list(hits.values()), slot, scope)), strict=True))
        return [
            [Candidate(ref := ref_of(hit), hit["_score"], features[ref]) for hit in hits] for hits in results
        ]

    def features(self, hits: Sequence[Hit], slot: Slot, scope: Scope) -> Plan[list[bytes]]:
        """The features of hits that were fetched with `home.hit_options`.

        Only where a stamp does not match is the text read, to compare its hash or to estimate from it.
        """
        model = slot.model
        stamps = [self.stamp(hit) for hit in hits]
        found = [self.cache.get(model.id, stamp) or b"" for stamp in stamps]
        wanted = [row for row, features in enumerate(found) if not features]
        stale = {}
        for row, value in zip(
            wanted, (yield from self.home.stored([hits[row] for row in wanted], slot)), strict=True
        ):
            if features := current_features(value, stamps[row], slot):
                found[row] = features
                if not self.layout.in_place:  # there they come with the hit
                    self.cache.put(model.id, stamps[row], features)
            else:
                stale[row] = value[STAMP_BYTES:]
        pages = yield from self.read([ref_of(hits[row]) for row in stale], scope)
        for row, old in stale.items():
            ref = ref_of(hits[row])
            found[row] = features_now(model, pages.get(ref) or Page(ref.id, ""), old)
        return found

    def read(self, refs: Sequence[PageRef], scope: Scope) -> Plan[dict[PageRef, Page]]:
        """See `Store.read`. A search, since a get would pass over filters, the alias's included."""
        pages, wanted = {}, set(refs)
        left = iter(dict.fromkeys(ref.id for ref in refs))
        while ids := list(islice(left, _IDS_PER_READ)):
            query = {"bool": {"filter": [{"ids": {"values": ids}}, *self.filters(scope)]}}
            # An id may recur in each index behind an alias, and under another routing.
            size = min(len(ids) * 2 * max(len(self.uuids), 1), 10_000)
            body = {"query": query, "size": size, "_source": self.layout.sources, "track_total_hits": False}
            call = Call(
                "POST", path_of(self.index, "_search"), {**body, **self.extras}, self.params, scope.headers
            )
            for hit in body_of(call, (yield call))["hits"]["hits"]:
                if (ref := ref_of(hit)) in wanted:
                    pages[ref] = self.layout.page_of(hit)
        return pages

    def stamp(self, hit: Hit) -> bytes:
        """The stamp that current features of this hit carry."""
        return self.home.stamp(hit, self.uuids.get(hit["_index"], ""))

    def filters(self, scope: Scope) -> list[Mapping[str, Any]]:
        """The scope as query clauses."""
        return [*scope.filters, *([] if scope.books is None else [self.layout.book_filter(scope.books)])]

    def _matching(self, words: Mapping[str, float]) -> dict[str, Any]:
        by_weight = defaultdict(list)
        for word, weight in islice(words.items(), _CLAUSES // len(self.layout.text)):
            by_weight[weight].append(word)
        clauses = [
            text.clause({"match": {text.name: {"query": " ".join(group), "boost": weight}}})
            for text in self.layout.text
            for weight, group in by_weight.items()
        ]
        return {"bool": {"should": clauses}} if clauses else {"match_none": {}}


def current_features(value: bytes, stamp: bytes, slot: Slot) -> bytes | None:
    """The features in a stored value, if it carries this stamp and they are the slot's model's."""
    features = value[STAMP_BYTES:]
    return features if value.startswith(stamp) and are_whole(features, slot.model) else None
