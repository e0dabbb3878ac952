import pytest

from inkhorn.languages.tables import find_language
from inkhorn.model.calibration import Calibration
from inkhorn.model.manifest import Tasks
from inkhorn.model.sureness import Sureness
from inkhorn.tasks.translation.checks import Attempt, check_attempt
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from inkhorn.tasks.translation.meaning import changes_of_meaning
from inkhorn.tasks.translation.pitfalls import find_expression
from inkhorn.tasks.translation.quotes import pair_quotes
from inkhorn.tasks.translation.set_phrases import set_phrase
from inkhorn.tasks.translation.translate import translate
from inkhorn.tasks.translation.translator import Translator
from tests.support.translating import FunctionModel

ENGLISH = find_language("en")


async def outcome_of(model, text):
    translator, warnings = IncrementalTranslator(model), []
    bitext = await translator.prepare(text)
    await translator.run(bitext, "de", on_warning=warnings.append)
    return bitext.segments[0].outcome, warnings


@pytest.mark.parametrize(
    ("confidence", "level", "warns"),
    [(-0.1, "ok", False), (-0.5, "unsure", False), (-1.0, "doubtful", True), (-2.0, "kept", True)],
)
async def test_the_level_follows_the_models_confidence_and_unsure_costs_no_retry(confidence, level, warns):
    model = FunctionModel(lambda _: ("Das Haus ist alt.", confidence))
    outcome, warnings = await outcome_of(model, "The house is old.")
    assert (outcome.level, bool(warnings), len(model.asked) > 1) == (level, warns, warns)
    assert bool(outcome.reasons) == (level != "ok")


@pytest.mark.parametrize(
    ("source", "confidence", "reason"),
    [
        ("The house is old.", -0.38, None),
        ("The tables are old.", -0.3, "“Tabellen” may be the wrong sense of “tables”."),
        ("The tables are old.", -0.1, None),
        ("The coat is old.", -0.38, None),
        ("The house fell apart.", -0.3, "The model may have taken “fell apart” word for word."),
        ("The house fell apart.", -0.1, None),
    ],
)
async def test_the_model_must_be_surer_where_the_source_has_a_pitfall(source, confidence, reason):
    outcome, warnings = await outcome_of(
        FunctionModel(lambda _: ("Die Tabellen sind alt.", confidence)), source
    )
    assert (outcome.level, [*outcome.reasons]) == (("unsure", [reason]) if reason else ("ok", []))
    assert not warnings


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("They called the big match off.", "called the big match off"),
        ("Dropping by is fine.", "Dropping by"),
        ("She is taking them over.", "taking them over"),
        ("We changed our mind.", "changed our mind"),
        ("They ran intolerably fast.", None),
        ("He ran, out of habit.", None),
    ],
)
def test_an_expression_is_found_in_any_form_and_by_whole_words(sentence, words):
    assert find_expression(sentence, ENGLISH) == words
    assert find_expression(sentence, find_language("tr")) is None


@pytest.mark.parametrize(
    ("language", "text", "is_doubted"),
    [
        ("zh", "谢谢你。", False),
        ("zh", "我的房东说，房子的租金下个月会上涨，所以我们决定搬到别的地方去住。", True),
        ("ja", "大家さんは来月から家賃が上がると言ったので、私たちは引っ越すことにしました。", True),
    ],
)
def test_only_a_short_sentence_without_spaces_gets_the_allowance_for_few_words(language, text, is_doubted):
    attempt = Attempt("We will move.", -0.92, Sureness(0), True, False, False)
    findings = check_attempt(text, attempt, find_language(language), ENGLISH, Calibration())
    assert ("the model is unsure of it" in [each.reason for each in findings]) == is_doubted


async def test_the_thresholds_are_the_models_own():
    model = FunctionModel(lambda _: ("Das Haus ist alt.", -0.6))
    model.manifest.tasks = Tasks("en", {"de": ""}, calibration=Calibration(unsure_below=-0.7))
    assert (await outcome_of(model, "The house is old."))[0].level == "ok"


@pytest.mark.parametrize(
    ("family", "name", "level"), [("t5", "t5", "unsure"), ("t5", "FLAN", "ok"), ("marian", "a", "ok")]
)
async def test_a_manifest_without_thresholds_gets_those_of_its_kind_of_model(family, name, level):
    model = FunctionModel(lambda _: ("Das Haus ist alt.", -0.45))
    model.manifest.family, model.manifest.name = family, name
    assert (await outcome_of(model, "The house is old."))[0].level == level


async def test_a_short_sentence_that_comes_back_with_only_its_time_reworded_is_not_translated():
    assert (await outcome_of(FunctionModel(str), "Wake me at half past six."))[0].level == "kept"


async def test_a_date_that_can_be_read_in_two_ways_is_copied_and_marked():
    outcome, _ = await outcome_of(FunctionModel(lambda _: "Es ist am X1 fällig."), "It is due on 03/04/2025.")
    assert (outcome.text, outcome.level) == ("Es ist am 03/04/2025 fällig.", "unsure")


