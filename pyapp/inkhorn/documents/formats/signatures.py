"""Ways to recognise a format by its content, without loading its reader."""

import re
from collections.abc import Callable

_ZIP = b"PK\x03\x04"
# What several formats are packed in.
CONTAINERS = {
    _ZIP: "a ZIP archive",
    b"\xd0\xcf\x11\xe0": "an encrypted or old Office file (.doc, .xls, .ppt)",
}
# Where a file names its own encoding.
HTML_ENCODING = (
    r"""(?is)\A(?:(?><!--.*?-->)|[^<]++|<(?!!--))*?<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,200}?encoding)"""
    r"""\s*=\s*["']?([\w.:-]+)"""
)
PO_ENCODING = r'(?im)^\s?"Content-Type:[^"\n]{0,100}charset=([\w.:-]+)'


def opens_with(pattern: str) -> Callable[[str], bool]:
    return lambda text: re.match(rf"\s*+(?:{pattern})", text) is not None


def is_pdf(data: bytes) -> bool:
    """Viewers accept other bytes before the header. A text that only mentions one does not end as a PDF."""
    return data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and data.rstrip().endswith(b"%%EOF"))


def zip_with(prefix: str) -> Callable[[bytes], bool]:
    """A ZIP archive in which an entry's name starts so. Only its directory is searched, however long."""

    def has_entry(data: bytes) -> bool:
        if not data.startswith(_ZIP) or (end := data.rfind(b"PK\x05\x06")) < 0:
            return False
        start = end - int.from_bytes(data[end + 12 : end + 16], "little")
        entry = re.compile(rb"PK\x01\x02.{42}(?i:%b)" % re.escape(prefix.encode()), re.DOTALL)
        return entry.search(data, max(0, start - 76), end) is not None  # ZIP64 puts 76 bytes between

    return has_entry


def zip_of_type(media_type: str) -> Callable[[bytes], bool]:
    """OpenDocument and EPUB files name their type in their first entry, which is not compressed."""
    return lambda data: data.startswith(_ZIP) and data.startswith(f"mimetype{media_type}".encode(), 30)
