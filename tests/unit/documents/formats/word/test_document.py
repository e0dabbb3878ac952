import io
import random
import re
import zipfile
from xml.dom.minidom import parseString

import pytest

from inkhorn.documents import limits
from inkhorn.documents.formats.table import prose_of
from inkhorn.documents.formats.word.document import read_word
from inkhorn.errors import DocumentError
from tests.support.translating import (
    backwards,
    paragraph,
    part_of,
    run,
    through,
    word_file,
)


async def test_word_keeps_styles_links_and_pictures_and_translates_every_part():
    link = f'<w:hyperlink r:id="hyperlink">{run("our terms")}</w:hyperlink>'
    body = paragraph(
        run("Ple"), "<w:proofErr/>", run("ase read "), link, run(" very "), run("closely.", "<w:b/>")
    )
    body += (
        f"<w:tbl><w:tr><w:tc>{paragraph(run('Top cell'), '<w:r><w:drawing/></w:r>')}</w:tc></w:tr></w:tbl>"
    )
    source = word_file(
        body, paragraph(run("Top line")), paragraph(run("A note")), {"word/media/a.png": b"\x89\0"}
    )
    output = await through(backwards, "a.docx", source)

    def texts(name):
        return re.findall(r"<w:t [^>]*>([^<]+)", part_of(output, name))

    assert texts("word/document.xml") == ["esaelP daer ", "ruo smret", " yrev ", "ylesolc.", "poT llec"]
    assert (texts("word/header.xml"), texts("word/footnotes.xml")) == (["poT enil"], ["A eton"])
    assert re.findall("<[^>]*>", part_of(output)) == re.findall("<[^>]*>", part_of(source))
    assert zipfile.ZipFile(io.BytesIO(output)).read("word/media/a.png") == b"\x89\0"
    assert (
        await prose_of(source, "a.docx")
        == "Please read our terms very closely.\n\nTop cell\n\nTop line\n\nA note"
    )


async def test_a_damaged_word_file_is_read_or_refused_but_never_crashes():
    chance, whole = random.Random(1), word_file(paragraph(run("Some words")))
    refused = 0
    for _ in range(400):
        data = bytearray(whole)
        data[chance.randrange(4, len(data))] ^= 1 << chance.randrange(8)
        try:
            assert "emoS sdrow" in part_of(await through(backwards, "a.docx", bytes(data)))
        except DocumentError:
            refused += 1
    assert refused > 200


def _raised(text, position="superscript"):
    return run(text, f'<w:vertAlign w:val="{position}"/>')


