"""Sort a workbook's text cells into those to translate and those that must stay, and say why they must."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from inkhorn.documents.formats.archive import as_text
from inkhorn.documents.formats.sheets.areas import Area, Cell, covered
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
_LISTED_ID = "hold one word below a header such as ID or Code"
_TOO_LONG = "hold so much text that its translation might not fit"

# What else a workbook shows that is not read.
RESULTS = "the text that formulas give stays as it is"
MESSAGES = "the messages and typed choices of validations stay as they are"
NUMBER_FORMATS = "the words in number formats stay as they are"
_SHEET_NAMES = "the names of sheets stay as they are, since formulas and links use them"

_LONGEST_TEXT = 20_000  # a cell holds 32,767 characters
_MOST_NAMED = 8
_USUAL_SHEET_NAME = re.compile(r"[^\W\d]+ ?\d+")
_ONE_WORD = re.compile(r"[!-~]+")
_ID_HEADER = re.compile(r"(?:\w+[ _])?(?:id|sku|code|slug|username)", re.IGNORECASE)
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
        id_columns = set[tuple[int, int]]()
        for cell, text in sorted(texts.items()):
            is_id = (cell.sheet, cell.column) in id_columns and _ONE_WORD.fullmatch(text)
            kept.setdefault(
                _LISTED_ID if is_id and reason_for(text) is None else reason_for(text), set()
            ).add(cell)
            if len(text) < 40 and _ID_HEADER.fullmatch(text):
                id_columns.add((cell.sheet, cell.column))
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


def _reason_in_text(text: str) -> str | None:
    """None for prose, and "" for what has no words to translate."""
    text = text.strip()
    if len(text) > _LONGEST_TEXT:
        return _TOO_LONG
    if not LETTERS.search(text) or _ID.fullmatch(text):
        return ""
    return _CODE if re.fullmatch("[A-Z]{2,3}", text) else None
