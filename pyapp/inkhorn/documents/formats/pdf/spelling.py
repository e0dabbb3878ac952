"""A page's characters. Where a font does not name its letters, its codes may still be those of Unicode."""

import sys
from collections import defaultdict
from statistics import mean

from pypdfium2 import raw

from inkhorn.documents.formats.pdf.pages import address

UNREADABLE = "\ufffd"
_PUNCTUATION = frozenset("–—‘’‚“”„•…‹›€")  # too high for the number of a glyph
_FEWEST_LETTERS = 10
_VOWEL_SHARE = 0.28, 0.6  # of the small letters; by chance it is a fifth
_LETTER_WIDTH = 0.53  # type sizes, on average


class Spelling:
    def __init__(self, text: object) -> None:
        indexes = range(raw.FPDFText_CountChars(text))
        codes = [raw.FPDFText_GetUnicode(text, index) for index in indexes]
        self.characters = "".join([chr(code) if code <= sys.maxunicode else UNREADABLE for code in codes])
        self.unknown: set[int] = set()  # indexes of characters
        self._sizes: dict[int, float] = {}  # by a font's address
        unnamed: dict[int, list[int]] = defaultdict(list)
        for index in indexes:
            character = self.characters[index]
            if character != " " and raw.FPDFText_HasUnicodeMapError(text, index):
                font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(text, index))
                unnamed[address(font)] += [index] * (character not in _PUNCTUATION)
        for font, own in unnamed.items():
            if _spells_words("".join(self.characters[index] for index in own)):
                self._sizes[font] = mean(_extent(text, index) for index in own) / _LETTER_WIDTH
            else:
                self.unknown.update(own)

    def size(self, font: int, stated: float) -> float:
        """Such a font is often made of bitmaps, and then its stated size can be anything."""
        measured = self._sizes.get(font, stated)
        return stated if not stated or 0.7 < measured / stated < 1.4 else measured


def _spells_words(characters: str) -> bool:
    small = [each for each in characters if "a" <= each <= "z"]
    if len(small) < _FEWEST_LETTERS or not characters.replace("\xa0", "").isprintable():
        return False
    is_mostly_small = 2 * len(small) > sum(not each.isdigit() for each in characters)
    return is_mostly_small and _VOWEL_SHARE[0] < mean(each in "aeiou" for each in small) < _VOWEL_SHARE[1]


def _extent(text: object, index: int) -> float:
    """Along its line."""
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    raw.FPDFText_GetLooseCharBox(text, index, box)
    raw.FPDFText_GetMatrix(text, index, matrix)
    return float(box.right - box.left if abs(matrix.a) > abs(matrix.b) else box.top - box.bottom)
