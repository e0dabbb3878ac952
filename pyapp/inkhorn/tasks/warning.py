"""How a task says that a part of its result needs a second look."""

from collections.abc import Callable

from inkhorn.errors import escape_controls, warn_each_time
from inkhorn.runtime.progress import notify


class SegmentWarning(UserWarning):
    """A segment was kept untranslated, or is doubtful. In a Word file, `line` counts paragraphs."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.line = line
        self.reason = escape_controls(reason)

    def __str__(self) -> str:
        return f"Line {self.line}: {self.reason}"


OnWarning = Callable[[SegmentWarning], object]


async def warn(on_warning: OnWarning | None, warning: SegmentWarning) -> None:
    if on_warning is None:
        warn_each_time(warning)
    else:
        await notify(on_warning, warning)
