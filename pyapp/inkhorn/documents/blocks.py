"""A document as a person reads it: paragraphs, headings and the cells of tables, each with its place."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

from inkhorn.documents.text.passage import LINE_END, Passage


class TableCell(NamedTuple):
    table: Hashable  # equal for the cells of one table
    row: int
    column: int


class TextBlock(NamedTuple):
    text: str  # on one line, without markup
    place: str
    line: int = 0  # as its passage has it
    is_heading: bool = False  # as far as the reader tells
    cell: TableCell | None = None
    later_places: tuple[tuple[int, str], ...] = ()  # each with the offset in `text` at which it starts


def on_one_line(text: str) -> str:
    """No-break spaces stay, so that a quotation is found in its source."""
    return " ".join(filter(None, text.replace("\xad", "").translate(_TO_SPACE).split(" "))).strip()


_TO_SPACE = dict.fromkeys(map(ord, "\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def wrapped_block(
    passage: Passage, place: Callable[[int], str], is_heading: bool = False, cell: TableCell | None = None
) -> TextBlock:
    """The block of a passage that may run over several lines of a text file."""
    pieces: list[str] = []
    places: list[tuple[int, str]] = []
    start, length, line = 0, 0, passage.line
    breaks = [(mark.offset, len(LINE_END.findall(mark.markup))) for mark in passage.marks if mark.is_break]
    for end, line_ends in (*breaks, (len(passage.text), 0)):
        if piece := on_one_line(replace(passage, text=passage.text[start:end]).prose()):
            pieces.append(piece)
            places.append((length, place(line)))
            length += len(piece) + 1
        start, line = end, line + line_ends
    return TextBlock(" ".join(pieces), place(passage.line), passage.line, is_heading, cell, tuple(places[1:]))
