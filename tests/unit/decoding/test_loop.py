"""Streaming, stopping, cancelling, closing and the shortcuts."""

import asyncio
from random import Random

import pytest

from inkhorn import InkhornError, ModelError, OptionError
from inkhorn.model.interface import CacheSlot
from tests.support.table_model import END, STRATEGIES, VOCAB, random_table, scripted, table_model

SENTENCE = [2, 3, 4, 8, 2, 5, 6, 7]
TEXT = "the cat sat. the cats"
EMOJI = [10, 11, 12]


def echo(prompt):
    return prompt[:-1]


def steps(inner):
    return [call for call in inner.calls if call[0] != "start"]


@pytest.mark.parametrize(("limit", "reason"), [(4, "length"), (20, "end")])
async def test_an_end_token_that_was_forced_does_not_hide_that_the_text_was_cut(limit, reason):
    model, _ = table_model(scripted(SENTENCE))
    result = await model.generate("the", max_new_tokens=limit, forced_eos_token_id=END)
    assert (result.token_ids[-1], result.finish_reason) == (END, reason)


async def test_stop_string_split_across_tokens_is_never_streamed():
    model, _ = table_model(scripted(SENTENCE))
    stream = model.stream("the", stop_strings="t sa")
    assert [chunk.text async for chunk in stream] == ["the", " ca", ""]
    assert (stream.result.text, stream.result.finish_reason) == ("the ca", "stop")
    assert stream.result.token_ids == SENTENCE[:3]


async def test_text_that_only_looked_like_a_stop_string_is_released():
    model, _ = table_model(scripted(SENTENCE))
    assert (
        "".join([chunk.text async for chunk in model.stream("the", stop_strings=["cat!", "cats!"])]) == TEXT
    )


async def test_half_a_character_is_never_shown():
    model, _ = table_model(scripted([2, *EMOJI, *EMOJI]))
    assert [chunk.text async for chunk in model.stream("the") if chunk.text] == ["the", "😀", "😀"]
    assert (await model.generate("the", max_new_tokens=6)).text == "the😀"


@pytest.mark.parametrize("tokens", [SENTENCE, EMOJI, [9], [0], [11]], ids=str)
async def test_streaming_decodes_each_token_a_bounded_number_of_times(tokens):
    script = (tokens * 600)[:600]
    model, _ = table_model(scripted(script), max_positions=1000)
    text = "".join([chunk.text async for chunk in model.stream("the", stop_strings="dog")])
    assert model.tokenizer.decoded_tokens < 60 * len(script)
    assert text == model.tokenizer.decode(script)


async def test_each_row_ends_at_its_own_end_token_or_limit_and_leaves_the_batch():
    model, inner = table_model(scripted(echo))
    finished = []
    results = await model.generate_batch(
        ["the", TEXT, TEXT],
        length_limits=[None, None, 3],
        on_result=lambda index, result: finished.append((index, result.finish_reason)),
        shortcuts=False,
    )
    assert [result.text for result in results] == ["the", TEXT, "the cat sat"]
    assert finished == [(0, "end"), (2, "length"), (1, "end")]
    assert [rows for _, rows, _ in steps(inner)] == [3, 3, 2, 1, 1, 1, 1, 1]


async def test_chunks_may_have_several_tokens_and_still_add_up_to_the_text():
    model, _ = table_model(scripted(echo))
    chunks = []
    [result] = await model.generate_batch([TEXT], on_token=chunks.append, tokens_per_chunk=3)
    assert [len(chunk.token_ids) for chunk in chunks] == [3, 3, 2]
    assert "".join(chunk.text for chunk in chunks) == result.text == TEXT
    with pytest.raises(OptionError, match="tokens_per_chunk"):
        await model.generate_batch([TEXT], tokens_per_chunk=0)


@pytest.mark.parametrize("answer", [None, 0, "", True])
async def test_only_false_stops(answer):
    model, _ = table_model(scripted(SENTENCE))
    assert (await model.generate("the", on_token=lambda chunk: answer)).text == TEXT


