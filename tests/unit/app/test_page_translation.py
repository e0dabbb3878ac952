"""What the Translate tab's Python hands to the page, and takes back from it in a new engine."""

import json
from contextlib import asynccontextmanager

import pytest

from inkhorn.app.page import journal, phrasebooks, request, sentence, translation
from inkhorn.app.page.files import offering_encodings
from inkhorn.errors import DocumentError, EncodingError, OptionError
from inkhorn.tasks.translation.cache import Outcome
from tests.support.translating import FunctionModel, backwards


@pytest.fixture
def new_engine(monkeypatch):
    """Forgets all that Python knew, and gives the model that it uses from then on."""

    def start(answer=backwards):
        model = FunctionModel(answer)

        @asynccontextmanager
        async def using_all(sources, on_progress):
            yield [model]

        monkeypatch.setattr(request, "using_all", using_all)
        journal.caches.clear()
        return model

    return start


async def translate(to="de", **arguments):
    """The translation, and the journal's new lines."""
    events = []
    await translation.translate(events.append, ["model"], 1, "en", to, {}, **arguments)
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


async def test_a_new_term_translates_only_the_sentences_that_have_it(new_engine):
    model = new_engine(lambda text: backwards(text).replace("lemmiH", "Himmel"))
    await translate(text="Good day. Blue sky.")
    model.asked.clear()
    text, _ = await translate(text="Good day. Blue sky.", glossary='[["sky", "Himmel"]]')
    assert (text, model.asked) == ("dooG yad. eulB Himmel.", ["Blue Himmel."])


async def test_a_correction_goes_to_each_copy_of_its_sentence_but_one_that_has_a_choice(new_engine):
    new_engine()
    record = json.dumps(["It's day.", Outcome("Servus.")._asdict()])
    request = {
        "text": "It's day. It's day. It's day.",
        "choices": [{"offset": 10, "source": "It's day.", "record": record}],
    }
    await translate(**request)
    new_engine()  # The model was released meanwhile.
    answer = await sentence.correct(
        print, 1, 0, " Es ist\nTag. ", '[["It’s day.", "Alt."], ["No.", "Nein."]]'
    )
    assert [each["text"] for each in answer["segments"]] == ["Es ist Tag.", "Servus.", "Es ist Tag."]
    assert answer["change"] == {"add": [("It's day.", "Es ist Tag.")], "remove": ["It’s day."]}
    corrections = json.dumps(answer["change"]["add"])
    assert (await translate(**request, corrections=corrections))[0] == "Es ist Tag. Servus. Es ist Tag."


async def test_aligned_words_are_counted_as_javascript_counts(new_engine):
    new_engine()
    await translate(text="Go 😀 12.")
    assert {"source": [6, 8], "text": [6, 8]} in await sentence.align(print, 1, 0)


@pytest.mark.parametrize(
    ("book", "name"), [("glossary", "a.csv"), ("corrections", "a.csv"), ("corrections", "a.tmx")]
)
async def test_what_is_exported_is_imported_as_it_was(book, name):
    entries = [("a, b", '=1 "c"'), ("Tür", "<d>")]
    data = await phrasebooks.write(print, book, "en>de", json.dumps(entries), name)
    assert (await phrasebooks.read(print, book, "en>de", "[]", name, data))["add"] == entries


async def test_a_row_that_a_file_still_marks_does_not_become_a_correction():
    data = b"source,translation,level\nYes.,Ja.,ok\nNo.,Doch.,doubtful\n"
    change = await phrasebooks.read(print, "corrections", "en>de", "[]", "a.csv", data)
    assert (change["add"], change["marked"]) == ([("Yes.", "Ja.")], 1)


async def test_a_bad_term_and_an_empty_file_are_refused():
    with pytest.raises(OptionError, match="This term has no letter or digit"):
        await phrasebooks.check_term(print, "?!", "Was")
    with pytest.raises(DocumentError, match=r"a\.csv has no entries"):
        await phrasebooks.read(print, "glossary", "en>de", "[]", "a.csv", b"source,translation\n")


def test_an_unsure_encoding_names_no_flag_and_no_argument():
    with pytest.raises(EncodingError) as caught, offering_encodings():
        raise EncodingError("Line 3 is damaged. Name the encoding with encoding= or --encoding.")
    assert str(caught.value) == "Line 3 is damaged. You can choose its encoding under its name."