@pytest.mark.parametrize(
    ("to", "text", "good", "bad"),
    [
        ("de", "Don't open it.", "Öffne es nicht.", "Öffne es."),
        ("de", "It is not possible.", "Es ist unmöglich.", "Es ist für uns möglich."),
        ("de", "It is possible.", "Es ist möglich.", "Es ist nicht möglich."),
        (
            "fr",
            "Only he came, and he won't stay.",
            "Lui seul est venu, et il ne reste pas.",
            "Il est venu et reste.",
        ),
        ("fr", "I have a dog.", "Je n'ai qu'un chien.", "Je n'ai pas de chien."),
        ("de", "Prices exclude VAT.", "Preise ohne MwSt.", "Preise inklusive MwSt."),
        ("de", "Please sign out now.", "Bitte melden Sie sich ab.", "Bitte melden Sie sich an."),
        ("ro", "Come tomorrow.", "Vino mâine.", "Vino azi."),
    ],
)
def test_a_lost_or_added_negation_and_an_opposite_are_noticed(to, text, good, bad):
    assert not list(changes_of_meaning(text, good, ENGLISH, find_language(to)))
    assert list(changes_of_meaning(text, bad, ENGLISH, find_language(to)))


@pytest.mark.parametrize(
    ("source", "text", "good", "bad"),
    [
        ("de", "Die Kaution bleibt.", "The deposit stays.", "The caution stays."),
        ("fr", "La librairie brûle.", "The bookshop burns.", "The library burns."),
        ("es", "Está embarazada.", "She is pregnant.", "She is embarrassed."),
        ("ro", "Magazinul e mic.", "The shop is small.", "The magazine is small."),
    ],
)
def test_a_false_friend_is_noticed(source, text, good, bad):
    assert not list(changes_of_meaning(text, good, find_language(source), ENGLISH))
    assert "seldom means" in next(changes_of_meaning(text, bad, find_language(source), ENGLISH))


@pytest.mark.parametrize(
    ("source", "text", "level"),
    [
        *(("fr", "Rentrons.", "unsure"), ("de", "Schreibtisch", "unsure"), ("en", "Hurry!", "unsure")),
        *(("fr", "Sophie !", "ok"), ("de", "BMW", "ok"), ("en", "Status", "ok")),
    ],
)
async def test_a_lone_word_that_the_model_copies_is_marked_unless_it_is_known_to_be_right(
    source, text, level
):
    model = FunctionModel(str, ["de" if source == "en" else "en"], source)
    assert [each.level for each in (await Translator(model).translate(text, source=source)).segments] == [
        level
    ]


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("It is late,” he said.", "Il est tard », dit-il.", "Il est tard”, dit-il."),
        ('He said: "Go home.', "Il dit : « Rentre.", 'Il dit : "Rentre.'),
        ("It is “new” here.", "Es ist „neu» hier.", "Es ist „neu“ hier."),
        ("It is “new” here.", "C'est « neuf » ici.", "C'est « neuf » ici."),
        ("“Go home.”", "« Rentre.", "« Rentre. »"),
        ("“Go home.”", "Rentre. »", "“Rentre.”"),
        ("“Go, now,” he said.", "« Va, vite, dit-il.", "« Va, vite », dit-il."),
        ("Go home.", "Rentre. »", "Rentre."),
    ],
)
def test_quotation_marks_pair_up_within_a_sentence_and_with_those_of_others(text, answer, expected):
    assert pair_quotes(text, answer) == expected


@pytest.mark.parametrize(
    ("source", "text", "target", "expected"),
    [
        ("en", "Kind regards,", "de", "Mit freundlichen Grüßen,"),
        ("en", "Best wishes, Rose Hill", "fr", "Bien cordialement, Rose Hill"),
        ("en", "Dear Mrs. Green,", "ro", "Stimată doamnă Green,"),
        ("en", "Dear Anna,", "de", "Guten Tag Anna,"),
        ("en", "Dear Tenant,", "de", None),
        ("en", "Sign Out", "de", "Abmelden"),
        ("en", "Cut!", "de", None),
        ("en", "Cancel it", "de", None),
        ("de", "Abbrechen", "fr", "Annuler"),
        ("fr", "Cordialement,", "en", "Kind regards,"),
    ],
)
def test_a_set_phrase_comes_from_the_tables(source, text, target, expected):
    assert set_phrase(text, find_language(source), find_language(target)) == expected


async def test_a_set_phrase_is_streamed_in_its_place_and_gives_way_to_a_banned_word():
    model, chunks = FunctionModel(), []
    assert await translate(model, "Cancel\n\nGo", "de", on_token=chunks.append) == "Abbrechen\n\noG"
    assert [(each.index, each.text) for each in chunks] == [(0, "Abbrechen"), (1, "oG")]
    assert await translate(model, "Cancel", "de", bad_words=["Abbrechen"]) == "lecnaC"
