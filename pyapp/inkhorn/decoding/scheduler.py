"""Which prompts run together: the batch is kept full, and its cache within bounds."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from inkhorn.decoding.options import Settings
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.search import Search
from inkhorn.model.interface import Traits

_PROMPT_TOKENS = 1032  # in the cache at once, padding included: each takes some tens of kilobytes
_SPARE_TOKENS = 4  # count with each prompt, since a row's room grows in steps
# Every row gets as much room as the longest has, so one that runs on makes a refill costly.
_WRITTEN_TOKENS = 2048  # that a refill may always reserve
_ROOM_PER_TOKEN = 4  # beyond those: for each token of the most that the batch held when a refill was due
# What an encoder has read counts too. Its answers tend to grow with it, so a batch ends about together:
# refilling it saves few steps, and nearly doubles the cache.
_ROOM_PER_SOURCE_TOKEN = 2.5
_HEADROOM = 64  # tokens that a batch can still write once it is admitted


class Scheduler:
    """The prompts that wait for a place in the batch.

    Longest first: neighbours need little padding, and no long row is left to run alone at the end.
    """

    def __init__(self, settings: Settings, traits: Traits, prompts: Sequence[EncodedPrompt]) -> None:
        self._rows_per_prompt = settings.rows_per_prompt
        self._most_prompts = settings.batch_size // settings.rows_per_prompt
        self._has_encoder = traits.decoder_start_id is not None
        # A prompt's rows share what an encoder made of it. Without an encoder, each row has a copy.
        self._copies = 1 if self._has_encoder else settings.rows_per_prompt
        self._refill = traits.can_join and "refill" in settings.shortcuts
        self._waiting = _longest_first(prompts)
        self._most_held = 0
        self._capacity = settings.tokens_per_row
        longest = max((len(one.prefix) + one.max_new_tokens for one in prompts), default=1)
        may_overflow = min(self._most_prompts, len(prompts)) * longest > self._capacity
        # A single row can be read again as a prompt. Other searches get room for their longest answer.
        self.may_preempt = may_overflow and not self._has_encoder and settings.rows_per_prompt == 1
        if may_overflow and not self.may_preempt:
            self._most_prompts = self._capacity // longest

    def __len__(self) -> int:
        return len(self._waiting)

    def admit(self, running: Sequence[Search]) -> list[EncodedPrompt]:
        """The prompts to start now. A start has its price, so places are refilled a quarter at a time."""
        if not self._waiting or (running and not self._refill):
            return []
        longest = max(len(prompt.tokens) for prompt in (self._waiting[0], *(one.prompt for one in running)))
        fitting = _PROMPT_TOKENS // (longest * self._copies + _SPARE_TOKENS)
        places = max(1, min(self._most_prompts, fitting))
        if self.may_preempt:
            length = max([longest, *map(_length, running)])
            places = max(1, min(places, self._capacity // (length + _HEADROOM)))
        count = min(places - len(running), len(self._waiting))
        if count < min(places / 4, len(self._waiting)) or not self._has_room(running, count, longest):
            return []
        return sorted((self._waiting.popleft() for _ in range(count)), key=lambda prompt: prompt.index)

    def preempt(self, running: Sequence[Search]) -> Search | None:
        """The search that must leave a full cache. It waits, with its tokens as part of its prompt."""
        if len(running) < 2 or len(running) * max(map(_length, running)) <= self._capacity:
            return None
        search = min(running, key=_length)
        resumed = replace(search.prompt, tokens=search.prompt.tokens + search.running[0].tokens)
        self._waiting = _longest_first([resumed, *self._waiting])
        return search

    def _has_room(self, running: Sequence[Search], count: int, longest: int) -> bool:
        source = longest if self._has_encoder else 0
        held = [len(one.running[0].tokens) * self._rows_per_prompt for one in running]
        self._most_held = max(self._most_held, sum(held) - source * len(running))
        reserved = (len(running) + count) * (max(held, default=0) + _ROOM_PER_SOURCE_TOKEN * source)
        return not running or reserved <= max(_WRITTEN_TOKENS, _ROOM_PER_TOKEN * self._most_held)


def _longest_first(prompts: Sequence[EncodedPrompt]) -> deque[EncodedPrompt]:
    return deque(sorted(prompts, key=lambda prompt: -len(prompt.tokens)))


def _length(search: Search) -> int:
    return len(search.prompt.prefix) + len(search.running[0].tokens)
