"""Numbers that are written in words, read by the words that CLDR spells them with."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from inkhorn.documents.text.protection import Span
from inkhorn.languages.cldr import fold, vocabulary
from inkhorn.languages.language import Language
from inkhorn.tasks.translation.facts.units import unit_after

WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS = 4  # of a number below 100: "quatre-vingt-dix-sept"
_LONGEST_COMPOUND = 80


class NumberWords(NamedTuple):
    value: Decimal
    span: Span
    is_ordinal: bool = False
    is_scale_alone: bool = False  # "millions"
    last_scale: int = 1  # if it ends in one


class _Part(NamedTuple):
    value: int
    is_scale: bool = False
    is_ordinal: bool = False


class NumberReader:
    def __init__(self, language: Language) -> None:
        known, self._table = vocabulary(language.code), language.numbers
        self._language = language
        self._split = lru_cache(1024)(self._split_anew)
        scales = {**known.scales, **self._table.scales} if known.cardinals else {}
        self.scales = {fold(form): value for form, value in scales.items()}
        self._parts = {fold(form): _Part(value, is_ordinal=True) for form, value in known.ordinals.items()}
        self._parts |= {
            fold(form): _Part(value) for form, value in {**known.cardinals, **self._table.spellings}.items()
        }
        self._parts |= {form: _Part(value, is_scale=True) for form, value in self.scales.items()}
        self._first_words = {form.partition(" ")[0] for form in self._parts}
        self._beginnings = {form[:3] for form in self._parts} if self._table.compounds else set()

    def read(self, folded: str, words: Sequence[re.Match[str]]) -> Iterator[NumberWords]:
        found, done = [], 0
        for index, word in enumerate(words):
            if index >= done and (word[0] in self._first_words or word[0][:3] in self._beginnings):
                number, done = self._number_at(folded, words, index)
                found += [number] if number else []
        found.reverse()
        while found:
            number = found.pop()
            if not number.is_ordinal:
                number = self._extended(number, found, folded)
                while found and found[-1].span[0] < number.span[1]:  # the "three" of "and three quarters"
                    found.pop()
            yield number

    def _extended(self, number: NumberWords, later: list[NumberWords], folded: str) -> NumberWords:
        """With "and a half", "point five" or the rest of a year, which is taken off the end of `later`."""
        value, (start, end) = number.value, number.span

        def follows(gap: str) -> bool:
            is_number = later and not (later[-1].is_ordinal or later[-1].is_scale_alone)
            return bool(is_number) and folded[end : later[-1].span[0]] == gap

        for quarters, pattern in {2: self._table.and_a_half, **self._table.and_quarters}.items():
            if pattern and (fraction := re.compile(pattern).match(folded, end)):
                value += Decimal(number.last_scale * quarters) / 4
                return number._replace(value=value, span=(start, fraction.end()))
        if follows(gap := f" {self._table.point} "):
            decimals, scale = "", 1
            while scale == 1 and follows(gap):
                digit = later.pop()
                gap, scale, end = " ", digit.last_scale, digit.span[1]
                decimals += str(digit.value // scale)
            value = Decimal(f"{value}.{decimals}") * scale
        elif 17 <= value <= 20 and follows(" ") and 10 <= later[-1].value < 100:
            if unit_after(folded, later[-1].span[1], self._language):  # "twenty ten-pound notes"
                return number
            value, end = 100 * value + later[-1].value, later.pop().span[1]
        return number._replace(value=value, span=(start, end))

    def split_compound(self, word: str) -> tuple[int, str] | None:
        """The number that a word such as "dreimal" starts with, and the rest."""
        for end in (
            range(min(len(word), _LONGEST_COMPOUND) - 1, 2, -1) if word[:3] in self._beginnings else ()
        ):
            if part := self._parts.get(word[:end]):
                return part.value, word[end:]
        return None

    def _number_at(
        self, folded: str, words: Sequence[re.Match[str]], first: int
    ) -> tuple[NumberWords | None, int]:
        may_join = not (first and words[first - 1][0] == self._table.between)
        steps: list[tuple[list[_Part], int]] = []  # the number so far, and the next word, after each step
        parts: list[_Part] = []
        index = first
        while index < len(words) and not (parts and parts[-1].is_ordinal):
            if parts and not _are_neighbours(folded, words, index):
                break
            if parts and may_join and words[index][0] in self._table.joiners:
                index += 1
                if index == len(words) or not _are_neighbours(folded, words, index):
                    break
            more, index = self._parts_at(folded, words, index)
            if (
                not more
                or _sum([*parts, *more]) is None
                or (parts and parts[-1].value < 100 and more[0].is_ordinal)
            ):
                if more and more[0].is_scale and len(steps) > 1 and not parts[-1].is_scale:
                    steps.pop()  # "two hundred and three hundred"
                break
            parts = [*parts, *more]
            steps.append((parts, index))
        if not steps:
            return None, first
        parts, index = steps[-1]
        value, span = Decimal(_sum(parts) or 0), (words[first].start(), words[index - 1].end())
        last = parts[-1]
        has_article = parts[0].is_scale and first > 0 and words[first - 1][0] in self._table.articles
        if has_article and _are_neighbours(folded, words, first):
            span = words[first - 1].start(), span[1]
        scale = last.value if last.is_scale else 1
        return NumberWords(
            value, span, last.is_ordinal, last.is_scale and len(parts) == 1 and not has_article, scale
        ), index

    def _parts_at(self, folded: str, words: Sequence[re.Match[str]], index: int) -> tuple[list[_Part], int]:
        for end in range(min(index + _MOST_WORDS, len(words)), index, -1):
            form = folded[words[index].start() : words[end - 1].end()].replace("-", " ")
            if (part := self._parts.get(form)) and not (
                part.is_ordinal and self._is_unit(folded, words, index, end)
            ):
                return [part], end
        word = words[index][0]
        return (
            self._split(word) if self._table.compounds and len(word) < _LONGEST_COMPOUND else []
        ), index + 1

    def _is_unit(self, folded: str, words: Sequence[re.Match[str]], index: int, end: int) -> bool:
        """As the last word is in "a thirty-second pause"."""
        is_ambiguous = end - index > 1 and words[end - 1][0] in self._table.ambiguous
        return is_ambiguous and index > 0 and words[index - 1][0] in self._table.articles

    def _split_anew(self, word: str) -> list[_Part]:
        """A word such as "dreihundertzwölf", if it is a number to its end."""
        for end in range(len(word), 2, -1):
            if part := self._parts.get(word[:end]):
                rest = word[end:]
                if not rest:
                    return [part]
                joined = (rest[len(each) :] for each in self._table.joiners if rest.startswith(each))
                if more := self._split(rest) or self._split(next(joined, "")):
                    return [part, *more]
        return []


@cache
def number_reader(language: Language) -> NumberReader:
    return NumberReader(language)


def _are_neighbours(folded: str, words: Sequence[re.Match[str]], index: int) -> bool:
    return folded[words[index - 1].end() : words[index].start()] in (" ", "-")


def _sum(parts: Sequence[_Part]) -> int | None:
    """None if they are not one number, as "five five" is not."""
    total = group = last_scale = 0
    room = 1000  # what may still be added
    for part in parts:
        if not part.is_scale:
            if part.value >= room or (part.value == 0 and len(parts) > 1):
                return None
            group, room = group + part.value, 100 if part.value >= 100 else 0
        elif part.value < 1000:
            if group >= 100:
                return None
            group, room = (group or 1) * part.value, 100 if part.value == 100 else 0
        elif part.value == last_scale:
            return None
        else:
            total = (
                (total + group or 1) * part.value if part.value > last_scale else total + group * part.value
            )
            group, room, last_scale = 0, 1000, part.value
    return total + group
