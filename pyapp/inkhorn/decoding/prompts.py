"""Prompts and other text from the caller, as checked token ids."""

import reprlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from inkhorn.decoding.job import Job, Request
from inkhorn.decoding.options import Option
from inkhorn.decoding.settings import Phrase
from inkhorn.decoding.values import read_token_ids, whole
from inkhorn.errors import InputTooLongError, OptionError
from inkhorn.tracing import span

Prompt = str | Sequence[int]

_LENGTH_LIMIT = Option("Each of length_limits", whole(1), "")


def read_requests(
    job: Job,
    prompts: Iterable[Prompt],
    drafts: Sequence[Prompt | None] | None = None,
    length_limits: Sequence[int | None] | None = None,
) -> list[Request]:
    """All prompts are checked before any is run."""
    if isinstance(prompts, str | bytes) or not isinstance(prompts, Iterable):
        raise OptionError(f"A batch must be a list of prompts, not {reprlib.repr(prompts)}.")
    prompts = list(prompts)
    drafts = _one_each(drafts, len(prompts), "drafts")
    length_limits = _one_each(length_limits, len(prompts), "length_limits")
    requests = []
    with span("tokenize", "text"):
        for index, (prompt, draft, limit) in enumerate(zip(prompts, drafts, length_limits, strict=True)):
            ids = _read_prompt(
                prompt, job, "The prompt" if len(prompts) == 1 else f"The prompt at index {index}"
            )
            guess = () if draft is None else draft
            guess = to_ids(guess, job.tokenizer.encode_target, job.traits.vocab_size, "A draft")
            requests.append(job.request(index, ids, guess, _LENGTH_LIMIT.read(limit)))
    return requests


def to_ids(text: Prompt, encode: Callable[[str], list[int]], vocab_size: int, name: str) -> Phrase:
    try:
        ids = tuple(encode(text)) if isinstance(text, str) else read_token_ids(text)
    except ValueError:
        raise OptionError(
            f"{name} must be a string or a list of token ids, not {reprlib.repr(text)}."
        ) from None
    if ids and max(ids) >= vocab_size:
        raise OptionError(f"{name} has the token id {max(ids)}, but the last id is {vocab_size - 1}.")
    return ids


def _one_each(items: Sequence[Any] | None, count: int, name: str) -> Sequence[Any]:
    if items is None:
        return [None] * count
    if isinstance(items, str) or not isinstance(items, Sequence) or len(items) != count:
        raise OptionError(f"{name} must be a list with one entry for each of the {count} prompts.")
    return items


def _read_prompt(prompt: Prompt, job: Job, name: str) -> Phrase:
    traits, own_limit = job.traits, job.settings.max_prompt_tokens
    ids = to_ids(prompt, job.tokenizer.encode, traits.vocab_size, name)
    if not ids:
        raise OptionError(f"{name} is empty. This model needs at least one token to start from.")
    limit, whose = traits.max_prompt_tokens, "this model reads"
    if traits.decoder_start_id is None:
        limit = min(limit, traits.max_positions - 1)
    if own_limit is not None and own_limit <= limit:
        limit, whose = own_limit, "max_prompt_tokens allows"
    if len(ids) <= limit:
        return ids
    if not job.settings.truncate:
        raise InputTooLongError(
            f"{name} has {len(ids)} tokens, but {whose} at most {limit}. "
            "Shorten it, or pass truncate=True to cut off its end."
        )
    # What the tokenizer closes every text with, such as T5's </s>, stays at the end.
    closed = ids[-1] == job.tokenizer.encode("a")[-1] and not job.tokenizer.decode(ids[-1:])
    return (*ids[: limit - 1], ids[-1]) if closed else ids[:limit]
