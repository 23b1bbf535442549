"""Features as a field on the pages themselves, written by guarded partial updates and nothing else."""

from collections.abc import Mapping, Sequence
from typing import Any

from hotter_rerank.errors import StoreError
from hotter_rerank.pages import PageRef
from hotter_rerank.stores.cluster import indices
from hotter_rerank.stores.cluster.bulk import Action, Hit, bulk, get_many, scroll
from hotter_rerank.stores.cluster.calls import Call, Connection, Plan, ask, path_of, reason_in
from hotter_rerank.stores.cluster.inspection import document_hazard, index_hazards, refuse_hazards
from hotter_rerank.stores.cluster.layout import address_of, ref_of
from hotter_rerank.stores.cluster.stamps import STAMP_BYTES, from_field, stamp_of, to_field
from hotter_rerank.stores.protocol import Checkout, Slot

FIELDS = ("hotter_features_a", "hotter_features_b")  # mapped fields cannot be removed, so two are reused
_CHANGED_SINCE = (404, 409)
_ROUNDS_OF_REMOVAL = 5
_REMOVAL = {"script": {"source": "".join(f"ctx._source.remove('{field}');" for field in FIELDS)}}


class InPlace:
    """See `FeatureHome`. The stamp holds `_version`, which unlike the sequence number we can foresee."""

    def __init__(self, connection: Connection, index: str, ours: bool) -> None:
        self._connection = connection
        self._index = index
        self._ours = ours

    def hit_options(self, slot: Slot) -> dict[str, Any]:
        return {"version": True, "docvalue_fields": [FIELDS[slot.number]]}

    def stamp(self, hit: Hit, index_uuid: str) -> bytes:
        return stamp_of(ref_of(hit), index_uuid, hit["_version"])

    def stored(self, hits: Sequence[Hit], slot: Slot) -> Plan[list[bytes]]:
        yield from ()
        return [_value(hit, FIELDS[slot.number]) for hit in hits]

    def reusable(self, hits: Sequence[Hit], texts: Sequence[str], slot: Slot) -> Plan[list[bytes]]:
        return [value[STAMP_BYTES:] for value in (yield from self.stored(hits, slot))]

    def catch_up(self, hits: Sequence[Hit], slot: Slot) -> list[Hit | None]:
        # We never refresh someone else's index: they may be holding a half-finished load back.
        wanted = [address_of(ref_of(hit)) | {"_source": [FIELDS[slot.number]]} for hit in hits]
        return [None] * len(hits) if self._ours else get_many(self._connection, wanted)

    def prepare(self, slot: Slot, pages: int) -> None:
        self._checked_mappings()
        if self._ours:
            indices.refresh(self._connection, self._index)

    def write(self, pages: Sequence[Checkout], slot: Slot) -> dict[PageRef, str]:
        mappings, uuids = self._checked_mappings(), indices.uuids_of(self._connection, self._index)
        refused, writes = {}, []
        for page in pages:
            hit, uuid = page.revision
            # A rebuilt index reuses sequence numbers, and an update would bring a deleted index back.
            if uuids.get(page.ref.index_name) != uuid or page.ref.index_name not in mappings:
                continue
            if not self._ours and (hazard := document_hazard(hit, mappings[page.ref.index_name])):
                refused[page.ref] = hazard
            elif _value(hit, FIELDS[slot.number]) != self.stamp(hit, uuid) + (page.features or b""):
                writes.append((hit, {"doc": self._fields(hit, uuid, slot, page.features or b"")}))
        return refused | self._update(writes)

    def prune(self, slot: Slot, current: int, uuids: Mapping[str, str]) -> None:
        pass  # features go with their page

    def forget(self, model_id: str) -> None:
        pass  # the next model overwrites the field

    def remove(self) -> None:
        # Every page of the concrete indices: a search may not see our last writes yet, and a page may
        # have left an alias's filter.
        for name, mapping in indices.mappings_of(self._connection, self._index).items():
            if FIELDS[0] in mapping.get("properties", {}):
                for hits in scroll(self._connection, name, {"_source": False}):
                    self._clear(name, mapping, [address_of(ref_of(hit)) for hit in hits])

    def _clear(self, name: str, mapping: dict[str, Any], wanted: Sequence[Mapping[str, Any]]) -> None:
        for _ in range(_ROUNDS_OF_REMOVAL):  # the owner may be editing the same pages
            latest = filter(None, get_many(self._connection, wanted))
            holders = [hit for hit in latest if any(_value(hit, field) for field in FIELDS)]
            if not holders:
                return
            hazards = index_hazards(self._connection, name) + [
                document_hazard(hit, mapping) for hit in holders
            ]
            for hazard in filter(None, hazards):
                raise StoreError(f"Our features cannot be removed from {name}: {hazard}.")
            # Only a script can remove a key. Where scripts are refused, the value becomes null.
            refused = self._update([(hit, _REMOVAL) for hit in holders])
            nulls = [
                (hit, {"doc": {field: None for field in FIELDS if field in hit["_source"]}})
                for hit in holders
                if ref_of(hit) in refused
            ]
            for ref, reason in self._update(nulls).items():
                raise StoreError(f"The features of {ref.id!r} in {name} cannot be removed: {reason}")
        raise StoreError(f"Pages of {name} keep changing. Run `hotter detach` again.")

    def _fields(self, hit: Hit, uuid: str, slot: Slot, features: bytes) -> dict[str, str]:
        stamp = self.stamp(hit | {"_version": hit["_version"] + 1}, uuid)
        fields = {FIELDS[slot.number]: to_field(stamp, features)}
        other = _value(hit, FIELDS[1 - slot.number])
        if other.startswith(self.stamp(hit, uuid)):  # our own write must not make the other slot look stale
            fields[FIELDS[1 - slot.number]] = to_field(stamp, other[STAMP_BYTES:])
        return fields

    def _update(self, writes: Sequence[tuple[Hit, Mapping[str, Any]]]) -> dict[PageRef, str]:
        outcomes = bulk(self._connection, (_guarded(hit, change) for hit, change in writes))
        return {
            ref_of(hit): reason_in(outcome["error"])
            for (hit, _), outcome in zip(writes, outcomes, strict=True)
            if "error" in outcome and outcome["status"] not in _CHANGED_SINCE
        }

    def _checked_mappings(self) -> dict[str, dict[str, Any]]:
        """Check every index behind the name anew, and map our fields before anything is written to them."""
        refuse_hazards(index_hazards(self._connection, self._index))
        mappings = indices.mappings_of(self._connection, self._index)
        for name, mapping in mappings.items():
            if not set(FIELDS) <= set(mapping.get("properties", {})):
                ask(
                    self._connection,
                    Call("PUT", path_of(name, "_mapping"), indices.mapping_named("feature-fields")),
                )
        return mappings


def _value(hit: Hit, field: str) -> bytes:
    values = hit.get("fields", {}).get(field)
    return from_field(values[0] if values else hit.get("_source", {}).get(field))


def _guarded(hit: Hit, change: Mapping[str, Any]) -> Action:
    guard = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
    return [{"update": address_of(ref_of(hit)) | guard}, change]
