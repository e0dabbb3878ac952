"""The free space around a block, and how its text is aligned there.

Space is found in a picture of the page without the old text, so that rules, pictures and the edges of
coloured boxes all bound it, however they were drawn.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from inkhorn.documents.formats.pdf.blocks import Block
from inkhorn.documents.formats.pdf.geometry import Bounds, Box, box_of, union
from inkhorn.documents.formats.pdf.pages import Pixels

Alignment = Literal["left", "right", "center", "justified"]

_EDGE = 10  # levels of a colour between two pixels
_PAGE_MARGIN = 0.05  # of the page
_COLUMN_WIDTH = 16  # type sizes; a wider paragraph shows the width of its column


class Space:
    def __init__(self, background: Pixels, bounds: Bounds, turn: int, blocks: list[Block]) -> None:
        colors = np.rot90(background, -turn)  # [rows, columns, 3]
        self._page, self._turn = box_of(bounds, turn), turn
        self._scale = colors.shape[1] / self._page.width
        self._upright_edges = np.pad(_differ(colors[:, 1:], colors[:, :-1]), ((0, 0), (1, 0)))
        self._level_edges = np.pad(_differ(colors[1:], colors[:-1]), ((1, 0), (0, 0)))
        self._blocks = [block for block in blocks if block.turn == turn]
        text, page = union(block.box for block in self._blocks), self._page
        margin = max(min(text.left - page.left, page.right - text.right), _PAGE_MARGIN * page.width)
        self._area = union([text, Box(page.left + margin, text.top, page.right - margin, text.bottom)])
        self._floor = page.bottom - _PAGE_MARGIN * page.height
        for block in blocks:
            self.claim(block.box if block.turn == turn else box_of(box_of(block.box, block.turn), turn))

    def has_overlaps(self) -> bool:
        """Whether some blocks lie across each other, so that their translations may too."""
        boxes = np.array([block.box for block in self._blocks], np.float32)  # [blocks, 4]
        for block in (each for each in self._blocks if len(each.lines) > 1):
            shared = np.minimum(boxes[:, 2:], block.box[2:]) - np.maximum(boxes[:, :2], block.box[:2])
            if np.count_nonzero((shared > (2 * block.style.size, 0.7 * block.style.size)).all(axis=1)) > 1:
                return True
        return False

    def claim(self, box: Box) -> None:
        rows, columns = self._rows(box.top, box.bottom), self._columns(box.left, box.right)
        self._upright_edges[rows, columns] = self._level_edges[rows, columns] = True

    def room(self, block: Block) -> tuple[Box, Alignment]:
        """The most that the block's translation may take up."""
        box, size = block.box, block.style.size
        left, right = self._reach(box)
        alignment = _alignment(block) if len(block.lines) > 1 else self._line_alignment(block, left, right)
        if alignment == "center" and self._is_indented(block):
            alignment = "left"
        if alignment == "left" and len(block.lines) == 2 and self._fills_justified_column(block):
            alignment = "justified"
        left = min(box.left, max(left + 0.4 * size, self._area.left))
        right = max(box.right, min(right - 0.4 * size, self._area.right))
        if leader := block.lines[-1].leader:
            return box._replace(right=leader[-1].right), "left"
        if len(block.lines) > 1 and (alignment == "justified" or box.width > _COLUMN_WIDTH * size):
            is_last_column = alignment == "left" and self._area.right - box.right < 6 * size
            left, right = box.left, right if is_last_column else box.right
        elif alignment == "center":
            spread = min(box.left - left, right - box.right)
            left, right = box.left - spread, box.right + spread
        elif alignment == "right":
            right = box.right
        else:
            left, right = box.left, min(right, self._column_end(block))
        return Box(left, box.top, right, self._depth(box, left, right, size)), alignment

    def _is_indented(self, block: Block) -> bool:
        """Two ragged lines can seem centred by chance, but then their column starts where they do."""
        starts = (each.box.left for each in self._blocks if len(each.lines) > 2)
        is_set_in = len(block.lines) == 2 and block.lines[0].box.left > block.box.left
        return is_set_in and any(abs(start - block.box.left) < 0.3 for start in starts)

    def _fills_justified_column(self, block: Block) -> bool:
        end = block.lines[0].box.right
        longer = (each for each in self._blocks if len(each.lines) > 2 and abs(each.box.right - end) < 0.5)
        return any(_alignment(each) == "justified" for each in longer)

    def _column_end(self, block: Block) -> float:
        """A heading does not reach into the next column, even where that is empty."""
        starts = (each.box.left for each in self._blocks if len(each.lines) > 3)
        return min(
            (x - block.style.size for x in starts if x - block.style.size > block.box.right), default=math.inf
        )

    def _reach(self, box: Box) -> tuple[float, float]:
        taken = np.flatnonzero(self._upright_edges[self._rows(box.top + 1, box.bottom - 1)].any(axis=0))
        places = self._page.left + taken / self._scale
        before, after = places[places < box.left - 1.5], places[places > box.right - 0.5 / self._scale]
        return float(before.max(initial=self._page.left)), float(after.min(initial=self._page.right))

    def _depth(self, box: Box, left: float, right: float, size: float) -> float:
        taken = np.flatnonzero(self._level_edges[:, self._columns(left + 1, right - 1)].any(axis=1))
        places = self._page.top + taken / self._scale
        floor = float(places[places > box.bottom - 0.5 / self._scale].min(initial=self._floor))
        return max(box.bottom, floor - 0.45 * size)

    def _line_alignment(self, block: Block, left: float, right: float) -> Alignment:
        """One line shows its alignment only by where it stands."""
        box, size, area = block.box, block.style.size, self._area
        others = [each.box for each in self._blocks if each is not block]
        flush = [
            each for each in others if abs(each.left - box.left) < 0.5 and abs(each.width - box.width) > 1
        ]
        is_figure = not any(map(str.isalpha, block.lines[0].text))
        flush_right = sum(abs(each.right - box.right) < 0.5 < abs(each.left - box.left) for each in others)
        if is_figure and flush_right >= max(1, len(flush)):
            return "right"
        is_in_cell = area.left < left and right - left < 0.3 * area.width and box.left - left > size
        if is_in_cell and abs(box.center - (left + right) / 2) < 0.1 * size:
            return "center"
        if flush or block.lines[0].starts_item or box.left - area.left < size:
            return "left"
        centers = [(left + right) / 2, self._page.center, area.center]
        centers += [
            each.center
            for each in others
            if abs(each.width - box.width) > size and abs(each.middle - box.middle) < 5 * size
        ]
        if any(abs(box.center - center) < 0.2 * size for center in centers):
            return "center"
        is_at_right = min(right, area.right) - box.right < 0.8 * size
        is_at_right = is_at_right or any(  # as a letter's date ends where its paragraphs do
            abs(each.right - box.right) < 1 and each.width > 2 * box.width for each in others
        )
        return "right" if is_at_right and box.left - left > 2 * size else "left"

    def _rows(self, top: float, bottom: float) -> slice:
        return self._pixels(top - self._page.top, bottom - self._page.top)

    def _columns(self, left: float, right: float) -> slice:
        return self._pixels(left - self._page.left, right - self._page.left)

    def _pixels(self, start: float, end: float) -> slice:
        return slice(max(0, math.ceil(start * self._scale)), max(0, math.floor(end * self._scale)))


def _differ(first: Pixels, second: Pixels) -> NDArray[np.bool_]:
    is_far = np.maximum(first, second) - np.minimum(first, second) > _EDGE  # [rows, columns, 3]
    return is_far[:, :, 0] | is_far[:, :, 1] | is_far[:, :, 2]


def _alignment(block: Block) -> Alignment:
    boxes, size = [line.box for line in block.lines], block.style.size

    def agree(places: list[float]) -> bool:
        return max(places) - min(places) < 0.25 * size

    if not agree([box.left for box in boxes]):
        if agree([box.center for box in boxes]):
            return "center"
        if agree([box.right for box in boxes]) and (
            len(boxes) == 2 or not agree([box.left for box in boxes[1:]])
        ):
            return "right" if abs(boxes[0].left - boxes[1].left) > 4 * size or len(boxes) > 2 else "justified"
    return "justified" if len(boxes) > 2 and agree([box.right for box in boxes[:-1]]) else "left"
