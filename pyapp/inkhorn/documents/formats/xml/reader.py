"""Find the passages of XML files by a dialect's tables. A format adds its particulars in a subclass."""

import html
import re
from dataclasses import dataclass, field

from inkhorn.documents import limits
from inkhorn.documents.blocks import TableCell
from inkhorn.documents.formats.xml.dialect import Dialect, Role
from inkhorn.documents.formats.xml.parser import Attributes, Parser
from inkhorn.documents.formats.xml.part import XmlPart
from inkhorn.documents.formats.xml.places import Places
from inkhorn.documents.formats.xml.tags import ATTRIBUTE, end_of, start_tag
from inkhorn.documents.formats.xml.texts import FormattedRun, Text
from inkhorn.documents.limits import check_limit

_PARAGRAPHS = ("w:p", "a:p", "text:p", "text:h")
_CELLS = ("w:tc", "a:tc", "table:table-cell", "table:covered-table-cell")
_TABLES = ("w:tbl", "a:tbl", "table:table")
LETTERS = re.compile(r"[^\W\d_]{2}|[^\W\d_\x00-\u2e7f]")  # enough for a word
_UNSEEN = frozenset[Role](("run", "properties", "text", "invisible", "piece"))
_LINE_IN_ATTRIBUTE = re.compile(
    rb"(?:^|(?<=;))(?!&#(?:x0*[AaDd]|1[03]);).+?(?=&#(?:x0*[AaDd]|1[03]);|\Z)", re.S
)


@dataclass(slots=True, eq=False)
class Element:
    name: str
    role: Role
    attributes: Attributes
    start: int
    properties: dict[str, Attributes] = field(default_factory=dict)  # all that its properties contain
    words: list[str] = field(default_factory=list)  # all that a piece or a skipped element contains
    run: FormattedRun | None = None
    spans: tuple[int, ...] = ()
    holds_text: bool = False
    is_aside: bool = False


@dataclass(slots=True)
class OpenParagraph:
    element: Element
    line: int
    texts: list[Text] = field(default_factory=list)  # of the passage under way
    between: set[Role] = field(default_factory=set)  # since the last of them


