"""Digits that name something and count nothing: versions, sections, ids, phone numbers and dates."""

import re
from collections.abc import Iterator
from decimal import Decimal

from inkhorn.documents.text.protection import Span
from inkhorn.languages.cldr import fold, notation, vocabulary
from inkhorn.languages.language import Language
from inkhorn.languages.scripts import ascii_digits
from inkhorn.tasks.translation.facts.fact import Fact, Meaning, numbers
from inkhorn.tasks.translation.facts.notation import MOST_DIGITS
from inkhorn.tasks.translation.facts.times import calendar_names
from inkhorn.tasks.translation.facts.units import CURRENCY_CODES

CODE = re.compile(
    rf"(?<![\w.,])(?:(?!{CURRENCY_CODES})(?:[A-Z]+-?|v)\d[A-Z\d]*(?:[-./][A-Z\d]+)*"  # AB-20931-7, v2.1
    r"|\d+(?:-\d+){2,}|\d{3}-(?!\d+00\b)\d{4}|\d{3,}-[A-Z\d]*[A-Z]"  # 2025-03-07, 555-0199, 48213-B
    r"|(?:\+\d{1,3}[ -]?(?:\(\d{1,4}\) ?)?|\(\d{3,5}\) ?|(?<!\d\s)(?=0\d))"  # phone numbers
    r"\d{1,5}(?:[ -]\d{2,8}){1,5}"
    r"|\d{1,2}\.\d{4,}, ?-?\d{1,3}\.\d{4,}"  # coordinates
    r"|\d{4}(?: \d{4}){2,})(?!\w|[.,:]\d)"  # cards and accounts
)
FRAGILE_DIGITS = 6  # with more, t5-small begins to change some
_DATE = re.compile(r"(\d\d?)([./])(\d\d?)\2(\d{4}|(?<=/)\d\d|(?<=\d\d\.\d\d\.)\d\d)")


