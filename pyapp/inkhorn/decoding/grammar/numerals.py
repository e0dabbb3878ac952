"""JSON numbers within bounds. They are written without an exponent, digit by digit."""

import json
import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from inkhorn.decoding.grammar.effort import Effort
from inkhorn.decoding.grammar.formats import RANGES
from inkhorn.decoding.grammar.patterns import compile_pattern
from inkhorn.decoding.grammar.strings import Language, Text
from inkhorn.decoding.grammar.symbols import END, Edge, Symbol

DIGITS = 20  # before the point, unless a bound needs more; and after it
_SCALE = 10**DIGITS  # the arithmetic is on whole numbers: values times this
_TRIES = 3  # of neighbouring values, since one may be an exclusive bound, or round to it
_BOUNDS = (
    ("minimum", "exclusiveMinimum", operator.ge, operator.gt),
    ("maximum", "exclusiveMaximum", operator.le, operator.lt),
)


class Interval:
    """What some schemas together ask of a number."""

    def __init__(self, parts: Sequence[Mapping[Any, Any]], kinds: frozenset[str]) -> None:
        self.integers, self.fractions = "integer" in kinds, "fraction" in kinds
        self._tests: list[tuple[Any, float]] = []
        for part in parts:
            if part.get("format") in RANGES:
                self._tests += zip((operator.ge, operator.le), RANGES[part["format"]], strict=True)
                self.fractions = False
            for inclusive, exclusive, within, strictly_within in _BOUNDS:
                strict = part.get(exclusive, False)  # in draft 4, a switch on the other keyword
                if inclusive in part:
                    self._tests.append((strictly_within if strict is True else within, part[inclusive]))
                if not isinstance(strict, bool):
                    self._tests.append((strictly_within, strict))
        lows = [_scaled(bound) for test, bound in self._tests if test(1, 0)]
        highs = [_scaled(bound) for test, bound in self._tests if test(0, 1)]
        widest = max([_SCALE * _SCALE - 1, *(10 * abs(bound) for bound in lows + highs)])
        self.low, self.high = max(lows, default=-widest), min(highs, default=widest)
        self._divisors = [part["multipleOf"] for part in parts if "multipleOf" in part]
        self.step = math.lcm(*map(_scaled, self._divisors))

    def admits(self, number: float) -> bool:
        is_whole = isinstance(number, int) or number.is_integer()
        return (
            (self.integers if is_whole else self.fractions)
            and all(test(number, bound) for test, bound in self._tests)
            and _scaled(number) % self.step == 0
        )

    def symbol(self) -> Symbol:
        if self.integers and not self._divisors and self._tests in ([], [(operator.ge, 0)]):
            return Text(_unbounded(signed=not self._tests, fractions=self.fractions))
        return Numeral(self)


@cache
def _unbounded(*, signed: bool, fractions: bool) -> Language:
    pattern = "-?" * signed + rf"(0|[1-9]\d{{0,{DIGITS - 1}}})"
    pattern += rf"(\.\d{{1,{DIGITS}}})?([eE][-+]?\d\d?)?" * fractions
    effort = Effort("A number")
    return Language(compile_pattern(pattern, effort, effort.subject), effort)


def _scaled(number: float) -> int:
    """From the number's shortest decimal form, so that 0.1 is a tenth. Rounded down."""
    mantissa, _, exponent = repr(number).partition("e")
    whole, _, fraction = mantissa.partition(".")
    shift = DIGITS + int(exponent or 0) - len(fraction)
    return int(int(whole + fraction) * 10 ** max(shift, 0) // 10 ** max(-shift, 0))


def is_exact_in_binary(number: float) -> bool:
    numerator, denominator = number.as_integer_ratio()
    return bool(_scaled(number) * denominator == numerator * _SCALE)


class Numeral(NamedTuple):
    interval: Interval
    text: str = ""

    def edges(self) -> Iterator[Edge]:
        whole, point, fraction = self.text.removeprefix("-").partition(".")
        following = "-" if not self.text and self.interval.low < 0 else ""
        if len(fraction) < DIGITS if point else whole != "0":
            following += "0123456789"
        if whole and not point and self.interval.fractions:
            following += "."
        for character in following:
            yield ord(character), ord(character), (Numeral(self.interval, self.text + character),)
        if self.text[-1:].isdigit() and self._is_valid(self.text):
            yield END

    def closing(self) -> bytes | None:
        if self.text[-1:].isdigit() and self._is_valid(self.text):
            return b""
        signs = ("", "-") if not self.text else ("-" * self.text.startswith("-"),)
        for sign in signs:
            for text in self._candidates(sign):
                if text.startswith(self.text) and self._is_valid(text):
                    return text[len(self.text) :].encode()
        return None

    def _is_valid(self, text: str) -> bool:
        number = json.loads(text)
        if text.startswith("-") and not number:
            return False
        return bool(abs(number) < math.inf) and self.interval.admits(number)

    def _candidates(self, sign: str) -> Iterator[str]:
        """Numbers that start with the text: small ones first, and with few decimal places."""
        interval = self.interval
        least, most = (-interval.high, -interval.low) if sign else (interval.low, interval.high)
        _, point, fraction = self.text.partition(".")
        fewest_places = max(len(fraction), len(point))
        for first, last in self._magnitudes(most):
            first, last = max(first, least), min(last, most)
            if first > last:
                continue
            for places in range(fewest_places, DIGITS + 1 if interval.fractions else 1):
                unit = math.lcm(interval.step, 10 ** (DIGITS - places))
                start = -(-first // unit) * unit
                for value in range(start, min(last + 1, start + _TRIES * unit), unit):
                    whole, rest = divmod(value, _SCALE)
                    yield f"{sign}{whole}" + (f".{rest:0{DIGITS}}"[: places + 1] if places else "")

    def _magnitudes(self, most: int) -> Iterator[tuple[int, int]]:
        whole, point, fraction = self.text.removeprefix("-").partition(".")
        if not whole:
            yield 0, most
            return
        width = 10 ** (DIGITS - len(fraction))
        first = int(whole + fraction) * width
        while first <= most:
            yield first, first + width - 1
            if point or not first:
                return
            first, width = 10 * first, 10 * width
