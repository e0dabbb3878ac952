import random
import re
from collections import Counter

import pytest

from inkhorn.documents.formats.word.document import read_word
from inkhorn.tasks.translation.translate import translate_file
from tests.support.translating import FunctionModel, backwards, paragraph, part_of, run, through, word_file
from tests.support.word_markup import (
    ALPHA,
    CHART,
    DRAWING,
    DROP_CAP,
    NO_BREAK,
    SOFT,
    VML,
    field,
    maths,
    ruby,
    shown,
    text_box,
)

BOLD = "<w:b/>"
MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STYLES = f"""<w:styles xmlns:w="{MAIN}">
<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Note"><w:basedOn w:val="Secret"/></w:style>
<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Was"><w:rPr><w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange></w:rPr></w:style>
<w:style w:styleId="HTMLVorformatiert"><w:name w:val="HTML Preformatted"/></w:style>
</w:styles>"""
LISTS = f"""<w:numbering xmlns:w="{MAIN}">
<w:abstractNum w:abstractNumId="0"><w:lvl><w:lvlText w:val="Chapter %1"/></w:lvl></w:abstractNum>
<w:abstractNum w:abstractNumId="1"><w:lvl><w:lvlText w:val="%1."/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>
</w:numbering>"""


def styled(body):
    return word_file(body, extra={"word/styles.xml": STYLES, "word/numbering.xml": LISTS})


def style(name):
    return f'<w:pPr><w:pStyle w:val="{name}"/></w:pPr>'


def numbered(number):
    return f'<w:pPr><w:numPr><w:numId w:val="{number}"/></w:numPr></w:pPr>'


def with_part(name, content_type, xml):
    types = part_of(word_file(""), "[Content_Types].xml").replace(
        "</Types>", f'<Override PartName="/{name}" ContentType="application/vnd.{content_type}+xml"/></Types>'
    )
    return word_file(paragraph(run("Some words")), extra={"[Content_Types].xml": types, name: xml})


