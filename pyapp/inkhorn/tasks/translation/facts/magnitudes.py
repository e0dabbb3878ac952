"""Words such as "million" after digits, in a language whose other number words are not known."""

import re
import unicodedata
from decimal import Decimal
from functools import cache

from inkhorn.languages.cldr import fold, magnitudes
from inkhorn.languages.language import Language
from inkhorn.languages.scripts import LETTER, is_joining

_LEAST_STEM = 5  # letters; a shorter word must stand as it is
_PART = re.compile(r" ?(\d{1,4})(?![.,]?\d)")


def magnitude_after(folded: str, end: int, language: Language) -> tuple[int, int]:
    """The factor of the words at this place, as of "mil milhões", and where they end."""
    pattern, factors = _magnitudes(language)
    scale = last = 1
    while (found := pattern.match(folded, end)) and (factor := factors[found.lastindex or 0]) > last:
        scale, last, end = scale * factor, factor, found.end()
    return scale, end


def sum_of_parts(folded: str, value: Decimal, end: int, language: Language) -> tuple[Decimal, int] | None:
    """The whole of "10万4500" or "1억 2천만", after its first digits. None if it has only one part."""
    total, group, room, parts = Decimal(0), Decimal(0), None, 0
    while True:
        scale, after = magnitude_after(folded, end, language)
        if parts == 0 and (scale == 1 or not is_joining(folded[after - 1])):
            return None
        if room is not None and scale < 10**4 and value * scale >= room:
            break
        if scale >= 10**4:
            total, group = total + group * _myriad(scale) + value * scale, Decimal(0)
        else:
            group += value * scale
        room, parts, done = scale, parts + 1, after
        following = _PART.match(folded, after) if scale > 1 else None
        if not following or (
            following[0][0] == " " and magnitude_after(folded, following.end(), language)[0] == 1
        ):
            break
        value, end = Decimal(following[1]), following.end()
    return (total + group, done) if parts > 1 else None


def _myriad(scale: int) -> int:
    """In "3천5백만", the 만 counts for the 3천 too."""
    return next(each for each in (10**12, 10**8, 10**4) if scale >= each)


@cache
def _magnitudes(language: Language) -> tuple[re.Pattern[str], list[int]]:
    known = {
        fold(form): factor
        for name, factor in {**magnitudes(language.code), **language.numbers.scales}.items()
        for form in (name, unicodedata.normalize("NFC", name), name.replace("\u09af\u09bc", "\u09df"))
    }
    forms = sorted(known, key=len, reverse=True)

    def inflected(form: str) -> str:
        if is_joining(form[0]):
            return re.escape(form)
        if len(form) < _LEAST_STEM:
            return rf"{re.escape(form)}(?!{LETTER})"
        return rf"{re.escape(form[:-1] if len(form) > _LEAST_STEM + 1 else form)}{LETTER}*"

    pattern = "|".join(f"({inflected(form)})" for form in forms) or "(?!)"
    others = "|".join(sorted(language.numbers.false_units)) or "(?!)"
    return re.compile(rf" ?(?!(?=[^a-z])(?:{others}))(?:{pattern})"), [1, *map(known.__getitem__, forms)]
