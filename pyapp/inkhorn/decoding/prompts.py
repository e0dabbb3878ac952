"""Prompts and other text from the caller, as checked token ids."""

import reprlib
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import length_hint
from typing import Any

import numpy as np

from inkhorn.decoding.options import Option, Settings
from inkhorn.decoding.values import Phrase, read_token_ids, whole
from inkhorn.errors import InputTooLongError, OptionError
from inkhorn.model.interface import Traits
from inkhorn.runtime.interface import Tokenizer
from inkhorn.tracing import span

Prompt = str | Sequence[int]

MAX_LENGTH = 250_000  # characters or ids in one text: far more than a model reads, and quick to tokenize
MAX_PROMPTS = 250_000
MAX_BATCH_LENGTH = 20_000_000  # characters or ids in all prompts and drafts
CACHE_BYTES = 750_000_000  # with a small model and the logits of all rows, a call stays under 2 GB
_LEAST_ROOM = 32  # new tokens; with less, an answer of no given length would be cut off

_LENGTH_LIMIT = Option(whole(1), "", name="Each of length_limits")


@dataclass(frozen=True)
class EncodedPrompt:
    index: int  # its place in the batch
    tokens: Phrase
    prefix: Phrase  # what the decoder reads before it writes: the prompt, or its start token
    min_new_tokens: int
    max_new_tokens: int
    draft: Phrase


def encode_prompts(
    settings: Settings,
    traits: Traits,
    tokenizer: Tokenizer,
    prompts: Iterable[Prompt],
    drafts: Sequence[Prompt | None] | None = None,
    length_limits: Sequence[int | None] | None = None,
) -> list[EncodedPrompt]:
    """All prompts are checked before any is run."""
    if isinstance(prompts, str | bytes) or not isinstance(prompts, Iterable):
        raise OptionError(f"A batch must be a list of prompts, not {reprlib.repr(prompts)}.")
    prompts = list(islice(prompts, MAX_PROMPTS + 1))
    if len(prompts) > MAX_PROMPTS:
        raise InputTooLongError(f"A batch may have at most {MAX_PROMPTS:,} prompts. Split it into several.")
    drafts = _one_each(drafts, len(prompts), "drafts")
    length_limits = _one_each(length_limits, len(prompts), "length_limits")
    total = sum(min(_length(text), MAX_LENGTH) for text in (*prompts, *drafts))
    if total > MAX_BATCH_LENGTH:
        raise InputTooLongError(
            f"The batch has {total:,} characters or token ids, and the limit is {MAX_BATCH_LENGTH:,}. "
            "Split it into several."
        )
    encoded = []
    with span("tokenize", "text"):
        for index, (prompt, draft, limit) in enumerate(zip(prompts, drafts, length_limits, strict=True)):
            name = "The prompt" if len(prompts) == 1 else f"The prompt at index {index}"
            ids = _read_prompt(prompt, name, settings, traits, tokenizer)
            guess = () if draft is None else draft
            guess = to_ids(guess, tokenizer.encode_target, traits.vocab_size, "A draft")
            prefix = ids if traits.decoder_start_id is None else (traits.decoder_start_id,)
            least, most = _new_tokens(len(prefix), _LENGTH_LIMIT.read(limit), settings, traits)
            encoded.append(EncodedPrompt(index, ids, prefix, least, most, guess))
    return encoded


def to_ids(text: Prompt, encode: Callable[[str], list[int]], vocab_size: int, name: str) -> Phrase:
    if (length := _length(text)) > MAX_LENGTH:
        unit = "characters" if isinstance(text, str) else "tokens"
        raise InputTooLongError(f"{name} has {length:,} {unit}, and the limit is {MAX_LENGTH:,}. Shorten it.")
    try:
        ids = tuple(encode(text)) if isinstance(text, str) else read_token_ids(text)
    except ValueError:
        raise OptionError(
            f"{name} must be a string or a list of token ids, not {reprlib.repr(text)}."
        ) from None
    if ids and max(ids) >= vocab_size:
        raise OptionError(f"{name} has the token id {max(ids)}, but the last id is {vocab_size - 1}.")
    return ids


def cache_capacity(traits: Traits) -> int:
    """How many tokens a call's rows may hold together. One row can always fill the model's context."""
    return max(CACHE_BYTES // traits.cache_bytes_per_token, traits.max_positions)


def _length(text: object) -> int:
    try:
        return length_hint(text)
    except OverflowError:  # a range
        return sys.maxsize


def _one_each(items: Sequence[Any] | None, count: int, name: str) -> Sequence[Any]:
    if items is None:
        return [None] * count
    if isinstance(items, str) or not isinstance(items, Sequence) or len(items) != count:
        raise OptionError(f"{name} must be a list with one entry for each of the {count} prompts.")
    return items


def _read_prompt(prompt: Any, name: str, settings: Settings, traits: Traits, tokenizer: Tokenizer) -> Phrase:
    own_limit = settings.max_prompt_tokens
    if settings.truncate and _length(prompt) > MAX_LENGTH:
        if isinstance(prompt, str):
            prompt = prompt[:MAX_LENGTH]
        elif isinstance(prompt, Sequence | np.ndarray) and not isinstance(prompt, bytes):
            prompt = [*islice(prompt, MAX_LENGTH - 1), prompt[-1]]
    ids = to_ids(prompt, tokenizer.encode, traits.vocab_size, name)
    if not ids:
        raise OptionError(f"{name} is empty. This model needs at least one token to start from.")
    limit, whose = traits.max_prompt_tokens, "this model reads"
    if traits.decoder_start_id is None:
        limit = min(limit, traits.max_positions - 1)
    if own_limit is not None and own_limit <= limit:
        limit, whose = own_limit, "max_prompt_tokens allows"
    if len(ids) <= limit:
        return ids
    if not settings.truncate:
        raise InputTooLongError(
            f"{name} has {len(ids)} tokens, but {whose} at most {limit}. "
            "Shorten it, or pass truncate=True to cut off its end."
        )
    # What the tokenizer closes every text with, such as T5's </s>, stays at the end.
    closed = ids[-1] == tokenizer.encode("a")[-1] and not tokenizer.decode(ids[-1:])
    return (*ids[: limit - 1], ids[-1]) if closed else ids[:limit]


def _new_tokens(prefix: int, cap: int | None, settings: Settings, traits: Traits) -> tuple[int, int]:
    """The fewest and the most to write after a prefix of this length."""
    most = settings.max_new_tokens
    if most is None and settings.max_length is not None:
        most = settings.max_length - prefix
        if most < 1:
            raise OptionError(
                f"max_length={settings.max_length} leaves no room after the {prefix} that the "
                "decoder starts from. Raise it, or use max_new_tokens."
            )
    least = settings.min_length - prefix if settings.min_new_tokens is None else settings.min_new_tokens
    is_open_ended = most is None and cap is None
    most = min(limit for limit in (most, cap, traits.max_positions - prefix) if limit is not None)
    rows, capacity = settings.rows_per_prompt, cache_capacity(traits)
    room = capacity // rows - prefix
    needed = min(most, max(least, _LEAST_ROOM)) if is_open_ended else most
    if needed > room:
        raise OptionError(
            f"{rows} beams or sequences of {prefix + needed:,} tokens would pass the {capacity:,} tokens "
            "that this model may keep in memory. Ask for fewer, or "
            + (f"for a max_new_tokens of at most {room:,}." if room > 0 else "shorten the prompt.")
        )
    return least, min(most, room)
