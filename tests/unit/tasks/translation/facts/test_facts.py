import json
import random
from decimal import Decimal

import pytest
from unicode_rbnf import RbnfEngine

from inkhorn.languages import cldr
from inkhorn.languages.tables import LANGUAGES, find_language
from inkhorn.tasks.translation.checks import check_source
from inkhorn.tasks.translation.facts.comparing import compare_facts
from inkhorn.tasks.translation.facts.reading import read_facts
from inkhorn.tasks.translation.translate import translate
from tests.support.translating import FunctionModel, backwards, paragraph, part_of, run, through, word_file


def firm(text, code="en"):
    return [(each.kind, each.value) for each in read_facts(text, find_language(code)) if each.is_firm]


async def translated(text, answer, to="de", **options):
    """The translation, the warnings' reasons, and what the model was asked."""
    model, found = FunctionModel(answer if callable(answer) else lambda _: answer, [to]), []
    output = await translate(model, text, to, on_warning=found.append, **options)
    return output.replace("\xa0", " "), [each.reason for each in found], model.asked


@pytest.mark.parametrize("code", LANGUAGES)
def test_any_number_that_cldr_spells_is_read_back(code):
    engine, chance = RbnfEngine.for_language(code), random.Random(1)
    for value in [*range(21, 100, 7), *(chance.randrange(10 ** chance.randrange(3, 8)) for _ in range(60))]:
        words = engine.format_number(value).text
        facts = read_facts(f"({words})", find_language(code))
        assert [each.value for each in facts if each.value != 1] == [value] * (value != 1), words


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("between two hundred and three hundred", [200, 300]),
        ("between five hundred and two thousand", [500, 2000]),
        ("a hundred and one dogs, and hundreds of cats", [101]),
        ("one and a half million, two point five", [1_500_000, Decimal("2.5")]),
        ("born in nineteen eighty-four", [1984]),
        ("dial five five nine", [5, 5, 9]),
        ("$4.7bn or £5m or fifty grand", [4_700_000_000, 5_000_000, 50_000]),
        ("No one saw the one at Studio Five.", []),
        ("One gets one glass.", [1]),
        ("It takes five to ten days.", [5, 10]),
    ],
)
def test_numbers_are_read_with_what_belongs_to_them(text, values):
    assert firm(text) == [("number", value) for value in values]


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("He pays three hundred and eighty-five euros.", "He pays 385 euros."),
        ("We have seventy-four chairs and ten desks.", "We have 74 chairs and ten desks."),
        ("It holds two or three hundred people.", "It holds two or three hundred people."),
        ("Pay within forty-five (45) days.", "Pay within forty-five (45) days."),
        ("It was the thirty-first of May.", "It was the 31st of May."),
        ("It comes at 12:30 AM or 12:30 PM.", "It comes at 0:30 or 12:30."),
        ("It comes at 5 p.m.", "It comes at 17:00."),
        ("We work from 9 to 5 pm.", "We work from 9:00 to 17:00."),
        ("We work from 1:30-4 pm.", "We work from 13:30-16:00."),
        ("Come at half past eight in the evening.", "Come at 20:30."),
        ("Come at a quarter to one.", "Come at 12:45."),
        ("Come at ten to six.", "Come at 5:50."),
        ("Come at five to midnight.", "Come at 23:55."),
        ("Come at half eight.", "Come at 8:30."),
        ("Move room 5 to 3 pm.", "Move room 5 to 15:00."),
        ("We have a hundred and one dogs.", "We have 101 dogs."),
        ("Come at eight thirty.", "Come at 8:30."),
        ("Come on Tue, 14 Sep.", "Come on Tuesday, 14 September."),
        ("We raised $2bn.", "We raised $2 billion."),
        ("You owe $1,850.00 now.", "You owe X1 now."),
        ("Call +44 20 7946 0958 or {name}.", "Call X2 or X1."),
        ("It is known (Brown and Green, 2019).", "It is known."),
        ("It was built (March, 2019).", "It was built (March, 2019)."),
        ("Take it every other day.", "Take it every two days."),
        ("Every other Friday suits me.", "Every second Friday suits me."),
        ("It opens on every other day of the week.", "It opens on every other day of the week."),
        ("We are paid fortnightly.", "We are paid every two weeks."),
        ("It takes an hour and a quarter.", "It takes 1.25 hours."),
        ("It takes two hours and three quarters.", "It takes 2.75 hours."),
        ("Add two and a quarter cups.", "Add 2.25 cups."),
        ("It took a year and a quarter of our money.", "It took a year and a quarter of our money."),
        ("He is 5 ft 11 in tall.", "He is 5 ft 11 inches tall."),
        ("Leave a gap of 1 in between them.", "Leave a gap of 1 inch between them."),
        ("We have 27 in high schools.", "We have 27 in high schools."),
        ("Come on the second of May.", "Come on the 2nd of May."),
        ("It is the second of three.", "It is the second of three."),
        ("Pay it by 12/25/2025.", "Pay it no later than X1."),
        ("It pays 3% p.a.", "It pays 3% per year."),
        ("It fell to minus five degrees.", "It fell to -5 degrees."),
        ("Take ten minus five.", "Take ten minus five."),
        ("It costs $2.5k now.", "It costs $2,500 now."),
        ("It lands on Sat.", "It lands on Saturday."),
        ("It is by Sun Tzu.", "It is by Sun Tzu."),
        ("BILL: Go home now.", "Go home now."),
        ("WARNING: Go home now.", "WARNING: Go home now."),
    ],
)
async def test_the_model_gets_each_fact_in_a_form_that_it_copies_well(text, asked):
    assert (await translated(text, backwards))[2][0] == asked


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("It is 8.65 of 17,542.", "Es ist 8.65 von 17,542.", "Es ist 8,65 von 17.542."),
        ("Read section 4.2 now.", "Lies jetzt Abschnitt 4,2.", "Lies jetzt Abschnitt 4.2."),
        ("Use Python 3.11 or 3.12.", "Nimm Python 3,11 oder 3,12.", "Nimm Python 3.11 oder 3.12."),
        ("Clause 4.2 allows 4.2 kg.", "Ziffer 4,2 erlaubt 4.2 kg.", "Ziffer 4.2 erlaubt 4,2 kg."),
        ("Pay ¥1,500 now.", "Zahle 1,500 X1 sofort.", "Zahle 1.500 ¥ sofort."),
        ("It closes at 5.30 today.", "Es schließt um 5,30 Uhr.", "Es schließt um 5.30 Uhr."),
        ("Upgrade from 2.1 to 2.3.", "Wechsle von 2,1 zu 2,3.", "Wechsle von 2.1 zu 2.3."),
        ("Take 1.5 tablets.", "Nimm 1.5 Tabletten.", "Nimm 1,5 Tabletten."),
        ("You owe $1,850.00 now.", "Sie schulden jetzt X1.", "Sie schulden jetzt 1.850,00 $."),
        ("It is due on 12/25/2025.", "Es ist am X1 fällig.", "Es ist am 25.12.2025 fällig."),
        ("It is 12 feet long.", "Es ist 12 Meter lang.", "Es ist 12 Fuß lang."),
        ("We spent $5 million.", "Wir zahlten 5 Millionen Euro.", "Wir zahlten 5 Millionen $."),
        ("He came 3rd on 5th Avenue.", "Er wurde 3rd in der 5th Avenue.", "Er wurde 3. in der 5th Avenue."),
        ("She weighs 9 pounds.", "Sie wiegt 9 £.", "Sie wiegt 9 Pfund."),
    ],
)
async def test_notation_and_units_are_mended_without_a_retry(text, answer, expected):
    output, warnings, asked = await translated(text, answer)
    assert (output, warnings, len(asked)) == (expected, [], 1)


