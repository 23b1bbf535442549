"""What the two places for features, a companion index and the pages themselves, have in common."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from hotter_rerank.pages import PageRef
from hotter_rerank.stores.cluster.bulk import Hit
from hotter_rerank.stores.cluster.calls import Plan
from hotter_rerank.stores.protocol import Checkout, Slot


class FeatureHome(Protocol):
    """Its requests always carry our own credentials."""

    def hit_options(self, slot: Slot) -> dict[str, Any]:
        """What a search must ask for, so that its hits can be given to the other methods."""

    def stamp(self, hit: Hit, index_uuid: str) -> bytes:
        """The stamp that current features of this hit carry."""

    def stored(self, hits: Sequence[Hit], slot: Slot) -> Plan[list[bytes]]:
        """Each hit's stamp and features, current or not; empty where there are none."""

    def reusable(self, hits: Sequence[Hit], texts: Sequence[str], slot: Slot) -> Plan[list[bytes]]:
        """For each hit, features that may have been made from its text; or empty."""

    def catch_up(self, hits: Sequence[Hit], slot: Slot) -> list[Hit | None]:
        """Newer versions of hits, where searches may not see our writes yet."""

    def prepare(self, slot: Slot, pages: int) -> None:
        """See `Store.prepare`."""

    def write(self, pages: Sequence[Checkout], slot: Slot) -> dict[PageRef, str]:
        """See `Store.check_in`. A page's revision is its hit and the UUID of its index."""

    def prune(self, slot: Slot, current: int, uuids: Mapping[str, str]) -> None:
        """See `Store.prune`."""

    def forget(self, model_id: str) -> None:
        """See `Store.forget`."""

    def remove(self) -> None:
        """Remove the features of every model."""
