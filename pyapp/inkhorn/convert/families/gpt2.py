"""GPT-2: learned positions, LayerNorm, biases, and weights that are stored the other way round."""

from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.layers import Heads
from inkhorn.convert.positions import Absolute
from inkhorn.convert.products import ACTIVATIONS
from inkhorn.convert.spec import Stack, Sublayer, TransformerSpec


def gpt2_spec(checkpoint: Checkpoint) -> TransformerSpec:
    config = checkpoint.config
    root = "" if checkpoint.has("wpe.weight") else "transformer."
    width = config.count("n_embd")
    count = config.divisor("n_head", width)
    scale = (width // count) ** -0.5 if config.switch("scale_attn_weights", True) else 1.0
    tied = config.switch("tie_word_embeddings", True)
    decoder = Stack(
        embeddings=[f"{root}wte", "lm_head"] if tied else [f"{root}wte"],
        vocab=config.count("vocab_size"),
        positions=Absolute(checkpoint.tensor(f"{root}wpe.weight", config.count("n_positions"), width)),
        layer_count=config.count("n_layer"),
        layer=root + "h.{}.",
        heads=Heads(count, count, width // count, scale),
        inner=config.count("n_inner", 4 * width),
        self_attention=Sublayer("ln_1", ["attn.c_attn", "attn.c_proj"], biased=True),
        feed_forward=Sublayer("ln_2", ["mlp.c_fc", "mlp.c_proj"], biased=True),
        final_norm=f"{root}ln_f",
    )
    return TransformerSpec(
        width,
        None,
        decoder,
        head=["lm_head", f"{root}wte"] if tied else ["lm_head"],
        activation=config.choice("activation_function", ACTIVATIONS, "gelu_new"),
        norm="layer",
        epsilon=config.number("layer_norm_epsilon", 1e-5),
        transposed=True,
    )
