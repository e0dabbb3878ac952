"""Estimate the room that text takes up, without its font. Lengths are in points."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_SPACE = 0.28  # these are shares of the font's size, as in Arial
_LINE = 1.2
_WIDTHS = dict.fromkeys("ijlI.,:;'|!ft/", 0.26) | dict.fromkeys("r-()", 0.33) | dict.fromkeys("mwMW%@", 0.85)
_WORD = re.compile(r"[\u2e80-\uffff]|[^ \t\n\u2e80-\uffff]+")
# Calibri is narrower than Arial, and Verdana wider. Text must fit whichever it is.
FONT_WIDTHS = (1.0, 1.15, 0.88)


class TextLine(NamedTuple):
    """Text up to a break, which may wrap."""

    words: Sequence[float]  # their widths
    size: float  # of the font
    indent: float = 0
    spacing: float = 1
    gap: float = 0  # above and below


class Size(NamedTuple):
    width: float  # of the widest thing that cannot wrap
    height: float


def word_widths(text: str, size: float) -> list[float]:
    return [_width(word) * size for word in _WORD.findall(text)]


@lru_cache(4096)
def _width(word: str) -> float:
    if word >= "\u2e80":
        return 1 - _SPACE
    return sum(_WIDTHS.get(letter) or (0.68 if letter.isupper() else 0.55) for letter in word)


def text_size(lines: Sequence[TextLine], room: float | None, scale: float, font_width: float) -> Size:
    """`room` is the width to wrap at, if the text wraps."""
    widest = height = 0.0
    stretch = scale * font_width
    for line in lines:
        rows, space = 1, _SPACE * line.size
        if room is None:
            unbroken = sum(line.words) + space * (len(line.words) - 1)
        else:
            unbroken, used, most = max(line.words, default=0), -space, (room - line.indent) / stretch
            for word in line.words:
                if used > 0 and used + space + word > most:
                    rows, used = rows + 1, -space
                used += space + word
        widest = max(widest, line.indent + unbroken * stretch)
        height += rows * line.size * scale * _LINE * line.spacing + line.gap
    return Size(widest, height)


def fits(old: Size, new: Size, box: Size) -> bool:
    """Text that stuck out of its box may stick out as far."""
    return new.width <= max(old.width, box.width) and new.height <= max(old.height, box.height)
