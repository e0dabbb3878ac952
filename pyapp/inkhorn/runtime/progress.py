"""Progress reports, and calling back code that may or may not be async."""

import inspect
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from inkhorn.errors import OptionError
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


def can_call(function: Any, arguments: int) -> bool:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):  # some built-in and JavaScript functions have none
        return callable(function)
    try:
        signature.bind(*[None] * arguments)
    except TypeError:
        return False
    return True


def check_callbacks(arguments: int = 1, /, **callbacks: object) -> None:
    """Before the work, since a callback may first be needed at its end."""
    for name, callback in callbacks.items():
        if callback is not None and not can_call(callback, arguments):
            takes = "one argument" if arguments == 1 else f"{arguments} arguments"
            raise OptionError(f"{name} must be a function of {takes}, not {reprlib.repr(callback)}.")


async def notify(callback: Callable[[Event], object] | None, event: Event) -> object:
    """Call `callback`, wait for it if it is async, and return its answer."""
    if callback is None:
        return None
    with span("callback", "waiting"):
        answer = callback(event)
        return await answer if inspect.isawaitable(answer) else answer
