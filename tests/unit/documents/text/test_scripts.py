import random
import re
import unicodedata

import pytest

from inkhorn.documents.text.alignment import word_spans
from inkhorn.documents.text.passage import Mark, Passage
from inkhorn.documents.text.placement import carry_marks
from inkhorn.documents.text.protection import mask, protected_spans
from inkhorn.documents.text.segmenting import respace, split_passage
from inkhorn.documents.text.sentences import split_sentences
from inkhorn.languages.scripts import MARKS, is_mark
from inkhorn.tasks.translation.glossary import Glossary


def pieces(text, code, fits=lambda _: True):
    return [piece.text for piece in split_passage(Passage(text), code, fits)]


@pytest.mark.parametrize(
    ("code", "sentences"),
    [
        ("hi", ["डॉ. शर्मा घर पर हैं।", "क्या यह पुराना है?", "हाँ।"]),
        ("bn", ["বাড়িটি খুব পুরানো।", "আমি যাচ্ছি।"]),
        ("ar", ["هل وصل د. أحمد؟", "نعم، وصل."]),
        ("el", ["Τι ώρα είναι;", "Είναι αργά."]),
        ("es", ["¿Vino el Sr. García?", "¡Claro que sí!", "Lea la página 12.", "Gracias."]),
        ("fr", ["M. Dupont a dit : « Bonjour. »", "« Ça va ? »", "Mme. Roy arrive."]),
        ("de", ["Am 3. Mai kommt z. B. Herr Roth.", "Er wohnt im Ulmenweg 14.", "Ab heute zzgl. Porto."]),
        ("deu", ["»Geh heim.«", "„Warum?“", "Er blieb stehen.", "1990 ging er."]),
        ("ru", ["Это написал А. С. Пушкин.", "Он жил в г. Москве."]),
        ("sv", ["Han är en man.", "Det är ok.", "Vi ses kl. 17."]),
        ("ko", ["네.", "집이 오래되었습니다.", "3명이 삽니다."]),
        ("th", ["บ้านหลังนี้เก่าแล้ว ฉันอยู่ที่นี่"]),
    ],
)
def test_sentences_are_cut_out_whole_with_their_signs(code, sentences):
    assert pieces(" ".join(sentences), code)[1::2] == sentences


@pytest.mark.parametrize(
    ("code", "sentences"),
    [
        ("zh", ["他走了。", "“你好吗？”", "我很好!", "谢谢。"]),
        ("ja", ["「はい。」と彼は言った。", "「行きます。」", "雨です。"]),
        ("hi", ["यह घर है।", "वह पुराना है।"]),
    ],
)
def test_sentences_need_no_space_between_them(code, sentences):
    assert split_sentences("".join(sentences), code) == sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("„Geh heim. Es ist spät.“", ["„", "Geh heim.", " ", "Es ist spät.", "“"]),
        ("« Rentre. Il est tard. »", ["« ", "Rentre.", " ", "Il est tard.", " »"]),
        ("Es kostet 50,– €.", ["", "Es kostet 50,– €.", ""]),
    ],
)
def test_only_a_quotation_mark_without_its_partner_is_left_outside(text, expected):
    assert pieces(text, "de") == expected


def test_no_letter_or_mark_is_lost_or_parted_from_its_letter():
    rng = random.Random(3)
    syllables = "है ने ที่ น้ำ เก่า 家 は 집 دَ בָ e\u0301 ১২ a@b.com"
    parts = [*syllables.split(), *"   ।。؟.!«»「」¿،"]
    for _ in range(300):
        text = "".join(rng.choices(parts, k=rng.randrange(30)))
        found = pieces(text, rng.choice(["hi", "th", "zh", "fr"]), lambda piece: len(piece) < 12)
        assert "".join(found) == text
        assert not any(each.isalnum() or is_mark(each) for each in "".join(found[::2]))
        assert not any(is_mark(piece[0]) for piece in found if piece)


