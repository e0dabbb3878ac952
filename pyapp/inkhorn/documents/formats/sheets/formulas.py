"""Find the cells whose wording a formula's result may depend on. In doubt, it does."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inkhorn.documents.formats.sheets.areas import (
    EVERY_SHEET,
    LAST_COLUMN,
    LAST_ROW,
    NO_SHIFT,
    Area,
    around,
    read_area,
)

# A token that lacks its end runs to the formula's, so that no character is searched twice.
_QUOTED = r"'(?:[^']|'')*+'?"
_CELL = r"\$?[A-Za-z]{1,3}\$?\d{1,8}"
_RANGE = rf"(?:{_CELL}(?::{_CELL})?|\$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}|\$?\d+:\$?\d+)(?![\w.(\[!])"
_NAME = r"[\w.\\?\x80-\U0010ffff]"
_STRING = r'"(?:[^"]|"")*+"?'
_COLUMNS = r"\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\]?)*+\]?"
_OTHER = rf"(?P<call>{_NAME}*+\(|\{{)|(?P<name>{_NAME}++|{_QUOTED})|{_STRING}|<>|\S"
_EXCEL = re.compile(
    rf"(?:(?P<sheet>{_QUOTED}|(?:\[\d+\])?(?:{_NAME}++(?::{_NAME}++)?)?)!)?"
    rf"(?:(?P<range>{_RANGE})|(?P<table>{_NAME}*+{_COLUMNS})|{_OTHER})"
)
_OPEN_FORMULA = re.compile(
    rf"\[(?P<address>(?:{_QUOTED}|[^\]'])*+)\]?|(?P<table>{_NAME}++{_COLUMNS})|{_OTHER}"
)
_OPEN_CORNER = re.compile(rf"\$?({_QUOTED}|[^.:'\s]*+)(#[^:]*+)?(?:\.([$\w]*+))?")
_COLUMN = re.compile(r"\[@?((?:[^\[\]']|'.)*+)\]")

_ALL, _FIRST, _THIRD = range(256), (0,), (2,)
# The arguments in which a function takes any text like any other.
_IGNORES_WORDING: dict[str, Sequence[int]] = {
    **dict.fromkeys(
        """SUM SUMSQ SUMPRODUCT PRODUCT AVERAGE AVERAGEA MEDIAN MODE MODE.SNGL MIN MINA MAX MAXA GEOMEAN
        HARMEAN AVEDEV DEVSQ STDEV STDEVA STDEVP STDEV.S STDEV.P VAR VARA VARP VAR.S VAR.P CORREL SLOPE
        INTERCEPT COUNT COUNTA COUNTBLANK ROW ROWS COLUMN COLUMNS ISBLANK ISNUMBER ISTEXT ISNONTEXT ISERROR
        ISERR ISNA ISFORMULA N""".split(),  # noqa: SIM905
        _ALL,
    ),
    **dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MINIFS", "MAXIFS", "LARGE", "SMALL", "IRR"), _FIRST),
    **dict.fromkeys(("PERCENTILE", "PERCENTILE.INC", "QUARTILE", "QUARTILE.INC"), _FIRST),
    **dict.fromkeys(("SUMIF", "AVERAGEIF"), _THIRD),
    **dict.fromkeys(("SUBTOTAL", "NPV", "RANK", "RANK.EQ", "RANK.AVG"), _ALL[1:]),
    "AGGREGATE": _THIRD,
}
_FUNCTION_PREFIX = re.compile(r"^(?:_XLFN\.|_XLWS\.|COM\.MICROSOFT\.)+")
ANYWHERE = Area(EVERY_SHEET)

_Term = list[Area] | str  # a reference, or any other token


class Table(NamedTuple):
    area: Area
    columns: dict[str, int]  # by their names in lower case


@dataclass
class _FunctionCall:
    function: str
    arguments: list[list[_Term]] = field(default_factory=lambda: [[]])


class Formulas:
    """A workbook's formulas, in Excel's syntax or OpenDocument's. Names are held in lower case."""

    def __init__(self, sheets: Sequence[str]) -> None:
        self._sheets = {name.lower(): index for index, name in enumerate(sheets)}
        self.tables: dict[str, Table] = {}
        self.names: dict[str, list[Area]] = {}  # those that stand for plain references
        self.unknown_names: set[str] = set()  # the others, and labels

    def depends_on(
        self, formula: str, sheet: int, shift: Area = NO_SHIFT, *, is_open_formula: bool = False
    ) -> list[Area]:
        """`shift` is how far from its own cell the formula also applies, as a copied one does."""
        found: list[Area] = []
        calls = [_FunctionCall("")]
        for term in self._terms(formula, sheet, shift, is_open_formula):
            if term in (",", ";"):
                calls[-1].arguments.append([])
            elif term in (")", "}") and calls[1:]:
                result = self._finish(calls.pop(), sheet, found)
                calls[-1].arguments[-1].append(result)
            elif isinstance(term, _FunctionCall):
                calls.append(term)
            else:
                calls[-1].arguments[-1].append(term)
        for call in calls:
            found += _references(term for each in call.arguments for term in _joined(each))
        return found

    def references(self, formula: str, sheet: int) -> list[Area]:
        """The areas of a formula that is only a list of them, or else none."""
        terms = list(self._terms(formula, sheet, NO_SHIFT, False))
        is_plain = all(isinstance(term, list) or term in (",", ")", _FunctionCall("")) for term in terms)
        return _references(terms) if is_plain else []

    def sheet_areas(self, first: str, last: str, area: Area) -> list[Area]:
        """On the sheets from one to another. There are none if they are in another file."""
        start, end = (self._sheets.get(name.lower()) for name in (first, last))
        if end is None:
            return []
        if start is None:
            return [Area(end)]  # "A1:Sheet!B2"
        return [area._replace(sheet=start if start == end else EVERY_SHEET)]

    def open_areas(self, addresses: str, sheet: int, shift: Area = NO_SHIFT) -> list[Area]:
        """From OpenDocument's "Sheet.A1:.B2 'Another sheet'.C3"."""
        areas = []
        for address in re.findall(rf"(?:{_QUOTED}|[^\s'])++", addresses):
            corners = [each.groups("") for each in _OPEN_CORNER.finditer(address) if each[0]]
            if corners and not corners[0][1]:  # "'file'#Sheet.A1" is in another file
                area = read_area(":".join(cell or name for name, _, cell in corners), sheet, shift)
                names = [_unquoted(name) for name, _, cell in corners if name and cell]
                areas += self.sheet_areas(names[0], names[-1], area) if names else [area]
        return areas

    def _terms(self, formula: str, sheet: int, shift: Area, is_open: bool) -> Iterable[_Term | _FunctionCall]:
        for token in (_OPEN_FORMULA if is_open else _EXCEL).finditer(formula):
            kind = token.lastgroup
            if kind == "range":
                area = read_area(token["range"], sheet, shift)
                first, _, last = _unquoted(token["sheet"] or "").partition(":")
                yield self.sheet_areas(first, last or first, area) if first else [area]
            elif kind == "address":
                yield self.open_areas(token["address"], sheet, shift)
            elif kind == "table":
                yield self._table_columns(token["table"], sheet)
            elif kind == "call":
                yield _FunctionCall(_FUNCTION_PREFIX.sub("", token["call"][:-1].upper()))
            elif kind == "name":
                yield self._named(token["name"])
            else:
                yield token[0]

    def _named(self, token: str) -> _Term:
        name = _unquoted(token).lower()
        if name in self.tables:
            return [self.tables[name].area]
        if name not in self.names:
            self.unknown_names.add(name)
        return self.names.get(name, token)

    def _table_columns(self, token: str, sheet: int) -> list[Area]:
        """From "Prices[Net]" or "Prices[[#This Row],[Net]:[Gross]]". A table's own formulas omit its name."""
        name = token.partition("[")[0].lower()
        wanted = [re.sub("'(.)", r"\1", each).lower() for each in _COLUMN.findall(token) if each[:1] != "#"]
        own = (each for each in self.tables.values() if sheet in (each.area.sheet, EVERY_SHEET))
        areas = []
        for area, columns in [self.tables[name]] if name in self.tables else () if name else own:
            numbers = [columns.get(each, 0) for each in wanted]
            if numbers and all(numbers):
                areas.append(area._replace(left=min(numbers), right=max(numbers)))
            else:
                areas.append(area)
        return areas or self.names.get(name, [])

    def _finish(self, call: _FunctionCall, sheet: int, found: list[Area]) -> _Term:
        """The call's value. A reference is passed on, since what becomes of it decides if its text counts."""
        arguments = list(map(_joined, call.arguments))
        first = arguments[0][0] if len(arguments[0]) == 1 else ""
        result: _Term = "value"
        if call.function in ("", "INDEX") and isinstance(first, list):
            result, arguments[0] = first, []
        elif call.function == "OFFSET":
            result, arguments[0] = _offset(first, arguments[1:]), []
        elif call.function == "INDIRECT":
            is_literal = isinstance(first, str) and first.startswith('"') and not arguments[1:]
            result = self.references(first[1:-1], sheet) if isinstance(first, str) and is_literal else []
            result = result or [ANYWHERE]
        ignored = _IGNORES_WORDING.get(call.function, ())
        for index, terms in enumerate(arguments):
            tests_emptiness = len(terms) == 3 and terms[1] in ("=", "<>") and terms[2] == '""'
            if not (tests_emptiness or (index in ignored and len(terms) == 1)):
                found += _references(terms)
        return result


