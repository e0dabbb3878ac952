"""The page for everyone: by keyboard, with a screen reader, in the dark and on a small phone."""

import json
from pathlib import Path

from playwright.async_api import expect

from tests.support.visitor import revisiting

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
VIOLATIONS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .map(({ id, nodes }) => [id, nodes.map(({ target }) => target)])"""
OVERFLOWING = """() => [...document.querySelectorAll("body, body *")]
  .filter((element) => element.getBoundingClientRect().right > document.documentElement.clientWidth + 0.5)
  .concat([...document.querySelectorAll("#chat-log, .text")]
    .filter((box) => box.scrollWidth > box.clientWidth))
  .map((element) => element.id || element.tagName)"""
LONG_WORD = "https://example.org/" + "x" * 80
REPLY = f"""# A reply

1. <{LONG_WORD}>
2. {"- " * 8}deep

> A **quote**

```python
print({LONG_WORD!r})
```

| Address | Cost |
|---|--:|
| {LONG_WORD} | 2 |

And th"""
CHAT = [
    {"role": "user", "content": f"What is {LONG_WORD}?", "unfinished": "stopped"},
    {"role": "assistant", "content": REPLY},
]


async def check_access(visitor, view):
    for scheme, width in [("light", 1280), ("dark", 1280), ("dark", 320)]:
        await visitor.page.emulate_media(color_scheme=scheme)
        await visitor.page.set_viewport_size({"width": width, "height": 800})
        assert await visitor.page.evaluate(VIOLATIONS) == [], (view, scheme)
        assert await visitor.page.evaluate(OVERFLOWING) == [], (view, width)


async def tab_to(visitor, control, key="Tab"):
    for _ in range(40):
        await visitor.keyboard.press(key)
        if await control.evaluate("(control) => control.matches(':focus')"):
            return
    raise AssertionError(f"The keyboard does not reach {control}.")


async def test_every_tab_passes_axe_in_light_and_dark_and_fits_a_small_phone(browser, chat_site_url):
    async with revisiting(browser, chat_site_url) as visitor:
        # A conversation arrives from another tab, which spares this test the chat model.
        other = await visitor.context.new_page()
        await other.goto(chat_site_url + "licenses/README.txt")
        saved = json.dumps({"format": 1, "value": CHAT})
        await other.evaluate("(saved) => localStorage.setItem('inkhorn:/:chat', saved)", saved)
        await other.close()
        await visitor.page.evaluate(AXE.read_text(encoding="utf-8"))
        await check_access(visitor, "empty")

        await visitor.translate(f"See {LONG_WORD} today.\n\nxkcd qwrt zzz plonk the the the of of blah.")
        await visitor.find(".sentence").first.click()
        await visitor.wait()
        for panel in ("timeline", "settings", "settings-more"):
            await visitor.unfold(panel)
        await expect(visitor.find("#timeline-table")).to_be_visible()
        await check_access(visitor, "Translate")

        await visitor.go_to("Summarise")
        await visitor.drop({"x" * 80 + ".pdf": b"%PDF-1.7"})
        await visitor.wait("error")
        await check_access(visitor, "Summarise")

        await visitor.go_to("Chat")
        await expect(visitor.find(".message")).to_have_count(2)
        await expect(visitor.button("Copy code")).to_be_visible()
        await check_access(visitor, "Chat")

        await visitor.go_to("Prompt")
        await visitor.find("#prompt-model").select_option("google-t5/t5-small")
        await visitor.find("#prompt-input").fill("translate English to German: Good morning.")
        await visitor.button("Generate").click()
        await visitor.unfold("prompt-details")
        await visitor.find("#prompt-input").fill("Now the answer is out of date.")
        await check_access(visitor, "Prompt")

        await visitor.go_to("Python")
        await visitor.run_python(f"print({LONG_WORD!r})  # then fail\nimport nothing")
        await visitor.wait("error")
        await check_access(visitor, "Python")

        await visitor.button("Storage").click()
        await expect(visitor.find("#storage-models li")).to_have_count(2)
        await check_access(visitor, "Storage")


async def test_the_keyboard_alone_is_enough(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        keys = visitor.keyboard
        await tab_to(visitor, visitor.source)
        await keys.insert_text("The weather is nice today.")
        first = await visitor.read()
        async with visitor.page.expect_file_chooser():
            await tab_to(visitor, visitor.file)
            await keys.press("Space")

        await tab_to(visitor, visitor.button("Alternatives"))
        await keys.press("Enter")
        await visitor.wait()
        await tab_to(visitor, visitor.find("#alternatives [aria-pressed=false]").first)
        await keys.press("Enter")
        assert await visitor.read() != first
        await keys.press("Escape")
        await expect(visitor.button("Alternatives")).to_be_focused()

        await tab_to(visitor, visitor.button("Storage"), "Shift+Tab")
        await keys.press("Enter")
        await expect(visitor.find("#storage")).to_be_visible()
        await keys.press("Escape")
        await expect(visitor.button("Storage")).to_be_focused()

        await keys.press("Shift+Tab")
        await keys.press("ArrowRight")
        await expect(visitor.find("#summarize")).to_be_visible()
        await keys.press("End")
        await expect(visitor.button("Run")).to_be_enabled()
        await tab_to(visitor, visitor.find(".cm-content"))
        await keys.press("ControlOrMeta+a")
        await keys.insert_text("import asyncio; print('waiting'); await asyncio.Future()")
        await keys.press("ControlOrMeta+Enter")
        await expect(visitor.find("#python-output")).to_have_text("waiting")
        await keys.press("Escape")
        assert await visitor.wait() == "Stopped."
        await keys.press("Escape")
        await keys.press("Tab")
        await expect(visitor.button("Run")).to_be_focused()
