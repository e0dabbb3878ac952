"""Numbers in digits, as each language writes them."""

import re
from decimal import Decimal
from functools import cache

from inkhorn.languages.cldr import fold, notation, vocabulary
from inkhorn.languages.language import Language
from inkhorn.languages.scripts import ascii_digits

MOST_DIGITS = 24  # of a quantity
DIGITS = re.compile(r"(?<![X\d])(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d))+|\d+)(?:[.,:/]\d+)*")
_UNSPACED_DIGITS = re.compile(r"(?:(?<![^\s($£€])\.)?\d+(?:[.,:/]\d+)*")
_SWISS = re.compile(r"[1-9]\d{0,2}(?:'\d{3})+\.\d+")


def digits_pattern(language: Language) -> re.Pattern[str]:
    """Where commas part the thousands, a space parts two numbers."""
    known = notation(language.code)
    return _UNSPACED_DIGITS if known and known.group == "," else DIGITS


def read_quantity(written: str, language: Language) -> Decimal | None:
    """None for digits that are no quantity in this language, such as 1.2.3 or 007."""
    known, written = notation(language.code), fold(written)
    if len(written) <= MOST_DIGITS and _SWISS.fullmatch(written):
        return Decimal(written.replace("'", ""))
    if len(written) > MOST_DIGITS or not _quantity(language).fullmatch(written):
        return None
    parts = written.split(known.decimal) if known else [written]
    return Decimal(".".join(re.sub(r"\D", "", part) for part in parts))


def write_quantity(value: Decimal, language: Language, *, is_grouped: bool) -> str:
    """With as many decimals as the value has: 12.40 stays 12,40."""
    written, known = f"{value:{',' * is_grouped}f}", notation(language.code)
    return written.translate({ord(","): known.group, ord("."): known.decimal}) if known else written


def convert_quantity(written: str, source: Language, target: Language) -> str:
    """Digits that are no quantity, or that have no separator, stay as they are."""
    value, ours = read_quantity(written, source), notation(source.code)
    if value is None or written.isdigit() or not (ours and notation(target.code)):
        return ascii_digits(written)
    return write_quantity(value, target, is_grouped=not fold(written).replace(ours.decimal, "").isdigit())


def scale_word(scale: int, is_one: bool, language: Language) -> str | None:
    forms = [form for form, value in vocabulary(language.code).scales.items() if value == scale]
    return forms[0 if is_one else -1] if forms else None


@cache
def _quantity(language: Language) -> re.Pattern[str]:
    if not (known := notation(language.code)):
        return re.compile(r"\d+")
    # Beside a decimal comma, a dot parts thousands even where a space is the rule.
    group, decimal = "[,' ]" if known.decimal == "." else "[.' ]", re.escape(known.decimal)
    lakhs = r"(?:,\d\d)*" * (known.group == ",")
    whole = rf"(?!0)\d{{1,3}}{lakhs}(?:{group}\d{{3}})+|(?!0\d\d)\d+"
    return re.compile(rf"(?:{whole})(?:{decimal}\d+)?|{decimal}\d+")
