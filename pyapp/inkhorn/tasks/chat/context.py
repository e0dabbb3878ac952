"""Which turns of a long conversation the model gets to see."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cache

Messages = Sequence[Mapping[str, str]]

_CUTS_PER_CONTEXT = 4


def fit_context(
    messages: Messages, encode: Callable[[Messages], list[int]], count: Callable[[str], int], limit: int
) -> tuple[list[int], int]:
    """The prompt, and how many of the oldest messages were left out to bring it within `limit` tokens.

    The system prompt and the last turn always stay, even if they do not fit.
    """
    first = 1 if messages[0]["role"] == "system" else 0

    @cache
    def prompt_from(start: int) -> list[int]:
        return encode([*messages[:first], *messages[start:]])

    if len(prompt_from(first)) <= limit:
        return prompt_from(first), 0
    cuts = _cuts(messages, first, count, max(1, limit // _CUTS_PER_CONTEXT))
    start = cuts[bisect_left(cuts, True, hi=len(cuts) - 1, key=lambda cut: len(prompt_from(cut)) <= limit)]
    return prompt_from(start), start - first


def _cuts(messages: Messages, first: int, count: Callable[[str], int], stride: int) -> list[int]:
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
        tokens += count(message["content"]) + 4  # a template adds about four
    return [*cuts, last_turn]
