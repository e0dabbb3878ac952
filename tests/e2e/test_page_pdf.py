"""A PDF in the Translate tab."""

from playwright.async_api import expect

from inkhorn.documents.formats.pdf.document import read_pdf
from tests.support.pdf_files import lines, pdf_file
from tests.support.visitor import visiting

PICTURE = "(id) => document.getElementById(id).toDataURL()"


async def test_a_pdf_is_shown_as_pages_offline_on_its_first_use(browser, host):
    cramped = "58 696 35 13 re S " + lines(60, 700, "Speed")
    async with visiting(browser, host.url) as visitor:
        await visitor.wait_until_stored()
        host.stop()

        await visitor.drop({"letter.pdf": pdf_file(lines(60, 700, "The door is big."), cramped)})
        await expect(visitor.find("#pages-count")).to_have_text("of 2", timeout=120_000)
        await expect(visitor.find("#pages-flaws")).to_contain_text("very small")
        pictures = [await visitor.page.evaluate(PICTURE, f"pages-{id}") for id in ("original", "translation")]
        assert pictures[0] != pictures[1]
        await visitor.button("Next page").click()
        await expect(visitor.find("#pages-number")).to_have_value("2")
        assert await visitor.page.evaluate(PICTURE, "pages-original") != pictures[0]
        name, text = await visitor.download("Save as text")
        assert (name, text.decode().splitlines()[0]) == ("letter.de.txt", "Die Tür ist groß.")
        name, data = await visitor.download()
        assert (name, read_pdf(data).passages[0].text) == ("letter.de.pdf", "Die Tür ist groß.")