def _references(terms: Iterable[object]) -> list[Area]:
    return [area for term in terms if isinstance(term, list) for area in term]


def _joined(terms: list[_Term]) -> list[_Term]:
    """With one reference for two that a colon joins, as in "A1:INDEX(…)"."""
    joined: list[_Term] = []
    for term in terms:
        if len(joined) > 1 and joined[-1] == ":":
            ends = joined[-2], term
            is_known = all(isinstance(each, list) and each for each in ends)
            joined[-2:] = [[around(_references(ends)) if is_known else ANYWHERE]]
        else:
            joined.append(term)
    return joined


def _offset(base: _Term, arguments: list[list[_Term]]) -> list[Area]:
    """Where OFFSET can reach: all rows, or all columns, unless their numbers are written out."""
    if not isinstance(base, list):
        return [ANYWHERE]
    down, across, height, width = ["".join(map(str, each)) for each in [*arguments, [], [], [], []][:4]]

    def reach(start: int, end: int, move: str, size: str, last: int) -> tuple[int, int]:
        if not (re.fullmatch(r"(?:-?\d{1,8})?", move) and re.fullmatch(r"\d{0,8}", size)):
            return 1, last
        return start + int(move or 0), end + int(move or 0) + int(size or 1) - 1

    areas = []
    for area in base:
        top, bottom = reach(area.top, area.bottom, down, height, LAST_ROW)
        left, right = reach(area.left, area.right, across, width, LAST_COLUMN)
        areas.append(Area(area.sheet, top, left, bottom, max(0, right)))
    return areas


def _unquoted(name: str) -> str:
    return name[1:-1].replace("''", "'") if name.startswith("'") else name
