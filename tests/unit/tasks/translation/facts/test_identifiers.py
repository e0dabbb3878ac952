"""Identifiers, ratios and prices, whose digits and words look like other numbers."""

import pytest

from inkhorn.documents.text.protection import mask
from inkhorn.documents.text.sentences import split_sentences
from inkhorn.languages.tables import find_language
from inkhorn.tasks.translation.facts.carrying import Carrier
from inkhorn.tasks.translation.facts.comparing import compare_facts
from inkhorn.tasks.translation.facts.idioms import put_plainly


def carried(source, text, target=None, answer=None):
    """What a model is asked, and the translation if it gives `answer`, or else copies."""
    ours, theirs = find_language(source), find_language(target or ("de" if source == "en" else "en"))
    masked = mask(text, lambda character: character not in "¥²")
    wording = Carrier(ours, theirs, lambda _: True).wording(masked.text)
    return wording.text, " ".join(masked.restore(wording.finish(answer or wording.text)).split())


def mismatches(source, text, target, translation):
    return [*compare_facts(text, translation, find_language(source), find_language(target))]


@pytest.mark.parametrize(
    ("source", "frame", "identifier"),
    [
        ("de", "UStId {}", "DE 232 446 240"),
        ("de", "Wir sind {} hier.", "CHE-123.456.789"),
        ("de", "Blz: {}", "507 500 94"),
        ("de", "Nimm {} dazu.", "507 500 94"),
        ("de", "Ihre Kundennummer lautet {}.", "123 456"),
        ("de", "Konto-Nr. {}", "12.345.678"),
        ("de", "Versichertennummer: {}", "A 123 456 789"),
        ("de", "Az. {}", "1.234/56"),
        ("de", "Zahle auf {} und warte.", "DE89 3704 0044 0532 0130 00"),
        ("de", "Ruf {} an.", "069 / 123 456"),
        ("de", "Ruf {} an.", "+49 (0) 69 123 456-12"),
        ("fr", "Le SIREN est le {}.", "732 829 320"),
        ("fr", "N° de client : {}", "45 678"),
        ("fr", "Le RCS Paris {}", "B 552 100 554"),
        ("fr", "Notez {} ici.", "FR 40 303 265 045"),
        ("fr", "Notez {} ici.", "1 85 05 78 006 084 36"),
        ("es", "Su DNI es {}.", "12.345.678"),
        ("it", "Partita IVA {}", "123 456 789"),
        ("ro", "Cod fiscal: {}", "14 399 840"),
        ("en", "Our VAT number is {}.", "123 456 789"),
        ("en", "Pay into {} now.", "GB29 NWBK 6016 1331 9268 19"),
        ("en", "See {} for more.", "arXiv:1601.03642v1"),
        ("en", "See {} for more.", "arXiv: 1706.03762"),
        ("en", "See {} for more.", "1601.03642v12"),
        ("en", "See hal:{} for more.", "2301.00417"),
        ("en", "We use {} now.", "2.1rc3"),
        ("en", "We use {} now.", "rev1.25"),
        ("de", "Wir sind in der {} hier.", "Huswertstr.14"),
        ("de", "Wir sind in der {} links.", "Huswertstr."),
        ("de", "Wir sind am {} hier.", "Marktpl. 3"),
        ("fr", "Venez au {} demain.", "12 av. Foch"),
    ],
)
def test_an_identifier_is_hidden_from_the_model_and_copied_whole(source, frame, identifier):
    text = frame.format(identifier)
    assert carried(source, text) == (frame.format("X1"), text)
    assert not mismatches(source, text, "de" if source == "en" else "en", text)


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("de", "Es kamen 2019 150 000 Leute.", "Es kamen 2019 150,000 Leute."),
        ("de", "In der EU 450 000 000 Leute.", "In der EU 450,000,000 Leute."),
        ("de", "Auf dem Konto 12 500 Euro.", "Auf dem Konto 12,500 Euro."),
        ("de", "Etwa 100 000 - 200 000 Leute.", "Etwa 100,000 - 200,000 Leute."),
        ("es", "Número de habitantes: 12.345", "Número de habitantes: 12,345"),
        ("en", "Price:12.50 and pH7.4", "Price:12,50 and pH7,4"),
        ("en", "Very rare (< 1/10,000)", "Very rare (< 1/10.000)"),
        ("en", "Mix it 1:1,000 or 1:2.5 now.", "Mix it 1:1.000 or 1:2,5 now."),
        ("en", "A scale of 1:25,000.", "A scale of 1:25.000."),
        ("en", "Take 2.5/1.25 mg.", "Take 2,5/1,25 mg."),
        ("en", "Read sections 4.1/4.2 now.", "Read sections 4.1/4.2 now."),
        ("de", "Selten (1/10.000 bis 1/1.000)", "Selten (1/10,000 bis 1/1,000)"),
        ("fr", "Une carte au 1:25 000.", "Une carte au 1:25,000."),
        ("es", "La ley 1.234/2007.", "La ley 1.234/2007."),
        ("fr", "Il doit 1 200 000¥ ici.", "Il doit 1,200,000¥ ici."),
        ("fr", "Il doit ¥1 200 000 ici.", "Il doit ¥1,200,000 ici."),
        ("fr", "Il a 1 200 000m².", "Il a 1,200,000m²."),
    ],
)
def test_a_quantity_gets_the_targets_separators_wherever_it_stands(source, text, expected):
    assert carried(source, text)[1] == expected


