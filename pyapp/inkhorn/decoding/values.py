"""The kinds of value that options take, each with its check."""

import json
import math
import numbers
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from inkhorn.runtime.progress import can_call

# For forms and flags. "json" is a nested value; "python" cannot be written as text.
ValueType = Literal["int", "float", "bool", "ints", "string", "strings", "json", "schema", "python"]

Phrase = tuple[int, ...]  # of token ids

SHORTCUTS = ("drafts", "refill")
MAX_STRING = 1000  # characters in a word or a stop string, whose cost grows with their square
MAX_PATTERN = 10_000  # characters in a regular expression
MAX_SCHEMA_SIZE = 500_000  # characters and values
MAX_SCHEMA_NESTING = 100  # of objects and lists


@dataclass(frozen=True)
class ValueKind:
    type: ValueType
    expected: str  # ends the sentence "It must be ..."
    read: Callable[[Any], Any]  # gives the value in its one form, or raises ValueError


def _require(holds: object) -> None:
    if not holds:
        raise ValueError


def is_larger(value: Any, limit: int) -> bool:
    """Whether a nested value has more characters and items than `limit`. It looks no further than that."""
    pending, size, entries = [value], 0, 0
    while pending and size <= limit:
        item = pending.pop()
        if isinstance(item, str):
            size += len(item)
        elif type(item) is list or (isinstance(item, Collection) and getattr(item, "ndim", None) != 0):
            entries += len(item)
            if entries > 3 * limit:  # no option nests deeper
                return True
            pending.extend(item)
        else:
            size += 1
    return size > limit


def _is_whole(value: Any) -> bool:
    # The abstract class is slow to ask, and every token of a prompt comes here.
    return type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool))


def _items(value: Any) -> list[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    _require(isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping))
    return list(value)


def whole(least: int, most: int | None = None) -> ValueKind:
    def read(value: Any) -> int:
        _require(_is_whole(value) and value >= least and (most is None or value <= most))
        return int(value)

    bounds = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    return ValueKind("int", f"a whole number {bounds}", read)


def number(bounds: str, holds: Callable[[float], bool]) -> ValueKind:
    def read(value: Any) -> float:
        _require(isinstance(value, numbers.Real) and not isinstance(value, bool))
        _require(abs(value) < math.inf and holds(value))
        return float(value)

    return ValueKind("float", f"a number {bounds}", read)


def _flag(value: Any) -> bool:
    _require(isinstance(value, bool))
    return bool(value)


def read_token_ids(value: Any) -> Phrase:
    ids = _items(value)
    _require(all(_is_whole(token) and token >= 0 for token in ids))
    return tuple(map(int, ids))


def _phrases(value: Any) -> tuple[Phrase, ...]:
    phrases = tuple(map(read_token_ids, _items(value)))
    _require(all(phrases))
    return phrases


def _phrase_sets(value: Any) -> tuple[tuple[Phrase, ...], ...]:
    entries = list(map(_items, _items(value)))
    _require(all(entries))
    return tuple(_phrases([entry] if _is_whole(entry[0]) else entry) for entry in entries)


def _strings(value: Any) -> tuple[str, ...]:
    strings = [value] if isinstance(value, str) else _items(value)
    _require(all(isinstance(string, str) and 0 < len(string) <= MAX_STRING for string in strings))
    return tuple(strings)


def _words(value: Any) -> tuple[str, ...]:
    return _strings([word.strip() for word in _strings(value)])


def _word_sets(value: Any) -> tuple[tuple[str, ...], ...]:
    sets = tuple(map(_words, [value] if isinstance(value, str) else _items(value)))
    _require(all(sets))
    return sets


def _text(value: Any) -> str:
    _require(isinstance(value, str) and len(value) <= MAX_PATTERN)
    return str(value)


def _pattern(value: Any) -> str:
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        flags = "".join(letter for letter in "aimsx" if value.flags & re.RegexFlag[letter.upper()])
        value = f"(?{flags}){value.pattern}" if flags else value.pattern
    return _text(value)


