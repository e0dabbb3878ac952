"""The Translate and Summarise tabs lose nothing that a person typed, chose or waited for."""

import json

from playwright.async_api import expect

from tests.e2e.test_page_translate import HAUS, HOUSE, LINES, NEWS, SUBTITLES
from tests.support.visitor import Visitor, revisiting

CAR, AUTO = "We bought a new car.", "Wir haben ein neues Auto gekauft."

# Everything that outlasts the browser tab, but for the site's own files.
LASTING = """async () => {
  const [{ name }] = (await indexedDB.databases()).filter(({ name }) => name.endsWith("vault"));
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await done(indexedDB.open(name));
  const entries = await done(database.transaction("entries").objectStore("entries").getAll());
  const texts = entries.map((entry) => JSON.stringify(entry) + new TextDecoder().decode(entry.data));
  const owners = new Set(entries.map(({ owner }) => owner)).size;
  return { owners, text: texts + JSON.stringify(localStorage) };
}"""

AGE_THE_VAULT = """async () => {
  const [{ name }] = (await indexedDB.databases()).filter(({ name }) => name.endsWith("vault"));
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const owners = (await done(indexedDB.open(name))).transaction("owners", "readwrite").objectStore("owners");
  for (const owner of await done(owners.getAll())) await done(owners.put({ ...owner, used: 0 }));
}"""

FOLLOW_EDITS = """async (edits) => {
  const { followEdit } = await import("/source/page/choices.js");
  return edits.map(([offset, ...texts]) => {
    let choices = [{ source: "Yes.", offset }];
    for (const [step, text] of texts.slice(1).entries()) {
      const [before, after] = [texts[step], text].map((each) => each.replace("|", ""));
      choices = followEdit(choices, before, after, text.indexOf("|"));
    }
    return choices[0]?.offset ?? null;
  });
}"""
# Where the chosen "Yes." starts and the text's states, with the caret as |; then where it starts in the end.
EDITS = {
    (5, "Yes. Yes.", "Yes. |Yes. Yes."): 10,
    (5, "Yes. Yes.", "Yes. Yes. Yes.|"): 5,
    (5, "Yes. Yes.", "|Yes."): 0,
    (0, "Yes. Yes.", "|Yes."): None,
    (5, "Yes. Yes.", "Yes. Ys|.", "Yes. Ye|s."): 5,
    (0, "Yes. No.", "|No.", "No. Yes.|"): 4,
    (9, "Yes. No. Yes. So.", "Oh. Yes. No. Yes. So. Ah.|"): 13,
    (0, "Yes. No. Yes.", "No. Yes.|"): None,
}


async def reload(visitor):
    await visitor.page.reload()
    return await visitor.wait()


async def count_translated(visitor):
    """How many sentences were not ready when the page was told of its latest input."""
    return await visitor.page.evaluate("unfinished")


COUNT_UNFINISHED = """
const Original = Worker;
window.Worker = class extends Original {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({ data }) => {
      if (data.event?.type === "layout")
        window.unfinished = data.event.segments.filter((each) => !each.finished).length;
    });
  }
};
"""


