"""Sets of characters, as sorted ranges of code points."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

CharSet = tuple[tuple[int, int], ...]  # first and last of each range

LAST = 0x10FFFF
UNICODE: CharSet = ((0, 0xD7FF), (0xE000, LAST))  # all that UTF-8 can hold
_ASSIGNED = 0x34000  # no letter, digit or space comes after this


def union(ranges: Iterable[tuple[int, int]]) -> CharSet:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return tuple(merged)


def chars_of(text: Iterable[str]) -> CharSet:
    return union((code, code) for code in map(ord, text))


def intersection(one: CharSet, other: CharSet) -> CharSet:
    common, left, right = [], 0, 0
    while left < len(one) and right < len(other):
        first, last = max(one[left][0], other[right][0]), min(one[left][1], other[right][1])
        if first <= last:
            common.append((first, last))
        if one[left][1] == last:
            left += 1
        else:
            right += 1
    return tuple(common)


def without(chars: CharSet, unwanted: CharSet) -> CharSet:
    firsts = (0, *(last + 1 for _, last in unwanted))
    lasts = (*(first - 1 for first, _ in unwanted), LAST)
    return intersection(chars, tuple(gap for gap in zip(firsts, lasts, strict=True) if gap[0] <= gap[1]))


def has(chars: CharSet, character: str) -> bool:
    place = bisect_right(chars, (ord(character), LAST))
    return place > 0 and chars[place - 1][1] >= ord(character)


# "Any character" leaves out U+FFFD, which stands for damaged text.
ANY = without(UNICODE, chars_of("\ufffd"))


@lru_cache(1024)
def plainest(chars: CharSet) -> str:
    """The member to write where any will do."""
    for first, last in ("az", "09", "AZ", "!~", "  ", "\xa1\U0010ffff"):
        if found := intersection(chars, ((ord(first), ord(last)),)):
            return chr(found[0][0])
    return chr(chars[0][0])


@cache
def _assigned() -> str:
    return np.arange(_ASSIGNED, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


@cache
def matched_by(python_class: str) -> CharSet:
    return tuple((run.start(), run.end() - 1) for run in re.finditer(f"{python_class}+", _assigned()))


@cache
def cased() -> str:
    """The characters that have another letter case."""
    return "".join(one for one in _assigned()[:0x1F000] if one.lower() != one.upper())


@lru_cache(64)
def in_category(name: str) -> CharSet:
    """One of Unicode's general categories, such as L or Lu. Empty for any other name."""
    if len(name) > 2:
        return ()
    return chars_of(one for one in _assigned() if unicodedata.category(one).startswith(name))
