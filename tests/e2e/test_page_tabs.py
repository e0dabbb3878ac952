"""Chat, Summarise, Prompt, Python and the storage panel, as a person uses them."""

import json
import re

from playwright.async_api import expect

from tests.support.chatting import SAVED_CHAT, conversation, messages, say
from tests.support.visitor import revisiting, visiting

SMOLLM = "SmolLM2-135M-Instruct"
ARTICLE = (
    "The city council voted on Tuesday to build a new bridge over the river. The bridge will cost 40 million "
    "dollars and open in 2028. Residents have complained for years about traffic on the old bridge. The "
    "mayor said that the new bridge would have lanes for bicycles and buses."
)


async def test_a_chat_is_streamed_stopped_edited_kept_and_cleared(browser, chat_site_url):
    async with visiting(browser, chat_site_url) as visitor:
        await visitor.wait_until_stored()
        await visitor.go_to("Chat")
        picker = visitor.find("#chat-model")
        await expect(picker).to_have_text(re.compile(rf"{SMOLLM} · \d+ MB download"))
        fetched = " ".join(visitor.requests)
        assert "t5-small/" in fetched and f"{SMOLLM}/" not in fetched

        await say(visitor, "What is the capital of France?")
        [_, answer] = await conversation(visitor)
        assert "Paris" in answer
        assert any(line.startswith(f"Downloading {SMOLLM}") for line in await visitor.shown("status"))
        assert any("The capital" in log and "Paris" not in log for log in await visitor.shown("chat-log"))
        await expect(picker).not_to_contain_text("download")
        await expect(visitor.find("#chat-log")).not_to_contain_text("Unfinished")

        await visitor.go_to("Prompt")
        await visitor.find("#prompt-model").select_option(f"HuggingFaceTB/{SMOLLM}")
        await visitor.find("#prompt-input").fill("Write a poem about the sea.")
        await visitor.button("Generate").click()
        assert await visitor.wait() == "The model wrote no text."
        await expect(visitor.find("#prompt-note")).to_contain_text("as a chat message")
        await visitor.stop_when("#prompt-output:not(:empty)")
        await visitor.button("Send as a chat message").click()
        assert (await visitor.read("#prompt-output")).strip()
        await visitor.go_to("Chat")

        await visitor.stop_when(".message:nth-child(4) p:not(:empty)")
        await say(visitor, "Tell me a long story about <b>it</b>.")
        stopped = await conversation(visitor)
        assert await visitor.status.text_content() == "Stopped."
        assert stopped[2] == "Tell me a long story about <b>it</b>." and 0 < len(stopped[3]) < 100

        await visitor.button("Edit").first.click()
        await visitor.page.get_by_label("Edit your message").fill("What is the capital of Italy?")
        await visitor.keyboard.press("Enter")
        [question, answer] = await conversation(visitor)
        assert "Italy" in question and "Rome" in answer

        await say(visitor, "word " * 9000)
        assert "Send it in parts" in await visitor.wait("error")
        assert await messages(visitor) == [question, answer]
        assert await visitor.find("#chat-input").input_value() == "word " * 9000
        await visitor.button("Ask about this text").click()
        await expect(visitor.find("#ask-input")).to_be_focused()
        assert await visitor.find("#summarize-input").input_value() == "word " * 9000
        await visitor.go_to("Chat")

        await visitor.unfold("settings")
        await visitor.setting("Longest answer").fill("2")
        await visitor.keyboard.press("Enter")
        await visitor.button("Regenerate").click()
        assert "length limit, 2 tokens" in await visitor.wait()
        [_, shorter] = await conversation(visitor)
        assert len(shorter) < len(answer)

        # The chat's model fits the memory budget beside the translator's.
        await visitor.shown("status")
        await visitor.go_to("Translate")
        assert await visitor.translate("Good morning.") == "Guten Morgen."
        assert "Loading t5-small…" not in await visitor.shown("status")

        await visitor.go_to("Chat")
        await visitor.find("#chat-input").fill("And Spain")
        await visitor.page.reload()
        assert await conversation(visitor) == [question, shorter]
        assert await visitor.find("#chat-input").input_value() == "And Spain"
        await expect(visitor.find("#settings-summary")).to_have_text("Longest answer: 2")
        await visitor.button("Clear").click()
        assert await visitor.page.evaluate(SAVED_CHAT) == {"format": 1, "value": []}
        await visitor.button("Undo").click()
        assert await conversation(visitor) == [question, shorter]

        await visitor.button("Storage").click()
        await visitor.button(f"Remove {SMOLLM}").click()
        row = visitor.find("#storage-models li", has_text=SMOLLM)
        await expect(row).to_contain_text("not downloaded")
        await expect(picker).to_contain_text("download")
        await visitor.context.set_offline(True)
        await visitor.button(f"Download {SMOLLM}").click()
        failure = re.compile(rf"^Could not download {SMOLLM} \([\w.-]+\): the connection failed")
        await expect(visitor.find("#storage-summary")).to_have_text(failure)
        await visitor.context.set_offline(False)
        await visitor.button(f"Download {SMOLLM}").click()
        await expect(row).to_contain_text("on this device")


