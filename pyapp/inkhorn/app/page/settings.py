"""The settings panel: which fields it shows, and the options that they stand for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from inkhorn.app.page.labels import LABELS, in_form_terms
from inkhorn.app.page.request import Emit
from inkhorn.decoding.options import OPTIONS
from inkhorn.errors import OptionError


@dataclass(frozen=True)
class Strategy:
    label: str
    fields: dict[str, object]  # option -> its value while the field is empty, or None for the library's
    fixed: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    help: str
    placeholder: str = ""
    choices: list[tuple[str, str]] = field(default_factory=list)
    numeric: bool = False
    basic: bool = True


_DRAWS: dict[str, object] = {"temperature": 0.7, "top_p": 0.9, "top_k": 50} | dict.fromkeys(
    ("min_p", "typical_p", "seed")
)
_BEAMS: dict[str, object] = {"num_beams": 4, "length_penalty": None, "early_stopping": None}

STRATEGIES = {
    "": Strategy("Greedy search (fastest)", {"force_words": None}, {"do_sample": False, "num_beams": 1}),
    "beam": Strategy("Beam search", {"force_words": None, **_BEAMS}, {"do_sample": False}),
    "sampling": Strategy("Sampling", _DRAWS, {"do_sample": True, "num_beams": 1}),
    "beam-sampling": Strategy("Beam sampling", _BEAMS | _DRAWS, {"do_sample": True}),
    "diverse": Strategy(
        "Diverse beam search",
        _BEAMS | {"num_beam_groups": 2, "diversity_penalty": 1.0},
        {"do_sample": False},
    ),
    "constrained": Strategy("Constrained beam search", {"force_words": None, **_BEAMS}, {"do_sample": False}),
    "contrastive": Strategy(
        "Contrastive search", {"penalty_alpha": 0.6, "top_k": 4}, {"do_sample": False, "num_beams": 1}
    ),
}

_FOLDED_FROM = list(LABELS).index("min_new_tokens")
_HELP = {
    "force_words": "Words the result must use, with commas between them.",
    "bad_words": "Words the result must not use, with commas between them.",
    "stop_strings": "End before any of these, with commas between them. \\n is a line break.",
    "early_stopping": "When beam search ends.",
}
_EARLY_STOPPING = {
    "": ("The model’s default", None),
    "true": ("When enough beams have finished", True),
    "false": ("When none is likely to do better", False),
    "never": ("When none can do better", "never"),
}
_BEAMS_FOR_REQUIRED_WORDS = 4
# A small model can go round in circles until its context is full.
_LONGEST_ANSWER = 400


def _fields(task: str, strategy: Strategy) -> dict[str, object]:
    fields = strategy.fields | dict.fromkeys(("bad_words", "repetition_penalty", "no_repeat_ngram_size"))
    if task in ("chat", "prompt"):
        fields |= {"max_new_tokens": _LONGEST_ANSWER, "min_new_tokens": None, "stop_strings": None}
    if task == "prompt" and ("num_beams" in fields or "temperature" in fields):
        fields["num_return_sequences"] = 1
    return {name: fields[name] for name in LABELS if name in fields}


def _strategy(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise OptionError(f"Unknown strategy {name!r}. Reset the settings.")
    return STRATEGIES[name]


async def describe(emit: Emit, task: str, strategy: str) -> list[Field]:
    strategies = [(name, entry.label) for name, entry in STRATEGIES.items()]
    endings = [(value, label) for value, (label, _) in _EARLY_STOPPING.items()]
    return [
        Field("strategy", "Strategy", "How the next token is chosen.", choices=strategies),
        *(
            Field(
                name,
                LABELS[name],
                _HELP.get(name, OPTIONS[name].help),
                placeholder="" if default is None else str(default),
                choices=endings if name == "early_stopping" else [],
                numeric=OPTIONS[name].type in ("int", "float"),
                basic=list(LABELS).index(name) < _FOLDED_FROM,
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
        if task == "translate":  # It brings its own beams, for just the sentences that take a word.
            del options["num_beams"]
    return options


def _read(name: str, typed: str) -> object:
    option = OPTIONS[name]
    try:
        if name == "early_stopping":
            return _EARLY_STOPPING[typed][1]
        if option.type == "strings":
            return [part.strip().replace("\\n", "\n") for part in typed.split(",") if part.strip()] or None
        # A phone's number pad has a decimal comma in much of the world.
        return option.read(int(typed) if option.type == "int" else float(typed.replace(",", ".")))
    except (ValueError, KeyError, OptionError):
        expected = in_form_terms(option.kind.expected)
        raise OptionError(f"In Settings, “{LABELS[name]}” must be {expected}, not {typed}.") from None
