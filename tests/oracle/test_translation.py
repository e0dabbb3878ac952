"""Translation's known faults, with the real t5-small."""

import ast
import re

import pytest

from inkhorn import translate
from inkhorn.model import catalog
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from tests.support.manual import examples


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
    assert output == "Guten Morgen. Der Wagen ist rot."


async def test_a_forced_word_that_has_no_place_bends_nothing(t5_int8):
    found = []
    output = await translate(
        t5_int8, "The door is open.", "de", force_words=["Kaution"], on_warning=found.append
    )
    assert output == await translate(t5_int8, "The door is open.", "de")
    assert ["Kaution" in each.reason for each in found] == [True]


@pytest.mark.parametrize(
    ("to", "text", "term", "expected"),
    [
        ("de", "The car is red.", {"car": "Wagen"}, "Der Wagen ist rot."),
        ("de", "The owner's name is here.", {"owner": "Inhaberin"}, "der Inhaberin"),
        ("de", "I came by car.", {"car": "Wagen"}, "mit dem Wagen"),
        ("de", "There is a problem with this screen.", {"screen": "Display"}, "mit diesem Display"),
        ("fr", "The tenant pays the deposit.", {"deposit": "caution"}, "la caution"),
        ("fr", "The size of the widget is fixed.", {"widget": "élément"}, "de l'élément"),
    ],
)
async def test_a_glossarys_term_gets_its_own_article(t5_int8, to, text, term, expected):
    assert expected in await translate(t5_int8, text, to, glossary=term)


FACTS = {
    "The tenant pays three hundred and eighty-five euros a month.": ("385 Euro", "385 euros"),
    "The bus arrives at 12:30 AM.": ("0.30", "0.{1,3}30"),
    "The meeting starts at half past eight.": ("halb neun", "huit heures et demie"),
    "Take one tablet twice a day with food.": ("eine Tablette zweimal", "deux fois par jour"),
    "The table is 12 feet long.": ("12 Fuß", "12 pieds"),
    "I am sorry, but I cannot come to the meeting on Tuesday at 3 pm.": (
        "15.*Dienstag|Dienstag.*15",
        "mardi",
    ),
    "You owe £1,850.00 under clause 4.2.": (r"1\.850,00\s£", r"1\s850,00\s£"),
    "All prices exclude VAT.": (r"\baus\b|ohne|zzgl", "exclu|hors"),
    "BILL: It is known (Brown and Green, 2019).": (r"^BILL: .* \(Brown and Green, 2019\)\.",) * 2,
}


@pytest.mark.parametrize("to", ["de", "fr"])
async def test_facts_come_out_with_their_value_and_without_a_warning(t5_int8, to):
    warnings = []
    output = await translate(t5_int8, "\n\n".join(FACTS), to, on_warning=warnings.append)
    for text, patterns in zip(output.split("\n\n"), FACTS.values(), strict=True):
        assert re.search(patterns[to == "fr"], text), text
    assert warnings == []


@pytest.mark.parametrize("page", ["translating.md", "glossary.md"])
async def test_the_manuals_examples_run(t5_int8, page, monkeypatch):
    monkeypatch.setattr(
        catalog, "LISTINGS", [each for each in catalog.LISTINGS if each.model == catalog.T5_SMALL]
    )
    for example in examples(page, "python"):
        await eval(compile(example, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {})


@pytest.mark.parametrize(
    ("foreign", "reason"),
    [
        ("Сегодня хорошая погода.", "it is in Russian, not English."),
        ("今天天气很好。", "it is in Chinese, not English."),
        ("यह घर बहुत पुराना है।", "it is in Hindi, not English."),
        ("Привет", "the model cannot read this script."),
    ],
)
async def test_a_script_that_the_model_lacks_is_kept_with_a_warning(t5_int8, foreign, reason):
    text, warnings = f"Good morning.\n\n{foreign}\n\nNúñez\n\nhttps://example.org/погода\n", []
    translation = await translate(t5_int8, text, "de", source="en", on_warning=warnings.append)
    assert translation == text.replace("Good morning", "Guten Morgen")
    assert [(each.line, each.reason) for each in warnings] == [(3, f"Kept untranslated: {reason}")]
