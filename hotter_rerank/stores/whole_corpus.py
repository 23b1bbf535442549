"""Search every page by HOTTER distance, exactly. Lower bounds leave most pages unsolved."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Ints
from hotter_rerank.model.features import PageFeatures, unpack_features
from hotter_rerank.model.featurize import features_now
from hotter_rerank.pages import PageRef
from hotter_rerank.ranking.query import Query
from hotter_rerank.stores.live import Snapshot
from hotter_rerank.stores.protocol import EVERYTHING, Candidate, Scope, Slot, Store
from hotter_rerank.transport import Mixes, batches

_PAGES_PER_CHUNK = 2000


def all_features(store: Store, slot: Slot, scope: Scope) -> Iterator[tuple[list[PageRef], PageFeatures]]:
    """Every page in `scope`, in chunks. Missing and stale features are estimated from the text."""
    entries = store.scan(slot, scope)
    while chunk := dict(islice(entries, _PAGES_PER_CHUNK)):
        pages = store.read([ref for ref, features in chunk.items() if features is None], scope)
        chunk |= {ref: features_now(slot.model, page, None) for ref, page in pages.items()}
        present = {ref: features for ref, features in chunk.items() if features}
        yield list(present), unpack_features(slot.model, list(present.values()))


class _AllMixes(NamedTuple):
    version: tuple[str, str | None]
    refs: list[PageRef]
    mixes: Mixes


class WholeCorpus:
    """Keeps all topic mixes in memory, as of the last job. A restricted search reads its own."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: _AllMixes | None = None

    def nearest(self, snapshot: Snapshot, query: Query, scope: Scope, count: int) -> Sequence[Candidate]:
        """The `count` pages nearest to the query's own topic mix, nearest first."""
        if not query.mix.any():
            return []
        known = self._kept
        if scope != EVERYTHING or known is None or known.version != _version(snapshot):
            known = self._read(snapshot, scope)
            self._kept = known if scope == EVERYTHING else self._kept
        everything: Ints = np.arange(len(known.refs))
        mix, costs = query.mix / query.mix.sum(), snapshot.model.costs
        rows, distances = batches.nearest(mix, known.mixes, everything, costs, True, count)
        scores = {
            known.refs[row]: 1 - distance / snapshot.model.largest_cost
            for row, distance in zip(rows, distances, strict=True)
        }
        return [
            Candidate(one.ref, scores[one.ref], features_now(snapshot.model, one.page, one.features))
            for one in self._store.check_out(list(scores), snapshot.slot)
        ]

    def _read(self, snapshot: Snapshot, scope: Scope) -> _AllMixes:
        refs: list[PageRef] = []
        chunks = [unpack_features(snapshot.model, []).mixes]
        for some, pages in all_features(self._store, snapshot.slot, scope):
            refs += some
            chunks.append(pages.mixes)
        return _AllMixes(_version(snapshot), refs, Mixes.joined(chunks))


def _version(snapshot: Snapshot) -> tuple[str, str | None]:
    return snapshot.model.id, snapshot.entry.representatives  # that name is a digest of all features
