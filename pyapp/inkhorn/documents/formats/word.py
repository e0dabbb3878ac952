"""Word files: a ZIP archive, of which only the parts with text are changed."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from inkhorn.documents import limits
from inkhorn.documents.document import Document
from inkhorn.documents.formats import drawing
from inkhorn.documents.formats.archive import Archive
from inkhorn.documents.formats.word_styles import Styles
from inkhorn.documents.formats.word_typography import SOFT_HYPHEN, place_drop_caps, restore_hyphens
from inkhorn.documents.formats.word_xml import WordReader
from inkhorn.documents.formats.xml.parser import Attributes, check_size, walk
from inkhorn.documents.limits import check_limit
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError

_PART_TYPE = re.compile(
    r"application/vnd\.(?:openxmlformats-officedocument\.wordprocessingml|ms-word)\."
    r"(?:[\w.]*\.)?(main|header|footer|footnotes|endnotes|comments|glossary|styles|numbering)\+xml"
)
_USUAL_NAMES = {"main": "word/document.xml", "styles": "word/styles.xml", "numbering": "word/numbering.xml"}
_TEXT = re.compile(rb"<(?:\w++:)?t(?: [^<>]*+)?>([^<]++)")


class _Word(Document):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        kinds = _find_parts(archive)
        files = archive.read_xml(*kinds)
        check_size(files, archive.size)
        _check_characters(files.values())
        styles = Styles()
        for name, kind in kinds.items():
            if kind in ("styles", "numbering"):
                (styles.read_styles if kind == "styles" else styles.read_lists)(name, files.pop(name))
        reader = WordReader(styles)
        self._parts = {name: (reader.read(name, xml), reader.take_drop_caps()) for name, xml in files.items()}
        self.passages = [passage for part, _ in self._parts.values() for passage in part.passages]
        self.omissions = reader.omissions()

    def prose(self) -> str:
        parts = (part for part, _ in self._parts.values())
        own = (each.prose() for part in parts for each in part.passages if each.start not in part.asides)
        return "\n\n".join(filter(None, (" ".join(text.replace(SOFT_HYPHEN, "").split()) for text in own)))

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        pairs, changed = zip(self.passages, passages, strict=True), {}
        for name, (part, drop_caps) in self._parts.items():
            own = (restore_hyphens(new, old) for old, new in islice(pairs, len(part.passages)))
            if xml := part.write(place_drop_caps(passage, drop_caps) for passage in own):
                changed[name] = xml
        return self._archive.write(changed)


def read_word(data: bytes) -> Document:
    if not data.startswith(b"PK"):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise DocumentError("The file is encrypted. Save a copy without a password, and try that.")
        raise DocumentError("The file is encrypted, or an old Office file (.doc). Save it as a plain .docx.")
    return _Word(Archive(data))


def _find_parts(archive: Archive) -> dict[str, str]:
    """The kind of each part that is read, by name. The body is first, and drawings come after the text."""
    kinds: dict[str, str] = {}

    def visit(_path: list[str], attributes: Attributes) -> None:
        content_type = attributes.get("ContentType", "")
        if name := archive.find(attributes.get("PartName", "").lstrip("/")):
            if drawing.PART_TYPE.fullmatch(content_type):
                kinds[name] = "drawing"
            # The glossary, which holds placeholders and building blocks, has its own copy of the styles.
            elif (kind := _PART_TYPE.fullmatch(content_type)) and not (
                kind[1] in ("styles", "numbering") and "/glossary/" in name
            ):
                kinds[name] = kind[1]

    if types := archive.find("[Content_Types].xml"):
        files = archive.read_xml(types)
        # It has a line for each entry at most.
        check_limit(files[types].count(b"<"), 4 * limits.MAX_ARCHIVE_ENTRIES, "The list of parts", "XML tags")
        check_size(files, archive.size)
        walk(types, files[types], visit)
    for kind, usual in _USUAL_NAMES.items():
        if kind not in kinds.values() and (name := archive.find(usual)):
            kinds[name] = kind
    if "main" not in kinds.values():
        raise DocumentError(
            "The file is a ZIP archive, but not a Word document: word/document.xml is missing."
        )
    order = {"main": 0, "drawing": 2, "glossary": 3}
    return dict(sorted(kinds.items(), key=lambda part: order.get(part[1], 1)))


def _check_characters(files: Iterable[bytes]) -> None:
    """The reader would find out too, but only after seconds."""
    large = (xml for xml in files if len(xml) > limits.MAX_CHARACTERS // 10)
    text = b"".join(words for xml in large for words in _TEXT.findall(xml)).decode(errors="ignore")
    check_limit(len(text) - 5 * text.count("&"), limits.MAX_CHARACTERS, "The document", "characters")
