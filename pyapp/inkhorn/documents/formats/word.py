"""Word files: a ZIP archive, of which only the parts with text are changed."""

import re
from collections.abc import Sequence
from itertools import islice
from xml.parsers import expat

from inkhorn.documents import limits
from inkhorn.documents.document import Document, splice
from inkhorn.documents.formats.archive import Archive
from inkhorn.documents.formats.word_xml import WordReader
from inkhorn.documents.formats.xml_reader import parse_xml, spell
from inkhorn.documents.limits import check_limit
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError

_PART_TYPE = re.compile(
    r"application/vnd\.(?:openxmlformats-officedocument\.wordprocessingml|ms-word)\."
    r"(?:(?P<main>.*\.main)|header|footer|footnotes|endnotes|comments)\+xml"
)


class _Word(Document):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._parts: dict[str, tuple[bytes, list[Passage]]] = {}
        paragraphs = 0
        for name, xml in archive.read_xml(*_text_parts(archive)).items():
            reader = WordReader(name, xml, paragraphs)
            self._parts[name], paragraphs = (xml, reader.passages), reader.paragraphs
        self.passages = [passage for _, passages in self._parts.values() for passage in passages]
        characters = sum(len(passage.text) for passage in self.passages)
        check_limit(characters, limits.MAX_CHARACTERS, "The document", "characters")

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        pairs = zip(self.passages, passages, strict=True)
        parts = self._parts.items()
        return self._archive.write(
            {name: splice(xml, islice(pairs, len(own)), spell) for name, (xml, own) in parts}
        )


def read_word(data: bytes) -> Document:
    if not data.startswith(b"PK"):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise DocumentError("The file is encrypted. Save a copy without a password, and try that.")
        raise DocumentError("The file is encrypted, or an old Office file (.doc). Save it as a plain .docx.")
    return _Word(Archive(data))


def _text_parts(archive: Archive) -> list[str]:
    """The body first, then headers, footers, notes and comments."""
    body: list[str] = []
    others: list[str] = []

    def visit(_tag: str, attributes: dict[str, str]) -> None:
        kind = _PART_TYPE.fullmatch(attributes.get("ContentType", ""))
        # Some writers give the body's type to all .xml files by default.
        name = archive.names.get(attributes.get("PartName", "word/document.xml").lstrip("/").lower())
        if kind and name:
            (body if kind["main"] else others).append(name)

    if types := archive.names.get("[content_types].xml"):
        parser = expat.ParserCreate()
        parser.StartElementHandler = visit
        parse_xml(parser, types, archive.read_xml(types)[types])
    if not body and "word/document.xml" in archive.names:
        body.append(archive.names["word/document.xml"])
    if not body:
        raise DocumentError(
            "The file is a ZIP archive, but not a Word document: word/document.xml is missing."
        )
    return list(dict.fromkeys(body + others))
