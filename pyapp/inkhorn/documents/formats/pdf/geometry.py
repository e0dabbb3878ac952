"""Places on a page, in points, as a reader sees them: x runs along the text, and y down from line to line.

Text may run in four directions. Each has its own frame, named by its `turn`: quarter turns anticlockwise.
"""

from collections.abc import Iterable
from typing import NamedTuple

DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # the cosine and sine of each turn
Bounds = tuple[float, float, float, float]  # left, bottom, right and top, in the PDF's own coordinates


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def center(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def turned(x: float, y: float, turn: int) -> tuple[float, float]:
    """From the PDF's coordinates to a frame's, and equally back."""
    cosine, sine = DIRECTIONS[turn]
    return x * cosine + y * sine, x * sine - y * cosine


def box_of(bounds: Bounds, turn: int) -> Box:
    (x0, y0), (x1, y1) = turned(*bounds[:2], turn), turned(*bounds[2:], turn)
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def bounds_of(box: Box, turn: int) -> Bounds:
    left, bottom, right, top = box_of(box, turn)
    return left, bottom, right, top