class XmlReader:
    """Reads the files of one document in turn. Their paragraphs are counted through, as its lines."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._names: dict[str, str] = {}
        self._columns: dict[Element, dict[int, int]] = {}  # of each row, by where a cell starts
        self.places = Places()
        self.place = ""  # what a person would call where the parser is
        self._characters = self._repeated_bytes = 0

    def opened(self, element: Element) -> None:
        """May change the role. The element is not on `path` yet. Nothing within a skipped one is reported."""

    def closed(self, element: Element) -> None:
        """The element is no longer on `path`."""

    def classify(self, texts: list[Text]) -> None:
        """May change the kinds of a passage's texts."""

    def read(self, name: str, xml: bytes, *, is_aside: bool = False) -> XmlPart:
        self._part = part = XmlPart(xml, repeated_bytes=self._repeated_bytes)
        self._parser = Parser(name, xml)
        self.path = [Element("", "other", {}, 0, is_aside=is_aside)]
        self.paragraph = OpenParagraph(self.path[0], 0)
        self._outer: list[OpenParagraph] = []
        # Of the properties, piece or skipped element that the parser is in, the levels that are open.
        self._inner: list[Role] = []
        self._words: list[str] = []
        self._words_start = 0
        self._parser.parse(self._open, self._close, self._add_words)
        self._repeated_bytes = part.repeated_bytes
        part.passages.sort(key=lambda passage: passage.start)
        return part

    @property
    def depth(self) -> int:
        """How many paragraphs the parser is in."""
        return len(self._outer)

    @property
    def line(self) -> int:
        return self.paragraph.line if self._outer else self.places.line_at(self.place)

    def omit(self, reason: str) -> None:
        if not self.path[-1].is_aside:
            self.places.omit(self.line, reason)

    def finish_passage(self) -> None:
        paragraph = self.paragraph
        if texts := paragraph.texts:
            paragraph.texts = []
            self.classify(texts)
            self._part.add_passage(texts, paragraph.line, is_aside=paragraph.element.is_aside)

    def add_text(self, text: Text) -> None:
        self.paragraph.texts.append(text)
        self.paragraph.between = set()

    def end_of(self, element: Element) -> int:
        """Of the element that is being closed."""
        return end_of(self._part.xml, element.start, self._parser.position)

    def _name(self, tag: str) -> str:
        namespace, _, local = tag.rpartition(" ")
        prefix = self._dialect.prefixes.get(namespace)
        self._names[tag] = name = f"{prefix}:{local}" if prefix else "?"
        return name

    def _open(self, tag: str, attributes: Attributes) -> None:
        dialect, parent = self._dialect, self.path[-1]
        name = self._names.get(tag) or self._name(tag)
        role = dialect.roles.get(name, "other")
        if self._inner:
            is_property = self._inner[-1] == "properties"
            if is_property and role != "invisible":
                self.path[-2].properties[name] = attributes
            self._inner.append("properties" if is_property and role != "skipped" else "skipped")
            return
        if self._words:
            self._end_words()
        element = Element(name, role, attributes, self._parser.position, run=parent.run, spans=parent.spans)
        element.is_aside = parent.is_aside or name in dialect.asides
        self.opened(element)
        self.path.append(element)
        if element.role not in _UNSEEN:
            self.paragraph.between.add(element.role)
        self._enter(element, parent)
        if name in dialect.prose_attributes and not self._inner:
            self._add_attributes(element)

    def _enter(self, element: Element, parent: Element) -> None:
        role, dialect = element.role, self._dialect
        if role == "run":
            head_end = start_tag(self._part.xml, element.start).end()
            element.run = FormattedRun(
                element.start, head_end, element.properties, element.name in dialect.trimmed_runs
            )
        elif role == "text":
            element.holds_text = element.run is not None
        elif role in ("properties", "piece", "skipped"):
            self._inner.append(role)
            for key, value in element.attributes.items() if role == "properties" else ():
                if dialect.roles.get(f"{element.name}@{key}") != "invisible":
                    parent.properties[key] = {key: value}
        elif role in ("paragraph", "mixed"):
            self._outer.append(self.paragraph)
            self.paragraph = OpenParagraph(element, self.places.add(self.place))
            element.run, element.spans, element.holds_text = None, (), role == "mixed"
            if element.name in _PARAGRAPHS and not any(each.name in _CELLS for each in self.path):
                self.places.body_lines.add(self.line)
            elif element.name in _PARAGRAPHS:
                self._note_cell()
            self.begin_paragraph()
        elif role == "span":
            element.spans, element.holds_text = (*parent.spans, element.start), parent.holds_text
        elif role == "break":
            self.finish_passage()
        if element.holds_text:
            self._words_start = (
                element.start if role == "text" else start_tag(self._part.xml, element.start).end()
            )

    def _note_cell(self) -> None:
        """Even an empty cell holds a paragraph, so each column is counted."""
        depth = max(index for index, each in enumerate(self.path) if each.name in _CELLS)
        tables = (each for each in reversed(self.path[:depth]) if each.name in _TABLES)
        cell, row = self.path[depth], self.path[depth - 1]
        columns = self._columns.setdefault(row, {})
        column = columns.setdefault(cell.start, len(columns))
        self.places.cells[self.line] = TableCell(next(tables, None), row.start, column)

    def begin_paragraph(self) -> None:
        """May give the new `paragraph` the texts of one that runs on into it."""

    def end_paragraph(self) -> None:
        self.finish_passage()

    def _add_words(self, words: str) -> None:
        if self._inner:
            self.path[-1].words.append(words)
        elif self.path[-1].holds_text:
            self._words.append(words)
            self._count(words)

    def _count(self, words: str) -> None:
        self._characters += len(words)
        check_limit(self._characters, limits.MAX_CHARACTERS, "The document", "characters or more")

    def _end_words(self) -> None:
        words, self._words, owner = "".join(self._words), [], self.path[-1]
        start, end = self._words_start, self._parser.position
        run = owner.run if owner.role == "text" else None
        self.add_text(Text(words, start, end, owner.name, run, owner.spans, self.paragraph.between))

    def _close(self, _tag: str) -> None:
        if self._inner:
            self._inner.pop()
            if self._inner:
                return
        if self._words:
            self._end_words()
        element = self.path.pop()
        role, parent = element.role, self.path[-1]
        if role in ("paragraph", "mixed"):
            self.end_paragraph()
            self.paragraph = self._outer.pop()
        elif role == "properties" and parent.role == "run" and parent.run:
            if self._part.xml.find(b"<", parent.run.head_end) == element.start:
                parent.run.head_end = self.end_of(element)
        elif role == "piece":
            self._add_piece(element, parent)
        elif role == "run" and self.paragraph.texts and self.paragraph.texts[-1].place == "across runs":
            self._widen_to_runs(self.paragraph.texts[-1], element)
        if role not in _UNSEEN:
            self.paragraph.between.add(role)
        if parent.role == "text":
            parent.holds_text = False  # a text has no children in a valid file
        elif parent.holds_text:
            self._words_start = self.end_of(element)
        self.closed(element)

    def _add_piece(self, element: Element, parent: Element) -> None:
        shown, between = "".join(map(str.strip, element.words)), self.paragraph.between
        piece = Text(
            shown, element.start, self.end_of(element), element.name, None, element.spans, between, "piece"
        )
        if parent.role == "run":
            piece.run, piece.place = parent.run, "in run"
        elif not parent.holds_text:
            piece.place = "between runs"
        self.add_text(piece)

    def _widen_to_runs(self, piece: Text, last_run: Element) -> None:
        """A piece that fills its runs takes them along, so that no word can end up in their font."""
        xml = self._part.xml
        is_first = piece.run and xml.find(b"<", piece.run.head_end) == piece.start
        if piece.run and is_first and xml.find(b"<", piece.end) == self._parser.position:
            piece.start, piece.end = piece.run.start, self.end_of(last_run)
            piece.run, piece.place = None, "between runs"

    def _add_attributes(self, element: Element) -> None:
        xml, wanted = self._part.xml, self._dialect.prose_attributes[element.name]
        for found in ATTRIBUTE.finditer(xml, *start_tag(xml, element.start).span()):
            if found[1].decode() in wanted:
                value = 2 if found[2] is not None else 3
                for line in _LINE_IN_ATTRIBUTE.finditer(found[value]):
                    words = html.unescape(line[0].decode())
                    self._count(words)
                    start, end = (found.start(value) + offset for offset in line.span())
                    self._part.add_attribute(words, self.line, start, end)
