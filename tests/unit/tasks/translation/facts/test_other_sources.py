"""Facts and checks where the source is not English, or the target has no table."""

import pytest

import inkhorn
from inkhorn.languages.codes import DETECTABLE, english_name, known_code, native_name
from inkhorn.languages.tables import find_language
from inkhorn.model.calibration import Calibration
from inkhorn.model.catalog import LISTINGS
from inkhorn.model.manifest import Tasks
from inkhorn.model.sureness import Sureness
from inkhorn.tasks.translation.checks import Attempt, check_attempt
from inkhorn.tasks.translation.facts.carrying import Carrier
from inkhorn.tasks.translation.set_phrases import set_phrase
from tests.support.translating import FunctionModel


def warnings(source, text, target, translation):
    attempt = Attempt(
        translation, 0, Sureness(0, ""), is_complete=True, has_unknown_token=False, is_retry=False
    )
    findings = check_attempt(text, attempt, find_language(source), find_language(target), Calibration())
    return [each.reason for each in findings if each.level != "unsure"]


def carrier(source):
    return Carrier(find_language(source), find_language("en"), lambda _: True)


def model_from(source, answer):
    model = FunctionModel(answer)
    model.manifest.tasks = Tasks(source, {"en": ""})
    model.tokenizer.encode = lambda text, **_: list(map(ord, text))
    return model


@pytest.mark.parametrize(
    ("source", "text", "asked", "answer", "expected"),
    [
        ("de", "Es kostet 1.250,50 €.", "Es kostet X1.", "It costs X1", "It costs €1,250.50."),
        ("de", "Es kostet 50,– €.", "Es kostet 50 €.", "It costs 50 €.", "It costs 50 €."),
        ("de", "Ab 03.05.2027 neu.", "Ab 3. Mai 2027 neu.", "New from 3. May 2027.", "New from 3 May 2027."),
        ("de", "Zahle bis 15.06.", "Zahle bis 15. Juni.", "Pay by 15 June.", "Pay by 15 June."),
        ("de", "Komm um 17.30 Uhr.", "Komm um 17:30 Uhr.", "Come at 17:30.", "Come at 17:30."),
        ("de", "Um halb neun.", "Um 8:30 Uhr.", "At 8:30 p.m.", "At half past eight."),
        ("de", "Nur vierundsiebzig.", "Nur 74.", "Only 74.", "Only 74."),
        ("de", "Im 22. Stock.", "Im 22. Stock.", "On the 22. floor.", "On the 22nd floor."),
        ("de", "Im Ulmenweg 14 links.", "Im X1 links.", "Left in X1.", "Left in Ulmenweg 14."),
        ("de", "Nur 3.400 davon.", "Nur 3.400 davon.", "Only 3.400 of them.", "Only 3,400 of them."),
        ("fr", "Dès le 01/07/2027.", "Dès le 1er juillet 2027.", "From 1 July 2027.", "From 1 July 2027."),
        ("fr", "Il doit 2.400,00 €.", "Il doit X1.", "He owes X1.", "He owes €2,400.00."),
        ("fr", "Il a septante-cinq ans.", "Il a 75 ans.", "He is 75.", "He is 75."),
        ("de", "USt-IdNr. DE 123 456 789", "USt-IdNr. X1", "VAT ID X1", "VAT ID DE 123 456 789"),
        ("de", "Die BLZ: 370 400 44", "Die BLZ: X1", "The code: X1", "The code: 370 400 44"),
        ("fr", "Le SIREN 123 456 789", "Le SIREN X1", "The SIREN X1", "The SIREN 123 456 789"),
        ("pl", "Od 03.05.2027 r.", "Od X1 r.", "From X1.", "From 3 May 2027."),
    ],
)
def test_a_fact_goes_in_plainly_and_comes_out_as_english_writes_it(source, text, asked, answer, expected):
    wording = carrier(source).wording(text)
    assert (wording.text, wording.finish(answer)) == (asked, expected)
    assert warnings(source, text, "en", expected) == []


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("de", "03.05.2027", "3 May 2027"),
        ("de", "17.30 Uhr", "17:30"),
        ("de", "1'250.50", "1,250.50"),
        ("de", "Köln, den 12. März 2026", "Köln, 12 March 2026"),
        ("fr", "Paris, le 1er juin 2027", "Paris, 1 June 2027"),
        ("fr", "17h30", "17:30"),
        ("fr", "12\u202f500,5", "12,500.5"),
        ("bn", "২৫০", "250"),
    ],
)
def test_facts_alone_need_no_model(source, text, expected):
    assert carrier(source).without_model(text) == expected


