"""T5, T5 v1.1 and FLAN-T5."""

import numpy as np

from inkhorn.convert.build import Build
from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.layers import ACTIVATIONS, Attention, Heads, Layers, Linear
from inkhorn.convert.nodes import Value
from inkhorn.model.interface import Ints
from inkhorn.model.manifest import Variant


def build_t5(checkpoint: Checkpoint, build: Build) -> Variant:
    t5 = _T5(checkpoint)
    config = checkpoint.config
    vocab = config.count("vocab_size")
    shared = checkpoint.first_of(
        "shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"
    )
    table = build.table(checkpoint.tensor(shared, vocab, t5.width))

    encoder = build.encoder(t5.heads)
    g = encoder.graph
    queries = g("Unsqueeze", encoder.positions, [0])
    bias = t5.position_bias(encoder, "encoder", queries, encoder.positions)
    x = encoder.embed(table)
    for layer in range(config.count("num_layers")):
        at = f"encoder.block.{layer}.layer"
        attention = t5.attention(f"{at}.0.SelfAttention")
        x = encoder.add(x, encoder.self_attention(t5.norm(encoder, x, f"{at}.0.layer_norm"), attention, bias))
        x = encoder.add(x, t5.feed_forward(encoder, x, f"{at}.1"))
    encoded = t5.norm(encoder, x, "encoder.final_layer_norm")

    decoder = build.decoder(t5.heads)
    key_positions = decoder.graph("Range", np.int64(0), decoder.total_length, np.int64(1))
    bias = t5.position_bias(decoder, "decoder", decoder.positions, key_positions)
    x = decoder.embed(table)
    for layer in range(config.count("num_decoder_layers", config.count("num_layers"))):
        at = f"decoder.block.{layer}.layer"
        own, cross = t5.attention(f"{at}.0.SelfAttention"), t5.attention(f"{at}.1.EncDecAttention")
        encoder.remember(encoded, layer, cross)
        normed = t5.norm(decoder, x, f"{at}.0.layer_norm")
        x = decoder.add(x, decoder.self_attention(normed, layer, own, bias=bias))
        x = decoder.add(x, decoder.cross_attention(t5.norm(decoder, x, f"{at}.1.layer_norm"), layer, cross))
        x = decoder.add(x, t5.feed_forward(decoder, x, f"{at}.2"))
    x = t5.norm(decoder, x, "decoder.final_layer_norm")

    if config.get("tie_word_embeddings", True):
        decoder.head(x, table, scale=t5.width**-0.5)
    else:
        decoder.head(x, build.table(checkpoint.tensor("lm_head.weight", vocab, t5.width)))
    return build.finish(decoder, encoder)


def position_buckets(offsets: Ints, buckets: int, max_distance: int, *, both_ways: bool) -> Ints:
    """Near offsets (key minus query) have a bucket each; far ones share buckets on a log scale."""
    if both_ways:
        buckets //= 2
    distances = np.abs(offsets) if both_ways else np.maximum(-offsets, 0)
    exact = buckets // 2
    share = np.log(np.maximum(distances, exact) / exact) / np.log(max_distance / exact)
    far = np.minimum(exact + (share * (buckets - exact) + 1e-9).astype(np.int64), buckets - 1)
    found: Ints = np.where(distances < exact, distances, far) + (both_ways & (offsets > 0)) * buckets
    return found


class _T5:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tensor = checkpoint.tensor
        self._config = config = checkpoint.config
        self.width = config.count("d_model")
        self.heads = Heads(
            config.count("num_heads"), config.count("num_heads"), config.count("d_kv"), scale=1.0
        )
        kinds = [*ACTIVATIONS, *(f"gated-{name}" for name in ACTIVATIONS)]
        kind = config.choice("feed_forward_proj", kinds, "relu")
        implied = "gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-")
        self._gated = config.get("is_gated_act", kind.startswith("gated-"))
        self._activation = config.choice("dense_act_fn", ACTIVATIONS, implied)

    def norm(self, layers: Layers, x: Value, at: str) -> Value:
        epsilon = self._config.get("layer_norm_epsilon", 1e-6)
        return layers.rms_norm(x, self._tensor(f"{at}.weight", self.width), epsilon)

    def attention(self, at: str) -> Attention:
        inner = self.heads.count * self.heads.size
        query, key, value = (Linear(self._tensor(f"{at}.{part}.weight", inner, self.width)) for part in "qkv")
        return Attention(query, key, value, Linear(self._tensor(f"{at}.o.weight", self.width, inner)))

    def feed_forward(self, layers: Layers, x: Value, at: str) -> Value:
        inner = self._config.count("d_ff")

        def widening(name: str) -> Linear:
            return Linear(self._tensor(f"{at}.DenseReluDense.{name}.weight", inner, self.width))

        down = Linear(self._tensor(f"{at}.DenseReluDense.wo.weight", self.width, inner))
        up, gate = (widening("wi_1"), widening("wi_0")) if self._gated else (widening("wi"), None)
        return layers.feed_forward(self.norm(layers, x, f"{at}.layer_norm"), up, down, self._activation, gate)

    def position_bias(self, layers: Layers, stack: str, queries: Value, keys: Value) -> Value:
        """For query positions [rows, new] and key positions [length]: [rows, heads, new, length]."""
        g = layers.graph
        buckets = self._config.count("relative_attention_num_buckets", 32)
        reach = self._config.count("relative_attention_max_distance", 128)
        name = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        all_offsets = np.arange(-reach, reach + 1, dtype=np.int64)
        bucket_of = position_buckets(all_offsets, buckets, reach, both_ways=stack == "encoder")
        by_offset = self._tensor(name, buckets, self.heads.count)[bucket_of]
        offsets = g("Sub", g("Add", keys, np.int64(reach)), g("Unsqueeze", queries, [2]))
        places = g("Clip", offsets, np.int64(0), np.int64(2 * reach))
        return g("Transpose", g("Gather", by_offset, places), perm=[0, 3, 1, 2])
