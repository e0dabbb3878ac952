"""Running a person's Python, with what it prints passed on as it comes."""

import asyncio
import io
import linecache
import sys
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NoReturn, TextIO

from pyodide.code import eval_code_async

# An endless loop of prints must not bury the page, which gets only so many messages in each period.
PERIOD_SECONDS = 0.03
MESSAGES_PER_PERIOD = 100
FILE_NAME = "<code>"

_globals: dict[str, Any] = {"__name__": "__main__"}


class _LineBuffer:
    """Line-buffered, like a terminal, since code that never yields gives a timer no chance to run."""

    def __init__(self, emit: Callable[[str], None]) -> None:
        self._emit = emit
        self._pending: list[str] = []
        self._timer: asyncio.TimerHandle | None = None
        self._period_start = 0.0
        self._sent = 0  # in this period

    def write(self, text: str) -> None:
        self._pending.append(text)
        self._timer = self._timer or asyncio.get_running_loop().call_later(PERIOD_SECONDS, self._on_timer)
        if self._has_room() and ("\n" in text or not self._sent):
            self.flush()

    def flush(self) -> None:
        """Never holds text back: in a flood, it is the code that waits."""
        if not self._pending:
            return
        while not self._has_room():
            pass
        self._sent += 1
        text, self._pending = "".join(self._pending), []
        self._emit(text)

    def _on_timer(self) -> None:
        self._timer = None
        self.flush()

    def _has_room(self) -> bool:
        if (now := time.monotonic()) - self._period_start > PERIOD_SECONDS:
            self._period_start, self._sent = now, 0
        return self._sent < MESSAGES_PER_PERIOD


_output: ContextVar[_LineBuffer | None] = ContextVar("output", default=None)


class _Router(io.TextIOBase):
    """Sends what a call prints to that call's caller, however many run at once."""

    def __init__(self, otherwise: TextIO) -> None:
        self._otherwise = otherwise

    def write(self, text: str) -> int:
        (_output.get() or self._otherwise).write(text)
        return len(text)

    def flush(self) -> None:
        (_output.get() or self._otherwise).flush()


class _NoInput(io.TextIOBase):
    """A worker cannot wait for the keyboard, and Pyodide's own stream says only "I/O error"."""

    def read(self, size: int | None = -1, /) -> NoReturn:
        raise EOFError("Code that runs here cannot ask for input. Put the text in a variable.")

    readline = read


async def run(emit: Callable[[str], None], code: str, echo: bool = False) -> object:
    """The value of the code's last expression. With `echo` it is printed instead, as at Python's prompt."""
    if not isinstance(sys.stdout, _Router):
        sys.stdin, sys.stdout, sys.stderr = _NoInput(), _Router(sys.stdout), _Router(sys.stderr)
    output = _LineBuffer(emit)
    _output.set(output)
    linecache.cache[FILE_NAME] = (len(code), None, code.splitlines(keepends=True), FILE_NAME)
    try:
        value = await eval_code_async(code, _globals, filename=FILE_NAME)
        if echo and value is not None:
            output.write(repr(value))
        return None if echo else value
    finally:
        output.flush()
