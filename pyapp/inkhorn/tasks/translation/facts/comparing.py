"""Which facts a translation has lost, changed or made up."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from inkhorn.languages.cldr import fold, vocabulary
from inkhorn.languages.codes import script
from inkhorn.languages.language import Language
from inkhorn.tasks.translation.facts.fact import Fact, Meaning, numbers
from inkhorn.tasks.translation.facts.ratios import convert_ratio
from inkhorn.tasks.translation.facts.reading import read_facts
from inkhorn.tasks.translation.facts.units import DURATIONS, is_same_unit, mentions

_LARGEST_SPELLED = 20  # in a language whose number words are not known
_NEGATIVE = re.compile(r"(?<![^\s(])(?<!\d )[-−][$£€]?\d")
_MINUS = re.compile(r"(?<!\w)[-−–] ?[$£€]?\d")
_CURRENCY_NAMES = {"USD": "dollars", "EUR": "euros", "GBP": "pounds"}
_KINDS = {"number": "the number", "time": "the time", "date": "the date", "name": "the name"}


class Mismatch(NamedTuple):
    reason: str
    fact: Fact | None = None  # the source's, if one of its facts was not carried


def compare_facts(sentence: str, translation: str, source: Language, target: Language) -> Iterator[Mismatch]:
    ours, theirs = read_facts(sentence, source), read_facts(translation, target)
    for fact in ours:
        if not (fact.is_firm or _is_replaced_period(fact, ours, theirs)):
            continue
        shown = sentence[slice(*fact.span)]
        if not _is_carried(fact, shown, theirs, translation, source, target):
            named = f"{_KINDS.get(fact.kind, '')} “{shown}”".lstrip()
            yield Mismatch(f"{named} is missing from the translation, or has changed", fact)
        elif fact.unit and _has_words(target) and not _has_unit(fact, theirs, translation, target):
            yield Mismatch(f"the unit of “{shown}” is missing from the translation, or has changed", fact)
    if _has_words(source) and theirs:
        yield from _made_up(ours, theirs, sentence, translation, source)
    minus = target.numbers.minus
    if _NEGATIVE.search(sentence) and not (
        _MINUS.search(translation) or (minus and minus in translation.lower())
    ):
        negative = (fact for fact in ours if _NEGATIVE.match(sentence, fact.span[0]))
        yield Mismatch("a minus sign is missing from the translation", next(negative, None))


def _is_replaced_period(fact: Fact, ours: Sequence[Fact], theirs: Sequence[Fact]) -> bool:
    """The "monatlich" of "monatlich 50 €" may be left to the context, but must not become "a week"."""
    periods = {each.value for each in ours if each.kind == "period"}
    return fact.kind == "period" and any(
        each.kind == "period" and each.value not in periods for each in theirs
    )


def _has_words(language: Language) -> bool:
    return bool(vocabulary(language.code).cardinals)


def _is_carried(
    fact: Fact, shown: str, theirs: Sequence[Fact], translation: str, source: Language, target: Language
) -> bool:
    if fact.kind == "name":
        is_recased = not shown.istitle() and shown.lower() in translation.lower()  # "Paypal"
        return shown in translation or is_recased or not _has_words(target)  # which may have another script
    if fact.kind == "code":
        is_time = any(("time", each.value) in fact.other_meanings for each in theirs if each.kind == "time")
        is_number = not _has_words(source) and any(fact.quantity == each.value for each in theirs)
        return is_time or is_number or re.search(_spellings(shown, target), fold(translation)) is not None
    if fact.kind == "ratio":
        spelled_out = {(each.kind, each.value) for each in theirs}  # "1 in 10,000"
        return (
            ("ratio", fact.value) in spelled_out
            or spelled_out.issuperset(fact.other_meanings)
            or fold(convert_ratio(shown, source, target)) in fold(translation)
        )
    if fact.kind == "date":
        return _has_date(fact, theirs, target)
    if any(
        (fact.kind, fact.value) in each.meanings or (each.kind, each.value) in fact.meanings
        for each in theirs
    ):
        return True
    if not _has_words(target):
        is_small = isinstance(fact.value, Decimal) and fact.value <= _LARGEST_SPELLED and fact.value % 1 == 0
        return (
            is_small
            or fact.is_decade
            or fact.scale > 1
            or fact.kind in ("weekday", "month", "period")
            or not (fact.plain or re.search(r"\d", shown))
        )
    # Beside digits, a month is part of a date.
    copied = rf"(?<!\d )(?<!\d\. ){re.escape(shown)}(?! \d)" if fact.kind == "month" else re.escape(shown)
    if re.search(rf"(?<!\w){copied}(?!\w)", translation) and not re.search(r"\d", shown):
        return True  # copied as part of a name, as in "Sunday Times" or "Formula One"
    if fact.kind == "period":
        return mentions(fold(translation), str(fact.value), target)
    if _is_in_compound(fact, translation, target):
        return True
    return fact.is_ordinal and not vocabulary(target.code).ordinals and not shown[0].isdigit()


def _is_in_compound(fact: Fact, text: str, language: Language) -> bool:
    """As a day is in "Montagabend"."""
    known = vocabulary(language.code)
    names = {"weekday": known.weekdays, "month": known.months}.get(fact.kind)
    name = fold(names[int(str(fact.value))][0]) if names else ""
    return len(name) > 4 and name in fold(text)


def _spellings(code: str, target: Language) -> str:
    """A pattern for the ways in which a translation may write it, and it stays the same."""
    spelling = re.escape(code := fold(code))
    if re.fullmatch(r"[a-z]{4,}-\d{1,2}", code) and script(target.code) != "Latn":
        spelling = code.partition("-")[2]  # "COVID-19" is a word, and is written in the target's letters
    elif code[0].isalpha():
        spelling = re.sub(r"\\?-|(?<=[a-z])(?=\d)|(?<=\d)(?=[a-z])", "[- ]?", spelling)
    elif re.fullmatch(r"\d+:\d", code):  # a score
        spelling = code.replace(":", "(?:[-–:]| to )")
    return rf"(?<!\d){spelling}(?!\d)"


def _has_date(date: Fact, theirs: Sequence[Fact], target: Language) -> bool:
    """In digits whose order a reader can tell, or with the name of its month."""
    assert isinstance(date.value, tuple)
    year, month, day = date.value
    if any(each.value == date.value for each in theirs):
        return True
    # "31.03.26" could be a version too, but can be no other date.
    others = [
        each for each in theirs if each.kind != "date" and (each.kind != "code" or day > 12 or day == month)
    ]
    found = {meaning for each in others for meaning in each.meanings}
    has_month = ("month", month - 1) in found or not _has_words(target)
    return has_month and found.issuperset(numbers(day, *filter(None, [year])))


def _has_unit(fact: Fact, theirs: Sequence[Fact], translation: str, target: Language) -> bool:
    assert fact.unit is not None
    alike = [each for each in theirs if each.kind == "number" and is_same_unit(fact.unit, each.unit)]
    if any(each.value == fact.value for each in alike):
        return True
    units = [
        each.unit for each in theirs if each.kind == "number" and each.value == fact.value and each.is_firm
    ]
    if (units and all(units)) or (alike and fact.unit == "times"):
        return False
    return mentions(fold(translation), fact.unit, target)


def _made_up(
    ours: Sequence[Fact], theirs: Sequence[Fact], sentence: str, translation: str, source: Language
) -> Iterator[Mismatch]:
    meant = {meaning for fact in ours for meaning in fact.meanings}
    for fact in theirs:
        shown = translation[slice(*fact.span)]
        if not fact.is_firm or fact.kind in ("name", "period"):
            continue
        if fact.is_ordinal and shown[0].isalpha() and not vocabulary(source.code).ordinals:
            continue
        if not (
            _is_meant(fact, meant)
            or re.search(rf"(?<![\w.,]){re.escape(shown)}(?!\d)", sentence, re.I)
            or _is_in_compound(fact, sentence, source)
        ):
            yield Mismatch(f"the translation has “{shown}”, which the source does not")
        elif fact.unit and _is_new_unit(fact.unit, sentence, source):
            bare = next((each for each in ours if each.value == fact.value), None)
            named = _CURRENCY_NAMES.get(fact.unit, f"“{shown}”")
            yield Mismatch(f"the translation has {named}, which the source does not", bare)


def _is_meant(fact: Fact, meant: set[Meaning]) -> bool:
    if fact.kind != "code":
        return not meant.isdisjoint(fact.meanings)
    # "3.5.2025" may be the source's "3 May 2025", and "14.30" its "14:30".
    parts = [value for kind, value in fact.other_meanings if kind == "number"]
    is_time = any(kind == "time" for kind, _ in fact.meanings & meant)
    return (
        is_time
        or ("number", fact.quantity) in meant
        or all(("number", part) in meant or ("month", int(str(part)) - 1) in meant for part in parts)
    )


def _is_new_unit(unit: str, sentence: str, source: Language) -> bool:
    """A language may well add "years" to an age, and French "livres" are books too."""
    return unit not in (*DURATIONS, "times", "pound") and not mentions(fold(sentence), unit, source)
