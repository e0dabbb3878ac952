"""Seeded random schemas and patterns, judged by jsonschema and by `re`."""

import json
import re
from itertools import product
from random import Random

import pytest

from inkhorn import OptionError
from inkhorn.decoding.grammar import machine
from inkhorn.decoding.grammar.effort import Effort
from inkhorn.decoding.grammar.patterns import compile_pattern
from inkhorn.decoding.grammar.schema import SchemaGrammar
from inkhorn.decoding.grammar.vocabulary import Vocabulary
from tests.support.grammars import PIECES, STRATEGIES, least_room, noisy_model, schema_errors, wishful_model
from tests.support.table_model import PieceTokenizer

NAMES = ("a", "b", "é", 'q"')
VALUES = (
    None,
    True,
    0,
    1,
    1.0,
    -2.5,
    17,
    "",
    "a",
    "b1",
    "é\n",
    [],
    [1, "a"],
    [0, 0],
    {},
    {"a": 1},
    {"b": "a"},
)
# What Inkhorn writes in full. Of the others it may write only some of the valid values.
PLAIN = ("scalar", "string", "number", "listed", "array", "object", "anyOf")
LOGIC = (*PLAIN, "allOf", "oneOf", "not", "if", "$ref", "map")


def random_pattern(random, depth=3):
    if not depth or random.random() < 0.2:
        return random.choice(
            [*"ab1 .é", r"\d", r"\w", r"\W", r"\s", "[^a]", "[a-c1]", r"\b", r"\B", "^", "$"]
        )
    one, other = random_pattern(random, depth - 1), random_pattern(random, depth - 1)
    repeat = random.choice(["*", "+", "?", "{2}", "{1,3}", "*?"])
    flagged = f"(?{random.choice('im')}:{one})"
    return random.choice([one + other, one + other, f"({one}|{other})", f"(?:{one}){repeat}", flagged])


def random_schema(random, kinds, depth=2):
    def inner():
        return random_schema(random, kinds, depth - 1)

    def some(**keywords):
        return {keyword: value for keyword, value in keywords.items() if random.random() < 0.4}

    low, count = random.choice([-30, -1.5, 0, 0.25, 1, 95]), random.randrange(3)
    match kind := random.choice(kinds if depth else PLAIN[:4]):
        case "scalar":
            return {"type": random.sample(["null", "boolean", "integer", "number", "string"], 1 + count)}
        case "string":
            formats = some(format=random.choice(["date", "email", "ipv6", "uuid"])) if "not" in kinds else {}
            limits = some(
                minLength=count, maxLength=count + 2, pattern=random.choice(["a", "^[a-z]+1?$", "1$"])
            )
            return {"type": "string"} | (formats or limits)
        case "number":
            bounds = some(minimum=low, exclusiveMinimum=low, maximum=low + 20, exclusiveMaximum=low + 2)
            return {
                "type": random.choice(["integer", "number"]),
                **bounds,
                **some(multipleOf=0.5 + count / 4),
            }
        case "listed":
            return {"enum": random.sample(VALUES, 3)} if count else {"const": random.choice(VALUES)}
        case "array":
            limits = some(minItems=count, maxItems=count + 1, uniqueItems=True, prefixItems=[inner()])
            return {"type": "array", "items": inner(), **limits}
        case "object":
            names = sorted(random.sample(NAMES, 1 + count))
            closed = {"additionalProperties": False} | some(required=names[:count], maxProperties=2)
            return {"type": "object", "properties": {name: inner() for name in names}, **closed}
        case "map":
            return some(
                type="object",
                properties={"a": inner()},
                required=[random.choice(NAMES)],
                additionalProperties=inner(),
                patternProperties={"^[ab]": inner()},
                propertyNames={"maxLength": 2},
                minProperties=count,
                dependentRequired={"a": ["b"]},
                dependentSchemas={"b": inner()},
            )
        case "not":
            return inner() | {"not": inner()}
        case "if":
            return {"if": inner(), "then": inner()} | some(**{"else": inner()})
        case "$ref":
            return {"type": ["array", "null"], "items": {"$ref": "#"}}
        case _:
            return {kind: [inner(), inner()]}


