"""The facts of a sentence, in any language."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from inkhorn.documents.text.protection import Span
from inkhorn.languages.cldr import fold, vocabulary
from inkhorn.languages.language import Language
from inkhorn.languages.scripts import blank_joining_letters, is_joining
from inkhorn.tasks.translation.facts.codes import (
    CODE,
    FRAGILE_DIGITS,
    is_label,
    may_be_label,
    read_code,
    read_yearless_dates,
)
from inkhorn.tasks.translation.facts.fact import Fact, Meaning, blank, numbers
from inkhorn.tasks.translation.facts.identifiers import read_identifiers
from inkhorn.tasks.translation.facts.magnitudes import magnitude_after, sum_of_parts
from inkhorn.tasks.translation.facts.names import read_addresses, read_citations, read_names
from inkhorn.tasks.translation.facts.notation import digits_pattern, read_quantity, scale_word, write_quantity
from inkhorn.tasks.translation.facts.number_words import WORD, NumberWords, number_reader
from inkhorn.tasks.translation.facts.ratios import read_ratios
from inkhorn.tasks.translation.facts.times import read_calendar, read_numbered_months, read_times
from inkhorn.tasks.translation.facts.units import DURATIONS, currency_before, unit_after

_STAND_IN = re.compile(r"X\d+")
_SIGN = re.compile(r"(?<![^\s(])(?<!\d )[-−]")
_ROMAN = re.compile(r"(?<![\w'])(?=[IVX]{2}|[VX]e\b)(X{0,3})(IX|IV|V?I{0,3})(?:e|ème)?(?!\w)")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_NEXT_WORD = re.compile(r"[ \xa0-]?([^\W\d_]+)")


@lru_cache(1024)
def read_facts(text: str, language: Language) -> tuple[Fact, ...]:
    """In the order in which they stand."""
    return tuple(sorted(_Reader(text, language).read(), key=lambda fact: fact.span))


def in_digits(fact: Fact, text: str, language: Language) -> str:
    """A number that is in words, and what belongs to it, with digits in the place of the words."""
    assert isinstance(fact.value, Decimal)
    value, (start, end) = fact.value / fact.scale, fact.numeral
    scale = next((each for each in (10**9, 10**6) if value >= each and value % (each // 100) == 0), 1)
    digits = write_quantity((value / scale).normalize(), language, is_grouped=value >= 10**4)
    if scale > 1:
        digits += f" {scale_word(scale, value == scale, language)}"
    if fact.is_ordinal:
        digits = (language.numbers.ordinal or "{}" + text[end - 2 : end]).format(digits)
    return text[fact.span[0] : start] + digits + text[end : fact.span[1]]


class _Reader:
    def __init__(self, text: str, language: Language) -> None:
        self._text, self._language, self._table = text, language, language.numbers
        self._numbers = number_reader(language)
        # What is still unread, in the text's own case and in lower case.
        self._rest = _STAND_IN.sub(lambda found: "\0" * len(found[0]), text)
        self._folded = fold(self._rest)

    def read(self) -> Iterator[Fact]:
        text, language = self._text, self._language
        yield from map(self._claim, read_citations(text, language))
        yield from map(self._claim, read_addresses(self._rest, language))
        yield from read_names(self._rest, language)
        words = list(WORD.finditer(self._folded))
        spelled = list(self._numbers.read(self._folded, words))
        digits = self._folded
        for number in spelled:
            if number.value < 100 and number.value % 1 == 0 and not number.is_ordinal:
                start, end = number.span
                digits = digits[:start] + str(number.value).zfill(end - start) + digits[end:]
        counted: list[Fact] = []
        if re.search(r"\d", digits) or any(name in digits for name in language.clock.named):
            for read in (read_identifiers, read_ratios):
                for fact in read(blank_joining_letters(self._rest), language):
                    digits = blank(digits, fact.span)
                    yield self._claim(fact)
            for fact in read_yearless_dates(self._folded, language):
                digits = blank(digits, fact.span)
                yield self._claim(fact)
            for fact in read_times(text, digits, language):
                digits = blank(digits, fact.span)
                yield self._claim(fact)
            for found in CODE.finditer(blank_joining_letters(self._rest)):
                yield self._claim(read_code(text, found.span(), language))
            yield from map(self._claim, read_numbered_months(self._folded, language))
            counted += map(self._claim, self._in_digits())
        counted += [
            self._claim(self._in_words(each)) for each in spelled if self._folded[each.span[0]] != "\0"
        ]
        yield from _with_shared_scales(counted, text)
        for found in _ROMAN.finditer(self._rest):
            value = Decimal(10 * len(found[1]) + _ROMAN_UNITS.index(found[2]))
            yield Fact("number", value, found.span(), is_firm=False, numeral=found.span())
        unread = [word for word in words if self._folded[word.start()] != "\0"]
        yield from read_calendar(text, digits, unread, language)
        yield from self._in_other_words(words, counted)

    def _claim(self, fact: Fact) -> Fact:
        self._rest, self._folded = blank(self._rest, fact.span), blank(self._folded, fact.span)
        return fact

    def _in_digits(self) -> Iterator[Fact]:
        last_label = None
        for found in digits_pattern(self._language).finditer(self._folded):
            if self._folded[found.start()] == "\0" or self._is_exponent(found):
                continue
            written, value = found[0], read_quantity(found[0], self._language)
            fact = None if value is None else self._amount(value, found.span())
            if value is None and re.fullmatch(r"\d{1,3}\.\d\d?", written):
                measured = self._amount(Decimal(written), found.span())  # "1.5 kg" is clear in any notation
                if measured.span[1] > found.end():
                    fact, value = measured, Decimal(written)
            is_dotted = fact and fact.span == found.span() and re.fullmatch(r"\d+\.\d+", written)
            if is_dotted and self._table.labels:
                if is_label(self._text, found.span(), last_label, self._language):
                    fact = None
                elif may_be_label(self._text, found.span(), self._language):
                    last_label = found.end()
                    yield read_code(self._text, found.span(), self._language)._replace(is_undecided=True)
                    continue
            if fact is None or value is None:
                last_label = found.end()
                unit = re.fullmatch(r"\d/\d+", written) and unit_after(
                    self._folded, found.end(), self._language
                )
                yield read_code(self._text, found.span(), self._language)._replace(
                    unit=unit[0] if unit else None
                )
                continue
            others = [*fact.other_meanings, *_as_hour(fact)]
            if re.fullmatch(r"\d+ \d+", self._text[slice(*found.span())]):  # "le 3 150 personnes"
                first, second = map(int, written.split())
                others += numbers(first, second * fact.scale)
            if re.fullmatch(r"[12]\d\d0s", self._folded[found.start() : found.end() + 1]):
                fact = fact._replace(is_decade=True)
                others += numbers(value % 100, value // 100 + 1)
            if self._table.century and re.compile(self._table.century).match(self._folded, found.end()):
                others += numbers(value // 100 + 1)
            years = re.search(
                r"(?<!\d)(\d\d)\d\d[-–]\Z", self._text[max(0, found.start() - 6) : found.start()]
            )
            if years and len(written) == 2 and written.isdigit():  # "1995-96"
                others += numbers(years[1] + written)
            if self._table.era and written.isdigit() and 1000 < value - self._table.era < 2200:
                others += numbers(value - self._table.era)
            has_both_separators = len(set(re.findall(r"\D", written))) > 1
            is_long = sum(map(str.isdigit, written.rstrip("0,. "))) > FRAGILE_DIGITS
            yield fact._replace(
                is_firm=not (
                    fact.value == 1 and is_joining(self._folded[found.end() : found.end() + 1])
                ),  # "a"
                other_meanings=tuple(others),
                is_fragile=has_both_separators or is_long or not written[0].isdigit(),
            )

    def _is_exponent(self, digits: re.Match[str]) -> bool:
        """Of "mm2", which may be written "mm²" on the other side."""
        return digits[0] in ("2", "3") and self._folded.endswith(("m", "м"), 0, digits.start())

    def _amount(self, value: Decimal, numeral: Span) -> Fact:
        """A number with what belongs to it: a sign, a currency, a scale word, a unit."""
        folded, language = self._folded, self._language
        unit, start = currency_before(folded, numeral[0]) or (None, numeral[0])
        start -= bool(start and _SIGN.match(self._text, start - 1))
        word = WORD.match(folded, numeral[1])
        if word and re.fullmatch(self._table.ordinal_suffix, word[0]):
            return Fact("number", value, (numeral[0], word.end()), numeral=numeral, is_ordinal=True)
        if not self._numbers.scales and (whole := sum_of_parts(folded, value, numeral[1], language)):
            value, numeral = whole[0], (numeral[0], whole[1])
        counts = self._table.counted_scale and re.compile(self._table.counted_scale).match(folded, numeral[0])
        scale, end, is_short = self._scale_after(numeral[1], is_money=bool(unit or counts))
        plain = f"{self._text[start : numeral[1]]} {scale_word(scale, False, language)}" if is_short else None
        if is_short and scale == 1000:  # of "£2 thousand", a model makes "£2 000" in any language
            digits = write_quantity((value * scale).normalize(), language, is_grouped=True)
            plain = self._text[start : numeral[0]] + digits
        is_in_name = re.search(r"[^\W\d]-\Z", folded[max(0, start - 2) : start])  # "Il-76 ha"
        if not (unit or is_in_name) and (
            after := unit_after(folded, end + (is_short and folded[end : end + 1] == "."), language)
        ):
            unit, plain, end = after[0], plain and plain + self._text[end : after[2]], after[2]
        others: tuple[Meaning, ...] = ()
        if unit == "meter" and folded[numeral[1] : end] == "m":  # "5m" may be five million
            unit, others = None, numbers(value * 10**6)
        return Fact("number", value * scale, (start, end), True, others, plain, False, numeral, scale, unit)

    def _scale_after(self, end: int, *, is_money: bool) -> tuple[int, int, bool]:
        """The factor of "million" or the like, where it ends, and whether it is a short form such as "bn"."""
        if not self._numbers.scales:
            return (*magnitude_after(self._folded, end, self._language), False)
        scale, is_short, position = 1, False, end
        while scale < 10**9 and (word := _NEXT_WORD.match(self._folded, position)):
            form, position = word[1], word.end()
            if form in self._table.joiners and form in self._table.unit_links:  # "20 de milioane"
                continue
            factor = self._numbers.scales.get(form, 0)
            if form in self._table.money_scales and (
                is_money or re.match(" ?[$€£]", self._folded[position:])
            ):
                factor = self._table.money_scales[form]
            is_short_form = form in self._table.scales or form in self._table.money_scales
            if factor < 1000 or (
                is_short_form and len(form) > 3 and _NEXT_WORD.match(self._folded, position)
            ):
                break  # "2 grand pianos"
            scale, end, is_short = scale * factor, position, is_short_form
        return scale, end, is_short and scale_word(scale, False, self._language) is not None

    def _in_words(self, number: NumberWords) -> Fact:
        if number.is_ordinal:
            fact = Fact("number", number.value, number.span, numeral=number.span, is_ordinal=True)
        else:
            fact = self._amount(number.value, number.span)
        others = [*fact.other_meanings, *_as_hour(fact)]
        if number.last_scale == 100 and not number.is_scale_alone:
            others += numbers(number.value / 100)  # French "cinq cents" may be money
        fact = fact._replace(is_firm=self._is_firm(number), other_meanings=tuple(others))
        return (
            fact._replace(plain=in_digits(fact, self._text, self._language))
            if fact.is_firm and self._needs_digits(number)
            else fact
        )

    def _is_firm(self, number: NumberWords) -> bool:
        table, (start, end) = self._table, number.span
        written, before = self._folded[start:end], self._text[max(0, start - 12) : start]
        if self._text[start].isupper() and re.search(r"\w,? $", before) and not table.compounds:
            return False  # "Fifth Avenue"
        if number.is_scale_alone or (number.value == 1000 and written.rpartition(" ")[2] in table.scales):
            return False  # "millions", "a grand piano"
        if number.value == 1 and table.counting_one and not number.is_ordinal:
            return re.compile(table.counting_one).match(self._folded, start) is not None
        return written not in table.ambiguous and number.value not in (1, 1 + number.is_ordinal)

    def _needs_digits(self, number: NumberWords) -> bool:
        """Models add up number words badly, and copy digits well."""
        start, end = number.span
        words = WORD.findall(self._folded[start:end])
        if re.match(r" \(\d", self._text[end : end + 3]):  # "forty-five (45) days"
            return False
        if number.last_scale == 1:
            is_compound = (
                self._table.compounds and number.value > 20 and number.value not in range(30, 100, 10)
            )
            return len(words) > 1 or is_compound
        before = re.search(r"(\w+) ?([^\W\d]+|[-–]) ?$", self._text[max(0, start - 24) : start].lower())
        if (
            before
            and before[2] in self._table.range_words
            and (before[1].isdigit() or before[1] in vocabulary(self._language.code).cardinals)
        ):
            return False  # "two or three hundred" is not "two or 300"
        is_slang = words[-1] in self._table.scales and number.last_scale == 1000
        return len(words) > 2 or is_slang or number.value > 12 * number.last_scale

    def _in_other_words(self, words: Sequence[re.Match[str]], counted: Sequence[Fact]) -> Iterator[Fact]:
        """Frequencies, and words that may stand for a number."""
        table = self._table
        first_count = min((fact.span[0] for fact in counted if fact.is_firm), default=len(self._text))
        for index, word in enumerate(words):
            form, span = word[0], word.span()
            if form in table.multiples:
                following = words[min(index + 1, len(words) - 1)]
                is_rate = following[0] in table.periods or self._period(following) is not None
                count = Decimal(table.multiples[form])
                yield Fact("number", count, span, count > 1 or is_rate, numeral=span, unit="times")
                first_count = min(first_count, span[0]) if count > 1 or is_rate else first_count
            elif form in table.periods:
                yield Fact("period", table.periods[form], span, is_firm=span[0] > first_count)
            elif span[0] > first_count and (period := self._period(word)):
                yield period._replace(other_meanings=numbers(1))  # "in about an hour"
            elif form in table.implied and self._folded[span[0]] != "\0":
                first, *others = numbers(*table.implied[form])
                yield Fact(*first, span, False, tuple(others))
            elif (
                table.compounds
                and self._folded[span[0]] != "\0"
                and (split := self._numbers.split_compound(form))
            ):
                is_half = re.fullmatch(table.and_a_half, split[1]) is not None
                is_times = split[1] == table.units.get("times")
                value = split[0] + Decimal("0.5") if is_half else Decimal(split[0])
                first_count = min(first_count, span[0]) if is_times else first_count
                yield Fact(
                    "number",
                    value,
                    span,
                    is_times or is_half,
                    numeral=span,
                    unit="times" if is_times else None,
                )

    def _period(self, each: re.Match[str]) -> Fact | None:
        found = unit_after(self._folded, each.end(), self._language) if each[0] in self._table.each else None
        return (
            Fact("period", found[0], (each.start(), found[2]))
            if found and found[0] in DURATIONS[1:]
            else None
        )


def _with_shared_scales(counted: Sequence[Fact], text: str) -> list[Fact]:
    """The first number of "two to three million" may be two million."""
    facts = sorted(counted, key=lambda fact: fact.span)
    for index, (first, second) in enumerate(pairwise(facts[:])):
        if isinstance(first.value, Decimal) and isinstance(second.value, Decimal):
            round_scales = (each for each in (10**9, 10**6, 10**3) if second.value % each == 0)
            is_spelled = text[second.numeral[0]].isalpha()
            scale = second.scale if second.scale > 1 or not is_spelled else next(round_scales, 1)
            if scale > 1 and first.value * scale < second.value and second.span[0] - first.span[1] < 12:
                facts[index] = first._replace(
                    other_meanings=first.other_meanings + numbers(first.value * scale)
                )
    return facts


def _as_hour(fact: Fact) -> list[Meaning]:
    """The 5 of "at 5" may come out as a time."""
    is_hour = isinstance(fact.value, Decimal) and fact.value in range(25) and fact.unit is None
    return [("time", 60 * int(str(fact.value).partition(".")[0]))] if is_hour else []
