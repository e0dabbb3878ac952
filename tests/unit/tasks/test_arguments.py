"""A wrong argument to a task is an OptionError, before any work."""

from pathlib import Path

import pytest

import inkhorn
from inkhorn import Chat, OptionError, summarize, translate, translate_file
from tests.support.scripted_model import scripted_model
from tests.support.translating import FunctionModel

TEXT = "The harbour opened again on Monday after the storm. Boats went out at dawn and came back full."


async def chat(model, text=TEXT, system=None, **arguments):
    return await Chat(model, system).send(text, **arguments)


async def chat_stream(model, text=TEXT, **arguments):
    return [chunk async for chunk in Chat(model).stream(text, **arguments)]


TASKS = {
    "translate": lambda model, **given: translate(model, **{"text": TEXT, "to": "de"} | given),
    "translate_file": lambda model, **given: translate_file(
        model, **{"data": TEXT.encode(), "name": "a.txt", "to": "de"} | given
    ),
    "summarize": lambda model, **given: summarize(model, **{"text": TEXT.encode()} | given),
    "chat": chat,
    "chat_stream": chat_stream,
}
ARGUMENTS = {
    "translate": "text to source glossary memory on_progress on_warning on_token",
    "translate_file": "data name to source glossary memory encoding on_progress on_warning on_token",
    "summarize": "text name encoding on_progress on_warning on_token",
    "chat": "text system on_prefill on_warning on_token",
    "chat_stream": "text on_prefill on_warning on_token",
}


@pytest.mark.parametrize("task", TASKS)
async def test_what_is_no_loaded_model_is_refused_with_advice(task):
    forgotten = inkhorn.load("some/model")
    for model in ("some/model", Path("model"), forgotten, *[None] * (task != "summarize")):
        with pytest.raises(OptionError, match=r"await inkhorn\.load"):
            await TASKS[task](model)
    forgotten.close()


@pytest.mark.parametrize("task", TASKS)
async def test_an_argument_of_the_wrong_type_is_refused_before_the_model_runs(task):
    if task.startswith("translate"):
        prompts = (model := FunctionModel()).asked
    else:
        prompts = (model := await scripted_model("smollm2", lambda prompt: "Yes.", chat=True)).prompts
    for name in ARGUMENTS[task].split():
        for value in (5, ["a"]):
            with pytest.raises(OptionError, match="must be"):
                await TASKS[task](model, **{name: value})
    assert prompts == []
    assert await TASKS[task](model)


async def test_a_file_may_be_named_by_a_path_and_have_its_encoding_named():
    data = await translate_file(
        FunctionModel(), "# Café\n".encode("cp850"), Path("a.md"), "de", encoding="cp850"
    )
    assert data.decode() == "# éfaC\n"
    model = await scripted_model("smollm2", str, chat=True)
    assert await summarize(model, "# Łódź".encode("cp852"), name=Path("a.md"), encoding="cp852") == "Łódź"
    with pytest.raises(OptionError, match="decoded already"):
        await summarize(model, "Łódź", encoding="cp852")


@pytest.mark.parametrize("source", [None, b"some/model", ["some/model"]])
async def test_what_cannot_name_a_model_is_not_looked_up(source):
    with pytest.raises(OptionError, match="source must be a folder"):
        await inkhorn.load(source)