CASES = {
    "a range": (
        [run("See pages 10"), NO_BREAK, run("12 now.")],
        {"See pages X1 now.": "Jetzt X1 lesen."},
        "Jetzt 10‑12 lesen.",
    ),
    "a hyphen in the same run": (
        ["<w:r><w:t>Pages 10</w:t><w:noBreakHyphen/><w:t>12</w:t></w:r>"],
        {"Pages X1": "Seiten X1"},
        "Seiten 10‑12",
    ),
    "a hyphenated word": (
        [run("Send an e"), NO_BREAK, run("mail.")],
        {"Send an e-mail.": "Sende eine E-Mail."},
        "Sende eine E‑Mail.",
    ),
    "soft hyphens": (
        [run("Wash"), SOFT, run("ington is beau"), SOFT, run("tiful.")],
        {"Washington is beautiful.": "Washington ist schön."},
        "Wash¬ington ist schön.",
    ),
    "a symbol": (
        [run("The angle "), ALPHA, run(" is small.")],
        {"The angle X1 is small.": "Klein ist der Winkel X1."},
        "Klein ist der Winkel α.",
    ),
    "a dingbat on a word": (
        ['<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>', run("Agreed")],
        {"Agreed": "Ja"},
        "αJa",
    ),
    "maths at both ends": (
        [maths("a"), run(" is less than "), maths("b")],
        {"X1 is less than X2": "Über X2 liegt X1 nicht"},
        "Über $b$ liegt $a$ nicht",
    ),
    "maths that leaves the run before it": (
        [run("Now", BOLD), run(" take "), maths("x"), run(" away.")],
        {"Now take X1 away.": "Nun X1 weg nehmen."},
        "NUN $x$ weg nehmen.",
    ),
    "page numbers": (
        [run("Page "), field("PAGE", "1"), run(" of "), field("NUMPAGES", "3")],
        {"Page X1 of X2": "Seite X1 von X2"},
        "Seite {1} von {3}",
    ),
    "a merge field": (
        [run("It will arrive on "), field("MERGEFIELD Day", "«Day»"), run(".")],
        {"It will arrive on X1.": "Es wird am X1 ankommen."},
        "Es wird am {«Day»} ankommen.",
    ),
    "a simple field": (
        [run("Ask "), f'<w:fldSimple w:instr="AUTHOR">{run("Brown and Green")}</w:fldSimple>'],
        {"Ask X1": "Bitte X1 fragen"},
        "Bitte {Brown and Green} fragen",
    ),
    "a cross-reference": (
        [run("See "), field("REF _Ref1", "Figure 2"), run(" below.")],
        {"See Figure 2 below.": "Siehe Abbildung 2 unten."},
        "Siehe {Abbildung 2} unten.",
    ),
    "a drop cap": (
        [DROP_CAP, run("T", '<w:sz w:val="90"/>'), "</w:p><w:p>", run("he house is "), run("old.", BOLD)],
        {"The house is old.": "Das Haus ist alt."},
        "D\nas Haus ist ALT.",
    ),
    "a drop cap with nothing after it": ([DROP_CAP, run("Once")], {"Once": "Einst"}, "Einst"),
    "hidden text": (
        [run("It is "), run("not ", "<w:vanish/>"), run("open.")],
        {"It is open.": "Es ist offen."},
        "Es ist not offen.",
    ),
    "text hidden by a style's ancestor": (
        [run("It is "), run("not ", '<w:rStyle w:val="Note"/>'), run("open.")],
        {"It is open.": "Es ist offen."},
        "Es ist not offen.",
    ),
    "text shown in a hidden paragraph": (
        [style("Note"), run("Never "), run("Open", '<w:vanish w:val="0"/>')],
        {"Open": "Offen"},
        "Never Offen",
    ),
    "moved text": (
        [run("It is "), f"<w:moveFrom>{run('not')}<w:r><w:tab/></w:r></w:moveFrom>", run("open.")],
        {"It is open.": "Es ist offen."},
        "Es ist <not\t>offen.",
    ),
    "ruby": (
        [run("We like "), ruby("Tokyo", "toukyou"), run(" today.")],
        {"We like Tokyo today.": "Wir mögen Tokyo heute."},
        "Wir mögen (toukyou)Tokyo heute.",
    ),
    "a text box": (
        [run("The man "), text_box(paragraph(run("Good day."))), run("is old.")],
        {"The man is old.": "Der Mann ist alt.", "Good day.": "Guten Tag."},
        "Der Mann [Guten Tag.]ist alt.",
    ),
    "former styles": (
        [
            f'<w:pPr><w:pStyle w:val="Was"/><w:pPrChange>{style("Code")}</w:pPrChange></w:pPr>',
            run("Good ", '<w:rPrChange><w:rPr><w:rStyle w:val="Code"/><w:vanish/></w:rPr></w:rPrChange>'),
            run("day.", '<w:rStyle w:val="Loop"/>'),
        ],
        {"Good day.": "Guten Tag."},
        "Guten Tag.",
    ),
    "a code style known by its name": ([style("HTMLVorformatiert"), run("print it")], {}, "print it"),
}


@pytest.mark.parametrize(("runs", "answers", "expected"), CASES.values(), ids=CASES)
async def test_a_sentence_is_read_as_word_shows_it(runs, answers, expected):
    model = FunctionModel(lambda text: answers.get(text, text))
    output = await translate_file(model, styled(paragraph(*runs)), "a.docx", "de", on_warning=lambda _: None)
    assert set(answers) <= set(model.asked)
    assert shown(output) == expected


@pytest.mark.parametrize("before", ["</w:r><w:r><w:rPr><w:rFonts w:ascii='Symbol'/></w:rPr>", ""])
async def test_no_word_shares_a_run_or_a_font_with_a_symbol(before):
    body = paragraph(f"<w:r><w:t>The angle </w:t>{before}<w:sym w:font='Symbol'/></w:r>", run(" is small."))
    output = part_of(await through(lambda _: "Winkel wie X1 sind klein.", "a.docx", word_file(body)))
    [with_symbol] = (each for each in output.split("</w:r>") if "Symbol" in each)
    assert re.sub("<[^>]*>", "", with_symbol) == ""


