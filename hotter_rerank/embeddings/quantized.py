"""Run plain BERT in ONNX Runtime with 8-bit matrix products."""

import hashlib
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import onnxruntime

from hotter_rerank.arrays import Floats, Ints

_FLOAT_TYPES = {"F32": "<f4", "F16": "<f2"}


def can_run(folder: Path, config: dict[str, Any]) -> bool:
    """Whether the checkpoint is the plain BERT that `load_network` builds."""
    return (
        config.get("model_type") == "bert"
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and "bfloat16" not in (config.get("dtype"), config.get("torch_dtype"))
        and not config.get("is_decoder")
        and (folder / "model.safetensors").exists()
    )


def load_network(
    folder: Path, config: dict[str, Any], layer: int, checksum: str
) -> Callable[[Ints, int], Floats]:
    """A function from the subword ids of one window, and a number of threads, to their vectors at `layer`."""
    tensors = _mapped_tensors(folder / "model.safetensors")

    def weight(name: str) -> Floats:
        return np.asarray(tensors[name], dtype=np.float32)

    subwords = tensors["embeddings.word_embeddings.weight"]
    positions = (
        weight("embeddings.position_embeddings.weight") + weight("embeddings.token_type_embeddings.weight")[0]
    )
    graph = _graph(weight, config, layer, checksum)
    starting = threading.Lock()

    @cache
    def session(threads: int) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry(
            "session.force_spinning_stop", "1"
        )  # idle threads must not burn a core
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is fused
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def network(ids: Ints, threads: int) -> Floats:
        with starting:
            started = session(threads)
        vectors: Floats = started.run(None, {"input": (subwords[ids] + positions[: len(ids)])[None]})[0][0]
        return vectors

    return network


def _mapped_tensors(path: Path) -> dict[str, Floats]:
    """The file's float tensors, read on demand. Most of a multilingual model is subwords that never occur."""
    content = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int(content[:8].view("<u8")[0])
    return {
        _plain_name(name): content[start:][slice(*entry["data_offsets"])].view(kind).reshape(entry["shape"])
        for name, entry in json.loads(content[8:start].tobytes()).items()
        if (kind := _FLOAT_TYPES.get(entry.get("dtype")))
    }


def _plain_name(name: str) -> str:
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _graph(weight: Callable[[str], Floats], config: dict[str, Any], layer: int, checksum: str) -> bytes:
    """Kept beside the hub's downloads, since importing `onnx` would be a third of a cold search."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    recipe = (
        Path(__file__).with_name("graph.py").read_bytes() + json.dumps([config, layer, checksum]).encode()
    )
    path = Path(HF_ASSETS_CACHE, "hotter-rerank", f"{hashlib.sha256(recipe).hexdigest()[:24]}.onnx")
    with suppress(OSError):
        return path.read_bytes()
    from hotter_rerank.embeddings.graph import Graph

    graph = Graph(weight, config).serialized(layer)
    with suppress(OSError):  # a read-only home only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{uuid4().hex}")
        draft.write_bytes(graph)
        draft.replace(path)
    return graph
