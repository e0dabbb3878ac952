"""Checking a translation: marks, counterparts, corrections and the glossary."""

import re

from playwright.async_api import expect

from tests.e2e.test_page_access import AXE, check_access
from tests.support.translating import paragraph, part_of, run, word_file
from tests.support.visitor import Visitor, revisiting

HOUSE = "The house has a garden."
LEASE = [
    "The tenant pays the deposit before moving in.",
    "Subletting is void ab initio, save as hereinafter provided.",
    "The landlord returns the deposit within a month.",
    "The lessee covenants to yield up the demised premises broom clean.",
    "Fair wear and tear excepted.",
]
FIRST, SECOND = "Das ist die erste Korrektur <1> & mehr.", "=Das ist die zweite Korrektur."

MIDDLE_OF = """(pane, word) => {
  const texts = document.createTreeWalker(pane, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && !texts.currentNode.data.includes(word));
  const range = new Range(), start = texts.currentNode.data.indexOf(word);
  range.setStart(texts.currentNode, start);
  range.setEnd(texts.currentNode, start + word.length);
  pane.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = range.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
LIT = """(words) => {
  const lit = new Set([...(CSS.highlights.get("counterpart") ?? [])].map(String));
  return [...lit].sort().join() === words.sort().join();
}"""
FILL_STORAGE = """() => {
  for (let size = 2 ** 22; size >= 1; size /= 2)
    try { localStorage.setItem(`ballast ${size}`, "x".repeat(size)); } catch {}
}"""


async def middle_of(visitor, pane, word):
    return await visitor.find(pane).evaluate(MIDDLE_OF, word)


async def point_at(visitor, pane, word, counterpart):
    await visitor.page.mouse.move(0, 0)
    await visitor.page.wait_for_function(LIT, arg=[])
    await visitor.page.mouse.move(*await middle_of(visitor, pane, word))
    await visitor.page.wait_for_function(LIT, arg=[word, counterpart])


async def import_terms(visitor, content):
    file = {"name": "terms.csv", "mimeType": "text/csv", "buffer": content.encode()}
    await visitor.find("#glossary-import").set_input_files(file)


async def test_a_lease_is_checked_corrected_and_downloaded_with_all_of_it(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        keys, find = visitor.keyboard, visitor.find
        await expect(find("#review")).to_contain_text("A small model makes mistakes")
        garden = paragraph(run("The house has a "), run("garden", "<w:b/>"), run("."))
        await visitor.drop(
            {"lease.docx": word_file("".join(paragraph(run(each)) for each in LEASE) + garden)}
        )
        status = await visitor.wait()
        levels = await find(".sentence").evaluate_all("(all) => all.map((each) => each.dataset.level)")
        assert len(levels) == len(LEASE) + 1 and {*levels} <= {"ok", "unsure", "doubtful", "kept"}
        marked = [source for source, level in zip([*LEASE, HOUSE], levels, strict=True) if level != "ok"]
        assert len(marked) >= 2 and f"check {len(marked)} marked sentences" in status
        await expect(find("#marks-count")).to_have_text(f"{len(marked)} to check")
        await point_at(visitor, "#target", "Garten", "garden")
        await point_at(visitor, "#source-prose", "house", "Haus")

        for source in [*marked, marked[0]]:
            await visitor.button("Next marked sentence").click()
            await expect(find("#inspector-source")).to_have_text(source)
            await expect(find("#inspector-verdict")).to_have_text(re.compile(r"\w\. \w.+\.$"))
        await keys.press("Shift+F8")
        await expect(find("#inspector-source")).to_have_text(marked[-1])

        await keys.press("Enter")
        await keys.press("ControlOrMeta+a")
        await keys.press("Delete")
        await keys.press("Enter")
        await expect(find("#edit-problem")).to_contain_text("cannot be empty")
        await keys.insert_text(FIRST)
        await keys.press("Enter")
        assert "Sentence corrected. It is kept on this device." in await visitor.wait()
        await keys.press("Shift+F8")
        await visitor.button("Correct").click()
        await keys.press("ControlOrMeta+a")
        await keys.insert_text(SECOND)

        await visitor.page.reload()
        await visitor.wait()
        await expect(visitor.page.get_by_role("textbox", name="Your correction")).to_have_text(SECOND)
        await keys.press("Escape")
        await expect(visitor.target).not_to_contain_text(SECOND)
        await visitor.button("Undo").click()
        await visitor.button("Save").click()
        await visitor.wait()
        await expect(find(".sentence.corrected[data-level=ok]")).to_have_text([SECOND, FIRST])

        await visitor.page.mouse.click(*await middle_of(visitor, "#source-prose", "garden"))
        term, translation = await find("#inspector-term input").all()
        await expect(translation).to_have_value("Garten")
        await expect(term).to_have_value("garden")
        await translation.fill("Hof")
        await keys.press("Enter")
        await expect(visitor.target).to_contain_text("Hof")
        await visitor.wait()
        name, data = await visitor.download()
        assert name == "lease.de.docx" and run("Hof", "<w:b/>") in part_of(data)
        assert run("Das ist die erste Korrektur &lt;1&gt; &amp; mehr.") in part_of(data)
        assert run(SECOND) in part_of(data) and "Garten" not in part_of(data)

        await visitor.unfold("glossary")
        await visitor.unfold("corrections")
        await import_terms(visitor, "rent,Miete\nlease,\n")
        await expect(find("#glossary-problem")).to_contain_text("Row 2")
        await keys.press("F2")
        await visitor.page.evaluate(AXE.read_text(encoding="utf-8"))
        await check_access(visitor, "checking")
        await visitor.button("Cancel").click()
        await visitor.page.set_viewport_size({"width": 1280, "height": 800})

        other = Visitor(visitor.context)
        await other.open(site_url)
        assert (await other.translate(f"{marked[-1]} {HOUSE}")).startswith(FIRST)
        await other.find("#source").hover()
        await point_at(other, "#source-copy", "garden", "Hof")
        await other.unfold("glossary")
        await import_terms(other, "English;German\nhouse;Gebäude\n")
        await expect(visitor.target).to_contain_text("Gebäude")
        await other.page.close()

        await visitor.button("Edit “garden”").click()
        await keys.insert_text("Park")
        await keys.press("Enter")
        await expect(visitor.target).to_contain_text("Park")
        await visitor.button("Delete “house”").click()
        assert "Gebäude" not in await visitor.read()
        await visitor.button("Undo").last.click()
        assert "Gebäude" in await visitor.read()
        await visitor.unfold("corrections")
        name, data = await visitor.download("Export CSV")
        assert name == "glossary.en-de.csv"
        assert data.decode("utf-8-sig").split() == ["source,translation", "garden,Park", "house,Gebäude"]
        await visitor.unfold("glossary")
        await visitor.unfold("corrections")
        assert f"'{SECOND}" in (await visitor.download("Export CSV"))[1].decode()
        await find(".sentence.corrected").last.click()
        await visitor.button("Delete the correction").click()
        assert FIRST not in await visitor.read()

        await visitor.language.select_option("fr")
        assert not re.search("Park|Korrektur", await visitor.read())
        await visitor.page.evaluate(FILL_STORAGE)
        await find(".sentence").first.click()
        await find(".sentence").first.click()
        await keys.insert_text("Voilà")
        assert "Voilà" in part_of((await visitor.download())[1]), "going elsewhere saves an edit"
        await expect(find("#notices")).to_contain_text("storage is full")
        await expect(find("#corrections-summary")).to_have_text(
            "English to French · 1 correction · not saved"
        )
