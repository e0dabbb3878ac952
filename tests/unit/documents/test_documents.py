import io
import random
import re
import zipfile
from xml.dom.minidom import parseString

import pytest
from markdown_it import MarkdownIt

from inkhorn.documents import limits
from inkhorn.documents.formats.table import prose_of
from inkhorn.errors import DocumentError
from inkhorn.tasks.translation.translate import translate_file
from inkhorn.tasks.translation.translator import Translator
from tests.support.translating import (
    FunctionModel,
    backwards,
    markdown_shape,
    markdown_structure,
    paragraph,
    part_of,
    run,
    word_file,
    wordy,
)

MARKDOWN = """\
---
title: Keep this
---
# Quick *start* {#start}

Run `make all` and read [the short guide](https://example.org/a_b "Its title") or the [manual],
which is **much longer**.[^1] Tom &amp; Anna wrote <kbd>Ctrl C</kbd> on <https://example.org>.\\
Another line with ![a logo](logo.png) inside.

> - [x] A quoted task that
>   runs over a line.

| Left side | Right \\| side |
|---|---|
| same | same |

    indented code stays

<div>Raw blocks stay</div>

[^1]: A small note.

[manual]: https://example.org/manual
"""
SRT = """\
1
00:00:01,000 --> 00:00:02,000 X1:1 X2:2
{\\an8}<i>When the rain stopped</i>

2
00:00:02,100 --> 00:00:04,000
<i>we walked
back home.</i>

3
00:00:05,000 --> 00:00:06,000
- Are you <b>cold</b> now?
- Not really.

4
00:00:07,000 --> 00:00:08,000

5
00:00:09,000 --> 00:00:10,000
42
"""
VTT = """\
WEBVTT - the title
Language: en

STYLE
::cue { color: red }

first cue
00:01.000 --> 00:02.000 align:start
<v Anna Lee>Salt &amp; pepper <00:01.500>please.

NOTE do not
translate this

00:03.000 --> 00:04.000
Thank you.
"""
TEXT = "Notes\n=====\n\n  First things come\n  first. Then rest.  \n\n* one item\n* 42\n"
SAMPLES = {"a.md": MARKDOWN, "a.srt": SRT, "a.vtt": VTT, "a.txt": TEXT}


async def through(answer, name, content):
    data = content.encode() if isinstance(content, str) else content
    output = await translate_file(FunctionModel(answer), data, name, "de", on_warning=lambda warning: None)
    return output.decode() if isinstance(content, str) else output


@pytest.mark.parametrize("name", SAMPLES)
async def test_a_translator_that_returns_its_input_changes_no_byte(name):
    assert await through(str, name, SAMPLES[name]) == SAMPLES[name]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
async def test_any_encoding_gives_utf8_with_the_same_line_ends(name, encoding, line_end):
    text = SAMPLES[name] + "\n“Café”\n"
    output = await through(wordy, name.upper(), text.replace("\n", line_end).encode(encoding))
    assert output.decode() == (await through(wordy, name, text)).replace("\n", line_end)


async def test_markdown_changes_only_in_its_prose():
    output = await through(backwards, "a.md", MARKDOWN)
    assert markdown_shape(output) == markdown_shape(MARKDOWN)
    assert output.startswith("---\ntitle: Keep this\n---\n# kciuQ *trats* {#start}\n")
    for part in (
        'nuR `make all` dna daer [eht trohs ediug](https://example.org/a_b "Its title")',
        "[launam][manual],\nhcihw si **hcum regnol**.[^1] moT &amp; annA etorw <kbd>Ctrl C</kbd>",
        "> - [x] A detouq ksat taht\n>   snur",
        "| tfeL edis | thgiR \\| edis |\n|---|---|\n| emas | emas |",
        "[^1]: A llams eton.",
    ):
        assert part in output