@pytest.mark.parametrize(
    ("source", "text", "good", "bad"),
    [
        ("de", "Es war am 03.05.2027.", "It was on May 3, 2027.", "It was on March 5, 2027."),
        ("de", "Es war am 03.05.2027.", "It was on 3 May 2027.", "It was on 03.05.2027."),
        (
            "de",
            "Er kommt dreimal wöchentlich.",
            "He comes three times a week.",
            "He comes three times a day.",
        ),
        ("de", "Er zahlt monatlich 50 €.", "He pays €50 a month.", "He pays €50 a week."),
        ("de", "Er kommt um halb neun.", "He comes at 8:30.", "He comes at half past nine."),
        ("de", "Er kam am 12. März an.", "He came on 12 March.", "He came on 12 März."),
        ("de", "Wir haben keine Hunde.", "We have no dogs.", "We have some dogs."),
        ("de", "Fragen Sie Herrn Bäcker.", "Please ask Mr Bäcker.", "Please ask Mr Baker."),
        ("fr", "Venez à 11\xa0h\xa020.", "Come at 11:20.", "Come at 11:30."),
        ("fr", "Il a 5 000 000 fans.", "He has 5,000,000 fans.", "He has 5,000 fans."),
        ("fr", "Au XVe siècle, oui.", "In the 15th century.", "In the 16th century."),
        ("it", "Non ho visto niente ieri.", "I did not see a thing.", "I saw a thing then."),
        ("es", "De dos a tres millones.", "Two million to three million.", "Two million to four million."),
        ("ru", "Это стоит 2,3 миллиона.", "It costs 2.3 million.", "It costs 2.3 billion."),
        ("zh", "一共有280万人。", "There are 2.8 million.", "There are 280 million."),
        (
            "zh",
            "会议在3月10日17:30开始。",
            "It starts on March 10 at 5:30 pm.",
            "It starts on May 10 at 5:30 pm.",
        ),
        ("zh", "这条路长240千米。", "The road is 240 km long.", "The road is 240,000 km long."),
        ("ja", "１０万４５００人が来た。", "104,500 people came.", "14,500 people came."),
        ("ko", "인구는 1억 2천만 명이다.", "It has 120 million people.", "It has 12 million people."),
        ("ko", "인구는 3천5백만 명이다.", "It has 35 million people.", "It has 5 million people."),
        ("hi", "वहाँ २० लाख लोग रहते हैं।", "2 million people live there.", "20 million people live there."),
        ("bn", "সে ১১:২০ এ এসেছিল।", "He came at 11:20.", "He came at 11:40."),
        ("th", "สร้างขึ้นในปี 2500", "It was built in 1957.", "It was built in 1975."),
        ("sv", "Vi ses kl. 17.30 i dag.", "See you at 5:30 pm today.", "See you at 7:30 pm today."),
        ("zh", "这所房子很旧。", "This house is very old.", "这所房子很旧。"),
    ],
)
def test_a_good_translation_into_english_passes_and_a_changed_one_does_not(source, text, good, bad):
    assert warnings(source, text, "en", good) == []
    assert warnings(source, text, "en", bad)


