import random

import pytest

import inkhorn
from inkhorn.languages import classifier
from inkhorn.languages.codes import (
    DETECTABLE,
    english_name,
    is_right_to_left,
    known_code,
    native_name,
    script,
)
from inkhorn.languages.detection import UNKNOWN, foreign_language, language_of, rank_languages

SENTENCES = {
    "en": "Please send us the signed contract by the end of the month.",
    "de": "Bitte schicken Sie uns den unterschriebenen Vertrag bis zum Monatsende.",
    "fr": "Veuillez nous envoyer le contrat signé avant la fin du mois.",
    "es": "Por favor, envíenos el contrato firmado antes de que termine el mes.",
    "it": "La preghiamo di inviarci il contratto firmato entro la fine del mese.",
    "pt": "Por favor, envie-nos o contrato assinado até ao fim do mês.",
    "nl": "Stuur ons het ondertekende contract voor het einde van de maand.",
    "pl": "Prosimy o przesłanie podpisanej umowy do końca miesiąca.",
    "ro": "Vă rugăm să ne trimiteți contractul semnat până la sfârșitul lunii.",
    "sv": "Skicka det undertecknade avtalet till oss före månadens slut.",
    "tr": "Lütfen imzalı sözleşmeyi ay sonuna kadar bize gönderin.",
    "ru": "Пожалуйста, пришлите нам подписанный договор до конца месяца.",
    "uk": "Будь ласка, надішліть нам підписаний договір до кінця місяця.",
    "ar": "يرجى إرسال العقد الموقع إلينا قبل نهاية الشهر.",
    "hi": "कृपया महीने के अंत तक हमें हस्ताक्षरित अनुबंध भेज दें।",
    "ja": "月末までに署名済みの契約書をお送りください。",
    "zh": "请在月底之前把签好的合同寄给我们。",
    "ko": "월말까지 서명한 계약서를 보내 주십시오.",
}
NOT_FOREIGN = [
    *("Sign out", "Save", "OK", "", " \n", "12,345.60", "😀", "\ud800", "Δx = 5 μΩ", "TERMS AND CONDITIONS"),
    "Giovanni Rossi\nMaria Bianchi\nLuca Esposito\nFrancesca Romano\nMatteo Colombo",
    "Juan de la Cruz, Maria de los Santos, Pedro del Valle",
    "HANS MÜLLER, JÜRGEN SCHRÖDER, WOLFGANG SCHÄUBLE",
    "const res = await fetch(url, { method: 'POST' });",
    "https://example.org/die-wohnung-ist-sehr-schoen",
    "We had pasta al pomodoro.",
    "Jean-Luc Mélenchon and François Hollande met in Aix-en-Provence.",
    "The word 你好 means hello.",
    *("Dear Иван Петрович,", "Meet 山田太郎 at 東京駅.", "Best regards, محمد علي", "Mr van der Berg agrees."),
    *("12 rue de la Paix, 75002 Paris", "via della Conciliazione 4, Roma", "LOS ANGELES, LAS VEGAS, EL PASO"),
    "Name\nCity\nMüller\nKöln\nSchröder\nDüsseldorf",
    "The sign said Bitte nicht stören, so we left.",
]


@pytest.mark.parametrize("code", SENTENCES)
async def test_a_sentence_gives_its_bare_code_and_is_foreign_in_every_other_language(code):
    sentence = SENTENCES[code]
    assert await inkhorn.detect_language(sentence) == code
    assert foreign_language(sentence, code) is None
    assert {foreign_language(sentence, other) for other in {"en", "de", "ko"} - {code}} == {code}


