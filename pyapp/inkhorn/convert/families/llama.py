"""Llama-style decoders: rotary positions, grouped-query attention and a gated feed-forward."""

from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.layers import Heads
from inkhorn.convert.positions import Rotary, rotary_angles
from inkhorn.convert.products import ACTIVATIONS
from inkhorn.convert.spec import Stack, Sublayer, TransformerSpec

_LARGEST_HEAD = 1024


def llama_spec(checkpoint: Checkpoint, usual_head_size: int | None = None) -> TransformerSpec:
    config = checkpoint.config
    width, count = config.count("hidden_size"), config.count("num_attention_heads")
    size = config.count("head_dim", usual_head_size or width // count, least=2, most=_LARGEST_HEAD)
    heads = Heads(count, config.divisor("num_key_value_heads", count, count), size, scale=size**-0.5)
    tied = config.switch("tie_word_embeddings", False)
    attention = [f"self_attn.{part}_proj" for part in "qkvo"]
    feed_forward = [f"mlp.{part}_proj" for part in ("up", "down", "gate")]
    decoder = Stack(
        embeddings=["model.embed_tokens", "lm_head"] if tied else ["model.embed_tokens"],
        vocab=config.count("vocab_size"),
        positions=Rotary(rotary_angles(config, heads)),
        layer_count=config.count("num_hidden_layers"),
        layer="model.layers.{}.",
        heads=heads,
        inner=config.count("intermediate_size"),
        self_attention=Sublayer("input_layernorm", attention, config.switch("attention_bias", False)),
        feed_forward=Sublayer("post_attention_layernorm", feed_forward, config.switch("mlp_bias", False)),
        final_norm="model.norm",
    )
    return TransformerSpec(
        width,
        None,
        decoder,
        head=["lm_head", "model.embed_tokens"] if tied else ["lm_head"],
        activation=config.choice("hidden_act", ACTIVATIONS, "silu"),
        norm="rms",
        epsilon=config.number("rms_norm_eps", 1e-6),
    )