@pytest.mark.parametrize(
    ("to", "text", "expected"),
    [
        ("de", "17,542", "17.542"),
        ("fr", "17,542.50", "17 542,50"),
        ("pl", "-$8.65", "-$8,65"),
        ("de", "¥1,500.50", "¥1.500,50"),
        ("de", "2.5m²", "2,5m²"),
        ("ja", "17,542", "17,542"),
        ("de", "12.5 feet", "12,5 Fuß"),
        ("de", "5:30 PM", "17:30 Uhr"),
        ("de", "Mon–Fri", "Mo.–Fr."),
        ("de", "2nd", "2."),
        ("fr", "Sun", "Dim."),
        ("ro", "March", "Martie"),
        *(
            ("de", each, each)
            for each in ("1.2.3", "10.0.0.1", "2025-03-07", "9:00", "007.5", "v2.1", "AB-12.5")
        ),
    ],
)
async def test_a_cell_of_facts_alone_needs_no_model(to, text, expected):
    assert await translated(text, backwards, to) == (expected, [], [])


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [
        ("We have nineteen cats.", "Wir haben neunzehn Katzen.", "Wir haben neunzig Katzen."),
        ("Come at 5:30 AM.", "Komm um 5.30 Uhr.", "Komm um 17.30 Uhr."),
        ("Come at 3 pm.", "Komm um drei Uhr nachmittags.", "Komm um 3 Uhr."),
        ("Come at half past eight.", "Komm um halb neun.", "Komm um halb acht."),
        ("Come on Monday evening.", "Komm am Montagabend.", "Komm am Abend."),
        ("Come in May.", "Komm im Mai.", "Komm im März."),
        ("Take one pill twice a day.", "Nimm zweimal täglich eine Pille.", "Nimm zwei Pillen am Tag."),
        ("Take two pills a day.", "Nimm täglich zwei Pillen.", "Nimm zwei Pillen pro Woche."),
        ("It takes two years.", "Es ist zweijährig.", "Es dauert zwei Monate."),
        ("It cost 3 billion.", "Es kostete 3 Mrd.", "Es kostete 3 Billionen."),
        ("We saw both films.", "Wir sahen die zwei Filme.", "Wir sahen die drei Filme."),
        ("Ask Mr Green.", "Frag Herrn Green.", "Frag Herrn Grün."),
        ("It runs on Android.", "Es läuft auf Android.", "Es läuft auf Apple."),
        ("Call me on Teams.", "Ruf mich über Teams an.", "Ruf mich über Mannschaften an."),
        ("Charge the iPad.", "Lade das iPad.", "Lade das iPhone."),
        ("Sarah saw Pope Paul in Rome.", "Sarah sah den Papst in Rom.", "Sie sah Papst Paul in Rom."),
        ("My friend Sunny came.", "Mein Freund Sunny kam.", "Mein sonniger Freund kam."),
        ("Bill will pay.", "Bill wird zahlen.", "Die Rechnung wird zahlen."),
        ("It ends on 31/3/26.", "Es endet am 31.03.26.", "Es endet am 30.03.26."),
        ("He weighs 13 stone.", "Er wiegt 13 Stones.", "Er wiegt 13 Steine."),
        ("We sold 1.5k units.", "Wir verkauften 1.500 Stück.", "Wir verkauften 1,5 Stück."),
        ("It has 20k users.", "Es hat 20.000 Nutzer.", "Es hat 20 Nutzer."),
        ("It has 1.5m users.", "Es hat 1,5 Millionen Nutzer.", "Es hat 1,5 m Nutzer."),
        ("Buy 4K screens.", "Kauf 4K-Schirme.", "Kauf 4.000 Schirme."),
        ("It was -4 today.", "Es waren minus 4.", "Es waren heute 4."),
    ],
)
def test_a_fact_may_change_its_form_but_not_its_value(text, good, bad):
    english, german = find_language("en"), find_language("de")
    assert not list(compare_facts(text, good, english, german))
    assert list(compare_facts(text, bad, english, german))


