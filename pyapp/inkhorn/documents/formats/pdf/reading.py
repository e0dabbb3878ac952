"""Read one page: its text as runs of letters, its rules and links, and what on it cannot be read."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import compress, pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from inkhorn.documents.formats.pdf.covered import are_covered, overlaid_texts
from inkhorn.documents.formats.pdf.fonts import Face, face_of
from inkhorn.documents.formats.pdf.geometry import Bounds, Box, bounds_of, box_of, turned
from inkhorn.documents.formats.pdf.pages import (
    Key,
    PageObject,
    address,
    annotations,
    matrix_of,
    page_objects,
)
from inkhorn.documents.formats.pdf.spelling import UNREADABLE, Spelling

ASCENT, DESCENT = 0.78, 0.22  # of the type size
_FORMULA_FONT = re.compile(
    r"(?i)math|symbol|dings|dingbat|(^|\+)(cm(mi|b?sy|ex)|ms[ab]m|eu[fs]m|rsfs|r?[tp]x(mi|sy|ex))"
)
_LINE_END_HYPHENS = "\x02\xad\ufffe"
_SPACES = frozenset("\t\n\r \xa0").union(map(chr, range(0x2000, 0x200C)))
_PLAIN_WORD_OR_CHARACTER = re.compile(r"[A-Za-zÀ-ÖØ-öø-ſΑ-ΡΣ-ώЀ-џ]+|.", re.DOTALL)
_WORD_GAP = 0.17  # of the type size
_PICTURE_SHARE = 0.04  # of the page; a smaller picture is taken for a logo or an icon
_SCAN_SHARE = 0.6
_STRAY_CHARACTERS = 20


class Style(NamedTuple):
    face: Face
    size: float
    color: tuple[int, ...]  # red, green, blue and alpha
    is_hidden: bool  # as the recognised text behind a scan is
    is_underlined: bool = False
    is_struck: bool = False
    link: tuple[int, int] | None = None  # the page's number and the annotation's index


@dataclass(slots=True)
class Run:
    """Characters of one text object, or of one word, with no space between them."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    key: Key
    is_formula: bool
    follows_space: bool
    sag: float = 0  # how far below its line's baseline it is, on a page that was scanned askew

    @property
    def box(self) -> Box:
        size = self.style.size
        return Box(self.left, self.baseline - ASCENT * size, self.right, self.baseline + DESCENT * size)


@dataclass
class PageContent:
    number: int
    bounds: Bounds
    runs: dict[int, list[Run]] = field(default_factory=dict)  # by turn, in the order drawn
    # Of each object, in the order drawn. The letters of a word that is drawn singly all have its first's.
    keys: list[Key] = field(default_factory=list)
    paths: list[Key] = field(default_factory=list)
    links: dict[int, Bounds] = field(default_factory=dict)
    fields: list[Bounds] = field(default_factory=list)  # of a form to fill in
    unread: list[Key] = field(default_factory=list)  # text objects without characters of their own
    omissions: list[str] = field(default_factory=list)
    is_scan: bool = False  # with recognised text behind it


class _Source(NamedTuple):
    """What the characters of a text object share."""

    style: Style
    key: Key
    turn: int | None  # None if it is slanted or mirrored
    is_formula: bool


def read_page(page: pdfium.PdfPage, number: int) -> PageContent:
    content, objects = PageContent(number, page.get_bbox()), page_objects(page)
    content.keys = [each.key for each in objects]
    content.paths = [each.key for each in objects if each.kind == raw.FPDF_PAGEOBJ_PATH]
    with closing(page.get_textpage()) as text:
        _read_runs(text.raw, objects, content)
    _hide_covered(page, objects, content)
    _note_pictures(objects, content)
    _read_annotations(page, content)
    return content


