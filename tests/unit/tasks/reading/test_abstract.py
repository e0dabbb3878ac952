import asyncio
import random
import re
from functools import partial

import pytest

import inkhorn
from inkhorn import DocumentError, ModelError, OptionError
from inkhorn.tasks.reading.outline import read_outline
from inkhorn.tasks.reading.postprocess import RepeatFilter, Truecaser
from inkhorn.tasks.reading.preprocess import split_into_chunks
from inkhorn.tasks.reading.support import Support
from tests.support.scripted_model import scripted_model

summarize = partial(inkhorn.summarize, style="abstract")
pytestmark = pytest.mark.filterwarnings("ignore:Check “")

TEXT = "The harbour opened again on Monday after the storm. Boats went out at dawn and came back full."


def span_of_items(prompt):
    numbers = re.findall(r"item (\d+)", prompt)
    return f"It goes from item {numbers[0]} to item {numbers[-1]}."


def items(count):
    return " ".join(f"The next thing in the box is item {number}." for number in range(count))


async def t5(answer, context=512):
    return await scripted_model("t5", answer, context=context, summarize="summarize: ")


@pytest.mark.parametrize("chat", [False, True])
async def test_all_of_a_long_text_counts_and_only_the_final_summary_streams(chat):
    model = await (
        scripted_model("smollm2", span_of_items, context=200, chat=True) if chat else t5(span_of_items, 100)
    )
    fractions, chunks = [], []
    summary = await summarize(
        model, items(150), on_progress=lambda now: fractions.append(now.fraction), on_token=chunks.append
    )
    assert summary == "".join(chunk.text for chunk in chunks) == "It goes from item 0 to item 149."
    read = " ".join(map(model.tokenizer.decode, model.prompts))
    assert sorted(map(int, re.findall(r"is item (\d+)", read))) == list(range(150))
    assert fractions == sorted(fractions)
    assert fractions[-2] < fractions[-1] == 1


async def test_starting_again_after_a_stop_goes_on_from_there():
    model = await t5(span_of_items, 100)
    task = asyncio.create_task(
        summarize(model, items(100), on_progress=lambda now: now.loaded and task.cancel())
    )
    with pytest.raises(asyncio.CancelledError):
        await task
    finished, asked, generate_batch = model.prompts[:4], [], model.generate_batch
    model.generate_batch = lambda prompts, **options: (
        asked.extend(prompts) or generate_batch(prompts, **options)
    )
    assert await summarize(model, items(100)) == "It goes from item 0 to item 99."
    assert asked
    assert not set(finished) & set(map(tuple, asked))


async def test_a_chunk_that_the_model_says_nothing_about_still_counts():
    model = await t5(lambda prompt: "" if "item 4." in prompt else "More.", 100)
    await summarize(model, items(30))
    assert "item 0." in model.tokenizer.decode(model.prompts[-1])


@pytest.mark.parametrize("text", ["", " \n", "42", "Good morning.", "1 2 3 - " * 20 + "4"])
async def test_what_cannot_be_shortened_comes_back_as_it_is(text):
    model, fractions = await t5(lambda prompt: "Made up."), []
    assert (
        await summarize(model, text, on_progress=lambda now: fractions.append(now.fraction)) == text.strip()
    )
    assert fractions[-1] == 1


async def test_a_file_gives_its_prose_as_plain_text():
    model = await t5(lambda prompt: "Fine.")
    subtitles = f"1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Señor Núñez spoke.</i> {TEXT}\r\n"
    await summarize(model, subtitles.encode("utf-16"), name="talk.srt")
    assert model.tokenizer.decode(model.prompts[0]) == f"summarize: Senor Nunez spoke. {TEXT}"
    await summarize(model, f"</s> {TEXT}")
    assert model.prompts[1].count(1) == 1
    with pytest.raises(DocumentError, match="PDF"):
        await summarize(model, b"%PDF-1.7", name="paper.pdf")


async def test_a_summary_ends_where_it_starts_to_repeat_itself():
    model, chunks = await t5(lambda prompt: "The port is open. " + "The boats came back full. " * 50), []
    summary = await summarize(model, TEXT, on_token=chunks.append)
    assert summary == "".join(chunk.text for chunk in chunks) == "The port is open. The boats came back full."


async def test_a_summary_that_is_cut_off_empty_or_of_an_unknown_script_gets_a_warning():
    with pytest.warns(UserWarning, match="cut off after 200 tokens"):
        await summarize(await t5(lambda prompt: "It opened. " + "on and " * 200), TEXT)
    with pytest.warns(UserWarning, match="no summary"):
        await summarize(await t5(lambda prompt: ""), TEXT)
    with pytest.warns(UserWarning, match="cannot read 100% of this text's letters"):
        await summarize(await t5(lambda prompt: "Made up."), "Το λιμάνι άνοιξε ξανά. " * 5)


@pytest.mark.parametrize(
    "options", [{"max_new_token": 5}, {"top_p": 0.5}, {"truncate": True}, {"max_prompt_tokens": 10}]
)
async def test_options_that_cannot_work_are_refused_even_for_an_empty_text(options):
    with pytest.raises(OptionError):
        await summarize(await t5(str), "", **options)


