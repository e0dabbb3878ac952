import asyncio

import pytest

import inkhorn
from inkhorn import LanguageError, ModelError, OptionError, Translator
from tests.support.translating import FunctionModel, backwards

GERMAN = "Ich habe gestern einen langen Brief von meiner Mutter bekommen."
CHINESE = "今天天气很好，我们去公园散步吧。"


@pytest.fixture
def loaded(monkeypatch):
    """The models that have been loaded. A name such as "en-de" gives a model of that pair."""
    models = []

    async def load(name, **options):
        await asyncio.sleep(0)
        source, target = name.split("-")
        models.append(FunctionModel(backwards, [target], source, name))
        return models[-1]

    monkeypatch.setattr("inkhorn.api.load", load)
    return models


async def test_each_model_is_loaded_once_on_first_need_and_only_those_are_closed(loaded):
    given = FunctionModel(targets=["fr"], name="given")
    async with Translator([given, "en-de", "de-en", "en-es"]) as translator:
        assert (await translator.translate("Good day.", "fr")).models == ["given"]
        assert loaded == []
        results = await asyncio.gather(*(translator.translate("Good day.", to="de") for _ in range(3)))
        assert [each.models for each in results] == [["en-de"]] * 3
        back = await translator.translate("Guten Tag.", to="en", source="deu")
        assert (back.source, back.to, back.models) == ("de", "en", ["de-en"])
    assert [(each.manifest.name, each.closed) for each in loaded] == [("en-de", True), ("de-en", True)]
    assert not given.closed
    with pytest.raises(ModelError, match="closed"):
        await translator.translate("Good day.", "fr")


async def test_idle_models_are_closed_to_stay_under_the_budget(loaded):
    async with Translator(["en-de", "en-fr"], memory_budget=1) as translator:
        for to in ("de", "fr", "fr"):
            await translator.translate("Good day.", to)
        assert [(each.manifest.name, each.closed) for each in loaded] == [("en-de", True), ("en-fr", False)]


async def test_the_language_is_detected_unless_it_is_named(loaded):
    async with Translator(["fr-en", "de-en"]) as translator:
        assert (await translator.translate(GERMAN, "en", on_warning=id)).models == ["de-en"]
        assert (await translator.translate("Merci", "en", source="de", on_warning=id)).models == ["de-en"]
        with pytest.raises(LanguageError, match=r"too short.*--from"):
            await translator.translate("OK", "en")


@pytest.mark.parametrize(
    ("text", "to", "message"),
    [
        (GERMAN, "fr", r"in German \(de\).*opus-mt-de-en or google/flan-t5-base"),
        (CHINESE, "de", "in Chinese.*opus-mt-zh-en"),
    ],
)
async def test_a_text_that_no_model_reads_is_refused_with_its_language(text, to, message):
    with pytest.raises(LanguageError, match=message):
        await inkhorn.translate(FunctionModel(), text, to)


@pytest.mark.parametrize("source", [None, "en"])
@pytest.mark.parametrize(
    ("foreign", "to", "reason"),
    [
        (GERMAN, "fr", "It is in German, not English."),
        (GERMAN, "de", "It is in German already."),
        (CHINESE, "de", "It is in Chinese, not English."),
    ],
)
async def test_a_foreign_sentence_is_kept_and_marked(source, foreign, to, reason):
    model, warnings = FunctionModel(), []
    english = "We have read the letter that you sent us last week, and we would like to thank you for it."
    text = f"{english}\n\n{foreign}\n\n{english}"
    result = await Translator(model).translate(text, to, source=source, on_warning=warnings.append)
    assert (result.text, model.asked) == (text.replace(english, backwards(english)), [english])
    assert [(each.source, each.level, each.reasons) for each in result.segments][1] == (
        foreign,
        "kept",
        [reason],
    )
    assert [each.source for each in warnings] == [foreign]


async def test_a_named_source_overrules_detection_of_the_whole_text_with_a_doubt():
    model = FunctionModel(targets=["en"], source="nl")
    [segment] = (await Translator(model).translate(GERMAN, source="nl", on_warning=id)).segments
    assert (segment.text, segment.level) == (backwards(GERMAN), "doubtful")
    assert segment.reasons[0] == "It seems to be in German, but was read as Dutch."


