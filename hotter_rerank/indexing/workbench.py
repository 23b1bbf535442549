"""What a process keeps loaded between batches."""

from functools import lru_cache

from hotter_rerank.embeddings.checkpoints import available_cores
from hotter_rerank.embeddings.protocol import Encoder
from hotter_rerank.errors import HotterError, JobError, StoreError
from hotter_rerank.indexing.jobs import Job
from hotter_rerank.model.model import Model
from hotter_rerank.model.packing import unpack
from hotter_rerank.model.topics import Topics
from hotter_rerank.model.training import Training
from hotter_rerank.stores.catalogue import load_model, read_catalogue
from hotter_rerank.stores.encoders import encoder_for
from hotter_rerank.stores.protocol import Slot, Store


def topics_blob(job: Job) -> str:
    """Where the topics wait while their round of batches is encoded."""
    return f"{job.prefix}{job.round}/topics"


class Workbench:
    """One store, with the model and the encoder that it last needed. Each is loaded on first use."""

    def __init__(self, store: Store, threads: int | None = None) -> None:
        self.store = store
        self._threads = threads or available_cores()
        self._topics = lru_cache(1)(self._load_topics)
        self._model = lru_cache(1)(self._load_model)
        self._encoder = lru_cache(1)(self._load_encoder)

    def topics(self, job: Job) -> Topics:
        """The topics of the model that the job is training."""
        return self._topics(topics_blob(job))

    def slot(self, job: Job) -> Slot:
        """The model that the job gives features for."""
        number = read_catalogue(self.store).number_of(job.model_id or "")
        if number is None or job.model_id is None:
            raise StoreError(f"The model {job.model_id} is no longer in the index.")
        return Slot(number, self._model(job.model_id))

    def encoder(self, training: Training) -> Encoder | None:
        """The encoder of these settings; None for the static variant."""
        return self._encoder(training.encoder, training.layer)

    def _load_topics(self, name: str) -> Topics:
        return Topics.from_stored(*unpack(self.store.state.get_blob(name), "topic model"))

    def _load_model(self, model_id: str) -> Model:
        self._topics.cache_clear()
        return load_model(self.store, model_id)

    def _load_encoder(self, name: str | None, layer: int) -> Encoder | None:
        try:
            return encoder_for(self.store.state, Training(encoder=name, layer=layer), self._threads)
        except HotterError:
            raise
        except Exception as error:  # or every page would be blamed for it, one by one
            raise JobError(f"The encoder {name} cannot be loaded: {error!r}") from error
