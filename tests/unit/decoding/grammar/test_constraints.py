"""`json_schema`, `regex` and `choices` as a caller meets them."""

import json
import re
from base64 import b64decode, b64encode
from ipaddress import ip_address
from uuid import UUID

import numpy as np
import pytest

import inkhorn
from inkhorn import OptionError
from inkhorn.decoding.grammar.formats import FORMATS
from tests.support.grammars import PIECES, STRATEGIES, least_room, noisy_model, schema_errors, wishful_model
from tests.support.table_model import random_table, table_model

PERSON = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "age": {"type": "integer", "minimum": 0, "maximum": 130},
        "pets": {"type": "array", "items": {"enum": ["cat", "dog"]}, "uniqueItems": True},
    },
    "required": ["name", "age"],
}
CODE = r"[A-Z]{2}-\d{2,4}"
CHOICES = ["yes", "yes, but", "no", "日本"]
CONSTRAINTS = {
    "json_schema": (PERSON, lambda text: not schema_errors(PERSON, text)),
    "regex": (CODE, re.compile(CODE).fullmatch),
    "choices": (CHOICES, CHOICES.__contains__),
}


async def written(text, **options):
    model, wish = wishful_model()
    wish(text)
    return await model.generate("x", **{"max_new_tokens": 100} | options)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("option", CONSTRAINTS)
async def test_a_batch_and_a_stream_give_the_valid_text_that_generate_gives(option, strategy):
    value, is_valid = CONSTRAINTS[option]
    model, options = noisy_model(), {option: value, "max_new_tokens": 24, **STRATEGIES[strategy]}
    alone = [await model.generate(prompt, **options) for prompt in ("a", "bc")]
    assert all(is_valid(one.text) for result in alone for one in result.sequences)
    batch = await model.generate_batch(["a", "bc"], **options)
    assert [one.text for one in batch] == [one.text for one in alone]
    assert "".join([chunk.text async for chunk in model.stream("a", **options)]) == alone[0].text


async def test_a_valid_answer_is_left_as_the_model_writes_it():
    text = '{"name": "Zoë \\"Z\\" 日本\\n", "age": 130, "pets": ["dog", "cat"]}'
    result = await written(text, json_schema=PERSON)
    assert (result.text, result.finish_reason) == (text, "end")


async def test_the_value_is_closed_in_time_at_every_limit_and_the_result_says_so():
    text = '{"name": "Bartholomew Featherstonehaugh", "age": 101, "pets": ["dog"]}'
    whole = len((await written(text, json_schema=PERSON)).token_ids)
    for limit in range(await least_room(noisy_model(), json_schema=PERSON), whole - 1):
        result = await written(text, json_schema=PERSON, max_new_tokens=limit)
        assert not schema_errors(PERSON, result.text)
        assert len(result.token_ids) <= limit
        assert result.finish_reason == "length"


@pytest.mark.parametrize("options", [{}, {"do_sample": True, "seed": 0}, {"num_beams": 2}])
async def test_a_model_that_repeats_itself_is_brought_to_a_close(options):
    result = await written('{"name": "' + "la lo " * 150, json_schema=PERSON, max_new_tokens=900, **options)
    assert not schema_errors(PERSON, result.text)
    assert (len(result.token_ids) < 200, result.finish_reason) == (True, "length")


async def test_a_repetition_that_the_constraint_asks_for_is_no_loop():
    text = "ab" * 90 + " done"
    result = await written(text, regex="(ab){90} [a-z]+", max_new_tokens=300)
    assert (result.text, result.finish_reason) == (text, "end")


@pytest.mark.parametrize("options", [{}, {"num_beam_groups": 2, "diversity_penalty": 0.1}])
async def test_beams_return_no_text_twice(options):
    options = {"num_beams": 4, "num_return_sequences": 4, "max_new_tokens": 12, **options}
    texts = [
        one.text for one in (await noisy_model().generate("x", choices=["yes", "no"], **options)).sequences
    ]
    assert len(texts) == len(set(texts)) == 2


@pytest.mark.parametrize(
    ("regex", "text"),
    [(r"^[\w-\.]+@[+-\d]\z", "a-b.c@-"), (re.compile("ab c", re.IGNORECASE | re.VERBOSE), "AbC")],
)
async def test_a_pattern_may_be_compiled_or_have_javascripts_hyphen(regex, text):
    assert (await written(text, regex=regex)).text == text


async def test_the_formats_of_pydantic_and_openapi_are_kept():
    async def values(kind, name):
        options = {"do_sample": True, "seed": 0, "num_return_sequences": 4, "max_new_tokens": 40}
        result = await noisy_model().generate("a", json_schema={"type": kind, "format": name}, **options)
        return [json.loads(one.text) for one in result.sequences]

    assert all(UUID(one).version == 4 for one in await values("string", "uuid4"))
    assert all(map(ip_address, await values("string", "ipvanyaddress")))
    assert all(b64encode(b64decode(one)).decode() == one for one in await values("string", "base64"))
    for number in (2**31 - 1, 2**31):
        result = await written(str(number), json_schema={"type": "integer", "format": "int32"})
        assert (result.text == str(number)) == (number < 2**31)


