"""Each family reads a checkpoint's config into a spec: a table of names and switches."""

from collections.abc import Callable

from inkhorn.convert.checkpoint import Checkpoint, Config
from inkhorn.convert.families.bart import bart_spec
from inkhorn.convert.families.llama import llama_spec
from inkhorn.convert.families.t5 import t5_spec
from inkhorn.convert.spec import TransformerSpec
from inkhorn.errors import ModelError

Family = Callable[[Checkpoint], TransformerSpec]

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
    if architectures and not any(str(name).endswith(generators) for name in architectures):
        raise ModelError(f"config.json has architectures={architectures}, which does not generate text.")
    if config.get("quantization_config", None):
        raise ModelError("config.json has a quantization_config. Convert the unquantised checkpoint instead.")
    return family
