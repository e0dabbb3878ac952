"""Text that is printed and then painted over: blacked out, corrected, or lying under a scan's picture.

A translation is drawn last, so it would bring such text to light.
"""

import ctypes
from collections.abc import Iterator, Sequence

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from inkhorn.documents.formats.pdf.geometry import Bounds, box_of
from inkhorn.documents.formats.pdf.pages import Key, PageObject, render

_PIXELS = 1000  # along the page's longer side
_LEAST_COVER = 4  # points, each way


def overlaid_texts(objects: list[PageObject]) -> set[Key]:
    """Text that a picture or a filled shape is drawn across afterwards. It may still show through."""
    texts = [(index, each) for index, each in enumerate(objects) if each.kind == raw.FPDF_PAGEOBJ_TEXT]
    first = texts[0][0] if texts else len(objects)
    later = [
        (index, *each.bounds) for index, each in enumerate(objects) if index > first and _can_cover(each)
    ]
    if not later:
        return set()
    places, lefts, bottoms, rights, tops = np.array(later).T

    def is_overlaid(index: int, left: float, bottom: float, right: float, top: float) -> bool:
        is_across = (lefts < right - 1) & (rights > left + 1) & (bottoms < top - 1) & (tops > bottom + 1)
        return bool((is_across & (places > index)).any())

    return {each.key for index, each in texts if is_overlaid(index, *each.bounds)}


def are_covered(page: pdfium.PdfPage, texts: list[PageObject], words: Sequence[Bounds]) -> Iterator[bool]:
    """For each word of the texts, whether the page looks the same there without them."""
    shown = render(page, _PIXELS)
    for text in texts:
        raw.FPDFPageObj_SetIsActive(text.handle, False)
    is_print = (shown != render(page, _PIXELS)).any(axis=2)
    for text in texts:
        raw.FPDFPageObj_SetIsActive(text.handle, True)
    whole = box_of(page.get_bbox(), 0)
    scale = is_print.shape[1] / whole.width
    for word in (box_of(each, 0) for each in words):
        top, bottom = (max(0, round((y - whole.top) * scale)) for y in (word.top + 1, word.bottom - 1))
        left, right = (max(0, round((x - whole.left) * scale)) for x in (word.left + 1, word.right - 1))
        pixels = is_print[top:bottom, left:right]
        yield bool(pixels.size) and not pixels.any()


def _can_cover(each: PageObject) -> bool:
    left, bottom, right, top = each.bounds
    if each.kind == raw.FPDF_PAGEOBJ_TEXT or min(right - left, top - bottom) < _LEAST_COVER:
        return False
    fill = ctypes.c_int(raw.FPDF_FILLMODE_WINDING)
    raw.FPDFPath_GetDrawMode(each.handle, fill, ctypes.c_int())
    return bool(fill.value != raw.FPDF_FILLMODE_NONE)