async def test_the_smaller_part_of_a_mixed_text_can_be_named_and_the_rest_is_kept():
    french = "Nous avons bien reçu votre lettre, et nous vous remercions de votre confiance. " * 3
    model = FunctionModel(targets=["en"], source="de")
    result = await Translator(model).translate(french + GERMAN, source="de", on_warning=id)
    assert result.text == french + backwards(GERMAN)


async def test_a_model_of_a_language_that_cannot_be_detected_is_trusted():
    result = await Translator(FunctionModel(targets=["en"], source="gsw")).translate(GERMAN, on_warning=id)
    assert (result.source, result.models) == ("gsw", ["function"])


async def test_a_text_in_the_target_language_comes_back_as_it_is_with_a_warning():
    data, warnings = f"# Brief\r\n\r\n{GERMAN}".encode("utf-16"), []
    result = await Translator(FunctionModel()).translate_file(data, "a.md", "de", on_warning=warnings.append)
    assert (result.data, result.source, result.models) == (data, "de", [])
    assert [each.level for each in result.segments] == ["kept"]
    assert "in German already" in warnings[0].reason


@pytest.mark.parametrize(
    ("source", "targets", "to", "written"),
    [
        ("zho", ["eng"], "en", "en"),
        ("eng", ["pob", "por"], "pt", "pt"),
        ("eng", ["pob", "por"], "pt-BR", "pt-BR"),
    ],
)
async def test_opus_mts_own_codes_are_understood(source, targets, to, written):
    result = await Translator(FunctionModel(backwards, targets, source)).translate(
        "Go on. Sit.", to, source=source
    )
    assert (result.source, result.to) == (source[:2], written)


@pytest.mark.parametrize("models", [[], [5], 5, [None], b"name"])
def test_what_is_no_list_of_models_is_refused(models):
    with pytest.raises(OptionError, match="takes a list"):
        Translator(models)


@pytest.mark.parametrize(
    "name", ["de", "DE", "de-AT", "de_DE", "de_DE.UTF-8", "deu", "ger", "German", " de-Latn-CH "]
)
async def test_a_language_is_found_by_any_of_its_names(name):
    result = await Translator(FunctionModel()).translate("Good day.", name, source="en-GB")
    assert (result.source, result.to) == ("en", "de")


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        ({"to": "ja"}, r"to Japanese \(ja\)\. It knows de, fr, from English .*opus-mt-en-ja"),
        (
            {"to": "fr", "source": "de"},
            r"from German \(de\) to French .*opus-mt-de-en.*, and then .*opus-mt-en-fr",
        ),
        ({"to": "en", "source": "en"}, "same language"),
        ({"to": "klingon"}, "'klingon'.*by its code"),
        ({"to": ""}, "by its code"),
    ],
)
async def test_a_missing_language_is_named_with_what_would_translate_it(languages, message):
    with pytest.raises(LanguageError, match=message):
        await inkhorn.translate(FunctionModel(), "Good day.", **languages)


async def test_a_result_has_each_sentence_and_what_was_left_out_with_place_and_level():
    def answer(sentence):
        return "" if "bad" in sentence else backwards(sentence).replace("250", "").replace("X1", "")

    warnings = []
    data = b"# Good day\n\nA **bad**\none. We saw 250 of the boats.\n\n![An old house](a.png)\n"
    result = await Translator(FunctionModel(answer)).translate_file(
        data, name="in/note.md", to="de", on_warning=warnings.append
    )
    assert (result.name, result.data[:11]) == ("note.de.md", b"# dooG yad\n")
    assert result.text.startswith("dooG yad\nA bad one.")
    assert [(each.source, each.place, each.level, bool(each.reasons)) for each in result.segments] == [
        ("Good day", "line 1", "ok", False),
        ("A bad one.", "line 3", "kept", True),
        ("We saw 250 of the boats.", "line 4", "doubtful", True),
        ("", "line 6", "kept", True),
    ]
    assert [(each.place, each.source) for each in warnings] == [
        (each.place, each.source) for each in result.segments[1:]
    ]
