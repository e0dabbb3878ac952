"""Word files: a ZIP archive, of which only the parts with text are changed."""

import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import islice
from xml.parsers import expat

from inkhorn.documents import limits
from inkhorn.documents.document import Document, splice
from inkhorn.documents.formats.word_xml import parse_xml, read_part, spell_runs
from inkhorn.documents.limits import check_limit
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError

_CONTENT_TYPES = "[Content_Types].xml"
_PART_TYPE = re.compile(
    r"application/vnd\.(?:openxmlformats-officedocument\.wordprocessingml|ms-word)\."
    r"(?:(?P<main>.*\.main)|header|footer|footnotes|endnotes|comments)\+xml"
)


class _Word(Document):
    def __init__(self, data: bytes, parts: dict[str, list[Passage]]) -> None:
        self._data = data
        self._parts = parts
        self.passages = [passage for passages in parts.values() for passage in passages]

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        pairs = zip(self.passages, passages, strict=True)
        changes = {name: list(islice(pairs, len(own))) for name, own in self._parts.items()}
        output = io.BytesIO()
        with _open(self._data) as archive, zipfile.ZipFile(output, "w") as target:
            for entry in archive.infolist():
                with archive.open(entry) as source, target.open(copy(entry), "w") as sink:
                    if entry.filename in changes:
                        sink.write(splice(source.read(), changes[entry.filename], spell_runs))
                    else:
                        shutil.copyfileobj(source, sink)
        return output.getvalue()


def read_word(data: bytes) -> Document:
    if not data.startswith(b"PK"):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise DocumentError("The file is encrypted. Save a copy without a password, and try that.")
        raise DocumentError("The file is encrypted, or an old Office file (.doc). Save it as a plain .docx.")
    with _open(data) as archive:
        entries = archive.infolist()
        check_limit(len(entries), limits.MAX_ARCHIVE_ENTRIES, "The archive", "entries")
        unpacked = sum(entry.file_size for entry in entries)
        check_limit(unpacked, limits.MAX_UNPACKED_BYTES, "The file", "bytes when unpacked")
        if any(entry.flag_bits & 1 for entry in entries):
            raise DocumentError("The file is encrypted. Save a copy without a password, and try that.")
        names = _text_parts(archive)
        size = sum(archive.getinfo(name).file_size for name in names)
        check_limit(size, limits.MAX_XML_BYTES, "The document", "bytes of XML when unpacked")
        # Damage in a picture should show now, not after the whole text has been translated.
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"{damaged} fails its checksum")
        parts: dict[str, list[Passage]] = {}
        paragraphs = 0
        for name in names:
            parts[name], paragraphs = read_part(name, archive.read(name), paragraphs)
    document = _Word(data, parts)
    characters = sum(len(passage.text) for passage in document.passages)
    check_limit(characters, limits.MAX_CHARACTERS, "The document", "characters")
    return document


@contextmanager
def _open(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    # zipfile reports damage in all of these ways.
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError) as error:
        raise DocumentError(
            f"The Word file is damaged ({error}). Open it in Word and save it again."
        ) from None


def _text_parts(archive: zipfile.ZipFile) -> list[str]:
    """The body first, then headers, footers, notes and comments."""
    present = {name.lower(): name for name in archive.namelist()}
    body: list[str] = []
    others: list[str] = []

    def visit(_tag: str, attributes: dict[str, str]) -> None:
        kind = _PART_TYPE.fullmatch(attributes.get("ContentType", ""))
        # Some writers give the body's type to all .xml files by default.
        name = present.get(attributes.get("PartName", "word/document.xml").lstrip("/").lower())
        if kind and name:
            (body if kind["main"] else others).append(name)

    if types := present.get(_CONTENT_TYPES.lower()):
        check_limit(archive.getinfo(types).file_size, limits.MAX_XML_BYTES, types, "bytes when unpacked")
        parser = expat.ParserCreate()
        parser.StartElementHandler = visit
        parse_xml(parser, types, archive.read(types))
    if not body and "word/document.xml" in present:
        body.append(present["word/document.xml"])
    if not body:
        raise DocumentError(
            "The file is a ZIP archive, but not a Word document: word/document.xml is missing."
        )
    return list(dict.fromkeys(body + others))
