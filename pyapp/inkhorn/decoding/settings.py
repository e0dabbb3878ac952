"""The caller's options over the checkpoint's defaults: the strategy chosen, and every combination checked."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

from inkhorn.decoding.options import MAX_ROWS, OPTIONS, Processor, read_options
from inkhorn.decoding.results import OnToken
from inkhorn.decoding.values import SHORTCUTS
from inkhorn.errors import ModelError, OptionError
from inkhorn.model.interface import Traits

Phrase = tuple[int, ...]
Strategy = Literal[
    "greedy search",
    "sampling",
    "beam search",
    "beam sampling",
    "diverse beam search",
    "constrained beam search",
    "contrastive search",
]


@dataclass(frozen=True)
class Settings:
    """`Options`, with every value present and in one form."""

    max_new_tokens: int | None = None
    max_length: int | None = None
    min_new_tokens: int | None = None
    min_length: int = 0
    eos_token_id: tuple[int, ...] = ()
    stop_strings: tuple[str, ...] = ()
    do_sample: bool = False
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0
    typical_p: float = 1.0
    seed: int | None = None
    num_beams: int = 1
    length_penalty: float = 1.0
    early_stopping: bool | Literal["never"] = False
    num_beam_groups: int = 1
    diversity_penalty: float = 0.0
    force_words: tuple[tuple[str, ...], ...] = ()
    force_words_ids: tuple[tuple[Phrase, ...], ...] = ()
    penalty_alpha: float = 0.0
    num_return_sequences: int = 1
    repetition_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    bad_words: tuple[str, ...] = ()
    bad_words_ids: tuple[Phrase, ...] = ()
    suppress_tokens: tuple[int, ...] = ()
    forced_bos_token_id: int | None = None
    forced_eos_token_id: tuple[int, ...] = ()
    renormalize_logits: bool = False
    processors: tuple[Processor, ...] = ()
    logprobs: bool = False
    on_token: OnToken | None = None
    truncate: bool = False
    max_prompt_tokens: int | None = None
    prefill_window: int | None = None
    batch_size: int = 32
    shortcuts: frozenset[str] = frozenset(SHORTCUTS)

    @property
    def strategy(self) -> Strategy:
        if self.force_words or self.force_words_ids:
            return "constrained beam search"
        if self.num_beams > 1:
            if self.num_beam_groups > 1:
                return "diverse beam search"
            return "beam sampling" if self.do_sample else "beam search"
        if self.do_sample:
            return "sampling"
        return "contrastive search" if self.penalty_alpha > 0 and self.top_k > 1 else "greedy search"

    @property
    def rows_per_prompt(self) -> int:
        if self.strategy == "contrastive search":
            return self.top_k
        return max(self.num_beams, self.num_return_sequences)


_NEUTRAL = Settings()
_SAMPLING = ("sampling", "beam sampling")
_BEAMS = ("beam search", "beam sampling", "diverse beam search", "constrained beam search")
_GROUPS = "num_beams above 1 and num_beam_groups above 1, without forced words"

# The options that only some strategies use, and how to get one of those.
_USERS: dict[str, tuple[tuple[str, ...], str]] = {
    "do_sample": (_SAMPLING, "num_beam_groups=1 and no forced words"),
    "num_beam_groups": (("diverse beam search",), _GROUPS),
    "diversity_penalty": (("diverse beam search",), _GROUPS),
    "penalty_alpha": (("contrastive search",), "top_k above 1, num_beams=1 and do_sample=False"),
    "top_k": ((*_SAMPLING, "contrastive search"), "do_sample=True or penalty_alpha"),
    **dict.fromkeys(("temperature", "top_p", "min_p", "typical_p", "seed"), (_SAMPLING, "do_sample=True")),
    **dict.fromkeys(("length_penalty", "early_stopping"), (_BEAMS, "num_beams above 1")),
    "num_return_sequences": ((*_SAMPLING, *_BEAMS), "do_sample=True or num_beams above 1"),
}
_TWO_WAYS = (("max_new_tokens", "max_length"), ("min_new_tokens", "min_length"))
# What else in a generation_config.json changes transformers' output, with the value at which it does not.
_UNSUPPORTED: dict[str, object] = {
    "begin_suppress_tokens": [],
    "encoder_no_repeat_ngram_size": 0,
    "encoder_repetition_penalty": 1,
    "epsilon_cutoff": 0,
    "eta_cutoff": 0,
    "exponential_decay_length_penalty": None,
    "guidance_scale": 1,
    "sequence_bias": [],
}
_TOKEN_OPTIONS = (
    "eos_token_id",
    "force_words_ids",
    "bad_words_ids",
    "suppress_tokens",
    "forced_bos_token_id",
    "forced_eos_token_id",
)


def resolve(options: Mapping[str, object], defaults: Mapping[str, object], traits: Traits) -> Settings:
    """Raises `OptionError` for whatever the caller asked for that would not take effect."""
    given = read_options(options)
    inherited = {"top_k": 50, **_read_defaults(defaults)}
    for pair in _TWO_WAYS:
        named = [name for name in pair if given.get(name) is not None]
        if len(named) == 2:
            raise OptionError(f"{pair[0]} and {pair[1]} set the same limit. Give only one of them.")
        if named:
            inherited = {name: value for name, value in inherited.items() if name not in pair}
    settings = Settings(**{name: value for name, value in (inherited | given).items() if value is not None})
    settings = _drop_unused(settings, given)
    _check_beams(settings)
    _check_lengths(given, traits)
    _check_model(settings, given, traits)
    # The caller's processors must see every step, with all logits.
    return replace(settings, shortcuts=frozenset()) if settings.processors else settings


def warn_of_unsupported(name: str, defaults: Mapping[str, object]) -> None:
    for option, neutral in _UNSUPPORTED.items():
        if defaults.get(option) not in (None, neutral):
            warnings.warn(f"{name} sets {option}, which Inkhorn does not apply.", stacklevel=2)


def _read_defaults(defaults: Mapping[str, object]) -> dict[str, Any]:
    try:
        return read_options({name: value for name, value in defaults.items() if name in OPTIONS})
    except OptionError as error:
        raise ModelError(f"The model's generation defaults are not valid: {error}") from None


def _drop_unused(settings: Settings, given: Mapping[str, Any]) -> Settings:
    strategy, unused = settings.strategy, {}
    for name, (users, needs) in _USERS.items():
        if strategy not in users:
            unused[name] = getattr(_NEUTRAL, name)
            if given.get(name) not in (None, unused[name]):
                raise OptionError(f"{name}={given[name]!r} has no use in {strategy}. It needs {needs}.")
    return replace(settings, **unused)


def _check_beams(settings: Settings) -> None:
    beams, groups = settings.num_beams, settings.num_beam_groups
    if settings.strategy == "constrained beam search" and beams == 1:
        name = "force_words" if settings.force_words else "force_words_ids"
        raise OptionError(f"{name} needs beam search. Set num_beams to 2 or more.")
    if beams % groups:
        raise OptionError(f"num_beams={beams} does not divide into num_beam_groups={groups} equal groups.")
    if groups > 1 and not settings.diversity_penalty:
        raise OptionError("num_beam_groups needs a diversity_penalty above 0, or all groups write the same.")
    if 1 < beams < settings.num_return_sequences:
        raise OptionError(
            f"num_return_sequences={settings.num_return_sequences} is more than num_beams={beams}."
        )
    if settings.rows_per_prompt > MAX_ROWS:
        raise OptionError(
            f"top_k must be at most {MAX_ROWS:,} in contrastive search, not {settings.top_k:,}."
        )


def _check_model(settings: Settings, given: Mapping[str, Any], traits: Traits) -> None:
    if settings.strategy == "contrastive search" and not traits.has_hidden_states:
        raise OptionError(
            "Contrastive search (penalty_alpha) needs the decoder's hidden states, which this export lacks."
        )
    for name in _TOKEN_OPTIONS:
        largest = max(_flatten(given.get(name)), default=0)
        if largest >= traits.vocab_size:
            raise OptionError(
                f"{name} has the token id {largest}, but the last id is {traits.vocab_size - 1}."
            )


def _check_lengths(given: Mapping[str, Any], traits: Traits) -> None:
    def new_tokens(name: str) -> int:
        # A decoder-only model's prompt is not known yet, but it has at least a token.
        return int(given[name]) - name.endswith("_length")

    for most, least in product(*_TWO_WAYS):
        comparable = traits.decoder_start_id is not None or (most, least) != ("max_new_tokens", "min_length")
        if comparable and given.get(least) and given.get(most) and new_tokens(least) > new_tokens(most):
            raise OptionError(f"{least}={given[least]} is more than {most}={given[most]} allows.")


def _flatten(ids: Any) -> Iterator[int]:
    if isinstance(ids, int):
        yield ids
    else:
        for part in ids or ():
            yield from _flatten(part)
