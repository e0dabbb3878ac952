"""The caller's options over the checkpoint's defaults: the strategy chosen, and every combination checked."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from inkhorn.decoding.options import (
    GRAMMAR_OPTIONS,
    MAX_ROWS,
    MAX_WINDOW,
    OPTIONS,
    Feature,
    Settings,
    read_options,
)
from inkhorn.decoding.prompts import cache_capacity
from inkhorn.decoding.strategies import Strategy, candidates_per_beam, strategy_of
from inkhorn.decoding.values import TOKEN_KINDS
from inkhorn.errors import ModelError, OptionError, escape_controls, warn_each_time
from inkhorn.model.interface import Traits

_MAX_CANDIDATES = 4096  # that the beams of one prompt weigh in a step
_MAX_COMPARISONS = 100_000_000  # in a step of beam sampling, where each draw goes over all beams' tokens
_TWO_WAYS = (("max_new_tokens", "max_length"), ("min_new_tokens", "min_length"))
# A checkpoint means these for its prose. They would fight a grammar, so only the caller's own count then.
_FOR_PROSE = ("min_length", "min_new_tokens", "no_repeat_ngram_size", "forced_eos_token_id", "length_penalty")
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


def resolve(options: Mapping[str, object], defaults: Mapping[str, object], traits: Traits) -> Settings:
    """Raises `OptionError` for whatever the caller asked for that would not take effect."""
    given = read_options(options)
    inherited = {"top_k": 50, **_read_defaults(defaults)}
    if grammar := _grammar_in(given):
        inherited = {name: value for name, value in inherited.items() if name not in _FOR_PROSE}
    if grammar == "choices":  # beams are to find the likeliest choice, whatever its length
        inherited["length_penalty"] = 0.0
    for pair in _TWO_WAYS:
        named = [name for name in pair if given.get(name) is not None]
        if len(named) == 2:
            raise OptionError(f"{pair[0]} and {pair[1]} set the same limit. Give only one of them.")
        if named:
            inherited = {name: value for name, value in inherited.items() if name not in pair}
    settings = Settings(**{name: value for name, value in (inherited | given).items() if value is not None})
    strategy, settings.grammar = strategy_of(settings), grammar
    if grammar and Feature.CONSTRAINTS in strategy.features:
        name = "force_words" if settings.force_words else "force_words_ids"
        raise OptionError(
            f"{name} cannot be promised together with {grammar}. Put the words into a pattern instead."
        )
    _drop_unused(settings, strategy, given)
    settings.strategy, settings.rows_per_prompt = strategy.name, strategy.rows(settings)
    settings.tokens_per_row = cache_capacity(traits) // settings.rows_per_prompt
    _check_beams(settings, strategy)
    _check_step_size(settings, strategy, traits)
    _check_lengths(given, traits)
    _check_model(strategy, given, traits)
    settings.batch_size = min(settings.batch_size, MAX_ROWS)
    settings.prefill_window = settings.prefill_window and min(settings.prefill_window, MAX_WINDOW)
    if settings.processors:  # they must see every step, with all logits
        settings.shortcuts = frozenset()
    return settings


def warn_of_unsupported(name: str, defaults: Mapping[str, object]) -> None:
    for option, neutral in _UNSUPPORTED.items():
        if defaults.get(option) not in (None, neutral):
            warn_each_time(
                UserWarning(escape_controls(f"{name} sets {option}, which Inkhorn does not apply."))
            )


def _grammar_in(given: Mapping[str, Any]) -> str | None:
    named = [name for name in GRAMMAR_OPTIONS if given.get(name) is not None]
    if len(named) > 1:
        raise OptionError(f"{named[0]} and {named[1]} each describe the whole text. Give only one of them.")
    if given.get("grammar_prefix") and not named:
        raise OptionError("grammar_prefix has no effect here. It needs json_schema, regex or choices.")
    return named[0] if named else None


def _read_defaults(defaults: Mapping[str, object]) -> dict[str, Any]:
    known = OPTIONS.keys() - {*GRAMMAR_OPTIONS, "grammar_prefix"}
    try:
        return read_options({name: value for name, value in defaults.items() if name in known})
    except OptionError as error:
        raise ModelError(f"The model's generation defaults are not valid: {error}") from None


def _drop_unused(settings: Settings, strategy: Strategy, given: Mapping[str, Any]) -> None:
    for name, option in OPTIONS.items():
        if option.needs and not option.needs.any_of & strategy.features:
            if given.get(name) not in (None, option.default):
                raise OptionError(
                    f"{name}={given[name]!r} has no use in {strategy.name}. It needs {option.needs.advice}."
                )
            setattr(settings, name, option.default)


def _check_beams(settings: Settings, strategy: Strategy) -> None:
    beams, groups = settings.num_beams, settings.num_beam_groups
    if Feature.CONSTRAINTS in strategy.features and beams == 1:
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


def _check_step_size(settings: Settings, strategy: Strategy, traits: Traits) -> None:
    if settings.rows_per_prompt > MAX_ROWS:
        raise OptionError(f"top_k must be at most {MAX_ROWS:,} in {strategy.name}, not {settings.top_k:,}.")
    if Feature.BEAMS not in strategy.features:
        return
    beams, forced = settings.num_beams, sum(map(len, (*settings.force_words, *settings.force_words_ids)))
    candidates = beams * (candidates_per_beam(settings) + forced)
    if candidates > _MAX_CANDIDATES:
        raise OptionError(
            f"num_beams={beams} with this many end tokens and forced words makes {candidates:,} candidates "
            f"in a step, and the limit is {_MAX_CANDIDATES:,}. Use fewer of them."
        )
    most = _MAX_COMPARISONS // (beams * candidates)
    if settings.do_sample and min(settings.top_k or traits.vocab_size, traits.vocab_size) > most:
        raise OptionError(f"Sampling with num_beams={beams} needs a top_k from 1 to {most:,}.")


def _check_model(strategy: Strategy, given: Mapping[str, Any], traits: Traits) -> None:
    if strategy.needs_hidden_states and not traits.has_hidden_states:
        raise OptionError(
            "Contrastive search (penalty_alpha) needs the decoder's hidden states, which this export lacks."
        )
    for name, value in given.items():
        largest = max(_flatten(value), default=0) if OPTIONS[name].kind in TOKEN_KINDS else 0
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
