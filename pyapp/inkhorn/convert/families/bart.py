"""BART and Marian: norms after each block, biases, and absolute positions."""

from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.layers import Heads
from inkhorn.convert.positions import Absolute, sinusoids
from inkhorn.convert.products import ACTIVATIONS
from inkhorn.convert.spec import Stack, Sublayer, TransformerSpec
from inkhorn.model.config import context_length
from inkhorn.model.interface import Floats

_BART_POSITION_OFFSET = 2
_WIDEST = 4096
_RULED_OUT = -1000.0  # as a logit


def bart_spec(checkpoint: Checkpoint) -> TransformerSpec:
    config = checkpoint.config
    root = "" if checkpoint.has("encoder.layers.0.fc1.weight") else "model."
    width, vocab = config.count("d_model", most=_WIDEST), config.count("vocab_size")
    marian = config.get("model_type") == "marian"
    tied = config.switch("tie_word_embeddings", True)
    shared = config.switch("share_encoder_decoder_embeddings", True)

    def attention(name: str) -> Sublayer:
        return Sublayer(
            f"{name}_layer_norm", [f"{name}.{part}_proj" for part in ("q", "k", "v", "out")], True
        )

    def positions(name: str) -> Absolute:
        table = f"{root}{name}.embed_positions.weight"
        if marian and not checkpoint.has(table):
            return Absolute(sinusoids(context_length(config.fields), width))
        length = config.count("max_position_embeddings")
        return Absolute(
            checkpoint.tensor(table, length + _BART_POSITION_OFFSET * (not marian), width)[-length:]
        )

    def stack(name: str) -> Stack:
        decodes, count = name == "decoder", config.divisor(f"{name}_attention_heads", width)
        tables = [f"{name}.embed_tokens"]
        if shared:
            tied_tables = ["shared", "encoder.embed_tokens", "decoder.embed_tokens"]
            tables = tied_tables if marian and tied else tables + tied_tables
        return Stack(
            embeddings=[root + table for table in tables] + ["lm_head"] * (tied and (shared or decodes)),
            vocab=config.count("decoder_vocab_size", vocab) if decodes and not shared else vocab,
            positions=positions(name),
            embedding_norm=None if marian else f"{root}{name}.layernorm_embedding",
            layer_count=config.count(f"{name}_layers"),
            layer=root + name + ".layers.{}.",
            heads=Heads(count, count, width // count, scale=(width // count) ** -0.5),
            inner=config.count(f"{name}_ffn_dim"),
            self_attention=attention("self_attn"),
            cross_attention=attention("encoder_attn") if decodes else None,
            feed_forward=Sublayer("final_layer_norm", ["fc1", "fc2"], biased=True),
        )

    decoder, head = stack("decoder"), ["lm_head"]
    if tied:  # some Opus-MT uploads carry a wrong lm_head beside the table that it is tied to
        head = decoder.embeddings if marian else [*head, f"{root}shared", *decoder.embeddings]
    return TransformerSpec(
        width,
        stack("encoder"),
        decoder,
        head=head,
        head_bias=_head_bias(checkpoint, head, decoder.vocab, width),
        activation=config.choice("activation_function", ACTIVATIONS, "gelu"),
        norm="layer",
        epsilon=1e-5,
        pre_norm=False,
        embedding_scale=width**0.5 if config.switch("scale_embedding", False) else 1.0,
    )


def _head_bias(checkpoint: Checkpoint, head: list[str], vocab: int, width: int) -> Floats | None:
    """Marian knows no padding token. transformers gives it zeros beside the trained rows, so its logit is 0.

    In about half of the Opus-MT models, that takes much of the probability (transformers' pull request 4290).
    Banned only after the softmax, it would make every sentence look unsure, and mislead beams.
    """
    if not checkpoint.has("final_logits_bias"):
        return None
    config, bias = checkpoint.config, checkpoint.tensor("final_logits_bias", 1, vocab).copy()
    if config.get("model_type") == "marian" and bias.any():
        pad = config.count("pad_token_id", vocab, least=0)
        if pad < vocab and not checkpoint.tied_weight(head, vocab, width)[pad].any():
            bias[0, pad] = _RULED_OUT
    return bias
