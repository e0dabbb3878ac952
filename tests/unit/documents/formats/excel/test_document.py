import random
import re

import pytest

from inkhorn.documents.formats.excel.document import read_excel
from tests.support.office_files import (
    DRAWING,
    SHEET,
    entries,
    excel_file,
    excel_texts,
    line,
    translated,
    words_in,
)
from tests.support.translating import backwards, part_of

OWN = "xl/sheet1.xml"
CELLS = {"A1": "Fruit", "B1": "State", "A2": "Apple", "B2": "Open", "A3": "Pear", "B3": "Closed"}


def rule(kind, address, formula=""):
    inner = f'<cfRule type="{kind}"><formula>{formula}</formula></cfRule>'
    return {"settings": f'<conditionalFormatting sqref="{address}">{inner}</conditionalFormatting>'}


def validation(kind, address, formula):
    return {
        "settings": (
            f'<dataValidation type="{kind}" sqref="{address}"><formula1>{formula}</formula1></dataValidation>'
        )
    }


def name(title, formula):
    return {"names": f'<definedName name="{title}">{formula}</definedName>'}


def part(kind, xml, owner=OWN):
    return {"extra": [(owner, kind, "xl/part.xml", xml)]}


FILTER = '<autoFilter ref="A1:B3"><filterColumn colId="1"><filters/></filterColumn></autoFilter>'
PIVOT = '<cache><cacheSource><worksheetSource ref="A1:A3" sheet="Sheet1"/></cacheSource></cache>'
USES = {
    "a print area": (name("_xlnm.Print_Area", "Sheet1!$A$1:$B$3"), "", ""),
    "a name": (name("Chosen", "Sheet1!$A$2"), "A2", "defined name"),
    "a relative name": (name("Beside", "Sheet1!$B1048576"), "B1 B2 B3", "defined name"),
    "a table": (part("table", '<table ref="A1:B3" totalsRowCount="1"/>'), "A1 B1 A3 B3", "table's"),
    "an idle filter": ({"settings": '<autoFilter ref="A1:B3"/>'}, "", ""),
    "a filter": ({"settings": FILTER}, "B2 B3", "filter"),
    "a pivot's source": (part("pivotCacheDefinition", PIVOT, "xl/workbook.xml"), "A1 A2 A3", "pivot"),
    "a pivot's result": (part("pivotTable", '<pivot><location ref="B2:B3"/></pivot>'), "B2 B3", "pivot"),
    "a list": (validation("list", "B2", "$A$2:$A$3"), "A2 B2 A3", "validation"),
    "a range of numbers": (validation("whole", "A1:B3", "5"), "", ""),
    "a rule's formula": (rule("expression", "A2:A3", '$B2="Open"'), "B2 B3", "conditional"),
    "a rule on text": (rule("cellIs", "B2", '"Open"'), "B2", "conditional"),
    "duplicates": (rule("duplicateValues", "A2:A3"), "A2 A3", "conditional"),
    "a rule on numbers": (rule("cellIs", "A1:B3", "5"), "", ""),
    "stripes": (rule("expression", "A1:B3", "MOD(ROW(A1),2)"), "", ""),
}


@pytest.mark.parametrize(("use", "expected", "reason"), USES.values(), ids=USES)
async def test_text_stays_and_is_named_if_something_depends_on_its_wording(use, expected, reason):
    output, warnings = await translated(excel_file({"Sheet1": CELLS}, **use), backwards)
    kept = expected.split()
    assert excel_texts(output) == {key: text if key in kept else text[::-1] for key, text in CELLS.items()}
    listed = ", ".join(f"Sheet1!{address}" for address in kept)
    assert [reason in each and f"({listed})" in each for each in warnings] == [True] * bool(kept)


async def test_a_string_that_serves_a_kept_and_a_translated_cell_becomes_two():
    copied = '<c r="C1"><f t="shared" ref="C1:C2" si="0">LEN(A1)</f></c>'
    sheets = {
        "Sheet1": {"A1": "Open", "A2": "Closed", "A3": "Open", "C1": copied},
        "Sheet2": {"B4": "Closed"},
    }
    source = excel_file(sheets)
    output, _ = await translated(source, backwards)
    assert excel_texts(output) == {"A1": "Open", "A2": "Closed", "A3": "nepO"}
    assert excel_texts(output, 2) == {"B4": "desolC"}
    assert 'uniqueCount="4"' in part_of(output, "xl/strings.xml")
    document = read_excel(source)
    assert [document.place(each.line) for each in document.passages] == ["Sheet1!A3", "Sheet2!B4"]


async def test_inline_rich_and_broken_text_is_translated_and_ids_are_not():
    ids = ["00123", "AB-1234", "user_name", "DE89 3704 0044", "1,200.50", "TRUE", "USD"]
    cells = {
        "A1": '<c r="A1" t="inlineStr"><is><t>In line</t></is></c>',
        "A2": "<r><t>Very </t></r><r><rPr><b/></rPr><t>bold</t></r>",
        "A3": "First line_x000D_\nSecond line",
        "A4": '<c r="A4" t="str"><v>Plain value</v></c>',
    } | {f"B{row}": text for row, text in enumerate(ids, 1)}
    output, warnings = await translated(excel_file({"Sheet1": cells}), backwards)
    texts = excel_texts(output)
    assert [texts[f"A{row}"] for row in range(1, 5)] == [
        "nI enil",
        "yreV dlob",
        "tsriF enil_x000D_\ndnoceS enil",
        "nialP eulav",
    ]
    assert [texts[f"B{row}"] for row in range(1, 8)] == ids
    assert '<b/></rPr><t xml:space="preserve">dlob' in part_of(output, "xl/strings.xml")
    assert ["Sheet1!B7" in each for each in warnings] == [True]