def _read_runs(text: object, objects: list[PageObject], content: PageContent) -> None:
    spelling = Spelling(text)
    sources = _Sources(spelling, objects, content.keys)
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    page_left, page_bottom, page_right, page_top = content.bounds
    run: Run | None = None
    follows_space, slanted, unreadable = False, 0, 0
    for first, last, owner, letters in _stretches(text, spelling, sources):
        if letters in _SPACES:
            # PDFium guesses at line ends, also before a raised letter. The distance decides there.
            run, follows_space = None, follows_space or letters not in "\r\n"
            continue
        if not (source := sources.of(owner)):
            continue
        raw.FPDFText_GetCharOrigin(text, first, x, y)
        if not (page_left - 5 <= x.value <= page_right and page_bottom - 5 <= y.value <= page_top):
            continue
        if (turn := source.turn) is None:
            slanted += len(letters)
            continue
        raw.FPDFText_GetLooseCharBox(text, last, box)
        left, baseline = turned(x.value, y.value, turn)
        right = (box.right, box.top, -box.left, -box.bottom)[turn]
        unreadable += letters == UNREADABLE and not source.is_formula
        if run and run.key is source.key and left - run.right < _WORD_GAP * 2 * source.style.size:
            run.text += letters
            run.right = max(run.right, right)
        else:
            run = Run(
                letters, left, right, baseline, source.style, source.key, source.is_formula, follows_space
            )
            content.runs.setdefault(turn, []).append(run)
        follows_space = False
    content.unread = [content.keys[place] for place in sources.unread.values()]
    if slanted:
        content.omissions.append("text that is slanted or mirrored.")
    if unreadable > _STRAY_CHARACTERS or unreadable > sum(map(len, content.runs.values())):
        content.omissions.append("text in a font that does not say which letters it draws.")


def _stretches(text: object, spelling: Spelling, sources: "_Sources") -> Iterator[tuple[int, int, int, str]]:
    """The indexes of the first and last character, their text object's address, and what they spell.

    Asking PDFium about a character is most of the cost of reading, so a plain word is asked about as one.
    """

    def owner(index: int) -> int:
        return address(raw.FPDFText_GetTextObject(text, index))

    characters, unknown = spelling.characters, spelling.unknown
    for found in _PLAIN_WORD_OR_CHARACTER.finditer(characters):
        indexes, letters = range(*found.span()), found[0]
        first, last = indexes[0], indexes[-1]
        if letters in _SPACES:
            yield first, last, 0, letters
        elif first == last and letters.isascii() and letters.isalpha() and first not in unknown:
            yield first, last, owner(first), letters
        elif (
            first < last
            and unknown.isdisjoint(indexes)
            and ((own := owner(first)) == (end := owner(last)) or sources.join(own, end, len(letters)))
        ):
            yield first, last, own, letters
        else:
            for index in indexes:
                yield index, index, owner(index), _character(characters[index], index in unknown)


def is_spaced(before: Run, run: Run) -> bool:
    return run.follows_space or run.left - before.right > _WORD_GAP * max(run.style.size, before.style.size)


def _character(character: str, is_unmapped: bool) -> str:
    if character in _LINE_END_HYPHENS:
        return "-"
    if is_unmapped or unicodedata.category(character) in ("Cc", "Cs", "Co", "Cn"):
        return UNREADABLE
    is_ligature = "\ufb00" <= character <= "\ufb06"
    return unicodedata.normalize("NFKC", character) if is_ligature else character


