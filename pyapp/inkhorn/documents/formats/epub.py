"""EPUB 2 and 3: a ZIP archive of pages, with a package file that lists them in the order of reading."""

import io
import posixpath
import re
import zipfile
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple
from urllib.parse import unquote

from inkhorn.documents import limits
from inkhorn.documents.blocks import TextBlock
from inkhorn.documents.document import Document, Edit, Omission, apply_edits
from inkhorn.documents.encoding import declared_encoding, decode_as
from inkhorn.documents.formats.archive import Archive, as_text
from inkhorn.documents.formats.html.declarations import is_right_to_left
from inkhorn.documents.formats.html.reader import Page
from inkhorn.documents.formats.html.syntax import HtmlElement, tokenize
from inkhorn.documents.formats.signatures import HTML_ENCODING, zip_of_type
from inkhorn.documents.limits import check_limit
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError

_MEDIA_TYPE = "application/epub+zip"
_PAGE_TYPES = ("application/xhtml+xml", "text/html", "text/x-oeb1-document")
_NCX_TYPE = "application/x-dtbncx+xml"
# Fonts are scrambled with the book's identifier, which stays as it is.
_FONT_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
_LANGUAGE = re.compile(r"<(?:\w+:)?language\b[^<>]*+(?<!/)>([^<]*+)", re.IGNORECASE)
_LONGEST_HEADING = 40  # characters


class _BookPart(NamedTuple):
    name: str
    page: Page
    first_line: int  # lines are counted through the whole book
    place: str
    is_running_text: bool


