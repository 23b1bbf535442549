"""A positional model as one safetensors file: arrays, with JSON in its header."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from hotter_rerank.errors import InputError
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.topics.positional.configurations import Configuration
from hotter_rerank.topics.positional.engine import Embeddings
from hotter_rerank.topics.positional.model import PositionalModel
from hotter_rerank.topics.positional.positions import WORD

FORMAT = 1
_HEADER = "hotter_rerank.positional"


def save_model(model: PositionalModel, path: str | Path) -> None:
    """Write `model`. A file at `path` is replaced only once the new one is complete."""
    header = {
        "format": FORMAT,
        "configuration": asdict(model.configuration),
        "language": model.analyzer.language,
        "stop_words": sorted(model.analyzer.stop_words),
        "features": list(model.embeddings.vectors),
        "labels": dict(model.labels),
        "gains": model.embeddings.gains,
    }
    arrays = {f"vectors.{name}": vectors for name, vectors in model.embeddings.vectors.items()}
    content = save(
        {**arrays, "prior": model.embeddings.prior, "counts": model.counts}, {_HEADER: json.dumps(header)}
    )
    partial = Path(f"{path}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def load_model(path: str | Path) -> PositionalModel:
    """Read what `save_model` wrote."""
    try:
        with safe_open(str(path), "numpy") as file:
            header = json.loads((file.metadata() or {})[_HEADER])
            if header["format"] != FORMAT:
                raise ValueError(f"it has format {header['format']}, not {FORMAT}; train it again")
            vectors = {name: file.get_tensor(f"vectors.{name}") for name in header["features"]}
            prior, counts = file.get_tensor("prior"), file.get_tensor("counts")
        labels = header["labels"]
        if vectors[WORD].shape != (len(labels[WORD]), len(prior)) or counts.shape != (len(labels[WORD]),):
            raise ValueError("its arrays do not match its vocabulary")
        if not all(np.isfinite(array).all() for array in (prior, *vectors.values())):
            raise ValueError("its arrays are damaged")
        analyzer = Analyzer(header["language"], header["stop_words"])
        embeddings = Embeddings(vectors, prior, header["gains"])
        return PositionalModel(Configuration(**header["configuration"]), analyzer, embeddings, labels, counts)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"Cannot read {path} as a positional model: {error}") from error