async def test_a_link_follows_its_words():
    answers = {"Please read the manual today.": "Heute bitte unbedingt noch das Handbuch lesen."}
    answers["the manual"] = "das Handbuch"
    output = await through(answers.get, "a.md", "Please read [the manual](m.html) today.")
    assert output == "Heute bitte unbedingt noch [das Handbuch](m.html) lesen."


@pytest.mark.parametrize("answer", ["1. Mai *ist* [da](x)", "- eins <b> | zwei", "# eins `zwei` &amp;"])
async def test_what_a_model_writes_stays_text(answer):
    parser = MarkdownIt("commonmark")
    [_, inline, _] = parser.parse(await through(lambda _: answer, "a.md", "The first of May"))
    assert [(token.type, token.content) for token in inline.children] == [("text", answer)]
    document = part_of(
        await through(lambda _: answer, "a.docx", word_file(paragraph(run("The first of May"))))
    )
    assert parseString(document).getElementsByTagName("w:t")[0].firstChild.data == answer


async def test_markdown_keeps_its_structure_whatever_the_translation():
    chance = random.Random(4)
    words = ["plain", "longer words", "end.", "(aside)", "said,", "`code`", "\n", "Núñez", "12", "snake_case"]
    spans = ["{}", "{}", "*{}*", "**{}**", "_{}_", "~~{}~~", "[{}](u)", "[**{}**](u)", "<b>{}</b>"]

    def scramble(sentence):
        parts = [part for part in wordy(sentence).split() if "X" in part or chance.random() > 0.2]
        parts += chance.choices(["und", "1.", "-", "l'eau", "„so“"], k=2)
        return " ".join(chance.sample(parts, len(parts)))

    for _ in range(300):
        pieces = [chance.choice(spans).format(f"some {chance.choice(words)} text") for _ in range(4)]
        source = chance.choice(["", "> ", "- "]) + " ".join(pieces)
        output = await through(scramble, "a.md", source)
        assert markdown_structure(output) == markdown_structure(source), (source, output)


async def test_a_sentence_over_several_cues_is_translated_whole_and_shared_out():
    model = FunctionModel()
    output = (await translate_file(model, SRT.encode(), "a.srt", "de")).decode()
    assert {"When the rain stopped we walked back home.", "Are you cold now?", "Not really."} <= set(
        model.asked
    )
    expected = re.sub(r"(?<![<\\/\w])[A-Za-z]{2,}", lambda word: word[0][::-1], SRT)
    assert output == expected


async def test_no_cue_is_left_empty_by_a_short_translation():
    source = "00:00:01,000 --> 00:00:02,000\nThank\n\n00:00:02,000 --> 00:00:03,000\nyou.\n"
    output = await through(lambda _: "Danke.", "a.srt", source)
    assert output == source.replace("Thank", "Danke.").replace("you.", "…")


async def test_webvtt_keeps_all_but_the_words_of_its_cues():
    expected = VTT.replace("Thank you", "knahT uoy").replace("Salt", "tlaS")
    assert await through(backwards, "a.vtt", VTT) == expected.replace("pepper", "reppep").replace(
        "please", "esaelp"
    )


async def test_word_keeps_styles_links_and_pictures_and_translates_every_part():
    link = f'<w:hyperlink r:id="hyperlink">{run("our terms")}</w:hyperlink>'
    body = paragraph(
        run("Ple"), "<w:proofErr/>", run("ase read "), link, run(" very "), run("closely.", "<w:b/>")
    )
    body += (
        f"<w:tbl><w:tr><w:tc>{paragraph(run('One cell'), '<w:r><w:drawing/></w:r>')}</w:tc></w:tr></w:tbl>"
    )
    source = word_file(
        body, paragraph(run("Top line")), paragraph(run("A note")), {"word/media/a.png": b"\x89\0"}
    )
    output = await through(backwards, "a.docx", source)

    def texts(name):
        return re.findall(r"<w:t [^>]*>([^<]+)", part_of(output, name))

    assert texts("word/document.xml") == ["esaelP daer ", "ruo smret", " yrev ", "ylesolc.", "enO llec"]
    assert (texts("word/header.xml"), texts("word/footnotes.xml")) == (["poT enil"], ["A eton"])
    assert re.findall("<[^>]*>", part_of(output)) == re.findall("<[^>]*>", part_of(source))
    assert zipfile.ZipFile(io.BytesIO(output)).read("word/media/a.png") == b"\x89\0"
    assert (
        await prose_of(source, "a.docx")
        == "Please read our terms very closely.\n\nOne cell\n\nTop line\n\nA note"
    )


