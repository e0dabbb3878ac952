import csv
import io
import random

import pytest

from inkhorn.documents.formats.csv.reader import read_csv
from inkhorn.documents.formats.table import open_file, read_document
from inkhorn.errors import DocumentError
from tests.support.reading_files import omissions_in, prose_in, translated, writing_markup
from tests.support.translating import backwards, through

ROWS = [
    ["id", "Customer", "state", "Due", "Price", "Note", "Paid"],
    ["A-1", "Bill", "open", "12 March 2024", "1,200.50", 'Late, as "ever"', "TRUE"],
    ["b_2", "Rose Hill", "closed", "2024-03-12T10:00Z", "12 kg", "Red chair", "N/A"],
]


def _saved(rows, **dialect):
    output = io.StringIO()
    csv.writer(output, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return output.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("top", ["", "sep={}\n", "Open orders\n\n", "Open orders{0}{0}{0}{0}{0}{0}\n"])
async def test_only_cells_of_prose_change_however_the_table_was_saved(separator, quoting, top):
    source = top.format(separator) + _saved(ROWS, delimiter=separator, quoting=quoting)
    expected = source
    for word in ("Open orders", "Customer", "Due", "Price", "Note", "Paid", "Late, as", "ever", "Red chair"):
        expected = expected.replace(word, backwards(word))
    assert await through(backwards, "a.csv", source) == expected


async def test_places_are_cells_and_what_is_kept_is_named():
    assert await omissions_in("a.csv", _saved(ROWS)) == [
        ("cell A1", "headers that a program may look for (2 in all)."),
        ("cell B2", "the names in column B (2 in all)."),
        ("cell C2", "the codes in column C (2 in all)."),
    ]
    table = await read_document(b'1,"It rains.\n\nWe stay.",Come soon.\n\n2,,Go away.\n', "a.csv")
    assert [table.place(each.line) for each in table.passages] == ["cell B1", "cell B1", "cell C1", "cell C3"]


@pytest.mark.parametrize(
    ("source", "passages"),
    [
        ("name,n\nAnna Lee,1\nBob,2\n", []),
        ("name,n\nRed chair,1\nSmall table,2\n", ["Red chair", "Small table"]),
        ("1,TAKE 2 TABLETS\n2,1 cat\n3,SW1A 1AA\n4,3 May 10:00 CET\n", ["TAKE 2 TABLETS", "1 cat"]),
        ("key,text\nsave as,save\nquit,quit\n", ["save", "quit"]),
        ('1,=SUM(A1) & "in all"\n2,"{""a"": ""Good day""}"\n', []),
    ],
)
async def test_a_column_is_judged_by_its_header_and_its_values(source, passages):
    assert await prose_in("a.csv", source) == passages


@pytest.mark.parametrize("start", "=+-@")
async def test_no_cell_becomes_a_formula(start):
    output = await through(lambda _: f"{start}SUM(ab) gut", "a.csv", "1,Good morning all\n")
    assert output == f"1,'{start}SUM(ab) gut\n"


@pytest.mark.parametrize(
    ("source", "has_mark"),
    [
        (b"1,Good day\n", False),
        ("1,Good day\r\n2,€\r\n".encode(), False),
        (b"1,Good day\r\n", True),
        ("1,Good day\n".encode("utf-8-sig"), True),
        ("1\tGood day\n".encode("utf-16"), True),
    ],
)
async def test_a_file_that_excel_opened_rightly_gets_the_mark_that_it_needs(source, has_mark):
    output = (await translated("a.csv", source, lambda _: "Schönen Tag")).decode()
    assert output.startswith("\ufeff1" if has_mark else "1")


@pytest.mark.parametrize(
    ("source", "cause"),
    [('a,b\n1,"Good day\n2,Bye\n', "row 2"), ('1,"Say \\"hi\\", you"\n', "row 1"), ("a," * 20_000, "limit")],
    ids=["unclosed", "backslash", "wide"],
)
async def test_a_table_that_cannot_be_read_is_refused(source, cause):
    with pytest.raises(DocumentError, match=cause):
        await open_file(source.encode(), "a.csv")


@pytest.mark.parametrize("seed", range(30))
async def test_random_tables_keep_their_shape_whatever_a_model_writes(seed):
    choose = random.Random(seed)
    texts = ["Good day", 'She said "no", twice.', "One line.\nAnd more.", "", "3.5", " Go; now ", "A-7"]
    rows = [[str(number), *choose.choices(texts, k=3)] for number in range(6)]
    separator = choose.choice(",;\t")
    source = _saved(rows, delimiter=separator)
    assert await through(str, "a.csv", source) == source
    output = await through(writing_markup(seed), "a.csv", source)
    result = list(csv.reader(io.StringIO(output), delimiter=separator))
    for old, new in zip(rows, result, strict=True):
        for before, after in zip(old, new, strict=True):
            assert (after == before) == (not any(map(str.islower, before)))
            assert not after.strip().startswith(("=", "@"))


async def test_a_cell_that_holds_html_is_read_as_a_page():
    cell = '"<ul class=""a""><li>{}</li><li>{}</li></ul><script>go(on, now)</script><pre>Stay here</pre>"'
    table = f"id,Text\n1,{cell.format('Warm', 'Cheap')}\n"
    assert await prose_in("a.csv", table) == ["Text", "Warm", "Cheap"]
    assert await through(backwards, "a.csv", table) == f"id,txeT\n1,{cell.format('mraW', 'paehC')}\n"
    assert ("cell B2", "preformatted text (1 in all).") in await omissions_in("a.csv", table)


async def test_words_with_a_slash_are_prose_but_a_time_zone_is_not():
    table = "id,Text\n1,Yes/No\n2,Europe/Berlin\n3,image/png\n"
    assert await prose_in("a.csv", table) == ["Text", "Yes/No"]


async def test_first_and_last_are_columns_of_names():
    assert await prose_in("a.csv", "First,Last,Job\nBill,Hill,Cook\n") == ["First", "Last", "Job", "Cook"]


async def test_a_line_break_that_is_spelled_out_is_no_path():
    source = "Text\n" + "\n".join([r"Red chair\nwith arms\r\nGood", r"Hello\nWorld", r"Open C:\new\nth now"])
    expected = [r"deR riahc\nhtiw smra\r\ndooG", r"olleH\ndlroW", r"nepO C:\new\nth won"]
    assert (await through(backwards, "a.csv", source)).splitlines()[1:] == expected
    [omission] = read_csv("Text\nSee docs\\notes now").omissions
    assert "may be a path" in omission.reason
