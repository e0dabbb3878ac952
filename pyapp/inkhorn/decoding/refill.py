"""The prompts that wait for a place in the batch."""

from collections import deque
from collections.abc import Sequence

from inkhorn.decoding.job import Job, Request
from inkhorn.decoding.search import Search

_PROMPT_TOKENS = 1024  # in the cache at once, padding included: each takes some tens of kilobytes
# Every row gets as much room as the longest has, so one that runs on makes a refill costly.
_WRITTEN_TOKENS = 2048  # that a refill may always reserve
_ROOM_PER_TOKEN = 4  # beyond those: for each token of the most that the batch held when a refill was due


class Queue:
    """Longest first: neighbours need little padding, and no long row is left to run alone at the end."""

    def __init__(self, job: Job, requests: Sequence[Request]) -> None:
        settings = job.settings
        self._rows_per_prompt = settings.rows_per_prompt
        self._most_prompts = settings.batch_size // settings.rows_per_prompt
        # A prompt's rows share what an encoder made of it. Without an encoder, each row has a copy.
        self._copies = settings.rows_per_prompt if job.traits.decoder_start_id is None else 1
        self._refill = job.traits.can_join and "refill" in settings.shortcuts
        self._waiting = deque(sorted(requests, key=lambda request: -len(request.prompt)))
        self._most_held = 0

    def __len__(self) -> int:
        return len(self._waiting)

    def admit(self, running: Sequence[Search]) -> list[Request]:
        """The prompts to start now. A start has its price, so places are refilled a quarter at a time."""
        if not self._waiting or (running and not self._refill):
            return []
        longest = max(
            len(request.prompt) for request in (self._waiting[0], *(one.request for one in running))
        )
        places = max(1, min(self._most_prompts, _PROMPT_TOKENS // (longest * self._copies)))
        count = min(places - len(running), len(self._waiting))
        if count < min(places / 4, len(self._waiting)) or not self._has_room(running, count):
            return []
        return sorted((self._waiting.popleft() for _ in range(count)), key=lambda request: request.index)

    def _has_room(self, running: Sequence[Search], count: int) -> bool:
        held = [len(one.running[0].tokens) * self._rows_per_prompt for one in running]
        self._most_held = max(self._most_held, sum(held))
        reserved = (len(running) + count) * max(held, default=0)
        return reserved <= max(_WRITTEN_TOKENS, _ROOM_PER_TOKEN * self._most_held)