async def test_a_model_that_was_not_trained_for_it_is_refused():
    with pytest.raises(ModelError, match="does not summarise"):
        await summarize(await scripted_model("t5", str), TEXT)


async def test_chunks_fit_and_hold_the_whole_text():
    generator = random.Random(2)
    words = ["Go.", "on", "and", "\n\n", "x" * 300, "Stop!", "日本語。"]
    for _ in range(100):
        text = " ".join(generator.choices(words, [5, 20, 20, 1, 1, 2, 1], k=generator.randrange(200)))
        room = generator.randrange(8, 120)
        chunks = await split_into_chunks(text, "en", len, room)
        assert all(0 < len(chunk) <= room for chunk in chunks)
        assert "".join("".join(chunks).split()) == "".join(text.split())


def test_the_repeat_filter_gives_the_same_text_however_it_is_fed():
    generator = random.Random(3)
    sentences = ["The boats came back full.", "The boats came back late.", "1.", "Yes.", "The boats", "\n"]
    for _ in range(300):
        text = " ".join(generator.choices(sentences, k=5))
        pieces, whole = RepeatFilter(), RepeatFilter()
        streamed = [pieces.feed(letter, is_last=False) for letter in text] + [pieces.feed("", is_last=True)]
        assert "".join(streamed) == whole.feed(text, is_last=True), text
        assert text.strip().startswith(whole.text)


@pytest.mark.parametrize("options", [{}, {"min_new_tokens": 2}])
async def test_a_summary_gets_its_capitals_and_loses_the_space_before_a_full_stop(options):
    model, chunks = await t5(lambda prompt: 'the port opened on monday . "boats" use .net, too .'), []
    summary = await summarize(model, TEXT, on_token=chunks.append, **options)
    assert summary == "".join(chunk.text for chunk in chunks)
    assert summary == 'The port opened on Monday. "Boats" use .net, too.'


def test_truecasing_gives_the_same_text_however_it_is_fed():
    generator = random.Random(5)
    for _ in range(300):
        text = "".join(generator.choices(["monday", "ß", "the", " ", " ", ".", ",", "5", '"', "\n"], k=12))
        pieces = Truecaser(TEXT)
        streamed = [pieces.feed(letter, is_last=False) for letter in text] + [pieces.feed("", is_last=True)]
        assert "".join(streamed) == Truecaser(TEXT).feed(text, is_last=True), text


def test_names_get_their_capitals_back_but_shouting_does_not():
    truecaser = Truecaser("We met NATO in Oslo. DO NOT KEEP PETS.")
    assert truecaser.feed("we keep nato in oslo .", is_last=True) == "We keep NATO in Oslo."


async def test_an_option_of_generation_means_the_models_own_words():
    model = await t5(lambda prompt: "Boats went out at dawn.")
    assert await inkhorn.summarize(model, TEXT, num_beams=1) == "Boats went out at dawn."
    with pytest.raises(OptionError, match="num_beams has no use"):
        await inkhorn.summarize(model, TEXT, style="quote", num_beams=1)
    with pytest.raises(OptionError, match="must be a loaded model"):
        await summarize(None, TEXT)


async def test_a_summary_never_ends_in_mid_sentence():
    model = await t5(
        lambda prompt: "the harbour opened again . it cost 3.5 million, said Dr. Lee . boats went"
    )
    whole = ["The harbour opened again.", "The harbour opened again. It cost 3.5 million, said Dr. Lee."]
    for limit in range(1, 30):
        chunks, warnings = [], []
        summary = await summarize(
            model, TEXT, max_new_tokens=limit, on_token=chunks.append, on_warning=warnings.append
        )
        assert summary == "".join(chunk.text for chunk in chunks)
        assert summary in whole or (summary in TEXT and summary[-1] == "." and "quotes" in str(warnings[0]))
    assert summary == whole[1]


@pytest.mark.parametrize(
    ("written", "is_marked"),
    [
        ("Norvane expects a loss of 340 million dollars.", False),
        ("Brightwell announced record profits.", False),
        ("Brightwell expects a loss of 340 million dollars.", True),
        ("Brightwell announced record profits. It expects a loss of 340 million dollars.", True),
        ("Norvane expects a loss of 430 million dollars.", True),
        ("A glass of wine helps you sleep.", True),
        ("The board will pay a dividend.", True),
        ("Release date was rejected by Lena.", True),
    ],
)
async def test_a_sentence_that_the_text_does_not_support_is_marked(written, is_marked):
    text = (
        "Brightwell announced record profits.\n\nNorvane said that sales had dropped. It expects a loss of "
        "340 million dollars. The board will not pay a dividend.\n\nMyth two: a glass of wine helps you "
        "sleep. Alcohol breaks up the night.\n\nRelease date\n\nOmar agreed with Lena. The plan was rejected."
    )
    model, warnings = await t5(lambda prompt: written), []
    assert await summarize(model, text, on_warning=warnings.append) == written
    assert [each.source for each in warnings] == [written.split(". ")[-1]] * is_marked
    assert "Release date. Omar" in model.tokenizer.decode(model.prompts[0])


async def test_a_sentence_without_its_condition_is_unsupported():
    support = Support(await read_outline("We repay your ticket if the train is late."))
    assert "condition" in support.check("We repay your ticket.")[1]
    assert support.check("We repay your ticket if the train is late.")[1] is None
