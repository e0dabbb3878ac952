"""The open fonts in which a translation is set, and which of them stands in for a font of the original."""

import ctypes
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import resources
from itertools import groupby
from typing import Any, Literal, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from inkhorn.errors import DocumentError

Family = Literal["sans", "serif", "mono"]

_FILES: dict[Family, tuple[str, str]] = {
    "sans": ("fontpkg_fira_sans", "FiraSans-{}.ttf"),
    "serif": ("fontpkg_pt_serif", "PT_Serif-Web-{}.ttf"),
    "mono": ("fontpkg_ibm_plex_mono", "IBMPlexMono-{}.ttf"),
}
_MONO = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|code|^(cm|sf|ec)\w?tt|nimbusmon|txtt")
_SANS = re.compile(r"sans|arial|helvet|gothic|grotes|calibri|carlito|verdana|tahoma|segoe|^(cm|sf)s[sx]|sanl")
_SERIF = re.compile(
    r"serif|times|roman|georgia|garamond|cambria|caladea|palat|pallad|minion|book(man| ?antiqua)|century"
    r"|baskerv|caslon|charter|libertin|utopia|tinos|nimbusrom|termes|pagella|constantia|^(cm|sf|ec)[rbtcs]"
)
_BOLD = re.compile(
    r"bold|black|heavy|demi|-medi(?!um)|-(bd|blk|hv|smbd)|(neue|roboto).*-(medium|md)|^(cm|sf|ec)(bx|b\d|ssbx|sx)"
)
_ITALIC = re.compile(r"ital|obli|slant|-(bold|semibold|bd|lt|md)?it$|^(cm|sf|ec)(bx)?(ti|sl)")
_FIXED_PITCH_FLAG, _SERIF_FLAG, _ITALIC_FLAG, _BOLD_FLAG = 1, 2, 1 << 6, 1 << 18


class Face(NamedTuple):
    family: Family
    is_bold: bool
    is_italic: bool


def face_of(font: Any, name: str) -> Face:
    """The name counts first, since producers set the flags carelessly."""
    name, flags = name.rpartition("+")[2].lower(), max(0, raw.FPDFFont_GetFlags(font))
    family: Family = "sans"
    if _MONO.search(name) or (flags & _FIXED_PITCH_FLAG and _has_even_widths(font)):
        family = "mono"
    elif not _SANS.search(name) and (_SERIF.search(name) or flags & _SERIF_FLAG):
        family = "serif"
    return Face(
        family,
        bool(_BOLD.search(name) or flags & _BOLD_FLAG),
        bool(_ITALIC.search(name) or flags & _ITALIC_FLAG),
    )


def _has_even_widths(font: Any) -> bool:
    """A letter that the font lacks may give a second width."""
    width, widths = ctypes.c_float(), set()
    for letter in "eimnrstwEIMT.,1":
        raw.FPDFFont_GetGlyphWidth(font, ord(letter), 1, width)
        widths.add(round(width.value, 2))
    return len(widths) <= 2


def _font_file(face: Face) -> bytes:
    package, pattern = _FILES[face.family]
    style = "Bold" * face.is_bold + "Italic" * face.is_italic or "Regular"
    return (resources.files(package) / "files" / pattern.format(style)).read_bytes()


@cache
def _characters(face: Face) -> frozenset[str]:
    """What the font's character map lists. PDFium would draw an empty box for the rest, and not say so."""
    font = _font_file(face)
    (table,) = struct.unpack_from(">I", font, font.index(b"cmap") + 8)
    (count,) = struct.unpack_from(">H", font, table + 2)
    maps = [struct.unpack_from(">HHI", font, table + 4 + 8 * index) for index in range(count)]
    start = table + next(offset for platform, encoding, offset in maps if (platform, encoding) == (3, 1))
    ranges = struct.unpack_from(">H", font, start + 6)[0] // 2
    lasts = struct.unpack_from(f">{ranges}H", font, start + 14)
    firsts = struct.unpack_from(f">{ranges}H", font, start + 16 + 2 * ranges)
    spans = zip(firsts[:-1], lasts[:-1], strict=True)
    return frozenset(chr(code) for first, last in spans for code in range(max(first, 32), last + 1))


@cache
def face_with(character: str, wanted: Face) -> Face | None:
    """The face itself, or else one of another family that has the character."""
    faces = (wanted._replace(family=family) for family in (wanted.family, *_FILES))
    return next((face for face in faces if character in _characters(face)), None)


def can_write(text: str, face: Face) -> bool:
    return _characters(face).issuperset(text) or all(face_with(character, face) for character in set(text))


def parts_by_face(text: str, wanted: Face) -> Iterator[tuple[Face, str]]:
    if _characters(wanted).issuperset(text):
        yield wanted, text
        return
    for face, characters in groupby(text, lambda character: face_with(character, wanted) or wanted):
        yield face, "".join(characters)


class Fonts:
    """The fonts of one PDF. Each is embedded when it is first used."""

    def __init__(self, pdf: pdfium.PdfDocument) -> None:
        self._pdf = pdf
        self._handles: dict[Face, Any] = {}
        self._widths: dict[Face, dict[str, float]] = defaultdict(dict)

    def handle(self, face: Face) -> Any:
        if face not in self._handles:
            data = _font_file(face)
            buffer = (ctypes.c_uint8 * len(data)).from_buffer_copy(data)
            font = raw.FPDFText_LoadFont(self._pdf, buffer, len(data), raw.FPDF_FONT_TRUETYPE, True)
            if not font:
                raise DocumentError("A font could not be put into the PDF. Save the translation as text.")
            self._handles[face] = font
        return self._handles[face]

    def width(self, text: str, face: Face) -> float:
        """At size 1."""
        widths = self._widths[face]
        for character in set(text).difference(widths):
            width, font = ctypes.c_float(), self.handle(face_with(character, face) or face)
            raw.FPDFFont_GetGlyphWidth(font, ord(character), 1, width)
            widths[character] = width.value
        return sum(map(widths.__getitem__, text))

    def close(self) -> None:
        while self._handles:
            raw.FPDFFont_Close(self._handles.popitem()[1])
