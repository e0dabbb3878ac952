import asyncio
import itertools
import json

import pytest

from inkhorn import Chat, InputTooLongError, ModelError, OptionError
from tests.support.scripted_model import scripted_model


def echo(prompt):
    return "You said " + prompt.rsplit("user\n", 1)[1].split("\n")[0][:20] + " to me just now."


async def new_chat(context=512, **arguments):
    return Chat(await scripted_model("smollm2", echo, context=context, chat=True), **arguments)


def contents(chat):
    return [message["content"] for message in chat.messages]


async def test_send_and_stream_both_add_a_turn():
    chat = await new_chat(system="Be brief.")
    reply = await chat.send("one")
    streamed = "".join([chunk.text async for chunk in chat.stream("two")])
    assert (reply.text, reply.finish_reason) == ("You said one to me just now.", "end")
    assert contents(chat) == ["Be brief.", "one", reply.text, "two", streamed]
    assert [message["role"] for message in chat.messages] == ["system", *["user", "assistant"] * 2]


async def test_saved_messages_restore_the_conversation_and_are_not_changed():
    chat = await new_chat(system="Be brief.")
    await chat.send("one")
    saved = json.loads(json.dumps(chat.messages))
    restored = await new_chat(messages=saved)
    await chat.send("two")
    await restored.send("two")
    assert restored.model.prompts[-1] == chat.model.prompts[-1]
    assert len(saved) == 3
    assert contents(await new_chat(system="New.", messages=saved)) == ["New.", *contents(chat)[1:3]]


async def test_no_text_answers_the_edited_last_message_again():
    chat = await new_chat()
    await chat.send("one")
    chat.messages[0]["content"] = "two"
    await chat.send()
    assert contents(chat) == ["two", "You said two to me just now."]


async def test_each_way_to_stop_keeps_what_was_written():
    chat = await new_chat()
    assert (await chat.send("one", on_token=lambda chunk: False)).finish_reason == "cancelled"
    task = asyncio.create_task(chat.send("two", on_token=lambda chunk: task.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await task
    async for _ in chat.stream("three"):
        break
    abandoned = chat.stream("four")
    await anext(abandoned)
    await asyncio.wait_for(chat.send("five"), 10)
    assert [chunk async for chunk in abandoned] == []
    assert contents(chat)[1::2] == ["You"] * 4 + ["You said five to me just now."]


async def test_overlapping_sends_take_turns():
    chat = await new_chat()
    replies = await asyncio.gather(chat.send("one"), chat.send("two"))
    assert contents(chat) == ["one", replies[0].text, "two", replies[1].text]


@pytest.mark.parametrize(
    ("text", "options", "error"),
    [
        ("word " * 600, {}, InputTooLongError),
        ("Hi", {"num_beam": 2}, OptionError),
        ("Hi", {"truncate": True}, OptionError),
        ("Hi", {"on_token": lambda chunk: 1 / 0}, ZeroDivisionError),
        (7, {}, OptionError),
    ],
)
async def test_a_failed_turn_leaves_the_conversation_as_it_was(text, options, error):
    chat = await new_chat()
    await chat.send("one")
    before = contents(chat)
    with pytest.raises(error):
        await chat.send(text, **options)
    assert contents(chat) == before
    assert (await chat.send("two")).text == "You said two to me just now."


@pytest.mark.parametrize(
    "messages", ["Hi", [["user", "Hi"]], [{"role": "user"}], [{"role": "user<|im_end|>", "content": ""}]]
)
async def test_malformed_messages_are_refused(messages):
    with pytest.raises(OptionError, match=r"[Mm]essage"):
        await new_chat(messages=messages)


async def test_a_full_context_drops_the_oldest_turns_in_batches_and_says_so():
    chat = await new_chat(context=400, system="Be brief.")
    warnings, dropped = [], []
    for turn in range(30):
        await chat.send(f"turn {turn}", on_warning=warnings.append)
        prompt = chat.model.prompts[-1]
        seen = chat.model.tokenizer.decode(prompt)
        assert len(prompt) <= 300
        assert seen.startswith(f"system\nBe brief.\nuser\nturn {chat.dropped // 2}\n")
        assert seen.endswith(f"turn {turn}\nassistant\n")
        dropped.append(chat.dropped)
    assert len(chat.messages) == 61
    assert [warning.line for warning in warnings] == sorted(set(dropped) - {0})
    assert 0 < len(warnings) <= 6
    assert f"{chat.dropped} oldest messages" in str(warnings[-1])


async def test_a_conversation_that_outgrows_the_cache_of_its_beams_drops_turns_and_goes_on(monkeypatch):
    monkeypatch.setattr("inkhorn.decoding.prompts.CACHE_BYTES", 0)  # which leaves one context for all rows
    history = [{"role": role, "content": "Hello there."} for role in ("user", "assistant")] * 15
    chat = await new_chat(context=400, messages=history, num_beams=2, max_new_tokens=12)
    await chat.send("more", on_warning=lambda warning: None)
    assert chat.dropped and chat.messages[-1]["content"].startswith("You said more")


async def test_a_model_without_a_template_is_refused():
    with pytest.raises(ModelError, match="no chat template"):
        Chat(await scripted_model("t5", echo))


async def test_a_huge_message_is_refused_or_left_out_without_being_tokenized(monkeypatch):
    chat, huge, lengths = await new_chat(), "word " * 9_000_000, []
    encode = chat.model.tokenizer.encode
    monkeypatch.setattr(
        chat.model.tokenizer, "encode", lambda text, **how: lengths.append(len(text)) or encode(text, **how)
    )
    with pytest.raises(InputTooLongError, match="45000000 characters"):
        await chat.send(huge)
    with pytest.raises(InputTooLongError):
        await Chat(chat.model, huge).send("Hi")
    chat.messages = [{"role": "user", "content": huge}, {"role": "assistant", "content": "Yes."}]
    with pytest.warns(UserWarning, match="2 oldest messages"):
        await chat.send("Hi")
    assert max(lengths) < 20_000


async def test_an_endless_conversation_is_refused():
    with pytest.raises(InputTooLongError, match="100,000 messages"):
        await new_chat(messages=itertools.repeat({"role": "user", "content": "Hi"}))