async def test_on_token_is_awaited_and_a_stop_keeps_just_what_it_saw():
    model, inner = table_model(scripted(SENTENCE))

    async def until_sat(chunk):
        calls = len(inner.calls)
        await asyncio.sleep(0)
        assert len(inner.calls) == calls
        return chunk.text != " sat"

    result = await model.generate("the", on_token=until_sat, draft=SENTENCE)
    assert (result.text, result.token_ids, result.finish_reason) == ("the cat sat", SENTENCE[:3], "cancelled")


async def test_a_stop_cancels_the_rest_of_a_batch_and_keeps_what_is_done():
    model, _ = table_model(scripted(echo))
    results = await model.generate_batch(
        [TEXT, "the cat", "sat"], batch_size=1, on_token=lambda chunk: chunk.index == 0
    )
    outcomes = [(result.text, result.finish_reason) for result in results]
    assert outcomes == [(TEXT, "end"), ("the", "cancelled"), ("", "cancelled")]


@pytest.mark.parametrize("options", STRATEGIES.values(), ids=STRATEGIES)
async def test_cancels_failures_and_overlapping_calls_leave_every_answer_right(options):
    model, _ = table_model(random_table(3))
    options = options | {"min_new_tokens": 8, "max_new_tokens": 10}
    expected = [await model.generate(prompt, **options) for prompt in ("the", "cat")]

    task = asyncio.create_task(model.generate("sat", **options))
    for _ in range(3):
        await asyncio.sleep(0)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    with pytest.raises(ZeroDivisionError):
        await model.generate("sat", on_token=lambda chunk: 1 / 0, **options)
    abandoned = model.stream("sat", **options)
    await anext(abandoned)

    assert await asyncio.gather(*(model.generate(prompt, **options) for prompt in ("the", "cat"))) == expected


async def test_a_stream_that_is_left_has_its_result_so_far():
    model, _ = table_model(scripted(SENTENCE))
    stream = model.stream("the")
    async for _ in stream:
        break
    assert (stream.result.text, stream.result.finish_reason) == ("the", "cancelled")


async def test_a_later_call_takes_over_a_slot():
    model, _ = table_model(scripted(SENTENCE))
    slot = CacheSlot()
    earlier = model.stream("the", cache=slot)
    await anext(earlier)
    assert (await model.generate("the", cache=slot, draft=[*SENTENCE, END, 2, 2])).text == TEXT
    assert [read for _, read in slot.cache.rows] == [(0, *SENTENCE)]
    with pytest.raises(InkhornError, match="taken over"):
        await anext(earlier)


async def test_a_closed_model_says_so_and_is_freed_once():
    model, inner = table_model(scripted(SENTENCE))
    async with model:
        paused = model.stream("the")
        await anext(paused)
    await model.close()
    assert inner.freed == 1
    for call in (model.generate("the"), model.generate_batch([]), model.score("the", "cat"), anext(paused)):
        with pytest.raises(ModelError, match="closed"):
            await call


async def test_closing_frees_nothing_under_a_running_call():
    model, inner = table_model(scripted(SENTENCE))

    async def close(chunk):
        await model.close()
        assert inner.freed == 0

    with pytest.raises(ModelError, match="closed"):
        await model.generate("the", on_token=close)
    assert inner.freed == 1


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({}, "pick"),
        ({"bad_words_ids": [[0]], "forced_eos_token_id": END}, "pick"),
        ({"shortcuts": False}, "pick"),
        ({"logprobs": True}, "step"),
        ({"processors": [lambda ids, scores: scores]}, "step"),
    ],
)
async def test_logits_reach_python_only_when_they_are_needed(options, method):
    model, inner = table_model(scripted(SENTENCE))
    await model.generate("the", **options)
    assert {call[0] for call in steps(inner)} == {method}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"logprobs": True},
        {"no_repeat_ngram_size": 2},
        {"repetition_penalty": 1.3},
        {"stop_strings": "t."},
    ],
)
async def test_no_draft_changes_a_result(options):
    for seed in range(20):
        random = Random(seed)
        model, _ = table_model(random_table(seed))
        options = options | {"min_new_tokens": random.randrange(20), "max_new_tokens": 25}
        plain = await model.generate("the cat", processors=[lambda ids, scores: scores], **options)
        draft = list(plain.token_ids)
        for _ in range(random.randrange(4)):
            at = random.randrange(len(draft) + 1)
            draft[at : at + random.randrange(3)] = random.choices(range(VOCAB), k=random.randrange(3))
        assert await model.generate("the cat", draft=draft, **options) == plain