@pytest.mark.parametrize(
    ("runs", "answers", "expected"),
    [
        (
            [run("Drink H"), _raised("2", "subscript"), run("O in 20 m"), _raised("2"), run(" rooms.")],
            {"Drink X1 in 20 X2 rooms.": "Man trinke X1 in Zimmern von 20 X2."},
            "Man trinke H[2]O in Zimmern von 20 m[2].",
        ),
        (
            [run("Results"), _raised("1,2"), run(" show it."), _raised("3"), run(" Good day.")],
            {"Results show it.": "Befunde zeigen es.", "Good day.": "Guten Tag."},
            "Befunde[1,2] zeigen es.[3] Guten Tag.",
        ),
        (
            [run("The 21"), _raised("st"), run(" year ends on May 2"), _raised("nd")],
            {"The 21st year ends on May 2nd": "Das 21. Jahr endet am 2. Mai"},
            "Das 21. Jahr endet am 2. Mai",
        ),
        (
            [run("Drink H"), run("2", '<w:position w:val="-2"/>'), run("O daily.")],
            {"Drink X1 daily.": "Täglich viel X1 trinken."},
            "Täglich viel H[2]O trinken.",
        ),
    ],
)
async def test_word_raises_and_lowers_only_what_it_did(runs, answers, expected):
    output = await through(lambda text: answers.get(text, text), "a.docx", word_file(paragraph(*runs)))
    texts = re.findall(r"(<w:(?:vertAlign|position) [^>]*>)?</w:rPr><w:t [^>]*>([^<]+)", part_of(output))
    assert "".join(f"[{text}]" if position else text for position, text in texts) == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (word_file("")[:-40], "damaged"),
        (word_file("<w:p>"), "not XML"),
        (word_file("<w:p>" * 300 + "</w:p>" * 300), "levels deep"),
        (word_file("", extra={"word/header.xml": "<!DOCTYPE a><a/>"}), "DOCTYPE"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_word_file_that_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(DocumentError, match=cause):
        await through(backwards, "a.docx", data)


async def test_a_word_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(DocumentError, match="when unpacked"):
        await through(backwards, "a.docx", word_file("", extra={"big": b"\0" * 200_000}))


@pytest.mark.parametrize("answer", ["1. Mai *ist* [da](x)", "- eins <b> | zwei", "# eins `zwei` &amp;"])
async def test_what_a_model_writes_stays_text(answer):
    document = part_of(
        await through(lambda _: answer, "a.docx", word_file(paragraph(run("The first of May"))))
    )
    assert parseString(document).getElementsByTagName("w:t")[0].firstChild.data == answer


_LAUGHS = '<!DOCTYPE a [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><a>&b;</a>'
_COSTLY = {
    "XML elements": lambda: "<a>" + "<b/>" * 1_000_000 + "</a>",
    "For a file of": lambda: "<a>" + "<b/>" * 200_000 + "</a>",
    "XML attributes": lambda: "<a>" + '<b c="" d="" e=""/>' * 700_000 + "</a>",
    "thousands of attributes": lambda: "<a" + "".join(f' a{n}=""' for n in range(150_000)) + "/>",
    "different XML names": lambda: "<a>" + "".join(f"<a{n}/>" for n in range(11_000)) + "</a>",
    "namespace": lambda: f'<a xmlns="{"n" * 1000}"/>',
    "a tag or a text": lambda: f'<a b="{"c" * 18_000_000}"/>',
    "characters": lambda: "<a>" + f"<t>{'word ' * 1000}</t>" * 1001 + "</a>",
    "DOCTYPE": lambda: _LAUGHS,
    "not UTF-8": lambda: _LAUGHS.encode("utf-16"),
    "undefined entity": lambda: "<a>&b;</a>",
    "bytes of formatting": lambda: part_of(
        word_file(paragraph(run("Words ", f'<w:b w:val="{"1" * 100_000}"/>'), "<w:r><w:sym/></w:r>" * 700))
    ),
}


@pytest.mark.parametrize("cause", _COSTLY)
async def test_a_small_word_file_that_would_take_much_time_or_memory_is_refused(cause):
    with pytest.raises(DocumentError, match=cause):
        await prose_of(word_file("", extra={"word/document.xml": _COSTLY[cause]()}), "a.docx")


@pytest.mark.parametrize(
    ("name", "content_type"),
    [
        ("a.docm", "ms-word.document.macroEnabled"),
        ("a.dotm", "ms-word.template.macroEnabledTemplate"),
        ("a.dotx", "openxmlformats-officedocument.wordprocessingml.template"),
    ],
)
async def test_templates_and_files_with_macros_are_translated_and_keep_their_macros(name, content_type):
    kind = f"application/vnd.{content_type}.main+xml"
    types = f'<Types><Override PartName="/word/Body.xml" ContentType="{kind}"/></Types>'
    body = part_of(word_file(paragraph(run("Some words"))))
    parts = {"[Content_Types].xml": types, "word/body.xml": body, "word/vbaProject.bin": "Sub Main"}
    output = await through(backwards, name, word_file("", extra=parts))
    assert "emoS sdrow" in part_of(output, "word/body.xml")
    assert (part_of(output, "[Content_Types].xml"), part_of(output, "word/vbaProject.bin")) == (
        types,
        "Sub Main",
    )


def test_a_place_is_one_that_a_person_can_find():
    reference = '<w:r><w:footnoteReference w:id="{}"/></w:r>'.format
    body = paragraph(run("One"), reference(5)) + paragraph() + paragraph(run("Two"), reference(1))
    document = read_word(word_file(body, paragraph(run("Top")), paragraph(run("Note"))))
    assert [document.place(each.line) for each in document.passages] == [
        *("paragraph 1", "paragraph 2", "header", "footnote 2")
    ]


def test_a_phrase_in_braces_is_named_and_a_field_is_not():
    body = paragraph(run("Dear {name}, hello.")) + paragraph(run("Write {your own words here} now."))
    document = read_word(word_file(body))
    assert [(document.place(line), reason) for line, reason in document.omissions] == [
        ("paragraph 2", "the words inside {…} or <…>.")
    ]
