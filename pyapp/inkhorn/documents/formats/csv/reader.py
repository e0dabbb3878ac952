"""CSV and TSV. Each line of a cell has a number of its own, so that a passage's `line` finds its cell."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from inkhorn.documents.blocks import TableCell, TextBlock, on_one_line
from inkhorn.documents.document import Edit, Omission, TextDocument, apply_edits
from inkhorn.documents.encoding import BYTE_ORDER_MARK
from inkhorn.documents.formats.csv.escapes import has_undecided_break, with_line_breaks
from inkhorn.documents.formats.csv.rows import CsvCell, read_rows
from inkhorn.documents.formats.fields import TextField
from inkhorn.documents.formats.html.reader import Page
from inkhorn.documents.formats.sheets.columns import column_name, judge_cells
from inkhorn.documents.text.passage import LINE_END, Passage
from inkhorn.errors import DocumentError

_FORMULA = re.compile(r"\s*+[=+@＝＋＠－-]")
# A dash before words is a list's. It takes a call, a pipe or a sheet's name to make it act.
_ACTIVE = re.compile(r"[(|!=]")
# A spreadsheet that expects another separator would start a cell here.
_HIDDEN_FORMULA = re.compile(r"(?<=[,;])(?=[=+@]|-\D)")

_HTML = re.compile(r"</(?:p|div|li|td|h[1-6]|script|style|a|b|i|em|strong|span)>", re.IGNORECASE)


def read_csv(source: str) -> TextDocument:
    return _Table(source, ",")


def read_tsv(source: str) -> TextDocument:
    return _Table(source, "\t")


class _HtmlField(TextField):
    """A shop's export holds each product's description as a piece of a page."""

    def __init__(self, text: str, line: int) -> None:
        self.page = Page(text, False, first_line=line)
        self.text, self.passages = text, list(self.page.passages)

    def write(self, passages: Sequence[Passage], spell: object = None) -> str:
        return apply_edits(self.text, self.page.edits(passages, None))


def _field(text: str, line: int) -> TextField:
    if _HTML.search(text):
        with suppress(DocumentError):  # an export may cut a text off, also within a tag
            return _HtmlField(text, line)
    field = TextField(with_line_breaks(text), line)
    if field.text != text:
        field.text, field.passages = text, [replace(each, line=line) for each in field.passages]
    return field


class _Table(TextDocument):
    def __init__(self, source: str, usual_separator: str) -> None:
        self._was_marked = source.startswith(BYTE_ORDER_MARK)
        source = source.removeprefix(BYTE_ORDER_MARK)
        self._separator, rows = read_rows(source, usual_separator)
        self._rows = rows
        self._fields: list[tuple[CsvCell, TextField]] = []
        self._lines: list[int] = []
        self._places: list[tuple[int, int]] = []
        kept: defaultdict[str, list[int]] = defaultdict(list)
        line = 1
        texts = [
            {column: with_line_breaks(cell.value) for column, cell in enumerate(row) if cell.value}
            for row in rows
        ]
        for row, column, reason, _ in judge_cells(texts):
            cell = rows[row][column]
            self._lines.append(line)
            self._places.append((row, column))
            if reason:
                kept[reason].append(line)
            else:
                self._fields.append((cell, field := _field(cell.value, line)))
                if has_undecided_break(cell.value):
                    kept["words around a \\n that may be a path"].append(line)
                for omission in field.page.omissions if isinstance(field, _HtmlField) else ():
                    kept[omission.reason.partition(" (")[0].rstrip(".")].append(omission.line)
            line += 1 + len(LINE_END.findall(cell.value))
        omissions = (
            Omission(lines[0], f"{reason} ({len(lines):,} in all).") for reason, lines in kept.items()
        )
        super().__init__(source, [each for _, field in self._fields for each in field.passages], omissions)

    def place(self, line: int) -> str:
        row, column = self._places[max(0, bisect_right(self._lines, line) - 1)] if self._places else (0, 0)
        return f"cell {column_name(column)}{row + 1}"

    def running_text(self) -> Iterator[TextBlock]:
        markup = {cell.start: field for cell, field in self._fields if isinstance(field, _HtmlField)}
        for row, cells in enumerate(self._rows):
            for column, cell in enumerate(cells):
                text = markup[cell.start].page.prose() if cell.start in markup else cell.value
                place = f"cell {column_name(column)}{row + 1}"
                yield TextBlock(on_one_line(text), place, cell=TableCell(0, row, column))

    def unread(self) -> Sequence[Omission]:
        return ()

    def edits(self, passages: Sequence[Passage], language: str | None) -> list[Edit]:
        remaining, edits = iter(passages), []
        for cell, field in self._fields:
            if (value := field.write(field.take(remaining))) != cell.value:
                edits.append(Edit(cell.start, cell.end, self._spell_cell(value, cell)))
        return edits

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        """Excel takes a file without a byte order mark for the system's code page.

        So one that Excel opened rightly gets the mark: one that had it or was in another encoding, and one in
        ASCII with the line ends of Windows.
        """
        data = super().write(passages, language)
        was_ascii = self.source.isascii() and "\r\n" in self.source and not data.isascii()
        return (BYTE_ORDER_MARK * (self._was_marked or was_ascii)).encode() + data

    def _spell_cell(self, value: str, cell: CsvCell) -> str:
        if len(_HIDDEN_FORMULA.findall(value)) > len(_HIDDEN_FORMULA.findall(cell.value)):
            value = _HIDDEN_FORMULA.sub("'", value)
        is_own_sign = value.lstrip()[:1] == cell.value.lstrip()[:1] and not _ACTIVE.search(value)
        if _FORMULA.match(value) and not is_own_sign:
            value = f"'{value}"
        # With tabs, many programs know no quoting, and all take a quotation mark within a cell for text.
        has_quote = value.startswith('"') if self._separator == "\t" else '"' in value
        if cell.is_quoted or self._separator in value or (has_quote and not self._has_bare_quote(cell)):
            return '"' + value.replace('"', '""') + '"'
        return value

    def _has_bare_quote(self, cell: CsvCell) -> bool:
        return self._separator == "\t" and cell.value.startswith('"')
