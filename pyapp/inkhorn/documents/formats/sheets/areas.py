"""Rectangles of cells, and their addresses."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

LAST_ROW, LAST_COLUMN = 16_777_216, 16_384  # LibreOffice's largest sheet
EVERY_SHEET = -1
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]{1,3}))?(\$?)(\d{0,8})")


class Cell(NamedTuple):
    sheet: int  # counted from 0; rows and columns from 1
    row: int
    column: int

    @property
    def area(self) -> "Area":
        return Area(*self, self.row, self.column)

    @property
    def address(self) -> str:
        letters, column = "", self.column
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row}"


class Area(NamedTuple):
    sheet: int
    top: int = 1
    left: int = 1
    bottom: int = LAST_ROW
    right: int = LAST_COLUMN

    def seen_from(self, origin: "Area") -> "Area":
        """How far its cells lie from the first cell of `origin`."""
        _, row, column, _, _ = origin
        return Area(0, self.top - row, self.left - column, self.bottom - row, self.right - column)


NO_SHIFT = Area(0, 0, 0, 0, 0)


@lru_cache(LAST_COLUMN)
def column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - ord("@")) for place, letter in enumerate(letters.upper()[:-4:-1]))


def read_area(address: str, sheet: int, shift: Area = NO_SHIFT) -> Area:
    """From "A1", "A1:$B$2", "A:B" or "1:2". What has no $ may lie anywhere within `shift` of its place."""
    rows: list[int] = []
    columns: list[int] = []
    for corner in address.split(":"):
        found = _CORNER.fullmatch(corner.strip())
        fixed_column, letters, fixed_row, digits = found.groups("") if found else ("",) * 4
        rows += _span(int(digits or 0), (0, 0) if fixed_row else (shift.top, shift.bottom), LAST_ROW)
        moves = (0, 0) if fixed_column else (shift.left, shift.right)
        columns += _span(column_number(letters), moves, LAST_COLUMN)
    return Area(sheet, min(rows), min(columns), max(rows), max(columns))


def _span(place: int, moves: tuple[int, int], last: int) -> tuple[int, int]:
    """A reference that is moved past one edge of the sheet comes in at the other."""
    start, end = place + moves[0], place + moves[1]
    return (start, end) if place and start >= 1 and end <= last else (1, last)


def around(areas: Sequence[Area]) -> Area:
    sheets, tops, lefts, bottoms, rights = zip(*areas, strict=True)
    sheet = sheets[0] if len(set(sheets)) == 1 else EVERY_SHEET
    return Area(sheet, min(tops), min(lefts), max(bottoms), max(rights))


def covered(cells: Iterable[Cell], areas: Iterable[Area]) -> set[Cell]:
    """The cells that lie in any of the areas. One sweep down the rows serves any number of both."""
    edges: dict[int, list[tuple[int, int, int, int]]] = {}
    for sheet, top, left, bottom, right in areas:
        if top <= bottom:
            edges.setdefault(sheet, []).extend(((top, left, right, 1), (bottom + 1, left, right, -1)))
    sweeps: dict[int, list[Cell]] = {sheet: [] for sheet in edges}
    for cell in cells:
        for sheet in {cell.sheet, EVERY_SHEET} & sweeps.keys():
            sweeps[sheet].append(cell)
    found = set()
    for sheet, own in sweeps.items():
        pending, depths = sorted(edges[sheet], reverse=True), np.zeros(LAST_COLUMN + 1, np.int32)
        for cell in sorted(own, key=lambda cell: cell.row):
            while pending and pending[-1][0] <= cell.row:
                _, left, right, step = pending.pop()
                depths[max(0, left) : right + 1] += step
            if depths[min(cell.column, LAST_COLUMN)]:
                found.add(cell)
    return found
