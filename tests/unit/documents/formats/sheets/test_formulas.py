import random

import pytest

from inkhorn.documents.formats.sheets.areas import EVERY_SHEET, Area, Cell, covered
from inkhorn.documents.formats.sheets.formulas import Formulas, Table

GRID = [Cell(sheet, row, column) for sheet in range(2) for column in range(1, 4) for row in range(1, 4)]
OWN = "A1 A2 A3 B1 B2 B3 C1 C2 C3"
ALL = f"{OWN} {OWN.lower()}"


def kept(formula, **options):
    """Of the first nine cells of two sheets. Those of the other are in lower case."""
    formulas = Formulas(["Own", "It's other"])
    formulas.tables["items"] = Table(Area(1, 1, 1, 3, 3), {"name": 1, "# sold": 2, "price": 3})
    formulas.names["start"] = [Area(0, 1, 2, 1, 2)]
    found = covered(GRID, formulas.depends_on(formula, 0, **options))
    return " ".join(cell.address.lower() if cell.sheet else cell.address for cell in GRID if cell in found)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("A1", "A1"),
        ('IF($B$2="A1,(",LOG10(c3),"say ""A2""")', "B2 C3"),
        ("SUM(A:C)+COUNTA(A1:C3,'It''s other'!A1)/ROWS(1:3)", ""),
        ("SUM(LEN(A1:A2))", "A1 A2"),
        ('SUMPRODUCT((A1:A2="x")*B1:B2,C:C)', "A1 A2 B1 B2"),
        ("SUMIF(A:A,B1,C:C)", "A1 A2 A3 B1"),
        ('_xlfn.MAXIFS(C:C,A1:A2,{"a","b"})', "A1 A2"),
        ('SUMIF(A1,{"a","b"},C:C)+COUNTIF(B1,"x")', "A1 B1"),
        ('IF(A1="",0,IF(B1<>"",C1,1))', "C1"),
        ("VLOOKUP(A1,'it''s OTHER'!A:B,2,FALSE)", "A1 a1 a2 a3 b1 b2 b3"),
        ("CONCAT('Own:It''s other'!B2)", "B2 b2"),
        ("[1]Own!A1&'[2]Own'!A2&#REF!", ""),
        ("MyMacro(2:2)", "A2 B2 C2"),
        ("SUM(INDEX(A:C,0,B1))&INDEX(C1:C2,1)", "B1 C1 C2"),
        ("CONCAT(A1:INDEX(B1:B2,2))", "A1 A2 B1 B2"),
        ("CONCAT(Own!A1:Own!A3)", "A1 A2 A3"),
        ("OFFSET(Start,1,1)", "C2"),
        ("CONCAT(OFFSET(A2,0,0,COUNTA(A:A),1))", "A1 A2 A3"),
        ('INDIRECT("B2")', "B2"),
        ('INDIRECT("B"&A1)', ALL),
        ('SUM(INDIRECT("B"&A1))', "A1"),
        ("LEN(Items[[#This Row],['# sold]])+SUM(Items[Price])", "b1 b2 b3"),
        ("CONCAT(Items[[Name]:['# sold]])", "a1 a2 a3 b1 b2 b3"),
        ("VLOOKUP(1,Items,2)", OWN.lower()),
        ("LEN((A1", "A1"),
    ],
)
def test_a_formula_depends_on_the_cells_whose_wording_could_change_its_result(formula, expected):
    assert kept(formula) == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("SUMIF([.A1:.A2];[$'It''s other'.$B$1];[.C:.C])", "A1 A2 b1"),
        ("CONCAT([Own.A1:'It''s other'.A2])", "A1 A2 a1 a2"),
        ("['file:///a.ods'#$Own.A1]&[.2:.2]", "A2 B2 C2"),
    ],
)
def test_opendocuments_syntax_is_understood(formula, expected):
    assert kept(formula, is_open_formula=True) == expected


def test_a_copied_formula_moves_only_what_has_no_dollar():
    assert kept("$A1&B$1&$C$3", shift=Area(0, 0, 0, 1, 1)) == "A1 A2 B1 C1 C3"


def test_the_sweep_finds_what_a_search_of_every_area_does():
    chance = random.Random(1)
    for _ in range(200):
        areas = [Area(chance.randint(-1, 1), *chance.choices(range(1, 5), k=4)) for _ in range(3)]
        expected = {
            cell
            for cell in GRID
            for sheet, top, left, bottom, right in areas
            if sheet in (cell.sheet, EVERY_SHEET)
            and top <= cell.row <= bottom
            and left <= cell.column <= right
        }
        assert covered(GRID, areas) == expected
