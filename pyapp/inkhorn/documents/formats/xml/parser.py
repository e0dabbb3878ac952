"""expat, kept from all that would let a small file take much time or memory."""

import re
from collections.abc import Callable, Mapping
from xml.parsers import expat

from inkhorn.documents import limits
from inkhorn.documents.formats.archive import as_text
from inkhorn.documents.limits import check_limit
from inkhorn.errors import DocumentError

Attributes = dict[str, str]  # a name has its namespace and a space in front, if it has one

# expat copies a namespace for each name that uses it.
_LONG_NAMESPACE = re.compile(
    rb"""xmlns(?::[^\s=<>]{100}|[^\s=<>]{0,100}+\s*+=\s*+(?:"[^"<]{200}|'[^'<]{200}))"""
)
# A long document packs about one element into a byte. Only mere repetition packs many more.
_ELEMENTS_OF_ANY_FILE, _ELEMENTS_PER_PACKED_BYTE = 150_000, 4
_BLOCK = 500_000  # bytes
_MOST_ATTRIBUTES_IN_BLOCK = 2000
_MOST_NAMES = 10_000


def check_size(files: Mapping[str, bytes], packed_bytes: int, *, has_cells: bool = False) -> None:
    """Counting takes a hundredth of the time of parsing, so it comes first."""
    times = limits.SPREADSHEET_FACTOR if has_cells else 1
    elements = sum(xml.count(b"<") - xml.count(b"</") for xml in files.values())
    check_limit(elements, times * limits.MAX_XML_ELEMENTS, "The document", "XML elements")
    attributes = sum(xml.count(b"=") for xml in files.values())
    check_limit(attributes, times * limits.MAX_XML_ATTRIBUTES, "The document", "XML attributes")
    most = _ELEMENTS_OF_ANY_FILE + _ELEMENTS_PER_PACKED_BYTE * packed_bytes
    check_limit(elements, most, f"For a file of {packed_bytes:,} bytes, the document", "XML elements")


def well_formed(xml: bytes) -> bytes:
    """Of what Inkhorn has written. Runs that declare their own prefixes may not survive a change of order."""
    try:
        expat.ParserCreate("utf-8", " ").Parse(xml, True)
    except expat.ExpatError as error:
        raise DocumentError(
            f"The translation does not fit this file's XML ({error}). Open the file, save it and try again."
        ) from None
    return xml


def attribute(attributes: Attributes, name: str) -> str:
    """The value of an attribute in any namespace, or "" if there is none."""
    for key, value in attributes.items():
        if key.rpartition(" ")[2] == name:
            return value
    return ""


class Parser:
    """Entities need a DOCTYPE, which is refused, so none is ever fetched or expanded."""

    def __init__(self, name: str, xml: bytes) -> None:
        self._name, self._xml = as_text(name), xml
        self._names: dict[str, str] = {}
        self._expat = expat.ParserCreate("utf-8", " ", self._names)

    @property
    def position(self) -> int:
        """Where the tag that is being reported starts."""
        return self._expat.CurrentByteIndex

    def parse(
        self,
        on_start: Callable[[str, Attributes], None],
        on_end: Callable[[str], None],
        on_text: Callable[[str], None] | None = None,
    ) -> None:
        self._check_bytes()
        names, parser, depth = self._names, self._expat, 0

        def start(tag: str, attributes: Attributes) -> None:
            nonlocal depth
            depth += 1
            if depth > limits.MAX_XML_NESTING:
                raise self._refusal(f"nests its XML more than {limits.MAX_XML_NESTING} levels deep")
            if len(names) > _MOST_NAMES:
                raise self._refusal(f"has more than {_MOST_NAMES:,} different XML names")
            on_start(tag, attributes)

        def end(tag: str) -> None:
            nonlocal depth
            depth -= 1
            on_end(tag)

        def doctype(*_: object) -> None:
            raise self._refusal("has a DOCTYPE, which office programs never write")

        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = on_text, doctype
        try:
            parser.Parse(self._xml, True)
        except expat.ExpatError as error:
            raise self._refusal(f"is damaged: it is not XML in UTF-8 ({error})") from None

    def _check_bytes(self) -> None:
        xml = self._xml
        if b"\0" in xml[:8]:
            raise self._refusal("is not UTF-8")
        if _LONG_NAMESPACE.search(xml):
            raise self._refusal("has an XML namespace of over 200 characters")
        blocks_in_one_tag = 0
        for start in range(0, len(xml) - _BLOCK, _BLOCK):
            has_no_tag = xml.find(b"<", start, start + _BLOCK) < 0
            blocks_in_one_tag = blocks_in_one_tag + 1 if has_no_tag else 0
            if has_no_tag and xml.count(b"=", start, start + _BLOCK) > _MOST_ATTRIBUTES_IN_BLOCK:
                raise self._refusal("has an XML tag with thousands of attributes")
            if blocks_in_one_tag * _BLOCK > limits.MAX_XML_TOKEN_BYTES:
                raise self._refusal(f"has a tag or a text of over {limits.MAX_XML_TOKEN_BYTES:,} bytes")

    def _refusal(self, fault: str) -> DocumentError:
        return DocumentError(f"The file's {self._name} {fault}. Open the file and save it again.")


def walk(name: str, xml: bytes, visit: Callable[[list[str], Attributes], None]) -> None:
    """For a file without prose. `visit` gets each element's path, in names without a namespace."""
    path: list[str] = []

    def start(tag: str, attributes: Attributes) -> None:
        path.append(tag.rpartition(" ")[2])
        visit(path, attributes)

    def end(_tag: str) -> None:
        path.pop()

    Parser(name, xml).parse(start, end)
