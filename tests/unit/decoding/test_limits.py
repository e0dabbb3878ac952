"""Whatever could take unbounded time or memory is refused before any work, or kept within bounds."""

import itertools

import numpy as np
import pytest

import inkhorn
from inkhorn import InputTooLongError, OptionError
from inkhorn.decoding.prompts import CACHE_BYTES, MAX_LENGTH
from tests.support.scripted_model import scripted_model
from tests.support.table_model import END, STRATEGIES, random_table, scripted, table_model

ENDLESS = range(10**12)
CIRCULAR = []
CIRCULAR.append(CIRCULAR)


def holding(tokens, table, **traits):
    """A model whose cache may hold this many tokens."""
    return table_model(table, cache_bytes_per_token=CACHE_BYTES // tokens, **traits)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_beams": 500}, "from 1 to 256, not 500"),
        ({"do_sample": True, "num_return_sequences": 257}, "from 1 to 256"),
        ({"penalty_alpha": 0.5, "top_k": 257}, "top_k must be at most 256 in contrastive search"),
        ({"batch_size": 1025}, "from 1 to 1,024"),
        ({"suppress_tokens": ENDLESS}, "suppress_tokens is too long: the limit is 300,000"),
        ({"suppress_tokens": range(10**30)}, "suppress_tokens must be"),
        ({"eos_token_id": np.ones(2001, int)}, "limit is 2,000"),
        ({"forced_eos_token_id": ENDLESS}, "limit is 2,000"),
        ({"bad_words_ids": [[2] * 1000] * 1000}, "limit is 300,000"),
        ({"bad_words_ids": CIRCULAR, "num_beams": 2}, "bad_words_ids is too long"),
        ({"bad_words": ["cat"] * 40_000}, "limit is 100,000 characters"),
        ({"bad_words": "c" * 1001}, "up to 1,000 characters"),
        ({"stop_strings": ["cat"] * 7000}, "limit is 20,000 characters"),
        ({"stop_strings": "c" * 1001}, "1 to 1,000 characters"),
        ({"force_words": ["cat"] * 700, "num_beams": 2}, "limit is 2,000 characters"),
        ({"force_words_ids": [ENDLESS], "num_beams": 2}, "limit is 1,000"),
        ({"force_words": ["cat"] * 100, "num_beams": 100}, "10,200 candidates in a step"),
        ({"eos_token_id": [END] * 100, "num_beams": 100}, "10,100 candidates in a step"),
        ({"processors": [np.add] * 1001}, "limit is 1,000"),
    ],
)
async def test_an_option_past_its_limit_is_refused_before_any_work(options, message):
    model, inner = table_model(random_table(0))
    with pytest.raises(OptionError, match=message):
        await model.generate("the", **options)
    assert inner.calls == []


def test_many_beams_cannot_sample_from_a_whole_vocabulary():
    model, _ = table_model(random_table(0), vocab_size=32_000)
    model.check_options(do_sample=True, num_beams=32, top_k=0)
    model.check_options(do_sample=True, num_beams=256)
    with pytest.raises(OptionError, match="num_beams=256 needs a top_k from 1 to 762"):
        model.check_options(do_sample=True, num_beams=256, top_k=0)


@pytest.mark.parametrize("huge", ["cat " * MAX_LENGTH, ENDLESS, range(10**30)], ids=["text", "ids", "more"])
async def test_a_huge_text_is_refused_without_being_tokenized(huge):
    model, inner = table_model(random_table(0))
    for call in (
        model.generate(huge),
        model.generate("the", draft=huge),
        model.generate_batch(["the", huge]),
        model.score(huge, "the"),
        model.score("the", huge),
    ):
        with pytest.raises(InputTooLongError, match="the limit is 250,000"):
            await call
    assert inner.calls == []


async def test_a_huge_prompt_is_cut_as_a_long_one_is():
    model = await scripted_model("t5", lambda prompt: "Ja.")
    ids = model.tokenizer.encode("Good morning. " * 600)
    for prompt in ("Good morning. " * 600, "Good morning. " * 3_000_000, ids[:-1] * 1000 + ids[-1:]):
        await model.generate(prompt, truncate=True)
    assert model.prompts == [(*ids[:511], ids[-1])]


