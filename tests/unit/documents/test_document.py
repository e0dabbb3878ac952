import pytest

from inkhorn import summarize
from inkhorn.documents.document import Omission, TextDocument
from inkhorn.tasks.translation.translate import translate_file
from tests.support.scripted_model import scripted_model
from tests.support.translating import FunctionModel


@pytest.fixture(autouse=True)
def _omit_line_two(monkeypatch):
    monkeypatch.setattr(TextDocument, "omissions", [Omission(2, "pictures are not read.")])


async def test_a_translation_warns_of_what_the_reader_left_out():
    warnings = []
    await translate_file(FunctionModel(), b"Some words.", "a.txt", "de", on_warning=warnings.append)
    assert list(map(str, warnings)) == ["Line 2: Kept untranslated: pictures are not read."]


async def test_a_summary_warns_of_what_the_reader_left_out():
    model, warnings = await scripted_model("t5", lambda _: "Words.", summarize="summarize: "), []
    await summarize(model, b"Some words.", name="a.txt", on_warning=warnings.append)
    assert list(map(str, warnings)) == ["Line 2: Left out of the summary: pictures are not read."]
