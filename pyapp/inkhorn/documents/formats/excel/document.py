"""Excel files: the text of cells, comments and drawings changes, and no result does."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache

from inkhorn.documents import limits
from inkhorn.documents.blocks import TextBlock
from inkhorn.documents.document import Document, Omission
from inkhorn.documents.formats.archive import as_text
from inkhorn.documents.formats.excel.dependencies import Dependencies
from inkhorn.documents.formats.excel.reader import NoteReader, StringReader
from inkhorn.documents.formats.excel.sheet import Sheet, read_sheet
from inkhorn.documents.formats.excel.values import number_formats, read_values
from inkhorn.documents.formats.office import drawing
from inkhorn.documents.formats.office.document import SEPARATOR, OfficeDocument
from inkhorn.documents.formats.office.package import Package, link_id, open_archive
from inkhorn.documents.formats.sheets import cells
from inkhorn.documents.formats.sheets.areas import EVERY_SHEET, Area, Cell
from inkhorn.documents.formats.xml.document import Translations
from inkhorn.documents.formats.xml.parser import check_size
from inkhorn.documents.formats.xml.part import XmlPart
from inkhorn.documents.formats.xml.reader import LETTERS
from inkhorn.documents.formats.xml.tags import ByteEdit, start_tag
from inkhorn.documents.formats.xml.tree import Node, read_tree
from inkhorn.documents.limits import check_limit
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError

_NOTES = ("threadedComment", "comments", *drawing.LINKS)
_MOST_LEVELS = 10  # of a chart's labels
_STRING_COUNT = re.compile(rb"""uniqueCount=["'](\d+)""")
_HEADER_CODE = re.compile(r'&(?:"[^"]*+"|K\w{6}|.)')
_WORDED_NUMBER_FORMAT = re.compile(rb'formatCode="[^"]{0,255}?&quot;[^"&\[]{0,50}?[a-z]{3}[^"&]{0,50}+&quot;')


