"""PDFium writes a changed page's instructions anew. What it loses then is mended, or covered by a picture."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing
from functools import reduce

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from inkhorn.documents.formats.pdf.drawing import NOT_REMOVED, Canvas
from inkhorn.documents.formats.pdf.geometry import Bounds, Box, bounds_of, box_of
from inkhorn.documents.formats.pdf.pages import PageObject, Pixels, address, matrix_of, page_objects, render
from inkhorn.errors import DocumentError

PICTURE_PIXELS, _CHECK_PIXELS = 2400, 400  # along the page's longer side
_VISIBLE_CHANGE, _FAINT_CHANGE = 32, 8  # levels of a colour
_STRAY_PIXELS, _PATCH_MARGIN = 12, 2  # pixels of the check
_DRIFT = 0.8  # points
_PATTERN_COLORS = ((255, 255, 255), (191, 191, 191))  # PDFium reports a gradient or hatching as one of these
_COLORS = (
    (raw.FPDFPageObj_GetFillColor, raw.FPDFPageObj_SetFillColor),
    (raw.FPDFPageObj_GetStrokeColor, raw.FPDFPageObj_SetStrokeColor),
)


def rewrite(
    page: pdfium.PdfPage, number: int, canvas: Canvas, redraw: Callable[[list[PageObject]], bool]
) -> bool:
    """False if a part is now a picture. `redraw` replaces text objects, and says whether it did."""
    intended = render(page, _CHECK_PIXELS)
    canvas.unpack_changed_forms()
    _generate(page, _PATTERN_COLORS)
    with closing(page.pdf[number - 1]) as written:
        texts, written_texts = _texts(page), _texts(written)
        if len(written_texts) > len(texts):
            raise DocumentError(f"Page {number}: {NOT_REMOVED}")
        if redraw(_miswritten(texts, written_texts)):
            intended = render(page, _CHECK_PIXELS)
        elif change_between(intended, render(written, _CHECK_PIXELS)).max() <= _VISIBLE_CHANGE:
            return True
    picture = render(page, PICTURE_PIXELS)  # while it still has its patterns
    _generate(page, ())
    with closing(page.pdf[number - 1]) as written:
        change = change_between(intended, render(written, _CHECK_PIXELS))
    if np.count_nonzero(change > _VISIBLE_CHANGE) <= _STRAY_PIXELS:
        return True
    _patch(canvas, picture, change > _FAINT_CHANGE, page.get_bbox())
    page.gen_content()
    return False


def _generate(page: pdfium.PdfPage, spared: Collection[tuple[int, ...]]) -> None:
    """Colours become RGB, since PDFium writes any other as black.

    Every object is touched: a page may come in several streams, and one that stayed as it was would
    go on from a state that those before it no longer leave.
    """
    channels = [ctypes.c_uint() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page)):
        handle = raw.FPDFPage_GetObject(page, index)
        raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, 0)
        if raw.FPDFPageObj_GetType(handle) in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_TEXT):
            for get_color, set_color in _COLORS:
                if get_color(handle, *channels):
                    color = tuple(each.value for each in channels)
                    if any(color[:3]) and color[:3] not in spared:
                        set_color(handle, *color)
    page.gen_content()


def _texts(page: pdfium.PdfPage) -> list[PageObject]:
    return [each for each in page_objects(page) if each.kind == raw.FPDF_PAGEOBJ_TEXT]


def _miswritten(texts: list[PageObject], written: list[PageObject]) -> list[PageObject]:
    """PDFium drops the spacing of letters and words, and takes two fonts of one name for the same."""

    def font(text: PageObject) -> int:
        return address(raw.FPDFTextObj_GetFont(text.handle))

    def start(text: PageObject) -> tuple[int, int]:
        matrix = matrix_of(text.handle, text.to_page)
        return round(matrix.e), round(matrix.f)

    def is_kept(old: PageObject, new: PageObject) -> bool:
        drift = max(abs(one - other) for one, other in zip(old.bounds, new.bounds, strict=True))
        return drift < _DRIFT and (font(new) == font(old) or font(new) not in fonts)

    same = {(each.bounds, font(each)) for each in written}
    if not (changed := [each for each in texts if (each.bounds, font(each)) not in same]):
        return []
    fonts, by_start = set(map(font, texts)), defaultdict(list)
    for each in written:
        by_start[start(each)].append(each)
    found = ((old, by_start[start(old)]) for old in changed)
    return [old for old, others in found if others and not any(is_kept(old, new) for new in others)]


def change_between(first: Pixels, second: Pixels) -> NDArray[np.int16]:
    """How far each pixel is from all near it in the other picture: rounding can move a thin line."""
    if np.array_equal(first, second):
        return np.zeros(first.shape[:2], np.int16)
    distances: list[NDArray[np.int16]] = []
    for own, other in ((first, second), (second, first)):
        padded = np.pad(other, ((1, 1), (1, 1), (0, 0)), "edge").astype(np.int16)
        near = [padded[y : y + own.shape[0], x : x + own.shape[1]] for y in range(3) for x in range(3)]
        distances += reduce(np.minimum, near) - own, own - reduce(np.maximum, near)
    change: NDArray[np.int16] = reduce(np.maximum, np.moveaxis(reduce(np.maximum, distances), 2, 0))
    return change


def _patch(canvas: Canvas, intended: Pixels, is_wrong: NDArray[np.bool_], bounds: Bounds) -> None:
    """Cover each band of the page that came out wrong with a picture of what was intended."""
    rows, page = np.flatnonzero(is_wrong.any(axis=1)), box_of(bounds, 0)
    height, width = intended.shape[:2]
    zoom = height / len(is_wrong)
    for band in np.split(rows, np.flatnonzero(np.diff(rows) > 2 * _PATCH_MARGIN) + 1):
        columns = np.flatnonzero(is_wrong[band].any(axis=0))
        top, left = (max(0, int((each[0] - _PATCH_MARGIN) * zoom)) for each in (band, columns))
        bottom = min(height, int((band[-1] + 1 + _PATCH_MARGIN) * zoom))
        right = min(width, int((columns[-1] + 1 + _PATCH_MARGIN) * zoom))
        x0, x1 = (page.left + x * page.width / width for x in (left, right))
        y0, y1 = (page.top + y * page.height / height for y in (top, bottom))
        canvas.picture(intended[top:bottom, left:right], bounds_of(Box(x0, y0, x1, y1), 0))
