"""Chat on real graphs: a reused cache gives the tokens of a run from scratch."""

import asyncio
import random
from contextlib import suppress

import pytest

import inkhorn
from inkhorn.convert import convert
from tests.support.tiny_checkpoints import write_checkpoint

WORDS = ["tide", "harbour", "rope", "gull", "net", "storm", "lamp", "salt"]


@pytest.fixture(scope="module")
async def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    convert(str(write_checkpoint("llama", folder / "checkpoint")), folder / "model", "fp32")
    async with await inkhorn.load(folder / "model", threads=1) as model:
        yield model


async def test_the_next_turn_and_an_edit_read_only_what_is_new(model):
    chat = inkhorn.Chat(model, "Be brief.", max_new_tokens=4)
    question = " ".join(WORDS * 8)
    await chat.send(question)
    assert chat.reused_tokens == 0
    await chat.send("And then?")
    assert chat.reused_tokens > len(model.tokenizer.encode(question))
    chat.messages[1]["content"] = "Something else"
    await chat.send()
    assert 0 < chat.reused_tokens < 16


async def test_after_any_history_a_reply_equals_a_run_from_scratch(model):
    generator = random.Random(4)
    quiet = {"on_warning": lambda warning: None}
    chat = inkhorn.Chat(model, "Be brief.", max_new_tokens=8, prefill_window=8)

    def message():
        return " ".join(generator.choices(WORDS, k=generator.randrange(1, 20)))

    async def edit():
        generator.choice(chat.messages)["content"] = message()

    async def leave_a_stream():
        async for _ in chat.stream(message(), **quiet):
            break

    async def cancel_the_prefill():
        task = asyncio.create_task(chat.send(message(), on_prefill=lambda now: task.cancel(), **quiet))
        with suppress(asyncio.CancelledError):
            await task

    disturbances = [
        edit,
        leave_a_stream,
        cancel_the_prefill,
        lambda: chat.send(message(), on_token=lambda chunk: False, **quiet),
        lambda: chat.send(message(), num_beams=3, **quiet),
        lambda: chat.send(message(), penalty_alpha=0.5, top_k=3, **quiet),
        lambda: chat.send(message(), do_sample=True, seed=1, **quiet),
    ]
    for disturb in disturbances * 2:
        await disturb()
        fresh = inkhorn.Chat(model, messages=chat.messages, max_new_tokens=8)
        text = generator.choice([message(), None]) if len(chat.messages) > 1 else message()
        assert (await chat.send(text, **quiet)).token_ids == (await fresh.send(text, **quiet)).token_ids
        assert chat.messages == fresh.messages
    assert chat.dropped > 0