class _Excel(OfficeDocument):
    separator = SEPARATOR

    def __init__(self, package: Package) -> None:
        self._package, archive = package, package.archive
        main = package.main_part("xl/workbook.xml", "an Excel workbook")
        self._files = archive.read_xml(main)
        check_size(self._files, archive.size)
        workbook = self._tree(main)
        entries = workbook.find("sheets").children
        self._titles = [each.get("name") for each in entries]
        self._names = [
            # A module of old macros is listed as a sheet, but has no part.
            link_id(each.attributes)
            and package.follow(main, each.attributes, f"sheet {each.get('name')}").part
            for each in entries
        ]
        if len(set(self._names) - {""}) < len(self._names) - self._names.count(""):
            raise DocumentError("The file is damaged: two sheets are the same. Open it and save it again.")
        self._strings = "".join(package.linked(main, "sharedStrings")[:1])
        kinds = (*_NOTES, "table", "pivotTable", "pivotCacheDefinition", "sharedStrings", "styles")
        seen = set[str]()
        wanted = (
            each for root in (main, *self._names) if root for each in package.reached(root, kinds, seen)
        )
        self._files = archive.read_xml(*wanted)
        check_size(self._files, archive.size, has_cells=True)
        self._sheets = [
            read_sheet(name, self._files[name], index) if name else Sheet(Node())
            for index, name in enumerate(self._names)
        ]
        found = sum(len(sheet.shared) + len(sheet.inline) for sheet in self._sheets)
        check_limit(found, limits.MAX_TEXT_CELLS, "The workbook", "cells with text")

        self._dependencies = self._find_dependencies(main, workbook)
        self._references = cache(lambda formula: self._dependencies.formulas.references(formula, EVERY_SHEET))
        self._notes = NoteReader(self._is_translated)
        self._styles = package.linked(main, "styles")
        self._counts_from_1904 = workbook.find("workbookPr").get("date1904") in ("1", "true")
        self._shared_texts: dict[int, str] = {}
        parts = self._read_cells()
        if any(_WORDED_NUMBER_FORMAT.search(self._files[each]) for each in self._styles):
            self._notes.places.omit(self._notes.places.add("number formats"), cells.NUMBER_FORMATS)
        super().__init__(archive, parts, self._notes.places)

    def running_text(self) -> Iterator[TextBlock]:
        """Every cell, and then the notes and drawings."""
        styles = [self._tree(each) for each in self._styles]
        formats = number_formats(styles[0]) if styles else []
        epoch = datetime(1904, 1, 1) if self._counts_from_1904 else datetime(1899, 12, 30)
        for index, name in enumerate(self._names):
            if name:
                values = read_values(name, self._files[name], index, self._shared_texts, formats, epoch)
                yield from cells.cell_blocks(self._titles, values)
        in_cells = {
            each.line for name in (self._strings, *self._names) if name for each in self.parts[name].passages
        }
        yield from (block for block in super().running_text() if block.line not in in_cells)

    def unread(self) -> Sequence[Omission]:
        return ()

    def _tree(self, name: str) -> Node:
        return read_tree(name, self._files[name])

    def _find_dependencies(self, main: str, workbook: Node) -> Dependencies:
        found, linked = Dependencies(self._titles), self._package.linked
        tables, pivots = (
            {part: index for index, name in enumerate(self._names) for part in linked(name, kind)}
            for kind in ("table", "pivotTable")
        )
        for part, index in tables.items():
            found.add_table(self._tree(part), index)
        found.add_names(workbook)
        for index, sheet in enumerate(self._sheets):
            found.add_sheet(sheet, index)
            if sheet.settings.name == "macrosheet":
                found.kept.keep(cells.FORMULA, [Area(index)])
        for part, index in pivots.items():
            found.add_pivot_table(self._tree(part), index)
        for part in {each for owner in (main, *pivots) for each in linked(owner, "pivotCacheDefinition")}:
            found.add_pivot_cache(self._tree(part))
        return found

    def _read_cells(self) -> dict[str, XmlPart]:
        """Each string that a free cell shows is translated once, at the first such cell."""
        reader, parts, strings = StringReader(), dict[str, XmlPart](), dict[Cell, tuple[str, Passage]]()
        self._shared: list[tuple[int, int]] = []  # where each string starts and ends
        if self._strings:
            parts[self._strings] = part = reader.read_strings(self._strings, self._files[self._strings], {})
            self._shared, by_number = list(reader.strings.values()), {p.line - 1: p for p in part.passages}
            self._shared_texts = {index: passage.prose() for index, passage in by_number.items()}
            for sheet in self._sheets:
                used = ((cell, by_number.get(text.string)) for cell, text in sheet.shared.items())
                strings |= {cell: (self._strings, passage) for cell, passage in used if passage}
        for name, sheet in zip(self._names, self._sheets, strict=True):
            parts[name] = XmlPart(self._files.get(name, b""))
            if sheet.inline:
                parts[name] = part = reader.read_strings(name, self._files[name], sheet.inline)
                own = ((sheet.inline.get(reader.strings.get(p.line, (-1,))[0]), p) for p in part.passages)
                strings |= {cell: (name, passage) for cell, passage in own if cell}

        self._readings = reader.readings
        kept, places = self._dependencies.kept, self._notes.places
        texts = {cell: passage.text for cell, (_, passage) in strings.items()}
        self._free = kept.choose(texts, places)
        self._in_order = sorted(self._free)
        chosen: dict[str, dict[int, Passage]] = {name: {} for name in parts}
        seen = set[str]()
        for index, name in enumerate(self._names):
            first, last = (bisect_left(self._in_order, (each,)) for each in (index, index + 1))
            for cell in self._in_order[first:last]:
                file, passage = strings[cell]
                if passage.start not in chosen[file]:
                    chosen[file][passage.start] = replace(passage, line=places.add(kept.place(cell)))
            self._omit_settings(self._sheets[index], index)
            self._notes.sheet = as_text(self._titles[index])
            for each in list(self._package.reached(name, _NOTES, seen))[1:]:
                self._notes.place = self._notes.sheet
                parts[each] = self._notes.read_notes(each, self._files[each])
        for name, passages in chosen.items():
            parts[name].passages = [passages[start] for start in sorted(passages)]
        return parts

    def _omit_settings(self, sheet: Sheet, index: int) -> None:
        places, settings = self._notes.places, sheet.settings
        for cell in sheet.worded_results:
            places.omit(places.add(self._dependencies.kept.place(cell)), cells.RESULTS)
        messages = [
            text
            for each in settings.all("dataValidation")
            for text in (*map(each.get, ("prompt", "promptTitle", "error", "errorTitle")), _choices(each))
        ]
        headers = [_HEADER_CODE.sub(" ", each.text) for each in settings.find("headerFooter").children]
        links = [each.get("tooltip") for each in settings.find("hyperlinks").children]
        unread = {
            cells.MESSAGES: any(map(LETTERS.search, messages)),
            "the headers and footers of printed pages stay as they are": any(map(LETTERS.search, headers)),
            "the tips of links stay as they are": any(map(LETTERS.search, links)),
            "the text of a form control is not read": any(settings.all("control")),
            drawing.EMBEDDED: any(settings.all("oleObject")),
        }
        for reason in filter(unread.get, unread):
            places.omit(places.line_at(as_text(self._titles[index])), reason)

    def _is_translated(self, formula: str, point: int) -> bool:
        """Whether the cell is, from which a chart takes its label number `point`."""
        for sheet, top, left, bottom, right in self._references(formula):
            is_upright = bottom - top >= right - left
            length = (bottom - top if is_upright else right - left) + 1
            if point < length:
                levels = range(min(_MOST_LEVELS, (right - left if is_upright else bottom - top) + 1))
                steps = ((point, level) if is_upright else (level, point) for level in levels)
                return any(Cell(sheet, top + down, left + across) in self._free for down, across in steps)
            point -= length
        return False

    def edits(self, translations: Translations) -> Mapping[str, Iterable[ByteEdit]]:
        edits = {name: list(self._drop_readings(name, own)) for name, own in translations.items()}
        if not self._strings:
            return edits
        starts, changes = [start for start, _ in self._shared], self.parts[self._strings].changes
        translated = {bisect_left(starts, old.start) - 1 for old, _ in changes(translations[self._strings])}
        # A kept cell that shares its string with a translated one gets a copy of the original.
        copies: dict[int, int] = {}
        for name, sheet in zip(self._names, self._sheets, strict=True):
            for cell, (string, start) in sheet.shared.items():
                if string in translated and cell not in self._free:
                    xml, copy = self._files[name], copies.setdefault(string, len(starts) + len(copies))
                    start = start_tag(xml, start).end()
                    edits[name].append(ByteEdit(start, xml.index(b"</", start), str(copy).encode()))
        edits[self._strings] += self._add_copies(list(copies)) if copies else ()
        return edits

    def _add_copies(self, strings: list[int]) -> Iterator[ByteEdit]:
        xml, end = self._files[self._strings], self._shared[-1][1]
        yield ByteEdit(end, end, b"".join(xml[slice(*self._shared[string])] for string in strings))
        if found := _STRING_COUNT.search(xml, 0, self._shared[0][0]):
            yield ByteEdit(*found.span(1), str(len(self._shared) + len(strings)).encode())

    def _drop_readings(self, name: str, translation: Sequence[Passage]) -> Iterator[ByteEdit]:
        """The reading above a Japanese word is stored with its place in the text, which is gone."""
        if readings := self._readings.get(name):
            starts = sorted(readings)
            for old, _ in self.parts[name].changes(translation):
                for start in starts[bisect_left(starts, old.start) : bisect_left(starts, old.end)]:
                    yield from readings[start]


def _choices(validation: Node) -> str:
    typed = validation.find("formula1").text
    return typed if typed.startswith('"') else ""


def read_excel(data: bytes) -> Document:
    return _Excel(Package(open_archive(data, ".xls")))
