r"""From a regular expression to an automaton without empty moves. Python's own parser reads the syntax.

Where Python and JavaScript read a pattern differently, the automaton allows only what both do: `\d` is an
ASCII digit, and `\D` is no digit of any script.
"""

import re
import warnings
from dataclasses import dataclass
from enum import IntFlag
from functools import cache, lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NoReturn

from inkhorn.decoding.grammar import characters
from inkhorn.decoding.grammar.characters import ANY, UNICODE, CharSet, chars_of, intersection, union, without
from inkhorn.decoding.grammar.effort import Effort
from inkhorn.errors import OptionError

MAX_NESTING = 50

_WORD = union([(48, 57), (65, 90), (95, 95), (97, 122)])
_CLASSES = {
    "DIGIT": (((48, 57),), r"\d"),
    "SPACE": (chars_of(" \t\n\r\f\v"), "[\\s\ufeff]"),
    "WORD": (_WORD, r"\w"),
}
_IN_A_LINE = without(ANY, chars_of("\n\r\u2028\u2029"))
_LOOKAROUND, _BACKREFERENCE = "a lookahead or lookbehind", "a backreference"
_UNSUPPORTED = {
    **dict.fromkeys(("ASSERT", "ASSERT_NOT", "FAILURE"), _LOOKAROUND),
    **dict.fromkeys(("GROUPREF", "GROUPREF_EXISTS"), _BACKREFERENCE),
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive quantifier",
}
_JAVASCRIPT = re.compile(
    r"\\u\{(?P<code>[0-9a-fA-F]{1,6})\}|\\c(?P<control>[A-Za-z])|\\(?P<sign>[pP])\{(?P<category>[\w=]+)\}"
    r"|(?P<hyphen>\\[dDsSwW]-|-(?=\\[dDsSwW]))"
    r"|\\u(?P<high>[dD][89abAB]\w\w)\\u(?P<low>[dD][c-fC-F]\w\w)|\\.|\[\^\]|\(\?<(?![=!])|[][]",
    re.DOTALL,
)