def test_facts_are_compared_out_of_other_languages_and_into_those_without_a_table():
    def mismatches(source, text, target, translation):
        return len(list(compare_facts(text, translation, find_language(source), find_language(target))))

    assert mismatches("de", "Um 15 Uhr kamen vierundsiebzig.", "en", "At 3 pm, 74 came.") == 0
    assert mismatches("de", "Um 15 Uhr kamen vierundsiebzig.", "en", "At 3 am, 47 came.") == 4
    assert mismatches("en", "On Monday, 3 of 250 came.", "bn", "সোমবার ২৫০ জনের তিনজন এসেছিল।") == 0
    assert mismatches("en", "On Monday, 3 of 250 came.", "pl", "W poniedziałek przyszło trzech z 350.") == 2


async def test_a_lost_fact_is_tried_again_behind_a_stand_in_and_else_is_doubtful():
    text = "Take one tablet twice a day."

    def answer(sentence):
        return "Nimm eine Tablette X1 am Tag." if "X1" in sentence else "Nimm zwei Tabletten am Tag."

    assert (await translated(text, answer))[:2] == ("Nimm eine Tablette zweimal am Tag.", [])
    output, [warning], _ = await translated(text, answer, bad_words=["zweimal"])
    assert output == "Nimm zwei Tabletten am Tag."
    assert warning.startswith("Check this translation")


