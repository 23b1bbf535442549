"""Run plain BERT in ONNX Runtime with 8-bit matrix products.

The graph is put together from the checkpoint's weights, out of the runtime's fused operators. That
takes a second and needs no torch, where tracing, optimising and quantising an export takes many.
"""

import json
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper

from hotter_rerank.arrays import Floats, Ints

# Without VNNI, x86 adds pairs of 8-bit products in 16 bits; 7-bit weights cannot overflow that.
_LARGEST_WEIGHT = 64
_FUSED = "com.microsoft"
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


def load_network(folder: Path, config: dict[str, Any], layer: int) -> Callable[[Ints, int], Floats]:
    """A function from the subword ids of one window, and a number of threads, to their vectors at `layer`."""
    tensors = _mapped_tensors(folder / "model.safetensors")

    def weight(name: str) -> Floats:
        return np.asarray(tensors[name], dtype=np.float32)

    subwords = tensors["embeddings.word_embeddings.weight"]
    positions = (
        weight("embeddings.position_embeddings.weight") + weight("embeddings.token_type_embeddings.weight")[0]
    )
    graph = _Graph(weight, config).serialized(layer)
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


class _Graph:
    """BERT's layers as ONNX nodes. Each method adds nodes and returns the name of their output."""

    def __init__(self, weight: Callable[[str], Floats], config: dict[str, Any]) -> None:
        self._weight = weight
        self._heads = config["num_attention_heads"]
        self._epsilon = float(config.get("layer_norm_eps", 1e-12))
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialized(self, layers: int) -> bytes:
        scaling = self._scaling("embeddings")
        hidden = self._node("LayerNormalization", ["input", *scaling], domain="", epsilon=self._epsilon)
        for layer in range(layers):
            hidden = self._layer(hidden, f"encoder.layer.{layer}")
        shape: list[int | str] = [1, "subwords", len(self._weight("embeddings.LayerNorm.bias"))]
        ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("input", hidden)]
        graph = helper.make_graph(self._nodes, "bert", ends[0], ends[1], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())

    def _layer(self, hidden: str, name: str) -> str:
        parts = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", parts, num_heads=self._heads)
        hidden = self._add_and_norm(attended, hidden, f"{name}.attention.output")
        widened = self._node("Gelu", [self._dense(hidden, f"{name}.intermediate.dense")])
        return self._add_and_norm(widened, hidden, f"{name}.output")

    def _add_and_norm(self, update: str, hidden: str, name: str) -> str:
        inputs = [self._dense(update, f"{name}.dense"), hidden, *self._scaling(name)]
        return self._node("SkipLayerNormalization", inputs, epsilon=self._epsilon)

    def _dense(self, hidden: str, name: str) -> str:
        matrix = self._weight(f"{name}.weight")
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        rounded = np.rint(matrix / scales[:, None]).astype(np.int8).T
        bias = self._constant(self._weight(f"{name}.bias"))
        return self._node(
            "DynamicQuantizeMatMul", [hidden, self._constant(rounded), self._constant(scales), "", bias]
        )

    def _scaling(self, name: str) -> list[str]:
        return [self._constant(self._weight(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]

    def _constant(self, array: Floats | Ints) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)

    def _node(self, operator: str, inputs: list[str], domain: str = _FUSED, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output
