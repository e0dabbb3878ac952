"""The options of generation, each declared once. Checks, flags, the page's form and the docs follow."""

import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_type_hints

from inkhorn.decoding import values
from inkhorn.decoding.results import OnToken
from inkhorn.decoding.values import FLAG, FRACTION, TOKEN_IDS, Phrase, ValueKind, whole
from inkhorn.errors import OptionError

# (token_ids [rows, length], scores [rows, vocab]) -> scores, in numpy, which `--help` should not wait for.
Processor = Callable[[Any, Any], Any]

GRAMMAR_OPTIONS = ("json_schema", "regex", "choices")

MAX_ROWS = 256  # each row has a cache and a vocabulary's worth of logits
MAX_WINDOW = 512  # attention takes memory for the window times the prompt


class Feature(Flag):
    """What a strategy may have, and an option may need."""

    SAMPLING = auto()
    BEAMS = auto()
    GROUPS = auto()
    CONSTRAINTS = auto()
    CONTRAST = auto()


class Need(NamedTuple):
    any_of: Feature
    advice: str  # ends the sentence "It needs ..."


class FormField(NamedTuple):
    label: str
    help: str = ""  # where the option's own does not suit a form
    basic: bool = True  # else it is folded away


@dataclass(frozen=True)
class Option:
    kind: ValueKind
    help: str
    default: Any = None  # in the form that `kind` reads; it changes nothing
    needs: Need | None = None  # None: every strategy uses it
    form: FormField | None = None  # None: the page does not offer it
    limit: int = 0  # for a list: the most characters, token ids or functions in all
    name: str = ""

    @property
    def unit(self) -> str:
        return "characters" if self.kind.type == "strings" else "items"

    def read(self, value: object) -> Any:
        try:
            if value is None:
                return None
            if self.limit and values.is_larger(value, self.limit):
                raise OptionError(
                    f"{self.name} is too long: the limit is {self.limit:,} {self.unit} in all. Give fewer."
                )
            return self.kind.read(value)
        except (ValueError, OverflowError):
            raise OptionError(
                f"{self.name} must be {self.kind.expected}, not {reprlib.repr(value)}."
            ) from None


_SAMPLING = Need(Feature.SAMPLING, "do_sample=True")
_BEAMS = Need(Feature.BEAMS, "num_beams above 1")
_GROUPS = Need(Feature.GROUPS, "num_beams above 1 and num_beam_groups above 1, without forced words")
_CONSTRAINTS = Need(Feature.CONSTRAINTS, "num_beams above 1")
_ROWS = whole(1, MAX_ROWS)


