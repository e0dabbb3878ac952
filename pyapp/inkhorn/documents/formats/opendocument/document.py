"""OpenDocument files, which hold text, slides and sheets in the same elements."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from inkhorn.documents.blocks import TextBlock
from inkhorn.documents.document import Document, Omission
from inkhorn.documents.formats.archive import ENCRYPTED, Archive
from inkhorn.documents.formats.opendocument.fitting import shrink_to_fit
from inkhorn.documents.formats.opendocument.language import with_default_language, with_language
from inkhorn.documents.formats.opendocument.reader import OpenReader
from inkhorn.documents.formats.opendocument.spreadsheet import SheetReader, TextCell
from inkhorn.documents.formats.xml.document import Translations, XmlDocument
from inkhorn.documents.formats.xml.language import Locale, with_dc_language
from inkhorn.documents.formats.xml.parser import attribute, check_size
from inkhorn.documents.formats.xml.reader import Element
from inkhorn.documents.formats.xml.tags import ByteEdit, start_tag, with_attribute
from inkhorn.documents.formats.xml.texts import Text
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError

_CONTENT, _STYLES, _PROPERTIES, _MANIFEST = "content.xml", "styles.xml", "meta.xml", "META-INF/manifest.xml"
_BODY = re.compile(rb"<(?:[\w.-]++:)?body\b[^<>]*+>\s*+(?:<!--.*?-->\s*+)?<(?:[\w.-]++:)?(\w++)")
_STYLE_PLACES = {"text": "styles", "presentation": "slide master", "spreadsheet": "styles"}
_EMBEDDED = "the text of an embedded object or an equation is not read"


class _OpenDocument(XmlDocument):
    def __init__(self, archive: Archive) -> None:
        names = set(archive.names())
        # The manifest is only searched, since old programs gave it a DOCTYPE.
        if any(b"encryption-data" in xml for xml in archive.read_xml(*names & {_MANIFEST}).values()):
            raise DocumentError(ENCRYPTED)
        wanted = (name for name in names if name in (_STYLES, _PROPERTIES) or name.endswith(_CONTENT))
        self._files = files = archive.read_xml(*wanted)
        self._kind = _kind_of(files.get(_CONTENT, b""))
        if self._kind not in _STYLE_PLACES:
            raise DocumentError(
                "The file is a ZIP archive, but holds no OpenDocument text, slides or sheets in content.xml."
            )
        check_size(files, archive.size, has_cells=self._kind == "spreadsheet")
        reader = SheetReader() if self._kind == "spreadsheet" else OpenReader()
        reader.place = _STYLE_PLACES[self._kind]
        parts = {name: reader.read(name, files[name]) for name in (_STYLES, _CONTENT) if name in files}
        self._shapes, self._text_cells, labels = reader.shapes, list[TextCell](), None
        self._sheets = reader if isinstance(reader, SheetReader) else None
        if isinstance(reader, SheetReader):
            self._text_cells, labels = reader.text_cells, reader.leave_out_kept_cells(parts[_CONTENT])
        charts = _ChartReader(labels)
        charts.places = reader.places
        for folder, charts.place in reader.objects.items():
            name = f"{folder}/{_CONTENT}"
            if _kind_of(files.get(name, b"")) == "chart":
                parts[name] = charts.read(name, files[name])
            else:
                reader.places.omit(reader.places.add(charts.place), _EMBEDDED)
        super().__init__(archive, parts, reader.places)

    def running_text(self) -> Iterator[TextBlock]:
        if self._sheets:
            yield from self._sheets.blocks()
        in_cells = {line for cell in self._text_cells for line in cell.lines}
        yield from (block for block in super().running_text() if block.line not in in_cells)

    def unread(self) -> Sequence[Omission]:
        return () if self._sheets else self.omissions

    def edits(self, translations: Translations) -> Mapping[str, Iterable[ByteEdit]]:
        return {_CONTENT: self._content_edits(translations[_CONTENT])}

    def _content_edits(self, translation: Sequence[Passage]) -> Iterator[ByteEdit]:
        part = self.parts[_CONTENT]
        pairs = part.changes(translation)
        lines = {old.line for old, _ in pairs}
        for cell in self._text_cells:
            # The attribute would win over the translated paragraphs, which are the cell's value without it.
            if cell.value and lines.intersection(cell.lines):
                tag = start_tag(part.xml, cell.start)
                yield ByteEdit(*tag.span(), with_attribute(tag[0], "string-value", None))
        grown = {old.line for old, new in pairs if len(new.text) > len(old.text)} & self._shapes.keys()
        if grown:
            yield from shrink_to_fit(_CONTENT, part.xml, (self._shapes[line] for line in grown))

    def declare(self, changed: dict[str, bytes], language: str) -> None:
        locale, files = Locale.of(language), self._files | changed
        if _STYLES in files:
            files[_STYLES] = with_default_language(_STYLES, files[_STYLES], locale, self._kind)
        changed |= {name: with_language(files[name], locale) for name in self.parts}
        if _PROPERTIES in files:
            changed[_PROPERTIES] = with_dc_language(_PROPERTIES, files[_PROPERTIES], language)


class _ChartReader(OpenReader):
    """A chart has a table of its own. On a sheet it copies cells, of which `labels` are translated."""

    def __init__(self, labels: set[str] | None) -> None:
        super().__init__()
        self._labels = labels

    def opened(self, element: Element) -> None:
        parent = self.path[-1]
        is_number = (
            parent.name == "table:table-cell" and attribute(parent.attributes, "value-type") == "float"
        )
        if is_number or element.name == "svg:desc":  # here a description is an address
            element.role = "skipped"
        else:
            super().opened(element)

    def classify(self, texts: list[Text]) -> None:
        is_copy = self._labels is not None and any(each.name == "table:table" for each in self.path)
        if is_copy and "".join(text.words for text in texts) not in (self._labels or ()):
            texts.clear()
        super().classify(texts)


def _kind_of(content: bytes) -> str:
    found = _BODY.search(content)
    return found[1].decode() if found else ""


def read_opendocument(data: bytes) -> Document:
    if not data.startswith(b"PK"):
        raise DocumentError("The file is encrypted, or an old Office file. Save it as plain OpenDocument.")
    return _OpenDocument(Archive(data))
