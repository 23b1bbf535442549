"""The one record that says which model is live. Changing it switches every reader at once."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from hotter_rerank.errors import NotReadyError, StoreError
from hotter_rerank.model.model import Model
from hotter_rerank.ranking.blend import Weights
from hotter_rerank.stores.protocol import Slot, Store
from hotter_rerank.stores.state import Body, Record, update

FORMAT = 1
_NAME = "catalogue"


@dataclass
class ModelEntry:
    """What is known about a stored model without loading it."""

    id: str
    choices: dict[str, Any]  # the training settings that were asked for
    training: dict[str, Any]  # all of them, as they were made
    trained_at: float
    trained_pages: int
    representatives: str | None = None  # names their table; None until the features are filled in
    unknown_share: float | None = None  # of the pages' terms, when they were last scanned
    first_unknown_share: float | None = None


@dataclass
class Catalogue:
    """The models in the two slots, and the tuned blend."""

    slots: list[ModelEntry | None] = field(default_factory=lambda: [None, None])
    live: int | None = None
    blend: Weights | None = None

    @property
    def spare(self) -> int:
        """The slot that is not live."""
        return 0 if self.live is None else 1 - self.live

    @property
    def live_entry(self) -> ModelEntry | None:
        """The model that searches use."""
        return None if self.live is None else self.slots[self.live]

    def number_of(self, model_id: str) -> int | None:
        """The slot that holds this model."""
        return next(
            (number for number, entry in enumerate(self.slots) if entry and entry.id == model_id), None
        )

    def entry_of(self, model_id: str) -> ModelEntry:
        """The entry of a model that must be in a slot."""
        for entry in self.slots:
            if entry and entry.id == model_id:
                return entry
        raise StoreError(f"The model {model_id} is no longer in the index.")


def read_catalogue(store: Store) -> Catalogue:
    """The catalogue; an empty one if there is none."""
    record = store.state.get(_NAME)
    return _parsed(record.body if record else {})


def change_catalogue(store: Store, change: Callable[[Catalogue], None]) -> Catalogue:
    """Let `change` edit the latest catalogue, and store it in one step."""

    def changed(record: Record) -> Record:
        catalogue = _parsed(record.body)
        change(catalogue)
        return record._replace(body=asdict(catalogue) | {"format": FORMAT})

    return _parsed(update(store.state, _NAME, changed).body)


def _parsed(body: Body) -> Catalogue:
    if not body:
        return Catalogue()
    if body["format"] > FORMAT:
        raise StoreError(f"The index has format {body['format']}. Upgrade hotter-rerank to open it.")
    return Catalogue([entry and ModelEntry(**entry) for entry in body["slots"]], body["live"], body["blend"])


def require_live(store: Store, catalogue: Catalogue) -> tuple[int, ModelEntry]:
    """The live slot's number and entry, or an error that says how to get one."""
    if catalogue.live is None or catalogue.live_entry is None:
        raise NotReadyError(
            f"{store.name} has no model yet. Run `hotter index` or `hotter attach`; "
            "`hotter status` shows a job that is under way."
        )
    return catalogue.live, catalogue.live_entry


def load_model(store: Store, model_id: str) -> Model:
    """Fetch and check a stored model."""
    return Model.from_bytes(store.state.get_blob(f"models/{model_id}/model"))


def table_name(model_id: str, digest: str) -> str:
    """The blob of a table of representative pages."""
    return f"models/{model_id}/representatives/{digest}/table"


def install(store: Store, model: Model, choices: dict[str, Any]) -> Slot:
    """Put a model in the spare slot, in place of the one before the live one. Safe to repeat."""
    catalogue = read_catalogue(store)
    store.state.put_blob(f"models/{model.id}/model", model.to_bytes())
    number = catalogue.number_of(model.id)
    if number is None:
        number, training = catalogue.spare, asdict(model.topics.training)
        entry = ModelEntry(model.id, choices, training, time.time(), model.vocabulary.pages)

        def place(latest: Catalogue) -> None:
            if latest.spare != number:
                raise StoreError("The live model changed while a new one was being stored. Try again.")
            latest.slots[latest.spare] = entry

        change_catalogue(store, place)
        if evicted := catalogue.slots[number]:
            store.forget(evicted.id)
            store.state.delete(f"models/{evicted.id}/")
    return Slot(number, model)