def test_the_pattern_for_marks_has_those_of_the_scripts_and_no_sign():
    blocks = [*range(0x300, 0x370), *range(0x590, 0x6E0), *range(0x900, 0xDE0), *range(0xE00, 0xE80)]
    marks = re.compile(f"[{MARKS}]")
    for character in map(chr, blocks):
        category = unicodedata.category(character)
        assert marks.match(character) or category[0] != "M", ascii(character)
        assert not marks.match(character) or category != "Nd", ascii(character)
    assert not marks.search("।॥،؟۔־")


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("请联系a@b.com获取帮助。", ["a@b.com"]),
        ("访问https://a.org/x，然后打开file_name.txt文件。", ["https://a.org/x", "file_name.txt"]),
        ("见https://zh.example.org/wiki/北京。", ["https://zh.example.org/wiki/北京"]),
        ("a@b.com으로 보내세요.", ["a@b.com"]),
        ("ส่งไปที่a@b.comได้เลย", ["a@b.com"]),
        ("www.a.org पर जाएँ या www.b.org।", ["www.a.org", "www.b.org"]),
    ],
)
def test_an_address_is_hidden_without_the_words_that_touch_it(text, hidden):
    masked = mask(text, lambda _: True)
    assert [text[start:end] for start, end in protected_spans(text)] == list(masked.hidden) == hidden
    assert masked.restore(masked.text) == text


def test_a_word_is_hidden_with_its_vowel_signs_and_a_syllable_is_a_word():
    assert mask("यह किताब है", lambda each: each != "त").hidden == ("किताब",)
    assert mask("है।", lambda _: True).has_words
    assert mask("บ้านเก่า", lambda _: True).restore("The house is old.") == "The house is old."


@pytest.mark.parametrize("translation", ["บ้านหลังนี้เก่ามากแล้ว", "यह घर बहुत पुराना है", "这所房子非常旧"])
def test_bold_lands_on_a_part_of_the_translation_and_between_whole_letters(translation):
    sentence = Passage("This house is very old", (Mark(5, "open", "<b>"), Mark(10, "close", "</b>")))
    start, end = (mark.offset for mark in carry_marks(sentence, translation).marks)
    assert 0 < end - start < len(translation) / 2
    assert {start, end} <= {edge for span in word_spans(translation) for edge in span}
    assert not is_mark(translation[end])
    assert translation[end - 1] != "เ"


def test_a_translation_without_spaces_is_shared_between_subtitles():
    sentence = Passage("When it rains, we stay at home.", (Mark(14, "cut", "|"),))
    assert carry_marks(sentence, "下雨的时候，我们待在家里。").markup() == "下雨的时候，|我们待在家里。"


def test_sentences_get_a_space_between_them_where_the_target_has_one():
    gap = Passage("」", (Mark(1, "close", "</b>"), Mark(1, "open", "<i>")))
    assert respace(gap, "ja", "en").markup() == "」</b> <i>"
    assert [respace(Passage(" "), "en", to).text for to in ("zh", "ko")] == ["", " "]


@pytest.mark.parametrize(
    ("code", "term", "text", "found"),
    [
        ("hi", "कम", "कमी है पर दाम कम है", ["कम"]),
        ("th", "บ้าน", "ฉันอยู่บ้านนี้", ["บ้าน"]),
        ("th", "ป", "ป่า", []),
        ("zh", "押金", "请支付押金。", ["押金"]),
        ("ko", "보증금", "보증금을 내세요.", ["보증금"]),
        ("ar", "عقد", "هذا عَقْد جديد", ["عَقْد"]),
        ("tr", "iade", "İade yok.", ["İade"]),
        ("de", "Kaution", "Zwei Kautionen.", ["Kautionen"]),
        ("fr", "loyer", "Les loyers et le loyer.", ["loyers", "loyer"]),
    ],
)
def test_a_term_is_found_as_a_word_of_its_script(code, term, text, found):
    assert [text[each.start : each.end] for each in Glossary({term: "x"}).find(text, code)] == found
