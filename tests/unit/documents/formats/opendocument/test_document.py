import random
import re
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from inkhorn.documents.formats.opendocument.document import read_opendocument
from tests.support.office_files import entries, open_content, open_file, open_sheet, translated, words_in
from tests.support.translating import backwards, part_of

CONTENT = "content.xml"
LOOKS = {
    "bold": 'fo:font-weight="bold" fo:language="en" fo:country="GB"',
    "plain": 'style:rsid="1"',
    "raised": 'style:text-position="super 58%"',
    "hidden": 'text:display="none"',
}
STYLES = "".join(
    f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
    for name, look in LOOKS.items()
)
NOTE = (
    "<text:note><text:note-citation>1</text:note-citation>"
    "<text:note-body><text:p>A note</text:p></text:note-body></text:note>"
)
PAGE = "<text:page-number>7</text:page-number>"
CELLS = {"A1": "Fruit", "B1": "State", "A2": "Apple", "B2": "Open", "A3": "Pear", "B3": "Closed"}


def span(style, words):
    return f'<text:span text:style-name="{style}">{words}</text:span>'


def text_file(*paragraphs, **options):
    return open_file("text", "".join(f"<text:p>{each}</text:p>" for each in paragraphs), STYLES, **options)


def shown(data):
    """Bold text is in capitals, and raised text in brackets."""

    def show(element):
        inner = (element.text or "") + "".join(show(child) + (child.tail or "") for child in element)
        style, kind = next(iter(element.attrib.values()), ""), element.tag.rpartition("}")[2]
        marked = {"bold": inner.upper(), "raised": f"[{inner}]"}.get(style, inner)
        return {"s": "·", "tab": "\t", "note": f"({inner})"}.get(kind, marked)

    return show(ElementTree.fromstring(part_of(data, CONTENT)).find("{*}body"))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f"The {span('bold', 'old')} house", "ehT DLO esuoh"),
        (f"The ho{span('plain', 'use is')}{span('plain', '<text:s/>old')}", "ehT esuoh si dlo"),
        ("<text:s/>One day. <text:s/>Two\n   days.", "·enO yad. ·owT syad."),
        ("Left<text:tab/>right", "tfeL\tthgir"),
        (f"A house{NOTE} stands here.", "A esuoh(1A eton) sdnats ereh."),
        (f"See page {PAGE} for 9 m{span('raised', '2')} more", "eeS egap 7 rof 9 m[2] erom"),
        (f"Run {span('Source_20_Text', 'make all')} now", "nuR make all won"),
        (f"The {span('hidden', 'secret ')}house", "ehT secret esuoh"),
    ],
)
async def test_a_sentence_is_read_as_it_is_shown(markup, expected):
    assert shown((await translated(text_file(markup), backwards))[0]) == expected


def test_places_are_those_that_a_person_would_look_for_and_what_is_left_out_is_named():
    header = "<style:master-page><style:header><text:p>On top</text:p></style:header></style:master-page>"
    chart = open_content("chart", "<chart:title><text:p>A title</text:p></chart:title>")
    objects = "".join(f'<draw:frame><draw:object xlink:href="./Object {n}"/></draw:frame>' for n in (1, 2))
    paragraphs = f"First{NOTE}", "", f"Second{objects}", "Third <text:date>1 May</text:date>"
    document = read_opendocument(
        text_file(*paragraphs, masters=header, extra={"Object 1/content.xml": chart})
    )
    assert {each.prose(): document.place(each.line) for each in document.passages} == {
        "On top": "header",
        "First": "paragraph 1",
        "A note": "footnote 1",
        "Second": "paragraph 2",
        "A title": "paragraph 2",
        "Third 1 May": "paragraph 3",
    }
    assert [(document.place(line), reason.split()[4]) for line, reason in document.omissions] == [
        ("paragraph 3", "a"),
        ("paragraph 2", "embedded"),
    ]


@pytest.mark.parametrize(
    ("language", "declared"),
    [
        ("de", 'fo:language="de" fo:country="DE"'),
        ("ja", 'style:language-asian="ja" style:country-asian="JP"'),
    ],
)
async def test_the_file_declares_its_language(language, declared):
    document = read_opendocument(text_file(span("bold", "Words")))
    output = document.write([replace(each, text="Worte") for each in document.passages], language)
    assert declared in part_of(output, "styles.xml")
    assert (declared in part_of(output, CONTENT)) == (language == "de")
    assert words_in(output, "meta.xml") == [language]


async def test_a_shape_whose_text_grows_gets_a_style_of_its_own_that_shrinks_it():
    style = (
        '<style:style style:name="box" style:family="graphic">'
        '<style:graphic-properties draw:fill="solid"/></style:style>'
    )
    box = '<draw:frame draw:style-name="box"><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>'
    source = open_file(
        "presentation",
        "".join(f"<draw:page>{box.format(each)}</draw:page>" for each in ("Go on", "Stop it")),
        style,
    )
    output, _ = await translated(source, {"Go on": "Weitergehen", "Stop it": "Halt"}.get)
    xml = part_of(output, CONTENT)
    assert re.findall('draw:style-name="(.*?)"', xml) == ["fit1", "box"]
    assert re.search('"fit1" style:family="graphic"><[^>]*"solid"[^>]*shrink-to-fit="true"', xml)
    assert style in xml
    document = read_opendocument(source)
    assert [document.place(each.line) for each in document.passages] == ["slide 1", "slide 2"]


