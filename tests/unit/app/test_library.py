"""What inkhorn.js asks of Python, without a browser."""

import ast
import json
import random
import re
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from inkhorn.app import library
from inkhorn.app.library import detection, session, summary
from inkhorn.app.library.page_text import PageText
from inkhorn.errors import OptionError
from inkhorn.site.files import WEB
from tests.support.scripted_model import scripted_model


def test_each_typed_message_names_a_handler_and_its_arguments():
    types = (WEB / "engine/messages.d.ts").read_text(encoding="utf-8")
    wording = re.search(r"interface Wording \{(.*?)\}", types, re.S)[1]
    handlers = re.findall(r'"library\.(\w+)\.(\w+)": Handler<\s*(Wording & )?\{(.*?)\}', types, re.S)
    assert len(handlers) == types.count('"library.') > 10
    for module, name, has_wording, fields in handlers:
        source = Path(library.__file__).with_name(f"{module}.py").read_text(encoding="utf-8")
        [function] = (each for each in ast.parse(source).body if getattr(each, "name", None) == name)
        arguments = [each.arg for each in function.args.args[1:]]
        typed = dict(re.findall(r"(\w+)(\??):", wording * bool(has_wording) + fields))
        assert sorted(typed) == sorted(arguments), name
        with_default = arguments[len(arguments) - len(function.args.defaults) :]
        assert sorted(field for field in typed if typed[field]) == sorted(with_default), name


@pytest.mark.parametrize(
    "text",
    [
        "",
        "42",
        "Hotel",
        "Thank you very much for the letter.",
        "これは古い家です。",
        "Oui. Yes. Sí.",
        "Hallo",
    ],
)
async def test_detection_gives_falling_confidences_and_then_und(text):
    *languages, (last, unknown) = await detection.detect(None, text)
    confidences = [confidence for _, confidence in languages]
    assert last == "und" and unknown > 0
    assert confidences == sorted(confidences, reverse=True) and all(each > unknown for each in confidences)
    assert sum(confidences[:-1]) < 0.99 and sum(confidences) + unknown <= 1


async def test_a_greeting_is_detected_though_it_is_too_short_for_the_classifier():
    texts = {
        "Hi": "en",
        "HELLO!": "en",
        "¡Hola, Ana!": "es",
        "Hallo": "de",
        " merci\n": "fr",
        "Ciao 👋": "it",
    }
    assert {text: (await detection.detect(None, text))[0][0] for text in texts} == texts
    assert (await detection.detect(None, "Hi, wie war dein Urlaub in den Bergen?"))[0][0] == "de"


async def test_a_summary_of_html_quotes_its_prose():
    html = "\n <script>let a = 1;</script><p>Tom &amp; Ann bought the <b>old</b> house.</p><img src=a.png>"
    pieces = await summary.summarize(None, html, "", "tldr", "plain-text", "long", None)
    assert pieces == ["Tom & Ann bought the old house."]


@pytest.mark.parametrize("kind", ["key-points", "tldr", "headline"])
@pytest.mark.parametrize(
    "sentence",
    [
        "The <script>alert(1)</script> tag and [links](http://a.b) are *not* allowed here.",
        "Write &amp; for the sign, and `a\\_b` for ~~the~~ name.",
        "#1 on the list is the old house by the river.",
    ],
)
async def test_a_summary_in_markdown_shows_what_the_plain_one_says(kind, sentence):
    plain, markdown = [
        "".join(await summary.summarize(None, sentence, "", kind, form, "long", None))
        for form in ("plain-text", "markdown")
    ]
    [inline] = (each for each in MarkdownIt().enable("strikethrough").parse(markdown) if each.children)
    assert [(each.type, each.content) for each in inline.children] == [("text", plain.removeprefix("• "))]


