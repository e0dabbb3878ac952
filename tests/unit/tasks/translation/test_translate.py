import asyncio
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from inkhorn.errors import ModelError, OptionError
from inkhorn.model.calibration import Calibration
from inkhorn.tasks.translation.cache import Outcome, SentenceCache
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from inkhorn.tasks.translation.translate import translate
from inkhorn.tasks.warning import SegmentWarning
from tests.support.translating import FunctionModel, backwards, wordy

ROOT = Path(__file__).parents[4]
SOURCE = "We paid 250 euros for the room at {hotel}."


@pytest.mark.parametrize("text", ["", " \n", "---", "42", "https://example.org/a", "😀", "{name}", "1.\n2."])
async def test_text_without_words_comes_back_as_it_came(text):
    model, progress = FunctionModel(), []
    assert await translate(model, text, "de", on_progress=progress.append) == text
    assert model.asked == []
    assert progress[-1].fraction == 1


async def test_layout_is_kept_and_a_repeated_sentence_is_translated_once():
    model, progress = FunctionModel(), []
    text = "Good day.  Good day.\r\n\r\n\t- See {a} now 😀\r\n\t- See {b} now\r\n"
    output = await translate(model, text, "de", on_progress=progress.append)
    assert output == "dooG yad.  dooG yad.\r\n\r\n\t- eeS {a} won 😀\r\n\t- eeS {b} won\r\n"
    assert model.asked == ["Good day.", "See X1 now"]
    assert [(each.loaded, each.total) for each in progress] == [(0, 4), (2, 4), (4, 4)]


async def test_a_sentence_that_is_too_long_is_split_and_all_of_it_used():
    chance, model = random.Random(0), FunctionModel()
    text = " ".join(
        chance.choices(["house", "garden", "with", "another", "window", "bright", "people"], k=2000)
    )
    assert await translate(model, text, "de") == backwards(text)
    assert max(map(len, model.asked)) <= 120


async def test_no_character_of_any_text_is_lost():
    chance = random.Random(2)
    pieces = [
        *'\n\n.,!?"“”()-*>{}<`\t😀ñ\xa0\u0301\U000f0001',
        "\r\n",
        "    ",
        "X1",
        "a.b",
        *[" ", " word", " Mr"] * 6,
    ]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randrange(40)))
        assert await translate(FunctionModel(str), text, "de", on_warning=id) == text
        output = await translate(FunctionModel(backwards), text, "de", on_warning=id)
        assert [output.count(each) for each in "😀ñ{<\U000f0001"] == [
            text.count(each) for each in "😀ñ{<\U000f0001"
        ]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("The staff at X1 were 250 times very friendly.", "source language"),
        ("Wir zahlten 250 Euro für das Zimmer im Hotel.", "placeholder"),
        ("Wir X1 250 ja ja ja ja ja ja ja ja ja ja ja.", "repeated itself"),
        ("X1 250 Ja", "oddly short"),
        (("Der Hund bellt 250 Mal vor dem alten X1.", -2.5), "unsure"),
    ],
)
async def test_a_made_up_translation_gives_the_source_and_a_warning(answer, reason):
    found = []
    assert await translate(
        FunctionModel(lambda _: answer), f"\n\n{SOURCE}", "de", on_warning=found.append
    ) == (f"\n\n{SOURCE}")
    [warning] = found
    assert warning.line == 3
    assert reason in warning.reason


async def test_a_lost_number_is_doubtful_and_goes_to_python_warnings():
    model = FunctionModel(lambda _: "Wir zahlten viele Euro für das Zimmer im X1.")
    with pytest.warns(SegmentWarning, match="Line 1: .*250"):
        assert await translate(model, SOURCE, "de") == "Wir zahlten viele Euro für das Zimmer im {hotel}."


async def test_a_failed_sentence_is_tried_again_in_quotation_marks():
    def answer(sentence):
        return "„Das Zimmer war kalt“." if sentence.startswith("“") else "The staff were very friendly."

    found = []
    output = await translate(FunctionModel(answer), "The room was cold.", "de", on_warning=found.append)
    assert (output, found) == ("Das Zimmer war kalt.", [])


