import random
import re

import pytest

from inkhorn import OptionError, Translator
from inkhorn.tasks.translation.glossary import Glossary
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from tests.support.translating import FunctionModel, backwards, paragraph, part_of, run, word_file

TERMS = {
    "deposit": "Kaution",
    "security deposit": "Mietkaution",
    "tenant": "Mieter",
    "party": "Partei",
    "head of department": "Abteilungsleiter",
    "IT": "EDV",
    "ID": "Kennung",
    "Bill": "Bill",
    "bill": "Rechnung",
    "don": "Dozent",
    "new": "neu",
    "C++": "C++",
}


def copying(sentence):
    """As a model does, it copies the words of the target language."""
    parts = re.split(r"(Kaution(?:en)?|Mieter)", sentence)
    return "".join(part if index % 2 else backwards(part) for index, part in enumerate(parts))


async def translated(text, terms, answer=backwards, to="de"):
    return await Translator(FunctionModel(answer)).translate(text, to, glossary=terms, on_warning=id)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Deposit, DEPOSIT, deposits", ["Kaution"] * 3),
        ("a security  deposit and a deposit", ["Mietkaution", "Kaution"]),
        ("the tenant’s and the tenants' parties", ["Mieter", "Mieter", "Partei"]),
        ("two Heads of Department", ["Abteilungsleiter"]),
        ("a depositor, a lieutenant, a co-tenant, deposit_id, deposit2", []),
        ("It is for IT, is it? Its IDs are not ids.", ["EDV", "Kennung"]),
        ("Bill pays the bill and the BILLS", ["Bill", "Rechnung", "Rechnung"]),
        ("I don't read the news", []),
        ("in C++, not in C", ["C++"]),
    ],
)
def test_terms_are_found_as_whole_words_in_any_form(text, expected):
    assert [each.translation for each in Glossary(TERMS).find(text, "en")] == expected


async def test_the_models_own_wording_stays_if_it_has_the_term():
    model = FunctionModel(lambda _: "Die Höhe des Vertrags und der Verträge.")
    text = "The size of the contract and the contracts."
    result = await Translator(model).translate(text, "de", glossary={"contract": "Vertrag"})
    assert (result.text, model.asked) == ("Die Höhe des Vertrags und der Verträge.", [text])


async def test_a_term_is_written_into_the_source_and_other_sentences_are_left_alone():
    model = FunctionModel(copying)
    result = await Translator(model).translate("Good day. We hold 2 deposits.", "de", glossary=TERMS)
    assert result.text == "dooG yad. eW dloh 2 Kautionen."
    assert model.asked == ["Good day.", "We hold 2 deposits.", "We hold 2 Kautionen."]


@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("Deposit paid, and the deposit is ours.", {"deposit": "gage"}, "Gage diap, dna eht gage si sruo."),
        ("PAY THE DEPOSIT TODAY", TERMS, "YAP EHT KAUTION YADOT"),
        ("ASK THE IT PEOPLE", TERMS, "KSA EHT EDV ELPOEP"),
        ("We meet on Monday.", {"Monday": "Mo."}, "eW teem no Mo."),
        ("TENANT: Go on.\n\nANNA: Why?\n\nANNA: Sit.", TERMS, "MIETER: oG no.\n\nANNA: yhW?\n\nANNA: tiS."),
        ("Deposit", TERMS, "Kaution"),
        ("Deposits:", TERMS, "Kautionen:"),
        ("Pay the security\ndeposit now.", TERMS, "yaP eht Mietkaution\nwon."),
        (
            "Read `deposit` at https://a.org/deposit now.",
            TERMS,
            "daeR `deposit` ta https://a.org/deposit won.",
        ),
        ("We serve piña colada here.", {"piña colada": "Ananasmix"}, "eW evres Ananasmix ereh."),
        ("Node.js", {"node.js": "Knoten"}, "Knoten"),
        ("We buy the oil here.", {"oil": "Öl ¼"}, "eW yub eht Öl ¼ ereh."),
        ("We like widgets here.", {"widget": "Widget"}, "eW ekil Widgets ereh."),
    ],
)
async def test_a_term_holds_even_if_the_model_would_change_it(text, terms, expected):
    result = await translated(text, terms)
    assert (result.text, {each.level for each in result.segments}) == (expected, {"ok"})


async def test_a_term_holds_across_markup_and_in_headings_and_cells():
    translator = Translator(FunctionModel())
    text = "# Deposit\n\nPay the [deposit](a/deposit) for `deposit`.\n\n"
    text += "| Tenant |\n|---|\n| a **security** deposit |\n"
    output = (await translator.translate_file(text.encode(), "a.md", "de", glossary=TERMS)).data.decode()
    assert output.startswith("# Kaution\n\nyaP eht [Kaution](a/deposit) rof `deposit`.\n\n| Mieter |")
    assert "Mietkaution" in output
    word = word_file(paragraph(run("Pay the dep"), run("osit now.", "<w:b/>")))
    result = await translator.translate_file(word, "a.docx", "de", glossary={"deposit": "<A&B>"})
    assert "&lt;A&amp;B&gt;" in re.sub("<[^>]*>", "", part_of(result.data))


async def test_a_sentence_in_which_a_term_cannot_hold_is_doubtful():
    result = await translated("We hold the deposit.", TERMS, lambda _: "Wir behalten das Geld.")
    assert (result.text, result.segments[0].level) == ("Wir behalten das Geld.", "doubtful")
    assert "“Kaution”" in result.segments[0].reasons[0]


async def test_a_plural_that_no_rule_gives_is_doubtful_until_the_glossary_has_it():
    [segment] = (await translated("We sign 2 leases.", {"lease": "Vertrag"})).segments
    assert (segment.level, "Add “leases”" in segment.reasons[0]) == ("doubtful", True)
    [segment] = (await translated("We sign 2 leases.", {"lease": "Vertrag", "leases": "Verträge"})).segments
    assert (segment.text, segment.level) == ("eW ngis 2 Verträge.", "ok")


async def test_typing_on_asks_nothing_again_and_a_changed_term_takes_effect():
    model = FunctionModel()
    translator = IncrementalTranslator(model)
    counts = []
    for word in ("Kaution", "Kaution", "Pfand"):
        bitext = await translator.prepare("Good day. Pay the deposit.", glossary={"deposit": word})
        await translator.run(bitext, "de")
        assert bitext.text() == f"dooG yad. yaP eht {word}."
        counts.append(len(model.asked))
    assert counts[0] == counts[1]
    assert model.asked.count("Pay the deposit.") == 1


async def test_every_occurrence_of_thousands_of_terms_holds():
    chance = random.Random(3)
    words = sorted({"".join(chance.choices("abcdefgh", k=7)) for _ in range(3000)})
    terms = {word: f"Z{word}z" for word in words[::2]}
    sentences = [chance.sample(words, 6) for _ in range(60)]
    result = await translated("\n\n".join(f"We {' '.join(each)}." for each in sentences), terms)
    assert [each.text for each in result.segments] == [
        f"eW {' '.join(terms.get(word, word[::-1]) for word in each)}." for each in sentences
    ]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("terms.csv", "read_glossary"),
        ({"deposit": " "}, "'deposit' has no translation"),
        ({"": "Kaution"}, "no source"),
        ({"deposit": None}, "a string with a string"),
        ({"...": "a"}, "no letter"),
        ({"a" * 201: "a"}, "over 200"),
        ({"a": "b\0"}, r"U\+0000"),
    ],
)
async def test_a_bad_glossary_is_refused(terms, message):
    with pytest.raises(OptionError, match=message):
        await translated("Good day.", terms)
