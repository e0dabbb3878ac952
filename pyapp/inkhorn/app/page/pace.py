"""How far a request is, how fast it goes, and how long it will take."""

import time
from collections.abc import Callable

from inkhorn.runtime.progress import Progress

_SECONDS_BETWEEN_REPORTS = 0.25
_SECONDS_BEFORE_ESTIMATE = 2.0
# The first few sentences of a book say little about the rest.
_SMALL_SHARE = 0.02
_SECONDS_BEFORE_ESTIMATE_FROM_SMALL_SHARE = 8.0


class Pace:
    def __init__(self, emit: Callable[[object], object], clock: Callable[[], float] = time.monotonic) -> None:
        self.tokens = 0
        self.device: dict[str, object] = {}  # what the speed was reached with
        self._emit = emit
        self._clock = clock
        self._started = self._writing_since = self._reported = clock()
        self._fraction = 0.0
        self._head_start = 0.0
        self._seconds_to_finish: float | None = None

    def advance(self, progress: Progress) -> None:
        """Progress in reading, which is no part of the speed at which the answer is then written."""
        if not self.tokens:
            self._writing_since = self._clock()
        self.reach(progress.fraction)

    def reach(self, fraction: float) -> None:
        elapsed = self._clock() - self._started
        done = fraction - self._head_start
        wait = _SECONDS_BEFORE_ESTIMATE_FROM_SMALL_SHARE if done < _SMALL_SHARE else _SECONDS_BEFORE_ESTIMATE
        if fraction > self._fraction and elapsed >= wait:
            self._seconds_to_finish = elapsed * (1 - self._head_start) / done
        is_first = self._head_start == self._fraction < fraction
        self._fraction = max(self._fraction, fraction)
        if is_first:
            self._report()
        else:
            self.tick()

    def start_at(self, fraction: float) -> None:
        """What an earlier run has done says nothing about this one's speed."""
        self._started = self._writing_since = self._clock()
        self._head_start = self._fraction = fraction
        self._report()

    def count(self, tokens: int) -> None:
        self.tokens += tokens
        self.tick()

    def tick(self) -> None:
        if self._clock() - self._reported >= _SECONDS_BETWEEN_REPORTS:
            self._report()

    def finish(self) -> None:
        self._fraction, self._seconds_to_finish = 1.0, None
        self._report()

    def _report(self) -> None:
        self._reported = self._clock()
        elapsed = self._reported - self._started
        writing = self._reported - self._writing_since
        total = self._seconds_to_finish
        self._emit(
            {
                "type": "pace",
                "fraction": self._fraction,
                "seconds_left": None if total is None or self._fraction == 1 else max(total - elapsed, 1),
                "tokens_per_second": self.tokens / writing if self.tokens and writing else None,
                **self.device,
            }
        )
