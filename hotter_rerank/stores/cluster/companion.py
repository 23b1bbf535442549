"""Features in an index of our own, one for each model. The owner's index is only read."""

from collections.abc import Mapping, Sequence
from typing import Any

from hotter_rerank.model.features import hash_in, text_hash
from hotter_rerank.pages import PageRef
from hotter_rerank.stores.cluster import indices
from hotter_rerank.stores.cluster.bulk import Hit, bulk_all, get_many, scroll
from hotter_rerank.stores.cluster.calls import Call, Connection, Plan, ask, body_of, path_of
from hotter_rerank.stores.cluster.layout import address_of, ref_of
from hotter_rerank.stores.cluster.stamps import KEY_BYTES, STAMP_BYTES, from_field, key_of, stamp_of, to_field
from hotter_rerank.stores.protocol import Checkout, Slot

_PAGES_PER_SHARD = 5_000_000
_MODEL_ID_LENGTH = 16


class Companion:
    """See `FeatureHome`."""

    def __init__(self, connection: Connection, index: str) -> None:
        self._connection = connection
        self._index = index

    def hit_options(self, slot: Slot) -> dict[str, Any]:
        return {"seq_no_primary_term": True}

    def stamp(self, hit: Hit, index_uuid: str) -> bytes:
        return stamp_of(ref_of(hit), index_uuid, hit["_seq_no"], hit["_primary_term"])

    def stored(self, hits: Sequence[Hit], slot: Slot) -> Plan[list[bytes]]:
        keys = [key_of(ref_of(hit)) for hit in hits]
        found = yield from self._fetch(slot, {"ids": {"values": [key.hex() for key in keys]}}, len(keys))
        by_key = {value[:KEY_BYTES]: value for value in found}
        return [by_key.get(key, b"") for key in keys]

    def reusable(self, hits: Sequence[Hit], texts: Sequence[str], slot: Slot) -> Plan[list[bytes]]:
        # By text, not by page, so that nothing is encoded again when an alias moves to a rebuilt index.
        hashes = [text_hash(text) for text in texts]
        query = {"terms": {"text_hash": [one.hex() for one in hashes]}}
        found = yield from self._fetch(slot, query, len(hashes), collapse={"field": "text_hash"})
        by_hash = {hash_in(value[STAMP_BYTES:]): value[STAMP_BYTES:] for value in found}
        return [by_hash.get(one, b"") for one in hashes]

    def catch_up(self, hits: Sequence[Hit], slot: Slot) -> list[Hit | None]:
        return [None] * len(hits)

    def prepare(self, slot: Slot, pages: int) -> None:
        alias = self._alias(slot.model.id)
        indices.ensure_hidden(self._connection, alias, "companion", 1 + pages // _PAGES_PER_SHARD)
        indices.refresh(self._connection, alias)

    def write(self, pages: Sequence[Checkout], slot: Slot) -> dict[PageRef, str]:
        actions = (
            [
                {"index": {"_index": self._alias(slot.model.id), "_id": key_of(page.ref).hex()}},
                {
                    "features": to_field(self.stamp(*page.revision), page.features or b""),
                    "text_hash": text_hash(page.page.text).hex(),
                    "page": page.ref._asdict(),
                },
            ]
            for page in pages
        )
        bulk_all(self._connection, actions, require_alias="true")
        return {}

    def prune(self, slot: Slot, current: int, uuids: Mapping[str, str]) -> None:
        alias = self._alias(slot.model.id)
        # An empty index is more likely being rebuilt than given up, and then its features are of use again.
        if not current or ask(self._connection, Call("GET", path_of(alias, "_count")))["count"] <= current:
            return
        for hits in scroll(self._connection, alias, {"_source": ["page"]}):
            refs = [PageRef(**hit["_source"]["page"]) for hit in hits]
            wanted = [address_of(ref) | {"_source": False} for ref in refs if ref.index_name in uuids]
            alive = {key_of(ref_of(page)).hex() for page in get_many(self._connection, wanted) if page}
            gone = (
                [{"delete": {"_index": alias, "_id": hit["_id"]}}] for hit in hits if hit["_id"] not in alive
            )
            bulk_all(self._connection, gone, tolerate=404)
        indices.refresh(self._connection, alias)

    def forget(self, model_id: str) -> None:
        indices.delete_marked(self._connection, self._alias(model_id), "companion")

    def remove(self) -> None:
        for rest in indices.aliases_like(self._connection, indices.COMPANION_PREFIX):
            if rest[_MODEL_ID_LENGTH + 1 :] == self._index:
                self.forget(rest[:_MODEL_ID_LENGTH])

    def _alias(self, model_id: str) -> str:
        return f"{indices.COMPANION_PREFIX}{model_id}-{self._index}"

    def _fetch(self, slot: Slot, query: dict[str, Any], size: int, **options: Any) -> Plan[list[bytes]]:
        if not size:
            return []
        # Opening stored fields, even for `_id`, would take most of the time; the stamp names the page.
        body = {"query": query, "size": size, "stored_fields": "_none_", "docvalue_fields": ["features"]}
        path = path_of(self._alias(slot.model.id), "_search")
        call = Call("POST", path, body | options | {"track_total_hits": False})
        found = body_of(call, (yield call), tolerate=[404])
        return [from_field(hit["fields"]["features"][0]) for hit in found["hits"]["hits"]] if found else []