async def test_a_summary_a_prompt_and_python_code(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        await visitor.go_to("Summarise")
        await visitor.find("#summarize-input").fill(ARTICLE)
        await visitor.keyboard.press("Control+Enter")
        summary = await visitor.read("#summary")
        assert "bridge" in summary and len(summary) < len(ARTICLE)
        await visitor.find("#summary .quote").last.click()
        selected = "(field) => field.value.slice(field.selectionStart, field.selectionEnd)"
        assert await visitor.find("#summarize-input").evaluate(selected) == summary.splitlines()[-1]
        await visitor.find("#ask-input").fill("How much will the bridge cost?")
        await visitor.keyboard.press("Enter")
        assert await visitor.read("#answers .answer") == "40 million dollars"
        await visitor.find("#answers .quote").click()
        assert (await visitor.find("#summarize-input").evaluate(selected)).startswith("The bridge will cost")
        await visitor.find("#ask-input").fill("Who won the football match?")
        await visitor.button("Ask").click()
        assert await visitor.wait() == "The document does not say."
        await visitor.find("#summarize-input").clear()
        await expect(visitor.find("#answers .stale")).to_have_count(2)
        await visitor.drop({"news.txt": ARTICLE.encode("utf-16")})
        assert await visitor.read("#summary") == summary
        await visitor.find("#summary .quote").first.press("Enter")
        await expect(visitor.find("#summarize-prose mark")).to_have_text(summary.splitlines()[0])
        await visitor.find("#summary-style").select_option("abstract")
        await visitor.button("Summarise").click()
        assert (await visitor.read("#summary")).endswith(".")
        await expect(visitor.find("#summary .written").first).to_be_visible()
        await visitor.drop({"long.txt": ARTICLE.encode() * 200})
        await visitor.button("Close the file").click()
        assert (await visitor.wait(), await visitor.read("#summary")) == ("Ready.", "")

        await visitor.go_to("Prompt")
        await visitor.unfold("settings")
        await visitor.setting("Strategy").select_option(label="Beam search")
        await visitor.setting("Sequences").fill("3")
        await visitor.find("#prompt-input").fill("translate English to German: Good morning.")
        await visitor.button("Generate").click()
        assert await visitor.read("#prompt-output") == "Guten Morgen."
        await expect(visitor.find("#prompt-others li")).to_have_count(2)
        tokens = await visitor.find("#prompt-tokens b").all_text_contents()
        assert "".join(tokens) == "Guten·Morgen.∅"

        assert await visitor.find(".cm-editor").count() == 0
        await visitor.go_to("Python")
        logged = []
        visitor.page.on("console", lambda message: logged.append(message.text))
        await visitor.find(".cm-content").press("Control+a")
        await visitor.keyboard.type("raise ValueError('long ' * 5000)")
        await visitor.button("Run").click()
        assert (await visitor.wait("error")).startswith("ValueError: long long")
        bar = await visitor.find("#activity").bounding_box()
        assert bar["height"] < visitor.page.viewport_size["height"] / 3
        await visitor.run_python("input('Your name: ')")
        assert "cannot ask for input" in await visitor.wait("error")
        await visitor.run_python("mine = 6 * 7\nprint('<b>sum</b>')\nmine, True, b'a', 2**64")
        assert await visitor.read("#python-output") == f"<b>sum</b>\n(42, True, b'a', {2**64})"
        assert logged == []

        examples, printed = visitor.find("#python-example"), {}
        for title in (await examples.locator("option").all_text_contents())[:-1]:
            await examples.select_option(label=title)
            await visitor.button("Run").click()
            printed[title] = (await visitor.read("#python-output")).splitlines()
        assert printed.pop("Stream tokens") == ["Das Wetter ist heute sehr schön."]
        assert len(set(printed.pop("A logits processor"))) == 2
        assert len(set(printed.pop("Beams and their scores"))) == 4
        assert "(manual.md)" in "".join(printed.pop("Translate Markdown"))
        assert printed == {}
        await examples.select_option(label="Your code")
        await expect(visitor.find(".cm-content")).to_contain_text("mine = 6 * 7")

        await visitor.stop_when("#python-output:not(:empty)")
        await visitor.run_python("while mine:\n    print(mine)")
        assert await visitor.wait() == "Stopped."
        await expect(visitor.find("#python-note")).to_contain_text("restarted")
        await visitor.run_python("mine")
        assert (await visitor.wait("error")).startswith("NameError")
        await expect(visitor.find("#python-output")).to_contain_text("line 1")
        await visitor.go_to("Translate")
        assert await visitor.translate("Good morning.") == "Guten Morgen."


async def test_the_prompt_tab_holds_an_answer_to_a_schema_and_keeps_what_was_typed(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        await visitor.go_to("Prompt")
        await visitor.find("#prompt-input").fill("translate English to German: Good morning, my dear friend.")
        kind, schema = visitor.find("#prompt-constraint"), visitor.find("#prompt-json_schema")
        await kind.select_option(label="JSON schema")
        for typed, problem in (
            ("", "is empty"),
            ("{type}", "line 1 column 2"),
            ('{"type": "object"}', "'{'"),
        ):
            await schema.fill(typed)
            await schema.press("Control+Enter")
            await expect(visitor.status).to_contain_text(problem)

        await visitor.unfold("settings")
        await visitor.setting("Longest answer").fill("5")
        await schema.fill('{"type": "string", "pattern": "^Guten Morgen"}')
        await visitor.button("Generate").click()
        assert json.loads(await visitor.read("#prompt-output")).startswith("Guten Morgen")
        await expect(visitor.find("#prompt-note")).to_contain_text("Valid, but it reached its length limit")

        await kind.select_option(label="Choices")
        await expect(visitor.find("#prompt-note")).to_contain_text("Out of date")
        await visitor.find("#prompt-choices").fill("Danke\n\nGuten Morgen \n")
        await visitor.page.reload()
        await visitor.wait()
        await visitor.button("Generate").click()
        await expect(visitor.find("#prompt-output")).to_have_text("Guten Morgen")
        await expect(schema).to_be_hidden()
        assert "pattern" in await schema.input_value()