@pytest.mark.parametrize("name", [*SAMPLES, "a.docx"])
async def test_an_empty_file_gives_an_empty_result(name):
    assert await through(backwards, name, b"") == b""


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"%PDF-1.7\n", "PDF"),
        ("a.docx", b"%PDF-1.7\n", "PDF"),
        ("a.txt", bytes(range(256)), "binary"),
        ("a.html", b"<p>Hello</p>", ".html"),
        ("a.srt", b"Only words", "no subtitles"),
        ("a.md", b">" * 100 + b" deep", "levels deep"),
        ("a.docx", b"Only words", "not a Word document"),
        ("a.docx", word_file("")[:-40], "damaged"),
        ("a.docx", word_file("<w:p>"), "not XML"),
        ("a.docx", word_file("<w:p>" * 300 + "</w:p>" * 300), "levels deep"),
        ("a.docx", word_file("", extra={"word/header.xml": "<!DOCTYPE a><a/>"}), "DOCTYPE"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_file_that_cannot_be_read_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(DocumentError, match=cause):
        await through(backwards, name, data)


async def test_files_past_the_limits_are_refused(monkeypatch):
    with pytest.raises(DocumentError, match="limit is 50,000,000"):
        await through(backwards, "a.txt", b"a" * (limits.MAX_FILE_BYTES + 1))
    with pytest.raises(DocumentError, match="limit is 5,000,000"):
        await through(backwards, "a.md", b"a" * (limits.MAX_CHARACTERS + 1))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(DocumentError, match="when unpacked"):
        await through(backwards, "a.docx", word_file("", extra={"big": b"\0" * 200_000}))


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


async def test_spans_change_places_with_their_words():
    answers = {
        "Pay the rent on Monday please.": "Bitte am Montag die Miete zahlen.",
        "the rent": "die Miete",
        "Monday": "Montag",
    }
    output = await through(answers.get, "a.md", "Pay [the rent](r) on\n**Monday** please.")
    assert output.replace("\n", " ") == "Bitte am **Montag** [die Miete](r) zahlen."
    link = f'<w:hyperlink r:id="hyperlink">{run("the rent")}</w:hyperlink>'
    source = word_file(paragraph(run("Pay "), link, run(" on "), run("Monday", "<w:b/>"), run(" please.")))
    link = link.replace("the rent", "die Miete")
    expected = paragraph(run("Bitte am "), run("Montag", "<w:b/>"), run(" "), link, run(" zahlen."))
    assert expected in part_of(await through(answers.get, "a.docx", source))


async def test_a_reference_link_with_a_space_keeps_its_label():
    output = await through(backwards, "a.md", "See [the page] [ref] now.\n\n[ref]: /a\n")
    assert output == "eeS [eht egap] [ref] won.\n\n[ref]: /a\n"


async def test_a_link_follows_its_word_to_either_end_of_the_sentence():
    answers = {
        "Tests for TLS compliance": "Tests für die Einhaltung von TLS",
        "Use TLS now": "TLS jetzt nutzen",
    }
    source = "Tests for [TLS](t) compliance\n\nUse [TLS](t) now"
    output = await through(lambda text: answers.get(text, text), "a.md", source)
    assert output == "Tests für die Einhaltung von [TLS](t)\n\n[TLS](t) jetzt nutzen"


async def test_text_in_another_encoding_is_refused_and_not_garbled():
    with pytest.raises(DocumentError, match="encoding other than"):
        await translate_file(FunctionModel(str), "Hello、世界。".encode("shift-jis"), "a.txt", "de")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("It’s a café.\r\n".encode() + "It’s ours.".encode("windows-1252"), "UTF-8, but line 2"),
        ("Привет, мир".encode()[:-1], "UTF-8, but line 1"),
        (b"\xef\xbb\xbfOne\nTwo\nA caf\xe9", "UTF-8, but line 3"),
        ("One\nTwo".encode("utf-16")[:-1], "UTF-16LE, but line 2"),
        ("Привет, как дела?".encode("windows-1251"), "encoding other than"),
        (b"<?xml version='1.0' encoding='koi8-r'?> \x81", "encoding other than"),
    ],
)
async def test_damaged_or_mixed_text_is_refused_and_not_garbled(data, cause):
    with pytest.raises(DocumentError, match=cause):
        await translate_file(FunctionModel(str), data, "a.txt", "de")