@pytest.mark.parametrize("text", NOT_FOREIGN, ids=ascii)
def test_names_code_and_short_english_are_never_foreign(text):
    assert language_of(text) in ("en", None)
    assert foreign_language(text, "en") is None


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Das Haus ist alt.", "de"),
        ("DER MIETER HAT DIE WOHNUNG BIS ZUM ENDE DES MONATS ZU RÄUMEN.", "de"),
        ("我们使用NASA的数据。", "zh"),
        ("请联系a@b.com获取帮助。", "zh"),
        ("Привет", "ru"),
        ("Спасибо", "ru"),
        ("Windows не работает", "ru"),
        ("iPhone 很好用。", "zh"),
        ("Guten Morgen", "de"),
        ("LETZTE MAHNUNG", "de"),
        ("C'est la vie.", "fr"),
        ("Artikel\nMenge\nEinzelpreis\nSchreibtisch\nBürostuhl\nLampe", "de"),
        ("Désignation\nQuantité\nPrix unitaire\nMontant\nTotal", "fr"),
        ("Factura\nCantidad\nPrecio\nImporte\nDescripción", "es"),
    ],
)
def test_short_or_odd_text_is_told_where_it_shows_its_language(text, code):
    assert language_of(text) == code


def test_a_heading_in_kanji_is_not_chinese_and_an_unknown_language_has_no_foreign_sentences():
    assert foreign_language("東京都千代田区役所総務課", "ja") is None
    assert foreign_language(SENTENCES["de"], "gsw") is None


def test_a_long_text_is_judged_by_all_of_it_and_not_by_its_start():
    paragraphs = [SENTENCES["en"]] * 3_000 + [SENTENCES["de"]] * 7_000
    assert language_of(paragraphs) == "de"
    ranked = rank_languages("\n".join(paragraphs))
    assert list(ranked)[:2] == ["de", "en"]
    assert ranked["de"] == pytest.approx(0.73, abs=0.1)


@pytest.mark.parametrize("code", ["en", "de", "fr", "es", "it", "nl", "pl"])
def test_the_language_changes_at_most_once_while_a_sentence_is_typed(code):
    shown = ["en"]
    for end in range(len(SENTENCES[code]) + 1):
        shown.append(language_of(SENTENCES[code][:end], shown[-1]) or shown[-1])
    assert set(shown) == {"en", code}
    assert shown == sorted(shown, key=lambda each: each != "en")


def test_probabilities_sum_to_one_for_any_text():
    rng = random.Random(5)
    letters = "".join(SENTENCES.values()) + "\n<>{}`\0\udc00"
    for text in ("", *("".join(rng.choices(letters, k=rng.randrange(300))) for _ in range(30))):
        ranked = rank_languages(text)
        assert sum(ranked.values()) == pytest.approx(1)
        assert list(ranked)[-1] == UNKNOWN
        assert language_of(text) in (*DETECTABLE, None)


async def test_bytes_are_refused():
    with pytest.raises(inkhorn.OptionError, match="must be a string"):
        await inkhorn.detect_language(b"Hallo")


def test_a_damaged_model_in_the_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path))
    monkeypatch.setattr(classifier, "_pruned_model", lambda: {"weights": list(range(1000))})
    whole = classifier.extract()
    [stored] = tmp_path.glob("detection/*.npz")
    stored.write_bytes(whole[:500] + b"damage" + whole[506:])
    assert classifier.extract() == whole == stored.read_bytes()


@pytest.mark.parametrize(
    ("code", "names"),
    {
        "de": ["DE", "de-AT", "deu", "German", "Deutsch", "German (Austria)"],
        "en": ["eng", "en_GB"],
        "zh": ["zho", "cmn_Hans", "zh-Hant-TW", "中文"],
        "no": ["nb", "nob", "nb-NO"],
        "pt": ["por", "pob"],
        "hi": ["हिन्दी"],
    }.items(),
)
def test_a_language_is_found_by_any_of_its_names(code, names):
    assert set(map(known_code, names)) == {code}


def test_each_language_that_is_detected_has_names_and_a_script():
    assert set(classifier.log_likelihoods("a text")) == set(DETECTABLE)
    assert all(known_code(english_name(code)) == known_code(native_name(code)) == code for code in DETECTABLE)
    assert [code for code in DETECTABLE if is_right_to_left(code)] == ["ar", "fa", "he", "ps", "ug", "ur"]
    assert (script("rus"), native_name("deu"), script("xx")) == ("Cyrl", "Deutsch", "Zzzz")
