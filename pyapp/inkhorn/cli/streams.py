"""The standard streams. What is written arrives whole or fails, and cannot command a terminal."""

import io
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TextIO

from tqdm import tqdm

from inkhorn.errors import OptionError, escape_controls
from inkhorn.runtime.progress import Progress

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def set_up_streams() -> None:
    tqdm.set_lock(threading.RLock())  # its own is shared between processes, through a file in /dev/shm
    for descriptor in (0, 1, 2):
        try:
            os.fstat(descriptor)
        except OSError:  # it is closed, and the next file to be opened would take its place
            _point_at_nothing(descriptor)
        if os.name == "posix":  # or else a pipe that pauses would seem to have ended
            os.set_blocking(descriptor, True)
    if sys.stderr is None:
        sys.stderr = open(2, "w", closefd=False)  # noqa: SIM115
    if sys.stdout is sys.__stdout__ and isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # Under PYTHONUNBUFFERED, Python drops the rest of a write that the system took only a part of.
        sys.stdout = open(1, "w", buffering=1, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def flush_or_discard() -> None:
    """If a stream has failed, keep Python from trying it again at exit, and complaining."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            _point_at_nothing(stream.fileno())


def _point_at_nothing(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    os.set_inheritable(descriptor, True)


def standard_input() -> TextIO:
    if sys.stdin is None:
        raise OptionError("Standard input is closed, so there is nothing to read.")
    return sys.stdin


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """Flushed at the end of the block, so that a failure is known at once."""
    if sys.stdout is None:
        raise OptionError("Standard output is closed, so the result has nowhere to go.")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except OSError as error:
        raise OSError(error.errno, error.strerror, "Standard output") from error


def show(text: str) -> None:
    """Write a result, or a part of one, to standard output. Only a terminal gets it changed."""
    with standard_output() as output:
        output.write(printable(text) if output.isatty() else text)


def announce(message: str) -> None:
    """Say on standard output what was done, unless it is closed."""
    if sys.stdout is not None:
        show(escape_controls(message) + "\n")


def report(message: str) -> None:
    """Write a line to standard error. If that fails, the work goes on."""
    with suppress(OSError):
        tqdm.write(escape_controls(message), file=sys.stderr)


def show_warning(warning: object) -> None:
    report(f"inkhorn: warning: {warning}")


def printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


class ProgressBar(AbstractContextManager["ProgressBar"]):
    """An `on_progress` callback. It draws only on a terminal, and only for work that takes a while."""

    def __init__(self, label: str, unit: str) -> None:
        self._bar = tqdm(
            desc=label,
            unit=unit,
            unit_scale=unit == "B",
            disable=None,
            leave=False,
            delay=0.2,
            dynamic_ncols=True,
        )

    def __call__(self, progress: Progress) -> None:
        self._bar.total = progress.total
        self._bar.update(progress.loaded - self._bar.n)

    def __exit__(self, *error: object) -> None:
        self._bar.close()