# fmt: off
class Options(TypedDict, total=False):
    """transformers' names and meanings. `None` switches off what the checkpoint sets."""

    json_schema: Annotated[dict[str, Any] | bool | None, Option(
        values.SCHEMA, "Write JSON that meets this schema.")]
    regex: Annotated[str | re.Pattern[str] | None, Option(
        values.PATTERN, "Write a text that this regular expression matches as a whole.")]
    choices: Annotated[Sequence[str] | None, Option(
        values.CHOICES, "Write exactly one of these.", limit=200_000)]
    grammar_prefix: Annotated[str | None, Option(
        values.TEXT, "The start of that JSON, text or choice, which the prompt ends with.", "")]

    force_words: Annotated[str | Sequence[str | Sequence[str]] | None, Option(
        values.WORD_SETS, "Words to use. Needs beams.", (), _CONSTRAINTS,
        FormField("Required words", "Words the result must use, with commas between them."), limit=2000)]
    force_words_ids: Annotated[Sequence[Sequence[int] | Sequence[Sequence[int]]] | None, Option(
        values.PHRASE_SETS, "Phrases, or either-or sets of phrases, to use. Needs beams.", (), _CONSTRAINTS,
        limit=1000)]
    bad_words: Annotated[str | Sequence[str] | None, Option(
        values.WORDS, "Words never to write.", (), limit=100_000,
        form=FormField("Banned words", "Words the result must not use, with commas between them."))]
    bad_words_ids: Annotated[Sequence[Sequence[int]] | None, Option(
        values.PHRASES, "Runs of tokens never to write.", (), limit=300_000)]
    suppress_tokens: Annotated[Sequence[int] | None, Option(
        TOKEN_IDS, "Tokens never to write.", (), limit=300_000)]

    num_beams: Annotated[int | None, Option(
        _ROWS, "Search with this many beams.", 1, _BEAMS, FormField("Beams"))]
    num_beam_groups: Annotated[int | None, Option(
        whole(1), "Split the beams into groups that avoid each other.", 1, _GROUPS, FormField("Groups"))]
    diversity_penalty: Annotated[float | None, Option(
        values.PENALTY, "What a group pays for a token that an earlier group chose.", 0.0, _GROUPS,
        FormField("Diversity penalty"))]
    length_penalty: Annotated[float | None, Option(
        values.EXPONENT, "Rank beams by score over length to this power.", 1.0, _BEAMS,
        FormField("Length penalty", basic=False))]
    early_stopping: Annotated[bool | Literal["never"] | None, Option(
        values.EARLY_STOPPING,
        "End when num_beams have finished (true), none is likely to do better (false), or none can (never).",
        False, _BEAMS, FormField("Early stopping", "When beam search ends.", basic=False))]
    penalty_alpha: Annotated[float | None, Option(
        FRACTION, "Contrastive search: the weight of not repeating oneself.", 0.0,
        Need(Feature.CONTRAST, "top_k above 1, num_beams=1 and do_sample=False"), FormField("Penalty alpha"))]

    do_sample: Annotated[bool | None, Option(
        FLAG, "Draw tokens at random.", False,
        Need(Feature.SAMPLING, "num_beam_groups=1 and no forced words"))]
    temperature: Annotated[float | None, Option(
        values.TEMPERATURE, "Divide the logits by this before drawing.", 1.0, _SAMPLING,
        FormField("Temperature"))]
    top_p: Annotated[float | None, Option(
        FRACTION, "Keep the likeliest tokens that together have this probability.", 1.0, _SAMPLING,
        FormField("Top-p"))]
    top_k: Annotated[int | None, Option(
        whole(0), "Keep the k likeliest tokens (50 by default; 0 keeps all).", 0,
        Need(Feature.SAMPLING | Feature.CONTRAST, "do_sample=True or penalty_alpha"), FormField("Top-k"))]
    min_p: Annotated[float | None, Option(
        FRACTION, "Keep tokens with at least this share of the top probability.", 0.0, _SAMPLING,
        FormField("Min-p", basic=False))]
    typical_p: Annotated[float | None, Option(
        values.MASS, "Keep the most typical tokens that together have this probability.", 1.0, _SAMPLING,
        FormField("Typical-p", basic=False))]
    seed: Annotated[int | None, Option(
        whole(0), "Make the draws repeatable.", None, _SAMPLING, FormField("Seed", basic=False))]
    num_return_sequences: Annotated[int | None, Option(
        _ROWS, "Return this many sequences.", 1,
        Need(Feature.SAMPLING | Feature.BEAMS, "do_sample=True or num_beams above 1"),
        FormField("Sequences"))]

    max_new_tokens: Annotated[int | None, Option(
        whole(1), "Write at most this many tokens.", form=FormField("Longest answer"))]
    max_length: Annotated[int | None, Option(
        whole(1), "The same, counting the decoder's prompt or start token.")]
    min_new_tokens: Annotated[int | None, Option(
        whole(0), "Allow no end token before this many tokens.",
        form=FormField("Shortest answer", basic=False))]
    min_length: Annotated[int | None, Option(
        whole(0), "The same, counting the decoder's prompt or start token.", 0)]
    eos_token_id: Annotated[int | Sequence[int] | None, Option(
        TOKEN_IDS, "The tokens that end a sequence.", (), limit=2000)]
    stop_strings: Annotated[str | Sequence[str] | None, Option(
        values.STRINGS, "Stop at this text, and leave it out.", (), limit=20_000, form=FormField(
            "Stop at", "End before any of these, with commas between them. \\n is a line break.", False))]

    repetition_penalty: Annotated[float | None, Option(
        values.FACTOR, "Above 1, make tokens that have occurred less likely.", 1.0,
        form=FormField("Repetition penalty", basic=False))]
    no_repeat_ngram_size: Annotated[int | None, Option(
        whole(0), "Let no run of this many tokens occur twice.", 0,
        form=FormField("No repeated n-grams", basic=False))]
    forced_bos_token_id: Annotated[int | None, Option(
        values.TOKEN_ID, "The token that follows the decoder's start token.")]
    forced_eos_token_id: Annotated[int | Sequence[int] | None, Option(
        TOKEN_IDS, "The last token at the length limit.", (), limit=2000)]
    renormalize_logits: Annotated[bool | None, Option(
        FLAG, "Normalise the scores again after all processing.", False)]
    processors: Annotated[Sequence[Processor] | None, Option(
        values.FUNCTIONS, "Your own logits processors.", (), limit=1000)]

    logprobs: Annotated[bool | None, Option(FLAG, "Give each token's log-probability.", False)]
    on_token: Annotated[OnToken | None, Option(
        values.FUNCTION, "Gets each chunk, and stops by returning False.")]
    truncate: Annotated[bool | None, Option(
        FLAG, "Cut a prompt that is too long, instead of refusing it.", False)]
    max_prompt_tokens: Annotated[int | None, Option(
        whole(1), "A limit on the prompt, below the model's own.")]
    prefill_window: Annotated[int | None, Option(
        whole(1), f"Read a long prompt this many tokens at a time, and never more than {MAX_WINDOW}.")]
    batch_size: Annotated[int | None, Option(
        whole(1, 1024), f"Run at most this many rows at once, and never more than {MAX_ROWS}.", 32)]
    shortcuts: Annotated[bool | Collection[str] | None, Option(
        values.SHORTCUT_NAMES,
        "Which speed shortcuts to take: true, false, or a list out of drafts and refill.",
        frozenset(values.SHORTCUTS), limit=100)]
