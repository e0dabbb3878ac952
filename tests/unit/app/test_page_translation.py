"""What the Translate tab's Python hands to the page, and takes back from it in a new engine."""

import json
from contextlib import asynccontextmanager

import pytest

from inkhorn.app.page import journal, request, translation
from inkhorn.app.page.files import offering_encodings
from inkhorn.errors import EncodingError
from inkhorn.tasks.translation.cache import Outcome
from tests.support.translating import FunctionModel, backwards


@pytest.fixture
def new_engine(monkeypatch):
    """Forgets all that Python knew, and gives the model that it uses from then on."""

    def start(answer=backwards):
        model = FunctionModel(answer)

        @asynccontextmanager
        async def using(source, on_progress):
            yield model

        monkeypatch.setattr(request, "using", using)
        journal.caches.clear()
        return model

    return start


async def translate(to="de", **arguments):
    """The translation, and the journal's new lines."""
    events = []
    await translation.translate(events.append, "model", 1, to, {}, **arguments)
    shown = {each["index"]: each for event in events for each in event.get("segments", ())}
    text = "".join(each["before"] + each["text"] for each in shown.values())
    return text, "".join(event.get("lines", "") for event in events)


async def test_a_new_engine_that_is_told_the_journal_translates_only_what_is_new(new_engine):
    source = "See [the old house](https://example.org) now.\n\nThe room was cold."

    def answer(sentence):
        return "" if sentence == "The room was cold." else backwards(sentence)  # so that it is tried again

    new_engine(answer)
    before, lines = await translate(name="a.md", data=source.encode())
    model = new_engine(answer)
    await journal.restore(print, lines)
    after, lines = await translate(name="a.md", data=f"{source} Good day.".encode())
    assert after == f"{before} dooG yad."
    assert (model.asked, len(lines.splitlines())) == (["Good day."], 1)
    assert (await translate("fr", text="Good day."))[1], "another language is translated anew"


async def test_a_choice_applies_only_where_its_offset_and_its_sentence_agree(new_engine):
    new_engine()
    record = json.dumps(["Good day.", Outcome("Servus.")._asdict()])
    text = "😀\n\nGood day. Good day. Good sky."
    choices = [{"offset": offset, "source": "Good day.", "record": record} for offset in (14, 24)]
    assert (await translate(text=text, choices=choices))[0] == "😀\n\ndooG yad. Servus. dooG yks."


def test_an_unsure_encoding_names_no_flag_and_no_argument():
    with pytest.raises(EncodingError) as caught, offering_encodings():
        raise EncodingError("Line 3 is damaged. Name the encoding with encoding= or --encoding.")
    assert str(caught.value) == "Line 3 is damaged. You can choose its encoding under its name."
