"""A JSON schema as a document: every keyword checked, and every `$ref` found."""

import re
import reprlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NoReturn
from urllib.parse import unquote, urldefrag, urljoin

from inkhorn.decoding.grammar.effort import Effort
from inkhorn.decoding.grammar.formats import FORMATS, RANGES
from inkhorn.decoding.grammar.numerals import is_exact_in_binary
from inkhorn.decoding.grammar.patterns import Automaton, compile_pattern
from inkhorn.decoding.values import MAX_PATTERN
from inkhorn.errors import OptionError

Part = dict[Any, Any]
Schema = Part | bool

TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")
MAX_LEAST = 10_000  # minLength, minItems and minProperties


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1.8e308


def _is_count(value: Any) -> bool:
    return _is_number(value) and value >= 0 and value == int(value)


def _is_schema(value: Any) -> bool:
    return isinstance(value, dict | bool)


def _is_string(value: Any) -> bool:
    return isinstance(value, str)


_Test = Callable[[Any], bool]


def _list_of(test: _Test) -> _Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _map_of(test: _Test) -> _Test:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def _either(one: _Test, other: _Test) -> _Test:
    return lambda value: one(value) or other(value)


_SUBSCHEMA = ("additionalProperties", "additionalItems", "propertyNames", "not", "if", "then", "else")
_SUBSCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SUBSCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
_COUNTS = [f"{end}{what}" for what in ("Length", "Items", "Properties") for end in ("min", "max")]

# keyword -> the test of its value, and what that must be
ENFORCED: dict[str, tuple[_Test, str]] = {
    **dict.fromkeys(_SUBSCHEMA, (_is_schema, "a schema")),
    **dict.fromkeys(_SUBSCHEMA_LISTS, (_list_of(_is_schema), "a list of schemas")),
    **dict.fromkeys(_SUBSCHEMA_MAPS, (_map_of(_is_schema), "an object whose values are schemas")),
    **dict.fromkeys(_COUNTS, (_is_count, "a whole number of at least 0")),
    **dict.fromkeys(("minimum", "maximum"), (_is_number, "a number")),
    **dict.fromkeys(
        ("exclusiveMinimum", "exclusiveMaximum"),
        (lambda value: _is_number(value) or isinstance(value, bool), "a number"),
    ),
    **dict.fromkeys(("$ref", "pattern", "format"), (_is_string, "a string")),
    "type": (_either(TYPES.__contains__, _list_of(TYPES.__contains__)), f"one or more of {', '.join(TYPES)}"),
    "enum": (_list_of(lambda _: True), "a list"),
    "const": (lambda _: True, "a value"),
    "multipleOf": (lambda value: _is_number(value) and value > 0, "a number above 0"),
    "items": (_either(_is_schema, _list_of(_is_schema)), "a schema or a list of schemas"),
    "uniqueItems": (lambda value: isinstance(value, bool), "true or false"),
    "required": (_list_of(_is_string), "a list of names"),
    "dependentRequired": (_map_of(_list_of(_is_string)), "an object whose values are lists of names"),
    "dependencies": (
        _map_of(_either(_is_schema, _list_of(_is_string))),
        "an object whose values are schemas or lists of names",
    ),
}
REFUSED = (
    *("contains", "minContains", "maxContains", "unevaluatedItems", "unevaluatedProperties"),
    *("$dynamicRef", "$recursiveRef", "extends", "disallow", "divisibleBy"),
    *("formatMinimum", "formatMaximum", "formatExclusiveMinimum", "formatExclusiveMaximum"),
)
_FREE_FORMATS = ("password", "binary", "float", "double", "path")  # hints, which rule nothing out
_BY_LETTERS = {keyword.lower(): keyword for keyword in (*ENFORCED, *REFUSED)}
_ANNOTATIONS = ("title", "description", "default", "examples", "id", "definitions", "deprecated")
_HOLD_DATA = ("enum", "const", "default", "examples")
_HOLD_NAMES = (*_SUBSCHEMA_MAPS, "dependencies", "definitions", "$defs")