def test_loops_and_lengths_are_judged_by_the_script():
    text = "The children of the king play with the ball of the queen."
    assert not warnings("en", text, "hi", "राजा के बच्चे रानी के बच्चों के साथ रानी की गेंद से खेलते हैं।")
    assert not warnings("en", text, "he", "ילדי המלך משחקים בכדור של המלכה.")
    assert warnings("en", text, "zh", "国王的孩子的孩子的孩子的孩子在玩球。") == ["the model repeated itself"]
    assert warnings("en", text, "zh", "孩子玩球。") == ["the translation is oddly short"]


async def test_a_lost_frequency_is_tried_again_in_english_words_and_then_behind_a_stand_in():
    answers = {"Nimm X1 eine Pille.": "Take a pill X1."}
    model = model_from("de", lambda asked: answers.get(asked, "Take two pills a day."))
    output = await inkhorn.translate(model, "Nimm zweimal täglich eine Pille.", "en", source="de")
    assert (output, model.asked[1]) == ("Take a pill twice per day.", "Nimm twice per day eine Pille.")


async def test_chinese_sentences_come_out_with_a_space_between_them():
    model = model_from("zh", {"他走了。": "He left.", "我很好。": "I am fine."}.get)
    assert await inkhorn.translate(model, "他走了。我很好。", "en", source="zh") == "He left. I am fine."


@pytest.mark.parametrize(
    ("source", "text", "target", "expected"),
    [
        ("de", "Sehr geehrte Damen und Herren,", "en", "Dear Sir or Madam,"),
        ("de", "Sehr geehrter Herr von Arnim,", "en", "Dear Mr von Arnim,"),
        ("de", "Sehr geehrte Frau Dr. Müller,", "en", "Dear Dr Müller,"),
        ("de", "Sehr geehrte Frau Okafor,", "fr", "Chère Madame Okafor,"),
        ("de", "Liebe Anna,", "en", "Dear Anna,"),
        ("de", "Liebe Eltern,", "en", None),
        ("de", "Liebe ist schön.", "en", None),
        ("de", "Freundliche Grüsse", "en", "Kind regards"),
        ("fr", "Bonjour\u202f!", "en", "Hello!"),
        ("fr", "Je vous prie d’agréer, Madame, mes salutations distinguées.", "en", "Yours faithfully."),
        ("fr", "Veuillez accepter nos excuses.", "en", None),
        ("es", "Un cordial saludo,", "de", "Mit freundlichen Grüßen,"),
    ],
)
def test_greetings_and_closings_are_known_in_a_source(source, text, target, expected):
    assert set_phrase(text, find_language(source), find_language(target)) == expected


def test_each_language_of_the_catalog_is_detected_and_has_its_names():
    for code in {code for each in LISTINGS for code in (each.source, each.target)}:
        assert code in DETECTABLE
        assert known_code(english_name(code)) == known_code(native_name(code)) == code


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("es", "Atentamente,\nÍñigo Peña", "Kind regards,\nÍñigo Peña"),
        ("fr", "Cordialement,\n\nPierre Petit", "Kind regards,\n\nPierre Petit"),
        ("de", "Mit freundlichen Grüßen Anke Groß", "Kind regards, Anke Groß"),
        ("de", "Viele Grüße\nIhre Hausverwaltung", "Best wishes\nThe management"),
        ("de", "Hallo\nNeue Verwaltung", "Hello\nThe management"),
        ("ro", "Stimate domnule Țurcanu,", "Dear Mr Țurcanu,"),
        ("de", "Stadtwerke Lindau GmbH, Auenstraße 12, 88131 Lindau", None),
        ("de", "12 rue de la Paix, 75002 Paris", None),
        ("es", "Calle de Alcalá 45, 28014 Madrid", None),
    ],
)
async def test_a_letters_frame_needs_no_model(source, text, expected):
    translator = inkhorn.Translator(model_from(source, lambda _: "The management"))
    result = await translator.translate(text, source=source)
    assert (result.text, {each.level for each in result.segments}) == (expected or text, {"ok"})
