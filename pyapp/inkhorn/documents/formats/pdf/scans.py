"""A scan with recognised text hidden behind its picture. The translation is printed over the picture."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

import numpy as np
from pypdfium2 import raw

from inkhorn.documents.formats.pdf.blocks import Block
from inkhorn.documents.formats.pdf.fonts import Face
from inkhorn.documents.formats.pdf.geometry import Bounds, Box, bounds_of, box_of
from inkhorn.documents.formats.pdf.pages import Pixels
from inkhorn.documents.formats.pdf.reading import PageContent

Color = tuple[int, ...]

_FACE = Face("sans", is_bold=False, is_italic=False)  # the hidden text's own says nothing about the print
_SIZE_ERROR = 0.25  # recognition guesses the size of each line anew
_MOST_SAG = 0.4  # from one word to the next, of the type size
_ABOVE, _BELOW, _BESIDE = 1.0, 0.35, 0.25  # how far the print may reach, likewise
_PAPER, _INK = (0, 0.7), (0.98, 1)
_BULLETS = frozenset("e¢«©°")


def even_out(content: PageContent, turn: int) -> None:
    """Take the noise out of recognised text, so that it forms lines and paragraphs as printed text does."""
    runs = content.runs[turn]
    hidden = [run for run in runs if run.style.is_hidden]
    usual = median(run.style.size for run in hidden) if hidden else 0
    for run in hidden:
        size = usual if abs(run.style.size - usual) <= _SIZE_ERROR * usual else run.style.size
        run.style, run.is_formula = run.style._replace(face=_FACE, size=size), False
    # Tesseract fits a word and the space after it into the word's width, so the print ends with the object.
    for last in {run.key: run for run in hidden}.values():
        last.right = max(last.right, box_of(last.key[1], turn).right)
    for run, after in pairwise(hidden):
        sag = after.baseline - run.baseline
        if after.left > run.left and abs(sag - run.sag) < _MOST_SAG * run.style.size:
            after.baseline, after.sag = run.baseline, sag
    # A table's rules and a list's bullets are taken for characters.
    rules = [run for run in hidden if run.text == "|"]
    inside_lines = {after.text for run, after in pairwise(hidden) if after.baseline == run.baseline}
    signs = _BULLETS - inside_lines  # "e" is an Italian word, and "«" opens a French quotation
    bullets = [run for run, after in pairwise(hidden) if run.text in signs and after.text[0].isupper()]
    misread = set(map(id, rules + bullets))
    runs[:] = [run for run in runs if id(run) not in misread]
    walls = (run.box._replace(left=run.box.center, right=run.box.center) for run in rules)
    content.paths += ((raw.FPDF_PAGEOBJ_PATH, bounds_of(wall, turn)) for wall in walls)


class Scan:
    def __init__(self, picture: Pixels, bounds: Bounds) -> None:
        self._picture, self._bounds = picture, bounds

    def covers(self, block: Block) -> Iterator[tuple[Box, Color]]:
        """For each word, what hides its print, and the colour of the paper there."""
        for line in block.lines:
            size, paper = line.style.size, self._color(line.box, block.turn, _PAPER)
            runs = [*line.runs, *line.leader]
            for run, end in zip(runs, [*(each.left for each in runs[1:]), runs[-1].right], strict=True):
                top, bottom = (run.baseline + run.sag + reach * size for reach in (-_ABOVE, _BELOW))
                yield Box(run.left - _BESIDE * size, top, end + _BESIDE * size, bottom), paper

    def ink(self, block: Block) -> Color:
        return self._color(block.box, block.turn, _INK)

    def _color(self, box: Box, turn: int, ranks: tuple[float, float]) -> Color:
        """Of those pixels in the box whose contrast with the usual one lies between two quantiles."""
        picture, page = np.rot90(self._picture, -turn), box_of(self._bounds, turn)
        height, width = picture.shape[:2]
        top, bottom = (int(np.interp(y, (page.top, page.bottom), (0, height - 1))) for y in box[1::2])
        left, right = (int(np.interp(x, (page.left, page.right), (0, width - 1))) for x in box[::2])
        pixels = picture[top : bottom + 1, left : right + 1].reshape(-1, 3)
        contrast = np.abs(pixels - np.median(pixels, axis=0)).sum(axis=1)
        least, most = np.quantile(contrast, ranks)
        return *map(int, np.median(pixels[(contrast >= least) & (contrast <= most)], axis=0)), 255