async def test_a_captions_bookmark_stays_around_its_words():
    start, end = '<w:bookmarkStart w:id="1" w:name="_Ref1"/>', '<w:bookmarkEnd w:id="1"/>'
    body = paragraph(start, run("Figure "), field("SEQ Figure", "2"), end, run(": The bridge"))
    before, _ = part_of(await through(backwards, "a.docx", word_file(body))).split(end)
    assert "".join(re.findall(r"<w:t [^>]*>([^<]*)", before)) == "erugiF 2"


async def test_a_charts_title_and_labels_are_translated_but_not_its_numbers_or_formulas():
    chart = (
        f"<c:chartSpace {CHART} {DRAWING}><a:p><a:r><a:rPr lang='en' b='1'/><a:t>Sal</a:t></a:r>"
        "<a:r><a:rPr lang='de' b='1'/><a:t>es by town</a:t></a:r></a:p><c:f>Sheet one!A1</c:f>"
        "<c:strCache><c:pt><c:v>Red apples</c:v></c:pt></c:strCache>"
        "<c:numCache><c:pt><c:v>INF</c:v></c:pt></c:numCache><c:externalData/></c:chartSpace>"
    )
    source = with_part("word/chart.xml", "openxmlformats-officedocument.drawingml.chart", chart)
    output = part_of(await through(backwards, "a.docx", source), "word/chart.xml")
    assert re.findall(r">([^<]+)", output) == ["selaS yb nwot", "Sheet one!A1", "deR selppa", "INF"]
    assert re.findall("<[^>]*>", output) == re.findall("<[^>]*>", re.sub("'(en|de)'", "'de-DE'", chart))
    assert "Edit Data" in read_word(source).omissions[0].reason


@pytest.mark.parametrize(
    ("content_type", "root", "is_prose"),
    [
        ("openxmlformats-officedocument.drawingml.diagramData", "dataModel", True),
        ("ms-office.drawingml.diagramDrawing", "dsp:drawing", False),
        ("openxmlformats-officedocument.wordprocessingml.document.glossary", "w:glossaryDocument", False),
    ],
)
async def test_smartart_and_building_blocks_are_translated_and_copies_are_not_summarised(
    content_type, root, is_prose
):
    namespaces = (
        f'{DRAWING} xmlns:w="{MAIN}" xmlns:dsp="http://schemas.microsoft.com/office/drawing/2008/diagram"'
    )
    xml = f"<{root} {namespaces}><a:p><a:r><a:t>First step</a:t></a:r></a:p></{root}>"
    source = with_part("word/extra.xml", content_type, xml)
    assert shown(await through(backwards, "a.docx", source), "word/extra.xml") == "tsriF pets"
    assert ("First step" in read_word(source).prose()) == is_prose


