"""BART and Marian: norms after each block, biases, and absolute positions."""

import math

import numpy as np

from inkhorn.convert.build import Build
from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.layers import ACTIVATIONS, Attention, Heads, Layers, Linear
from inkhorn.convert.nodes import Value
from inkhorn.convert.products import Matrix
from inkhorn.model.interface import Floats
from inkhorn.model.manifest import Variant

_BART_POSITION_OFFSET = 2


def build_bart(checkpoint: Checkpoint, build: Build) -> Variant:
    bart = _Bart(checkpoint)
    config = checkpoint.config
    vocab = config.count("vocab_size")
    if config.get("share_encoder_decoder_embeddings", True):
        source_table = table = build.table(bart.embeddings(vocab, "shared", "encoder.embed_tokens"))
    else:
        source_table = build.table(bart.embeddings(vocab, "encoder.embed_tokens"))
        vocab = config.count("decoder_vocab_size", vocab)
        table = build.table(bart.embeddings(vocab, "decoder.embed_tokens"))

    encoder = build.encoder(bart.heads("encoder"))
    positions = encoder.graph("Expand", encoder.positions, encoder.graph("Shape", encoder.ids))
    x = bart.embed(encoder, "encoder", source_table, positions)
    for layer in range(config.count("encoder_layers")):
        at = f"encoder.layers.{layer}"
        attended = encoder.self_attention(x, bart.attention(f"{at}.self_attn"))
        x = bart.norm(encoder, encoder.add(x, attended), f"{at}.self_attn_layer_norm")
        x = bart.feed_forward(encoder, x, at, config.count("encoder_ffn_dim"))
    encoded = x

    decoder = build.decoder(bart.heads("decoder"))
    encoder.heads = decoder.heads  # what is left for the encoder to compute is the decoder's attention
    x = bart.embed(decoder, "decoder", table, decoder.positions)
    for layer in range(config.count("decoder_layers")):
        at = f"decoder.layers.{layer}"
        attended = decoder.self_attention(x, layer, bart.attention(f"{at}.self_attn"))
        x = bart.norm(decoder, decoder.add(x, attended), f"{at}.self_attn_layer_norm")
        cross = bart.attention(f"{at}.encoder_attn")
        encoder.remember(encoded, layer, cross)
        attended = decoder.cross_attention(x, layer, cross)
        x = bart.norm(decoder, decoder.add(x, attended), f"{at}.encoder_attn_layer_norm")
        x = bart.feed_forward(decoder, x, at, config.count("decoder_ffn_dim"))

    if not config.get("tie_word_embeddings", True):
        table = build.table(checkpoint.tensor("lm_head.weight", vocab, bart.width))
    biased = checkpoint.has("final_logits_bias")
    decoder.head(x, table, bias=checkpoint.tensor("final_logits_bias", 1, vocab) if biased else None)
    return build.finish(decoder, encoder)


class _Bart:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._config = checkpoint.config
        self._root = "" if checkpoint.has("encoder.layers.0.fc1.weight") else "model."
        self.width = self._config.count("d_model")
        self._config.choice("normalize_before", [False], False)
        self._config.choice("add_final_layer_norm", [False], False)

    def heads(self, stack: str) -> Heads:
        count = self._config.count(f"{stack}_attention_heads")
        return Heads(count, count, self.width // count, scale=(self.width // count) ** -0.5)

    def embeddings(self, vocab: int, *places: str) -> Floats:
        names = [f"{self._root}{at}.weight" for at in (*places, "decoder.embed_tokens")]
        return self._checkpoint.tensor(self._checkpoint.first_of(*names, "lm_head.weight"), vocab, self.width)

    def embed(self, layers: Layers, stack: str, table: Matrix, positions: Value) -> Value:
        g, x = layers.graph, layers.embed(table)
        if self._config.get("scale_embedding", False):
            x = g("Mul", x, np.float32(math.sqrt(self.width)))
        count, places = self._config.count("max_position_embeddings"), g("Reshape", positions, [-1])
        if self._config.get("model_type") == "marian":
            return g("Add", x, g("Gather", _sinusoids(count, self.width), places))
        learned = self._tensor(f"{stack}.embed_positions.weight", count + _BART_POSITION_OFFSET, self.width)
        x = g("Add", x, g("Gather", learned[_BART_POSITION_OFFSET:], places))
        return self.norm(layers, x, f"{stack}.layernorm_embedding")

    def norm(self, layers: Layers, x: Value, at: str) -> Value:
        gain, bias = (self._tensor(f"{at}.{part}", self.width) for part in ("weight", "bias"))
        return layers.layer_norm(x, gain, bias)

    def attention(self, at: str) -> Attention:
        parts = ("q", "k", "v", "out")
        return Attention(*(self._linear(f"{at}.{part}_proj", self.width, self.width) for part in parts))

    def feed_forward(self, layers: Layers, x: Value, at: str, inner: int) -> Value:
        up, down = self._linear(f"{at}.fc1", inner, self.width), self._linear(f"{at}.fc2", self.width, inner)
        y = layers.feed_forward(x, up, down, self._config.choice("activation_function", ACTIVATIONS, "gelu"))
        return self.norm(layers, layers.add(x, y), f"{at}.final_layer_norm")

    def _linear(self, at: str, outputs: int, inputs: int) -> Linear:
        return Linear(self._tensor(f"{at}.weight", outputs, inputs), self._tensor(f"{at}.bias", outputs))

    def _tensor(self, name: str, *shape: int) -> Floats:
        return self._checkpoint.tensor(self._root + name, *shape)


def _sinusoids(count: int, width: int) -> Floats:
    """Marian puts all sines before all cosines."""
    angles = np.arange(count)[:, None] / 10000 ** (2 * (np.arange(width) // 2) / width)
    return np.hstack([np.sin(angles[:, 0::2]), np.cos(angles[:, 1::2])]).astype(np.float32)