def read_code(text: str, span: Span, language: Language) -> Fact:
    written = ascii_digits(text[slice(*span)])
    parts = [int(part) for part in re.findall(r"\d+", written) if len(part) <= MOST_DIGITS]
    others: list[Meaning] = [*numbers(*parts), *(("month", part - 1) for part in parts if part <= 12)]
    if re.fullmatch(r"\d\d?[.,]\d\d", written):
        others.append(("time", 60 * parts[0] + parts[1]))
    if re.fullmatch(r"0\d[0-5]\d", written):  # "0230 UTC"
        others.append(("time", 60 * (parts[0] // 100) + parts[0] % 100))
    if found := _DATE.fullmatch(written):
        known = notation(language.code)
        is_day_first = known is not None and known.date.startswith("{d") and parts[1] <= 12
        month, day = parts[1::-1] if is_day_first else sorted(parts[:2])
        is_told = is_day_first or (day > 12 and (found[2] == "/" or len(found[4]) == 4))
        if is_told and 0 < month <= 12 and 0 < day <= 31:
            return _date((found[4], month, day), span, language)
    is_fragile = sum(map(str.isdigit, written)) > FRAGILE_DIGITS and not re.fullmatch(r"\d{4}/\d{4}", written)
    quantity = _as_quantity(written, language)
    return Fact("code", written, span, other_meanings=tuple(others), is_fragile=is_fragile, quantity=quantity)


def read_yearless_dates(folded: str, language: Language) -> Iterator[Fact]:
    """As in "bis zum 15.03."."""
    for found in re.finditer(language.clock.yearless_date or "(?!)", folded):
        start, end = found.start(1), found.end() - (not folded[found.end() :].strip())
        yield _date(("", int(found[2]), int(found[1])), (start, end), language)


def _date(value: tuple[str, int, int], span: Span, language: Language) -> Fact:
    year, month, day = value
    others: tuple[Meaning, ...] = (*numbers(day, month, *filter(None, [year])), ("month", month - 1))
    # With its month's name, a model writes it as the target's readers expect.
    plain = date_in_words(value, language) if language.clock.has_24_hours and len(year) != 2 else None
    return Fact("date", value, span, other_meanings=others, plain=plain, is_fragile=plain is None)


def date_in_words(value: tuple[str, int, int], language: Language) -> str | None:
    (year, month, day), clock = value, language.clock
    if not clock.date_in_words:
        return None
    name, year = vocabulary(language.code).months[month - 1][0], "'" * (len(year) == 2) + year
    written = clock.date_in_words.format(d=day if day > 1 else clock.first_day, month=name, y=year)
    return written if year else written[: written.index(name) + len(name)]


def _as_quantity(written: str, language: Language) -> Decimal | None:
    """Where a dot is the decimal sign, or where too little is known of the language to rule that out."""
    if len(written) > MOST_DIGITS or not re.fullmatch(r"\d+\.\d+", written):
        return None
    return Decimal(written) if language.numbers.labels or not vocabulary(language.code).cardinals else None


def is_ambiguous_date(fact: Fact) -> bool:
    """03/04/2025 is in March or in April, depending on who wrote it."""
    found = _DATE.fullmatch(str(fact.value))
    return (
        found is not None
        and found[2] == "/"
        and 0 < min(pair := {int(found[1]), int(found[3])}) < max(pair) <= 12
    )


def is_label(text: str, span: Span, last_label: int | None, language: Language) -> bool:
    """Whether digits such as 4.2 name a section or a version. `last_label` is where the one before ended."""
    table = language.numbers
    before, after = text[max(0, span[0] - 24) : span[0]], text[span[1] : span[1] + 20]
    if last_label is not None and text[last_label : span[0]].strip(", ") in ("", *table.range_words):
        return True
    if re.match(r" (?:alpha|beta|rc\d*|LTS)\b", after) or re.match(table.after_label or "(?!)", after):
        return True
    if not before.strip("(["):  # before a title, or before the date of a release
        return bool(re.match(r"[.):\]]? (?:[-–—] )?(?:(?!X\d+$)[A-ZÀ-Þ]|\(?\d{4}-\d)", after))
    if _is_dotted_time(text, span, language) or re.search(table.before_version or "(?!)", before.lower()):
        return True
    if re.search(table.before_id or "(?!)", before.lower()):
        return True
    word = re.search(r"([^\W\d_]+|§+)([.:]?) ?\(?$", before)
    if not word or re.fullmatch(CURRENCY_CODES, word[1]):
        return False
    if word[1].lower() in table.labels:
        return True
    if word[2] or word[1].islower() or word[1].lower() in {*table.quantities, *calendar_names(language)}:
        return False
    # As in "Python 3.11". A sentence's first word has a capital anyway, so there a verb must follow,
    # or nothing, as in the cell "Bluetooth 5.0".
    is_first = word.start() == 0 and len(before) == span[0] and word[1].istitle()
    return not is_first or not after or after[1:].partition(" ")[0] in table.auxiliaries


def may_be_label(text: str, span: Span, language: Language) -> bool:
    """As in "Invoice: 2024.15" and "Group 1 (1.1)", where only the writer knows."""
    table, folded = language.numbers, fold(text)
    if re.search(table.maybe_before_id or "(?!)", folded[max(0, span[0] - 24) : span[0]]):
        return True
    is_open = table.maybe_label and re.compile(table.maybe_label).match(folded, span[0])
    return bool(is_open and len(re.findall("[a-z]+", folded)) > 1 and not re.search(table.measuring, folded))


def undecided_reason(number: object) -> str:
    return f"{number} is copied as an id, though it could be a decimal number"


def _is_dotted_time(text: str, span: Span, language: Language) -> bool:
    """As in "closes at 5.30". It may be a price, and then it is no worse for keeping its dot."""
    pattern = language.clock.dotted
    return bool(pattern and re.search(pattern, text[max(0, span[0] - 10) : span[1]].lower()))
