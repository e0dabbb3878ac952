"""What the Unicode CLDR knows of a language, as Babel and unicode-rbnf give it.

Babel has 11 MB, so a site ships `extract()` as a file beside this one, in place of the two libraries.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from inkhorn.languages.codes import DETECTABLE
from inkhorn.languages.scripts import ascii_digits
from inkhorn.languages.tables import LANGUAGES

EXTRACT = Path(__file__).with_name("cldr.json")
_UNITS = {
    "length": "millimeter centimeter meter kilometer inch foot yard mile furlong",
    "area": "square-meter square-kilometer square-foot square-mile hectare acre",
    "mass": "microgram milligram gram kilogram ounce pound stone",
    "volume": "milliliter liter teaspoon tablespoon pint gallon",
    "speed": "kilometer-per-hour mile-per-hour",
    "temperature": "celsius fahrenheit",
    "duration": "second minute hour day week month year",
}
_CURRENCIES = ("USD", "EUR", "GBP")
_SCALES = (100, 10**3, 10**6, 10**9, 10**12)
_NOTHING: Mapping[str, Any] = MappingProxyType({})
_PLAIN_FORMS = str.maketrans("şţ’\xa0\u202f\u2009٫٬％٪", "șț'   .,%%")
_WIDE_SEPARATOR = re.compile(r"(?<=\d)(?:[．：ঃ](?=\d)|[，،](?=\d{3}(?!\d)))")
_SHORT_SCALE = re.compile(r"(?!mil$).{3,}")  # "mil" is miles too
_SEPARATORS = {"．": ".", "ঃ": ":", "：": ":", "，": ",", "،": ","}


class Notation(NamedTuple):
    decimal: str
    group: str
    date: str  # with {d}, {m} and {y}
    is_currency_first: bool


class Lexicon(NamedTuple):
    """Number words have spaces in the place of hyphens."""

    cardinals: Mapping[str, int] = _NOTHING
    ordinals: Mapping[str, int] = _NOTHING
    scales: Mapping[str, int] = _NOTHING  # "hundred", "millions"; the plural comes last
    weekdays: Sequence[Sequence[str]] = ()  # each in full, and short
    months: Sequence[Sequence[str]] = ()
    units: Mapping[str, Sequence[str]] = _NOTHING  # each in the singular and the plural


def fold(text: str) -> str:
    """Lower case of the same length, with one form for letters, digits and spaces that have several."""
    if text.isascii():
        return text.lower()
    text = ascii_digits(text.replace("İ", "I").lower().translate(_PLAIN_FORMS))
    return _WIDE_SEPARATOR.sub(lambda found: _SEPARATORS[found[0]], text)


@cache
def notation(code: str) -> Notation | None:
    if not EXTRACT.is_file():
        return _read_notation(code)
    found = _extracted()["notations"].get(code)
    return Notation(*found) if found else None


@cache
def vocabulary(code: str) -> Lexicon:
    """Empty without a table: CLDR does not say how a language inflects these words."""
    if code not in LANGUAGES:
        return Lexicon()
    return Lexicon(*_extracted()["vocabularies"][code]) if EXTRACT.is_file() else _read_vocabulary(code)


@cache
def magnitudes(code: str) -> Mapping[str, int]:
    """The words that follow digits in "2 million", also of a language without a table."""
    return _extracted()["magnitudes"].get(code, {}) if EXTRACT.is_file() else _read_magnitudes(code)


def extract() -> bytes:
    from babel.localedata import locale_identifiers

    notations = {
        code: found for code in sorted({"tl", *locale_identifiers()}) if (found := _read_notation(code))
    }
    vocabularies = {code: _read_vocabulary(code) for code in LANGUAGES}
    scales = {code: _read_magnitudes(code) for code in DETECTABLE if code not in LANGUAGES}
    tables = {"notations": notations, "vocabularies": vocabularies, "magnitudes": scales}
    return json.dumps(tables, ensure_ascii=False).encode()


@cache
def _extracted() -> Any:
    return json.loads(EXTRACT.read_bytes())


def _locale(code: str) -> Any:
    from babel import Locale, localedata

    name = "fil" if code == "tl" else code
    return Locale(name) if len(code) == 2 and code.isalpha() and localedata.exists(name) else None


def _read_magnitudes(code: str) -> dict[str, int]:
    found: dict[str, int] = {}
    if code not in DETECTABLE or not (locale := _locale(code)):
        return found
    for length in ("short", "long"):
        for patterns in locale.compact_decimal_formats[length].values():
            for size, pattern in patterns.items():
                form = re.fullmatch(r"\u200f?(0+)\s?([^0]+?)(?:'\.')?\u200f?", pattern.pattern)
                if form and int(size) <= 10**9 and (length == "long" or _SHORT_SCALE.fullmatch(form[2])):
                    found[form[2]] = int(size) // 10 ** (len(form[1]) - 1)
    return found


def _read_notation(code: str) -> Notation | None:
    from babel import numbers

    if not (locale := _locale(code)):
        return None
    fields = {"d": "{d:02}", "M": "{m:02}", "y": "{y}"}
    date = re.sub(r"([dMy])\1*", lambda found: fields[found[1]], locale.date_formats["short"].pattern)
    # Many fonts, and subtitle players, lack the narrow space.
    group = numbers.get_group_symbol(locale).replace("\u202f", "\xa0")
    is_currency_first = locale.currency_formats["standard"].pattern.startswith("¤")
    return Notation(numbers.get_decimal_symbol(locale), group, date, is_currency_first)


def _read_vocabulary(code: str) -> Lexicon:
    from babel import Locale, numbers, units
    from unicode_rbnf import RbnfEngine

    locale, engine = Locale(code), RbnfEngine.for_language(code)

    def spell(kind: str, values: Iterable[int]) -> dict[str, int]:
        rulesets = [
            name for name in engine.rulesets if re.match(f"spellout-({kind})(?!.*(year|verbose))", name)
        ]
        return {
            form.replace("-", " "): value
            for value in (values if rulesets else ())
            for form in engine.format_number(value, ruleset_names=rulesets).text_by_ruleset.values()
        }

    def unit_name(unit: str, count: int) -> str:
        return " ".join(units.format_unit(count, unit, "long", locale=locale).replace(str(count), "").split())

    cardinals = spell("numbering|cardinal", [*range(100), *range(200, 1000, 100)])
    counts = "|".join(sorted((form for form, value in cardinals.items() if value in (1, 2)), key=len)[::-1])
    scales = {
        re.sub(rf"^(?:{counts}|\w(?= )) ?", "", form): scale
        for scale in _SCALES
        for form in spell("numbering", [scale, 2 * scale])
    }
    names = {
        unit: [unit_name(f"{kind}-{unit}", count) for count in (1, 2)]
        for kind, listed in _UNITS.items()
        for unit in listed.split()
    }
    names |= {each: [numbers.get_currency_name(each, n, locale) for n in (1, 2)] for each in _CURRENCIES}
    days, months = locale.days["format"], locale.months["format"]
    return Lexicon(
        # Hundreds in two words are read by their scale word.
        {form: value for form, value in cardinals.items() if value < 100 or " " not in form},
        spell("ordinal", range(1, 100)),
        scales,
        [(days["wide"][day], days["abbreviated"][day]) for day in range(7)],
        [(months["wide"][month], months["abbreviated"][month]) for month in range(1, 13)],
        names,
    )