# fmt: on


OPTIONS: dict[str, Option] = {
    name: replace(hint.__metadata__[0], name=name)
    for name, hint in get_type_hints(Options, include_extras=True).items()
}
_DEFAULTS = {name: option.default for name, option in OPTIONS.items()}


class Settings:
    """Every option, with the type that its kind reads it into."""

    json_schema: dict[str, Any] | bool | None
    regex: str | None
    choices: tuple[str, ...] | None
    grammar_prefix: str
    force_words: tuple[tuple[str, ...], ...]
    force_words_ids: tuple[tuple[Phrase, ...], ...]
    bad_words: tuple[str, ...]
    bad_words_ids: tuple[Phrase, ...]
    suppress_tokens: Phrase
    num_beams: int
    num_beam_groups: int
    diversity_penalty: float
    length_penalty: float
    early_stopping: bool | Literal["never"]
    penalty_alpha: float
    do_sample: bool
    temperature: float
    top_p: float
    top_k: int
    min_p: float
    typical_p: float
    seed: int | None
    num_return_sequences: int
    max_new_tokens: int | None
    max_length: int | None
    min_new_tokens: int | None
    min_length: int
    eos_token_id: Phrase
    stop_strings: tuple[str, ...]
    repetition_penalty: float
    no_repeat_ngram_size: int
    forced_bos_token_id: int | None
    forced_eos_token_id: Phrase
    renormalize_logits: bool
    processors: tuple[Processor, ...]
    logprobs: bool
    on_token: OnToken | None
    truncate: bool
    max_prompt_tokens: int | None
    prefill_window: int | None
    batch_size: int
    shortcuts: frozenset[str]

    # `resolve` adds these.
    strategy: str
    rows_per_prompt: int
    tokens_per_row: int
    grammar: str | None = None  # which of `GRAMMAR_OPTIONS` is set

    def __init__(self, **values: Any) -> None:
        vars(self).update(_DEFAULTS | values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            close = get_close_matches(str(name).lower(), known, n=1)
            advice = (
                f"Did you mean {close[0]!r}?" if close else f"The options are {', '.join(sorted(known))}."
            )
            raise OptionError(f"Unknown option {name!r}. {advice}")


def read_options(options: Mapping[str, object]) -> dict[str, Any]:
    """Check each name and each value on its own, which needs no model."""
    refuse_unknown(options, OPTIONS)
    return {name: OPTIONS[name].read(value) for name, value in options.items()}