async def test_each_prompt_of_a_batch_is_closed_by_its_own_limit():
    model, wish = wishful_model()
    wish('"' + "x" * 50)
    results = await model.generate_batch(["a", "b"], length_limits=[4, 9], json_schema={"type": "string"})
    assert [result.text for result in results] == ['"xx"', '"xxxxxxx"']


@pytest.mark.parametrize("name", FORMATS)
async def test_a_format_is_kept(name):
    schema = {"type": "string", "format": name}
    options = {"do_sample": True, "seed": 0, "num_return_sequences": 2, "max_new_tokens": 40}
    for one in (await noisy_model().generate("a", json_schema=schema, **options)).sequences:
        assert not schema_errors(schema, one.text), one.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"json_schema": {"properties": {"a": {"contains": {}}}}}, "at #/properties/a, has contains"),
        ({"json_schema": {"unevaluatedProperties": False}}, "unevaluatedProperties, which Inkhorn does not"),
        ({"json_schema": {"type": "string", "max_length": 3}}, "Did you mean maxLength"),
        ({"json_schema": {"type": "string", "format": "phone"}}, "format 'phone', which Inkhorn does not"),
        ({"json_schema": {"type": "string", "format": "int64"}}, "format 'int64', which Inkhorn does not"),
        ({"json_schema": {"type": "object", "requried": ["a"]}}, "Did you mean required"),
        ({"json_schema": {"name": {"type": "string"}}}, "no keyword that limits the answer, only 'name'"),
        ({"json_schema": {"strict": True, "schema": PERSON}}, "no keyword that limits"),
        ({"json_schema": {"type": "text"}}, "needs one or more of null"),
        ({"json_schema": {"multipleOf": 0.01}}, "multipleOf of 0.01"),
        ({"json_schema": {"$ref": "other.json"}}, "Nothing is fetched"),
        ({"json_schema": {"$ref": "#"}}, "refers to itself"),
        ({"json_schema": {"type": "integer", "minimum": 3, "maximum": 2}}, "finds no value"),
        ({"json_schema": PERSON | {"properties": {"age": {"enum": []}}}}, "no value for 'age'"),
        ({"json_schema": False}, "finds no value"),
        ({"json_schema": '{"type": "string"}'}, "must be a dict"),
        ({"json_schema": {"minimum": float("nan")}}, "must be a dict"),
        ({"json_schema": PERSON, "max_new_tokens": 5}, "max_new_tokens=5 is too low"),
        ({"regex": "a{2000}"}, "cannot fit.* room for 199"),
        ({"regex": "(a"}, "not a valid regular expression"),
        ({"regex": "/^a$/i"}, "Leave out the slashes"),
        ({"regex": r"\p{Script=Han}"}, "give its range"),
        ({"regex": r"(a)\1"}, "a backreference"),
        ({"regex": "(?=a)a"}, "a lookahead"),
        ({"regex": "((a{99}){99}){99}"}, "too complex"),
        ({"regex": "(" * 3000 + ")" * 3000}, "nests groups"),
        ({"choices": []}, "one or more strings"),
        ({"choices": "yes"}, "one or more strings"),
        ({"choices": ["a"], "regex": "a"}, "Give only one"),
        ({"choices": ["a"], "force_words": ["a"], "num_beams": 2}, "cannot be promised"),
        ({"choices": ["a"], "bad_words": ["a"]}, "bad_words leave no text"),
        ({"choices": ["a"], "min_new_tokens": 5}, "min_new_tokens leave no text"),
        ({"choices": ["a"], "eos_token_id": None}, "eos_token_id must be"),
        ({"grammar_prefix": "a"}, "needs json_schema, regex or choices"),
        ({"json_schema": PERSON, "grammar_prefix": '{"name": 1'}, "starts with"),
        ({"json_schema": {"type": "integer"}, "grammar_prefix": "1 2"}, "starts with"),
    ],
)
async def test_what_cannot_be_promised_is_refused_before_any_work(options, message):
    model, inner = table_model(random_table(0, len(PIECES)), pieces=PIECES, max_positions=200)
    with pytest.raises(OptionError, match=message):
        await model.generate("x", **options)
    assert not inner.calls
    assert (await model.generate("x", choices=["fine"])).text == "fine"


