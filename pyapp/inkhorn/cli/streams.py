"""What a person at a terminal sees: progress, warnings, and text that cannot act as terminal commands."""

import re
import sys
from typing import Self

from tqdm import tqdm

from inkhorn.runtime.progress import Progress

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


class ProgressBar:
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._bar.close()


def show(text: str) -> None:
    """Write to standard output at once."""
    sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()


def show_warning(warning: object) -> None:
    tqdm.write(f"inkhorn: warning: {printable(str(warning))}", file=sys.stderr)


def printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("\ufffd", text)
