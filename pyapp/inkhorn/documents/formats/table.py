"""The table of formats. Messages, the command's help and the page's file picker all come from it."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from inkhorn.documents.document import Document
from inkhorn.documents.encoding import BYTE_ORDER_MARK, declared_encoding, decode_text, is_bare_utf8
from inkhorn.documents.formats import unread
from inkhorn.documents.formats.markdown.front_matter import opens_with_front_matter
from inkhorn.documents.formats.signatures import (
    CONTAINERS,
    HTML_ENCODING,
    PO_ENCODING,
    is_pdf,
    opens_with,
    zip_of_type,
    zip_with,
)
from inkhorn.documents.limits import MAX_CHARACTERS, MAX_FILE_BYTES, check_limit
from inkhorn.errors import DocumentError, DownloadError

_OPENING_BYTES = 20_000
PDF_PACKAGES = ("pypdfium2", "fontpkg-fira-sans", "fontpkg-pt-serif", "fontpkg-ibm-plex-mono")


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]  # the usual one first
    media_type: str
    reader: str  # "module.function" in this package. It gets a text format's text, or else the bytes.
    has_bytes: Callable[[bytes], bool] | None = None  # recognises a binary format, whatever its name
    has_text: Callable[[str], bool] | None = None  # recognises a text format whose name does not tell
    packages: tuple[str, ...] = ()
    declaration: str = ""  # a pattern for the encoding that a file names
    needs_mark: bool = False  # its text starts with a byte order mark, unless the file is UTF-8 without one
    offers_text: bool = False  # its translation may also be saved as plain text

    @property
    def is_text(self) -> bool:
        return self.has_bytes is None

    async def read(self, content: str | bytes) -> Document:
        """The reader is imported only now, so that start-up does not pay for it."""
        from inkhorn.runtime.host import packages  # the command's help needs only the table

        try:
            await packages.require(*self.packages)
        except DownloadError as error:
            raise DownloadError(
                f"The reader of {self.name} files is not on this device yet, and needs a connection. {error}"
            ) from error
        module, _, function = self.reader.rpartition(".")
        document: Document = getattr(importlib.import_module(f"{__package__}.{module}"), function)(content)
        return document


def _opendocument(name: str, suffixes: tuple[str, ...], kind: str) -> Format:
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    return Format(
        name, suffixes, media_type, "opendocument.document.read_opendocument", zip_of_type(media_type)
    )


PLAIN = Format("plain text", (".txt", ".text"), "text/plain", "plain.read_plain")
FORMATS = (
    PLAIN,
    Format(
        "Markdown",
        (".md", ".markdown", ".mdown", ".mkd"),
        "text/markdown",
        "markdown.reader.read_markdown",
        has_text=opens_with_front_matter,
        packages=("markdown-it-py",),
    ),
    Format("MDX", (".mdx",), "text/mdx", "markdown.mdx.read_mdx", packages=("markdown-it-py",)),
    Format(
        "HTML",
        (".html", ".htm", ".xhtml"),
        "text/html",
        "html.reader.read_html",
        has_text=opens_with(
            r"(?i:(?:<\?xml[^>]*+>\s*+|(?><!--(?s:.*?)-->)\s*+)*+<(?:!DOCTYPE\s++html|html[\s>]))"
        ),
        declaration=HTML_ENCODING,
        needs_mark=True,
    ),
    Format(
        "EPUB",
        (".epub",),
        "application/epub+zip",
        "epub.read_epub",
        has_bytes=lambda data: (
            zip_of_type("application/epub")(data) or zip_with("META-INF/container.xml")(data)
        ),
        packages=("webencodings",),
    ),
    Format("CSV", (".csv",), "text/csv", "csv.reader.read_csv", needs_mark=True),
    Format("TSV", (".tsv", ".tab"), "text/tab-separated-values", "csv.reader.read_tsv", needs_mark=True),
    Format(
        "PO",
        (".po", ".pot"),
        "text/x-gettext-translation",
        "po.reader.read_po",
        has_text=opens_with(r'(?:#[^\r\n]*+\s*+)*+msg(?:id|ctxt)\s++"'),
        packages=("weblate-language-data",),
        declaration=PO_ENCODING,
    ),
    Format(
        "SRT",
        (".srt",),
        "application/x-subrip",
        "subtitles.read_subtitles",
        has_text=opens_with(r"(?:\d++\s++)?-?\d+:-?\d+:-?\d+[,.]-?\d+ *-->"),
    ),
    Format("WebVTT", (".vtt",), "text/vtt", "subtitles.read_subtitles", has_text=opens_with("WEBVTT")),
    Format(
        "Word",
        (".docx", ".docm", ".dotx", ".dotm"),
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        "word.document.read_word",
        has_bytes=zip_with("word/"),
    ),
    Format(
        "PowerPoint",
        (".pptx", ".pptm", ".ppsx", ".ppsm", ".potx", ".potm"),
        "application/vnd.openxmlformats-officedocument.presentationml.presentation",
        "powerpoint.read_powerpoint",
        has_bytes=zip_with("ppt/"),
    ),
    Format(
        "Excel",
        (".xlsx", ".xlsm", ".xltx", ".xltm"),
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "excel.document.read_excel",
        has_bytes=zip_with("xl/"),
    ),
    Format(
        "PDF",
        (".pdf",),
        "application/pdf",
        "pdf.document.read_pdf",
        has_bytes=is_pdf,
        packages=PDF_PACKAGES,
        offers_text=True,
    ),
    _opendocument("OpenDocument text", (".odt", ".ott"), "text"),
    _opendocument("OpenDocument slides", (".odp", ".otp"), "presentation"),
    _opendocument("OpenDocument sheets", (".ods", ".ots"), "spreadsheet"),
)


class OpenFile(NamedTuple):
    format: Format
    document: Document


def list_formats() -> str:
    """For a message: "plain text (.txt), Markdown (.md) and …"."""
    *others, last = (f"{each.name} ({each.suffixes[0]})" for each in FORMATS)
    return f"{', '.join(others)} and {last}"


def format_named(name: str) -> Format | None:
    """The format that a file's name claims."""
    suffix = PurePath(name).suffix.lower()
    return next((each for each in FORMATS if suffix in each.suffixes), None)


