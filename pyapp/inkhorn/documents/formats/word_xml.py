"""The paragraphs of one XML part of a Word file.

The XML between two texts of a paragraph becomes a mark, byte for byte. So styles, links, pictures and
namespace prefixes come back as they were, which a tree that is written out again does not promise.
"""

import html
import re
from dataclasses import dataclass, field
from xml.parsers import expat

from inkhorn.documents.limits import MAX_XML_NESTING
from inkhorn.documents.text.passage import MarkKind, Passage, PassageBuilder
from inkhorn.errors import DocumentError

_NAMESPACES = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)
_INVISIBLE = {"r", "t", "proofErr", "lastRenderedPageBreak", "bookmarkStart", "bookmarkEnd", "softHyphen"}
_INVISIBLE_PROPERTIES = {"lang", "noProof"}
_CODE_STYLE = re.compile(
    r"(?:Source|HTML|Inline)?Code(?:Char|Block)?|Verbatim\w*|HTMLPreformatted|SourceText"
)
_ORDINAL = re.compile(r"st|nd|rd|th")
# A shifted position also serves for layout, so there only what looks like a sub- or superscript counts.
_SCRIPTS = {"vertAlign": re.compile(r"\S{1,20}"), "position": re.compile(r"\d[\d,–-]{0,19}|st|nd|rd|th")}
# A raised number after a word or a punctuation mark refers to a note. After a unit or a digit it is a power.
_BEFORE_NOTE = re.compile(r"(?:[^\W\d]{3}|[.,;:!?\"”])$")
_START_TAG = re.compile(rb"<([^\s/>]+)(?:[^>\"']|\"[^\"]*\"|'[^']*')*+>")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class _Run:
    properties: list[object] = field(default_factory=list)
    is_code: bool = False
    script: re.Pattern[str] | None = None  # what text it takes, if it is raised or lowered
    is_raised: bool = False


def parse_xml(parser: expat.XMLParserType, name: str, xml: bytes) -> None:
    def refuse_doctype(*_: object) -> None:
        raise DocumentError(f"The Word file's {name} has a DOCTYPE, which Word never writes.")

    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(xml, True)
    except (expat.ExpatError, LookupError) as error:
        raise DocumentError(f"The Word file is damaged: {name} is not XML ({error}).") from None


def read_part(name: str, xml: bytes, paragraphs_before: int) -> tuple[list[Passage], int]:
    """The passages, and the count of paragraphs with this part's."""
    if b"\0" in xml[:8]:
        raise DocumentError(f"The Word file's {name} is not UTF-8. Open it in Word and save it again.")
    reader = _PartReader(xml, paragraphs_before)
    parse_xml(reader.parser, name, xml)
    return reader.passages, reader.paragraphs


def spell_runs(passage: Passage, _original: Passage) -> bytes:
    return passage.markup(lambda text: html.escape(_NOT_IN_XML.sub("", text), quote=False)).encode()


