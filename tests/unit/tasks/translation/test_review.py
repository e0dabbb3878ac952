import csv
import io
import random

import pytest

from inkhorn import DocumentError, TranslatedSegment, read_glossary, read_memory, write_review
from inkhorn.tasks.translation.review import write_glossary, write_memory

PAIR = {"source": "en", "to": "de"}
TERMS = {"deposit": "Kaution", "fee, monthly": "Gebühr, monatlich"}
SEGMENTS = [
    TranslatedSegment("Good day.", "Guten Tag.", "line 1", "ok", []),
    TranslatedSegment("Pay 250; now.", "Zahl jetzt.", "line 2", "doubtful", ["250 is missing."]),
    TranslatedSegment("It is odd.", "Es ist ungerade.", "line 3", "unsure", ["The model is unsure."]),
    TranslatedSegment("No hot water.", "No hot water.", "line 4", "kept", ["It looped."]),
    TranslatedSegment("Good day.", "Guten Tag.", "line 5", "ok", []),
    TranslatedSegment("", "", "line 6", "kept", ["A picture."]),
]


def rows_of(data, separator=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig")), delimiter=separator))


def tmx(*units, head=""):
    return f'<?xml version="1.0"?>{head}<tmx><header srclang="EN-US"/><body>\n{"".join(units)}</body></tmx>'


def unit(source, target, attributes=""):
    return (
        f'<tu {attributes}><tuv xml:lang="de-DE"><seg>{target}</seg></tuv>'
        f'<tuv lang="EN-US"><seg>{source}</seg></tuv></tu>\n'
    )


@pytest.mark.parametrize(
    "text",
    [
        'deposit,Kaution\n"fee, monthly","Gebühr, monatlich"',
        "deposit;Kaution\r\nfee, monthly;Gebühr, monatlich\r\n;\r\n",
        "Term\tTranslation\n\ndeposit\tKaution\nfee, monthly\tGebühr, monatlich\n",
        "sep=;\nOur terms;;\n;;\nNote;German (Germany);EN-us\n"
        "x;Kaution;deposit\n;Gebühr, monatlich;fee, monthly",
        'Our terms\n\n deposit , Kaution \n"fee, monthly", "Gebühr, monatlich"\ndeposit,Kaution',
        ";source;de\n;deposit;Kaution\n;fee, monthly;Gebühr, monatlich",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_glossary_is_read_however_it_was_saved(text, encoding):
    assert dict(await read_glossary(text.encode(encoding), **PAIR)) == TERMS


@pytest.mark.parametrize("row", ["term,Laufzeit", "source,Quelle", "German,Deutsch", "it,es", "to,an"])
async def test_a_first_term_that_looks_like_a_heading_is_a_term(row):
    assert len(await read_glossary(f"{row}\ndeposit,Kaution".encode(), **PAIR)) == 2


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_glossary, "a,b\n\ndeposit\n", "Row 3, 'deposit', has no translation"),
        (read_glossary, "deposit\na,b\n", "Row 1, 'deposit', has no translation"),
        (read_glossary, "a,b\n,Kaution\n", "Row 2, 'Kaution', has a translation but no source"),
        (read_glossary, "a,b\nc,d,e\n", "Row 2 has a cell too many"),
        (read_glossary, "a,b\nc,d\na,e\n", "Row 3, 'a', has another translation than row 1"),
        (read_glossary, 'a,b\n"c,d\ne,f\n', "Row 2 cannot be read"),
        (read_glossary, "en,fr\na,b\n", "Row 1 has English .* French .* needs German"),
        (read_glossary, "PK\3\4", "Save it as CSV"),
        (read_glossary, f"a,b\nc,{'d' * 200_000}", "Row 2 cannot be read"),
        (read_memory, "source,translation,level\na,b,fine\n", "Row 2, 'a', has the level 'fine'"),
        (read_memory, "a,b\nc,#NAME?\n", "Row 2 has #NAME"),
        (read_memory, tmx(unit("a", "b"), unit("c", "")), r"Unit 2 \(line 3\), 'c', has no translation"),
        (read_memory, tmx(unit("a", "b")).replace("de-DE", "fr"), "needs German"),
        (read_memory, tmx(unit("a", "b & c")), "Line 2 is damaged"),
        (read_memory, tmx(head='<!DOCTYPE tmx [<!ENTITY a "b">]>'), "declares or uses an entity"),
        (read_memory, tmx("<hi>" * 60), "nests"),
        (read_memory, '<?xml version="1.0"?><xliff/>', "<tmx> was expected"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "",
)
async def test_a_bad_file_gets_an_error_that_names_its_row(read, text, message):
    with pytest.raises(DocumentError, match=message):
        await read(text.encode(), **PAIR)


@pytest.mark.parametrize("name", ["r.csv", "r.tsv", "R.TMX"])
async def test_only_rows_that_are_ok_or_corrected_come_back(name):
    data = write_review(SEGMENTS, name, **PAIR)
    assert dict(await read_memory(data, **PAIR)) == {"Good day.": "Guten Tag."}
    corrected = data.replace(b"Zahl jetzt.", b"Zahl 250.").replace(b"ungerade", b"seltsam")
    assert [*(await read_memory(corrected, **PAIR)).values()] == [
        "Guten Tag.",
        "Zahl 250.",
        "Es ist seltsam.",
    ]
    assert len(await read_memory(data.replace(b"doubtful", b"OK"), **PAIR)) == 2


async def test_a_review_has_a_row_for_each_sentence_and_is_read_with_its_columns_in_any_order():
    rows = rows_of(write_review(SEGMENTS, "r.csv", **PAIR))
    assert rows[:2] == [["source", "translation", "level", "reason"], ["Good day.", "Guten Tag.", "ok", ""]]
    assert len(rows) == 5
    rows[4][1] = "Kein warmes Wasser."
    output = io.StringIO()
    csv.writer(output, delimiter=";").writerows([["Review"], [], *(row[::-1] for row in rows)])
    memory = await read_memory(output.getvalue().encode("utf-16"))
    assert dict(memory) == {"Good day.": "Guten Tag.", "No hot water.": "Kein warmes Wasser."}


async def test_a_translators_tool_may_add_codes_dates_and_a_doctype():
    units = [
        unit(
            '<bpt i="1">&lt;b&gt;</bpt>Hi<ept i="1">&lt;/b&gt;</ept>, <ph>{name}</ph>',
            "<hi>Hallo</hi> {name}",
        ),
        unit("Go", "Geh", 'changedate="20240101T000000Z"'),
        unit("Go", "Los", 'changedate="20200101T000000Z"'),
    ]
    data = tmx(*units, head='<!DOCTYPE tmx SYSTEM "tmx14.dtd">').encode("utf-16")
    assert dict(await read_memory(data, to="de-AT")) == {"Hi, {name}": "Hallo {name}", "Go": "Geh"}


async def test_a_number_stays_text_in_a_spreadsheet():
    entries = {"1,200": "1.200", "5:30": "'5.30", "$5": "-5 $", "Room 5": "Zimmer 5"}
    data = write_memory(entries, "m.csv", **PAIR)
    assert [row[1] for row in rows_of(data)[1:]] == ["'1.200", "''5.30", "'-5 $", "Zimmer 5"]
    assert dict(await read_memory(data)) == entries


async def test_tsv_may_have_bare_quotation_marks():
    assert dict(await read_memory(b'"Go," he said.\t"Geh", sagte er.')) == {
        '"Go," he said.': '"Geh", sagte er.'
    }


async def test_no_cell_is_a_formula_and_any_text_comes_back():
    chance = random.Random(1)
    for _ in range(150):
        entries = {
            "".join(chance.choices("=+-@'\";,a <&", k=5)).replace(" ", "b") + f"x{number}": "".join(
                chance.choices("=+-@'\";,ä<&", k=chance.randint(1, 5))
            )
            for number in range(3)
        }
        assert dict(await read_glossary(write_glossary(entries))) == entries
        for name in ("m.csv", "m.tsv", "m.tmx"):
            assert dict(await read_memory(write_memory(entries, name, **PAIR), **PAIR)) == entries
        for separator in ",;":
            cells = [cell for row in rows_of(write_glossary(entries), separator) for cell in row]
            assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
