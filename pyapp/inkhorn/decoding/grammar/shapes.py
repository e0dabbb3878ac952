"""The logic of JSON Schema: `allOf`, `anyOf`, `oneOf`, `not`, `if` and `$ref` become a list of shapes.

Every value of a shape is valid. A valid value may be in no shape, where a negation cannot be expressed.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from inkhorn.decoding.grammar.formats import FORMATS
from inkhorn.decoding.grammar.keywords import MAX_LEAST, Document, Part, Schema
from inkhorn.decoding.grammar.numerals import Interval
from inkhorn.decoding.grammar.patterns import Automaton
from inkhorn.errors import OptionError

Terms = Sequence[Schema]  # a value must meet all of them

NUMBERS = frozenset({"integer", "fraction"})
KINDS = NUMBERS | {"null", "boolean", "string", "array", "object"}
MAX_CHAIN = 64  # schemas that lead to each other for one value
_WAYS_TO_FAIL = 16  # of a shape's negations; the others are not looked for
_OPPOSITES = {"minimum": "exclusiveMaximum", "maximum": "exclusiveMinimum"}
_OPPOSITES |= {value: key for key, value in _OPPOSITES.items()}
_COUNTED = {"Length": "string", "Items": "array", "Properties": "object"}


class Own(Enum):
    """Keywords that negation needs, and that no schema can have."""

    KINDS = auto()
    EXCLUDED = auto()  # the identities of values


def identity(value: Any) -> Hashable:
    """Equal for values that JSON Schema counts as equal: 1 is 1.0, and is not true."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(identity, value))
    return (bool, value) if isinstance(value, bool) else value


def _kind_of(value: Any) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "fraction"
    names = {bool: "boolean", int: "integer", str: "string", list: "array", dict: "object"}
    return names.get(type(value), "null")


def _kinds_of(part: Part) -> frozenset[str]:
    if "type" not in part:
        return frozenset(part.get(Own.KINDS, KINDS))
    names = frozenset([part["type"]] if isinstance(part["type"], str) else part["type"])
    return (names - {"number"}) | NUMBERS if "number" in names else names


def _listed(part: Part) -> list[Any] | None:
    return [part["const"]] if "const" in part else part.get("enum")


