"""The prompts that wait for a place in the batch."""

from collections import deque
from collections.abc import Iterator, Sequence

from inkhorn.decoding.job import Job, Request

_GROUP_TOKENS = 1024  # read at once, padding included: this bounds the memory and the wait for a stop


class Queue:
    """Longest first: neighbours need little padding, and no long row is left to run alone at the end."""

    def __init__(self, job: Job, requests: Sequence[Request]) -> None:
        settings = job.settings
        self._places = max(1, settings.batch_size // settings.rows_per_prompt)
        self._can_join = job.traits.can_join
        self._refill = self._can_join and "refill" in settings.shortcuts
        # The caller's processors get the rows in the order of the prompts.
        self._waiting = deque(
            requests if settings.processors else sorted(requests, key=lambda request: -len(request.prompt))
        )

    def __len__(self) -> int:
        return len(self._waiting)

    def admit(self, running: int) -> Iterator[list[Request]]:
        """The groups to start now. A start has its price, so places are refilled a quarter at a time."""
        free = self._places - running
        if running and not (self._refill and free >= min(len(self._waiting), self._places / 4)):
            return
        group: list[Request] = []
        for _ in range(min(free, len(self._waiting))):
            request = self._waiting.popleft()
            longest = max(len(one.prompt) for one in (request, *group))
            if group and self._can_join and longest * (len(group) + 1) > _GROUP_TOKENS:
                yield group
                group = []
            group.append(request)
        if group:
            yield group
