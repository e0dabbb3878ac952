"""Word files: a ZIP archive, of which only the parts with text are changed."""

import re
from collections import Counter
from collections.abc import Iterable

from inkhorn.documents import limits
from inkhorn.documents.document import Document
from inkhorn.documents.formats.archive import Archive
from inkhorn.documents.formats.office import drawing
from inkhorn.documents.formats.office.document import OfficeDocument
from inkhorn.documents.formats.office.package import open_archive
from inkhorn.documents.formats.word.language import with_default_language, with_language
from inkhorn.documents.formats.word.reader import WordReader
from inkhorn.documents.formats.word.styles import WordStyles
from inkhorn.documents.formats.word.typography import place_drop_caps, restore_hyphens
from inkhorn.documents.formats.xml.document import Translations
from inkhorn.documents.formats.xml.language import Locale
from inkhorn.documents.formats.xml.parser import Attributes, check_size, walk
from inkhorn.documents.limits import check_limit
from inkhorn.errors import DocumentError

_PART_TYPE = re.compile(
    r"application/vnd\.(?:openxmlformats-officedocument\.wordprocessingml|ms-word)\."
    r"(?:[\w.]*\.)?(main|header|footer|footnotes|endnotes|comments|glossary|styles|numbering)\+xml"
)
_USUAL_NAMES = {"main": "word/document.xml", "styles": "word/styles.xml", "numbering": "word/numbering.xml"}
_PLACES = {
    "main": "paragraph 1",
    "chart": "chart {}",
    "chartex": "chart",
    "chartshapes": "chart",
    "diagramData": "SmartArt {}",
    "diagramDrawing": "SmartArt {}",
    "glossary": "building block",
}
_TEXT = re.compile(rb"<(?:\w++:)?t(?: [^<>]*+)?>([^<]++)")


class _Word(OfficeDocument):
    def __init__(self, archive: Archive) -> None:
        kinds = _find_parts(archive)
        files = archive.read_xml(*kinds)
        check_size(files, archive.size)
        _check_characters(files.values())
        self._styles = {name: files[name] for name, kind in kinds.items() if kind == "styles"}
        styles = WordStyles()
        for name, kind in kinds.items():
            if kind in ("styles", "numbering"):
                (styles.read_styles if kind == "styles" else styles.read_lists)(name, files.pop(name))
        reader, parts, seen = WordReader(styles), {}, Counter[str]()
        self._drop_caps: dict[str, dict[str, int]] = {}
        for name, xml in files.items():
            kind = kinds[name]
            seen[kind] += 1
            reader.place = _PLACES.get(kind, kind).format(seen[kind])
            parts[name], self._drop_caps[name] = reader.read(name, xml), reader.take_drop_caps()
        super().__init__(archive, parts, reader.places)

    def rewrite(self, translations: Translations) -> dict[str, bytes]:
        finished = {}
        for name, own in translations.items():
            hyphenated = map(restore_hyphens, own, self.parts[name].passages)
            finished[name] = [place_drop_caps(each, self._drop_caps[name]) for each in hyphenated]
        return super().rewrite(finished)

    def declare(self, changed: dict[str, bytes], language: str) -> None:
        locale = Locale.of(language)
        changed |= {name: with_default_language(name, xml, locale) for name, xml in self._styles.items()}
        for name, xml in changed.items():
            changed[name] = with_language(xml, locale)
        super().declare(changed, language)


def read_word(data: bytes) -> Document:
    return _Word(open_archive(data, ".doc"))


def _find_parts(archive: Archive) -> dict[str, str]:
    """The kind of each part that is read, by name. The body is first, and drawings come after the text."""
    kinds: dict[str, str] = {}

    def visit(_path: list[str], attributes: Attributes) -> None:
        content_type = attributes.get("ContentType", "")
        if name := archive.find(attributes.get("PartName", "").lstrip("/")):
            if kind := drawing.PART_TYPE.fullmatch(content_type):
                kinds[name] = kind[1] or kind[2]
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
    order = dict.fromkeys(_PLACES, 2) | {"main": 0, "glossary": 3}
    return dict(sorted(kinds.items(), key=lambda part: order.get(part[1], 1)))


def _check_characters(files: Iterable[bytes]) -> None:
    """The reader would find out too, but only after seconds."""
    large = (xml for xml in files if len(xml) > limits.MAX_CHARACTERS // 10)
    text = b"".join(words for xml in large for words in _TEXT.findall(xml)).decode(errors="ignore")
    check_limit(len(text) - 5 * text.count("&"), limits.MAX_CHARACTERS, "The document", "characters")
