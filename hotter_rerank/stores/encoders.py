"""Keep a local encoder in the store, so that workers and services need no shared disk."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hotter_rerank.embeddings.checkpoints import checkpoint_files
from hotter_rerank.embeddings.protocol import Encoder
from hotter_rerank.errors import StoreError
from hotter_rerank.model.model import Model
from hotter_rerank.model.packing import content_id, pack, unpack
from hotter_rerank.model.readings import open_encoder
from hotter_rerank.model.training import Training
from hotter_rerank.stores.state import State

_STORED = "stored:"


def shared_name(state: State, encoder: str) -> str:
    """A name that every process can open: a folder is copied into the store, other names stay."""
    if not Path(encoder).is_dir():
        return encoder
    packed = pack(
        {}, {path.name: np.fromfile(path, dtype=np.uint8) for path in checkpoint_files(Path(encoder))}
    )
    state.put_blob(f"encoders/{content_id(packed)}", packed)
    return _STORED + content_id(packed)


def encoder_for(state: State, training: Training, threads: int) -> Encoder | None:
    """The encoder of a model that is being trained; None for the static variant."""
    if training.encoder is None:
        return None
    if not training.encoder.startswith(_STORED):
        return open_encoder(training.encoder, training.layer, threads)
    _, files = unpack(state.get_blob(f"encoders/{training.encoder.removeprefix(_STORED)}"), "encoder")
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, content in files.items():
            content.tofile(Path(folder, Path(name).name))
        return open_encoder(folder, training.layer, threads)


def check_encoder(encoder: Encoder | None, model: Model) -> None:
    """Vectors of different weights must never be compared."""
    if encoder is not None and encoder.identity != model.encoder_identity:
        raise StoreError(
            f"The encoder {model.topics.training.encoder} has changed since the model was trained "
            f"({model.encoder_identity}, now {encoder.identity}). Run `hotter reindex --retrain`."
        )