@dataclass(frozen=True, eq=False)
class Automaton:
    """It starts in state 0, and may be in several states at once."""

    moves: list[list[tuple[CharSet, int]]]
    final: list[bool]

    def matches(self, text: str, effort: Effort | None = None) -> bool:
        states = {0}
        for one in text:
            moves = [move for state in states for move in self.moves[state]]
            if effort:
                effort.spend(1 + len(moves) // 4)
            states = {target for chars, target in moves if characters.has(chars, one)}
        return any(self.final[state] for state in states)

    def intersect(self, other: "Automaton", effort: Effort) -> "Automaton":
        pairs, numbers, both = [(0, 0)], {(0, 0): 0}, Automaton([], [])
        for mine, theirs in pairs:
            both.final.append(self.final[mine] and other.final[theirs])
            both.moves.append([])
            for chars, target in self.moves[mine]:
                for other_chars, other_target in other.moves[theirs]:
                    effort.spend(1 + (len(chars) + len(other_chars)) // 4)
                    if common := intersection(chars, other_chars):
                        if (pair := (target, other_target)) not in numbers:
                            numbers[pair] = len(pairs)
                            pairs.append(pair)
                        both.moves[-1].append((common, numbers[pair]))
        return both


ANY_TEXT = Automaton([[(ANY, 0)]], [True])


class _Side(IntFlag):
    """What is on one side of a place in the text. Anchors and word boundaries ask this."""

    EDGE = 1
    WORD = 2
    NON_WORD = 4
    DISPUTED = 8  # a letter outside ASCII, which is part of a word only in Python
    LINE_FEED = 16


_ANY_SIDE = 31


def compile_pattern(pattern: str, effort: Effort, subject: str, *, anywhere: bool = False) -> Automaton:
    """It must match the whole text, or with `anywhere` some part of it."""
    parsed, graph = _parse(pattern, subject), _Graph(effort, subject)
    end = graph.any_text(0) if anywhere else 0
    start = graph.sequence(parsed, end, parsed.state.flags, 0)
    return graph.automaton(graph.any_text(start) if anywhere else start)


def _parse(pattern: str, subject: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # of syntax that a later Python may read differently
        try:
            try:
                if not re.search(r"\\u[dD][89abAB]", pattern):
                    return _parser.parse(pattern)
            except re.error:
                pass
            return _parser.parse(_from_javascript(pattern, subject))
        except (re.error, OverflowError, ValueError) as error:
            raise OptionError(f"{subject} is not a valid regular expression: {error}.") from None
        except RecursionError:
            _too_deep(subject)


def _too_deep(subject: str) -> NoReturn:
    raise OptionError(f"{subject} nests groups more than {MAX_NESTING} deep. Flatten it.") from None


def _from_javascript(pattern: str, subject: str) -> str:
    """Respell what only JavaScript knows, or only the newest Python."""
    in_class, effort = False, Effort(subject)

    def respell(found: re.Match[str]) -> str:
        nonlocal in_class
        if found["code"]:
            return f"\\U{found['code']:0>8}"
        if found["high"]:
            return bytes.fromhex(found["high"] + found["low"]).decode("utf-16-be")
        if found["control"]:
            return f"\\x{ord(found['control']) % 32:02x}"
        if found["hyphen"]:  # beside a class, as in [\w-.], it makes no range
            return found[0].replace("-", r"\-")
        if found[0] == r"\z":
            return r"\Z"
        if found["category"]:
            if not (chars := characters.in_category(found["category"])):
                raise OptionError(
                    f"{subject} has {found[0]}, and Inkhorn knows only the short names of general "
                    r"categories, such as \p{L}. For a script, give its range, such as [\u4e00-\u9fff]."
                )
            effort.spend(20 * len(chars))
            ranges = _spelt(chars if found["sign"] == "p" else without(ANY, chars))
            return ranges if in_class else f"[{ranges}]"
        if not in_class and found[0] in ("[^]", "(?<"):
            return "(?s:.)" if found[0] == "[^]" else "(?P<"
        in_class = {"[": True, "]": False, "[^]": False}.get(found[0], in_class)
        return found[0]

    return _JAVASCRIPT.sub(respell, pattern)


def _spelt(chars: CharSet) -> str:
    return "".join(f"{re.escape(chr(first))}-{re.escape(chr(last))}" for first, last in chars)


class _Graph:
    """Thompson's construction, from the end backwards. Node 0 is the end."""

    def __init__(self, effort: Effort, subject: str) -> None:
        self._effort = effort
        self._subject = subject
        self._labels: list[CharSet | str | None] = [None]  # what a node reads, or the anchor that it tests
        self._targets: list[list[int]] = [[]]
        self._classes: dict[tuple[int, int], CharSet] = {}
        self._has_boundaries = False

    def any_text(self, following: int) -> int:
        loop = self._node(None, following)
        self._targets[loop].append(self._node(ANY, loop))
        return loop

    def sequence(self, items: Any, following: int, flags: int, depth: int) -> int:
        self._effort.spend()
        if depth > 3 * MAX_NESTING:  # a group may also be a repetition and a branch
            _too_deep(self._subject)
        for item in reversed(items):
            kind, argument = str(item[0]), item[1]
            if kind in _UNSUPPORTED:
                raise OptionError(
                    f"{self._subject} has {_UNSUPPORTED[kind]}, which Inkhorn cannot enforce. "
                    "Write it with classes, groups, alternatives and repetition."
                )
            if kind == "SUBPATTERN":
                _, added, removed, inner = argument
                following = self.sequence(inner, following, (flags | added) & ~removed, depth + 1)
            elif kind == "BRANCH":
                starts = [self.sequence(one, following, flags, depth + 1) for one in argument[1]]
                following = self._node(None, *starts)
            elif kind.endswith("_REPEAT"):
                following = self._repeat(argument, following, flags, depth + 1)
            elif kind == "AT":
                anchor = str(argument)
                if flags & re.MULTILINE and anchor in ("AT_BEGINNING", "AT_END"):
                    anchor += "_LINE"
                self._has_boundaries |= anchor.endswith(("BOUNDARY", "LINE"))
                following = self._node(anchor, following)
            else:
                if (key := (id(item), flags)) not in self._classes:
                    self._classes[key] = _class(kind, argument, flags)
                    self._effort.spend(len(self._classes[key]) + (20 if flags & re.IGNORECASE else 0))
                following = self._node(self._classes[key], following)
        return following

    def automaton(self, start: int) -> Automaton:
        places, result = [(start, int(_Side.EDGE))], Automaton([], [])
        numbers = {places[0]: 0}
        for first, before in places:
            reached = self._without_reading(first, before)
            result.final.append(any(node == 0 and sides & 1 for node, sides in reached))
            result.moves.append([])
            for node, sides in reached:
                if isinstance(label := self._labels[node], tuple):
                    for side, chars in self._by_side(label):
                        if chars and side & sides:
                            if (place := (self._targets[node][0], side)) not in numbers:
                                numbers[place] = len(places)
                                places.append(place)
                            result.moves[-1].append((chars, numbers[place]))
        return result

    def _node(self, label: CharSet | str | None, *targets: int) -> int:
        self._effort.spend(2)
        self._labels.append(label)
        self._targets.append(list(targets))
        return len(self._labels) - 1

    def _repeat(self, argument: Any, following: int, flags: int, depth: int) -> int:
        (least, most, body), start = argument, following
        if most == _parser.MAXREPEAT:
            start = self._node(None, following)
            self._targets[start].append(self.sequence(body, start, flags, depth))
        else:
            for _ in range(most - least):
                start = self._node(None, following, self.sequence(body, start, flags, depth))
        for _ in range(least):
            start = self.sequence(body, start, flags, depth)
        return start

    def _without_reading(self, first: int, before: int) -> list[tuple[int, int]]:
        """The nodes that `first` leads to, each with what the anchors on the way allow next."""
        reached = [(first, _ANY_SIDE)]
        seen = set(reached)
        for node, sides in reached:
            if isinstance(label := self._labels[node], tuple):
                continue
            sides &= _allowed_after(label, before) if label else _ANY_SIDE
            self._effort.spend(len(self._targets[node]))
            for target in self._targets[node] if sides else ():
                if (target, sides) not in seen:
                    seen.add((target, sides))
                    reached.append((target, sides))
        return reached

    def _by_side(self, chars: CharSet) -> list[tuple[int, CharSet]]:
        if not self._has_boundaries:
            return [(int(_Side.NON_WORD), chars)]
        self._effort.spend(len(chars) // 4)
        return _split_by_side(chars)


@cache
def _sides() -> dict[_Side, CharSet]:
    letters = characters.matched_by(r"\w")
    return {
        _Side.WORD: _WORD,
        _Side.NON_WORD: without(without(UNICODE, letters), chars_of("\n")),
        _Side.LINE_FEED: chars_of("\n"),
        _Side.DISPUTED: without(letters, _WORD),
    }


@lru_cache(256)
def _split_by_side(chars: CharSet) -> list[tuple[int, CharSet]]:
    return [(int(side), intersection(chars, members)) for side, members in _sides().items()]


@cache
def _allowed_after(anchor: str, before: int) -> int:
    edges = _Side.EDGE | _Side.LINE_FEED if anchor.endswith("LINE") else _Side.EDGE
    if "BEGINNING" in anchor:
        return _ANY_SIDE if before & edges else 0
    if "END" in anchor:
        return int(edges)
    if before == _Side.DISPUTED:
        return 0
    if (before == _Side.WORD) == ("NON_BOUNDARY" in anchor):
        return int(_Side.WORD)
    # Before Python 3.14, \B does not match an empty text.
    return int(_Side.NON_WORD | _Side.LINE_FEED | (0 if before == _Side.EDGE else _Side.EDGE))


def _class(kind: str, argument: Any, flags: int) -> CharSet:
    if kind == "ANY":
        return ANY if flags & re.DOTALL else _IN_A_LINE
    items = argument if kind == "IN" else [("LITERAL", argument)]
    negated = kind == "NOT_LITERAL" or str(items[0][0]) == "NEGATE"
    chars = union(span for name, value in items for span in _members(str(name), value, broadly=negated))
    if flags & re.IGNORECASE and chars:
        others = re.findall(f"[{_spelt(chars)}]", characters.cased(), re.IGNORECASE)
        if flags & re.ASCII and not negated:
            others = list(filter(str.isascii, others))
        agreed = (one for one in others if negated or _is_plain_case_of(one, chars))
        chars = union((*chars, *chars_of(agreed)))
    return without(ANY, chars) if negated else intersection(chars, UNICODE)


def _is_plain_case_of(character: str, chars: CharSet) -> bool:
    other = character.swapcase()
    return len(other) == 1 and other.swapcase() == character and characters.has(chars, other)


def _members(kind: str, value: Any, *, broadly: bool) -> CharSet:
    """With `broadly`, what either language counts; else what both do."""
    if kind == "CATEGORY":
        narrow, python_class = _CLASSES[str(value).rpartition("_")[2]]
        negated = "_NOT_" in str(value)
        chars = characters.matched_by(python_class) if broadly != negated else narrow
        return without(ANY, chars) if negated else chars
    return () if kind == "NEGATE" else (value,) if kind == "RANGE" else ((value, value),)
