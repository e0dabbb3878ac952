"""Matrix products in int8, laid out for the browser.

- Tiles. Weights are stored as contiguous tiles of some columns, and a thread takes a tile at a time.
- Rotation. Inputs and weights are multiplied by the same block-Hadamard matrix, which leaves their product
  unchanged and spreads outlier channels (the idea of QuaRot, Ashkboos et al., 2024).
- One activation scale per row, so that no sentence of a batch coarsens another.
- Unsigned weights. With signed ones, ONNX Runtime's own x86 kernels saturate without VNNI. Ours repack them.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from onnx import TensorProto

from inkhorn.convert.graph import Graph, WeightFiles
from inkhorn.convert.nodes import Nodes, Value
from inkhorn.convert.products import (
    ACTIVATIONS,
    RELU,
    Affine,
    Balance,
    Matrix,
    Products,
    activated,
    describe_best,
    rms_norm,
)
from inkhorn.model.interface import Floats
from inkhorn.runtime.interface import Array

_TILE_WIDTHS = range(256, 0, -16)  # web/kernel takes multiples of 16
_MOST_THREADS = 4
ROTATION_BLOCK = 64
_ZERO_POINT = np.uint8(128)


def hadamard(width: int) -> Floats:
    """The largest block that divides `width`. It is orthonormal, and its own inverse."""
    block = np.ones((1, 1))
    while len(block) < math.gcd(width, ROTATION_BLOCK):
        block = np.block([[block, block], [block, -block]]) / math.sqrt(2)
    return block.astype(np.float32)


def rotated(weight: Floats, block: Floats) -> Floats:
    return (weight.reshape(-1, len(block)) @ block).reshape(weight.shape)


def balanced(table: Floats, norm: Affine) -> Balance:
    """A table's rounding errors are multiplied by the size of its input, which a few channels can make huge.

    So the norm's shift is multiplied beforehand, exactly, and most of a large gain moves into the table
    (the idea of SmoothQuant, Xiao et al., 2023).
    """
    sizes = np.abs(norm.gain)
    factors = np.clip((sizes / max(np.median(sizes), 1e-30)) ** 0.75, 1, 16).astype(np.float32)
    return Balance(norm.shift, factors, table @ norm.shift)


def tile_width(outputs: int) -> int:
    """The widest that needs no padding and gives all threads equal shares. Of many tiles, any share is."""
    for width in _TILE_WIDTHS:
        count, rest = divmod(outputs, width)
        if width >= 64 and not rest and (count % _MOST_THREADS == 0 or count > 32):
            return width
    return 128 if outputs > 4096 else 64


def quantize_in_tiles(weight: Floats, activation_max: int) -> tuple[Array, Floats]:
    """[outputs, inputs] to uint8 [tiles, inputs, width], and scales [tiles, 1, width] of a whole product."""
    tile = tile_width(len(weight))
    weight = np.pad(weight, ((0, -len(weight) % tile), (0, 0)))
    scales = np.maximum(np.abs(weight).max(axis=1, keepdims=True) / 127, np.float32(1e-30))
    quantized = (np.rint(weight / scales) + _ZERO_POINT).astype(np.uint8)
    tiles = quantized.reshape(-1, tile, weight.shape[1]).transpose(0, 2, 1)
    return tiles, scales.reshape(-1, 1, tile) / activation_max


class Int8Products(Products):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._quantized: dict[tuple[Value, bool, bool], list[Value]] = {}
        # How values were made, so that their use can be fused with it. The graph drops what is left unused.
        self._norms: dict[Value, tuple[Value, Value, float]] = {}
        self._activations: dict[Value, tuple[Value, Value | None, int]] = {}
        self._products: dict[Value, Callable[..., Value]] = {}

    @staticmethod
    def store_table(weight: Floats, files: WeightFiles, last_norm: Affine | None) -> Matrix:
        balance = last_norm and balanced(weight, last_norm)
        weight = weight * balance.factors if balance else weight
        tensors = quantize_in_tiles(rotated(weight, hadamard(weight.shape[1])), _quantized_max(signed=True))
        return Matrix([files.add(tensor) for tensor in tensors], len(weight), weight.shape[1], balance)

    def lookup(self, table: Matrix, ids: Value) -> Value:
        g, width = self.graph, table.inputs
        tiles, scales = (g.use(tensor) for tensor in table.tensors)
        (quantized,) = g.fused(
            lookup, ids, tiles, fits=_fits(width), width=width, tile=tile_width(table.outputs)
        )
        scales = g("Gather", g("Reshape", scales, [-1, 1]), ids)
        x = _rotate(g, g("Mul", quantized, g("Mul", scales, np.float32(_quantized_max(signed=True)))), width)
        return g("Div", x, table.balance.factors) if table.balance else x

    def unembed(self, x: Value, table: Matrix, bias: Floats | None) -> Value:
        if balance := table.balance:
            x = self.graph("Div", self.graph("Sub", x, balance.shift), balance.factors)
            bias = balance.bias if bias is None else bias + balance.bias
        return self._multiply(self._quantize(x, table.inputs), table, bias)

    def linear(
        self, x: Value, weight: Floats, bias: Floats | None, *, rotate: bool = True, relu: bool = False
    ) -> Value:
        # What a ReLU leaves is sparse and positive: it needs no sign, and rotating it gains little.
        inputs, rotate = weight.shape[1], rotate and not relu
        weight = rotated(weight, hadamard(inputs)) if rotate else weight
        tensors = [
            self.graph.store(each) for each in quantize_in_tiles(weight, _quantized_max(signed=not relu))
        ]
        rows = self._quantize(x, inputs, rotate=rotate, signed=not relu)
        return self._multiply(rows, Matrix(tensors, len(weight), inputs), bias, signed=not relu)

    def activate(self, x: Value, activation: str, up: Value | None = None) -> Value:
        y = super().activate(x, activation, up)
        if ACTIVATIONS[activation] != RELU:
            self._activations[y] = x, up, ACTIVATIONS[activation]
        return y

    def layer_norm(self, x: Value, gain: Floats, shift: Floats, epsilon: float) -> Value:
        how: dict[str, Any] = {"width": len(gain), "epsilon": epsilon}
        *rows, normed = self.graph.fused(quantize_layer_norm, x, gain, shift, fits=_fits(len(gain)), **how)
        self._quantized[normed, True, True] = rows
        return normed

    def rms_norm(self, x: Value, gain: Floats, epsilon: float) -> Value:
        norm = (x, self.graph.constant(gain), epsilon)
        normed = rms_norm(self.graph, *norm)
        self._norms[normed] = norm
        return normed

    def add(self, residual: Value, y: Value) -> Value:
        return self._products[y](residual=residual) if y in self._products else super().add(residual, y)

    def reshape(self, y: Value, shape: Value) -> Value:
        """Folded into the product, because a Reshape node would copy a graph's output."""
        return self._products[y](shape=shape) if y in self._products else super().reshape(y, shape)

    def best(self, logits: Value, vocab: int) -> list[Value]:
        return self.graph.fused(best, logits)

    def mix_values(self, value: Floats, output: Floats, head_size: int) -> tuple[Floats, Floats]:
        """Attention only averages values, so their rotation folds into the two weights and costs nothing."""
        block = hadamard(head_size)
        return rotated(value.T, block).T, rotated(output, block)

    def _quantize(self, x: Value, width: int, *, rotate: bool = True, signed: bool = True) -> list[Value]:
        """Once for all products of `x`, and in one pass with the norm or the activation that made it."""
        if (key := (x, rotate, signed)) not in self._quantized:
            fused = partial(self.graph.fused, fits=_fits(width), width=width)
            if x in self._activations and rotate and signed:
                source, up, activation = self._activations[x]
                self._quantized[key] = fused(quantize_activated, source, up, activation=activation)
            else:
                source, gain, epsilon = self._norms.get(x, (x, None, 0.0))
                how: dict[str, Any] = {"epsilon": epsilon, "rotate": int(rotate), "signed": int(signed)}
                self._quantized[key] = fused(quantize, source, gain, **how)
        return self._quantized[key]

    def _multiply(
        self, rows: list[Value], weight: Matrix, bias: Floats | None, *, signed: bool = True
    ) -> Value:
        g = self.graph
        tiles, scales = map(g.use, weight.tensors)
        last = [] if bias is None else [g.constant(bias.ravel())]
        how: dict[str, Any] = {"zero": int(_ZERO_POINT) * signed}
        if weight.outputs % tile_width(weight.outputs):
            how["columns"] = weight.outputs

        def multiply(residual: Value | None = None, shape: Value | None = None) -> Value:
            operands = (*rows, tiles, scales, residual, shape, *last)
            return g.fused(product, *operands, fits=_fits(weight.inputs), **how)[0]

        y = multiply()
        self._products[y] = multiply
        return y


