"""Sort a workbook's text cells into those to translate and those that must stay, and say why they must."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from inkhorn.documents.blocks import TableCell, TextBlock, on_one_line
from inkhorn.documents.formats.archive import as_text
from inkhorn.documents.formats.sheets.areas import Area, Cell, covered
from inkhorn.documents.formats.sheets.columns import judge_cells
from inkhorn.documents.formats.sheets.formulas import ANYWHERE
from inkhorn.documents.formats.xml.places import Places
from inkhorn.documents.formats.xml.reader import LETTERS

# Each follows "cells that".
FORMULA = "a formula refers to"
NAME = "a defined name refers to"
TABLE = "name a table's columns or totals"
PIVOT_TABLE = "a pivot table reads or fills"
FILTER = "a filter compares"
VALIDATION = "a validation checks or offers"
CONDITION = "a conditional format tests"
_UNKNOWN = "a formula might refer to, since it works out an address as INDIRECT does"
_CODE = "hold an abbreviation of up to three capitals"
_TOO_LONG = "hold so much text that its translation might not fit"

# What else a workbook shows that is not read.
RESULTS = "the text that formulas give stays as it is"
MESSAGES = "the messages and typed choices of validations stay as they are"
NUMBER_FORMATS = "the words in number formats stay as they are"
_SHEET_NAMES = "the names of sheets stay as they are, since formulas and links use them"

_LONGEST_TEXT = 20_000  # a cell holds 32,767 characters
_MOST_NAMED = 8
_USUAL_SHEET_NAME = re.compile(r"[^\W\d]+ ?\d+")
_ID = re.compile(
    r"""(?!\d+-?[a-z]+$)(?=\S*[\d_])\S+           # "AB-1234" or "user_7", but not "3-day"
      | (?=.*\d)(?!.*[A-Z]{4})[A-Z\d\s./:#-]+     # "DE89 3704 0044"
      | [A-Z]{2,4}(?:-[A-Z]{2,4}){2,} | [a-z]+(?:[A-Z][a-z]+)+
      | =\S.* | TRUE | FALSE | \#[A-Z/]+[!?]?""",
    re.VERBOSE,
)


class KeptCells:
    def __init__(self, sheets: Sequence[str]) -> None:
        self._sheets = sheets
        self._areas: dict[str, set[Area]] = {}

    def keep(self, reason: str, areas: Iterable[Area]) -> None:
        for area in areas:
            self._areas.setdefault(_UNKNOWN if area == ANYWHERE else reason, set()).add(area)

    def place(self, cell: Cell) -> str:
        return f"{as_text(self._sheets[cell.sheet])}!{cell.address}"

    def choose(self, texts: Mapping[Cell, str], places: Places) -> set[Cell]:
        """The cells to translate. Those with words that are left out are named in `places`."""
        reason_for = cache(_reason_in_text)
        kept: dict[str | None, set[Cell]] = {}
        listed = dict(_names_and_codes(texts))
        for cell, text in sorted(texts.items()):
            reason = reason_for(text)
            kept.setdefault(listed.get(cell) if reason is None else reason, set()).add(cell)
        free = kept.pop(None, set())
        for reason in sorted(self._areas, key=lambda reason: (reason == _UNKNOWN, reason)):
            kept[reason] = covered(free, self._areas[reason])
            free -= kept[reason]
        for why, cells in kept.items():
            if why and cells:
                named = [self.place(cell) for cell in sorted(cells)[:_MOST_NAMED]]
                more = f" and {len(cells) - len(named):,} more" * (len(cells) > len(named))
                places.omit(places.add(named[0]), f"cells that {why} ({', '.join(named)}{more})")
        for name in self._sheets:
            if LETTERS.search(name) and not _USUAL_SHEET_NAME.fullmatch(name):
                places.omit(places.add(as_text(name)), _SHEET_NAMES)
        return free


def cell_blocks(sheets: Sequence[str], values: Mapping[Cell, str]) -> Iterator[TextBlock]:
    """Row by row, with what each cell shows."""
    place = KeptCells(sheets).place
    for cell, text in sorted(values.items()):
        yield TextBlock(on_one_line(text), place(cell), cell=TableCell(*cell))


def _names_and_codes(texts: Mapping[Cell, str]) -> Iterator[tuple[Cell, str]]:
    """The cells that their column keeps, each with the reason."""
    sheets: dict[int, dict[int, dict[int, str]]] = {}
    for cell, text in sorted(texts.items()):
        if text:
            sheets.setdefault(cell.sheet, {}).setdefault(cell.row, {})[cell.column - 1] = text
    for sheet, rows in sheets.items():
        numbers = list(rows)
        for row, column, _, kind in judge_cells(list(rows.values())):
            if kind != "prose":
                yield Cell(sheet, numbers[row], column + 1), f"stand in a column of {kind}"


def _reason_in_text(text: str) -> str | None:
    """None for prose, and "" for what has no words to translate."""
    text = text.strip()
    if len(text) > _LONGEST_TEXT:
        return _TOO_LONG
    if not LETTERS.search(text) or _ID.fullmatch(text):
        return ""
    return _CODE if re.fullmatch("[A-Z]{2,3}", text) else None