async def test_a_changed_name_is_tried_again_and_a_name_alone_needs_no_model():
    def answer(sentence):
        return "Es läuft auf X1." if "X1" in sentence else "Es läuft auf Apple."

    assert (await translated("It runs on Android.", answer))[:2] == ("Es läuft auf Android.", [])
    assert await translated("Android", answer) == ("Android", [], [])


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [
        ("I cannot come tomorrow.", "Ich kann morgen nicht kommen.", "Ich kann leider nicht kommen."),
        ("I come the day after tomorrow.", "Ich komme erst übermorgen.", "Ich komme morgen am Tag."),
        ("Take it every other day.", "Nimm es jeden zweiten Tag.", "Nimm es jeden anderen Tag."),
        ("Wait at least two days.", "Warte mindestens zwei Tage.", "Warte bitte zwei Tage."),
        ("Take at most 8 kg.", "Nimm maximal 8 kg.", "Nimm bitte 8 kg."),
        ("Be here by 5 pm.", "Sei bis 17 Uhr hier.", "Sei um 17 Uhr hier."),
        ("Do not stop taking it.", "Setzen Sie es nicht ab.", "Nehmen Sie es nicht auf."),
        ("Add three quarters of a cup.", "Nimm drei Viertel einer Tasse.", "Nimm ein Viertel einer Tasse."),
    ],
)
async def test_a_lost_or_changed_day_limit_or_share_gets_a_warning(text, good, bad):
    assert not (await translated(text, good))[1]
    assert (await translated(text, bad))[1]


async def test_a_house_number_is_found_in_the_translations_address():
    assert not (await translated("We live at Goethestraße 44.", "Wir wohnen in der Goethestraße 44."))[1]
    assert (await translated("We live at Goethestraße 44.", "Wir wohnen in der Goethestraße 4."))[1]


async def test_a_fact_streams_as_itself_and_not_as_its_stand_in():
    chunks = []
    await translated("You owe $1,850.00 now.", "Sie schulden jetzt X1.", on_token=chunks.append)
    assert "".join(chunk.text for chunk in chunks) == "Sie schulden jetzt 1.850,00\xa0$."


def table(*rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


@pytest.mark.parametrize(
    ("rows", "converted"),
    [
        ([("App", "Price", "Version"), ("Abba", "8.65", "2.1"), ("Otto", "9.5", "3.10")], ["8.65", "9.5"]),
        ([("App", "Version", "Price"), ("Abba", "2.1", "8.65")], ["8.65"]),
        ([("Price", "Version"), ("8.65", "2.1"), ("9.5", "3.4")], ["8.65", "9.5"]),
        ([("Task", "Hours"), ("1.1", "7.5"), ("1.2", "3.5"), ("2.1", "0.5")], ["7.5", "3.5", "0.5"]),
    ],
)
async def test_a_column_of_versions_or_sections_stays_and_the_others_are_converted(rows, converted):
    expected = table(*rows)
    for number in converted:
        expected = expected.replace(number, number.replace(".", ","))
    assert await through(backwards, "a.md", table(*rows)) == backwards(expected)


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nBROWN: Go home.\n", ["BROWN: oG"]),
        ("a.txt", "Brown: Ready?\nCook: Sure thing.\nBrown: Go home.\n", ["Brown: oG", "Cook: eruS"]),
        ("a.txt", "Colour: Deep red.\n\nShape: Round.\n\nColour: Pale blue.\n", ["ruoloC: peeD"]),
    ],
)
async def test_speakers_keep_their_names_but_the_fields_of_a_form_are_translated(name, text, kept):
    output = await through(backwards, name, text)
    assert all(each in output for each in kept), output


async def test_no_jumble_of_digits_and_number_words_loses_a_digit_or_raises():
    chance = random.Random(3)
    pieces = [
        *"0123456789.,:/-$%( ",
        " ",
        " pm",
        " million",
        " and ",
        "five",
        " hundred",
        " ft",
        "X1",
        "٣",
        "İ",
    ]
    for _ in range(400):
        text = "Go " + "".join(chance.choices(pieces, k=chance.randrange(12)))
        output, _, _ = await translated(text, backwards)
        if not any(word in text for word in ("pm", "five", "hundred", "/")):
            assert [*filter(str.isdigit, output.replace("0", ""))] == [
                *filter(str.isdigit, text.replace("0", ""))
            ]