@pytest.mark.parametrize("text", ["„Sehr groß“", "«\xa0Un café\xa0»", "Hääyö", "“A MAÇÃ”"])
async def test_windows_1252_that_is_partly_valid_utf8_by_chance_is_read(text):
    assert await through(str, "a.txt", text.encode("windows-1252")) == text.encode()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
async def test_an_empty_file_with_a_byte_order_mark_gives_an_empty_result(encoding):
    assert await through(backwards, "a.srt", "".encode(encoding)) == b""


@pytest.mark.parametrize(
    ("source", "asked"),
    [
        ("[^1]: First note\n[^2]: Second note\n    goes on.\n", ["First note", "Second note goes on."]),
        ("Apple pie\n: A sweet\n: Another thing\n", ["Apple pie", "A sweet", "Another thing"]),
        ('!!! note inline "Some title"\n    Body here.\n', ["Some title", "Body here."]),
        (
            '???+ tip\n    Body here.\n\n=== "First tab"\n    Tab here.\n',
            ["Body here.", "First tab", "Tab here."],
        ),
        (
            ":::note Some title\nFirst part\n:::\n::: tip\nLast part\n:::\n",
            ["Some title", "First part", "Last part"],
        ),
        (
            "!!! tip\n    ```\n    some\n\n    code\n    ```\n\n    Body here.\n\n        more code\n",
            ["Body here."],
        ),
        (
            "- !!! tip\n\n      Body here.\n- Next item\n\nThe end.\n\n    some code\n",
            ["Body here.", "Next item", "The end."],
        ),
        ("[^a]: Likewise.\n\n    More here.\n\n[^b]: https://example.org\n", ["Likewise.", "More here."]),
        ("> [!faq]- Some title\n> Body here.\n", ["Some title", "Body here."]),
        ("[TOC]\n\n*[CSS]: Style sheets\n*[JS]: Scripts\n", ["Style sheets", "Scripts"]),
        ("{% if a %}\nFirst part\n{% else %}\nLast part\n{: .wide }\n", ["First part", "Last part"]),
        ("**Date:** Next week\n**Place**: Big room\n", ["Date: Next week", "Place: Big room"]),
        ("$$a$$ means some value.\n\n$$\nfirst\n\n", ["X1 means some value."]),
        ("## 1. First steps\n", ["First steps"]),
        (
            "Drink H<sub>2</sub>O daily<sup>3</sup> here.<sup>4</sup> Good.\n",
            ["Drink X1 daily here.", "Good."],
        ),
    ],
)
async def test_markdown_extensions_keep_their_markers_and_their_lines(source, asked):
    def shout(sentence):
        return re.sub("[a-z]+", lambda letters: letters[0][::-1].upper(), sentence)

    def skeleton(text):
        return re.sub("[A-Za-z]+", "", text)

    job = await Translator(FunctionModel()).prepare_file(source.encode(), "a.md")
    assert [segment.masked.text for segment in job.segments] == asked
    assert skeleton(await through(shout, "a.md", source)) == skeleton(source)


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
