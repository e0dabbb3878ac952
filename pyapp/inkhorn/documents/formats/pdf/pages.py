"""Open a PDF, list what a page draws, and render it."""

import ctypes
import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from inkhorn.documents.formats.pdf.geometry import Bounds
from inkhorn.documents.limits import MAX_PDF_PAGE_OBJECTS, MAX_PDF_PAGES, check_limit
from inkhorn.errors import DocumentError

Pixels = NDArray[np.uint8]  # [rows, columns, 3]
# An object's kind and bounds. They find it again when the page is loaded anew.
Key = tuple[int, Bounds]


class PageObject(NamedTuple):
    handle: Any
    forms: tuple[Any, ...]  # the form objects that it is in, the innermost last
    to_page: pdfium.PdfMatrix | None  # from that form's coordinates
    kind: int
    bounds: Bounds

    @property
    def key(self) -> Key:
        return self.kind, self.bounds


@contextmanager
def open_pdf(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            check_limit(len(pdf), MAX_PDF_PAGES, "The PDF", "pages")
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DocumentError(
                "The PDF needs a password. Open it in a PDF viewer, and save a copy without one."
            ) from None
        raise DocumentError(
            "The PDF is damaged or incomplete. If a PDF viewer opens it, save a copy from there."
        ) from error


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def page_objects(page: pdfium.PdfPage) -> list[PageObject]:
    """All that the page draws, with the contents of form objects in the place of those."""
    found: list[PageObject] = []
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))

    def add(handle: Any, forms: tuple[Any, ...], to_page: pdfium.PdfMatrix | None) -> None:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            matrix = matrix_of(handle, to_page)
            for index in range(raw.FPDFFormObj_CountObjects(handle)):
                add(raw.FPDFFormObj_GetObject(handle, index), (*forms, handle), matrix)
        elif raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top):
            own = left.value, bottom.value, right.value, top.value
            x0, y0, x1, y1 = to_page.on_rect(*own) if to_page else own
            if not math.isfinite(x0 + y0 + x1 + y1):
                return
            bounds = round(x0 * 10) / 10, round(y0 * 10) / 10, round(x1 * 10) / 10, round(y1 * 10) / 10
            found.append(PageObject(handle, forms, to_page, kind, bounds))
            if len(found) > MAX_PDF_PAGE_OBJECTS:
                check_limit(len(found), MAX_PDF_PAGE_OBJECTS, "A page of the PDF", "or more objects")

    for index in range(raw.FPDFPage_CountObjects(page)):
        add(raw.FPDFPage_GetObject(page.raw, index), (), None)
    return found


def objects_by_key(page: pdfium.PdfPage, keys: Sequence[Key]) -> dict[Key, list[PageObject]]:
    """`keys` has one for each object of the page, as it was read."""
    count = raw.FPDFPage_CountObjects(page)
    handles = [raw.FPDFPage_GetObject(page.raw, index) for index in range(count)]
    if count != len(keys) or raw.FPDF_PAGEOBJ_FORM in map(raw.FPDFPageObj_GetType, handles):
        objects = page_objects(page)
    else:  # asking for their bounds again would be most of the cost of writing
        objects = [PageObject(handle, (), None, *key) for handle, key in zip(handles, keys, strict=True)]
    found: dict[Key, list[PageObject]] = {}
    for each, key in zip(objects, keys, strict=True):
        found.setdefault(key, []).append(each)
    return found


def matrix_of(handle: Any, to_page: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, own)
    matrix = pdfium.PdfMatrix.from_raw(own)
    return matrix.multiply(to_page) if to_page else matrix


def annotations(page: pdfium.PdfPage) -> Iterator[tuple[int, Any]]:
    """Each is open only until the next is asked for."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            try:
                yield index, annotation
            finally:
                raw.FPDFPage_CloseAnnot(annotation)


def render(page: pdfium.PdfPage, longest_side: int, *, as_shown: bool = False) -> Pixels:
    """Unless it is `as_shown`, the page is not rotated and has no annotations."""
    scale = longest_side / max(*page.get_size(), 1)
    rotation = 0 if as_shown else -page.get_rotation() % 360
    bitmap = page.render(scale, rotation, draw_annots=as_shown, rev_byteorder=True)
    with closing(bitmap):
        return np.array(bitmap.to_numpy()[:, :, :3])