class Shape(NamedTuple):
    """The values of these kinds that meet the plain keywords of all parts."""

    kinds: frozenset[str] = KINDS
    parts: tuple[Part, ...] = ()
    denied: tuple[Schema, ...] = ()  # what they must not meet; empty once the shape is finished

    def all(self, keyword: object) -> list[Any]:
        return [part[keyword] for part in self.parts if keyword in part]

    def counts(self, what: str) -> tuple[int, int | None]:
        most = self.all(f"max{what}")
        if what == "Length":
            most += [FORMATS[name][1] for name in self.all("format") if FORMATS.get(name, (0, 0))[1]]
        return int(max(self.all(f"min{what}"), default=0)), int(min(most)) if most else None

    def listed(self) -> list[Any] | None:
        """The only values that it can have, if it lists them."""
        return next((values for part in self.parts if (values := _listed(part)) is not None), None)

    def required(self) -> list[str]:
        return [name for names in self.all("required") for name in names]

    def dependents(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for entries in self.all("dependencies") + self.all("dependentRequired"):
            for name, others in entries.items():
                if isinstance(others, list):
                    found.setdefault(name, []).extend(others)
        return found

    def names(self) -> list[str]:
        """Of the properties that it mentions."""
        declared = [name for properties in self.all("properties") for name in properties]
        dependent = [name for first, others in self.dependents().items() for name in (first, *others)]
        return list(dict.fromkeys([*declared, *self.required(), *dependent]))

    def patterns(self) -> list[str]:
        """Of the names of its other properties."""
        return list(dict.fromkeys(source for entries in self.all("patternProperties") for source in entries))

    def property_terms(self, name: str | None, matched: Iterable[str], doubtful: Iterable[str] = ()) -> Terms:
        """For a name that matches these patterns, and perhaps the doubtful ones."""
        terms = []
        for part in self.parts:
            declared, by_pattern = part.get("properties", {}), part.get("patternProperties", {})
            own = [declared[name]] if name in declared else []
            own += [by_pattern[source] for source in matched if source in by_pattern]
            terms += own or [part.get("additionalProperties", True)]
            terms += [by_pattern[source] for source in doubtful if source in by_pattern]
        return terms

    def tuple_length(self) -> int:
        lists = [one for one in self.all("prefixItems") + self.all("items") if isinstance(one, list)]
        return max(map(len, lists), default=0)

    def item_terms(self, place: int) -> Terms:
        terms = []
        for part in self.parts:
            first, rest = part.get("prefixItems", []), part.get("items", True)
            if isinstance(rest, list):
                terms += first[place : place + 1]
                first, rest = rest, part.get("additionalItems", True)
            terms.append(first[place] if place < len(first) else rest)
        return terms


def is_plain(name: str) -> bool:
    """Whether all readers of a pattern agree on it. Else it may match what our automaton does not."""
    return name.isascii() and name.isprintable()


class Shapes:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._effort = document.effort
        # All by the ids of schemas, which these tables also keep alive.
        self._shapes: dict[frozenset[int], tuple[Terms, list[Shape]]] = {}
        self._branches: dict[int, tuple[Part, list[list[Terms]]]] = {}
        self._failures: dict[int, tuple[Part, list[Schema]]] = {}
        self._identities: dict[int, tuple[Part, frozenset[Hashable]]] = {}

    @staticmethod
    def key(terms: Terms) -> frozenset[int]:
        return frozenset(id(term) for term in terms if term is not True and term != {})

    def of(self, terms: Terms) -> list[Shape]:
        if (key := self.key(terms)) not in self._shapes:
            shapes = self._meeting([Shape()], terms, ())
            self._shapes[key] = terms, [done for shape in shapes for done in self._finished(shape)]
        return self._shapes[key][1]

    def automata(self, shape: Shape) -> list[Automaton]:
        formats = [self.document.format(name) for name in shape.all("format") if name in FORMATS]
        return list(dict.fromkeys([*formats, *map(self.document.pattern, shape.all("pattern"))]))

    def terms_of_property(self, shape: Shape, name: str) -> Terms:
        self._effort.spend(len(shape.parts))
        if (rules := shape.all("propertyNames")) and not self._admit(rules, name):
            return [False]
        patterns = shape.patterns()
        matched = [one for one in patterns if self.document.pattern(one).matches(name, self._effort)]
        return shape.property_terms(name, matched, () if is_plain(name) else patterns)

    def admits(self, shape: Shape, value: Any) -> bool:
        self._effort.spend(1 + len(shape.parts))
        own = identity(value)
        if _kind_of(value) not in shape.kinds or any(own in one for one in shape.all(Own.EXCLUDED)):
            return False
        if any(own not in self._identities_in(part) for part in shape.parts if _listed(part) is not None):
            return False
        if _kind_of(value) in NUMBERS:
            return Interval(shape.parts, shape.kinds).admits(value)
        if not isinstance(value, str | list | dict):
            return True
        least, most = shape.counts({str: "Length", list: "Items", dict: "Properties"}[type(value)])
        if len(value) < least or (most is not None and len(value) > most):
            return False
        if isinstance(value, str):
            return all(automaton.matches(value, self._effort) for automaton in self.automata(shape))
        if isinstance(value, list):
            distinct = not any(shape.all("uniqueItems")) or len(set(map(identity, value))) == len(value)
            return distinct and all(self._admit(shape.item_terms(at), one) for at, one in enumerate(value))
        dependents = shape.dependents()
        needed = {*shape.required(), *(other for name in value for other in dependents.get(name, ()))}
        return needed <= value.keys() and all(
            self._admit(self.terms_of_property(shape, name), item) for name, item in value.items()
        )

    def _admit(self, terms: Terms, value: Any) -> bool:
        return any(self.admits(shape, value) for shape in self.of(terms))

    def _identities_in(self, part: Part) -> frozenset[Hashable]:
        if id(part) not in self._identities:
            found = frozenset(map(identity, _listed(part) or ()))
            if "enum" in part:
                found &= frozenset(map(identity, part["enum"]))
            self._identities[id(part)] = part, found
        return self._identities[id(part)][1]

    def _meeting(self, shapes: list[Shape], terms: Terms, chain: tuple[int, ...]) -> list[Shape]:
        for term in terms:
            shapes = [narrower for shape in shapes for narrower in self._narrow(shape, term, chain)]
        return shapes

    def _narrow(self, shape: Shape, schema: Schema, chain: tuple[int, ...]) -> list[Shape]:
        self._effort.spend(2 + len(shape.parts) // 4)
        if isinstance(schema, bool):
            return [shape] if schema else []
        if id(schema) in chain:
            self.document.refuse(schema, "refers to itself for the same value, so no value can be checked.")
        if len(chain) > MAX_CHAIN:
            raise OptionError(f"The JSON schema leads through more than {MAX_CHAIN} schemas for one value.")
        if any(part is schema for part in shape.parts):
            return [shape]
        if not (kinds := shape.kinds & _kinds_of(schema)):
            return []
        denied = (*shape.denied, schema["not"]) if "not" in schema else shape.denied
        chain = (*chain, id(schema))
        shapes = self._meeting([Shape(kinds, (*shape.parts, schema), denied)], self._also(schema), chain)
        for branches in self._branches_of(schema):
            shapes = [one for terms in branches for one in self._meeting(shapes, terms, chain)]
        return shapes

    def _also(self, schema: Part) -> list[Schema]:
        referred = [self.document.target(schema)] if "$ref" in schema else []
        return [*referred, *schema.get("allOf", ())]

    def _branches_of(self, schema: Part) -> list[list[Terms]]:
        """A value takes one branch out of each list."""
        if id(schema) not in self._branches:
            lists: list[list[Terms]] = []
            if "anyOf" in schema:
                lists.append([[one] for one in schema["anyOf"]])
            if (options := schema.get("oneOf")) is not None:
                self._effort.spend(len(options) ** 2 // 8)
                rivals = ({"anyOf": options[:at] + options[at + 1 :]} for at in range(len(options)))
                lists.append([[one, {"not": others}] for one, others in zip(options, rivals, strict=True)])
            if "if" in schema:
                test = schema["if"]
                lists.append([[test, schema.get("then", True)], [{"not": test}, schema.get("else", True)]])
            for keyword in ("dependencies", "dependentSchemas"):
                for name, then in schema.get(keyword, {}).items():
                    if not isinstance(then, list):
                        lists.append([[{"properties": {name: False}}], [{"required": [name]}, then]])
            self._branches[id(schema)] = schema, lists
        return self._branches[id(schema)][1]

    def _finished(self, start: Shape) -> list[Shape]:
        """Turn what is denied into plain keywords. That comes last, since most of it is ruled out by then."""
        finished: list[Shape] = []
        pending = [start]
        while pending and len(finished) < _WAYS_TO_FAIL:
            shape = pending.pop()
            if shape.kinds == {"object"} and any(self._forbids(shape, name) for name in shape.required()):
                continue
            denied = [one for one in self._each(shape.denied) if not self._rules_out(shape, one)]
            rest = Shape(shape.kinds, shape.parts, tuple(denied[1:]))
            if not denied:
                finished.append(rest)
            elif isinstance(denied[0], dict):
                ways = self._ways_to_fail(rest, denied[0])
                pending += reversed([one for way in ways for one in self._narrow(rest, way, ())])
        return finished

    @staticmethod
    def _each(denied: Iterable[Schema]) -> Iterator[Schema]:
        for schema in denied:
            is_a_list = isinstance(schema, dict) and schema.keys() == {"anyOf"}
            yield from schema["anyOf"] if is_a_list else [schema]  # type: ignore[index]

    def _conjuncts(self, schema: Schema, depth: int = 0) -> Iterator[Part]:
        """Parts whose keywords a validator of any draft applies to a value of the schema."""
        self._effort.spend()
        if isinstance(schema, dict) and depth < MAX_CHAIN:
            if "$ref" not in schema:
                yield schema
            for other in [self.document.target(schema)] if "$ref" in schema else schema.get("allOf", ()):
                yield from self._conjuncts(other, depth + 1)

    def _certainly_listed(self, part: Part) -> list[Any] | None:
        return None if self.document.draft <= 4 and "const" in part else _listed(part)

    @staticmethod
    def _forbids(shape: Shape, name: str) -> bool:
        return any(_lacks(part, name) for part in shape.parts)

    def _rules_out(self, shape: Shape, schema: Schema) -> bool:
        """Whether it is plain that no value of the shape meets the schema."""
        if schema is False:
            return True
        for part in self._conjuncts(schema):
            if not shape.kinds & _kinds_of(part) or self._share_no_value(shape.parts, part):
                return True
            if shape.kinds != {"object"}:
                continue
            if any(self._forbids(shape, name) for name in part.get("required", ())):
                return True
            for name in shape.required():
                ours = [
                    one for own in shape.all("properties") for one in self._conjuncts(own.get(name, True))
                ]
                theirs = self._conjuncts(part.get("properties", {}).get(name, True))
                if _lacks(part, name) or any(self._share_no_value(ours, one) for one in theirs):
                    return True
        return False

    def _share_no_value(self, ours: Iterable[Part], theirs: Part) -> bool:
        return self._certainly_listed(theirs) is not None and any(
            _listed(part) is not None and self._identities_in(part).isdisjoint(self._identities_in(theirs))
            for part in ours
        )

    def _ways_to_fail(self, shape: Shape, schema: Part) -> list[Schema]:
        if shape.kinds == {"object"}:
            names = shape.names()
            for name in (name for part in self._conjuncts(schema) for name in part.get("required", ())):
                if name not in names:  # leaving it out costs nothing
                    return [{"properties": {name: False}}]
        if id(schema) not in self._failures:
            self._failures[id(schema)] = schema, list(self._negations(schema))
        return self._failures[id(schema)][1]

    def _negations(self, schema: Part) -> Iterator[Schema]:
        """Schemas whose values all fail this one."""
        if "$ref" in schema:
            yield {"not": self.document.target(schema)}
            return
        yield {Own.KINDS: KINDS - _kinds_of(schema)}
        if (values := self._certainly_listed(schema)) is not None:
            yield {Own.EXCLUDED: frozenset(map(identity, values))}
        yield from self._negated_limits(schema)
        for name in schema.get("required", ()):
            yield {Own.KINDS: {"object"}, "properties": {name: False}}
        for name, inner in schema.get("properties", {}).items():
            yield {Own.KINDS: {"object"}, "required": [name], "properties": {name: {"not": inner}}}
        if isinstance(schema.get("items"), dict | bool) and "prefixItems" not in schema:
            yield {Own.KINDS: {"array"}, "minItems": 1, "items": {"not": schema["items"]}}
        yield from ({"not": one} for one in schema.get("allOf", ()))
        for keyword in ("anyOf", "oneOf"):
            if keyword in schema:
                yield {"allOf": [{"not": one} for one in schema[keyword]]}
        if "not" in schema:
            yield schema["not"]

    @staticmethod
    def _negated_limits(schema: Part) -> Iterator[Schema]:
        for keyword, opposite in _OPPOSITES.items():
            if not isinstance(schema.get(keyword, False), bool):
                yield {Own.KINDS: NUMBERS, opposite: schema[keyword]}
        for what, kind in _COUNTED.items():
            if schema.get(f"min{what}"):
                yield {Own.KINDS: {kind}, f"max{what}": schema[f"min{what}"] - 1}
            if schema.get(f"max{what}", MAX_LEAST) < MAX_LEAST:
                yield {Own.KINDS: {kind}, f"min{what}": schema[f"max{what}"] + 1}


def _lacks(part: Part, name: str) -> bool:
    """Whether no object that meets this part can have the property."""
    is_closed = part.get("additionalProperties") is False and not part.get("patternProperties")
    return part.get("properties", {}).get(name, not is_closed) is False