async def outputs(model, random, **constraint):
    """Under one of the strategies, with no token to spare or with a few. None if it is refused."""
    try:
        limit = await least_room(model, **constraint) + random.choice([0, 1, 4, 25])
    except OptionError:
        return None
    options = random.choice(list(STRATEGIES.values()))
    result = await model.generate([random.randrange(2, 200)], max_new_tokens=limit, **constraint, **options)
    assert all(len(one.token_ids) <= limit for one in result.sequences)
    return [one.text for one in result.sequences]


@pytest.mark.parametrize("seed", range(3))
async def test_jsonschema_finds_every_output_valid(seed):
    random, model, accepted = Random(seed), noisy_model(), 0
    for _ in range(50):
        schema = random_schema(random, LOGIC)
        texts = await outputs(model, random, json_schema=schema)
        accepted += texts is not None
        for text in texts or ():
            assert not schema_errors(schema, text), (schema, text)
    assert accepted > 35


async def test_a_model_may_write_a_value_if_and_only_if_jsonschema_finds_it_valid():
    random, valid = Random(0), 0
    model, wish = wishful_model()
    for _ in range(120):
        schema = random_schema(random, PLAIN)
        texts = [json.dumps(value, ensure_ascii=False) for value in VALUES if repr(value) != "1.0"]
        good = [text for text in texts if not schema_errors(schema, text)]
        for text in [*good[:3], random.choice(texts)] if good else ():
            wish(text)
            result = await model.generate("x", json_schema=schema, max_new_tokens=40)
            assert (result.text == text) == (text in good), (schema, text, result.text)
            valid += text in good
    assert valid > 100


async def test_re_matches_every_output():
    random, model, accepted = Random(0), noisy_model(), 0
    for _ in range(150):
        pattern = random_pattern(random)
        texts = await outputs(model, random, regex=pattern)
        accepted += texts is not None
        for text in texts or ():
            assert re.fullmatch(pattern, text), (pattern, text)
    assert accepted > 80


@pytest.mark.parametrize("pattern", [r"(?m)(^-a*$\n?)+", r"(?m)\Aa$\s^\B.", r"(?m)(^a\b\W)*\Z", "(?ai)é|a"])
def test_an_automaton_agrees_with_re_on_flags(pattern):
    texts = ["".join(letters) for length in range(1, 5) for letters in product("a-\nÉ", repeat=length)]
    automaton = compile_pattern(pattern, Effort("It"), "It")
    assert list(filter(automaton.matches, texts)) == list(filter(re.compile(pattern).fullmatch, texts)) != []


@pytest.mark.parametrize("anywhere", [False, True])
def test_an_automaton_agrees_with_re_on_every_short_text(anywhere):
    random = Random(1)
    texts = ["".join(letters) for length in (1, 2, 3) for letters in product("aB1 ", repeat=length)]
    for _ in range(150):
        pattern = random_pattern(random)
        automaton = compile_pattern(pattern, Effort("It"), "It", anywhere=anywhere)
        matches = re.compile(pattern).search if anywhere else re.compile(pattern).fullmatch
        assert list(filter(automaton.matches, texts)) == list(filter(matches, texts)), pattern


@pytest.mark.parametrize("many_tokens", [0, 10**6], ids=["by shape", "by head"])
def test_a_state_reaches_the_tokens_that_it_can_read_one_by_one(many_tokens, monkeypatch):
    monkeypatch.setattr(machine, "_MANY_TOKENS", many_tokens)
    random = Random(0)
    words = {bytes(random.choices(b'abnzAZ1 ",:\\', k=random.randrange(2, 6))) for _ in range(600)}
    pieces = [*PIECES, *sorted(words - set(PIECES))]
    vocabulary = Vocabulary(PieceTokenizer(pieces), len(pieces))
    fields = {"a": {"type": "string", "maxLength": 4}, "nb": {"type": "string", "pattern": "^[a-z][a-nA]+$"}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    reader = machine.Machine(SchemaGrammar(schema).start, vocabulary)
    text = b'{"a": "Z\\nb", "nb": "zaA"}'
    for length in range(len(text) + 1):
        state = reader.start.after(text[:length])
        tokens, ends, states = reader.reach(state)
        expected = [
            (token, end) for token, piece in enumerate(pieces) if piece and (end := state.after(piece))
        ]
        assert list(zip(tokens.tolist(), map(states.get, ends.tolist()), strict=True)) == expected
