"""An ONNX graph under construction, whose weights are stored as int8 or in full."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Weights = Mapping[str, NDArray[np.float32]]

_SCALE = ".scale"
_TRANSPOSED = ".transposed"
_RUNTIME_OPS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}


class Graph:
    """Each method adds nodes and returns the name of their result.

    Tensors keep their PyTorch names, so that `read_weights` can recover them for training.
    """

    def __init__(self, weights: Weights, *, int8: bool) -> None:
        self.weights = weights
        self._int8 = int8
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._tensors: dict[str, onnx.TensorProto] = {}

    def input(self, name: str, shape: list[int | str]) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, onnx.TensorProto.INT64, shape))
        return name

    def op(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        """Add one operator. An array among `inputs` becomes a constant. TopK gives indices."""
        result = f"{kind}:{len(self._nodes)}"
        names = [
            value if isinstance(value, str) else self._store(f"{result}:{index}", value)
            for index, value in enumerate(inputs)
        ]
        domain = "com.microsoft" if kind in _RUNTIME_OPS else None
        outputs = [f"{result}:values", result] if kind == "TopK" else [result]
        self._nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return result

    def weight(self, name: str) -> str:
        return self._store(name, self.weights[name])

    def linear(self, x: str, name: str, *, exact: bool = False, by_token: bool = False) -> str:
        """`x W' + b`. In int8, `x` is quantised as it arrives; `exact` keeps a layer in full.

        The runtime has one scale for all of `x`, so a few tokens with huge activations leave the
        rest with few bits. `by_token` divides each token by its own peak first.
        """
        weight, bias = self.weights[f"{name}.weight"], self.weight(f"{name}.bias")
        key = f"{name}.weight{_TRANSPOSED}"
        if exact or not self._int8:
            return self.op("Add", self.op("MatMul", x, self._store(key, weight.T)), bias)
        integers, scale = quantize_linear(weight)
        stored = self._store(key, integers.T), self._store(key + _SCALE, scale)
        if not by_token:
            return self.op("DynamicQuantizeMatMul", x, *stored, "", bias)
        peak = self.op("ReduceMax", self.op("Abs", x), axes=[-1])
        peak = self.op("Add", peak, np.float32(1e-6))
        product = self.op("DynamicQuantizeMatMul", self.op("Div", x, peak), *stored)
        return self.op("Add", self.op("Mul", product, peak), bias)

    def embedding(self, indices: str, name: str) -> str:
        key = f"{name}.weight"
        table = self.weights[key]
        if not self._int8:
            return self.op("Gather", self.weight(key), indices)
        integers, scale = _rounded(table, np.abs(table).max(1) / 127)
        rows = self.op("Gather", self._store(key, integers), indices)
        scales = self.op("Gather", self._store(key + _SCALE, scale[:, None]), indices)
        return self.op("Mul", self.op("Cast", rows, to=onnx.TensorProto.FLOAT), scales)

    def layer_norm(self, x: str, name: str, epsilon: float) -> str:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", x, gain, bias, epsilon=epsilon)

    def finish(self, logits: str) -> onnx.ModelProto:
        """Return the model, with `logits` as its output."""
        self._nodes.append(helper.make_node("Identity", [logits], ["logits"]))
        output = helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "reader", self._inputs, [output])
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        while self._tensors:
            model.graph.initializer.append(self._tensors.pop(next(iter(self._tensors))))
        return model

    def _store(self, name: str, value: np.ndarray | np.generic) -> str:
        self._tensors[name] = numpy_helper.from_array(np.asarray(value), name)
        return name


def ints(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


def quantize_linear(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Round `[outputs, inputs]` to int8, with one scale an output, so that no CPU overflows.

    x86 without VNNI adds the products of each two neighbouring inputs in a saturating int16, and
    activations reach 255. So two neighbours may sum to at most 128: 255 * 128 < 2^15. That keeps
    more precision than 7-bit weights would. -128 never occurs, which Arm's int16 kernels need.
    """
    even = np.pad(weight, ((0, 0), (0, weight.shape[1] % 2)))
    reach = np.maximum(np.abs(even[:, ::2] + even[:, 1::2]).max(1), np.abs(weight).max(1))
    return _rounded(weight, reach / 127)  # rounding both neighbours up adds at most 1


def _rounded(
    weight: NDArray[np.float32], scale: NDArray[np.float32]
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scale = np.maximum(scale, 1e-12)
    return np.rint(weight / scale[:, None]).astype(np.int8), scale


def read_weights(file: Path) -> dict[str, NDArray[np.float32]]:
    """The weights of a model that `Graph` built, as floats under their PyTorch names."""
    stored = {t.name: numpy_helper.to_array(t) for t in onnx.load(file).graph.initializer}
    weights = {}
    for name, value in stored.items():
        if ":" not in name and not name.endswith(_SCALE):
            floats = value.astype(np.float32) * stored.get(name + _SCALE, np.float32(1))
            weights[name.removesuffix(_TRANSPOSED)] = floats.T if _TRANSPOSED in name else floats
    return weights
