"""The Translate tab, as a person uses it."""

import json
import re
from itertools import product

from playwright.async_api import expect

from tests.support.translating import paragraph, part_of, run, word_file
from tests.support.visitor import revisiting, visiting

HOUSE, HAUS = "The house is wonderful.", "Das Haus ist wunderbar."
NEWS = (
    "The government said on Monday that it would build new schools and hospitals in the north of the "
    "country, because many families have moved there in the last ten years."
)
PEOPLE = {"The teacher": "Lehrer", "The president": "Präsident", "My father": "Vater", "The child": "Kind"}
DEEDS = ("has", "sees", "needs")
THINGS = {"a house": "Haus", "a book": "Buch", "a problem": "Problem", "a garden": "Garten", "a dog": "Hund"}
# The long one is still under way when the first short ones are done, on any machine.
LINES = [*(f"{who} {does} {what}." for who, does, what in product(PEOPLE, DEEDS, THINGS)), NEWS]
TIMES = [f"{hour:02}:00:01,000 --> {hour:02}:00:03,500" for hour in range(len(LINES))]
SUBTITLES = "".join(
    f"{index + 1}\r\n{time}\r\n{line}\r\n\r\n"
    for index, (time, line) in enumerate(zip(TIMES, LINES, strict=True))
).encode()

TYPE_AND_LOOK = """(field, text) => {
  field.value = text;
  field.dispatchEvent(new Event("input"));
  return document.body.dataset.state;
}"""


def cue_texts(data):
    """Also checks that nothing but the texts has changed."""
    cues = [cue.split("\r\n", 2) for cue in data.decode().strip().split("\r\n\r\n")]
    assert [cue[:2] for cue in cues] == [[str(index + 1), time] for index, time in enumerate(TIMES)]
    return [" ".join(cue[2].split()) for cue in cues]


def count_english(data):
    return sum(text == line for text, line in zip(cue_texts(data), LINES, strict=True))


async def test_a_first_visitor_types_stops_copies_and_comes_back_offline(browser, host):
    async with visiting(browser, host.url) as visitor:
        bar = await visitor.shown("progress")
        assert bar == sorted(bar) and bar[-1] == 1 and len(bar) > 2
        assert any(re.match(r"Downloading t5-small .*\d+ MB", line) for line in await visitor.shown("status"))
        for name in ("source", "target", "language", "progress", "status", "stop", "file", "download"):
            assert await visitor.page.get_by_test_id(name).count() == 1
        assert await visitor.language.input_value() == "de"

        await visitor.source.press_sequentially(HOUSE)
        assert await visitor.read() == HAUS
        device = r"\d tokens/s · \d threads? · “(pairs|bytes|signed)” kernel"
        await expect(visitor.find("#figures")).to_contain_text(re.compile(device))

        await visitor.shown("target")
        assert await visitor.source.evaluate(TYPE_AND_LOOK, f"{HOUSE}\n\n{NEWS}") == "busy"
        whole = await visitor.read()
        assert whole.startswith(f"{HAUS}\n\nDie Regierung")
        drafts = [text for text in await visitor.shown("target") if len(HAUS) + 2 < len(text) < len(whole)]
        assert drafts and all(whole.startswith(draft) for draft in drafts)
        await visitor.button("Copy").click()
        await expect(visitor.status).to_have_text("Copied.")
        assert await visitor.page.evaluate("navigator.clipboard.readText()") == whole

        await visitor.stop_when(".sentence[data-ghost]")
        await visitor.source.fill("\n".join(LINES))
        assert await visitor.wait() == "Stopped."
        # Nothing is lost, and the sentence from before needed no second translation.
        so_far = "\n".join([*LINES[:-1], whole.removeprefix(f"{HAUS}\n\n")])
        assert await visitor.download() == ("translation.de.unfinished.txt", so_far.encode())
        assert await visitor.translate("Good morning.") == "Guten Morgen."

        markup = '<script>document.title = "run"</script>'
        assert markup in await visitor.translate(f"{markup}\n\n<img src=x> {HOUSE}")
        assert await visitor.target.locator("script, img").count() == 0
        assert await visitor.page.title() == "Inkhorn"

        await visitor.button("Clear").click()
        assert await visitor.read() == ""
        await visitor.wait_until_stored()
        await expect(visitor.find("#offline")).to_have_text("Ready offline")
        host.stop()
        await visitor.page.close()
        await visitor.open(host.url)
        await visitor.language.select_option("fr")
        assert await visitor.translate(HOUSE) == "La maison est merveilleuse."
        assert all(url.startswith((host.origin, "blob:")) for url in visitor.requests)