def _choices(value: Any) -> tuple[str, ...]:
    choices = _items(value)
    _require(choices and all(isinstance(choice, str) for choice in choices))
    return tuple(choices)


def _schema(value: Any) -> Any:
    """A copy, so that the caller's later changes have no effect."""
    _require(isinstance(value, dict | bool))
    pending, size = [(value, 1)], 0
    while pending:
        item, depth = pending.pop()
        size += 1 + (len(item) if isinstance(item, str) else 0)
        _require(size <= MAX_SCHEMA_SIZE and depth <= MAX_SCHEMA_NESTING)
        if isinstance(item, dict):
            _require(all(isinstance(key, str) for key in item))
            item = [*item, *item.values()]
        if isinstance(item, list | tuple):
            _require(len(pending) + len(item) <= MAX_SCHEMA_SIZE)
            pending += ((inner, depth + 1) for inner in item)
        else:
            _require(isinstance(item, str | int | float | None))
    return json.loads(json.dumps(value, allow_nan=False))


def _functions(value: Any, arguments: int) -> tuple[Any, ...]:
    _require(all(can_call(function, arguments) for function in _items(value)))
    return tuple(value)


def _shortcuts(value: Any) -> frozenset[str]:
    names = (SHORTCUTS if value else ()) if isinstance(value, bool) else _strings(value)
    _require(set(names) <= set(SHORTCUTS))
    return frozenset(names)


FLAG = ValueKind("bool", "True or False", _flag)
FRACTION = number("from 0 to 1", lambda value: 0 <= value <= 1)
FACTOR = number("from 0.001 to 1,000", lambda value: 1e-3 <= value <= 1e3)
TEMPERATURE = number("above 0 (for no randomness, use do_sample=False)", lambda value: 1e-12 <= value <= 1e12)
TOKEN_IDS = ValueKind(
    "ints",
    "a token id or a list of token ids",
    lambda value: read_token_ids([value] if _is_whole(value) else value),
)
PHRASES = ValueKind("json", "a list of non-empty lists of token ids, such as [[5], [7, 8]]", _phrases)
PHRASE_SETS = ValueKind(
    "json", "a list of phrases such as [7, 8] and either-or sets such as [[5], [6]]", _phrase_sets
)
TOKEN_ID = whole(0)
TOKEN_KINDS = (TOKEN_ID, TOKEN_IDS, PHRASES, PHRASE_SETS)  # checked against the vocabulary too
STRINGS = ValueKind("strings", f"a string of 1 to {MAX_STRING:,} characters or a list of them", _strings)
WORDS = ValueKind("strings", f"a word of up to {MAX_STRING:,} characters or a list of them", _words)
WORD_SETS = ValueKind(
    "strings",
    f"a list of words of up to {MAX_STRING:,} characters and of either-or lists of them",
    _word_sets,
)
TEXT = ValueKind("string", f"a string of up to {MAX_PATTERN:,} characters", _text)
PATTERN = ValueKind("string", TEXT.expected, _pattern)
CHOICES = ValueKind("strings", "a list of one or more strings", _choices)
SCHEMA = ValueKind(
    "schema",
    f"a dict of plain JSON, with up to {MAX_SCHEMA_SIZE:,} characters and {MAX_SCHEMA_NESTING} levels",
    _schema,
)
EARLY_STOPPING = ValueKind(
    "json", "True, False or 'never'", lambda value: value if value == "never" else _flag(value)
)
FUNCTION = ValueKind("python", "a function of one argument", lambda value: _functions([value], 1)[0])
FUNCTIONS = ValueKind("python", "a list of functions of two arguments", lambda value: _functions(value, 2))
SHORTCUT_NAMES = ValueKind(
    "json", f"True, False or a list of names out of {', '.join(SHORTCUTS)}", _shortcuts
)
MASS = number("above 0 and at most 1", lambda value: 0 < value <= 1)
EXPONENT = number("from -50 to 50", lambda value: abs(value) <= 50)
PENALTY = number("from 0 to 1,000,000", lambda value: 0 <= value <= 1e6)
