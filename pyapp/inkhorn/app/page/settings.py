"""The settings panel: which fields it shows, and the options that they stand for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from inkhorn.app.page.labels import LABELS, in_form_terms
from inkhorn.app.page.request import Emit
from inkhorn.decoding.options import OPTIONS, Settings
from inkhorn.decoding.strategies import strategy_of
from inkhorn.errors import OptionError


@dataclass(frozen=True)
class Preset:
    """An entry of the form's list of strategies. It shows the options that its values' strategy uses."""

    label: str
    fixed: dict[str, object]
    values: dict[str, object]  # option -> its value while the field is empty, or None for the library's


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    help: str
    placeholder: str = ""
    choices: list[tuple[str, str]] = field(default_factory=list)
    numeric: bool = False
    basic: bool = True


_DRAWS: dict[str, object] = {"temperature": 0.7, "top_p": 0.9, "top_k": 50}
_BEAMS: dict[str, object] = {"num_beams": 4}
_ONE_BEST: dict[str, object] = {"do_sample": False, "num_beams": 1}

STRATEGIES = {
    "": Preset("Greedy search (fastest)", _ONE_BEST, {"force_words": None}),
    "beam": Preset("Beam search", {"do_sample": False}, {"force_words": None, **_BEAMS}),
    "sampling": Preset("Sampling", {"do_sample": True, "num_beams": 1}, _DRAWS),
    "beam-sampling": Preset("Beam sampling", {"do_sample": True}, _BEAMS | _DRAWS),
    "diverse": Preset(
        "Diverse beam search", {"do_sample": False}, _BEAMS | {"num_beam_groups": 2, "diversity_penalty": 1.0}
    ),
    "constrained": Preset("Constrained beam search", {"do_sample": False}, {"force_words": None, **_BEAMS}),
    "contrastive": Preset("Contrastive search", _ONE_BEST, {"penalty_alpha": 0.6, "top_k": 4}),
}

_FORM = {name: option.form for name, option in OPTIONS.items() if option.form}
_EARLY_STOPPING = {
    "": ("The model’s default", None),
    "true": ("When enough beams have finished", True),
    "false": ("When none is likely to do better", False),
    "never": ("When none can do better", "never"),
}
_BEAMS_FOR_REQUIRED_WORDS = 4
# A small model can go round in circles until its context is full.
_LONGEST_ANSWER = 400
_VALUES: dict[str, object] = {"max_new_tokens": _LONGEST_ANSWER, "num_return_sequences": 1}
# The other tasks decide these themselves.
_ONLY_IN = dict.fromkeys(("max_new_tokens", "min_new_tokens", "stop_strings"), ("chat", "prompt")) | {
    "num_return_sequences": ("prompt",),
    "force_words": ("summarize", "chat", "prompt"),  # A translation has the glossary.
}


def _fields(task: str, preset: Preset) -> dict[str, object]:
    features = strategy_of(Settings(**preset.fixed, **preset.values)).features
    return {
        name: (_VALUES | preset.values).get(name)
        for name in sorted(_FORM, key=lambda name: not _FORM[name].basic)
        if task in _ONLY_IN.get(name, (task,))
        and (name in preset.values or not (needs := OPTIONS[name].needs) or needs.any_of & features)
    }


def _strategy(name: str) -> Preset:
    if name not in STRATEGIES:
        raise OptionError(f"Unknown strategy {name!r}. Reset the settings.")
    return STRATEGIES[name]


async def describe(emit: Emit, task: str, strategy: str) -> list[Field]:
    strategies = [
        (name, entry.label)
        for name, entry in STRATEGIES.items()
        if name != "constrained" or task in _ONLY_IN["force_words"]
    ]
    endings = [(value, label) for value, (label, _) in _EARLY_STOPPING.items()]
    return [
        Field("strategy", "Strategy", "How the next token is chosen.", choices=strategies),
        *(
            Field(
                name,
                LABELS[name],
                _FORM[name].help or OPTIONS[name].help,
                placeholder="" if default is None else str(default),
                choices=endings if name == "early_stopping" else [],
                numeric=OPTIONS[name].kind.type in ("int", "float"),
                basic=_FORM[name].basic,
            )
            for name, default in _fields(task, _strategy(strategy)).items()
        ),
    ]


def options_for(task: str, settings: Mapping[str, str]) -> dict[str, Any]:
    """The options for a filled-in form. Fields that its strategy does not show play no part."""
    strategy = _strategy(settings.get("strategy", ""))
    options: dict[str, Any] = dict(strategy.fixed)
    for name, default in _fields(task, strategy).items():
        typed = settings.get(name, "").strip()
        value = _read(name, typed) if typed else default
        if value is not None:
            options[name] = value
    if "force_words" in options and "num_beams" in strategy.fixed:
        options["num_beams"] = _BEAMS_FOR_REQUIRED_WORDS
    return options


def _read(name: str, typed: str) -> object:
    option = OPTIONS[name]
    try:
        if name == "early_stopping":
            return _EARLY_STOPPING[typed][1]
        if option.kind.type == "strings":
            return [part.strip().replace("\\n", "\n") for part in typed.split(",") if part.strip()] or None
        # A phone's number pad has a decimal comma in much of the world.
        return option.read(int(typed) if option.kind.type == "int" else float(typed.replace(",", ".")))
    except (ValueError, KeyError, OptionError):
        expected = in_form_terms(option.kind.expected)
        raise OptionError(f"In Settings, “{LABELS[name]}” must be {expected}, not {typed}.") from None