def test_a_number_whose_separators_the_model_mixes_is_mended():
    assert carried("fr", "Il doit 1 200 000$.", answer="He owes $1,200 000.")[1] == "He owes $1,200,000."


def test_a_ratio_that_is_copied_or_changed_is_noticed():
    for good in ("Bei 1/10.000.", "Bei 1 von 10.000."):
        assert not mismatches("en", "In 1/10,000.", "de", good)
    for bad in ("Bei 1/10,000.", "Bei 1/1.000."):
        assert mismatches("en", "In 1/10,000.", "de", bad)


@pytest.mark.parametrize("language", ["de", "en"])
def test_a_short_street_name_ends_no_sentence_before_its_number(language):
    sentences = ["Huswertstr. 14, Marktpl. 3, Karl-Marx-Str. 9 in Bonn.", "Anna"]
    assert split_sentences(" ".join(sentences), language) == sentences


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("en", "It is twelve pounds fifty.", "It is £12.50."),
        ("en", "Pay 3 dollars ninety-nine each.", "Pay $3.99 each."),
        ("de", "Es kostet zwölf Euro fünfzig.", "Es kostet 12,50 €."),
        ("fr", "Payez deux euros vingt par jour.", "Payez 2,20 € par jour."),
        ("en", "The baby is seven pounds ten.", None),
        ("en", "I paid five dollars twenty years ago.", None),
        ("en", "For ten euros twenty people can eat.", None),
    ],
)
def test_a_price_that_is_spoken_in_two_parts_is_one_number(source, text, expected):
    assert put_plainly(text, find_language(source)) == (expected or text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pay by the 15th of each month.", "Pay by the 15th day of each month."),
        ("On the twenty-first of next month we move.", "On the twenty-first day of next month we move."),
        ("It was the third of this month's storms.", None),
        ("Pay on the first day of the month.", None),
    ],
)
def test_a_day_of_no_named_month_is_called_a_day(text, expected):
    assert put_plainly(text, find_language("en")) == (expected or text)


def test_the_one_of_a_fraction_may_become_an_article():
    assert not mismatches("en", "It is one tenth of it.", "fr", "C'en est le dixième.")
    assert mismatches("en", "It is one tenth of it.", "fr", "C'en est deux dixièmes.")