# The definitions of our operators. web/kernel/operators computes the same.


def quantize(
    g: Nodes, x: Value, gain: Value | None, *, width: int, epsilon: float, rotate: int, signed: int
) -> list[Value]:
    """[tokens, width] to uint8, and each row's absmax [tokens, 1]. Unsigned, negative numbers become 0."""
    x = rms_norm(g, x, gain, epsilon) if gain else x
    rows = _rotate(g, x, width) if rotate else x if signed else g("Relu", x)
    absmax = g("ReduceMax", g("Abs", rows) if signed else rows, [1])
    step, zero = np.float32(1 / _quantized_max(signed=bool(signed))), _ZERO_POINT if signed else np.uint8(0)
    # A row of zeros gives arbitrary integers here, which its absmax of zero cancels in the product.
    return [g("QuantizeLinear", g("Div", rows, absmax), step, zero), absmax]


def quantize_layer_norm(
    g: Nodes, x: Value, gain: Value, shift: Value, *, width: int, epsilon: float
) -> list[Value]:
    """A LayerNorm's result, quantised with rotation, and then as it is, for use as a residual."""
    normed = g("LayerNormalization", x, gain, shift, axis=-1, epsilon=epsilon, stash_type=TensorProto.FLOAT)
    return [*quantize(g, normed, None, width=width, epsilon=0.0, rotate=1, signed=1), normed]