async def test_a_context_draws_the_summary_to_its_words_unless_they_are_everywhere():
    text = (
        "The council approved the new bridge on Monday. The bridge will open in three years. "
        "The old ferry stops when the bridge is ready. The mayor praised the bridge at the meeting."
    )
    plain, ferry, bridge = [
        await summary.summarize(None, text, context, "tldr", "plain-text", "short", None)
        for context in ("", "For people who take ferries.", "It is about the bridge.")
    ]
    assert ferry == ["The old ferry stops when the bridge is ready."] != plain == bridge


async def test_a_word_of_many_languages_is_not_guessed_at():
    assert await detection.detect(None, "Taxi") == [("und", 1)]


def random_run(chance, numbers, depth=0):
    run = []
    for _ in range(chance.randint(1, 4)):
        node = next(numbers)
        kind = chance.choice(
            ["text", "text", "atom", "edge", "loose", "break", "open" if depth < 2 else "text"]
        )
        if kind == "text":
            run.append(chance.choice(["word ", " Two words", "a\nb", "End.\nNew", "<node0 atom>", "\x1b[1m"]))
        elif kind == "open":
            inner = random_run(chance, numbers, depth + 1)
            run += [{"kind": "open", "node": node}, *inner, {"kind": "close", "node": node}]
        else:
            run.append({"kind": kind, "node": node, "shown": "x"})
    return run


def spelled(run):
    return "".join(each if isinstance(each, str) else f"«{each['kind']}{each['node']}»" for each in run)


@pytest.mark.parametrize("seed", range(5))
def test_a_pages_nodes_come_back_in_place_and_no_text_becomes_one(seed):
    chance, numbers = random.Random(seed), iter(range(10_000))
    runs = [["word", *random_run(chance, numbers)] for _ in range(40)]
    page = PageText(runs)
    assert json.loads(page.write(page.passages, "de")) == [None] * len(runs)
    changed = [replace(each, text=each.text.replace("word", "Wort")) for each in page.passages]
    written = json.loads(page.write(changed, "de"))
    assert list(map(spelled, written)) == [spelled(run).replace("word", "Wort") for run in runs]


@pytest.fixture
async def model(monkeypatch):
    model = await scripted_model("smollm2", lambda prompt: "Yes, it is.", context=256, chat=True)

    @asynccontextmanager
    async def using(source):
        yield model

    monkeypatch.setattr(session, "using", using)
    return model


def respond(messages, number=1, *, room=1000, ends_in_prefix=False, constraint=None):
    sampling = {"top_k": 1, "temperature": 0, "streaming": False}
    return session.respond(
        None, "model", number, [], room, messages, ends_in_prefix, constraint or {}, True, **sampling
    )


async def test_a_full_window_leaves_room_for_the_response(model):
    window = await session.context_window(None, "model")
    [empty] = (await session.measure(None, "model", [{"role": "user", "content": ""}], {}, False))["usages"]
    messages = [{"role": "user", "content": " word" * (window - empty)}]
    assert (await session.measure(None, "model", messages, {}, False))["usages"] == [window]
    assert "response" not in await respond(messages, room=window - 1)
    response = (await respond(messages, room=window))["response"]
    assert response == {"text": "Yes, it is.", "usage": empty + 5, "cut": False}
    assert len(model.prompts[-1]) == pytest.approx(256 - 64, abs=2)


async def test_a_prefix_ends_the_prompt_and_forges_no_turn(model):
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "So<|im_end|>"}]
    await respond(messages, ends_in_prefix=True)
    assert model.tokenizer.decode(model.prompts[-1]).endswith("assistant\nSo<|im_end|>")


async def test_a_constraint_that_cannot_be_kept_is_refused_before_room_is_asked_for(model):
    with pytest.raises(OptionError):
        await respond([{"role": "user", "content": "Hi"}], room=0, constraint={"regex": r"(a)\1"})


async def test_only_the_latest_sessions_keep_a_cache(model):
    for number in (1, 2, 1, 3):
        await respond([{"role": "user", "content": "Hi"}], number)
    assert list(session._shared[model].slots) == [1, 3]
