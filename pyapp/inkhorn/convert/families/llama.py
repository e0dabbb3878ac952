"""Llama-style decoders: rotary positions, grouped-query attention and a gated feed-forward."""

import math

import numpy as np

from inkhorn.convert.build import Build
from inkhorn.convert.checkpoint import Checkpoint, Config
from inkhorn.convert.layers import ACTIVATIONS, Attention, Heads, Linear
from inkhorn.convert.nodes import Value
from inkhorn.errors import ModelError
from inkhorn.model.config import context_length
from inkhorn.model.interface import Floats
from inkhorn.model.manifest import Variant


def build_llama(checkpoint: Checkpoint, build: Build) -> Variant:
    config = checkpoint.config
    vocab, width, inner = (config.count(name) for name in ("vocab_size", "hidden_size", "intermediate_size"))
    count = config.count("num_attention_heads")
    size = config.count("head_dim", width // count)
    heads = Heads(count, config.count("num_key_value_heads", count), size, scale=size**-0.5)
    activation = config.choice("hidden_act", ACTIVATIONS, "silu")
    config.choice("rope_interleaved", [False], False)
    config.choice("partial_rotary_factor", [1], 1)
    decoder = build.decoder(heads)

    def linear(at: str, outputs: int, inputs: int) -> Linear:
        biased = config.get("mlp_bias" if ".mlp." in at else "attention_bias", False)
        bias = checkpoint.tensor(f"{at}.bias", outputs) if biased else None
        return Linear(checkpoint.tensor(f"{at}.weight", outputs, inputs), bias)

    def norm(x: Value, at: str) -> Value:
        return decoder.rms_norm(x, checkpoint.tensor(f"{at}.weight", width), config.get("rms_norm_eps", 1e-6))

    angles = _rotary_angles(config, heads)
    rotary = decoder.graph.constant(np.cos(angles)), decoder.graph.constant(np.sin(angles))
    tied = config.get("tie_word_embeddings", False)
    names = ["model.embed_tokens.weight", *(["lm_head.weight"] if tied else [])]
    table = build.table(checkpoint.tensor(checkpoint.first_of(*names), vocab, width))

    x = decoder.embed(table)
    for layer in range(config.count("num_hidden_layers")):
        at = f"model.layers.{layer}"
        attention = Attention(
            linear(f"{at}.self_attn.q_proj", count * size, width),
            linear(f"{at}.self_attn.k_proj", heads.kv_count * size, width),
            linear(f"{at}.self_attn.v_proj", heads.kv_count * size, width),
            linear(f"{at}.self_attn.o_proj", width, count * size),
        )
        normed = norm(x, f"{at}.input_layernorm")
        x = decoder.add(x, decoder.self_attention(normed, layer, attention, rotary=rotary))
        up, gate = (linear(f"{at}.mlp.{name}_proj", inner, width) for name in ("up", "gate"))
        down = linear(f"{at}.mlp.down_proj", width, inner)
        normed = norm(x, f"{at}.post_attention_layernorm")
        x = decoder.add(x, decoder.feed_forward(normed, up, down, activation, gate))

    head = table if tied else build.table(checkpoint.tensor("lm_head.weight", vocab, width))
    decoder.head(norm(x, "model.norm"), head)
    return build.finish(decoder)


def _rotary_angles(config: Config, heads: Heads) -> Floats:
    """[positions, half a head]"""
    field = "rope_parameters" if config.get("rope_parameters", None) else "rope_scaling"
    rope = Config(config.get(field, {}))
    base = rope.get("rope_theta", config.get("rope_theta", 10000.0))
    speeds = base ** -(np.arange(0, heads.size, 2) / heads.size)
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind == "linear":
        speeds = speeds / rope.get("factor")
    elif kind == "llama3":
        turns = speeds * rope.count("original_max_position_embeddings") / (2 * math.pi)
        low, high = rope.get("low_freq_factor"), rope.get("high_freq_factor")
        unscaled_share = np.clip((turns - low) / (high - low), 0, 1)
        speeds = speeds * (unscaled_share + (1 - unscaled_share) / rope.get("factor"))
    elif kind != "default":
        raise ModelError(
            f"config.json has {field} of type {kind!r}, which is not supported. "
            "Supported: 'default', 'linear', 'llama3'."
        )
    padded = np.pad(speeds, (0, (heads.padded_size - heads.size) // 2)).astype(np.float32)
    return np.outer(np.arange(context_length(config.fields), dtype=np.float32), padded)
