import pytest

from inkhorn.tasks.reading.outline import read_outline
from tests.support.office_files import SHEET, excel_file, line, open_file, open_sheet, shape, slides_file
from tests.support.pdf_files import lines, pdf_file
from tests.support.translating import paragraph, run, word_file

ROWS = [["Item", "Amount", "Due date"], ["Rent", "950", "every month"], ["Deposit", "", "in March"]]
CELLS = {
    f"{column}{number}": int(cell) if cell.isdigit() else cell
    for number, row in enumerate(ROWS, 1)
    for column, cell in zip("ABC", row, strict=True)
    if cell
}


def table(row, cell):
    return "".join(row.format("".join(map(cell, each))) for each in ROWS)


def word_cell(text):
    return f"<w:tc>{paragraph(run(text))}</w:tc>"


TABLES = {
    "a.md": (
        "| Item | Amount | Due date |\n|-|-|-|\n| Rent | 950 | every month |\n| Deposit | | in March |",
        "line 3",
    ),
    "a.csv": ("\n".join(map(",".join, ROWS)), "cell A2"),
    "a.html": (f"<table>{table('<tr>{}</tr>', '<td>{}</td>'.format)}</table>", "line 1"),
    "a.docx": (word_file(f"<w:tbl>{table('<w:tr>{}</w:tr>', word_cell)}</w:tbl>"), "paragraph 4"),
    "a.xlsx": (excel_file({"Costs": CELLS}), "Costs!A2"),
    "a.ods": (open_file("spreadsheet", open_sheet("Costs", CELLS)), "Costs!A2"),
}


@pytest.mark.parametrize("name", TABLES)
async def test_a_table_is_read_by_rows_with_its_numbers_and_headings(name):
    content, place = TABLES[name]
    outline = await read_outline(content, name)
    _, rent, deposit = outline.sentences
    assert (rent.text, rent.place) == ("Rent | 950 | every month", place)
    assert rent.labelled == "Item: Rent, Amount: 950, Due date: every month."
    assert deposit.labelled == "Item: Deposit, Due date: in March."
    assert not outline.unread


async def test_a_workbooks_dates_and_shares_are_not_read_as_bare_numbers():
    formats = '<numFmts><numFmt numFmtId="170" formatCode="#,##0.00\\ [$€-407]"/></numFmts>'
    styles = "".join(f'<xf numFmtId="{each}"/>' for each in (14, 9, 170, 20))
    part = (
        "xl/workbook.xml",
        "styles",
        "xl/styles.xml",
        f"<s {SHEET}>{formats}<cellXfs>{styles}</cellXfs></s>",
    )
    values = enumerate(zip("ABCD", (46112, 0.07, 12.5, 0.75), strict=True))
    cells = {f"{at}1": f'<c r="{at}1" s="{style}"><v>{value}</v></c>' for style, (at, value) in values}
    outline = await read_outline(excel_file({"Costs": cells}, extra=[part]), "a.xlsx")
    assert outline.paragraphs == ["2026-03-31 | 7% | 12.50 € | 18:00"]


async def test_a_pdf_has_headings_rows_and_pages():
    first = lines(72, 700, "Payments", size=16) + lines(72, 660, "The rent is due on Monday.")
    second = lines(72, 600, "Deposit") + lines(300, 600, "1,900")
    outline = await read_outline(pdf_file(first, second), "a.pdf")
    assert [(each.text, each.kind, each.place) for each in outline.sentences] == [
        ("Payments", "heading", "page 1"),
        ("The rent is due on Monday.", "prose", "page 1"),
        ("Deposit | 1,900", "row", "page 2"),
    ]


async def test_only_the_first_line_of_a_slide_is_its_heading():
    slides = (
        shape("".join(map(line, each))) for each in (["Review"], ["Plan", "Hire two"], ["End", "Thanks"])
    )
    outline = await read_outline(slides_file(*slides), "a.pptx")
    assert [each.text for each in outline.sentences if each.kind == "heading"] == ["Review", "Plan", "End"]


async def test_a_sentence_of_a_wrapped_paragraph_has_its_own_line():
    text = "Rent\r\n\r\nThe rent is payable in advance on the third day of each\r\nmonth. Cash is fine.\r\n"
    _, first, second = (await read_outline(text)).sentences
    assert (first.place, second.place, second.heading) == ("line 3", "line 4", "Rent")
