"""Units and currencies: which one stands beside a number, and whether a text has it at all."""

import re
from functools import cache

from inkhorn.languages.cldr import fold, vocabulary
from inkhorn.languages.language import Language

DURATIONS = ("second", "minute", "hour", "day", "week", "month", "year")
CURRENCIES = {"USD": "$", "EUR": "€", "GBP": "£"}
CURRENCY_CODES = "USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|BRL|MXN|ZAR"
# Written alike in most languages.
SYMBOLS = {
    **{
        "$": "USD",
        "us$": "USD",
        "usd": "USD",
        "€": "EUR",
        "eur": "EUR",
        "£": "GBP",
        "gbp": "GBP",
        "%": "percent",
    },
    **{"mm": "millimeter", "cm": "centimeter", "m": "meter", "km": "kilometer", "ft": "foot", "yd": "yard"},
    **{
        "mcg": "microgram",
        "µg": "microgram",
        "μg": "microgram",
        "mg": "milligram",
        "g": "gram",
        "kg": "kilogram",
    },
    **{"oz": "ounce", "lb": "pound", "lbs": "pound", "ml": "milliliter", "l": "liter", "ha": "hectare"},
    **{"km/h": "kilometer-per-hour", "mph": "mile-per-hour", "mi/h": "mile-per-hour"},
    **dict.fromkeys(("km/t", "km/u", "km/sa", "km/jam", "km/oră", "km/óra", "km/klst"), "kilometer-per-hour"),
    **{"m2": "square-meter", "km2": "square-kilometer", "m²": "square-meter", "km²": "square-kilometer"},
    **{"kph": "kilometer-per-hour", "mi": "mile", "sq mi": "square-mile", "mi²": "square-mile"},
    **{"°c": "celsius", "° c": "celsius", "°f": "fahrenheit", "° f": "fahrenheit"},
}
_CURRENCY_BEFORE = re.compile(r"(?:(?<![a-z])(?:us\$|usd|eur|gbp)|[$€£]) ?$")
_ENDS = re.compile(r"[^\W_]+|[%$€£]")
_LONGEST_NAME = 32


def currency_before(folded: str, start: int) -> tuple[str, int] | None:
    """The currency, and where it starts."""
    found = _CURRENCY_BEFORE.search(folded, max(0, start - 4), start)
    # In "5 € 20 times", the sign belongs to the number before.
    if not found or re.search(r"\d\s?$", folded[max(0, found.start() - 2) : found.start()]):
        return None
    return SYMBOLS[found[0].strip()], found.start()


def unit_after(folded: str, end: int, language: Language) -> tuple[str, int, int] | None:
    """The unit, and where its name starts and ends."""
    names = _unit_names(language)
    start = end + (folded[end : end + 1] in (" ", "-", "\xa0"))
    ends = [found.end() for found in _ENDS.finditer(folded, start, start + _LONGEST_NAME)][:5]
    for stop in reversed(ends):
        unit = names.get(folded[start:stop].replace("-", " "))
        is_in_word = stop - start == 1 and re.match(
            r"'|-[aei]\b|\.[a-z]\.", folded[stop : stop + 3]
        )  # "l'", "l-a"
        if unit and not is_in_word:
            return unit, start, stop
    if ends and folded[start : ends[0]] in language.numbers.unit_links:
        return unit_after(folded, ends[0] + folded.startswith("'", ends[0]), language)
    return None


def is_same_unit(source: str, target: str | None) -> bool:
    """The word for pounds is right for weight and money alike. The sign is not."""
    return source == target or (source, target) == ("GBP", "pound")


def mentions(folded: str, unit: str, language: Language) -> bool:
    return re.search(_mention(unit, language), folded.replace("-", " ")) is not None


def unit_name(unit: str, is_one: bool, language: Language) -> str | None:
    names = vocabulary(language.code).units.get(unit)
    return names[not is_one] if names else "%" if unit == "percent" else None


@cache
def _mention(unit: str, language: Language) -> str:
    patterns = [
        re.escape(name) if len(name) > 3 or not name.isalpha() else rf"(?<![^\W\d]){name}(?![\w'])"
        for name, named in _unit_names(language).items()
        if named == unit
    ]
    return "|".join([*patterns, language.numbers.unit_stems.get(unit, "(?!)")])


@cache
def _unit_names(language: Language) -> dict[str, str]:
    names = {fold(name): unit for unit, forms in vocabulary(language.code).units.items() for name in forms}
    names |= {name: unit for unit, forms in language.numbers.units.items() for name in forms.split("|")}
    names = {name.replace("-", " "): unit for name, unit in names.items()} | SYMBOLS
    return {name: unit for name, unit in names.items() if name not in language.numbers.false_units}
