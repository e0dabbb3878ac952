"""Choose the reader for a file. Each is imported on first use, so that start-up does not pay for it."""

import re
from pathlib import PurePath

from inkhorn.documents.document import Document
from inkhorn.documents.encoding import decode_text
from inkhorn.documents.formats.plain import read_plain
from inkhorn.documents.limits import MAX_CHARACTERS, MAX_FILE_BYTES, check_limit
from inkhorn.errors import DocumentError
from inkhorn.runtime.host import packages

_MARKDOWN = (".md", ".markdown", ".mdown", ".mkd")
_SUBTITLES = (".srt", ".vtt")

# Text that would come out broken if it were read as prose.
_STRUCTURED = re.compile(r"\.(x?html?|xml|svg|jsonl?|ya?ml|toml|csv|tsv|ass|ssa|ipynb|tex|po)")
_STARTS_AS_SUBTITLES = re.compile(r"\s*(WEBVTT|(\d+\s+)?\d+:\d+:\d+[,.]\d+ *-->)")
_OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


async def read_document(data: bytes, name: str) -> Document:
    check_limit(len(data), MAX_FILE_BYTES, "The file", "bytes")
    suffix = PurePath(name).suffix.lower()
    if data.startswith(_OFFICE_SIGNATURES):
        from inkhorn.documents.formats.word import read_word

        return read_word(data)
    if _STRUCTURED.fullmatch(suffix):
        raise DocumentError(
            f"Inkhorn does not read {suffix} files, only .txt, .md, .srt, .vtt and .docx. "
            "To have it read as plain text, rename it to .txt."
        )
    text = await decode_text(data)
    check_limit(len(text), MAX_CHARACTERS, "The text", "characters")
    if not text.strip():
        return read_plain(text)
    if suffix == ".docx":
        raise DocumentError("The file is named .docx, but it is not a Word document. Is it a .txt?")
    if suffix in _MARKDOWN:
        await packages.require("markdown-it-py")
        from inkhorn.documents.formats.markdown import read_markdown

        return read_markdown(text)
    if suffix in _SUBTITLES or _STARTS_AS_SUBTITLES.match(text):
        from inkhorn.documents.formats.subtitles import read_subtitles

        return read_subtitles(text)
    return read_plain(text)


async def prose_of(data: bytes, name: str) -> str:
    return (await read_document(data, name)).prose()