async def test_a_file_and_its_translation_last_as_long_as_the_browser_tab_and_no_longer(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        await visitor.context.add_init_script(COUNT_UNFINISHED)
        await visitor.translate(HOUSE)
        await visitor.stop_when("#progress:not([value='0'], [value='1'])")
        await visitor.drop({"talk.srt": SUBTITLES})
        assert await visitor.wait() == "Stopped."
        left = await visitor.find(".sentence[data-ghost]").count()
        await expect(visitor.find("#target-note")).to_have_text(
            f"Unfinished: you stopped it. Not translated yet: {left} of {len(LINES)} sentences."
        )
        assert await visitor.find(".sentence:empty").count() == left, "no half sentence is shown"
        await visitor.button("Copy").click()
        await expect(visitor.status).to_contain_text("Not translated yet")

        assert "ready to download" in await reload(visitor)
        assert 0 < await count_translated(visitor) <= left < len(LINES)
        finished = await visitor.download()
        assert finished[0] == "talk.de.srt"

        await visitor.drop({"other.txt": CAR.encode()})
        assert await visitor.read() == AUTO
        await visitor.button("Clear").click()
        assert (await visitor.read(), await visitor.source.input_value()) == (HAUS, HOUSE)
        await visitor.button("Clear").click()
        for text in (HAUS, AUTO):
            await visitor.button("Undo").click()
            assert await visitor.read() == text
        await visitor.button("Undo").click()
        await visitor.wait()
        assert (await visitor.download(), await count_translated(visitor)) == (finished, 0)

        # A tab that this one opens starts with a copy of its sessionStorage, as a duplicate does.
        twin = Visitor(visitor.context)
        async with visitor.page.expect_popup() as popup:
            await visitor.page.evaluate("void open(location.href)")
        await twin.use(await popup.value)
        assert await twin.download() == finished
        await twin.drop({"other.txt": CAR.encode()})
        assert await twin.read() == AUTO
        await twin.page.close()

        await visitor.page.evaluate(AGE_THE_VAULT)
        await reload(visitor)
        assert (await visitor.download(), await count_translated(visitor)) == (finished, 0)
        await visitor.page.close()
        await visitor.open(site_url)
        assert (await visitor.read(), await visitor.source.input_value()) == ("", "")
        lasting = await visitor.page.evaluate(LASTING)
        assert lasting["owners"] == 1, "those of earlier loads and of the long-closed twin are swept"
        assert not [
            word for word in ("talk.srt", "teacher", "Lehrer", "wonderful") if word in lasting["text"]
        ]


async def test_a_choice_stays_at_its_place_and_output_says_what_it_lacks(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        await visitor.serve_sources()
        assert await visitor.page.evaluate(FOLLOW_EDITS, list(map(list, EDITS))) == list(EDITS.values())
        await visitor.context.unroute_all()
        await visitor.translate(f"{CAR} {CAR}")
        await visitor.find(".sentence").last.click()
        await visitor.wait()
        other = visitor.find("#alternatives [aria-pressed=false]").first
        chosen = await other.text_content()
        await other.click()
        assert await visitor.read() == f"{AUTO} {chosen}"
        expected = f"{HAUS} {AUTO} {chosen} {HAUS}"
        assert await visitor.translate(f"{HOUSE} {CAR} {CAR} {HOUSE}") == expected
        await visitor.unfold("settings")
        await visitor.setting("Strategy").select_option(label="Beam search")
        assert (await visitor.read()).count(chosen) == 1
        await visitor.button("Reset").click()
        await visitor.language.select_option("fr")
        assert chosen not in await visitor.read()
        await visitor.language.select_option("de")

        await visitor.go_to("Summarise")
        field, note = visitor.find("#summarize-input"), visitor.find("#summary-note")
        await field.fill(f"{NEWS} {HOUSE} {CAR}")
        await visitor.button("Summarise").click()
        summary = await visitor.read("#summary")
        await reload(visitor)
        assert (await visitor.read("#summary"), await note.text_content()) == (summary, "")
        assert await visitor.read() == expected
        await field.fill(HOUSE)
        await expect(note).to_contain_text("Out of date")
        await visitor.button("Copy").click()
        await expect(visitor.status).to_contain_text("Out of date")

        await visitor.go_to("Translate")
        await visitor.stop_when("#target .sentence[data-ghost]", button="summarize-run")
        await visitor.source.fill("\n".join(LINES))
        await visitor.wait()
        await expect(visitor.find("#target-note")).to_contain_text("interrupted by the Summarise tab")
        await visitor.button("Continue").click()
        assert (await visitor.wait()).startswith("Translated.")
        await expect(visitor.find("#target-note")).to_be_empty()

        await visitor.source.fill(
            f"{HOUSE} xkcd qwrt zzz plonk the the the of of blah.\n\nqwrt zzz xkcd plonk blah zzz."
        )
        assert (await visitor.wait()).startswith("Translated, except for ")
        await visitor.drop({"page.md": f"{HOUSE}\n\n<div>\n{CAR}\n</div>\n".encode()})
        assert "page.md is translated, except for 1 listed item," in await visitor.wait()
        await expect(visitor.find("#doubts")).to_contain_text("Line 3: Kept untranslated")

        await visitor.drop({"guessed.txt": "The café’s door is “open” – come in.".encode("cp1252")})
        await visitor.wait()
        await expect(visitor.page.get_by_label("Encoding")).to_be_visible()

        # An Undo from before a file was opened does not lose that file, and belongs to its own tab.
        await visitor.button("Close the file").click()
        await visitor.drop({"later.txt": CAR.encode()})
        for name in ("guessed.txt", "later.txt"):
            await visitor.button("Undo").click()
            await expect(visitor.find("#translate-file-card")).to_contain_text(name)
        await expect(visitor.page.get_by_label("Encoding")).to_have_count(0)
        await visitor.go_to("Prompt")
        await expect(visitor.button("Undo")).to_have_count(0)
        await visitor.go_to("Translate")
        await expect(visitor.button("Undo")).to_be_visible()

        await visitor.drop({"old.txt": "The café is big. ".encode() + "The café is big.".encode("cp1252")})
        refusal = await visitor.wait("error")
        assert "choose its encoding" in refusal and "--" not in refusal and "=" not in refusal
        await visitor.page.get_by_label("Encoding").select_option("windows-1252")
        assert "groß" in await visitor.read()

        await visitor.page.evaluate(
            """() => {
              const files = new DataTransfer();
              files.items.add(new File([new Uint8Array(50_000_001)], "huge.txt"));
              document.body.dispatchEvent(new DragEvent("drop", { dataTransfer: files, bubbles: true }));
            }"""
        )
        assert "huge.txt is too large" in await visitor.wait("error")
        await expect(visitor.find("#translate-file-card")).to_contain_text("old.txt")
        await visitor.source.focus()
        await visitor.keyboard.insert_text("word " * 1_000_001)
        await expect(visitor.status).to_contain_text("The text is too large")
        assert await visitor.translate(HOUSE) == HAUS


async def test_a_file_chosen_before_the_first_reload_and_what_an_earlier_release_saved(context, host):
    """The entries are as format 1 has them. This host isolates nothing, so the page reloads itself."""
    saved = {
        "sessionStorage": {"draft:source": HOUSE, "draft:summarize-input": NEWS},
        "localStorage": {
            "language": "fr",
            "settings": {
                "translate": {
                    "values": {"strategy": "constrained", "force_words": "caution"},
                    "summary": "Strategy: Constrained beam search · Required words: caution",
                }
            },
        },
    }
    await context.add_init_script(
        f"""if (!sessionStorage.length) {{
          for (const [area, entries] of Object.entries({json.dumps(saved)}))
            for (const [name, value] of Object.entries(entries))
              window[area].setItem(`inkhorn:/a/b/:${{name}}`, JSON.stringify({{ format: 1, value }}));
          // The person is in the browser's file dialog while the service worker takes over.
          const register = navigator.serviceWorker.register.bind(navigator.serviceWorker);
          const clicked = new Promise((resolve) => addEventListener("click", resolve));
          navigator.serviceWorker.register = async (...given) => {{
            window.waiting = true;
            await clicked;
            return register(...given);
          }};
        }}"""
    )
    page = await context.new_page()
    await page.goto(host.url)
    await page.wait_for_function("() => window.waiting")
    async with page.expect_file_chooser() as dialog:
        await page.locator("#translate").get_by_text("Open a file").click()
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    async with page.expect_navigation():
        await (await dialog.value).set_files(
            {"name": "a.txt", "mimeType": "text/plain", "buffer": b"The door is big."}
        )
    await expect(page.get_by_test_id("target")).to_contain_text("La porte")
    await expect(page.get_by_test_id("source")).to_have_value(HOUSE)
    await expect(page.locator("#summarize-input")).to_have_value(NEWS)
    await expect(page.locator("#settings-summary")).to_have_text("Strategy: Beam search")
    await expect(page.locator("#required-words")).to_contain_text("no longer applied: caution")
    await expect(page.locator("body")).to_have_attribute("data-state", "ready")
    await expect(page.get_by_test_id("target")).not_to_contain_text("caution")
