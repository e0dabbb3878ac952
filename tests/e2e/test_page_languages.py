"""The Translate tab's languages. The models write nonsense, so this looks at the route and not the words."""

import re

import pytest
from playwright.async_api import expect

from inkhorn.convert import convert
from inkhorn.site import build_site
from tests.support.hosts import hosting
from tests.support.tiny_checkpoints import write_checkpoint
from tests.support.visitor import visiting

GERMAN = "Ich habe einen langen Brief von meiner Mutter"


def write_pair(folder, source, to):
    checkpoint = write_checkpoint("marian", folder / "checkpoints" / f"opus-mt-{source}-{to}")
    vocab = checkpoint / "vocab.json"
    vocab.write_text(vocab.read_text().replace(">>de<<", "de>").replace(">>fr<<", "fr>"))
    convert(str(checkpoint), folder / checkpoint.name, "fp32")
    return str(folder / checkpoint.name)


@pytest.fixture
def host(tmp_path, tiny_models):
    models = [tiny_models[0], write_pair(tmp_path, "de", "en"), write_pair(tmp_path, "en", "ar")]
    with hosting(build_site(tmp_path / "site", models)) as host:
        yield host


async def test_a_language_is_detected_overridden_and_swapped_and_no_download_comes_unannounced(browser, host):
    def fetched():
        return {path.split("/")[2] for path in host.gets("/models/")}

    async with visiting(browser, host.url) as visitor:
        origin, agree, swap = map(visitor.page.get_by_test_id, ("source-language", "agree", "swap"))

        async def languages(state="ready"):
            await visitor.wait(state)
            return await visitor.page.get_attribute(
                "body", "data-source"
            ), await visitor.language.input_value()

        await visitor.wait_until_stored()
        assert (await origin.input_value(), await languages()) == ("auto", ("en", "de"))
        await expect(visitor.language.locator("[value=ar]")).to_have_text(re.compile(r"\d MB download"))

        await visitor.source.fill(GERMAN)
        assert await languages() == ("de", "en")
        await expect(origin.locator(":checked")).to_have_text("German (detected)")
        await expect(agree).to_have_text(re.compile(r"Download [\d.]+ MB"))
        assert len(fetched()) == 1
        await agree.click()
        assert (await languages(), len(fetched())) == (("de", "en"), 2)

        await visitor.language.select_option("ar")
        assert (await languages(), len(fetched())) == (("de", "ar"), 3)
        await expect(visitor.find("#route")).to_contain_text("through English")
        await expect(visitor.target).to_have_attribute("dir", "rtl")

        await visitor.wait_until_stored()
        host.stop()
        await visitor.shown("status")
        for text in (f"{GERMAN}.", "Ja", "Hotel"):
            await visitor.source.fill(text)
            assert await languages() == ("de", "ar")
            await expect(visitor.target.locator("[data-level]")).to_have_count(1)
        assert not any("oading" in line for line in await visitor.shown("status"))

        await visitor.source.fill("今天天气很好，我们去公园散步吧。")
        assert await languages("error") == ("zh", "ar")
        await expect(visitor.status).to_contain_text("no model that translates Chinese into Arabic")

        await visitor.source.fill("Inkhorn هو برنامج للترجمة يعمل دون اتصال بالإنترنت.")
        assert await languages() == ("ar", "ar")
        await expect(visitor.source).to_have_css("direction", "rtl")
        await expect(visitor.source).not_to_have_css("unicode-bidi", "plaintext")

        await origin.select_option("en")
        await visitor.language.select_option("de")
        await visitor.translate("Yes")
        await swap.click()
        assert (await languages(), await origin.input_value()) == (("de", "en"), "de")
        await visitor.button("Undo").click()
        assert (await languages(), await visitor.source.input_value()) == (("en", "de"), "Yes")