async def test_a_dropped_file_is_stopped_continued_and_downloaded_offline(browser, host):
    async with visiting(browser, host.url) as visitor:
        await visitor.wait_until_stored()
        host.stop()

        await visitor.drop({"report.pdf": b"%PDF-1.7"})
        assert "damaged" in await visitor.wait("error")
        await expect(visitor.button("Download")).to_be_disabled()

        await visitor.stop_when("#progress:not([value='0'], [value='1'])")
        await visitor.drop({"talk.srt": SUBTITLES})
        assert await visitor.wait() == "Stopped."
        name, data = await visitor.download()
        assert name == "talk.de.unfinished.srt"
        assert 0 < count_english(data) < len(LINES)

        reached = (await visitor.shown("progress"))[-1]
        await visitor.button("Continue").click()
        await visitor.drop({"one.txt": b"One.", "two.txt": b"Two."})
        await expect(visitor.find("#notices")).to_contain_text("one file at a time")
        assert "ready to download" in await visitor.wait()
        bar = [value for value in await visitor.shown("progress") if value]
        assert bar == sorted(bar) and bar[0] >= reached and bar[-1] == 1

        name, data = await visitor.download()
        assert name == "talk.de.srt"
        *short, long = cue_texts(data)
        assert long.startswith("Die Regierung")
        for text, (who, _, what) in zip(short, product(PEOPLE, DEEDS, THINGS), strict=True):
            assert PEOPLE[who] in text and THINGS[what] in text

        # A long text is drawn in several blocks, which must add nothing to it.
        assert await visitor.translate("\n".join(LINES)) == "\n".join(cue_texts(data))

        await visitor.file.set_input_files(
            {"name": "notes.md", "mimeType": "text/markdown", "buffer": f"# {HOUSE}\n\n    make\n".encode()}
        )
        await visitor.wait()
        assert await visitor.download() == ("notes.de.md", f"# {HAUS}\n\n    make\n".encode())

        await visitor.drop({"letter.docx": word_file(paragraph(run(HOUSE, "<w:b/>")))})
        assert await visitor.read() == HAUS
        name, data = await visitor.download()
        assert name == "letter.de.docx" and run(HAUS, "<w:b/>") in part_of(data)


async def test_settings_alternatives_doubts_and_the_timeline(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        await visitor.translate("We bought a new car.")
        await visitor.unfold("settings")
        strategy = visitor.setting("Strategy")
        await expect(strategy.locator("option")).to_have_count(6)
        for label in await strategy.locator("option").all_text_contents():
            await strategy.select_option(label=label)
            assert await visitor.read(), label
        await strategy.select_option(label="Beam search")
        await visitor.setting("Beams").fill("many")
        await visitor.keyboard.press("Enter")
        assert "“Beams” must be" in await visitor.wait("error")
        assert await visitor.target.text_content() == ""
        await visitor.button("Reset").click()
        first = await visitor.read()
        assert first == "Wir haben ein neues Auto gekauft."

        await visitor.find(".sentence").click()
        await visitor.wait()
        await expect(visitor.find("#inspector-tokens li").first).to_have_text(re.compile(r"Wir#\d+[\d.]+%"))
        other = visitor.find("#alternatives [aria-pressed=false]").first
        chosen = await other.text_content()
        await other.click()
        assert await visitor.read() == chosen != first
        assert await visitor.translate(f"We bought a new car. {HOUSE}") == f"{chosen} {HAUS}"

        await visitor.unfold("timeline")
        await expect(visitor.find("#timeline-rows")).to_contain_text("decoder")
        _, trace = await visitor.download("Save for Perfetto")
        assert {"encoder", "decoder"} <= {event["name"] for event in json.loads(trace)["traceEvents"]}

        nonsense = "xkcd qwrt zzz plonk the the the of of blah."
        await visitor.translate(f"{HOUSE}\n\n{nonsense}")
        await expect(visitor.find(".sentence:is([data-level=doubtful], [data-level=kept])")).to_have_count(1)
        await visitor.find("#doubts").get_by_role("button", name="Line 3").click()
        await expect(visitor.find("#inspector-source")).to_have_text(nonsense)
        await expect(visitor.find("#inspector-verdict")).to_be_visible()

        await visitor.translate("The room was clean but the breakfast was cold.")
        await visitor.button("Alternatives").click()
        assert await visitor.wait() == "No alternatives."


async def test_a_worker_that_dies_during_a_file_is_reported_and_restarted(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        await visitor.translate(HOUSE)
        [worker] = [each for each in visitor.page.workers if each.url.endswith("engine/worker.js")]
        # It ends itself at the moment that it would report the first translated words.
        await worker.evaluate(
            """() => {
              const post = postMessage;
              self.postMessage = (message) => (message.event?.type === "update" ? close() : post(message));
            }"""
        )
        await visitor.drop({"news.txt": NEWS.encode()})
        await visitor.wait("error")
        await expect(visitor.button("Download")).to_be_disabled()
        await visitor.button("Restart").click()
        assert (await visitor.read()).startswith("Die Regierung")
        assert await visitor.source.input_value() == HOUSE
        await visitor.button("Close the file").click()
        assert await visitor.read() == HAUS