def quantize_activated(g: Nodes, x: Value, up: Value | None, *, width: int, activation: int) -> list[Value]:
    """An activation function's result, times `up` if it is a gate, quantised with rotation."""
    x = activated(g, x, activation, up)
    return quantize(g, x, None, width=width, epsilon=0.0, rotate=1, signed=1)


def product(
    g: Nodes,
    quantized: Value,  # [tokens, inputs]
    absmax: Value,
    tiles: Value,
    scales: Value,
    residual: Value | None,  # [tokens, outputs]
    shape: Value | None,  # three sizes for the result, in place of those two
    bias: Value | None = None,  # [outputs]
    *,
    zero: int,
    columns: int = 0,  # the number of outputs, if the last tile is padded
) -> list[Value]:
    by_tile = g("MatMulIntegerToFloat", quantized, tiles, absmax, scales, np.uint8(zero), _ZERO_POINT)
    y = g("Flatten", g("Transpose", by_tile, perm=[1, 0, 2]), axis=1)
    y = g("Slice", y, [0], [columns], [1]) if columns else y
    y = g("Add", y, bias) if bias else y
    y = g("Add", residual, y) if residual else y
    return [g("Reshape", y, shape, allowzero=1) if shape else y]


def lookup(g: Nodes, ids: Value, tiles: Value, *, width: int, tile: int) -> list[Value]:
    """The signed integers of the columns `ids`, as floats [tokens, width]."""
    ids = g("Unsqueeze", ids, [1])
    column = g("Mod", ids, [tile])
    first = g("Add", g("Mul", g("Sub", ids, column), [width]), column)
    places = g("Reshape", g("Add", first, np.arange(width, dtype=np.int64) * tile), [-1])
    quantized = g("GatherElements", g("Reshape", tiles, [-1]), places)
    return [g("Reshape", g("DequantizeLinear", quantized, np.float32(1), _ZERO_POINT), [-1, width])]


def best(g: Nodes, logits: Value) -> list[Value]:
    logprobs = g("LogSoftmax", logits, axis=2)
    return describe_best(g, logits, lambda ids: g("GatherElements", logprobs, ids, axis=2))


def _rotate(g: Nodes, x: Value, width: int) -> Value:
    block = hadamard(width)
    return g("Reshape", g("MatMul", g("Reshape", x, [-1, len(block)]), block), [-1, width])


def _fits(width: int) -> bool:
    """Whether the kernels take this width. They repack weights, so a table's readers must all agree."""
    return width % ROTATION_BLOCK == 0


def _quantized_max(*, signed: bool) -> int:
    """The integer, counted from the zero point, that a row's absmax becomes."""
    return 127 if signed else 255
