"""The text of an Excel workbook: its strings, comments and drawings."""

import re
from collections.abc import Callable, Mapping

from inkhorn.documents.formats.office.drawing import ALT_TEXT, DRAWING, DrawingReader, ooxml_prefixes
from inkhorn.documents.formats.xml.dialect import Dialect, roles
from inkhorn.documents.formats.xml.part import XmlPart
from inkhorn.documents.formats.xml.reader import Element
from inkhorn.documents.formats.xml.tags import ByteEdit
from inkhorn.documents.formats.xml.texts import FormattedRun, Text
from inkhorn.documents.formats.xml.tree import number
from inkhorn.documents.text.passage import Passage

_EXCEL = DRAWING | Dialect(
    ooxml_prefixes(x="spreadsheetml/main", xdr="drawingml/spreadsheetDrawing")
    | {
        "http://schemas.microsoft.com/office/excel/2006/2": "x",  # before Excel 2007 was released
        "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments": "thread",
    },
    roles(
        {
            "paragraph": "x:si x:is x:text",
            "mixed": "thread:text",
            "run": "x:r",
            "properties": "x:rPr",
            "text": "x:t",
            "skipped": "x:rPh",
        }
    ),
    prose_attributes={"xdr:cNvPr": ALT_TEXT},
    trimmed_runs=frozenset(("x:r",)),
)
_ESCAPE = re.compile(r"_x[0-9A-Fa-f]{4}_")


def _spell(text: str, original: Passage) -> str:
    """Excel would read a model's "_x000D_" as a control character."""
    return _ESCAPE.sub(lambda found: "_x005F" * (found[0] not in original.text) + found[0], text)


class StringReader(DrawingReader):
    """Reads cells' strings. Each is one line, and one passage at most."""

    def __init__(self) -> None:
        super().__init__(_EXCEL)
        self.readings: dict[str, dict[int, list[ByteEdit]]] = {}  # what removes them, by file and first text

    def read_strings(self, name: str, xml: bytes, inline: Mapping[int, object]) -> XmlPart:
        """`inline` has where a sheet's own strings start."""
        self._inline, self._readings = inline, self.readings.setdefault(name, {})
        self.strings: dict[int, tuple[int, int]] = {}  # where each starts and ends, by its line
        part = self.read(name, xml)
        part.spell = _spell
        return part

    def opened(self, element: Element) -> None:
        if element.name == "x:v" and element.start in self._inline:
            element.role = "mixed"

    def closed(self, element: Element) -> None:
        super().closed(element)
        if element.name == "x:rPh" and self.paragraph.texts:
            removal = ByteEdit(element.start, self.end_of(element), b"")
            self._readings.setdefault(self.paragraph.texts[0].start, []).append(removal)

    def begin_paragraph(self) -> None:
        element = self.paragraph.element
        if element.role == "paragraph":  # it may hold a text without a run
            element.run = FormattedRun(element.start, element.start, {}, is_trimmed=True)

    def end_paragraph(self) -> None:
        element = self.paragraph.element
        if element.name in ("x:si", "x:is", "x:v"):
            self.strings[self.line] = element.start, self.end_of(element)
        super().end_paragraph()


class NoteReader(StringReader):
    """Reads comments, shapes and charts. `is_translated` gets a chart's range, and a label's place in it."""

    def __init__(self, is_translated: Callable[[str, int], bool]) -> None:
        super().__init__()
        self._is_translated = is_translated
        self.sheet = ""
        self.threads: set[str] = set()  # the places of threaded comments
        self._authors: set[str] = set()
        self._range, self._point = "", 0

    def opened(self, element: Element) -> None:
        name, attributes = element.name, element.attributes
        if name in ("x:comment", "thread:threadedComment"):
            self.place = f"{self.sheet}!{re.sub('[^A-Z0-9]', '', attributes.get('ref', ''))}"
            if name != "x:comment":
                self.threads.add(self.place)
        elif name == "x:text" and self.place in self.threads:
            element.is_aside = True  # a copy of the thread, for other programs
        elif name in ("c:f", "x:author"):
            element.role = "skipped"
        elif name == "c:pt":
            self._point = number(attributes.get("idx", ""))
        elif name == "c:v" and self._range and not self._is_translated(self._range, self._point):
            element.role = "skipped"  # a chart shows what its cells do
        elif name == "thread:mention":
            self._mentioning.add(self.line)

    def closed(self, element: Element) -> None:
        super().closed(element)
        if element.name == "c:f":
            self._range = "".join(element.words)
        elif element.name in ("c:strRef", "c:multiLvlStrRef", "c:numRef"):
            self._range = ""
        elif element.name == "x:author":
            self._authors.add("".join(element.words))

    def read_notes(self, name: str, xml: bytes) -> XmlPart:
        self._mentioning: set[int] = set()  # lines
        part = self.read_strings(name, xml, {})
        # A mention is stored as a count of letters, which would point at other words in a translation.
        for line in sorted(self._mentioning):
            self.places.omit(line, "a comment that mentions someone stays as it is")
        part.passages = [each for each in part.passages if each.line not in self._mentioning]
        return part

    def classify(self, texts: list[Text]) -> None:
        if (
            texts[0].words.strip().removesuffix(":") in self._authors
            and self.paragraph.element.name == "x:text"
        ):
            texts[0].kind = "verbatim"
        super().classify(texts)
