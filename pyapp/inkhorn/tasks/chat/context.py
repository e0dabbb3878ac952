"""The context window: which turns of a long conversation the model gets to see."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from inkhorn.api import Model
from inkhorn.errors import InputTooLongError
from inkhorn.tasks.chat.template import ChatTemplate, Messages
from inkhorn.tasks.warning import SegmentWarning

_CUTS_PER_CONTEXT = 4
_LONGEST_TOKEN = 32  # characters, on average. A text beyond that is too long without being tokenized.
_REPLY_TOKENS = 512  # kept free for a reply of no stated length


class ContextWarning(SegmentWarning):
    """Old turns were left out. `line` is how many messages."""

    def __str__(self) -> str:
        return self.reason


def fit_context(
    model: Model, template: ChatTemplate, messages: Messages, options: Mapping[str, Any], tokens_per_row: int
) -> tuple[list[int], int]:
    """The prompt, and how many of the oldest messages it lacks. The system prompt and the last turn stay."""
    limit, most = prompt_limits(model, options, tokens_per_row)
    first = start = 1 if messages[0]["role"] == "system" else 0
    prompt_from = cache(lambda start: template.encode([*messages[:first], *messages[start:]]))

    def characters_from(start: int) -> int:
        return sum(len(message["content"]) for message in (*messages[:first], *messages[start:]))

    def fits(start: int) -> bool:
        could_fit = len(messages) - start <= limit and characters_from(start) <= _LONGEST_TOKEN * limit
        return could_fit and len(prompt_from(start)) <= limit

    if not fits(first):
        last_turn = max(index for index, message in enumerate(messages) if message["role"] == "user")
        _check_length(characters_from(last_turn), _LONGEST_TOKEN * most, "characters")
        cuts = [*_cuts(model, messages[:last_turn], first, limit), last_turn]
        start = cuts[bisect_left(cuts, True, hi=len(cuts) - 1, key=fits)]
    _check_length(len(prompt_from(start)), most, "tokens")
    return prompt_from(start), start - first


def _check_length(found: int, limit: int, unit: str) -> None:
    if found > limit:
        raise InputTooLongError(
            f"The message and the system prompt have {found} {unit}, but the limit is {limit}. "
            "Send it in parts, or summarise it first."
        )


def prompt_limits(model: Model, options: Mapping[str, Any], tokens_per_row: int) -> tuple[int, int]:
    """The tokens that leave room for the reply, and the most that the model can take."""
    manifest = model.manifest
    most = min(manifest.max_prompt_tokens, options.get("max_prompt_tokens") or manifest.max_prompt_tokens)
    if manifest.decoder_start_id is not None:  # the reply has positions of its own
        return most, most
    context = min(manifest.max_positions, options.get("max_length") or manifest.max_positions)
    usable = min(context, tokens_per_row)  # each beam has the whole conversation in the cache
    reply_tokens = options.get("max_new_tokens") or min(_REPLY_TOKENS, usable // 4)
    return min(most, usable - min(reply_tokens, usable // 2)), min(most, context - 1)


def _cuts(model: Model, messages: Messages, first: int, limit: int) -> Iterator[int]:
    """Turns at which the visible conversation may start, about a quarter of `limit` apart.

    Each new start costs a whole prefill. Spacing them keeps the cache useful for the turns in between, and
    counting from the beginning makes the choice depend on the messages alone.
    """
    stride, tokens = max(1, limit // _CUTS_PER_CONTEXT), 0
    for index, message in enumerate(messages[first:], first):
        if message["role"] == "user" and tokens >= stride:
            yield index
            tokens = 0
        enough = message["content"][: _LONGEST_TOKEN * stride]
        tokens += len(model.tokenizer.encode(enough, plain=True)) + 4  # a template adds about four