def cell(words, attributes):
    return (
        f'<table:table-cell office:value-type="string" {attributes}>'
        f"<text:p>{words}</text:p></table:table-cell>"
    )


def condition(address, value):
    rule = f'<calcext:condition calcext:value="{value}" calcext:base-cell-address="Sheet1.A2"/>'
    return (
        f'<calcext:conditional-format calcext:target-range-address="{address}">'
        f"{rule}</calcext:conditional-format>"
    )


LIST = (
    '<table:content-validation table:name="v" table:condition="of:cell-content-is-in-list([.$A$2:.$A$3])"/>'
)
FILTER = '<table:filter><table:filter-condition table:field-number="1"/></table:filter>'
DATABASE = (
    '<table:database-range table:name="Items"'
    f' table:target-range-address="Sheet1.A1:Sheet1.B3">{FILTER}</table:database-range>'
)
USES = {
    "a sum": ({"C1": "=SUM([.A1:.B3])"}, "", ""),
    "a count": ({"C1": '=COUNTIF([.B2:.B3];"Open")'}, "", "Open Closed"),
    "a label": ({"C1": "=SUM('State')"}, "", "State"),
    "a name": ({}, '<table:named-range table:name="a" table:cell-range-address="$Sheet1.$A$2"/>', "Apple"),
    "a list": ({"B2": cell("Open", 'table:content-validation-name="v"')}, LIST, "Apple Open Pear"),
    "a database": ({}, DATABASE, "Fruit State Open Closed"),
    "a pivot table": (
        {},
        '<table:source-cell-range table:cell-range-address="Sheet1.A1:.A2"/>',
        "Fruit Apple",
    ),
    "a rule": ({}, condition("Sheet1.A2:Sheet1.A3", "formula-is([.$B2]=[.$H$9])"), "Open Closed"),
    "a rule on text": ({}, condition("Sheet1.A2", "duplicate"), "Apple"),
    "a rule on numbers": ({}, condition("Sheet1.A1:Sheet1.B3", "&gt;5"), ""),
}


@pytest.mark.parametrize(("cells", "settings", "expected"), USES.values(), ids=USES)
async def test_a_cells_text_stays_if_something_depends_on_its_wording(cells, settings, expected):
    source = open_file("spreadsheet", open_sheet("Sheet1", CELLS | cells) + settings)
    output, warnings = await translated(source, backwards)
    assert words_in(output, CONTENT) == [text if text in expected else text[::-1] for text in CELLS.values()]
    assert bool(warnings) == bool(expected)


async def test_repeated_cells_numbers_comments_and_values_in_attributes():
    comment = "<office:annotation><text:p>Check it</text:p></office:annotation>"
    cells = {
        "A1": cell("Twice", 'table:number-columns-repeated="2"'),
        "B1": cell("Third", 'office:string-value="Third"'),
        "A2": (
            f'<table:table-cell office:value-type="date">{comment}<text:p>1 May</text:p></table:table-cell>'
        ),
        "B2": "=LEN([.B1])",
    }
    source = open_file("spreadsheet", open_sheet("Sheet1", cells))
    output, _ = await translated(source, backwards)
    assert words_in(output, CONTENT) == ["Twice", "drihT", "kcehC ti", "1 May"]
    assert "Third" not in part_of(output, CONTENT)
    document = read_opendocument(source)
    assert [document.place(each.line) for each in document.passages] == ["Sheet1!C1", "Sheet1!A2"]


def _random_text(chance, depth=0):
    def inner():
        return _random_text(chance, depth + 1)

    def words():
        return " ".join(chance.choices(["river", "stone", "Green", "walks", "today.", "we"], k=2)) + " "

    simple = [words] * 6 + [lambda: chance.choice([NOTE, f"{PAGE} ", "<text:tab/>", "<text:s/>"])]
    nested = [lambda: span(chance.choice(["bold", "plain"]), inner()), lambda: f"<text:a>{inner()}</text:a>"]
    return "".join(chance.choice(simple + nested * 2 * (depth < 2))() for _ in range(chance.randint(1, 4)))


@pytest.mark.parametrize("seed", range(4))
async def test_whatever_the_markup_and_the_order_of_the_words_nothing_is_lost(seed):
    def rotated(sentence):
        words = backwards(sentence).split()
        return " ".join(words[len(words) // 2 :] + words[: len(words) // 2])

    def parts(data):
        xml = part_of(data, CONTENT)
        return Counter(re.findall(r"<text:(?!s/)[^>]*>", xml)), Counter(re.sub(r"<[^>]*>|[\s.]", "", xml))

    chance = random.Random(seed)
    source = text_file(*(_random_text(chance) for _ in range(40)))
    assert entries((await translated(source, str))[0]) == entries(source)
    output, _ = await translated(source, rotated)
    assert parts(output) == parts(source)
    assert shown(output).lower().count("revir") > shown(source).lower().count("river") / 2
