"""What a worksheet's cells show, numbers and dates too. Only summaries and questions need those."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from inkhorn.documents.formats.sheets.areas import Cell, column_number
from inkhorn.documents.formats.xml.parser import Attributes, Parser
from inkhorn.documents.formats.xml.tree import Node, number

# The formats that a file need not spell out, as far as they change what a number means.
_BUILT_IN = {
    2: "0.00",
    4: "0.00",
    9: "0%",
    10: "0.00%",
    **dict.fromkeys(range(14, 18), "d"),
    **dict.fromkeys(range(18, 22), "h"),
    22: "d h",
}
_NO_CODE = re.compile(r'"[^"]*+"|\[[^\]]*+\]|[\\_*].')
_CURRENCY = re.compile(r"[€£¥₹]|(?<!\[)\$|(?<=\[\$)[A-Z]{3}")


def number_formats(styles: Node) -> list[str]:
    """The format of each cell style."""
    own = {number(each.get("numFmtId")): each.get("formatCode") for each in styles.find("numFmts").children}
    codes = _BUILT_IN | own
    return [codes.get(number(each.get("numFmtId")), "") for each in styles.find("cellXfs").children]


def read_values(
    name: str, xml: bytes, index: int, strings: Mapping[int, str], formats: Sequence[str], epoch: datetime
) -> dict[Cell, str]:
    values: dict[Cell, str] = {}
    cell, kind, style, is_value, is_reading = Cell(index, 0, 0), "", 0, False, False
    words: list[str] = []

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal cell, kind, style, is_value, is_reading
        local = tag.rpartition(" ")[2]
        is_reading = is_reading or local == "rPh"  # how a word is pronounced
        is_value = local in ("v", "t") and not is_reading
        if local == "row":
            cell = Cell(index, number(attributes.get("r", ""), cell.row + 1), 0)
        elif local == "c":
            letters = attributes.get("r", "").rstrip("0123456789")
            cell = cell._replace(column=column_number(letters) if letters else cell.column + 1)
            kind, style, is_reading = attributes.get("t", "n"), number(attributes.get("s", "")), False
            words.clear()

    def end(tag: str) -> None:
        nonlocal is_value
        is_value = False
        if tag.rpartition(" ")[2] != "c" or not (text := "".join(words)):
            return
        if kind == "s":
            text = strings.get(number(text, -1), "")
        elif kind == "b":
            text = "TRUE" if text == "1" else "FALSE"
        elif kind == "n":
            text = _as_shown(text, formats[style] if style < len(formats) else "", epoch)
        values[cell] = text

    Parser(name, xml).parse(start, end, lambda text: words.append(text) if is_value else None)
    return values


def _as_shown(stored: str, number_format: str, epoch: datetime) -> str:
    """Near enough to mean the same. Dates are written as 2026-03-31, whatever their format."""
    code = _NO_CODE.sub("", number_format).partition(";")[0].lower().replace("general", "")
    try:
        value = float(stored)
        if re.search("[dyhms]", code) and not re.search(r"\[[hms]+\]", number_format):
            has_time = re.search("[hs]", code)
            parts = ["%Y-%m-%d"] * (not has_time or "d" in code or "y" in code) + ["%H:%M"] * bool(has_time)
            return (epoch + timedelta(seconds=round(value * 86_400))).strftime(" ".join(parts))
    except (ValueError, OverflowError):
        return stored
    value *= 100 if "%" in code else 1
    decimals = re.search(r"\.(0+)", code)
    digits = f"{value:.{len(decimals[1])}f}" if decimals and "e" not in code else f"{value:.15g}"
    currency = _CURRENCY.search(number_format)
    return digits + ("%" if "%" in code else f" {currency[0]}" if currency else "")
