"""Bytes to text."""

import logging
import re

from inkhorn.documents.limits import MAX_FILE_BYTES, check_limit
from inkhorn.errors import DocumentError
from inkhorn.runtime.host import packages

_ADVICE = "Save it as .txt, .md, .srt, .vtt or .docx."
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"PK\x03\x04": "a ZIP archive",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
# Not tabs, line and page breaks, the escape of coloured logs, or the end-of-file mark of DOS.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19]")

# What it would log to standard error becomes a DocumentError.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


async def decode_text(data: bytes) -> str:
    """Read UTF-8, UTF-16 or Windows-1252. A byte order mark is dropped; line ends stay as they are."""
    check_limit(len(data), MAX_FILE_BYTES, "The file", "bytes")
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise DocumentError(f"The file is {kind}, which Inkhorn does not read. {_ADVICE}")
    if not data:
        return ""
    await packages.require("beautifulsoup4")
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup
    if text is None or _CONTROL_CHARACTER.search(text):
        raise DocumentError(
            "The file has NUL or other control characters, so it is binary, damaged, or UTF-16 without a "
            f"byte order mark. {_ADVICE} For text, choose UTF-8."
        )
    if decoded.contains_replacement_characters:
        raise DocumentError(
            "The file is damaged, or in an encoding other than UTF-8, UTF-16 and Windows-1252. "
            "Save it as UTF-8."
        )
    return text
