"""The graphs of any transformer, from its spec."""

import hashlib
from collections.abc import Callable
from functools import partial

import numpy as np

from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.graph import Graph, WeightFiles
from inkhorn.convert.int8 import Int8Products
from inkhorn.convert.layers import Attention, Decoder, Encoder, HeadNorms, Layers, Linear
from inkhorn.convert.nodes import Value
from inkhorn.convert.positions import Absolute, Relative, Rotary
from inkhorn.convert.products import Affine, Matrix, Products
from inkhorn.convert.shards import ShardWriter
from inkhorn.convert.spec import Stack, Sublayer, TransformerSpec
from inkhorn.model.manifest import Precision, Variant


class TransformerBuilder:
    def __init__(
        self, spec: TransformerSpec, checkpoint: Checkpoint, writer: ShardWriter, precision: Precision
    ) -> None:
        self._spec = spec
        self._checkpoint = checkpoint
        self._writer = writer
        self._precision = precision
        self._products = Int8Products if precision == "int8" else Products
        self._tables: dict[bytes, Matrix] = {}

    def build(self) -> Variant:
        spec, vocab, source = self._spec, self._spec.decoder.vocab, None
        if spec.encoder:
            encoder = Encoder(self._graph("encoder"), spec.encoder.heads)
            source = encoder, self._stack(encoder, spec.encoder)
            encoder.heads = spec.decoder.heads  # all that is left for it to compute is cross-attention
        decoder = Decoder(self._graph("decoder"), spec.decoder.heads)
        x = self._stack(decoder, spec.decoder, source)
        decoder.head(x, self._table(spec.head, vocab), scale=spec.head_scale, bias=spec.head_bias)
        if source is None:
            return Variant((decoder.graph.save("always"),), tuple(decoder.caches), "in_place")
        stages = encoder.graph.save("once"), decoder.graph.save("always")
        return Variant(stages, (*encoder.caches, *decoder.caches), "in_place")

    def _stack(
        self, layers: Encoder | Decoder, stack: Stack, source: tuple[Encoder, Value] | None = None
    ) -> Value:
        """From token ids to final hidden states. `source` is the encoder and its result."""
        positions = stack.positions
        bias = positions.bias(layers) if isinstance(positions, Relative) else None
        rotary = None
        if isinstance(positions, Rotary):
            rotary = tuple(layers.graph.constant(wave(positions.angles)) for wave in (np.cos, np.sin))
        x = self._embed(layers, stack)

        def residual(x: Value, at: str, names: Sublayer, block: Callable[[Value], Value]) -> Value:
            if self._spec.pre_norm:
                return layers.products.add(x, block(self._norm(layers, x, at + names.norm)))
            return self._norm(layers, layers.products.add(x, block(x)), at + names.norm)

        for number in range(stack.layer_count):
            at = stack.layer.format(number)
            own = self._attention(at, stack.self_attention, stack)
            attend = partial(layers.self_attention, attention=own, bias=bias)
            if isinstance(layers, Decoder):
                attend = partial(attend, layer=number, rotary=rotary)
            x = residual(x, at, stack.self_attention, attend)
            if isinstance(layers, Decoder) and source and stack.cross_attention:
                cross = self._attention(at, stack.cross_attention, stack)
                source[0].cache_for_decoder(source[1], number, cross)
                attend = partial(layers.cross_attention, layer=number, attention=cross)
                x = residual(x, at, stack.cross_attention, attend)
            x = residual(x, at, stack.feed_forward, partial(self._feed_forward, layers, at, stack))
        return self._norm(layers, x, stack.final_norm)

    def _embed(self, layers: Layers, stack: Stack) -> Value:
        g, scale = layers.graph, self._spec.embedding_scale
        places = layers.token_positions() if isinstance(stack.positions, Absolute) else None
        x = layers.products.lookup(self._table(stack.embeddings, stack.vocab), g("Reshape", layers.ids, [-1]))
        x = x if scale == 1 else g("Mul", x, np.float32(scale))
        if isinstance(stack.positions, Absolute):
            x = g("Add", x, g("Gather", stack.positions.table, g("Reshape", places, [-1])))
        return self._norm(layers, x, stack.embedding_norm)

    def _norm(self, layers: Layers, x: Value, name: str | None) -> Value:
        if name is None:
            return x
        spec = self._spec
        gain = self._checkpoint.tensor(f"{name}.weight", spec.width)
        if spec.norm == "rms":
            return layers.products.rms_norm(x, gain, spec.epsilon)
        bias = self._checkpoint.tensor(f"{name}.bias", spec.width)
        return layers.products.layer_norm(x, gain, bias, spec.epsilon)

    def _attention(self, at: str, names: Sublayer, stack: Stack) -> Attention:
        width, heads = self._spec.width, stack.heads
        inner, kv = heads.count * heads.size, heads.kv_count * heads.size
        if len(names.projections) == 2:
            (weight, bias), output = self._linears(at, names, (inner + 2 * kv, width), (width, inner))
            parts = slice(inner), slice(inner, inner + kv), slice(inner + kv, None)
            query, key, value = (Linear(weight[part], None if bias is None else bias[part]) for part in parts)
        else:
            shapes = (inner, width), (kv, width), (kv, width), (width, inner)
            query, key, value, output = self._linears(at, names, *shapes)
        gains = [self._checkpoint.tensor(f"{at}{name}.weight", heads.size) for name in names.head_norms]
        norms = HeadNorms(gains[0], gains[1], self._spec.epsilon) if gains else None
        return Attention(query, key, value, output, norms)

    def _feed_forward(self, layers: Layers, at: str, stack: Stack, x: Value) -> Value:
        widening = stack.inner, self._spec.width
        up, down, *gate = self._linears(at, stack.feed_forward, widening, widening[::-1], widening)
        return layers.feed_forward(x, up, down, self._spec.activation, *gate)

    def _linears(self, at: str, names: Sublayer, *shapes: tuple[int, int]) -> list[Linear]:
        read, turned = self._checkpoint.tensor, self._spec.transposed
        biased = names.projections[: -1 if names.unbiased_output else None] if names.biased else []
        return [
            Linear(
                read(f"{at}{name}.weight", *shape[::-1]).T if turned else read(f"{at}{name}.weight", *shape),
                read(f"{at}{name}.bias", shape[0]) if name in biased else None,
            )
            for name, shape in zip(names.projections, shapes, strict=False)
        ]

    def _table(self, names: list[str], vocab: int) -> Matrix:
        """An embedding table, in a file of its own that several graphs can share. Equal tables are one."""
        weight = np.ascontiguousarray(self._checkpoint.tied_weight(names, vocab, self._spec.width))
        if (digest := hashlib.sha256(weight.data).digest()) not in self._tables:
            files = WeightFiles(self._writer, f"table{len(self._tables)}-{self._precision}")
            self._tables[digest] = self._products.store_table(weight, files, self._last_norm())
            files.flush()
        return self._tables[digest]

    def _last_norm(self) -> Affine | None:
        """None for a post-norm model, whose head rounds well as it is."""
        spec, name = self._spec, self._spec.decoder.final_norm
        if name is None or spec.norm != "layer" or spec.head_scale != 1:
            return None
        return Affine(*(self._checkpoint.tensor(f"{name}.{part}", spec.width) for part in ("weight", "bias")))

    def _graph(self, name: str) -> Products:
        return self._products(Graph(name, self._writer, self._precision))
