"""Real checkpoints in fp32 against transformers 4.55.4."""

import json
from pathlib import Path

import numpy as np
import pytest

import inkhorn
from inkhorn.decoding.options import Settings
from inkhorn.decoding.strategies.sampling import narrow
from tests.support.decoding_golden import CASES, PROMPTS, assert_same, case_name
from tests.support.filter_cases import FILTER_CASES, logits_of, summary

T5 = "google-t5/t5-small"
HOUSE, WEATHER, RIVER = PROMPTS[T5]


@pytest.fixture(scope="module")
async def model_named():
    """One model is in memory at a time."""
    loaded = {}

    async def get(name):
        if name not in loaded:
            while loaded:
                await loaded.popitem()[1].close()
            loaded[name] = await inkhorn.load(name, "fp32", threads=1)
        return loaded[name]

    yield get
    for model in loaded.values():
        await model.close()


@pytest.fixture
async def t5(model_named):
    return await model_named(T5)


def sequences(result):
    return [(one.token_ids, one.score) for one in result.sequences]


async def test_a_seed_gives_one_result_whatever_else_is_in_the_batch(t5):
    for more in ({"num_return_sequences": 2, "top_k": 0, "top_p": 0.95}, {"num_beams": 2}):
        options = {"do_sample": True, "temperature": 1.5, "max_new_tokens": 10, **more}
        alone = await t5.generate(WEATHER, seed=3, **options)
        among = (await t5.generate_batch([HOUSE, WEATHER, RIVER], seed=3, **options))[1]
        assert [one.token_ids for one in among.sequences] == [one.token_ids for one in alone.sequences]
        assert (await t5.generate(WEATHER, seed=4, **options)).token_ids != alone.token_ids


async def test_drafts_change_no_token(t5):
    plain = await t5.generate(WEATHER, shortcuts=False)
    ids = plain.token_ids
    for draft in (plain.text, ids[:4] + ids[6:], [*ids[:3], 99, 98, *ids[3:]], "Das ist etwas anderes."):
        assert (await t5.generate(WEATHER, draft=draft)).token_ids == ids


async def test_refilling_changes_no_token(t5):
    prompts = [f"translate English to German: {'Yes, ' * count}it is." for count in (0, 4, 1, 3, 2)]
    for options in ({"batch_size": 2}, {"num_beams": 2, "batch_size": 4}):
        alone = [(await t5.generate(prompt, **options)).token_ids for prompt in prompts]
        assert [result.token_ids for result in await t5.generate_batch(prompts, **options)] == alone


async def test_words_as_text_are_banned_and_forced(t5):
    assert "Haus" in (await t5.generate(HOUSE)).text
    assert "Haus" not in (await t5.generate(HOUSE, bad_words=["Haus"], max_new_tokens=20)).text.split()
    result = await t5.generate(
        HOUSE, force_words=["Gebäude", ["herrlich", "prima"]], num_beams=4, max_new_tokens=20
    )
    assert result.constraints_met
    assert "Gebäude" in result.text
    assert "herrlich" in result.text or "prima" in result.text
    with pytest.raises(inkhorn.OptionError, match=r"'Núñez'.*cannot spell"):
        await t5.generate(HOUSE, force_words=["Núñez"], num_beams=4)


async def test_streamed_german_keeps_its_spaces(t5):
    prompt = "translate English to German: The size of the doors (2.5 m) surprised us - a lot."
    chunks = [chunk async for chunk in t5.stream(prompt)]
    assert len(chunks) > 10
    assert "".join(chunk.text for chunk in chunks) == (await t5.generate(prompt)).text


async def test_a_long_prompt_is_refused_with_both_counts_or_cut_on_request(t5):
    prompt = "word " * 2000
    with pytest.raises(inkhorn.InputTooLongError, match=r"2001 tokens.*512"):
        await t5.generate(prompt)
    ids = t5.tokenizer.encode(HOUSE)
    cut = await t5.generate(HOUSE, truncate=True, max_prompt_tokens=9, logprobs=True)
    assert cut == await t5.generate([*ids[:8], ids[-1]], logprobs=True)


async def test_the_limit_on_memory_comes_from_the_models_own_cache(t5):
    with pytest.raises(inkhorn.OptionError, match=r"30,517 tokens.*at most 118"):
        await t5.generate(HOUSE, num_beams=256, max_new_tokens=500)


@pytest.mark.parametrize("case", CASES, ids=case_name)
async def test_generation_equals_transformers_alone_and_in_a_batch(model_named, case):
    model, prompts = await model_named(case["model"]), PROMPTS[case["model"]]
    for result, expected in zip(
        await model.generate_batch(prompts, **case["options"]), case["expected"], strict=True
    ):
        assert_same(sequences(result), expected)

    place = CASES.index(case) % len(prompts)
    prompt, expected = prompts[place], case["expected"][place]
    stream = model.stream(prompt, **case["options"])
    text = "".join([chunk.text async for chunk in stream])
    assert_same(sequences(stream.result), expected)
    assert text == stream.result.text

    if "logprobs" in expected:
        result = await model.generate(prompt, logprobs=True, **case["options"])
        assert result.logprobs == pytest.approx(expected["logprobs"], abs=1e-3)
        assert await model.score(prompt, result.token_ids) == pytest.approx(expected["logprobs"], abs=1e-3)


def test_sampling_draws_from_the_distribution_that_transformers_does():
    golden = json.loads((Path(__file__).parent / "golden/filters.json").read_text(encoding="utf-8"))
    for (logits, options, least), (count, checksum, entropy) in zip(FILTER_CASES, golden, strict=True):
        ours = summary(*narrow(logits_of(logits), Settings(**options), least))
        assert ours == [count, checksum, pytest.approx(entropy, abs=1e-5)], (logits, options)
        known = float(np.logaddexp.reduce(logits_of(logits), dtype=np.float64))
        assert summary(*narrow(logits_of(logits), Settings(**options), least, known)) == ours
