"""Text that an automaton accepts, as UTF-8 or as the inside of a JSON string."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from inkhorn.decoding.grammar.characters import LAST, CharSet, chars_of, has, intersection, plainest, without
from inkhorn.decoding.grammar.effort import Effort
from inkhorn.decoding.grammar.patterns import Automaton
from inkhorn.decoding.grammar.symbols import END, Branch, Edge, Fixed, Stack

_NEVER = 1 << 30
_UTF8 = ((0xC0, (0x80, 0x7FF)), (0xE0, (0x800, 0xFFFF)), (0xF0, (0x10000, LAST)))  # by continuation bytes
_ESCAPES = dict(zip('"\\/\b\f\n\r\t', b'"\\/bfnrt', strict=True))
_MUST_ESCAPE = chars_of(['"', "\\", *map(chr, range(32))])
_BY_NUMBER: CharSet = ((0, 31), (0x7F, 0xFFFF))
_ASTRAL: CharSet = ((0x10000, LAST),)


class Language:
    """An automaton's texts of `least` to `most` characters."""

    def __init__(
        self,
        automaton: Automaton,
        effort: Effort,
        least: int = 0,
        most: int | None = None,
        *,
        quoted: bool = False,
    ) -> None:
        self.automaton, self.least, self.most, self.quoted = automaton, least, most, quoted
        effort.spend((least + 1) * (1 + sum(map(len, automaton.moves)) // 2))
        # [characters still owed][state]: the fewest characters with which the text can end.
        self.distances = [_distances(automaton)]
        for _ in range(least):
            last = self.distances[-1]
            self.distances.append(
                [1 + min((last[to] for _, to in moves), default=_NEVER) for moves in automaton.moves]
            )
        self._ways_out: dict[tuple[int, int], tuple[str, int]] = {}

    def can_end(self, state: int, length: int) -> bool:
        distance = self.distances[max(0, self.least - length)][state]
        return distance < _NEVER and (self.most is None or length + distance <= self.most)

    def ending(self, state: int, length: int) -> str:
        text, owed = [], max(0, self.least - length)
        for _ in range(self.distances[owed][state]):
            owed = max(0, owed - 1)
            if (state, owed) not in self._ways_out:
                chars, to = min(self.automaton.moves[state], key=lambda move: self.distances[owed][move[1]])
                self._ways_out[state, owed] = plainest(chars), to
            character, state = self._ways_out[state, owed]
            text.append(character)
        return "".join(text)


def _distances(automaton: Automaton) -> list[int]:
    sources: list[list[int]] = [[] for _ in automaton.moves]
    for state, moves in enumerate(automaton.moves):
        for _, target in moves:
            sources[target].append(state)
    distances = [0 if final else _NEVER for final in automaton.final]
    queue = [state for state, final in enumerate(automaton.final) if final]
    for state in queue:
        for source in sources[state]:
            if distances[source] == _NEVER:
                distances[source] = distances[state] + 1
                queue.append(source)
    return distances


class Text(NamedTuple):
    language: Language
    state: int = 0
    length: int = 0  # so far; it is counted only for as long as it matters

    def edges(self) -> Iterator[Edge]:
        language = self.language
        length = min(self.length + 1, language.least) if language.most is None else self.length + 1
        for chars, target in language.automaton.moves[self.state]:
            if language.can_end(target, length):
                rest = (Text(language, target, length),)
                for low, high, stack in _in_json(chars) if language.quoted else _in_utf8(chars):
                    yield low, high, stack + rest
        if language.automaton.final[self.state] and self.length >= language.least:
            yield END

    def closing(self) -> bytes | None:
        if not self.language.can_end(self.state, self.length):
            return None
        text = self.language.ending(self.state, self.length)
        return (
            json.dumps(text, ensure_ascii=False)[1:-1] if text and self.language.quoted else text
        ).encode()


_Spelling = list[tuple[int, int, Stack]]  # a character's first byte, and the rest of it


@lru_cache(1024)
def _in_utf8(chars: CharSet) -> _Spelling:
    edges: _Spelling = [(first, last, ()) for first, last in intersection(chars, ((0, 0x7F),))]
    for places, (lead, span) in enumerate(_UTF8, 1):
        edges += _runs(lead, _by_first_digit(intersection(chars, (span,)), 64, places))
    return edges


@lru_cache(1024)
def _in_json(chars: CharSet) -> _Spelling:
    escapes: list[Edge] = [(byte, byte, ()) for one, byte in _ESCAPES.items() if has(chars, one)]
    if numbered := intersection(chars, _BY_NUMBER):
        escapes.append((ord("u"), ord("u"), _digits(numbered, 16, 4)))
    if intersection(chars, _ASTRAL) == _ASTRAL:
        high, low = _digits(((0xD800, 0xDBFF),), 16, 4), _digits(((0xDC00, 0xDFFF),), 16, 4)
        escapes.append((ord("u"), ord("u"), (*high, Fixed(b"\\u"), *low)))
    backslash: _Spelling = [(ord("\\"), ord("\\"), (Branch(escapes),))] if escapes else []
    return _in_utf8(without(chars, _MUST_ESCAPE)) + backslash


@lru_cache(4096)
def _digits(numbers: CharSet, base: int, places: int) -> Stack:
    """The numbers as continuation bytes (base 64) or in hexadecimal."""
    if not places:
        return ()
    digits = list(_by_first_digit(numbers, base, places - 1))
    if base == 64:
        return (Branch(_runs(0x80, digits)),)
    spelt = [(ord(f"{digit:x}"), rest) for digit, rest in digits]
    spelt += [(ord(f"{digit:X}"), rest) for digit, rest in digits if digit > 9]
    return (Branch(_runs(0, spelt)),)


def _by_first_digit(numbers: CharSet, base: int, places_after: int) -> Iterator[tuple[int, Stack]]:
    size = base**places_after
    parts: dict[int, list[tuple[int, int]]] = {}
    for first, last in numbers:
        for digit in range(first // size, last // size + 1):
            floor = digit * size
            parts.setdefault(digit, []).append((max(first - floor, 0), min(last - floor, size - 1)))
    for digit, part in parts.items():
        yield digit, _digits(tuple(part), base, places_after)


def _runs(offset: int, digits: Iterable[tuple[int, Stack]]) -> _Spelling:
    edges: _Spelling = []
    for digit, rest in digits:
        byte = offset + digit
        extends = edges and edges[-1][1] == byte - 1 and edges[-1][2] == rest
        edges.append((edges.pop()[0] if extends else byte, byte, rest))
    return edges