async def test_warnings_name_the_line_on_which_a_wrapped_sentence_starts():
    found = []
    model = FunctionModel(lambda sentence: "" if "bad" in sentence else backwards(sentence))
    await translate(model, "A good one that\nends here. And a bad\none here.", "de", on_warning=found.append)
    assert [warning.line for warning in found] == [2]


async def test_a_stopped_call_goes_on_where_it_was_and_a_finished_one_keeps_nothing():
    model, text = FunctionModel(), "First one. Second one. Third one."
    task = asyncio.ensure_future(
        translate(model, text, "de", on_progress=lambda progress: progress.loaded == 2 and task.cancel())
    )
    with pytest.raises(asyncio.CancelledError):
        await task
    assert await translate(model, text, "de") == backwards(text)
    assert len(model.asked) == 3
    await translate(model, text, "de")
    assert len(model.asked) == 6


async def test_stopping_from_on_token_keeps_the_rest_and_says_so():
    found = []
    output = await translate(
        FunctionModel(),
        "First one.\nSecond one.",
        "de",
        on_token=lambda chunk: chunk.index == 0,
        on_warning=found.append,
    )
    assert output == "tsriF eno.\nSecond one."
    assert [warning.line for warning in found] == [2]


async def test_a_growing_sentence_has_its_earlier_translations_as_drafts_the_closest_first():
    model = FunctionModel()
    translator = IncrementalTranslator(model)
    for text in ("Snow fell", "We are", "We are going", "We are going home"):
        await translator.run(await translator.prepare(text), "de")
    assert model.drafts[-1] == "eW era gniog" + "eW era"


async def test_only_an_edited_sentence_is_translated_again_with_its_old_translation_as_a_draft():
    model = FunctionModel()
    translator = IncrementalTranslator(model)
    for text in ("Good day. We are going", "Good day. We are going home"):
        await translator.run(await translator.prepare(text), "de")
    assert model.asked == ["Good day.", "We are going", "We are going home"]
    assert model.drafts == ["", "", "eW era gniog"]
    await translator.run(await translator.prepare("Good day."), "fr")
    await translator.run(await translator.prepare("Good day."), "fr", num_beams=2)
    assert model.asked[3:] == ["Good day."] * 2


async def test_the_live_view_grows_into_the_output():
    translator = IncrementalTranslator(FunctionModel(wordy))
    job = await translator.prepare("Notes\n\n- Something longer runs\n  over lines. 42\n")
    shown, views = {}, []

    def on_update(segments):
        shown.update({segment.index: segment.before + segment.text for segment in segments})
        views.append("".join(shown.values()) + job.tail)

    await translator.run(job, "de", on_update=on_update)
    assert views[0] == "\n\n-  42\n"
    assert "setoN\n\n- gnihtemoS 42\n" in views
    assert views[-1] == job.text() == job.data().decode()


def test_the_cache_forgets_what_has_gone_unused_for_longest():
    cache = SentenceCache(capacity=2)
    cache.keep("de", "a", Outcome("A"))
    cache.keep("de", "b", Outcome("B"))
    cache.recall("de", "a")
    cache.keep("de", "c", Outcome("C"))
    assert [bool(cache.recall("de", each)) for each in "abc"] == [True, False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"to": "es"}, "de, fr"),
        ({}, "which language"),
        ({"to": "de", "num_beam": 2}, "num_beams"),
        ({"to": "de", "num_beams": 2, "num_return_sequences": 2}, "one translation"),
    ],
)
async def test_what_cannot_work_is_refused_even_for_an_empty_text(arguments, message):
    with pytest.raises(OptionError, match=message):
        await translate(FunctionModel(), "", **arguments)


async def test_the_languages_come_from_the_model():
    assert await translate(FunctionModel(targets=["es"]), "Good day.") == "dooG yad."
    with pytest.raises(ModelError, match="does not translate"):
        await translate(FunctionModel(targets=[]), "Good day.", "de")


