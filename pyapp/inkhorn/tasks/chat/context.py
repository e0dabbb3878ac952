"""The context window: which turns of a long conversation the model gets to see."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from typing import Any

from inkhorn.api import Model
from inkhorn.errors import InputTooLongError
from inkhorn.tasks.chat.template import ChatTemplate, Messages
from inkhorn.tasks.warning import SegmentWarning

_CUTS_PER_CONTEXT = 4
_REPLY_TOKENS = 512  # kept free for a reply of no stated length


class ContextWarning(SegmentWarning):
    """Old turns were left out. `line` is how many messages."""

    def __str__(self) -> str:
        return self.reason


def fit_context(
    model: Model, template: ChatTemplate, messages: Messages, options: Mapping[str, Any]
) -> tuple[list[int], int]:
    """The prompt, and how many of the oldest messages it lacks. The system prompt and the last turn stay."""
    limit, most = _prompt_limits(model, options)
    first = start = 1 if messages[0]["role"] == "system" else 0
    prompt_from = cache(lambda start: template.encode([*messages[:first], *messages[start:]]))
    if len(prompt_from(first)) > limit:
        cuts = _cuts(model, messages, first, max(1, limit // _CUTS_PER_CONTEXT))
        start = cuts[bisect_left(cuts, True, hi=len(cuts) - 1, key=lambda at: len(prompt_from(at)) <= limit)]
    if (tokens := len(prompt_from(start))) > most:
        raise InputTooLongError(
            f"The message and the system prompt have {tokens} tokens, but the limit is {most}. "
            "Send it in parts, or summarise it first."
        )
    return prompt_from(start), start - first


def _prompt_limits(model: Model, options: Mapping[str, Any]) -> tuple[int, int]:
    """The tokens that leave room for the reply, and the most that the model can take."""
    manifest = model.manifest
    most = min(manifest.max_prompt_tokens, options.get("max_prompt_tokens") or manifest.max_prompt_tokens)
    if manifest.decoder_start_id is not None:  # the reply has positions of its own
        return most, most
    context = min(manifest.max_positions, options.get("max_length") or manifest.max_positions)
    reply_tokens = options.get("max_new_tokens") or min(_REPLY_TOKENS, context // 4)
    return min(most, context - min(reply_tokens, context // 2)), min(most, context - 1)


def _cuts(model: Model, messages: Messages, first: int, stride: int) -> list[int]:
    """Turns at which the visible conversation may start, about `stride` tokens apart.

    Each new start costs a whole prefill. Spacing them keeps the cache useful for the turns in between, and
    counting from the beginning makes the choice depend on the messages alone.
    """
    cuts, last_turn, tokens = [], first, 0
    for index, message in enumerate(messages[first:], first):
        if message["role"] == "user":
            last_turn = index
            if tokens >= stride:
                cuts.append(index)
                tokens = 0
        tokens += (
            len(model.tokenizer.encode(message["content"], plain=True)) + 4
        )  # a template adds about four
    return [*cuts, last_turn]
