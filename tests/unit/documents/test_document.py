from inkhorn import summarize
from inkhorn.tasks.translation.translate import translate_file
from tests.support.scripted_model import scripted_model
from tests.support.translating import FunctionModel

FILE = b"Some words.\n![a red house](house.png)"


async def test_a_translation_warns_of_what_the_reader_left_out():
    warnings = []
    await translate_file(FunctionModel(), FILE, "a.md", "de", on_warning=warnings.append)
    assert list(map(str, warnings)) == ["Line 2: Kept untranslated: an image's description."]


async def test_a_summary_warns_of_what_the_reader_left_out():
    model, warnings = await scripted_model("t5", lambda _: "Words.", summarize="summarize: "), []
    await summarize(model, FILE, name="a.md", on_warning=warnings.append)
    assert list(map(str, warnings)) == ["Line 2: Left out of the summary: an image's description."]
