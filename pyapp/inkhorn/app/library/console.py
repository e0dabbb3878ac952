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

# An endless loop of prints must not bury the page in messages.
FLUSH_SECONDS = 0.03
FILE_NAME = "<code>"

_globals: dict[str, Any] = {"__name__": "__main__"}


class _Output:
    def __init__(self, emit: Callable[[str], None]) -> None:
        self._emit = emit
        self._pending: list[str] = []
        self._flushed = 0.0

    def write(self, text: str) -> None:
        if not self._pending:
            asyncio.get_running_loop().call_later(FLUSH_SECONDS, self.flush)
        self._pending.append(text)
        if time.monotonic() - self._flushed > FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        if self._pending:
            self._emit("".join(self._pending))
            self._pending.clear()
            self._flushed = time.monotonic()


_output: ContextVar[_Output | None] = ContextVar("output", default=None)


class _Router(io.TextIOBase):
    """Sends what a call prints to that call's caller, however many run at once."""

    def __init__(self, otherwise: TextIO) -> None:
        self._otherwise = otherwise

    def write(self, text: str) -> int:
        (_output.get() or self._otherwise).write(text)
        return len(text)


class _NoInput(io.TextIOBase):
    """A worker cannot wait for the keyboard, and Pyodide's own stream says only "I/O error"."""

    def read(self, size: int | None = -1, /) -> NoReturn:
        raise EOFError("Code that runs here cannot ask for input. Put the text in a variable.")

    readline = read


async def run(emit: Callable[[str], None], code: str, echo: bool = False) -> object:
    """The value of the code's last expression. With `echo` it is printed instead, as at Python's prompt."""
    if not isinstance(sys.stdout, _Router):
        sys.stdin, sys.stdout, sys.stderr = _NoInput(), _Router(sys.stdout), _Router(sys.stderr)
    output = _Output(emit)
    _output.set(output)
    linecache.cache[FILE_NAME] = (len(code), None, code.splitlines(keepends=True), FILE_NAME)
    try:
        value = await eval_code_async(code, _globals, filename=FILE_NAME)
        if echo and value is not None:
            output.write(repr(value))
        return None if echo else value
    finally:
        output.flush()