def test_the_extract_for_a_site_has_what_the_libraries_give():
    extract = json.loads(cldr.extract())
    assert cldr.Notation(*extract["notations"]["pl"]) == cldr.notation("pl")
    assert cldr.Lexicon(*extract["vocabularies"]["fr"]).scales == cldr.vocabulary("fr").scales


@pytest.mark.parametrize(
    "heading", ["1.5", "2.10 (2024-03-01)", "[3.1] - 2024-01-02", "1.1 - Otto", "2.1 SCOPE", "2.3 - SCOPE"]
)
@pytest.mark.parametrize(("name", "form"), [("a.md", "## {}\n\n{}\n"), ("a.html", "<h2>{}</h2><p>{}</p>")])
async def test_the_number_of_a_release_or_a_section_stays_in_its_heading(heading, name, form):
    assert await through(backwards, name, form.format(heading, "8.65")) == form.format(
        backwards(heading), "8,65"
    )


@pytest.mark.parametrize(
    ("cell", "number"), [("Bluetooth 5.0", "5.0"), ("3.10 beta", "3.10 ateb"), ("Total 5.25", "5,25")]
)
async def test_a_name_with_its_version_stays_when_it_stands_alone(cell, number):
    assert (await through(backwards, "a.txt", cell)).endswith(number)


@pytest.mark.parametrize(
    ("to", "text", "answer", "expected"),
    [
        ("de", "Come at four o'clock.", "Komm um 4:00 Uhr.", "Komm um 4 Uhr."),
        ("de", "Come at 4 o'clock.", "Komm um 04.00 Uhr.", "Komm um 4 Uhr."),
        ("de", "Come at half past twelve.", "Komm um 12:30 Uhr.", "Komm um halb eins."),
        ("de", "Come at a quarter to one.", "Komm um 12:45 Uhr.", "Komm um Viertel vor eins."),
        ("fr", "Come at four o'clock.", "Venez à 4 h 00.", "Venez à quatre heures."),
        ("fr", "Come at half past one.", "Venez à 1h30.", "Venez à une heure et demie."),
        ("fr", "Come at a quarter to four.", "Venez à 3h45.", "Venez à quatre heures moins le quart."),
        ("de", "Come at 4 am.", "Komm um 4:00 Uhr.", "Komm um 4:00 Uhr."),
        ("de", "Come at 4:00.", "Komm um 4:00 Uhr.", "Komm um 4:00 Uhr."),
    ],
)
async def test_a_time_says_no_more_about_the_half_of_the_day_than_its_source(to, text, answer, expected):
    assert (await translated(text, answer, to))[:2] == (expected, [])


@pytest.mark.parametrize(
    ("text", "number", "is_unsure"),
    [
        ("Invoice #2024.15", "2024.15", False),
        ("Order no. 12.345", "12.345", False),
        ("Your order number 12.345 is late.", "12.345", False),
        ("Please pay invoice 2024.15 today.", "2024.15", True),
        ("Group 1 (1.1)", "1.1", True),
        ("See 3.10 for more.", "3.10", True),
        ("Please order 2.5 kg today.", "2,5", False),
        ("It was fixed in 3.12 last year.", "3.12", False),
        ("You need 3.10 or later.", "3.10", False),
        ("The terms of 4.2 above apply.", "4.2", False),
        ("We still use 3.10 for tests.", "3.10", True),
        ("It only works on 3.12.", "3.12", True),
        ("The ticket costs 3.10.", "3,10", False),
        ("It is 2.5 above average.", "2,5", False),
        ("We did it in 2.5 days.", "2,5", False),
    ],
)
async def test_a_dotted_id_stays_and_is_unsure_if_it_could_be_a_quantity(text, number, is_unsure):
    assert number in (await translated(text, lambda asked: backwards(asked).replace(".1", ",1")))[0]
    assert [each.level for each in check_source(text, find_language("en"))] == ["unsure"] * is_unsure


async def test_a_number_that_is_a_paragraph_stays_and_one_in_a_cell_is_converted():
    body = paragraph(run("3.10")) + f"<w:tbl><w:tr><w:tc>{paragraph(run('8.65'))}</w:tc></w:tr></w:tbl>"
    output = part_of(await through(backwards, "a.docx", word_file(body)), "word/document.xml")
    assert ">3.10<" in output
    assert ">8,65<" in output
