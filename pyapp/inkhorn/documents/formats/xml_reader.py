"""The paragraphs of an XML file, found by a table of element names.

The XML between two texts of a paragraph becomes a mark, byte for byte. So styles, links, pictures and
namespace prefixes come back as they were, which a tree that is written out again does not promise.
"""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal
from xml.parsers import expat

from inkhorn.documents.limits import MAX_XML_NESTING
from inkhorn.documents.text.passage import MarkKind, Passage, PassageBuilder
from inkhorn.errors import DocumentError

Role = Literal["paragraph", "run", "properties", "text", "span", "break", "invisible", "other"]
_START_TAG = re.compile(rb"<(?:[^>\"']|\"[^\"]*\"|'[^']*')*+>")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(slots=True)
class Text:
    words: str
    start: int  # of its element
    end: int
    properties: list[tuple[str, dict[str, str]]]  # its run's, then the spans around it
    between: set[Role]  # what stands between it and the text before
    # A suffix is read and written as part of the text before it. Markup is not read at all.
    kind: Literal["prose", "verbatim", "suffix", "markup"] = "prose"


def parse_xml(parser: expat.XMLParserType, name: str, xml: bytes) -> None:
    def refuse_doctype(*_: object) -> None:
        raise DocumentError(f"The file's {name} has a DOCTYPE, which office programs never write.")

    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(xml, True)
    except (expat.ExpatError, LookupError) as error:
        raise DocumentError(f"The file is damaged: {name} is not XML ({error}).") from None


def spell(passage: Passage, _original: Passage) -> bytes:
    return passage.markup(lambda text: html.escape(_NOT_IN_XML.sub("", text), quote=False)).encode()


class XmlReader:
    """A format gives its tables, and its particulars in `opened` and `classify`."""

    prefixes: Mapping[str, str]  # by namespace: the prefix that the table uses, whatever the file's is
    roles: Mapping[str, Role]

    def __init__(self, name: str, xml: bytes, paragraphs_before: int) -> None:
        if b"\0" in xml[:8]:
            raise DocumentError(f"The file's {name} is not UTF-8. Open it and save it again.")
        self.passages: list[Passage] = []
        self.paragraphs = paragraphs_before
        self._xml = xml
        self._path: list[Role] = ["other"]
        self._runs: list[list[tuple[str, dict[str, str]]]] = [[]]  # a text box nests runs in a run
        self._texts: list[Text] = []
        self._between: set[Role] = set()
        self._words, self._tag_start = "", 0
        self._parser = parser = expat.ParserCreate("utf-8", " ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        parser.CharacterDataHandler = self._characters
        parse_xml(parser, name, xml)

    def opened(self, name: str, attributes: dict[str, str]) -> None: ...

    def classify(self, texts: list[Text]) -> None:
        """Set the kinds of a passage's texts."""

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        namespace, _, name = tag.rpartition(" ")
        name = f"{self.prefixes.get(namespace)}:{name}"
        role = self.roles.get(name, "other")
        if self._path[-1] == "properties":
            if role != "invisible" and self._path[-2] == "run":
                self._runs[-1].append((name, attributes))
            role = "invisible"
        elif role == "paragraph" or (role == "break" and self._path[-1] == "run"):
            self._finish()
            self.paragraphs += role == "paragraph"
        elif role == "run":
            self._runs.append([])
        elif role == "text":
            self._words, self._tag_start = "", self._parser.CurrentByteIndex
        self._path.append(role)
        self._between.add(role)
        if len(self._path) > MAX_XML_NESTING + 1:
            raise DocumentError(f"The file nests its XML more than {MAX_XML_NESTING} levels deep.")
        self.opened(name, attributes)

    def _characters(self, words: str) -> None:
        if self._path[-1] == "text":
            self._words += words

    def _close(self, _tag: str) -> None:
        role = self._path.pop()
        if role == "text" and self._words:
            properties = self._runs[-1] + [("span", {})] * self._path.count("span")
            seen = self._between - {"run", "properties", "text", "invisible"}
            self._texts.append(
                Text(self._words, self._tag_start, self._parser.CurrentByteIndex, properties, seen)
            )
            self._between = set()
        elif role == "paragraph":
            self._finish()
        elif role == "run":
            self._runs.pop()
        self._between.add(role)

    def _finish(self) -> None:
        texts, self._texts = self._texts, []
        self.classify(texts)
        builder, last, between, pending = PassageBuilder(), None, set[Role](), ""
        end = start = texts[0].start if texts else 0
        for text in texts:
            between |= {"other"} if text.kind == "markup" else text.between
            if text.kind == "markup":
                continue
            pending += self._xml[end : text.start].decode() + self._opening(text)
            if text.kind != "suffix":
                builder.mark(_kind_of_change(last, text, between), pending)
                last, between, pending = text, set(), ""
            if text.kind == "verbatim":
                builder.atom(html.escape(text.words, quote=False), text.words)
            else:
                builder.text(text.words)
            end = text.end
        if pending:
            builder.mark("edge", pending)
        if last:
            self.passages.append(builder.build(self.paragraphs, start, end))

    def _opening(self, text: Text) -> str:
        tag = _START_TAG.match(self._xml, text.start)
        assert tag is not None
        # A translation may leave a space at either end of any run.
        return (tag[0] if b"xml:space" in tag[0] else tag[0][:-1] + b' xml:space="preserve">').decode()


def _kind_of_change(last: Text | None, text: Text, between: set[Role]) -> MarkKind:
    if last is None or (text.properties == last.properties and not between):
        return "loose"
    if len(text.properties) == len(last.properties) or between - {"span"}:
        return "edge"
    return "open" if len(text.properties) > len(last.properties) else "close"