@pytest.mark.parametrize(
    "rule",
    [
        {"bad_words": ["Ada"]},
        {"stop_strings": ["da"]},
        {"no_repeat_ngram_size": 2},
        {"min_new_tokens": 40},
        {"repetition_penalty": 5.0},
        {"suppress_tokens": [PIECES.index(b"}")]},
        {"processors": [lambda ids, scores: np.zeros_like(scores)]},
    ],
    ids=lambda rule: next(iter(rule)),
)
async def test_other_options_hold_together_with_a_schema(rule):
    schema = PERSON | {"required": ["name"]}
    result = await written('{"name": "Ada Ada"}', json_schema=schema, max_new_tokens=50, **rule)
    assert not schema_errors(schema, result.text)
    assert "Ada" not in result.text or not rule.keys() & {"bad_words", "stop_strings"}
    assert len(result.token_ids) >= rule.get("min_new_tokens", 0)
    assert not set(result.token_ids) & set(rule.get("suppress_tokens", ()))


@pytest.mark.parametrize(
    "prefix", ['{ "name" : ', '\n{\n  "name": "A { b', '{"name": "a\\', '{"name":"","age":1']
)
async def test_the_output_completes_a_prefix(prefix):
    result = await noisy_model().generate("a", json_schema=PERSON, grammar_prefix=prefix, max_new_tokens=20)
    assert not schema_errors(PERSON, prefix + result.text)


async def test_a_model_that_is_denied_its_line_break_does_not_settle_for_an_empty_array():
    def table(prompt, written):
        logits = np.zeros(len(PIECES), "f")
        logits[[PIECES.index(piece) for piece in (b"\n", b"]", b"7")]] = 9, 5, 3
        return logits

    model, schema = table_model(table, pieces=PIECES)[0], {"type": "array", "items": {"type": "integer"}}
    assert (await model.generate("x", json_schema=schema)).text == "[7]"
    assert (await written("[]", json_schema=schema)).text == "[]"


async def test_a_name_that_the_model_did_not_want_is_written_in_whole_tokens():
    schema = {"type": "object", "properties": {"the": {"const": None}}, "required": ["the"]}
    result = await written("Sure!", json_schema=schema)
    assert b'{"|the|":' in b"|".join(PIECES[token] for token in result.token_ids)


async def test_sampling_keeps_the_odds_among_the_allowed_tokens():
    logits = np.full(len(PIECES), -30, "f")
    logits[[PIECES.index(piece) for piece in (b"7", b"8", b"\n")]] = np.log([0.3, 0.1, 0.6])
    model = table_model(lambda prompt, written: logits, pieces=PIECES)[0]
    result = await model.generate("x", regex=r"\d", do_sample=True, seed=0, num_return_sequences=256)
    assert sum(one.text == "7" for one in result.sequences) / 256 == pytest.approx(0.75, abs=0.08)


async def test_a_model_that_writes_a_choice_in_capitals_gets_that_choice():
    assert (await written("Yes", choices=["no", "yes"])).text == "yes"


@pytest.mark.parametrize("beams", [1, 3])
async def test_a_word_that_is_one_token_only_after_a_space_gets_its_choice(beams):
    pieces = [*PIECES, b" Madrid", b"Mad", b"Athens"]
    logits = np.zeros(len(pieces), "f")
    logits[[pieces.index(b" Madrid"), pieces.index(b"Athens")]] = 9, 5
    model = table_model(lambda prompt, written: logits, pieces=pieces)[0]
    assert (await model.generate("x", choices=["Athens", "Madrid"], num_beams=beams)).text == "Madrid"


async def test_a_full_stop_after_a_whole_answer_ends_it():
    assert (await written("1.", choices=["1", "10"])).text == "1"
    assert (await written("1.", regex=r"\d+")).text == "1"


async def test_sentencepiece_writes_choices_patterns_and_arrays(t5_int8):
    prompt = "translate English to German: The house is small."
    choices = ["Der Hund ist groß.", "Das Haus ist klein."]
    assert (await t5_int8.generate(prompt, choices=choices)).text == choices[1]
    assert (await t5_int8.generate(prompt, regex=r"(\w+ ){3}\w+!")).text == "Das Haus ist klein!"
    schema = {"type": "array", "items": {"type": "string"}, "minItems": 2}
    assert len(json.loads((await t5_int8.generate(prompt, json_schema=schema, max_new_tokens=16)).text)) >= 2


async def test_a_chat_model_with_a_byte_level_vocabulary_fills_a_schema_from_the_text():
    schema = PERSON | {"maxProperties": 2}
    async with await inkhorn.load("HuggingFaceTB/SmolLM2-135M-Instruct", threads=1) as model:
        chat = inkhorn.Chat(model, max_new_tokens=30)
        reply = await chat.send("Extract the person as JSON: Tom Baker is 52.", json_schema=schema)
        assert json.loads(reply.text) == {"name": "Tom Baker", "age": 52}
        assert (await chat.send("Thanks!", choices=["谢谢 😀"])).text == "谢谢 😀"


async def test_a_vocabulary_without_braces_is_named_as_the_cause(t5_int8):
    with pytest.raises(OptionError, match=r"needs '\{' and '\}', which this model's vocabulary cannot write"):
        await t5_int8.generate("x", json_schema=PERSON)
