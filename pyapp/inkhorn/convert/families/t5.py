"""T5, T5 v1.1 and FLAN-T5: relative positions, unscaled attention, and no biases."""

import numpy as np

from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.layers import Heads
from inkhorn.convert.positions import Relative, position_buckets
from inkhorn.convert.products import ACTIVATIONS
from inkhorn.convert.spec import Stack, Sublayer, TransformerSpec


def t5_spec(checkpoint: Checkpoint) -> TransformerSpec:
    config = checkpoint.config
    width, count, layer_count = map(config.count, ("d_model", "num_heads", "num_layers"))
    kind = config.choice("feed_forward_proj", [*ACTIVATIONS, *(f"gated-{a}" for a in ACTIVATIONS)], "relu")
    implied = "gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-")
    dense = (
        ("wi_1", "wo", "wi_0") if config.switch("is_gated_act", kind.startswith("gated-")) else ("wi", "wo")
    )
    buckets = config.count("relative_attention_num_buckets", 32, least=4)
    reach = config.count("relative_attention_max_distance", 128, least=buckets // 2 + 1)
    tied = config.switch("tie_word_embeddings", True)
    shared = ["shared", "encoder.embed_tokens", "decoder.embed_tokens", *(["lm_head"] if tied else [])]

    def sublayer(index: int, module: str, parts: str | tuple[str, ...]) -> Sublayer:
        return Sublayer(f"{index}.layer_norm", [f"{index}.{module}.{part}" for part in parts])

    def stack(name: str) -> Stack:
        decodes = name == "decoder"
        bias = f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        bucket_of = position_buckets(np.arange(-reach, reach + 1), buckets, reach, both_ways=not decodes)
        return Stack(
            embeddings=[f"{name}.embed_tokens", *shared],
            vocab=config.count("vocab_size"),
            positions=Relative(checkpoint.tensor(bias, buckets, count)[bucket_of]),
            layer_count=config.count("num_decoder_layers", layer_count) if decodes else layer_count,
            layer=name + ".block.{}.layer.",
            heads=Heads(count, count, config.count("d_kv"), scale=1.0),
            inner=config.count("d_ff"),
            self_attention=sublayer(0, "SelfAttention", "qkvo"),
            cross_attention=sublayer(1, "EncDecAttention", "qkvo") if decodes else None,
            feed_forward=sublayer(2 if decodes else 1, "DenseReluDense", dense),
            final_norm=f"{name}.final_layer_norm",
        )

    return TransformerSpec(
        width,
        stack("encoder"),
        stack("decoder"),
        head=["lm_head", *shared] if tied else ["lm_head"],
        # transformers 5 calls every T5 tied, and says apart what that used to imply.
        head_scale=width**-0.5 if config.switch("scale_decoder_outputs", tied) else 1.0,
        activation=config.choice("dense_act_fn", ACTIVATIONS, implied),
        norm="rms",
        epsilon=config.number("layer_norm_epsilon", 1e-6),
    )
