"""Translation's known faults, with the real t5-small."""

import pytest

from inkhorn import translate
from inkhorn.tasks.translation.incremental import IncrementalTranslator


async def test_characters_that_the_model_lacks_reach_the_result(t5_int8):
    output = await translate(t5_int8, "Señor Núñez paid ¥500 for {name} 😀", "de")
    assert all(part in output for part in ("Señor Núñez", "¥500", "{name}", "😀", "zahlt"))


async def test_capitals_give_the_meaning_of_lower_case(t5_int8):
    sentence = "This agreement is made between the parties."
    assert (
        await translate(t5_int8, sentence.upper(), "de") == (await translate(t5_int8, sentence, "de")).upper()
    )


@pytest.mark.parametrize(
    ("sentence", "word"),
    [("The room was clean but the breakfast was cold.", "kalt"), ("Our room had no hot water.", "Wasser")],
)
async def test_a_sentence_that_the_model_replaces_is_faithful_or_kept_and_so_are_its_alternatives(
    t5_int8, sentence, word
):
    translator, warnings = IncrementalTranslator(t5_int8), []
    job = await translator.prepare(sentence)
    await translator.run(job, "de", on_warning=warnings.append)
    assert word in job.text() or (job.text() == sentence and warnings)
    assert all(word in each.text for each in await translator.alternatives(job, 0))


async def test_a_chosen_alternative_stays_in_later_runs_at_its_own_place(t5_int8):
    translator = IncrementalTranslator(t5_int8)
    job = await translator.prepare("The meeting begins at noon. " * 2)
    await translator.run(job, "de")
    own = job.segments[0].text
    other = next(each for each in await translator.alternatives(job, 1) if each.text != own)
    translator.choose(job, 1, other)
    await translator.run(job, "de")
    assert job.text() == f"{own} {other.text} "


async def test_a_forced_word_replaces_its_synonym_and_other_sentences_stay(t5_int8):
    text = "Good morning. The car is red."
    assert "Wagen" not in await translate(t5_int8, text, "de")
    output = await translate(t5_int8, text, "de", force_words=["Wagen"])
    assert output.startswith("Guten Morgen. ")
    assert output.endswith(" Wagen ist rot.")