async def test_a_tokenizer_refuses_a_huge_input():
    tokenizer = (await scripted_model("t5", str)).tokenizer
    text = "a" * 5_000_001
    for method, huge in (
        (tokenizer.encode, text),
        (tokenizer.encode_target, text),
        (tokenizer.decode, ENDLESS),
    ):
        with pytest.raises(InputTooLongError, match="at most 5,000,000"):
            method(huge)


async def test_a_huge_batch_is_refused():
    model, _ = table_model(random_table(0))
    with pytest.raises(InputTooLongError, match="at most 250,000 prompts"):
        await model.generate_batch(itertools.repeat("the"))
    with pytest.raises(InputTooLongError, match="the limit is 20,000,000"):
        await model.generate_batch(["the"] * 100, drafts=["c" * MAX_LENGTH] * 100)


async def test_rows_that_would_outgrow_memory_are_refused_with_the_length_that_fits():
    model, inner = holding(400, scripted([2] * 500), max_positions=300)
    for length in ({"max_new_tokens": 50}, {"max_length": 51}, {"min_new_tokens": 50}):
        with pytest.raises(OptionError, match=r"8 beams or sequences of 51 tokens.* 400 .* at most 49"):
            await model.generate("the", num_beams=8, **length)
    with pytest.raises(OptionError, match="at most 19"):
        await model.generate("the", num_beams=20)
    assert inner.calls == []
    result = await model.generate("the", do_sample=True, top_k=1, num_return_sequences=8)
    assert (len(result.token_ids), result.finish_reason) == (49, "length")


async def test_one_row_can_always_fill_the_context():
    model, _ = holding(10, scripted([2] * 500), max_positions=60)
    assert len((await model.generate("the", max_new_tokens=10**9)).token_ids) == 59


@pytest.mark.parametrize("start_id", [0, None])
@pytest.mark.parametrize(
    "options",
    [{}, {"do_sample": True, "seed": 1}, STRATEGIES["beam search"]],
    ids=["greedy", "drawn", "beams"],
)
async def test_a_batch_stays_within_memory_and_gives_the_same_results(start_id, options):
    def table(prompt, written):
        return random_table(0)((), prompt + written)

    prompts = [[2 + number % 7] * (1 + number % 3) for number in range(7)]
    options = options | {"min_new_tokens": 90, "max_new_tokens": 110, "no_repeat_ngram_size": 4}
    traits = {"decoder_start_id": start_id, "max_positions": 120}
    expected = await table_model(table, **traits)[0].generate_batch(prompts, **options)

    model, inner = holding(400, table, **traits)
    held, chunks, step = [], [], inner._read

    def watched(method, cache, *rest):
        held.append(len(cache.rows) * max(len(prompt) - 1 + len(read) for prompt, read in cache.rows))
        return step(method, cache, *rest)

    inner._read = watched
    results = await model.generate_batch(prompts, on_token=chunks.append, **options)
    assert results == expected
    assert 200 < max(held) <= 400
    for index, result in enumerate(results):
        assert "".join(chunk.text for chunk in chunks if chunk.index == index) == result.text


def test_a_window_and_a_batch_are_never_larger_than_memory_allows():
    settings = table_model(random_table(0))[0].check_options(prefill_window=10**6, batch_size=1024)
    assert (settings.prefill_window, settings.batch_size) == (512, 256)


@pytest.mark.parametrize("callback", [3, "print", [print], lambda: None, lambda a, b, c: None])
async def test_a_callback_that_cannot_be_called_is_refused_before_any_work(callback):
    model, inner = table_model(random_table(0))
    for name, call in (
        ("on_token", model.generate("the", on_token=callback)),
        ("on_prefill", model.generate("the", on_prefill=callback)),
        ("processors", model.generate("the", processors=[callback])),
        ("on_result", model.generate_batch(["the"], on_result=callback)),
        ("on_progress", inkhorn.load("./nowhere", on_progress=callback)),
    ):
        with pytest.raises(OptionError, match=f"{name} must be a .*function"):
            await call
    with pytest.raises(OptionError, match="on_prefill"):
        model.stream("the", on_prefill=callback)
    assert inner.calls == []


async def test_any_callable_that_takes_the_arguments_will_do():
    model, _ = table_model(scripted([2]))
    results = {}
    await model.generate_batch(["the"], on_token=print, on_result=results.__setitem__)
    assert results[0].text == "the"
