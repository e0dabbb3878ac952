"""Qwen is a Llama. Qwen2 adds biases to queries, keys and values; Qwen3 norms each query and key instead."""

from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.families.llama import llama_spec
from inkhorn.convert.spec import Sublayer, TransformerSpec

_QWEN3_HEAD_SIZE = 128


def qwen2_spec(checkpoint: Checkpoint) -> TransformerSpec:
    spec = llama_spec(checkpoint)
    return _with_attention(spec, spec.decoder.self_attention._replace(biased=True, unbiased_output=True))


def qwen3_spec(checkpoint: Checkpoint) -> TransformerSpec:
    spec, norms = llama_spec(checkpoint, _QWEN3_HEAD_SIZE), ("self_attn.q_norm", "self_attn.k_norm")
    return _with_attention(spec, spec.decoder.self_attention._replace(head_norms=norms))


def _with_attention(spec: TransformerSpec, attention: Sublayer) -> TransformerSpec:
    feed_forward = spec.decoder.feed_forward._replace(biased=False)
    return spec._replace(decoder=spec.decoder._replace(self_attention=attention, feed_forward=feed_forward))