class Document:
    def __init__(self, root: Schema, effort: Effort) -> None:
        self.root = root
        self.effort = effort
        draft = re.search(r"draft-0(\d)", str(root.get("$schema")) if isinstance(root, dict) else "")
        self.draft = int(draft[1]) if draft else 2020
        self._places: dict[int, tuple[str, str]] = {}  # by id: the JSON pointer and the base URI
        self._named: dict[str, Schema] = {"": root}  # by URI
        self._targets: dict[int, Schema] = {}
        self._patterns: dict[str, Automaton] = {}
        self._formats: dict[str, Automaton] = {}
        self._index(root, "#", "")
        pending, seen = [root], set()
        while pending:
            if isinstance(schema := pending.pop(), dict) and id(schema) not in seen:
                seen.add(id(schema))
                self._check(schema)
                pending += self._subschemas(schema)
        if isinstance(root, dict):
            _check_is_schema(root)

    def target(self, schema: Part) -> Schema:
        """What its `$ref` points to."""
        return self._targets[id(schema)]

    def pattern(self, source: str) -> Automaton:
        return self._patterns[source]

    def format(self, name: str) -> Automaton:
        if name not in self._formats:
            self._formats[name] = compile_pattern(FORMATS[name][0], self.effort, f"The format {name}")
        return self._formats[name]

    def refuse(self, schema: Part, problem: str) -> NoReturn:
        raise OptionError(f"The JSON schema, at {self._places.get(id(schema), '#')[0]}, {problem}")

    def _index(self, value: Any, pointer: str, base: str, *, holds_names: bool = False) -> None:
        if isinstance(value, list):
            for place, item in enumerate(value):
                self._index(item, f"{pointer}/{place}", base)
        elif isinstance(value, dict):
            if isinstance(name := value.get("id" if self.draft <= 4 else "$id"), str):
                base, anchor = _resolve(base, name)
                self._named.setdefault(f"{base}#{anchor}" if anchor else base, value)
                if value is self.root:
                    self._named[base] = value
            if isinstance(name := value.get("$anchor"), str):
                self._named.setdefault(f"{base}#{name}", value)
            self._places[id(value)] = pointer, base
            for key, item in value.items():
                if holds_names or key not in _HOLD_DATA:
                    names = not holds_names and key in _HOLD_NAMES
                    self._index(item, f"{pointer}/{key}", base, holds_names=names)

    def _check(self, schema: Part) -> None:
        for keyword, value in schema.items():
            if keyword in REFUSED:
                self.refuse(schema, f"has {keyword}, which Inkhorn does not enforce. Leave it out.")
            if keyword not in ENFORCED:
                if meant := _meant_by(keyword):
                    self.refuse(schema, f"has {keyword!r}, which is no keyword. Did you mean {meant}?")
            elif not ENFORCED[keyword][0](value):
                self.refuse(schema, f"needs {ENFORCED[keyword][1]} for {keyword}, not {reprlib.repr(value)}.")
            elif keyword in _COUNTS and keyword.startswith("min") and value > MAX_LEAST:
                self.refuse(schema, f"has a {keyword} of {value:,}, and the limit is {MAX_LEAST:,}.")
        may_be_string = "string" in schema.get("type", TYPES)
        known = (*FORMATS, *_FREE_FORMATS, *(() if may_be_string else RANGES))
        if "format" in schema and schema["format"] not in known:
            self.refuse(
                schema,
                f"has the format {reprlib.repr(schema['format'])}, which Inkhorn does not enforce. "
                "Use a pattern or bounds instead, or leave it out.",
            )
        if not is_exact_in_binary(schema.get("multipleOf", 1)):
            self.refuse(
                schema,
                f"has a multipleOf of {schema['multipleOf']}, on which validators disagree, since it is not "
                "exact in binary. Leave it out, count in a smaller unit such as cents, or ask for a string "
                r"with a pattern such as ^\d+\.\d\d$.",
            )
        for source in (schema.get("pattern"), *schema.get("patternProperties", ())):
            if source is not None and source not in self._patterns:
                if len(source) > MAX_PATTERN:
                    self.refuse(schema, f"has a pattern of more than {MAX_PATTERN:,} characters.")
                subject = f"The JSON schema's pattern {reprlib.repr(source)}"
                self._patterns[source] = compile_pattern(source, self.effort, subject, anywhere=True)
        if "$ref" in schema:
            self._targets[id(schema)] = self._find(schema)

    def _find(self, schema: Part) -> Schema:
        uri, fragment = _resolve(self._places.get(id(schema), ("", ""))[1], schema["$ref"])
        found: Any = self._named.get(uri if fragment[:1] in "/" else f"{uri}#{fragment}")
        for step in unquote(fragment).split("/")[1:]:
            members = {str(at): one for at, one in enumerate(found)} if isinstance(found, list) else found
            step = step.replace("~1", "/").replace("~0", "~")
            found = members.get(step) if isinstance(members, dict) else None
        if not isinstance(found, dict | bool):
            self.refuse(
                schema,
                f"refers to {schema['$ref']!r}, which is not in it. Nothing is fetched: put it under $defs.",
            )
        return found

    def _subschemas(self, schema: Part) -> Iterator[Schema]:
        for keyword, value in schema.items():
            if keyword in (*_SUBSCHEMA_MAPS, "dependencies"):
                yield from filter(_is_schema, value.values())
            elif keyword in (*_SUBSCHEMA, *_SUBSCHEMA_LISTS, "items"):
                yield from value if isinstance(value, list) else [value]
            elif keyword == "$ref":
                yield self.target(schema)


def _check_is_schema(root: Part) -> None:
    """An example of the answer, a list of fields, or another API's envelope would allow any JSON."""
    own = [word for word in root if word not in _ANNOTATIONS and not word.startswith("$")]
    if own and root.keys().isdisjoint(ENFORCED):
        raise OptionError(
            f"The JSON schema has no keyword that limits the answer, only {reprlib.repr(own)[1:-1]}. "
            'A schema looks like {"type": "object", "properties": {"name": {"type": "string"}}}.'
        )


@lru_cache(256)
def _meant_by(word: str) -> str | None:
    """The keyword that it misspells: by its case or separators, or by one letter or a swap in a long one."""
    letters = re.sub(r"(?<=[a-z])[-_ ]", "", word.lower().strip())
    if letters in _BY_LETTERS or not (letters.isalpha() and 6 < len(letters) < 25):
        return _BY_LETTERS.get(letters)
    slips = _less_one_letter(letters)
    return next((keyword for known, keyword in _BY_LETTERS.items() if slips & _less_one_letter(known)), None)


@lru_cache(256)
def _less_one_letter(word: str) -> frozenset[str]:
    return frozenset(word[:at] + word[at + 1 :] for at in range(len(word) + 1))


def _resolve(base: str, reference: str) -> tuple[str, str]:
    """The document that a reference names, and its fragment."""
    if reference.startswith("#"):
        return base, reference[1:]
    try:
        return urldefrag(urljoin(base, reference))
    except ValueError:
        return reference, ""
