"""Chat, Prompt, Python and the settings lose nothing, and say what is unfinished or out of date."""

from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from inkhorn.convert import convert
from inkhorn.site import build_site
from tests.support.browsers import open_blank
from tests.support.chatting import (
    HOLDER,
    conversation,
    half_way,
    messages,
    release,
    saved_messages,
    say,
    store,
)
from tests.support.hosts import serving
from tests.support.tiny_checkpoints import write_checkpoint
from tests.support.tokenizer_folders import T5
from tests.support.visitor import Visitor, used_profile

SHORT = {"values": {"max_new_tokens": "6"}, "summary": "Longest answer: 6"}
EARLIER = ["One?", "First.", "Never answered?", "Two?", "Second."]
FULL_STORAGE = """() => {
  const { setItem } = Storage.prototype;
  Storage.prototype.setItem = () => { throw new DOMException("Full", "QuotaExceededError"); };
  window.makeRoom = () => { Storage.prototype.setItem = setItem; };
}"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """t5-small, and a chat model that writes nonsense."""
    folder = tmp_path_factory.mktemp("tiny-chat")
    checkpoint = write_checkpoint("llama", folder / "checkpoint", change={"max_position_embeddings": 1024})
    convert(str(checkpoint), folder / "tiny-chat", "fp32")
    with serving(build_site(folder / "site", [T5, str(folder / "tiny-chat")])) as url:
        yield url


@pytest.fixture
async def context(browser, url):
    async with used_profile(browser, url) as context:
        yield context


@asynccontextmanager
async def returning(context, url, tab, drafts=()):
    """Someone with a conversation, settings and drafts as the first release saved them."""
    await context.add_init_script(f"{{{HOLDER}}}")
    visitor = Visitor(context)
    page = await open_blank(context, url)
    chat = [{"role": "user" if text.endswith("?") else "assistant", "content": text} for text in EARLIER]
    await store(page, "localStorage", "chat", chat)
    await store(page, "localStorage", "settings", {"chat": SHORT, "prompt": SHORT})
    for name, text in drafts:
        await store(page, "sessionStorage", f"draft:{name}", text)
    await visitor.open(f"{url}#/{tab}", page)
    yield visitor
    assert visitor.errors == []


async def second_tab(first, url):
    second = Visitor(first.context)
    await second.open(url)
    return second


async def set_to(visitor, label, value):
    await visitor.setting(label).fill(value)
    await visitor.keyboard.press("Enter")


async def edit_first(visitor, text):
    await visitor.button("Edit").first.click()
    await visitor.page.get_by_label("Edit your message").fill(text)
    await visitor.keyboard.press("Enter")


async def shows(visitor, questions):
    await expect(visitor.find(".message.user p")).to_have_text(questions)


async def clipboard(visitor):
    return await visitor.page.evaluate("navigator.clipboard.readText()")


async def test_two_browser_tabs_lose_no_exchange_and_no_setting(context, url):
    async with returning(context, url, "chat") as first:
        second = await second_tab(first, f"{url}#/chat")
        asked = [text for text in EARLIER if text.endswith("?")]
        await half_way(first, say(first, "A?"))
        await expect(second.find("#chat-log")).to_contain_text("being written in another tab")
        await say(second, "B?")
        await second.wait()
        await release(first)
        await first.wait()
        for tab in (first, second):
            await expect(tab.find(".message", has_text="length limit")).to_have_count(2)
            await shows(tab, [*asked, "A?", "B?"])
        both = await saved_messages(first)
        assert both[:5] == EARLIER and both[5::2] == ["A?", "B?"] and len(both) == 9

        # Clear spares a reply that is being written, and its undo keeps what came since.
        await half_way(first, say(first, "C?"))
        await shows(second, [*asked, "A?", "B?", "C?"])
        await second.button("Clear").click()
        await shows(first, ["C?"])
        await release(first)
        await shows(second, ["C?"])
        await second.button("Undo").click()
        await shows(first, [*asked, "A?", "B?", "C?"])
        await expect(first.button("Undo")).to_have_count(0)

        # An edit replaces what the person saw. The other tab can undo it, and keeps what it was typing.
        await second.button("Edit").nth(1).click()
        await second.page.get_by_label("Edit your message").fill("Half an edit")
        await half_way(first, edit_first(first, "Other?"))
        await say(second, "D?")
        await second.wait()
        await release(first)
        await shows(second, ["Other?", "D?"])
        await expect(second.find("#chat-input")).to_have_value("Half an edit")
        await second.button("Undo").click()
        await shows(first, [*asked, "A?", "B?", "C?", "D?"])
        assert (await saved_messages(first))[:9] == both

        await first.unfold("settings")
        await set_to(first, "Banned words", "cat")
        await second.unfold("settings")
        await expect(second.setting("Banned words")).to_have_value("cat")
        await set_to(second, "Longest answer", "5")
        await expect(first.find("#settings-summary")).to_have_text("Banned words: cat · Longest answer: 5")
        await first.button("Reset").click()
        await expect(second.setting("Banned words")).to_have_value("")
        await first.find(".notice", has_text="reset").get_by_text("Undo").click()
        await expect(second.setting("Banned words")).to_have_value("cat")

        await first.go_to("Translate")
        await first.language.select_option("fr")
        await first.go_to("Prompt")
        chosen = await first.find("#prompt-model").select_option(index=1)
        for tab in ("Translate", "Prompt"):
            await second.go_to(tab)
            await expect(second.setting("Strategy")).to_be_visible()
        await second.page.close()
        await first.page.reload()
        await expect(first.find("#settings-summary")).to_have_text("Longest answer: 6")
        await expect(first.find("#prompt-model")).to_have_value(chosen[0])
        await expect(first.language).to_have_value("fr")


async def test_a_reply_replaces_nothing_until_it_is_whole_and_says_when_it_is_cut(context, url):
    async with returning(context, url, "chat", [("chat-input", "A draft")]) as visitor:
        box = visitor.page.get_by_label("Edit your message")
        assert await messages(visitor) == EARLIER
        await expect(visitor.find("#chat-input")).to_have_value("A draft")
        await expect(visitor.find("#settings-summary")).to_have_text("Longest answer: 6")

        await half_way(visitor, visitor.button("Regenerate").click())
        begun = await messages(visitor)
        await visitor.button("Stop").click()
        await release(visitor)
        assert await conversation(visitor) == await saved_messages(visitor) == EARLIER
        await visitor.button("Use the new reply").click()
        assert await messages(visitor) == begun != EARLIER
        await expect(visitor.find(".message.unfinished")).to_contain_text("you stopped it")
        await visitor.button("Undo").click()

        await visitor.unfold("settings")
        await set_to(visitor, "Longest answer", "many")
        await visitor.button("Regenerate").click()
        await visitor.wait("error")
        await edit_first(visitor, "Edited?")
        await visitor.wait("error")
        assert await messages(visitor) == EARLIER[1:] and await box.input_value() == "Edited?"
        await set_to(visitor, "Longest answer", "6")
        await box.press("Escape")
        await visitor.button("Undo").click()

        await half_way(visitor, box.press("Enter"))
        await visitor.page.reload()
        await expect(box).to_have_value("Edited?")
        await expect(visitor.button("Use the new reply")).to_be_visible()
        assert await saved_messages(visitor) == EARLIER
        await box.press("Enter")
        edited = await conversation(visitor)
        assert len(edited) == 2 and edited[0] == "Edited?"
        await visitor.button("Regenerate").click()
        await visitor.wait()

        await half_way(visitor, say(visitor, "Typing elsewhere?"))
        await visitor.go_to("Translate")
        await visitor.source.fill("Good morning.")
        await expect(visitor.find("#notices")).to_contain_text("reply was cut short")
        await release(visitor)
        await visitor.wait()
        await visitor.source.clear()
        await visitor.go_to("Chat")
        await half_way(visitor, say(visitor, "Crashing?"))
        [worker] = [worker for worker in visitor.page.workers if worker.url.endswith("engine/worker.js")]
        await worker.evaluate("setTimeout(close)")
        await visitor.wait("error")
        await release(visitor)
        await half_way(visitor, say(visitor, "Reloading?"))
        await visitor.page.reload()
        reasons = ["length limit", "other work took its place", "an error ended it", "reloaded"]
        await expect(visitor.find(".message.unfinished .result-note")).to_contain_text(reasons)
        await visitor.button("Undo").click()
        assert (await saved_messages(visitor))[0] == "Edited?"
        await visitor.button("Undo").click()
        kept = await saved_messages(visitor)
        assert kept[:5] == EARLIER and kept[5::2] == ["Typing elsewhere?", "Crashing?", "Reloading?"]

        await visitor.page.evaluate(FULL_STORAGE)
        await say(visitor, "No room?")
        assert (await conversation(visitor))[-2] == "No room?"
        await expect(visitor.find("#notices")).to_contain_text("full or blocked")
        await visitor.page.evaluate("makeRoom()")
        await say(visitor, "Room?")
        await visitor.wait()
        assert (await saved_messages(visitor))[-4::2] == ["No room?", "Room?"]


async def test_prompts_programs_and_their_results_outlast_a_reload(context, url):
    prompt = "translate English to German: Good morning."
    async with returning(
        context, url, "prompt", [("prompt-input", prompt), ("python", "mine = 1")]
    ) as visitor:
        output, note = visitor.find("#prompt-output"), visitor.find("#prompt-note")
        await visitor.find("#prompt-model").select_option(T5)
        await visitor.button("Generate").click()
        assert (await visitor.read("#prompt-output"), await note.text_content()) == ("Guten Morgen.", "")
        await half_way(visitor, visitor.button("Generate").click())
        await visitor.button("Stop").click()
        await release(visitor)
        await expect(note).to_have_text("Unfinished: you stopped it.")
        await visitor.button("Undo").click()
        await visitor.find("#prompt-input").fill("Another prompt")
        await expect(note).to_contain_text("Out of date")
        await visitor.find("#prompt-input").fill(prompt)
        await expect(note).to_be_empty()

        # On a phone, the note that the setting brings up moves the button.
        await visitor.page.set_viewport_size({"width": 320, "height": 800})
        await visitor.unfold("settings")
        await visitor.setting("Longest answer").fill("many")
        await visitor.button("Copy").click()
        assert await clipboard(visitor) == "Guten Morgen."
        await visitor.button("Generate").click()
        await visitor.wait("error")
        await expect(output).to_have_text("Guten Morgen.")

        await visitor.go_to("Translate")
        await visitor.translate("Thank you.")
        translation = await visitor.read()
        await visitor.setting("Banned words").fill("cat")
        await visitor.button("Copy").click()
        assert await clipboard(visitor) == translation
        await visitor.source.clear()

        await visitor.go_to("Python")
        editor, programs = visitor.find(".cm-content"), visitor.find("#python-example")
        await programs.select_option("Stream tokens")
        await editor.press("Control+Home")
        await visitor.keyboard.type("#")
        await programs.select_option("Your code")
        await editor.press("Control+z")
        await expect(editor).to_have_text("mine = 1")
        flood = "for i in range(500): print(i, flush=True)\nprint('a', end='', flush=True)\nwhile True: pass"
        await visitor.run_python(flood)
        await expect(visitor.find("#python-output")).to_contain_text("499\na")

        await visitor.page.reload()
        await expect(visitor.find("#python-output")).to_contain_text("499\na")
        await expect(visitor.find("#python-note")).to_contain_text("Unfinished: the page was reloaded")
        await expect(editor).to_contain_text("while True")
        await programs.select_option("Stream tokens (edited)")
        await expect(editor).to_contain_text("#import inkhorn")
        await expect(visitor.find("#python-note")).to_contain_text("Out of date")
        await visitor.go_to("Prompt")
        await expect(output).to_have_text("Guten Morgen.")
        await expect(note).to_contain_text("Out of date")
        lasting = await visitor.page.evaluate("JSON.stringify(localStorage)")
        assert "Guten Morgen" not in lasting and "while True" not in lasting
