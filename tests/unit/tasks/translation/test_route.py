"""A route of two legs: German, through English, into French."""

import re

import pytest

from inkhorn import Translator
from inkhorn.tasks.translation.alignment import word_pairs
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from tests.support.translating import FunctionModel

WORDS = [
    ("das", "the", "le"),
    ("haus", "house", "logis"),
    ("hat", "has", "compte"),
    ("fenster", "windows", "vitres"),
    ("viele", "many", "maintes"),
    ("dach", "roof", "toit"),
    ("von", "of", "chez"),
]


def word_for_word(column):
    table = {row[column]: row[column + 1] for row in WORDS}
    return lambda text: re.sub(r"[^\W\d]+", lambda word: table.get(word[0].lower(), word[0]), text)


to_english, to_french = word_for_word(0), word_for_word(1)


def legs(first=to_english, second=to_french):
    return [FunctionModel(first, ["en"], "de", "de-en"), FunctionModel(second, ["fr"], "en", "en-fr")]


async def translate(text, models=None, **given):
    return await Translator(models or legs()).translate(text, "fr", source="de", on_warning=id, **given)


async def test_two_models_meet_in_english_unless_one_goes_the_whole_way():
    result = await translate("Das Haus hat 12 Fenster.", legs()[::-1])
    assert (result.text, result.source, result.models) == (
        "le logis compte 12 vitres.",
        "de",
        ["de-en", "en-fr"],
    )
    direct = FunctionModel(lambda text: to_french(to_english(text)), ["fr"], "de", "de-fr")
    assert (await translate("Das Haus hat 12 Fenster.", [*legs(), direct])).models == ["de-fr"]


@pytest.mark.parametrize("losing", [0, 1])
async def test_a_sentence_has_the_worse_level_and_the_reasons_of_both_legs(losing):
    def faulty(leg, answer):
        if leg == losing:
            return lambda text: re.sub(r"250|X\d", "", answer(text))
        return lambda text: (answer(text), -0.6)

    [segment] = (
        await translate("Das Haus hat 250 Fenster.", legs(faulty(0, to_english), faulty(1, to_french)))
    ).segments
    assert segment.level == "doubtful"
    assert "250" in segment.reasons[0] and "hesitated" in segment.reasons[-1]
    assert segment.reasons[-losing].startswith("On the way into English")


@pytest.mark.parametrize("models", [legs(first=lambda text: ""), legs(second=lambda text: "")])
async def test_a_sentence_that_either_leg_fails_stays_in_the_source_language(models):
    result = await translate("Das Haus hat viele Fenster.", models)
    assert (result.text, result.segments[0].level) == ("Das Haus hat viele Fenster.", "kept")


async def test_terms_and_corrections_go_from_the_source_to_the_last_language():
    result = await translate(
        "Das Haus hat viele Fenster.\n\nHaus\n\nDas Dach von Anna.",
        glossary={"Haus": "Manoir"},
        memory={"Das Dach von Anna.": "Son toit."},
    )
    assert result.text.lower() == "le manoir compte maintes vitres.\n\nmanoir\n\nson toit."
    assert [each.level for each in result.segments] == ["ok"] * 3


async def test_markup_links_and_letters_that_the_second_model_lacks_come_through():
    models = legs(first=lambda text: to_english(text).replace("Nunez", "Núñez"))
    data = b"Das Haus von Nunez hat **viele** Fenster: https://a.org/haus\n"
    result = await Translator(models).translate_file(data, "a.md", "fr", source="de", on_warning=id)
    assert result.data.decode() == "le logis chez Núñez compte **maintes** vitres: https://a.org/haus\n"


async def test_a_stand_in_that_a_model_drops_is_tried_as_an_address():
    models = legs(first=lambda text: re.sub(r" ?(X\d|\[\d\])", "", to_english(text)))
    result = await translate("Das Haus von anna@example.org hat viele Fenster.", models)
    assert result.text == "le logis chez anna@example.org compte maintes vitres."


async def test_progress_shows_before_the_first_model_has_read_all_of_a_long_text():
    (first, second), read = legs(), set()

    def on_progress(progress):
        if progress.loaded:
            read.add(len(first.asked))

    text = " ".join(f"Das Haus hat {count} Fenster." for count in range(100, 160))
    await translate(text, [first, second], on_progress=on_progress)
    assert min(read) < 20 and max(read) == 60


async def test_accents_that_a_model_lacks_are_folded_and_a_name_gets_them_back():
    model = FunctionModel(lambda text: text.replace("El pais de", "The country of"), ["en"], "es")
    result = await Translator(model).translate("El país de Núñez.", "en", source="es")
    assert (model.asked, result.text) == (["El pais de Nunez."], "The country of Núñez.")


async def test_an_edit_is_drafted_on_both_legs_and_words_align_across_them():
    first, second = legs()
    translator = IncrementalTranslator([first, second])
    for text in ("Das Haus hat", "Das Haus hat viele Fenster"):
        await translator.run(bitext := await translator.prepare(text), "fr")
    assert (first.drafts[-1], second.drafts[-1]) == ("the house has", "le logis compte")
    [segment] = bitext.segments
    pairs = [
        (segment.source[slice(*a)], segment.text[slice(*b)]) for a, b in await word_pairs(bitext, segment)
    ]
    assert {("Haus", "logis"), ("Fenster", "vitres")} <= set(pairs)