class _PartReader:
    def __init__(self, xml: bytes, paragraphs: int) -> None:
        self.passages: list[Passage] = []
        self.paragraphs = paragraphs
        self.parser = expat.ParserCreate("utf-8", " ")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._open
        self.parser.EndElementHandler = self._close
        self.parser.CharacterDataHandler = self._characters
        self._xml = xml
        self._path: list[str] = []
        self._runs = [_Run()]  # a text box nests runs in a run
        self._in_code_paragraph = False
        self._text: list[str] = []
        self._tag_start = 0
        # The passage under way, and what has come since its last text.
        self._builder: PassageBuilder | None = None
        self._start = self._end = 0
        self._last_properties: list[object] = []
        self._between: set[str] = set()
        self._tail = ""  # its last characters
        self._emptied = b""  # the XML up to a run whose text went to the run before

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        namespace, _, name = tag.rpartition(" ")
        name = name if namespace in _NAMESPACES else "other"
        parent = self._path[-1] if self._path else ""
        self._path.append(name)
        self._note_between(name, parent)
        if len(self._path) > MAX_XML_NESTING:
            raise DocumentError(f"The Word file nests its XML more than {MAX_XML_NESTING} levels deep.")
        if name == "p":
            self._finish()
            self.paragraphs += 1
            self._in_code_paragraph = False
        elif name == "r":
            self._runs.append(_Run())
        elif name == "t":
            self._text, self._tag_start = [], self.parser.CurrentByteIndex
        elif name == "pStyle":
            self._in_code_paragraph = _names_code(attributes)
        elif parent == "rPr" and self._path[-3:-2] == ["r"]:
            if name not in _INVISIBLE_PROPERTIES:
                self._runs[-1].properties.append((tag, attributes))
            if name == "rStyle" and _names_code(attributes):
                self._runs[-1].is_code = True
            elif name in _SCRIPTS and (value := "".join(attributes.values())) not in ("baseline", "0"):
                self._runs[-1].script = _SCRIPTS[name]
                self._runs[-1].is_raised = not value.startswith(("sub", "-"))
        elif parent == "r" and name in ("tab", "ptab", "br", "cr"):
            self._finish()

    def _characters(self, text: str) -> None:
        if self._path[-1] == "t":
            self._text.append(text)

    def _close(self, _tag: str) -> None:
        name = self._path.pop()
        if name == "t" and self._text and not self._in_code_paragraph:
            self._add_text("".join(self._text))
        elif name == "p":
            self._finish()
        elif name == "r":
            self._runs.pop()
        self._note_between(name, self._path[-1] if self._path else "")

    def _note_between(self, name: str, parent: str) -> None:
        if "rPr" not in (name, parent):
            self._between.add(name)

    def _add_text(self, text: str) -> None:
        tag = _START_TAG.match(self._xml, self._tag_start)
        assert tag is not None
        # A translation may leave a space at either end of any run.
        opening = tag[0] if b"xml:space" in tag[0] else tag[0][:-1] + b' xml:space="preserve">'
        run = self._runs[-1]
        properties = run.properties + ["link"] * self._path.count("hyperlink")
        is_script = run.script and run.script.fullmatch(text) and properties != self._last_properties
        if self._builder is None:
            self._builder, self._start = PassageBuilder(), self._tag_start
            self._builder.mark("loose", opening.decode())
        elif is_script and run.is_raised and _BEFORE_NOTE.search(self._tail):
            self._between.add("note")  # it stays in the XML between two texts, as a footnote's mark does
            return
        else:
            markup = self._emptied + self._xml[self._end : self._tag_start] + opening
            if is_script and _ORDINAL.fullmatch(text) and self._tail[-1:].isdigit():
                # Word raises the end of "1st" as one types. Other languages have no such ending.
                self._builder.text(text)
                self._end, self._emptied, self._tail = self.parser.CurrentByteIndex, markup, ""
                return
            self._builder.mark(self._kind_of_change(properties), markup.decode())
        if run.is_code or is_script:
            self._builder.atom(html.escape(text, quote=False), text)
        else:
            self._builder.text(text)
        self._emptied, self._tail = b"", "" if is_script else (self._tail + text)[-3:]
        self._end, self._last_properties, self._between = self.parser.CurrentByteIndex, properties, set()

    def _kind_of_change(self, properties: list[object]) -> MarkKind:
        if properties == self._last_properties and self._between <= _INVISIBLE:
            return "loose"
        if len(properties) == len(self._last_properties) or not self._between <= _INVISIBLE | {"hyperlink"}:
            return "edge"
        return "open" if len(properties) > len(self._last_properties) else "close"

    def _finish(self) -> None:
        if self._builder is not None:
            if self._emptied:
                self._builder.mark("edge", self._emptied.decode())
            self.passages.append(self._builder.build(self.paragraphs, self._start, self._end))
            self._builder, self._emptied, self._tail, self._last_properties = None, b"", "", []


def _names_code(attributes: dict[str, str]) -> bool:
    return any(_CODE_STYLE.fullmatch(value) for value in attributes.values())
