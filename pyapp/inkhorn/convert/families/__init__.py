"""Each family maps a checkpoint's names onto the shared layers."""

from collections.abc import Callable

from inkhorn.convert.build import Build
from inkhorn.convert.checkpoint import Checkpoint, Config
from inkhorn.convert.families.bart import build_bart
from inkhorn.convert.families.llama import build_llama
from inkhorn.convert.families.t5 import build_t5
from inkhorn.errors import ModelError
from inkhorn.model.manifest import Variant

Family = Callable[[Checkpoint, Build], Variant]

# By model_type: the builder, and the end of the name of a transformers class that generates text.
_FAMILIES: dict[str, tuple[Family, tuple[str, ...]]] = {
    "t5": (build_t5, ("ForConditionalGeneration", "WithLMHeadModel")),
    "llama": (build_llama, ("ForCausalLM",)),
    "bart": (build_bart, ("ForConditionalGeneration", "BartModel")),
    "marian": (build_bart, ("MTModel",)),
}


def family_of(config: Config) -> Family:
    family, generators = _FAMILIES[config.choice("model_type", _FAMILIES)]
    architectures = config.get("architectures", [])
    if architectures and not any(str(name).endswith(generators) for name in architectures):
        raise ModelError(f"config.json has architectures={architectures}, which does not generate text.")
    if config.get("quantization_config", None):
        raise ModelError("config.json has a quantization_config. Convert the unquantised checkpoint instead.")
    return family
