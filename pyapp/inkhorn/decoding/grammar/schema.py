"""From a JSON schema to its rules."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations
from typing import Any

from inkhorn.decoding.grammar.effort import Effort
from inkhorn.decoding.grammar.json_symbols import (
    MAX_SHORTEST,
    ArrayForm,
    NoneOf,
    ObjectForm,
    Recorded,
    Rule,
    Value,
    as_json,
)
from inkhorn.decoding.grammar.keywords import Document, Schema
from inkhorn.decoding.grammar.numerals import Interval
from inkhorn.decoding.grammar.patterns import ANY_TEXT
from inkhorn.decoding.grammar.shapes import KINDS, NUMBERS, Own, Shape, Shapes, Terms, is_plain
from inkhorn.decoding.grammar.strings import Language, Text
from inkhorn.decoding.grammar.symbols import Fixed, OneOf, Stack, Symbol, closing_of, shortest
from inkhorn.errors import OptionError

Form = Callable[[int], Stack]

_STRING: Schema = {"type": "string"}
_QUOTE = Fixed(b'"')
_OVERLAPPING_PATTERNS = 3  # with more, a name that matches several of patternProperties is not written
# A schema with no type allows values of every kind, but its keywords show which it is meant for.
_HINTS = {
    **dict.fromkeys(("properties", "required", "additionalProperties", "patternProperties"), ("object",)),
    **dict.fromkeys(("items", "prefixItems", "minItems", "maxItems"), ("array",)),
    **dict.fromkeys(("pattern", "format", "minLength", "maxLength"), ("string",)),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), tuple(NUMBERS)),
}


class SchemaGrammar:
    def __init__(self, schema: Schema) -> None:
        self._effort = Effort("The JSON schema")
        self._shapes = Shapes(Document(schema, self._effort))
        self._rules: dict[frozenset[int], Rule] = {}
        self._unfilled: list[tuple[Rule, Terms]] = []
        self._languages: dict[tuple[Any, ...], Language] = {}
        self._pattern_schemas: dict[str, Schema] = {}
        self.characters: set[str] = set()  # that the schema itself asks for
        root = self._rule([schema])
        for rule, terms in self._unfilled:
            self._fill(rule, terms)
        self._find_shortest()
        if root.shortest is None:
            raise OptionError(
                f"Inkhorn finds no value{self._culprit(root)} that meets the JSON schema. Look for limits "
                "that contradict each other, a recursion without end, a not or oneOf that depends on a "
                f"pattern, or a shortest value of more than {MAX_SHORTEST:,} bytes."
            )
        self.start: Stack = (Value(root, 0),)

    def _rule(self, terms: Terms) -> Rule:
        if (key := Shapes.key(terms)) not in self._rules:
            self._effort.spend(10)
            self._rules[key] = Rule()
            self._unfilled.append((self._rules[key], terms))
        return self._rules[key]

    def _fill(self, rule: Rule, terms: Terms) -> None:
        texts = set()
        for shape in self._shapes.of(terms):
            if shape.kinds == KINDS:
                hinted = (kind for part in shape.parts for word in part for kind in _HINTS.get(word, ()))
                kinds = frozenset(hinted) or KINDS
            else:
                kinds = shape.kinds
            if (values := shape.listed()) is None:
                values = [None] * ("null" in kinds) + [True, False] * ("boolean" in kinds)
                rule.forms += (self._less_excluded(shape, form) for form in self._forms(shape, kinds))
            for value in values:
                if self._shapes.admits(shape, value):
                    # In draft 4, 1.0 is no integer.
                    value = int(value) if isinstance(value, float) and value.is_integer() else value
                    texts |= {as_json(value), as_json(value, (", ", ": "))}
        if texts:
            self.characters.update(b"".join(texts).decode())
            rule.forms.append(_always(OneOf(texts)))

    def _forms(self, shape: Shape, kinds: frozenset[str]) -> Iterator[Form]:
        if "string" in kinds:
            yield _always(_QUOTE, Text(self._language(shape)), _QUOTE)
        if kinds & NUMBERS:
            yield _always(Interval(shape.parts, kinds).symbol())
        if "array" in kinds:
            yield self._array(shape)
        if "object" in kinds:
            yield self._object(shape)
        if kinds != KINDS:
            self.characters.update("{}" * ("object" in kinds) + "[]" * ("array" in kinds))

    @staticmethod
    def _less_excluded(shape: Shape, form: Form) -> Form:
        excluded = NoneOf(frozenset().union(*shape.all(Own.EXCLUDED)))
        return (lambda depth: (Recorded(form(depth), excluded),)) if excluded.excluded else form

    def _language(self, shape: Shape) -> Language:
        automata, (least, most) = self._shapes.automata(shape) or [ANY_TEXT], shape.counts("Length")
        if (key := (*automata, least, most)) not in self._languages:
            automaton = reduce(lambda one, other: one.intersect(other, self._effort), automata)
            self._languages[key] = Language(automaton, self._effort, least, most, quoted=True)
        return self._languages[key]

    def _array(self, shape: Shape) -> ArrayForm:
        length, (least, most) = shape.tuple_length(), shape.counts("Items")
        if length and not Shapes.key(shape.item_terms(length)):  # nothing says what further items would be
            most = max(length, least) if most is None else min(most, max(length, least))
        rules = [self._rule(shape.item_terms(place)) for place in range(length + 1)]
        return ArrayForm(rules, least, most, any(shape.all("uniqueItems")))

    def _object(self, shape: Shape) -> ObjectForm:
        properties = {name: self._rule(self._shapes.terms_of_property(shape, name)) for name in shape.names()}
        self.characters.update(as_json(list(properties)).decode()[1:-1])
        least, most = shape.counts("Properties")
        patterns = {source: self._shapes.document.pattern(source) for source in shape.patterns()}
        # Unless the schema asks for them, properties that it does not name are a model's mistakes.
        is_open = (
            any(one is not False for one in shape.all("additionalProperties"))
            or not (
                patterns or any(one is not False for own in shape.all("properties") for one in own.values())
            )
            or least > len(properties)
        )
        sizes = range(
            0 if is_open else 1, (len(patterns) if len(patterns) <= _OVERLAPPING_PATTERNS else 1) + 1
        )
        by_matches = {}
        for matched in (matched for size in sizes for matched in combinations(patterns, size)):
            if False not in (terms := shape.property_terms(None, matched)):
                by_matches[matched] = self._rule(terms)
        names = [
            self._rule([_STRING, *shape.all("propertyNames"), *map(self._matching, matched)])
            for matched in by_matches
            if len(matched) < 2
        ]

        def other_rule(name: str) -> Rule | None:
            matched = tuple(source for source, automaton in patterns.items() if automaton.matches(name))
            return by_matches.get(matched) if is_plain(name) or len(matched) == len(patterns) else None

        required = frozenset(shape.required())
        return ObjectForm(properties, required, shape.dependents(), least, most, names, other_rule)

    def _matching(self, pattern: str) -> Schema:
        """Always the same object, since rules are found by the ids of their schemas."""
        return self._pattern_schemas.setdefault(pattern, {"pattern": pattern})

    def _find_shortest(self) -> None:
        """Rules can be recursive, so this goes round until no value gets shorter."""
        rules, changed = list(reversed(self._rules.values())), True
        while changed:
            changed = False
            for rule in rules:
                rule.spend = self._effort.spend
                rule.forget_examples()
            for rule in rules:
                texts = [closing_of(form(0)) for form in rule.forms]
                self._effort.spend(sum(2 + len(text or b"") // 100 for text in texts))
                if (text := shortest([rule.shortest, *texts])) != rule.shortest:
                    rule.shortest, changed = text, True
        for rule in rules:
            rule.spend = None

    @staticmethod
    def _culprit(rule: Rule) -> str:
        """The required property that cannot be written, if there is one."""
        path: list[str] = []
        seen = set()
        while rule not in seen and len(rule.forms) == 1 and isinstance(form := rule.forms[0], ObjectForm):
            seen.add(rule)
            for name, inner in form.properties.items():
                if name in form.required and inner.shortest is None:
                    path, rule = [*path, name], inner
                    break
        return f" for {'.'.join(path)!r}" if path else ""


def _always(*symbols: Symbol) -> Form:
    return lambda depth: symbols
