"""Plain BERT as an ONNX graph of the runtime's fused operators, with 8-bit matrix products.

Putting it together from the weights takes a second and needs no torch, where tracing, optimising and
quantising an export takes many.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from hotter_rerank.arrays import Floats, Ints

# Without VNNI, x86 adds pairs of 8-bit products in 16 bits; 7-bit weights cannot overflow that.
_LARGEST_WEIGHT = 64
_FUSED = "com.microsoft"


class Graph:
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