class _Book(Document):
    def __init__(self, data: bytes) -> None:
        self._archive = archive = Archive(data)
        if not zip_of_type(_MEDIA_TYPE)(data):
            self._archive = archive = Archive(_with_type_first(data))
        self._parts: list[_BookPart] = []
        self._tags = self._bytes = self._characters = self._lines = 0
        self._refuse_drm()
        roots = [each.get("full-path") for each in self._elements("META-INF/container.xml", "rootfile")]
        package = archive.find(unquote(roots[0])) if roots else None
        if not package:
            raise DocumentError(
                "The file is a ZIP archive, but no whole EPUB book: its package file is missing."
            )
        self._add(package, "the book's title and description", _is_title)
        elements = self._parts[0].page.elements
        items = {each.get("id"): each for each in elements if _local(each) == "item"}
        spine = dict.fromkeys(each.get("idref") for each in elements if _local(each) == "itemref")
        self._add_pages(package, [items[key] for key in spine if key in items], list(items.values()))
        self.passages = [passage for part in self._parts for passage in part.page.passages]
        firsts = accumulate((len(part.page.passages) for part in self._parts), initial=0)
        pages = zip(firsts, self._parts, strict=False)
        self.heading_indexes = [first + index for first, part in pages for index in part.page.heading_indexes]
        omissions = [omission for part in self._parts for omission in part.page.omissions]
        if len(roots) > 1:
            omissions.append(Omission(1, "the book's other renditions."))
        if any(item.get("media-overlay") for item in items.values()):
            omissions.append(Omission(1, "the recorded narration."))
        self.omissions = sorted(omissions)

    def place(self, line: int) -> str:
        return self._parts[
            max(0, bisect_right(self._parts, line, key=lambda part: part.first_line) - 1)
        ].place

    def running_text(self) -> Iterator[TextBlock]:
        for part in self._parts:
            for block in part.page.running_text() if part.is_running_text else ():
                yield block._replace(place=part.place, later_places=())

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        if all(new.text == old.text for old, new in zip(self.passages, passages, strict=True)):
            return self._archive.write({})
        remaining, changed, right_to_left = iter(passages), {}, is_right_to_left(passages)
        for part in self._parts:
            page = part.page
            own = list(islice(remaining, len(page.passages)))
            edits = page.edits(own, language)
            if language and all(new.text == old.text for old, new in zip(page.passages, own, strict=True)):
                edits += page.language_edits(language, right_to_left)  # as part of a book in that language
            if language and part is self._parts[0] and (found := _LANGUAGE.search(page.source)):
                edits.append(Edit(*found.span(1), language))
            if edits:
                changed[part.name] = apply_edits(page.source, edits).encode()
        return self._archive.write(changed)

    def _add_pages(self, package: str, spine: Sequence[HtmlElement], items: Sequence[HtmlElement]) -> None:
        seen, in_spine, chapters = {package}, set(spine), 0
        for item in (*spine, *items):
            kind, is_read = item.get("media-type").lower(), item in in_spine
            if not (kind in (*_PAGE_TYPES, _NCX_TYPE) or (is_read and kind == "image/svg+xml")):
                continue
            path = posixpath.join(posixpath.dirname(package), item.get("href"))
            name = self._archive.find(posixpath.normpath(unquote(path))) or self._archive.find(path)
            if not name and is_read:
                raise DocumentError(f"The book is damaged: {as_text(path)} is missing. Get another copy.")
            if not name or name in seen:
                continue
            seen.add(name)
            if kind == _NCX_TYPE or "nav" in item.get("properties").split():
                self._add(name, "the contents", _is_label if kind == _NCX_TYPE else bool)
            elif is_read:
                chapters += 1
                self._add(name, f"chapter {chapters}", is_chapter=True)
            else:
                self._add(name, as_text(posixpath.basename(name)))

    def _add(
        self, name: str, place: str, is_read: Callable[[HtmlElement], bool] = bool, is_chapter: bool = False
    ) -> None:
        source = self._text(name)
        try:
            page = Page(source, True, is_read, self._lines + 1)
        except DocumentError as error:
            raise DocumentError(f"In the book's {as_text(name)}: {error}") from None
        self._characters += sum(len(passage.text) for passage in page.passages)
        check_limit(self._characters, limits.MAX_CHARACTERS, "The book", "characters or more")
        if is_chapter and (heading := page.heading):
            # A cover and a preface count too, so the number alone may mislead.
            place += f" ({as_text(heading[:_LONGEST_HEADING])}{'…' * (len(heading) > _LONGEST_HEADING)})"
        self._parts.append(_BookPart(name, page, self._lines + 1, place, is_chapter))
        self._lines += source.count("\n") + source.count("\r") - source.count("\r\n") + 1

    def _text(self, name: str) -> str:
        data = self._archive.read_xml(name)[name]
        self._bytes, self._tags = self._bytes + len(data), self._tags + data.count(b"<")
        check_limit(self._bytes, limits.MAX_TEXT_BYTES, "The book", "bytes of pages or more")
        check_limit(self._tags, limits.MAX_HTML_TAGS, "The book", "tags or more")
        is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        encoding = "utf-16" if is_utf16 else declared_encoding(data, HTML_ENCODING) or "utf-8"
        try:
            return decode_as(data, encoding)
        except DocumentError:
            raise DocumentError(
                f"The book's {as_text(name)} is damaged or encrypted: it is not text in {encoding.upper()}."
            ) from None

    def _elements(self, path: str, name: str) -> Iterator[HtmlElement]:
        if found := self._archive.find(path):
            tokens = tokenize(self._text(found), is_xml=True)
            yield from (
                each.element for each in tokens if each.kind == "start" and _local(each.element) == name
            )

    def _refuse_drm(self) -> None:
        methods = self._elements("META-INF/encryption.xml", "encryptionmethod")
        if any(each.get("algorithm") not in _FONT_OBFUSCATION for each in methods):
            raise DocumentError("The book is encrypted (DRM). Inkhorn reads only a copy that is not.")


def read_epub(data: bytes) -> Document:
    return _Book(data)


def _local(element: HtmlElement | None) -> str:
    return element.name.rpartition(":")[2] if element else ""


def _is_title(element: HtmlElement) -> bool:
    return _local(element) in ("title", "description", "reference")  # the last is EPUB 2's guide


def _is_label(element: HtmlElement) -> bool:
    return _local(element) == "navlabel" or (
        _local(element) == "text" and _local(element.parent) in ("navlabel", "doctitle")
    )


def _with_type_first(data: bytes) -> bytes:
    """A book that was zipped by hand has its type anywhere, and packed. It must be first, and stored."""
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(output, "w") as target:
        target.writestr(zipfile.ZipInfo("mimetype"), _MEDIA_TYPE)
        for entry in source.infolist():
            if entry.filename != "mimetype":
                target.writestr(entry, source.open(entry).read(entry.file_size))
    return output.getvalue()