WORDS = [b"", b"", *(f" w{number}".encode() for number in range(60))]
LONG = list(range(2, 32))


@pytest.mark.parametrize(
    ("prompt", "draft", "most_steps"),
    [
        ([40], LONG, 4),
        ([40], [*LONG[:10], 50, 51, *LONG[13:]], 8),  # found again after a miss
        ([40], [*LONG[:10], 50, END, 51, *LONG[8:], END], 6),  # the rest is in a second draft
        ([40, *LONG], None, 8),  # copied from the prompt
    ],
)
async def test_a_good_draft_saves_steps(prompt, draft, most_steps):
    model, inner = table_model(scripted(LONG, len(WORDS)), pieces=WORDS)
    assert (await model.generate(prompt, draft=draft)).token_ids == [*LONG, END]
    assert len(steps(inner)) <= most_steps
    for off in ({"shortcuts": ["refill"]}, {"processors": [lambda ids, scores: scores]}):
        inner.calls.clear()
        await model.generate(prompt, draft=draft, **off)
        assert len(steps(inner)) == len(LONG) + 1


async def test_drafts_that_miss_are_given_up():
    model, inner = table_model(scripted(LONG, len(WORDS)), pieces=WORDS)
    await model.generate([40], draft=LONG[::-1])
    assert sum(tokens > 1 for _, _, tokens in steps(inner)) <= 2


async def test_refilling_keeps_the_batch_full_and_within_its_size():
    prompts = [[2 + number % 7, END] for number in range(40)]
    counts = []
    for shortcuts in (["refill"], False):
        model, inner = table_model(scripted(lambda prompt: [3] * 3 * prompt[0]))
        results = await model.generate_batch(prompts, batch_size=8, shortcuts=shortcuts)
        assert [len(result.token_ids) for result in results] == [3 * prompt[0] + 1 for prompt in prompts]
        assert max(rows for _, rows, _ in inner.calls) == 8
        counts.append(len(steps(inner)))
    assert counts[0] < 0.85 * counts[1]


async def test_no_prompt_joins_a_row_that_has_run_on():
    prompts = [[3, 3, END], *[[2, END]] * 1000]
    model, inner = table_model(
        scripted(lambda prompt: [3] * (200 if prompt[0] == 3 else 9)), max_positions=300
    )
    results = await model.generate_batch(prompts, max_new_tokens=250, shortcuts=["refill"])
    assert [len(result.token_ids) for result in results] == [201] + [10] * 1000
    rows = [count for _, count, _ in steps(inner)]
    assert (rows[50], set(rows[80:201]), rows[201]) == (32, {1}, 32)


async def test_answers_that_are_all_long_keep_being_refilled():
    prompts = [[2 + number % 10, END] for number in range(128)]
    model, inner = table_model(scripted(lambda prompt: [3] * 20 * (prompt[0] - 1)), max_positions=300)
    await model.generate_batch(prompts, max_new_tokens=250, shortcuts=["refill"])
    rows = [count for _, count, _ in steps(inner)]
    assert min(rows[:300]) > 24


async def test_answers_as_long_as_their_prompts_reserve_little_more_than_they_hold():
    prompts = [[2 + number % 10] * 30 for number in range(128)]
    model, inner = table_model(scripted(lambda prompt: [3] * (26 + 2 * prompt[0])), max_positions=300)
    await model.generate_batch(prompts, max_new_tokens=100, shortcuts=["refill"])
    starts = [call[1] for call in inner.calls if call[0] == "start"]
    assert starts == [30, 30, 30, 30, 8]  # nobody joins, to get as much room as the last rows have


async def test_long_prompts_run_fewer_at_a_time():
    model, inner = table_model(scripted([3, 3]), max_prompt_tokens=5000)
    results = await model.generate_batch([[2] * length for length in (500, 2000, 500, 500, 3, 3)])
    assert [result.text for result in results] == ["cat cat"] * 6
    assert [call[1:] for call in inner.calls if call[0] == "start"] == [(1, 2000), (2, 500), (2, 500), (1, 3)]