async def test_a_translated_word_loses_the_reading_of_the_old_one():
    word = '<r><t>Tokyo</t></r><rPh sb="0" eb="5"><t>toukyou</t></rPh>'
    output, _ = await translated(excel_file({"Sheet1": {"A1": word, "A2": word, "B1": "=A2"}}), backwards)
    assert words_in(output, "xl/strings.xml") == ["oykoT", "Tokyo", "toukyou"]


async def test_what_looks_like_excels_escape_for_a_character_is_itself_escaped():
    output, _ = await translated(excel_file({"Sheet1": {"A1": "Some words"}}), lambda _: "Ein _x0041_")
    assert excel_texts(output) == {"A1": "Ein _x005F_x0041_"}


async def test_comments_shapes_and_charts_are_translated_and_a_charts_labels_follow_their_cells():
    note = "<r><rPr><b/></rPr><t>Bill:</t></r><r><t>\nCheck this</t></r>"
    notes = (
        f'<comments {SHEET}><author>Bill</author><comment ref="B2"><text>{note}</text></comment></comments>'
    )
    threads = (
        '<all xmlns="http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments">'
        '<threadedComment ref="A3"><text>Looks good</text></threadedComment>'
        '<threadedComment ref="A3"><text>Ask @Ann</text><mention startIndex="4"/></threadedComment></all>'
    )
    points = '<c:pt idx="0"><c:v>Apple</c:v></c:pt><c:pt idx="1"><c:v>Pear</c:v></c:pt>'
    chart = (
        f"<c:chart {DRAWING}>{line('A title')}<c:strRef>"
        f"<c:f>Sheet1!$A$2:$A$3</c:f>{points}</c:strRef></c:chart>"
    )
    extra = [
        (OWN, "comments", "xl/notes.xml", notes),
        (OWN, "threadedComment", "xl/threads.xml", threads),
        (OWN, "drawing", "xl/drawing.xml", f"<all {DRAWING}>{line('A box')}</all>"),
        ("xl/drawing.xml", "chart", "xl/chart.xml", chart),
        ("", "core-properties", "docProps/core.xml", "<properties/>"),
    ]
    source = excel_file({"Sheet1": CELLS | {"C1": "=LEN(A2)"}}, extra=extra)
    output, warnings = await translated(source, backwards)
    assert words_in(output, "xl/notes.xml") == ["Bill", "Bill:", "\nkcehC siht"]
    assert words_in(output, "xl/threads.xml") == ["skooL doog", "Ask @Ann"]
    assert words_in(output, "xl/drawing.xml") == ["A xob"]
    assert words_in(output, "xl/chart.xml") == ["A eltit", "Sheet1!$A$2:$A$3", "Apple", "raeP"]
    assert ">de</dc:language>" in part_of(output, "docProps/core.xml")
    assert "mentions" in warnings[-1]
    document = read_excel(source)
    assert {each.text: document.place(each.line) for each in document.passages}["Check this"] == "Sheet1!B2"


@pytest.mark.parametrize(
    ("sheets", "settings", "named"),
    [
        ({"Old prices": {"A1": 1}}, "", "names of sheets"),
        ({"Sheet1": {"A1": '<c r="A1" t="str"><f>"Yes"</f><v>Yes</v></c>'}}, "", "formulas give"),
        (
            {"Sheet1": {"A1": 1}},
            "<headerFooter><oddHeader>&amp;CPage &amp;P</oddHeader></headerFooter>",
            "printed",
        ),
        ({"Sheet1": {"A1": 1}}, '<dataValidation sqref="A1" prompt="Type here"/>', "messages"),
        (
            {"Sheet1": {"A1": "Item code", "A2": "red-hat", "A3": "All items"}},
            "",
            "column of codes (Sheet1!A2, Sheet1!A3)",
        ),
        ({"Sheet1": {"A1": "Some words", "B1": "=INDIRECT(C1)"}}, "", "INDIRECT"),
    ],
)
def test_text_that_stays_untranslated_is_named(sheets, settings, named):
    [(_, reason)] = read_excel(excel_file(sheets, settings)).omissions
    assert named in reason


@pytest.mark.parametrize("seed", range(3))
async def test_whatever_the_cells_formulas_and_the_text_that_they_read_stay_the_same(seed):
    chance = random.Random(seed)
    addresses = [f"{letter}{row}" for letter in "ABCD" for row in range(1, 16)]
    cells = {each: chance.choice(["Open", "Closed now", "Late", 7]) for each in addresses}
    read = chance.sample(addresses, 12)
    cells |= {f"E{row}": f"=LEN({each})+SUM(A:D)" for row, each in enumerate(read, 1)}
    source = excel_file({"Sheet1": cells})
    assert entries((await translated(source, str))[0]) == entries(source)
    output, _ = await translated(source, backwards)
    before = excel_texts(source)
    assert excel_texts(output) == {
        key: text if key in read else backwards(text) for key, text in before.items()
    }
    assert len({re.sub(r'(t="s"><v>)\d+', "", part_of(each, OWN)) for each in (source, output)}) == 1


def test_columns_of_names_and_codes_stay_as_they_do_in_csv():
    rows = [("Customer", "Key", "Note"), ("Bill", "north", "Red chair"), ("Rose Hill", "south", "Late")]
    cells = {f"{c}{n}": text for n, row in enumerate(rows, 3) for c, text in zip("BCD", row, strict=True)}
    document = read_excel(excel_file({"Sheet1": {"A1": "Open orders", **cells}}))
    assert [each.text for each in document.passages] == ["Open orders", *rows[0], "Red chair", "Late"]
    assert [each.reason.count("!") for each in document.omissions if "column of" in each.reason] == [2, 2]
