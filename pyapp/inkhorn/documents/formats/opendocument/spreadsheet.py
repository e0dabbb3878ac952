"""An OpenDocument spreadsheet's cells, and all that refers to them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product

from inkhorn.documents import limits
from inkhorn.documents.blocks import TextBlock
from inkhorn.documents.formats.archive import as_text
from inkhorn.documents.formats.opendocument.reader import OpenReader
from inkhorn.documents.formats.sheets import cells
from inkhorn.documents.formats.sheets.areas import EVERY_SHEET, LAST_COLUMN, LAST_ROW, Area, Cell, around
from inkhorn.documents.formats.sheets.cells import KeptCells
from inkhorn.documents.formats.sheets.formulas import ANYWHERE, Formulas
from inkhorn.documents.formats.xml.parser import Attributes, attribute
from inkhorn.documents.formats.xml.part import XmlPart
from inkhorn.documents.formats.xml.reader import LETTERS, Element
from inkhorn.documents.formats.xml.tree import number
from inkhorn.documents.limits import check_limit

_CELLS = ("table:table-cell", "table:covered-table-cell")
_SETTINGS = (
    *("table:named-range", "table:named-expression", "table:database-range", "table:filter-condition"),
    *("table:data-pilot-table", "table:source-cell-range", "table:content-validation", "table:filter"),
    *("calcext:conditional-format", "calcext:condition", "table:label-range"),
)
# A condition that any text meets as any other does, or that looks at cells only through a formula.
_IGNORES_OWN_TEXT = re.compile(
    r"""(?:\w+:)?(?: (?:cell-content\(\))?\s*[<>=!]+\s*-?[\d.]+$
                   | (?:cell-content-is-)?(?:not-)?between\([-\d.,; ]+\)$
                   | is-true-formula | formula-is | cell-content-is-(?:whole|decimal|date|time)
                   | top- | bottom- | above- | below- | is-(?:no-)?error | $)""",
    re.VERBOSE,
)
_ANY_SHIFT = Area(0, -LAST_ROW, -LAST_COLUMN, LAST_ROW, LAST_COLUMN)


@dataclass(slots=True)
class TextCell:
    area: Area  # one element may stand for many cells
    start: int
    value: str  # if an attribute repeats its text
    lines: list[int] = field(default_factory=list)


class SheetReader(OpenReader):
    def __init__(self) -> None:
        super().__init__()
        self.text_cells: list[TextCell] = []
        self._shown: dict[Area, str] = {}  # by all cells, numbers too
        self._titles: list[str] = []
        self._area = Area(0, 0, 0, 0, 0)  # of the latest cell, or in a row's start of none
        self._is_text = self._has_formula = False
        self._formulas: list[tuple[str, Area]] = []
        self._styled: dict[str, list[Area]] = {}  # by a style with conditions
        self._validated: dict[str, list[Area]] = {}
        self._copies: list[Area] = []
        self._settings: list[Element] = []

    def opened(self, element: Element) -> None:
        name, parent = element.name, self.path[-1]
        if name in _CELLS and self._titles and not self._in_shape():
            self._open_cell(element)
        elif name == "text:p" and parent.name in _CELLS and not (self._is_text or self._in_shape()):
            element.role = "skipped"
        elif name.startswith(("table:", "calcext:")):
            if not self._in_shape():
                self._open_structure(element)
        elif name == "number:text":
            element.role = "skipped"
        else:
            super().opened(element)

    def _in_shape(self) -> bool:
        return any(each.name == "draw:frame" for each in self.path[5:])

    def _open_structure(self, element: Element) -> None:
        name, attributes, area = element.name, element.attributes, self._area
        if name == "table:table":
            self._titles.append(attribute(attributes, "name"))
            self._area, self.place = Area(len(self._titles) - 1, 0, 0, 0, 0), as_text(self._titles[-1])
        elif name in ("table:table-row", "table:table-column"):
            kind = name.rpartition("-")[2]
            count = max(1, number(attribute(attributes, f"number-{kind}s-repeated")))
            if kind == "row":
                self._area = Area(area.sheet, area.bottom + 1, 0, area.bottom + count, 0)
                whole = self._area._replace(left=1, right=LAST_COLUMN)
            else:
                self._area = area._replace(left=area.right + 1, right=area.right + count)
                whole = self._area._replace(top=1, bottom=LAST_ROW)
            self._add_style(attribute(attributes, "default-cell-style-name"), whole)
        elif name in ("table:table-source", "table:scenario"):
            self._copies.append(Area(area.sheet))
        elif name in _SETTINGS:
            self._settings.append(element)

    def _open_cell(self, element: Element) -> None:
        own = {key.rpartition(" ")[2]: value for key, value in element.attributes.items()}
        sheet, top, _, bottom, left = self._area
        right = left + max(1, number(own.get("number-columns-repeated", "")))
        self._area = area = Area(sheet, top, left + 1, bottom, right)
        self.place = f"{as_text(self._titles[-1])}!{Cell(sheet, top, left + 1).address}"
        is_string, formula = own.get("value-type", "string") == "string", own.get("formula")
        self._is_text, self._has_formula = is_string and not formula, is_string and bool(formula)
        if value := own.get("value") or own.get("date-value"):
            self._shown[area] = value  # unless a paragraph in it shows the value
        if self._is_text:
            self.text_cells.append(TextCell(area, element.start, own.get("string-value", "")))
        if formula:
            self._formulas.append((formula, area))
            if rows := number(own.get("number-matrix-rows-spanned", "")):
                columns = number(own.get("number-matrix-columns-spanned", ""))
                self._formulas.append(("", area._replace(bottom=top + rows - 1, right=left + columns)))
        if validation := own.get("content-validation-name"):
            self._validated.setdefault(validation, []).append(area)
        self._add_style(own.get("style-name", ""), area)

    def _add_style(self, name: str, area: Area) -> None:
        if self.styles.conditions(name):
            self._styled.setdefault(name, []).append(area)

    def begin_paragraph(self) -> None:
        if self.path[-2].name in _CELLS and self._is_text and not self._in_shape():
            self.text_cells[-1].lines.append(self.line)

    def closed(self, element: Element) -> None:
        if element.name == "text:p" and element.words and self.path[-1].name in _CELLS:
            self._shown[self._area] = "".join(element.words)
        if element.name in _CELLS and not self._in_shape():
            if self.text_cells and not (self.text_cells[-1].lines or self.text_cells[-1].value):
                self.text_cells.pop()
        elif element.name == "text:p" and self._has_formula and LETTERS.search("".join(element.words)):
            self.omit(cells.RESULTS)
        elif element.name == "number:text" and re.search("[a-z]{3}", "".join(element.words)):
            self.places.omit(self.places.line_at("number formats"), cells.NUMBER_FORMATS)
        else:
            super().closed(element)

    def leave_out_kept_cells(self, part: XmlPart) -> set[str]:
        """Returns the texts of the others."""
        formulas, kept = Formulas(self._titles), KeptCells(self._titles)
        for reason, areas in self._dependencies(formulas):
            kept.keep(reason, areas)
        sizes = (
            (each.area.bottom - each.area.top + 1) * (each.area.right - each.area.left + 1)
            for each in self.text_cells
        )
        check_limit(sum(sizes), limits.MAX_TEXT_CELLS, "The workbook", "cells with text")
        lines: dict[int, list[str]] = {}
        for passage in part.passages:
            lines.setdefault(passage.line, []).append(passage.prose())
        texts: dict[Cell, str] = {}
        for each in self.text_cells:
            text = "\n".join(words for line in each.lines for words in lines.get(line, ()))
            if each.value and "".join(each.value.split()) != "".join(text.split()):
                kept.keep("hold a text that they do not show as it is", [each.area])
            if text.strip().lower() in formulas.unknown_names:  # a formula may name a column by its label
                kept.keep(cells.FORMULA, [each.area])
            self._shown[each.area] = text or each.value
            texts |= dict.fromkeys(_cells_in(each.area), text or each.value)
        free = kept.choose(texts, self.places)
        left_out = {
            line
            for each in self.text_cells
            if not free.issuperset(_cells_in(each.area))
            for line in each.lines
        }
        part.passages = [passage for passage in part.passages if passage.line not in left_out]
        return {texts[cell] for cell in free}

    def blocks(self) -> Iterator[TextBlock]:
        """Of every cell, once `leave_out_kept_cells` has seen their texts."""
        shown = ((cell, text) for area, text in self._shown.items() for cell in _cells_in(area))
        values = list(islice(shown, limits.MAX_TEXT_CELLS + 1))
        check_limit(len(values), limits.MAX_TEXT_CELLS, "The workbook", "filled cells or more")
        return cells.cell_blocks(self._titles, dict(values))

    def _dependencies(self, formulas: Formulas) -> Iterator[tuple[str, list[Area]]]:
        yield "belong to a scenario or to a linked file", self._copies
        yield from self._ranges(formulas)
        for formula, area in self._formulas:
            shift = area.seen_from(area)
            yield cells.FORMULA, _depends_on(formulas, formula, area.sheet, shift) if formula else [area]
        for style, areas in self._styled.items():
            for condition in self.styles.conditions(style):
                yield cells.CONDITION, _tested(formulas, condition, "condition", areas)
        target: list[Area] = []
        for element in self._settings:
            name, attributes = element.name, element.attributes
            if name == "calcext:conditional-format":
                target = formulas.open_areas(attribute(attributes, "target-range-address"), EVERY_SHEET)
            elif name == "calcext:condition":
                yield cells.CONDITION, _tested(formulas, attributes, "value", target)
            elif name == "table:named-expression":
                yield (
                    cells.NAME,
                    _depends_on(formulas, attribute(attributes, "expression"), EVERY_SHEET, _ANY_SHIFT),
                )
            elif name == "table:content-validation" and (
                areas := self._validated.get(attribute(attributes, "name"), [])
            ):
                # A list that INDIRECT chooses is a named range, and those are kept anyway.
                yield (
                    cells.VALIDATION,
                    list(filter(ANYWHERE.__ne__, _tested(formulas, attributes, "condition", areas))),
                )

    def _ranges(self, formulas: Formulas) -> Iterator[tuple[str, list[Area]]]:
        """Of names, databases and pivot tables. Formulas may mention the first two."""
        filtered: list[Area] = []
        for element in self._settings:
            name, attributes = element.name, element.attributes
            label = attribute(attributes, "name").lower()
            keys = ("cell-range-address", "target-range-address", "label-cell-range-address")
            address = " ".join(attribute(attributes, key) for key in keys)
            areas = formulas.open_areas(address, EVERY_SHEET)
            if name == "table:named-range":
                areas = formulas.open_areas(address, EVERY_SHEET, _ANY_SHIFT)
                formulas.names.setdefault(label, []).extend(areas)
                if not re.search("print_area|print_titles|_filterdatabase", label):
                    yield cells.NAME, areas
            elif name == "table:database-range":
                formulas.names[label] = filtered = areas
                if (
                    not label.startswith("__anonymous")
                    and attribute(attributes, "contains-header") != "false"
                ):
                    yield cells.TABLE, [area._replace(bottom=area.top) for area in areas]
            elif name == "table:filter" and (
                source := attribute(attributes, "condition-source-range-address")
            ):
                yield cells.FILTER, formulas.open_areas(source, EVERY_SHEET) + filtered
            elif name == "table:filter-condition":
                offset = number(attribute(attributes, "field-number"))
                columns = ((area, area.left + offset) for area in filtered)
                yield cells.FILTER, [area._replace(left=column, right=column) for area, column in columns]
            elif name in ("table:data-pilot-table", "table:source-cell-range"):
                filtered = []
                yield cells.PIVOT_TABLE, areas
            elif name == "table:label-range":
                yield cells.FORMULA, areas
        # A pivot table may read a database, which is listed after it or before.
        for element in self._settings:
            if element.name == "table:source-cell-range":
                yield cells.PIVOT_TABLE, formulas.names.get(attribute(element.attributes, "name").lower(), [])


def _depends_on(formulas: Formulas, formula: str, sheet: int, shift: Area) -> list[Area]:
    syntax = re.match(r"(?:(\w+):)?", formula)
    assert syntax is not None
    is_open = syntax[1] != "msoxl" and "[" in formula
    return formulas.depends_on(formula[syntax.end() :], sheet, shift, is_open_formula=is_open)


def _tested(formulas: Formulas, attributes: Attributes, key: str, areas: list[Area]) -> list[Area]:
    """What a condition on these areas looks at. Its references are written for its base cell."""
    if not areas:
        return []
    condition, whole = attribute(attributes, key), around(areas)
    base = [*formulas.open_areas(attribute(attributes, "base-cell-address"), whole.sheet), whole][0]
    shift = whole.seen_from(base)
    return _depends_on(formulas, condition, whole.sheet, shift) + (
        [] if _IGNORES_OWN_TEXT.match(condition) else areas
    )


def _cells_in(area: Area) -> Iterator[Cell]:
    rows, columns = range(area.top, area.bottom + 1), range(area.left, area.right + 1)
    return (Cell(area.sheet, row, column) for row, column in product(rows, columns))
