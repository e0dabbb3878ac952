"""The symbols of JSON's values, objects and arrays. There is at most one space, after a colon or a comma."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, Protocol

from inkhorn.decoding.grammar.shapes import identity
from inkhorn.decoding.grammar.symbols import (
    END,
    Branch,
    Edge,
    Fixed,
    Stack,
    Target,
    closing_of,
    completions,
    edges_of,
    follow,
    joined,
)

MAX_DEPTH = 32  # below this, a value is the shortest there is, so that any parser can read the whole
MAX_SHORTEST = 100_000  # bytes; a value that cannot be shorter is never written
_TRIES = 1500  # in a search for a value that is unlike the others

_SPACE = Branch([END, (32, 32, ())])


def as_json(value: Any, separators: tuple[str, str] = (",", ":")) -> bytes:
    """A lone surrogate, which UTF-8 cannot hold, becomes its escape."""
    return json.dumps(value, ensure_ascii=False, separators=separators).encode(errors="backslashreplace")


class Rule:
    """The values that may stand in one place. Rules refer to each other, so they are filled in later."""

    def __init__(self) -> None:
        self.forms: list[Callable[[int], Stack]] = []  # each takes the depth
        self.spend: Callable[[int], None] | None = None
        self.shortest: bytes | None = None
        self.forget_examples()

    def forget_examples(self) -> None:
        self._examples: dict[Hashable, bytes] = {}
        self._sought = 0

    def examples(self, count: int) -> dict[Hashable, bytes]:
        """Short values by their identity: at least `count` of them, if so many turn up."""
        if count > self._sought:
            self._sought = 2 * count  # set first, since the search may come back here
            found: dict[Hashable, bytes] = {}
            for text in completions((Value(self, 0),), _TRIES + 40 * count, self.spend):
                found.setdefault(identity(json.loads(text)), text)
                if len(found) >= 2 * count:
                    break
            self._examples = found
        return self._examples


class Value(NamedTuple):
    rule: Rule
    depth: int

    def edges(self) -> Iterable[Edge]:
        if self.depth > MAX_DEPTH:
            return Fixed(self.rule.shortest).edges() if self.rule.shortest else ()
        return [edge for form in self.rule.forms for edge in edges_of(form(self.depth))]

    def closing(self) -> bytes | None:
        return self.rule.shortest


class Sequel(Protocol):
    def after(self, value: Any) -> Stack | None:
        """What follows this value, or None if it may not stand here."""


class Recorded(NamedTuple):
    """A value whose text is kept until it ends, since what may follow depends on it."""

    rest: Stack
    sequel: Sequel
    text: bytes = b""

    def edges(self) -> Iterator[Edge]:
        for edge in edges_of(self.rest):
            if edge is not END:
                yield edge[0], edge[1], partial(self._read, edge[2])
            elif (following := self.sequel.after(json.loads(self.text))) is not None:
                yield from edges_of(following)

    def closing(self) -> bytes | None:
        for rest in completions(self.rest, _TRIES):
            following = self.sequel.after(json.loads(self.text + rest))
            if following is not None:
                return joined([rest, closing_of(following)])
        return None

    def _read(self, target: Target, byte: int) -> Stack:
        return (Recorded(follow(target, byte), self.sequel, self.text + bytes([byte])),)


class NoneOf(NamedTuple):
    excluded: frozenset[Hashable]

    def after(self, value: Any) -> Stack | None:
        return None if identity(value) in self.excluded else ()


class _Place(Enum):
    OPENED = auto()
    AFTER_ENTRY = auto()
    AFTER_COMMA = auto()


def _ending(entries: Iterable[bytes | None], place: _Place, bracket: bytes) -> bytes | None:
    found, size = [], 0
    for entry in entries:
        if entry is None or (size := size + len(entry) + 1) > MAX_SHORTEST:
            return None
        found.append(entry)
    return b"," * (bool(found) and place is _Place.AFTER_ENTRY) + b",".join(found) + bracket


@dataclass(frozen=True, eq=False)
class ArrayForm:
    rules: list[Rule]  # by position; the last serves all later ones
    least: int
    most: int | None
    unique: bool

    def __call__(self, depth: int) -> Stack:
        return Fixed(b"["), _Items(self, depth + 1, _Place.OPENED, 0, frozenset())

    def rule(self, position: int) -> Rule:
        return self.rules[min(position, len(self.rules) - 1)]


class _Items(NamedTuple):
    form: ArrayForm
    depth: int
    place: _Place
    length: int  # so far; it is counted only for as long as it matters
    taken: frozenset[Hashable]  # if the items must be unique

    def edges(self) -> Iterator[Edge]:
        form, rule = self.form, self.form.rule(self.length)
        if self.place is not _Place.AFTER_COMMA and self.length >= form.least:
            yield ord("]"), ord("]"), ()
        if self.length == form.most or rule.shortest is None:
            return
        if self.place is _Place.AFTER_ENTRY:
            yield ord(","), ord(","), (_SPACE, self._replace(place=_Place.AFTER_COMMA))
        elif form.unique:
            yield from Recorded((Value(rule, self.depth),), self).edges()
        else:
            yield from edges_of((Value(rule, self.depth), self._longer(self.taken)))

    def closing(self) -> bytes | None:
        length = max(self.form.least, self.length + (self.place is _Place.AFTER_COMMA))
        if self.form.most is not None and length > self.form.most:
            return None
        return _ending(self._entries(length), self.place, b"]")

    def after(self, value: Any) -> Stack | None:
        return None if (own := identity(value)) in self.taken else (self._longer(self.taken | {own}),)

    def _longer(self, taken: frozenset[Hashable]) -> "_Items":
        form, length = self.form, self.length + 1
        length = min(length, max(form.least, len(form.rules))) if form.most is None else length
        return _Items(form, self.depth, _Place.AFTER_ENTRY, length, taken)

    def _entries(self, length: int) -> Iterator[bytes | None]:
        taken = set(self.taken)
        for position in range(self.length, length):
            rule = self.form.rule(position)
            if self.form.unique and (taken or position + 1 < length):
                examples = rule.examples(len(taken) + 1).items()
                own, text = next((example for example in examples if example[0] not in taken), (0, None))
                taken.add(own)
                yield text
            else:
                yield rule.shortest


@dataclass(frozen=True, eq=False)
class ObjectForm:
    properties: dict[str, Rule]  # in the schema's order
    required: frozenset[str]
    dependents: dict[str, list[str]]
    least: int
    most: int | None
    other_names: list[Rule]  # for properties that the schema does not name
    other_rule: Callable[[str], Rule | None]

    def __call__(self, depth: int) -> Stack:
        return Fixed(b"{"), _Members(self, depth + 1, _Place.OPENED, frozenset())

    def with_dependents(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        pending = list(found & self.dependents.keys())
        while pending:
            new = set(self.dependents.get(pending.pop(), ())) - found
            found |= new
            pending += new
        return found


class _Members(NamedTuple):
    form: ObjectForm
    depth: int
    place: _Place
    written: frozenset[str]

    def edges(self) -> Iterator[Edge]:
        form = self.form
        lacks_none = form.with_dependents(form.required | self.written) == self.written
        if self.place is not _Place.AFTER_COMMA and lacks_none and len(self.written) >= form.least:
            yield ord("}"), ord("}"), ()
        if len(self.written) == form.most:
            return
        if self.place is _Place.AFTER_ENTRY:
            yield ord(","), ord(","), (_SPACE, self._replace(place=_Place.AFTER_COMMA))
            return
        for name, rule in form.properties.items():
            if name not in self.written:
                if rule.shortest is not None:
                    yield ord('"'), ord('"'), (Fixed(as_json(name)[1:] + b":"), *self._value(name, rule))
                if name in form.required:  # no property overtakes a required one
                    return
        for names in form.other_names:
            yield from Recorded((Value(names, self.depth),), self).edges()

    def closing(self) -> bytes | None:
        form = self.form
        names = form.with_dependents(form.required | self.written)
        count = max(form.least, len(self.written) + (self.place is _Place.AFTER_COMMA))
        for name in form.properties if len(names) < count else ():
            more = form.with_dependents([name]) - names
            fits = form.most is None or len(names) + len(more) <= form.most
            if len(names) < count and fits and all(form.properties[one].shortest for one in more):
                names |= more
        lacking = names - self.written
        rules = {name: rule for name, rule in form.properties.items() if name in lacking}
        for examples in (one.examples(count + 2) for one in form.other_names if len(names) < count):
            # Short names come first, but a blank one is of no use to anyone.
            for name in sorted(map(str, examples), key=lambda name: not name.isalnum()):
                if len(names) < count and name not in names and (rule := self._other_rule(name)):
                    names.add(name)
                    rules[name] = rule
        if len(names) < count or (form.most is not None and len(names) > form.most):
            return None
        entries = (joined([as_json(name), rule.shortest], b":") for name, rule in rules.items())
        return _ending(entries, self.place, b"}")

    def after(self, name: Any) -> Stack | None:
        rule = self._other_rule(name)
        return (Fixed(b":"), *self._value(name, rule)) if rule else None

    def _other_rule(self, name: str) -> Rule | None:
        rule = None if name in self.written or name in self.form.properties else self.form.other_rule(name)
        return rule if rule and rule.shortest else None

    def _value(self, name: str, rule: Rule) -> Stack:
        rest = _Members(self.form, self.depth, _Place.AFTER_ENTRY, self.written | {name})
        return _SPACE, Value(rule, self.depth), rest