async def test_the_thresholds_come_from_the_model():
    model, found = FunctionModel(lambda sentence: (backwards(sentence), -0.5)), []
    assert await translate(model, "Good day.", "de", on_warning=found.append) == "dooG yad."
    model.manifest.tasks = replace(model.manifest.tasks, calibration=Calibration(least_confidence=-0.05))
    assert await translate(model, "Good day.", "de", on_warning=found.append) == "Good day."
    assert [warning.reason for warning in found] == ["Kept untranslated: the model is unsure of it."]


async def test_terminal_colours_stay_around_their_words():
    assert (
        await translate(FunctionModel(), "\x1b[32mAll good\x1b[0m now", "de") == "\x1b[32mllA doog\x1b[0m won"
    )


async def test_the_top_of_a_long_text_that_is_watched_goes_first():
    model, sizes = FunctionModel(), []
    generate_batch = model.generate_batch
    model.generate_batch = lambda prompts, **rest: (
        sizes.append(len(prompts)) or generate_batch(prompts, **rest)
    )
    text = "\n\n".join(f"Boat number {number} is back." for number in range(300))
    translator = IncrementalTranslator(model)
    job = await translator.prepare(text)
    await translator.run(job, "de", on_update=id)
    assert (job.text(), sizes) == (backwards(text), [24, 256, 20])


def test_translating_plain_text_imports_no_reader_and_no_abbreviations():
    code = """
import asyncio, sys, inkhorn
from tests.support.translating import FunctionModel
asyncio.run(inkhorn.translate(FunctionModel(), "We are here. They are not.", "de"))
print(*sys.modules)
"""
    imported = set(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split())
    assert "inkhorn.tasks.translation.translate" in imported
    assert not imported & {"sentencex", "inkhorn.documents.formats.table", "inkhorn.documents.text.placement"}


@pytest.mark.parametrize(
    ("text", "asked", "expected"),
    [
        ("good morning😀 see you", "good morning X1 see you", "doog gninrom😀 ees uoy"),
        ("thanks❤️see you 👍🏽soon", "thanks X1 see you X2 soon", "sknaht❤️ees uoy 👍🏽noos"),
        ("a well\u2011known fact", "a well-known fact", "a llew-nwonk tcaf"),
    ],
)
async def test_a_word_that_touches_an_emoji_or_a_special_hyphen_is_translated(text, asked, expected):
    model = FunctionModel()
    assert await translate(model, text, "de") == expected
    assert model.asked == [asked]


async def test_max_prompt_tokens_splits_sentences_and_refuses_only_a_limit_with_no_room():
    model, text = FunctionModel(), "These words come first, and those words follow them."
    assert await translate(model, text, "de", max_prompt_tokens=40) == backwards(text)
    assert model.asked == ["These words come first,", "and those words follow them."]
    with pytest.raises(OptionError, match="needs prompts of 12 tokens; the limit is 5"):
        await translate(model, text, "de", max_prompt_tokens=5)


@pytest.mark.parametrize(
    ("text", "answer", "reason"),
    [
        ("We paid 30 today.", "Wir zahlten heute 30 EUR.", "has euros"),
        ("We paid 30 today.", "Wir zahlten heute 30 $.", "has dollars"),
        ("It is -$42 on 2025-03-07.", "Es sind 42 Dollar am 2025-03-07.", "minus sign"),
        ("The balance is -$42.", "Der Saldo beträgt minus 42 USD.", None),
        ("We paid 30 pounds in all.", "Wir zahlten in Europa 30 Pfund.", None),
        ("We paid 30 -40 euros.", "Wir zahlten 30 bis 40 €.", None),
    ],
)
async def test_an_amount_that_changes_its_currency_or_its_sign_is_doubtful(text, answer, reason):
    found = []
    output = await translate(FunctionModel(lambda _: answer), text, "de", on_warning=found.append)
    assert output == answer
    assert [reason in warning.reason for warning in found] == ([True] if reason else [])


async def test_stressed_words_keep_their_marks_which_the_model_does_not_see():
    model, text = FunctionModel(), "It is **very** good to _read_ it, but 2 * 3 is `not *this* one`."
    output = await translate(model, text, "de")
    assert output == "tI si **yrev** doog ot _daer_ ti, tub 2 * 3 si `not *this* one`."
    assert "It is very good to read it, but 2 * 3 is X1." in model.asked
