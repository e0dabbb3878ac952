"""Change one page: take objects off it, move them, and draw text, underlines and links."""

import ctypes
import math
from collections.abc import Iterable
from contextlib import closing
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from inkhorn.documents.formats.pdf.fonts import Fonts, parts_by_face
from inkhorn.documents.formats.pdf.geometry import DIRECTIONS, Bounds, Box, bounds_of, turned, union
from inkhorn.documents.formats.pdf.pages import (
    Key,
    PageObject,
    Pixels,
    address,
    annotations,
    matrix_of,
    objects_by_key,
    page_objects,
)
from inkhorn.documents.formats.pdf.reading import Style
from inkhorn.errors import DocumentError

NOT_REMOVED = "The PDF's old text cannot be removed. Save the translation as text (.txt or .md) instead."
_PICTURE_SCALE, _PICTURE_PIXELS = 5, 4000  # pixels for a point, and at most for a side


class Canvas:
    def __init__(self, pdf: pdfium.PdfDocument, page: pdfium.PdfPage, fonts: Fonts, keys: list[Key]) -> None:
        self._pdf, self._page, self._fonts = pdf, page, fonts
        self._objects = objects_by_key(page, keys)
        self._removed: dict[Key, list[PageObject]] = {}
        self._changed_forms: set[int] = set()

    def has(self, key: Key) -> bool:
        return key in self._objects

    def keys_of(self, objects: list[PageObject]) -> list[Key]:
        """Of those among them that the page had before, and still has in their place."""
        wanted = {address(each.handle) for each in objects}
        return [
            key for key, own in self._objects.items() if any(address(each.handle) in wanted for each in own)
        ]

    def type3_text(self) -> list[Key]:
        """PDFium drops text in Type 3 fonts from a page that it writes, so it has to be drawn anew."""
        return [key for key, objects in self._objects.items() if any(map(_is_type3, objects))]

    def remove(self, keys: Iterable[Key]) -> None:
        for key in keys:
            for each in self._objects.pop(key, ()):
                self._detach(each.handle, each.forms)
                self._removed.setdefault(key, []).append(each)

    def put_back(self, key: Key, matrix: pdfium.PdfMatrix) -> bool:
        """Draw a removed object again, moved by `matrix`. False if it is not to be had."""
        objects = self._removed.pop(key, [])
        for each in objects:
            whole = each.to_page.multiply(matrix) if each.to_page else matrix
            if _is_type3(each):
                self._add_picture_of(each.handle, whole)
                raw.FPDFPageObj_Destroy(each.handle)
                continue
            _transform(each.handle, whole)
            raw.FPDFPage_InsertObject(self._page, each.handle)
        return bool(objects)

    def text(self, text: str, style: Style, x: float, baseline: float, turn: int, squeeze: float = 1) -> None:
        cosine, sine = DIRECTIONS[turn]
        for face, part in parts_by_face(text, style.face):
            handle = raw.FPDFPageObj_CreateTextObj(self._pdf, self._fonts.handle(face), style.size)
            raw.FPDFText_SetText(handle, wide_string(part))
            if style.is_hidden:
                raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
            origin = turned(x, baseline, turn)
            raw.FPDFPageObj_Transform(handle, cosine * squeeze, sine * squeeze, -sine, cosine, *origin)
            self._add(handle, style.color)
            x += self._fonts.width(part, face) * style.size * squeeze

    def rule(self, style: Style, left: float, right: float, top: float, turn: int) -> None:
        if not style.is_hidden:
            self.fill(Box(left, top, right, top + 0.05 * style.size), style.color, turn)

    def fill(self, box: Box, color: tuple[int, ...], turn: int) -> None:
        x0, y0, x1, y1 = bounds_of(box, turn)
        handle = raw.FPDFPageObj_CreateNewRect(x0, y0, x1 - x0, y1 - y0)
        raw.FPDFPath_SetDrawMode(handle, raw.FPDF_FILLMODE_WINDING, False)
        self._add(handle, color)

    def picture(self, pixels: Pixels, bounds: Bounds) -> None:
        left, bottom, right, top = bounds
        with closing(pdfium.PdfBitmap.new_native(*pixels.shape[1::-1], raw.FPDFBitmap_BGR)) as bitmap:
            bitmap.to_numpy()[:] = pixels[:, :, ::-1]
            self._add_bitmap(bitmap, pdfium.PdfMatrix(right - left, 0, 0, top - bottom, left, bottom))

    def move_links(self, links: dict[int, list[Box]], turn: int) -> None:
        """`links` has the boxes of each link's words, by the index of its annotation."""
        for index, annotation in annotations(self._page) if links else ():
            if index in links:
                lines = [union(own) for _, own in groupby(links[index], lambda box: round(box.middle))]
                known = raw.FPDFAnnot_CountAttachmentPoints(annotation)
                for number in range(max(known, len(lines))):
                    x0, y0, x1, y1 = bounds_of(lines[min(number, len(lines) - 1)], turn)
                    corners = raw.FS_QUADPOINTSF(x0, y0, x1, y0, x1, y1, x0, y1)
                    if number < known:
                        raw.FPDFAnnot_SetAttachmentPoints(annotation, number, corners)
                    else:
                        raw.FPDFAnnot_AppendAttachmentPoints(annotation, corners)
                x0, y0, x1, y1 = bounds_of(union(lines), turn)
                raw.FPDFAnnot_SetRect(annotation, raw.FS_RECTF(x0, y1, x1, y0))

    def unpack_changed_forms(self) -> None:
        """Put what is left of each on the page itself, since PDFium would write a form with its old text."""
        index, has_changed_forms = 0, bool(self._changed_forms)
        while self._changed_forms and index < raw.FPDFPage_CountObjects(self._page):
            form = raw.FPDFPage_GetObject(self._page, index)
            if address(form) not in self._changed_forms:
                index += 1
                continue
            self._changed_forms.remove(address(form))
            matrix = matrix_of(form, None)
            raw.FPDFPage_RemoveObject(self._page, form)
            for offset in range(raw.FPDFFormObj_CountObjects(form)):
                child = raw.FPDFFormObj_GetObject(form, 0)
                raw.FPDFFormObj_RemoveObject(form, child)
                _transform(child, matrix)
                raw.FPDFPage_InsertObjectAtIndex(self._page, child, index + offset)
            raw.FPDFPageObj_Destroy(form)
        if has_changed_forms:
            current = {address(each.handle): each for each in page_objects(self._page)}
            for objects in self._objects.values():
                objects[:] = [current[address(each.handle)] for each in objects]

    def close(self) -> None:
        while self._removed:
            for each in self._removed.popitem()[1]:
                raw.FPDFPageObj_Destroy(each.handle)

    def _detach(self, handle: Any, forms: tuple[Any, ...]) -> None:
        self._changed_forms.update(map(address, forms))
        if not (
            raw.FPDFFormObj_RemoveObject(forms[-1], handle)
            if forms
            else raw.FPDFPage_RemoveObject(self._page.raw, handle)
        ):
            raise DocumentError(NOT_REMOVED)

    def _add_picture_of(self, text: Any, matrix: pdfium.PdfMatrix) -> None:
        edges = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(text, *edges)
        left, bottom, right, top = (edge.value for edge in edges)
        scale = min(
            _PICTURE_SCALE * math.hypot(matrix.a, matrix.b),
            _PICTURE_PIXELS / max(right - left, top - bottom, 1),
        )
        if bitmap := raw.FPDFTextObj_GetRenderedBitmap(self._pdf, self._page, text, scale):
            place = pdfium.PdfMatrix(right - left, 0, 0, top - bottom, left, bottom)
            self._add_bitmap(bitmap, place.multiply(matrix))
            raw.FPDFBitmap_Destroy(bitmap)

    def _add_bitmap(self, bitmap: Any, place: pdfium.PdfMatrix) -> None:
        picture = raw.FPDFPageObj_NewImageObj(self._pdf)
        raw.FPDFImageObj_SetBitmap(None, 0, picture, bitmap)
        raw.FPDFPageObj_Transform(picture, *place.get())
        raw.FPDFPage_InsertObject(self._page, picture)

    def _add(self, handle: Any, color: tuple[int, ...]) -> None:
        raw.FPDFPageObj_SetFillColor(handle, *color)
        raw.FPDFPage_InsertObject(self._page, handle)


def _transform(handle: Any, matrix: pdfium.PdfMatrix) -> None:
    raw.FPDFPageObj_Transform(handle, *matrix.get())
    raw.FPDFPageObj_TransformClipPath(handle, *matrix.get())


def _is_type3(each: PageObject) -> bool:
    """Only such a font has no name."""
    if each.kind != raw.FPDF_PAGEOBJ_TEXT:
        return False
    return bool(raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(each.handle), None, 0) <= 1)


def wide_string(text: str) -> Any:
    data = (text + "\0").encode("utf-16-le")
    return (ctypes.c_ushort * (len(data) // 2)).from_buffer_copy(data)
