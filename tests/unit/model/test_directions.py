from types import SimpleNamespace

import pytest

from inkhorn.model.directions import directions_of, find_direction
from inkhorn.model.manifest import Tasks

CHINESE = "cmn cmn_Hans cmn_Hant cmn_Latn lzh yue_Hans"


def manifest(source, targets, name="opus", family="marian", **tasks):
    prefixes = {code: f">>{code}<< " for code in targets.split()}
    return SimpleNamespace(name=name, family=family, tasks=Tasks(source, prefixes, **tasks))


@pytest.mark.parametrize(
    ("targets", "to", "code"),
    [
        ("pob por", "pt", "por"),
        ("pob por", "pt-PT", "por"),
        ("pob por", "PT-br", "pob"),
        ("pob por", "pob", "pob"),
        ("pob por", "Portuguese", "por"),
        ("es fr pt_BR pt_br pt", "pt", "pt"),
        ("es fr pt pt_BR", "pt-BR", "pt_BR"),
        ("pob", "pt", "pob"),
        (CHINESE, "zh", "cmn_Hans"),
        (CHINESE, "zh-CN", "cmn_Hans"),
        (CHINESE, "zh-TW", "cmn_Hant"),
        (CHINESE, "zh-Hant", "cmn_Hant"),
        (CHINESE, "cmn", "cmn"),
        (CHINESE, "yue_Hans", "yue_Hans"),
        ("cmn_Hans", "zh-Hant", None),
        ("acm ara_Latn arq ara", "ar", "ara"),
        ("mol ron", "ro", "ron"),
        ("bul_Latn", "bg", None),
        ("srp_Latn srp_Cyrl", "sr", "srp_Cyrl"),
        ("srp_Cyrl srp_Latn", "sr-Latn", "srp_Latn"),
        ("jap", "ja", "jap"),
        ("deu", "de-AT", "deu"),
        ("deu", "fr", None),
        ("deu", "", None),
    ],
)
def test_a_language_finds_its_target_token(targets, to, code):
    found = find_direction(manifest("eng", targets), "en", to)
    assert (found and found.prefix) == (code and f">>{code}<< ")


@pytest.mark.parametrize(
    ("code", "read", "unread"),
    [("zho", "zh", "ja"), ("ROMANCE", "pt", "de"), ("ces+slk", "sk", "pl"), ("mul", "fi", "en")],
)
def test_a_source_is_one_language_or_a_group(code, read, unread):
    model = manifest(code, "eng")
    assert find_direction(model, read, "en")[:2] == (read, "en")
    assert find_direction(model, unread, "en") is None


def test_only_flan_translates_into_english_without_its_config_saying_so():
    flan, plain = (manifest("en", "de", name, "t5") for name in ("google/flan-t5-base", "t5-base"))
    assert find_direction(flan, "fr", "en").prefix == "translate French to English: "
    assert [each[:2] for each in directions_of(plain)] == [("en", "de")]
