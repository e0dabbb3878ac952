"""All that refers to an Excel workbook's cells, and would work differently if their text changed."""

import re
from collections.abc import Iterable, Sequence

from inkhorn.documents.formats.excel.sheet import Sheet
from inkhorn.documents.formats.sheets import cells
from inkhorn.documents.formats.sheets.areas import (
    EVERY_SHEET,
    LAST_COLUMN,
    LAST_ROW,
    NO_SHIFT,
    Area,
    around,
    read_area,
)
from inkhorn.documents.formats.sheets.cells import KeptCells
from inkhorn.documents.formats.sheets.formulas import ANYWHERE, Formulas, Table
from inkhorn.documents.formats.xml.tree import Node, number

# These say what is printed, filtered or charted, whatever the cells hold.
_PASSIVE_NAME = re.compile(
    r"(?:_xlnm\.+)?(?:print_area|print_titles|_filterdatabase).*|_xlchart\..*|.*\.wvu\..*"
)
_FROM_ANY_CELL = Area(0, 0, 0, LAST_ROW, LAST_COLUMN)  # a name's formula is written as if in A1
_RULES_ON_TEXT = (
    "containsText",
    "notContainsText",
    "beginsWith",
    "endsWith",
    "duplicateValues",
    "uniqueValues",
)
_RULES_ON_KIND = ("containsBlanks", "notContainsBlanks", "containsErrors", "notContainsErrors")
_NUMBER = re.compile(r"-?[\d.]+")
_MOST_AREAS_OF_RULE = 20


class Dependencies:
    """Tables come first, then names, and then the rest, since each may mention those before it."""

    def __init__(self, sheets: Sequence[str]) -> None:
        self.formulas, self.kept = Formulas(sheets), KeptCells(sheets)

    def add_table(self, table: Node, sheet: int) -> None:
        area = read_area(table.get("ref"), sheet)
        columns = table.find("tableColumns").children
        numbers = {each.get("name").lower(): area.left + index for index, each in enumerate(columns)}
        self.formulas.tables[(table.get("displayName") or table.get("name")).lower()] = Table(area, numbers)
        header = area._replace(bottom=area.top + number(table.get("headerRowCount"), 1) - 1)
        totals = area._replace(top=area.bottom - number(table.get("totalsRowCount")) + 1)
        self.kept.keep(cells.TABLE, (header, totals))
        self._add_filters(table, sheet)

    def add_names(self, workbook: Node) -> None:
        names = [
            (each.get("name").lower(), each.text, number(each.get("localSheetId"), EVERY_SHEET))
            for each in workbook.find("definedNames").children
        ]
        plain: dict[str, list[list[Area]]] = {}  # one name may be defined on several sheets
        for name, formula, sheet in names:
            areas = self.formulas.depends_on(formula, sheet, _FROM_ANY_CELL)
            is_plain = self.formulas.references(formula, sheet)
            plain.setdefault(name.removeprefix("_xlnm."), []).append(areas if is_plain else [])
        self.formulas.names = {
            name: own[0] if len(own) == 1 else [around([area for areas in own for area in areas])]
            for name, own in plain.items()
            if all(own)
        }
        for name, formula, sheet in names:
            if not _PASSIVE_NAME.fullmatch(name):
                self.kept.keep(cells.NAME, self.formulas.depends_on(formula, sheet, _FROM_ANY_CELL))

    def add_sheet(self, sheet: Sheet, index: int) -> None:
        for text, cell, attributes in sheet.formulas:
            area = read_area(attributes["ref"], index) if "ref" in attributes else cell.area
            is_shared = attributes.get("t") == "shared"
            if not is_shared and "ref" in attributes:
                self.kept.keep(cells.FORMULA, [area])  # it fills these
            shift = area.seen_from(cell.area) if is_shared else NO_SHIFT
            self.kept.keep(cells.FORMULA, self.formulas.depends_on(text, index, shift))
        self._add_filters(sheet.settings, index)
        for validation in sheet.settings.all("dataValidation"):
            areas = _applies_to(validation, index)
            if validation.get("type") in ("list", "textLength", "custom"):
                self.kept.keep(cells.VALIDATION, areas)
            # A list that INDIRECT chooses is a defined name, and those are kept anyway.
            self.kept.keep(cells.VALIDATION, filter(ANYWHERE.__ne__, self._tested(validation, areas)))
        for formatting in sheet.settings.all("conditionalFormatting"):
            areas = _applies_to(formatting, index)
            rules = [rule for rule in formatting.all("cfRule") if rule.get("type") not in _RULES_ON_KIND]
            for rule in rules:
                self.kept.keep(cells.CONDITION, self._tested(rule, areas))
            if any(map(_tests_text, rules)):
                self.kept.keep(cells.CONDITION, areas)

    def add_pivot_cache(self, cache: Node) -> None:
        for source in cache.find("cacheSource").all("worksheetSource", "rangeSet"):
            sheet, area = source.get("sheet"), read_area(source.get("ref"), EVERY_SHEET)
            if source.get("name"):
                self.kept.keep(cells.PIVOT_TABLE, self.formulas.depends_on(source.get("name"), EVERY_SHEET))
            else:
                self.kept.keep(
                    cells.PIVOT_TABLE, self.formulas.sheet_areas(sheet, sheet, area) if sheet else [area]
                )

    def add_pivot_table(self, pivot: Node, sheet: int) -> None:
        area = read_area(pivot.find("location").get("ref"), sheet)
        self.kept.keep(cells.PIVOT_TABLE, [area])
        if filters := len(pivot.find("pageFields").children):  # they stand above it, after an empty row
            above = area._replace(top=area.top - filters - 1, right=max(area.right, area.left + 1))
            self.kept.keep(cells.PIVOT_TABLE, [above])

    def _add_filters(self, parent: Node, sheet: int) -> None:
        for autofilter in parent.all("autoFilter"):
            area = read_area(autofilter.get("ref"), sheet)
            columns = (
                area.left + number(each.get("colId"))
                for each in autofilter.all("filterColumn")
                if each.children
            )
            # Rows that are added below its range are filtered too.
            self.kept.keep(
                cells.FILTER, (Area(sheet, area.top + 1, each, LAST_ROW, each) for each in columns)
            )

    def _tested(self, rule: Node, areas: list[Area]) -> Iterable[Area]:
        """A rule's formulas are written for the first of its cells, which programs reckon in two ways."""
        whole = around(areas)
        for formula in _formulas(rule):
            for area in areas if len(areas) <= _MOST_AREAS_OF_RULE else [whole]:
                for first in {areas[0], whole}:
                    yield from self.formulas.depends_on(formula, area.sheet, area.seen_from(first))


def _applies_to(rule: Node, sheet: int) -> list[Area]:
    addresses = (rule.get("sqref") or rule.find("sqref").text).split()
    return [read_area(address, sheet) for address in addresses or [""]]


def _formulas(rule: Node) -> list[str]:
    return [each.text for each in rule.all("formula", "formula1", "formula2", "f") if each.text.strip()]


def _tests_text(rule: Node) -> bool:
    """Any text compares with a number as any other does."""
    compares = rule.get("type") == "cellIs" and not all(map(_NUMBER.fullmatch, _formulas(rule)))
    return compares or rule.get("type") in _RULES_ON_TEXT
