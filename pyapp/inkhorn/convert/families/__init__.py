"""Each family reads a checkpoint's config into a spec: a table of names and switches."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from inkhorn.convert.checkpoint import Checkpoint, Config
from inkhorn.convert.families.bart import bart_spec
from inkhorn.convert.families.gpt2 import gpt2_spec
from inkhorn.convert.families.llama import llama_spec
from inkhorn.convert.families.qwen import qwen2_spec, qwen3_spec
from inkhorn.convert.families.t5 import t5_spec
from inkhorn.convert.spec import TransformerSpec
from inkhorn.errors import ModelError
from inkhorn.model.manifest import MAX_CONTEXT

Family = Callable[[Checkpoint], TransformerSpec]

_MOST_PARAMETERS = 16 * 10**9


class _Entry(NamedTuple):
    family: Family
    generators: tuple[str, ...]  # how the names end of transformers' classes that generate text
    fixed: Mapping[str, object]  # fields that would change the result, each with the only value that we build


_FIXED_IN_ALL = {"is_causal": True, "pruned_heads": {}, "tie_encoder_decoder": False}
_DECODER = {"is_encoder_decoder": False, "add_cross_attention": False, "attention_chunk_size": None}
_ENCODER_DECODER = {"is_encoder_decoder": True}
_POST_NORM = _ENCODER_DECODER | {"normalize_before": False, "add_final_layer_norm": False}

# By model_type.
_FAMILIES = {
    "t5": _Entry(t5_spec, ("ForConditionalGeneration", "WithLMHeadModel"), _ENCODER_DECODER),
    "llama": _Entry(llama_spec, ("ForCausalLM",), _DECODER),
    "qwen2": _Entry(qwen2_spec, ("ForCausalLM",), _DECODER),
    "qwen3": _Entry(qwen3_spec, ("ForCausalLM",), _DECODER),
    "gpt2": _Entry(
        gpt2_spec,
        ("LMHeadModel", "DoubleHeadsModel", "GPT2Model"),
        {**_DECODER, "scale_attn_by_inverse_layer_idx": False},
    ),
    "bart": _Entry(
        bart_spec,
        ("ForConditionalGeneration", "BartModel"),
        {**_POST_NORM, "normalize_embedding": True, "static_position_embeddings": False},
    ),
    "marian": _Entry(bart_spec, ("MTModel",), {**_POST_NORM, "normalize_embedding": False}),
}


def family_of(config: Config) -> Family:
    """Refuses all that the config alone tells, so that such a model's weights are never downloaded."""
    family, generators, fixed = _FAMILIES[config.choice("model_type", _FAMILIES)]
    architectures = config.get("architectures", [])
    if not isinstance(architectures, list) or (
        architectures and not any(str(name).endswith(generators) for name in architectures)
    ):
        raise ModelError(
            f"config.json has architectures={architectures!r:.200}, which does not generate text."
        )
    if config.get("quantization_config", None):
        raise ModelError("config.json has a quantization_config. Convert the unquantised checkpoint instead.")
    for name, value in {**_FIXED_IN_ALL, **fixed}.items():
        config.choice(name, [value], value)
    _refuse_sliding_window(config)
    if (parameters := _estimate_parameters(config)) > _MOST_PARAMETERS:
        raise ModelError(
            f"config.json describes about {parameters / 1e9:,.0f} billion parameters, and Inkhorn converts "
            f"at most {_MOST_PARAMETERS / 1e9:.0f} billion. Choose a smaller model."
        )
    return family


def _refuse_sliding_window(config: Config) -> None:
    """Qwen's configs name a window and switch it off. transformers 5 also lists each layer's kind."""
    kinds = config.get("layer_types", [])
    if not isinstance(kinds, list) or any(kind != "full_attention" for kind in kinds):
        raise ModelError(f"config.json has layer_types={kinds!r:.200}. Only 'full_attention' is supported.")
    field, window = "sliding_window", config.get("sliding_window", None)
    if config.get("model_type").startswith("qwen"):
        has_layers = config.count("max_window_layers", 28, least=0) < config.count("num_hidden_layers")
        is_on = config.switch(field := "use_sliding_window", False) and has_layers and not kinds
        window = config.fields.get("sliding_window", 4096) if is_on else None
    if window is not None and not (
        type(window) is int
        and window >= min(config.count("max_position_embeddings", MAX_CONTEXT, most=2**30), MAX_CONTEXT)
    ):
        raise ModelError(
            f"config.json has {field}={config.get(field)!r:.60}. A sliding window is not supported."
        )


def _estimate_parameters(config: Config) -> int:
    width = max(config.count(name, 1) for name in ("hidden_size", "d_model", "n_embd"))
    layers = max(
        config.count(name, 1) for name in ("num_hidden_layers", "num_layers", "decoder_layers", "n_layer")
    )
    return (12 * layers * width + config.count("vocab_size", 1)) * width
