import asyncio
from dataclasses import replace

import pytest

import inkhorn
from inkhorn import LanguageError, ModelError, OptionError, Translator
from tests.support.translating import FunctionModel, backwards


class Named(FunctionModel):
    closed = False

    def __init__(self, name, targets, source="en"):
        super().__init__(targets=targets)
        self.manifest.name = name
        self.manifest.tasks = replace(self.manifest.tasks, source_language=source)

    async def close(self):
        self.closed = True


@pytest.fixture
def loaded(monkeypatch):
    """The models that have been loaded. A name such as "en-de" gives a model of that pair."""
    models = []

    async def load(name, **options):
        await asyncio.sleep(0)
        source, target = ("en", "de") if name == "google-t5/t5-small" else name.split("-")
        models.append(Named(name, [target], source))
        return models[-1]

    monkeypatch.setattr("inkhorn.api.load", load)
    return models


async def test_each_model_is_loaded_once_on_first_need_and_only_those_are_closed(loaded):
    given = Named("given", ["fr"])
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


async def test_without_models_it_uses_the_default(loaded):
    async with Translator() as translator:
        assert (await translator.translate("Good day.", to="de")).models == ["google-t5/t5-small"]


@pytest.mark.parametrize("models", [[], [5], 5, [None], b"name"])
def test_what_is_no_list_of_models_is_refused(models):
    with pytest.raises(OptionError, match="takes a list"):
        Translator(models)


@pytest.mark.parametrize("name", ["de", "DE", "de-AT", "de_DE", "deu", "ger", "German", " de-Latn-CH "])
async def test_a_language_is_found_by_any_of_its_names(name):
    result = await Translator(FunctionModel()).translate("Good day.", name, source="en-GB")
    assert (result.source, result.to) == ("en", "de")


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        ({"to": "ja"}, r"to Japanese \(ja\)\. It knows de, fr, from English .*opus-mt-en-ja"),
        ({"to": "fr", "source": "de"}, r"from German \(de\) to French .*opus-mt-de-fr"),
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