async def test_alt_text_watermarks_and_choices_are_translated_and_stay_inside_their_quotes():
    def body(words):
        watermark = f'<v:textpath string="{words}"/>'
        shape = f"<v:shape {VML} id='Keep this' alt='{words}&#xA;{words}'>{watermark}</v:shape>"
        choice = f'<w:listItem w:displayText="{words}" w:value="Keep this"/>'
        return paragraph(run("1 "), f"<w:r><w:pict>{shape}</w:pict></w:r>", choice, run("2"))

    source = word_file(body("Tom &amp; his dog"))
    output = await through(lambda _: 'Tom\'s "Hund" <da>', "a.docx", source)
    assert body("Tom&apos;s &quot;Hund&quot; &lt;da&gt;") in part_of(output)
    assert read_word(source).prose() == "1 2"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("<w:r><w:object/></w:r>", "embedded object"),
        ("<w:altChunk/>", "inserted file"),
        (run("Secret", "<w:vanish/>"), "hidden text"),
        ("<w:del><w:r><w:delText>Gone</w:delText></w:r></w:del>", "tracked deletions"),
        (ruby("Tokyo", "toukyou"), "ruby"),
        (maths("speed"), "equation"),
        (field("DATE", "1 May"), "fills into a field"),
        (field("MACROBUTTON NoMacro Click here", ""), "MACROBUTTON"),
        ('<w:listItem w:value="Red"/>', "drop-down list"),
        ("<w:sdt><w:sdtPr><w:dataBinding/></w:sdtPr></w:sdt>", "content control"),
        (numbered(1), "automatic numbers"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_text_that_stays_untranslated_is_named_once(content, named):
    quiet = paragraph(numbered(2), run("Page "), field("PAGE", "1"), maths("x=2"), run(" ", "<w:vanish/>"))
    [(line, reason)] = read_word(styled(quiet + paragraph(content) * 2)).omissions
    assert (line, named in reason, reason.endswith("(2 places).")) == (2, True, True)


@pytest.mark.parametrize(
    "respell",
    [
        lambda xml: xml.replace(MAIN, "http://purl.oclc.org/ooxml/wordprocessingml/main"),
        lambda xml: xml.replace("w:", "ns0:").replace("xmlns:w", "xmlns:ns0"),
        lambda xml: re.sub("(</?)w:", r"\1", xml).replace("xmlns:w", f'xmlns="{MAIN}" xmlns:w'),
        lambda xml: "\ufeff" + xml.replace("><w:", ">\r\n  <w:"),
    ],
    ids=["strict", "another prefix", "no prefix", "indented"],
)
async def test_other_spellings_of_the_xml_give_the_same_result(respell):
    body = paragraph(run("Pages 1"), NO_BREAK, run("2 have "), maths("x"), run(" on "), field("PAGE", "3"))
    xml = respell(part_of(word_file(body)))
    output = await through(backwards, "a.docx", word_file("", extra={"word/document.xml": xml}))
    assert shown(output) == "segaP 1‑2 evah $x$ no {3}"


def _random_runs(chance, depth=0):
    def words():
        return " ".join(chance.choices(["river", "stone", "Green", "walks", "today.", "we"], k=2)) + " "

    def inner():
        return _random_runs(chance, depth + 1)

    simple = [
        lambda: run(words(), "".join(chance.sample(["<w:i/>", "<w:u/>", "<w:caps/>"], chance.randrange(4)))),
    ] * 8 + [
        lambda: run("1") + NO_BREAK + run("2 "),
        lambda: chance.choice([ALPHA, maths("x"), field("PAGE", "7"), ruby("Kyoto", "ky")]) + run(" "),
        lambda: field("REF a", words()),
        lambda: run(words(), "<w:vanish/>"),
        lambda: "<w:r><w:tab/></w:r>",
    ]
    nested = [
        lambda: f"<w:hyperlink>{inner()}</w:hyperlink>",
        lambda: f"<w:ins>{inner()}</w:ins>",
        lambda: text_box(paragraph(inner())),
    ]
    makers = simple + nested * (depth < 2)
    return "".join(chance.choice(makers)() for _ in range(chance.randint(1, 6)))


@pytest.mark.parametrize("seed", range(4))
async def test_whatever_the_markup_and_the_order_of_the_words_nothing_is_lost(seed):
    def rotated(sentence):
        words = backwards(sentence).split()
        return " ".join(words[len(words) // 2 :] + words[: len(words) // 2])

    def tags(data):
        return Counter(re.findall(r"<(?!w:(?:r|rPr|t|i|u|caps)\b)\w[^>]*>", part_of(data)))

    chance = random.Random(seed)
    body = "".join(
        paragraph(DROP_CAP, run("A")) * (chance.random() < 0.1) + paragraph(_random_runs(chance))
        for _ in range(25)
    )
    source = word_file(body)
    assert part_of(await through(str, "a.docx", source)) == part_of(source)
    output = await through(rotated, "a.docx", source)
    assert tags(output) == tags(source)
    before, after = shown(source), shown(output)
    assert Counter(re.sub(r"[\s.]", "", after)) == Counter(re.sub(r"[\s.]", "", before))
    assert after.count("revir") > before.count("river") / 2
    assert re.findall(r"\$.*?\$", after) == ["$x$"] * before.count("$x$")
    assert (after.count("{7}"), after.count("1‑2")) == (before.count("{7}"), before.count("1‑2"))
