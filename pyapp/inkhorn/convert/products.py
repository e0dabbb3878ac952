"""Matrix products and embedding tables, in fp32. `int8.py` has the same interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from inkhorn.convert.graph import Graph, WeightFiles
from inkhorn.convert.nodes import Nodes, Value
from inkhorn.model.interface import Floats

_LANES = 16
RELU, SILU, GELU_TANH, GELU = range(4)  # stored in graphs, as web/kernel/src/jobs.h numbers them
# By transformers' names.
ACTIVATIONS = {"relu": RELU, "gelu": GELU, "gelu_new": GELU_TANH, "gelu_pytorch_tanh": GELU_TANH}
ACTIVATIONS |= {"silu": SILU, "swish": SILU}


class Affine(NamedTuple):
    """What a LayerNorm ends with. Both are [width]."""

    gain: Floats
    shift: Floats


class Balance(NamedTuple):
    """The output head reads `(x - shift) / factors`, and its table and bias make up for that."""

    shift: Floats  # [width]
    factors: Floats
    bias: Floats  # [vocab]


@dataclass(frozen=True)
class Matrix:
    """A stored weight. A tied embedding table is one Matrix for the lookups and the output head."""

    tensors: Sequence[TensorProto]
    outputs: int
    inputs: int
    balance: Balance | None = None


class Products:
    """Activations are [tokens, width]; weights come as in torch, [outputs, inputs]."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @staticmethod
    def store_table(weight: Floats, files: WeightFiles, last_norm: Affine | None) -> Matrix:
        """`last_norm` is the one before the output head."""
        return Matrix([files.add(weight.T)], len(weight), weight.shape[1])

    def lookup(self, table: Matrix, ids: Value) -> Value:
        columns = self.graph("Gather", self.graph.use(table.tensors[0]), ids, axis=1)
        return self.graph("Transpose", columns)

    def unembed(self, x: Value, table: Matrix, bias: Floats | None) -> Value:
        return self._biased(self.graph("MatMul", x, self.graph.use(table.tensors[0])), bias)

    def linear(
        self, x: Value, weight: Floats, bias: Floats | None, *, rotate: bool = True, relu: bool = False
    ) -> Value:
        """With `relu`, `x` passes a ReLU first. `rotate` says how `x` is best quantised."""
        return self._biased(self.graph("MatMul", self.graph("Relu", x) if relu else x, weight.T), bias)

    def activate(self, x: Value, activation: str, up: Value | None = None) -> Value:
        """With `up`, `x` is its gate."""
        return activated(self.graph, x, ACTIVATIONS[activation], up)

    def layer_norm(self, x: Value, gain: Floats, shift: Floats, epsilon: float) -> Value:
        return self.graph("LayerNormalization", x, gain, shift, axis=-1, epsilon=epsilon)

    def rms_norm(self, x: Value, gain: Floats, epsilon: float) -> Value:
        return rms_norm(self.graph, x, self.graph.constant(gain), epsilon)

    def add(self, residual: Value, y: Value) -> Value:
        return self.graph("Add", residual, y)

    def reshape(self, y: Value, shape: Value) -> Value:
        return self.graph("Reshape", y, shape, allowzero=1)

    def best(self, logits: Value, vocab: int) -> list[Value]:
        """For [rows, last, vocab]: the best ids, their log-probabilities, and the softmax sums' logs."""
        return describe_best(self.graph, logits, lambda ids: self._logprobs_of(ids, logits, vocab))

    def _biased(self, y: Value, bias: Floats | None) -> Value:
        return y if bias is None else self.graph("Add", y, bias)

    def _logprobs_of(self, best: Value, logits: Value, vocab: int) -> Value:
        """Summed in lanes, to round as torch does. WebAssembly's LogSoftmax has only 4, and drifts."""
        g, padding = self.graph, -vocab % _LANES
        weights = g("Exp", g("Sub", logits, g("GatherElements", logits, best, axis=2)))
        padded = g("Pad", weights, [0, padding], None, [2]) if padding else weights
        shape = g("Concat", g("Shape", logits, end=2), [(vocab + padding) // _LANES, _LANES], axis=0)
        running = g("CumSum", g("Reshape", padded, shape, allowzero=1), np.int64(2))
        return g("Neg", g("Log", g("ReduceSum", g("Gather", running, np.int64(-1), axis=2), [2])))

    def mix_values(self, value: Floats, output: Floats, head_size: int) -> tuple[Floats, Floats]:
        """Prepare an attention's value and output weights, which see only each other's basis."""
        return value, output


def activated(g: Nodes, x: Value, activation: int, up: Value | None) -> Value:
    if activation == RELU:
        x = g("Relu", x)
    elif activation == SILU:
        x = g("QuickGelu", x, alpha=1.0)  # x * sigmoid(x)
    else:
        x = g("Gelu", x, approximate="tanh" if activation == GELU_TANH else "none")
    return g("Mul", x, up) if up else x


def rms_norm(g: Nodes, x: Value, gain: Value, epsilon: float) -> Value:
    # In a function, ONNX Runtime does not fill in `stash_type`, and crashes without it.
    return g("SimplifiedLayerNormalization", x, gain, axis=-1, epsilon=epsilon, stash_type=TensorProto.FLOAT)


def describe_best(g: Nodes, logits: Value, logprobs_of: Callable[[Value], Value]) -> list[Value]:
    ids = g("ArgMax", logits, axis=2)
    logprobs = logprobs_of(ids)
    log_norms = g("Sub", g("GatherElements", logits, ids, axis=2), logprobs)
    return [g("Squeeze", value, [2]) for value in (ids, logprobs, log_norms)]
