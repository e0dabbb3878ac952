"""Each family reads a checkpoint's config into a spec: a table of names and switches."""

from collections.abc import Callable

from inkhorn.convert.checkpoint import Checkpoint, Config
from inkhorn.convert.families.bart import bart_spec
from inkhorn.convert.families.llama import llama_spec
from inkhorn.convert.families.t5 import t5_spec
from inkhorn.convert.spec import TransformerSpec
from inkhorn.errors import ModelError

Family = Callable[[Checkpoint], TransformerSpec]

_MOST_PARAMETERS = 16 * 10**9

# By model_type: the family, and the end of the name of a transformers class that generates text.
_FAMILIES: dict[str, tuple[Family, tuple[str, ...]]] = {
    "t5": (t5_spec, ("ForConditionalGeneration", "WithLMHeadModel")),
    "llama": (llama_spec, ("ForCausalLM",)),
    "bart": (bart_spec, ("ForConditionalGeneration", "BartModel")),
    "marian": (bart_spec, ("MTModel",)),
}


def family_of(config: Config) -> Family:
    family, generators = _FAMILIES[config.choice("model_type", _FAMILIES)]
    architectures = config.get("architectures", [])
    if not isinstance(architectures, list) or (
        architectures and not any(str(name).endswith(generators) for name in architectures)
    ):
        raise ModelError(
            f"config.json has architectures={architectures!r:.200}, which does not generate text."
        )
    if config.get("quantization_config", None):
        raise ModelError("config.json has a quantization_config. Convert the unquantised checkpoint instead.")
    if (parameters := _estimate_parameters(config)) > _MOST_PARAMETERS:
        raise ModelError(
            f"config.json describes about {parameters / 1e9:,.0f} billion parameters, and Inkhorn converts "
            f"at most {_MOST_PARAMETERS / 1e9:.0f} billion. Choose a smaller model."
        )
    return family


def _estimate_parameters(config: Config) -> int:
    """From the config alone, so that a model that is too large is never downloaded."""
    width = max(config.count(name, 1) for name in ("hidden_size", "d_model"))
    layers = max(config.count(name, 1) for name in ("num_hidden_layers", "num_layers", "decoder_layers"))
    return (12 * layers * width + config.count("vocab_size", 1)) * width
