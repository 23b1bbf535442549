"""Follow an index's live model without a restart."""

import logging
import threading
import time
from dataclasses import dataclass
from functools import cached_property

from hotter_rerank.embeddings.checkpoints import available_cores
from hotter_rerank.embeddings.protocol import Encoder
from hotter_rerank.errors import HotterError, NotReadyError
from hotter_rerank.model.model import Model
from hotter_rerank.ranking.blend import Blend, shipped_blend
from hotter_rerank.ranking.query import Query
from hotter_rerank.ranking.representatives import Representatives
from hotter_rerank.stores.catalogue import ModelEntry, load_model, read_catalogue, require_live, table_name
from hotter_rerank.stores.encoders import check_encoder, encoder_for
from hotter_rerank.stores.protocol import Slot, Store

REFRESH_SECONDS = 2.0
_QUERY_THREADS = 2  # a query is too short to keep more of them busy
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Everything that one search needs. It stays whole while the index moves on."""

    slot: Slot
    entry: ModelEntry
    encoder: Encoder | None
    representatives: Representatives
    blend: Blend

    @cached_property
    def model(self) -> Model:
        """The live model."""
        return self.slot.model

    def query(self, text: str) -> Query:
        """`text` as a query to this model."""
        return Query(text, self.model, self.encoder)


class LiveModel:
    """Holds the latest snapshot. Safe to share between threads."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._loading = threading.Lock()
        self._checked = 0.0
        self.snapshot: Snapshot | None = None  # the latest one loaded; reading it does no I/O

    @property
    def is_due(self) -> bool:
        """Whether `current` would ask the store."""
        return self.snapshot is None or time.monotonic() - self._checked > REFRESH_SECONDS

    def current(self) -> Snapshot:
        """A snapshot that was live at most a few seconds ago. While one thread loads, others use the last."""
        known = self.snapshot
        if known is None:
            return self.refresh()
        if self.is_due and not self._loading.locked():
            try:
                return self.refresh()
            except NotReadyError:
                raise
            except HotterError as error:
                _log.warning("Keeping the model %s of %s: %s", known.model.id, self._store.name, error)
        return known

    def refresh(self) -> Snapshot:
        """Ask the store now, and load only what has changed."""
        with self._loading:
            self._checked = time.monotonic()
            try:
                self.snapshot = self._load(self.snapshot)
            except NotReadyError:
                self.snapshot = None
                raise
            return self.snapshot

    def _load(self, known: Snapshot | None) -> Snapshot:
        store = self._store
        catalogue = read_catalogue(store)
        number, entry = require_live(store, catalogue)
        store.refresh()
        model = known.model if known and known.model.id == entry.id else load_model(store, entry.id)
        if known and known.model.encoder_identity == model.encoder_identity:
            encoder = known.encoder
        else:
            # In front of a cluster BERT runs beside the search, where a second thread is in the way.
            threads = 1 if store.is_remote else min(available_cores(), _QUERY_THREADS)
            encoder = encoder_for(store.state, model.topics.training, threads)
            check_encoder(encoder, model)
        if known and known.model is model and known.entry.representatives == entry.representatives:
            table = known.representatives
        else:
            packed = store.state.get_blob(table_name(entry.id, entry.representatives or ""))
            table = Representatives.from_bytes(model, packed)
        blend = Blend(catalogue.blend) if catalogue.blend else shipped_blend()
        return Snapshot(Slot(number, model), entry, encoder, table, blend)
