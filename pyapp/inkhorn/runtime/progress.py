"""Progress reports, and calling back code that may or may not be async."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from inkhorn.tracing import span

Event = TypeVar("Event")


@dataclass(frozen=True)
class Progress:
    """Bytes for `load`, segments for the tasks, tokens for a prefill."""

    loaded: int
    total: int

    @property
    def fraction(self) -> float:
        return self.loaded / self.total if self.total else 1.0


OnProgress = Callable[[Progress], object]


async def notify(callback: Callable[[Event], object] | None, event: Event) -> object:
    """Call `callback`, wait for it if it is async, and return its answer."""
    if callback is None:
        return None
    with span("callback", "waiting"):
        answer = callback(event)
        return await answer if inspect.isawaitable(answer) else answer
