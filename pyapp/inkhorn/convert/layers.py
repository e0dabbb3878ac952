"""The layers that the model families share, over a residual stream of [tokens, width]."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inkhorn.convert.attention import attend, attend_in_place
from inkhorn.convert.nodes import Value
from inkhorn.convert.products import Matrix, Products, rms_norm
from inkhorn.model.interface import Floats
from inkhorn.model.manifest import MAX_CONTEXT, CacheEntry


class Linear(NamedTuple):
    weight: Floats  # [outputs, inputs]
    bias: Floats | None = None


@dataclass(frozen=True)
class Heads:
    count: int
    kv_count: int
    size: int
    scale: float

    @property
    def padded_size(self) -> int:
        """ONNX Runtime's attention wants a multiple of 16. Zeros change no score."""
        return -(-self.size // 16) * 16

    def pad(self, array: Floats) -> Floats:
        """Pad each head along the first axis, half by half, since rotary positions pair the halves."""
        pieces = 2 if self.size % 2 == 0 else 1
        split = array.reshape(-1, self.size // pieces, *array.shape[1:])
        widths = [(0, 0), (0, (self.padded_size - self.size) // pieces)] + [(0, 0)] * (array.ndim - 1)
        return np.pad(split, widths).reshape(-1, *array.shape[1:])


class HeadNorms(NamedTuple):
    query_gain: Floats  # [size]
    key_gain: Floats
    epsilon: float


class Attention(NamedTuple):
    query: Linear
    key: Linear
    value: Linear
    output: Linear
    norms: HeadNorms | None = None


class Layers(ABC):
    """What an encoder and a decoder have in common. `ids` is [rows, length]."""

    def __init__(self, products: Products, ids: Value, heads: Heads) -> None:
        self.products = products
        self.graph = products.graph
        self.ids = ids
        self.heads = heads
        self.length = self.graph("Gather", self.graph("Shape", ids), np.int64(1))
        self.caches: list[CacheEntry] = []
        self._shapes: dict[tuple[int, ...], Value] = {}

    @abstractmethod
    def token_positions(self) -> Value:
        """[rows, length]"""

    @abstractmethod
    def query_and_key_positions(self) -> tuple[Value, Value]:
        """[rows or 1, length], and [all positions so far]"""

    def linear(self, x: Value, *parts: Linear, rotate: bool = True, relu: bool = False) -> Value:
        """Several projections of one input run as one product."""
        weight = np.concatenate([part.weight for part in parts])
        is_biased = any(part.bias is not None for part in parts)
        bias = np.concatenate([_bias_of(part) for part in parts]) if is_biased else None
        return self.products.linear(x, weight, bias, rotate=rotate, relu=relu)

    def feed_forward(
        self, x: Value, up: Linear, down: Linear, activation: str, gate: Linear | None = None
    ) -> Value:
        if gate is not None:
            return self.linear(
                self.products.activate(self.linear(x, gate), activation, self.linear(x, up)), down
            )
        if activation == "relu":
            return self.linear(self.linear(x, up), down, relu=True)
        return self.linear(self.products.activate(self.linear(x, up), activation), down)

    def by_row(self, x: Value, *tail: int) -> Value:
        """[tokens, width] to [rows, length, *tail]."""
        return self.graph("Reshape", x, self.shape_by_row(*tail))

    def shape_by_row(self, *tail: int) -> Value:
        if tail not in self._shapes:
            self._shapes[tail] = self.graph("Concat", self.graph("Shape", self.ids), list(tail), axis=0)
        return self._shapes[tail]

    def prepared(self, attention: Attention) -> Attention:
        """The same attention, with padded heads and in the basis that the products prefer."""
        pad = self.heads.pad
        query, key, value = (Linear(pad(w), None if b is None else pad(b)) for w, b in attention[:3])
        output = pad(attention.output.weight.T).T
        mixed, output = self.products.mix_values(
            np.column_stack([value.weight, _bias_of(value)]), output, self.heads.padded_size
        )
        value = Linear(mixed[:, :-1], None if value.bias is None else mixed[:, -1])
        return Attention(query, key, value, Linear(output, attention.output.bias), attention.norms)

    @cached_property
    def source_mask(self) -> Value:
        return self.graph.input("source_mask", np.int32, "prompts", "source")

    def attend_to_source(
        self, queries: Value, by_row: Value, keys: Value, values: Value, bias: Value | None = None
    ) -> Value:
        operands = (queries, by_row, keys, values, self._source_lengths, bias)
        return self.graph.fused(attend, *operands, heads=self.heads.count, scale=self.heads.scale)[0]

    @cached_property
    def _source_lengths(self) -> Value:
        return self.graph("ReduceSum", self.source_mask, [1], keepdims=0)


class Encoder(Layers):
    """Reads the prompts once, and leaves each decoder layer's keys and values."""

    def __init__(self, products: Products, heads: Heads) -> None:
        super().__init__(products, products.graph.input("source_ids", np.int64, "prompts", "source"), heads)
        self._positions = self.graph("Range", np.int64(0), self.length, np.int64(1))

    def token_positions(self) -> Value:
        return self.graph("Expand", self._positions, self.graph("Shape", self.ids))

    def query_and_key_positions(self) -> tuple[Value, Value]:
        return self.graph("Unsqueeze", self._positions, [0]), self._positions

    def self_attention(self, x: Value, attention: Attention, bias: Value | None = None) -> Value:
        attention = self.prepared(attention)
        queries = self.linear(x, attention.query), self.shape_by_row(len(attention.query.weight))
        keys, values = (self._by_head(x, part) for part in (attention.key, attention.value))
        return self.linear(
            self.attend_to_source(*queries, keys, values, bias), attention.output, rotate=False
        )

    def cache_for_decoder(self, x: Value, layer: int, attention: Attention) -> None:
        attention = self.prepared(attention)
        count, size = self.heads.count, self.heads.padded_size
        for role, part in (("key", attention.key), ("value", attention.value)):
            name, by_head = f"cross.{layer}.{role}", self._by_head(x, part)
            self.graph.output(f"present.{name}", by_head, np.float32, "prompts", count, "source", size)
            self.caches.append(CacheEntry(name, "cross", time_axis=2, shape=(0, count, 0, size)))

    def _by_head(self, x: Value, part: Linear) -> Value:
        """[prompts, heads, source, size]"""
        split = self.by_row(self.linear(x, part), self.heads.count, self.heads.padded_size)
        return self.graph("Transpose", split, perm=[0, 2, 1, 3])


class Decoder(Layers):
    """One graph for prefill and steps. Each row has its own position in a cache that is written in place."""

    def __init__(self, products: Products, heads: Heads) -> None:
        super().__init__(products, products.graph.input("token_ids", np.int64, "rows", "new"), heads)
        g = self.graph
        self._past_lengths = g.input("past_lengths", np.int64, "rows")
        lengths = g("Add", self._past_lengths, self.length)
        self._total_length = g("ReduceMax", lengths, keepdims=0)
        # A lookup in place of Cast, whose code is so large that a browser takes 100 MB to optimise it.
        as_int32 = g.constant(np.arange(MAX_CONTEXT + 2, dtype=np.int32))
        self._last_places = g("Gather", as_int32, g("Sub", lengths, np.int64(1)))
        self._total_int32 = g("Gather", as_int32, self._total_length)

    def token_positions(self) -> Value:
        g = self.graph
        offsets = g("Range", np.int64(0), self.length, np.int64(1))
        return g("Add", g("Unsqueeze", self._past_lengths, [1]), offsets)

    def query_and_key_positions(self) -> tuple[Value, Value]:
        keys = self.graph("Range", np.int64(0), self._total_length, np.int64(1))
        return self.token_positions(), keys

    def self_attention(
        self,
        x: Value,
        layer: int,
        attention: Attention,
        *,
        bias: Value | None = None,
        rotary: tuple[Value, ...] | None = None,
    ) -> Value:
        g, heads, attention = self.graph, self.heads, self.prepared(attention)
        shape = (heads.kv_count, "room", heads.padded_size)
        names = [f"self.{layer}.key", f"self.{layer}.value"]
        pasts = [g.input(f"past.{name}", np.float32, "rows", *shape) for name in names]
        width = (heads.count + 2 * heads.kv_count) * heads.padded_size
        packed = self._queries_keys_values(x, attention), self.shape_by_row(width)
        attended, *presents = g.fused(
            attend_in_place,
            *(*packed, *pasts, self._last_places, self._total_int32, *(rotary or (None, None)), bias),
            heads=heads.count,
            kv_heads=heads.kv_count,
            scale=heads.scale,
        )
        for name, present in zip(names, presents, strict=True):
            g.output(f"present.{name}", present, np.float32, "rows", *shape)
            self.caches.append(CacheEntry(name, "self", 2, (0, heads.kv_count, 0, heads.padded_size)))
        return self.linear(attended, attention.output, rotate=False)

    def cross_attention(self, x: Value, layer: int, attention: Attention) -> Value:
        g, attention = self.graph, self.prepared(attention)
        shape = ("prompts", self.heads.count, "source", self.heads.padded_size)
        key, value = (g.input(f"past.cross.{layer}.{role}", np.float32, *shape) for role in ("key", "value"))
        queries = self.linear(x, attention.query)
        attended = self.attend_to_source(queries, self._query_shape, key, value)
        g.output(f"cross.{layer}.query", queries, np.float32, "tokens", len(attention.query.weight))
        return self.linear(attended, attention.output, rotate=False)

    def head(self, x: Value, table: Matrix, *, scale: float = 1.0, bias: Floats | None = None) -> None:
        """From the final hidden states to all outputs. Only the last `logit_count` positions get logits."""
        g, vocab = self.graph, table.outputs
        hidden = self.by_row(x, table.inputs)
        count = g.input("logit_count", np.int64, 1)
        last = g("Slice", hidden, g("Sub", self.length, count), [2**31 - 1], [1])
        x = g("Flatten", last, axis=2)
        logits = self.products.unembed(x if scale == 1 else g("Mul", x, np.float32(scale)), table, bias)
        shape = g("Concat", g("Shape", last, end=2), [vocab], axis=0)
        logits = self.products.reshape(logits, shape)
        best_ids, best_logprobs, log_norms = self.products.best(logits, vocab)
        g.output("best_ids", best_ids, np.int64, "rows", "last")
        g.output("best_logprobs", best_logprobs, np.float32, "rows", "last")
        g.output("log_norms", log_norms, np.float32, "rows", "last")
        g.output("logits", logits, np.float32, "rows", "last", vocab)
        g.output("hidden", hidden, np.float32, "rows", "new", table.inputs)

    def _queries_keys_values(self, x: Value, attention: Attention) -> Value:
        if attention.norms is None:
            return self.linear(x, *attention[:3])
        g, heads, (query_gain, key_gain, epsilon) = self.graph, self.heads, attention.norms
        share = heads.size / heads.padded_size  # padding lowers a head's mean square
        gains = np.array([heads.pad(query_gain)] * heads.count + [heads.pad(key_gain)] * heads.kv_count)
        by_head = g("Reshape", self.linear(x, *attention[:2]), [-1, *gains.shape])
        normed = rms_norm(
            g, by_head, g.constant(np.full(heads.padded_size, share**0.5, np.float32)), epsilon * share
        )
        return g("Concat", g("Flatten", g("Mul", normed, gains)), self.linear(x, attention.value), axis=1)

    @cached_property
    def _query_shape(self) -> Value:
        """All rows of one prompt, such as its beams, ask as one sequence and so share its keys and values."""
        width = self.heads.count * self.heads.padded_size
        return self.graph("Concat", self.graph("Shape", self.source_mask, end=1), [-1, width], axis=0)


def _bias_of(linear: Linear) -> Floats:
    return np.zeros(len(linear.weight), np.float32) if linear.bias is None else linear.bias
