"""How a task says that a part of its result needs a second look."""

import re
from collections.abc import Callable

from inkhorn.errors import escape_controls, warn_each_time
from inkhorn.runtime.progress import notify


class SegmentWarning(UserWarning):
    """A segment was kept untranslated, or is doubtful. In a Word file, `line` counts paragraphs.

    `place` is what a person would look for, such as "slide 2". `source` is the sentence, if there is one.
    """

    def __init__(self, line: int, reason: str, place: str | None = None, source: str = "") -> None:
        super().__init__(line, reason)
        self.line = line
        self.reason = escape_controls(reason)
        self.place = escape_controls(place or f"line {line}")
        self.source = source

    def __str__(self) -> str:
        is_name = re.search(r"!\$?[A-Z]+\$?\d|\.\w", self.place)  # of a sheet or a file
        return f"{self.place if is_name else self.place[0].upper() + self.place[1:]}: {self.reason}"


class RemarkWarning(SegmentWarning):
    """Of a whole summary or answer, or of its sentence `source`. Then `place` is the text's nearest."""

    def __str__(self) -> str:
        return self.reason


OnWarning = Callable[[SegmentWarning], object]


async def warn(on_warning: OnWarning | None, warning: SegmentWarning) -> None:
    if on_warning is None:
        warn_each_time(warning)
    else:
        await notify(on_warning, warning)