class _Sources:
    """Some producers draw each letter as an object of its own, so like ones share their style."""

    def __init__(self, spelling: Spelling, objects: list[PageObject], keys: list[Key]) -> None:
        self._spelling, self._objects, self._keys = spelling, objects, keys
        self.unread = {
            address(each.handle): place
            for place, each in enumerate(objects)
            if each.kind == raw.FPDF_PAGEOBJ_TEXT
        }
        self._read: dict[int, _Source] = {}
        self._known: dict[tuple[object, ...], tuple[Style, int | None, bool]] = {}
        self._matrix, self._size = raw.FS_MATRIX(), ctypes.c_float()
        self._channels = [ctypes.c_uint() for _ in range(4)]

    def of(self, owner: int) -> _Source | None:
        if owner in self.unread:
            self._read[owner] = self._source(self._objects[self.unread.pop(owner)])
        return self._read.get(owner)

    def join(self, first: int, last: int, count: int) -> bool:
        """Take a word's objects for one, if each draws one of its letters, and they are alike and level."""
        start = self.unread.get(first)
        if start is None or self.unread.get(last) != start + count - 1:
            return False
        letters = self._objects[start : start + count]
        owners = [address(each.handle) for each in letters]
        one, level = self._source(letters[0]), self._matrix.f
        if one.turn != 0 or one.is_formula or not all(map(self.unread.__contains__, owners)):
            return False
        if self._source(letters[-1]) != one._replace(key=letters[-1].key) or self._matrix.f != level:
            return False
        if any(after.bounds[0] - each.bounds[2] > one.style.size / 2 for each, after in pairwise(letters)):
            return False
        for owner in owners:
            del self.unread[owner]
            self._read[owner] = one
        self._keys[start : start + count] = [one.key] * count
        return True

    def _source(self, text: PageObject) -> _Source:
        handle, (red, green, blue, alpha) = text.handle, self._channels
        raw.FPDFPageObj_GetMatrix(handle, self._matrix)
        raw.FPDFTextObj_GetFontSize(handle, self._size)
        font, mode = raw.FPDFTextObj_GetFont(handle), raw.FPDFTextObj_GetTextRenderMode(handle)
        is_outline = mode == raw.FPDF_TEXTRENDERMODE_STROKE
        get_color = raw.FPDFPageObj_GetStrokeColor if is_outline else raw.FPDFPageObj_GetFillColor
        has_color = get_color(handle, red, green, blue, alpha)
        color = (red.value, green.value, blue.value, alpha.value) if has_color else (0, 0, 0, 255)
        matrix = matrix_of(handle, text.to_page) if text.to_page else self._matrix
        shape, size = (matrix.a, matrix.b, matrix.c, matrix.d), self._size.value
        if (traits := (address(font), mode, color, shape, size)) not in self._known:
            self._known[traits] = self._describe(font, mode, color, [each * size for each in shape])
        style, turn, is_formula = self._known[traits]
        return _Source(style, text.key, turn, is_formula)

    def _describe(
        self, font: Any, mode: int, color: tuple[int, ...], shape: list[float]
    ) -> tuple[Style, int | None, bool]:
        a, b, c, d = shape
        quarters, height = math.atan2(b, a) / (math.pi / 2), (a * d - b * c) / (math.hypot(a, b) or 1)
        turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.02 and height > 0 else None

        buffer = ctypes.create_string_buffer(256)
        raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
        name = buffer.value.decode("latin-1")
        face = face_of(font, name)
        is_sheared = abs(a * c + b * d) > 0.1 * abs(a * d - b * c)
        is_thickened = mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        face = Face(face.family, face.is_bold or is_thickened, face.is_italic or is_sheared)

        size = max(round(self._spelling.size(address(font), height), 1), 0.1)
        is_hidden = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or not color[3]
        return Style(face, size, color, is_hidden), turn, bool(_FORMULA_FONT.search(name))


def _hide_covered(page: pdfium.PdfPage, objects: list[PageObject], content: PageContent) -> None:
    overlaid = overlaid_texts(objects)
    keys = {key for each, key in zip(objects, content.keys, strict=True) if overlaid and each.key in overlaid}
    runs = [(run, turn) for turn, own in content.runs.items() for run in own if run.key in keys]
    if runs := [(run, turn) for run, turn in runs if not run.style.is_hidden]:
        texts, words = (
            [each for each, key in zip(objects, content.keys, strict=True) if key in keys],
            [bounds_of(run.box, turn) for run, turn in runs],
        )
        for run, _ in compress(runs, are_covered(page, texts, words)):
            run.style = run.style._replace(is_hidden=True)


def _note_pictures(objects: list[PageObject], content: PageContent) -> None:
    page = box_of(content.bounds, 0)
    pictures = [box_of(each.bounds, 0) for each in objects if each.kind == raw.FPDF_PAGEOBJ_IMAGE]
    share = sum(each.width * each.height for each in pictures) / max(page.width * page.height, 1)
    runs = [run for own in content.runs.values() for run in own]
    if not runs and (pictures or content.paths) and not content.omissions:
        content.omissions.append("this page has no text to read. It is a scan or a picture.")
    elif share > _SCAN_SHARE and 2 * sum(run.style.is_hidden for run in runs) > len(runs):
        content.is_scan = True
        content.omissions.append("whatever text recognition missed, since this page is a scan.")
    elif share > _PICTURE_SHARE:
        content.omissions.append("any text inside the pictures on this page.")


def _read_annotations(page: pdfium.PdfPage, content: PageContent) -> None:
    rect, reasons = raw.FS_RECTF(), set()
    for index, annotation in annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFAnnot_GetRect(annotation, rect)
        bounds = rect.left, rect.bottom, rect.right, rect.top
        if kind == raw.FPDF_ANNOT_LINK:
            content.links[index] = bounds
        elif kind == raw.FPDF_ANNOT_WIDGET:
            content.fields.append(bounds)
            reasons.add("the text in form fields.")
        elif kind != raw.FPDF_ANNOT_POPUP:
            reasons.add("comments, stamps and highlights, which also stay where they were.")
    content.omissions += sorted(reasons)
