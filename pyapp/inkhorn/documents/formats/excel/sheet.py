"""A worksheet's text cells and formulas. Its numbers, which may be millions, are only passed over."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from inkhorn.documents.formats.sheets.areas import Cell, column_number
from inkhorn.documents.formats.xml.parser import Attributes, Parser
from inkhorn.documents.formats.xml.reader import LETTERS
from inkhorn.documents.formats.xml.tree import Node, number, read_tree

_DATA = re.compile(rb"<((?:[\w.-]+:)?sheetData)[\s>]")


class Formula(NamedTuple):
    text: str
    cell: Cell
    attributes: Attributes


class SharedText(NamedTuple):
    string: int  # its number among the workbook's
    start: int  # of the element that holds this number


@dataclass
class Sheet:
    settings: Node  # all but the cells
    shared: dict[Cell, SharedText] = field(default_factory=dict)
    inline: dict[int, Cell] = field(default_factory=dict)  # by where their text's element starts
    formulas: list[Formula] = field(default_factory=list)
    worded_results: list[Cell] = field(default_factory=list)


def read_sheet(name: str, xml: bytes, index: int) -> Sheet:
    sheet, parser = Sheet(Node()), Parser(name, xml)
    names: dict[str, str] = {}
    row = column = value_start = 0
    kind, words = "", list[str]()
    formula: Attributes | None = None
    in_cell = False

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, kind, formula, value_start, in_cell
        local = names.get(tag) or names.setdefault(tag, tag.rpartition(" ")[2])
        words.clear()
        if local == "c":
            address, kind, formula, in_cell = attributes.get("r"), attributes.get("t", ""), None, True
            if address:
                letters = address.rstrip("0123456789")
                column = column_number(letters)
                row = number(address[len(letters) :], row) if kind else row
            else:
                column += 1
        elif local == "v":
            value_start = parser.position if kind else 0
        elif local == "row":
            row, column = number(attributes.get("r", ""), row + 1), 0
        elif local == "f" and in_cell:
            formula = attributes
        elif local == "is" and in_cell and formula is None:
            sheet.inline[parser.position] = Cell(index, row, column)

    def end(tag: str) -> None:
        nonlocal in_cell
        local = names[tag]
        if local == "c":
            in_cell = False
        elif local == "v" and kind == "s" and formula is None:
            sheet.shared[Cell(index, row, column)] = SharedText(number("".join(words), -1), value_start)
        elif local == "v" and kind in ("str", "inlineStr") and formula is None:
            sheet.inline[value_start] = Cell(index, row, column)
        elif local == "v" and kind in ("s", "str") and (kind == "s" or LETTERS.search("".join(words))):
            sheet.worded_results.append(Cell(index, row, column))
        elif local == "f" and in_cell and formula is not None:
            sheet.formulas.append(Formula("".join(words), Cell(index, row, column), formula))

    parser.parse(start, end, words.append)
    if (data := _DATA.search(xml)) and (data_end := xml.rfind(b"</" + data[1])) > 0:
        xml = xml[: xml.index(b">", data.start()) + 1] + xml[data_end:]
    sheet.settings = read_tree(name, xml)
    return sheet