async def open_file(data: bytes, name: str, *, encoding: str | None = None) -> OpenFile:
    """Read a file in the format that its content or its name shows. Only text has an `encoding`."""
    check_limit(len(data), MAX_FILE_BYTES, "The file", "bytes")
    named = format_named(name)
    if binary := _binary_format(data, named):
        return OpenFile(binary, await binary.read(data))
    _refuse(unread.kind_of_bytes(data) or (None if named else await unread.kind_of_name(name)))
    text = await decode_text(data, await _own_encoding(data, named) if encoding is None else encoding)
    check_limit(len(text), MAX_CHARACTERS, "The text", "characters")
    if not text.strip():
        return OpenFile(named or PLAIN, await PLAIN.read(text))
    found = _text_format(text, named)
    mark = BYTE_ORDER_MARK if found.needs_mark and not is_bare_utf8(data, text) else ""
    return OpenFile(found, await found.read(mark + text))


async def read_document(data: bytes, name: str, *, encoding: str | None = None) -> Document:
    return (await open_file(data, name, encoding=encoding)).document


async def prose_of(data: bytes, name: str, *, encoding: str | None = None) -> str:
    return (await read_document(data, name, encoding=encoding)).prose()


def _binary_format(data: bytes, named: Format | None) -> Format | None:
    found = next((each for each in FORMATS if each.has_bytes and each.has_bytes(data)), None)
    # An encrypted or damaged file shows only its container. The reader can say what is wrong with it.
    if not found and named and not named.is_text and unread.kind_of_bytes(data) in CONTAINERS.values():
        return named
    return found


async def _own_encoding(data: bytes, named: Format | None) -> str | None:
    start = data[:_OPENING_BYTES].decode("latin-1")
    shown = (each for each in FORMATS if each.declaration and each.has_text and each.has_text(start))
    found = next(shown, None) if named in (None, PLAIN) else named
    if not (found and found.declaration):
        return None
    from inkhorn.runtime.host import packages

    await packages.require("webencodings")
    return declared_encoding(data, found.declaration)


def _text_format(text: str, named: Format | None) -> Format:
    if named and not named.is_text:
        claimed = f"{'an' if named.name[0] in 'AEIOU' else 'a'} {named.name}"
        raise DocumentError(
            f"The file is named {named.suffixes[0]}, but it is not {claimed} document. It holds text."
        )
    found = next((each for each in FORMATS if each.has_text and each.has_text(text)), None)
    # One reader may serve several formats, as with subtitles, and then the content says which it is.
    if named and named is not PLAIN and not (found and found.reader == named.reader):
        return named
    if not named and (not found or found.name == "Markdown"):  # front matter opens MDX too
        from inkhorn.documents.formats.structure import kind_of_text

        kind = kind_of_text(text)
        shown = next((each for each in FORMATS if each.name == kind), None)
        found = shown if not found or kind == "MDX" else found
        _refuse(None if found else kind)
    return found or PLAIN


def _refuse(kind: str | None) -> None:
    if kind:
        raise DocumentError(f"The file is {kind}, which Inkhorn does not read. It reads {list_formats()}.")
