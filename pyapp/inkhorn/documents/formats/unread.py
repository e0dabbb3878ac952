"""The kinds of file that have no reader, and would come out broken if they were read as prose."""

import re
from pathlib import PurePath

from inkhorn.documents.formats.signatures import CONTAINERS, zip_of_type, zip_with

_ARCHIVES = {
    "a PowerPoint file": zip_with("ppt/"),
    "an Excel file": zip_with("xl/"),
    "an OpenDocument file": zip_of_type("application/vnd.oasis.opendocument"),
    "an EPUB book": zip_of_type("application/epub+zip"),
}
_SIGNATURES = CONTAINERS | {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_STRUCTURED = re.compile(r"\.(x?html?|xml|svg|jsonl?|ya?ml|toml|csv|tsv|ass|ssa|ipynb|tex|po)")


def kind_of_bytes(data: bytes) -> str | None:
    kinds = [kind for kind, matches in _ARCHIVES.items() if matches(data)]
    kinds += (kind for signature, kind in _SIGNATURES.items() if data.startswith(signature))
    return kinds[0] if kinds else None


def kind_of_name(name: str) -> str | None:
    suffix = PurePath(name).suffix.lower()
    return f"structured text ({suffix})" if _STRUCTURED.fullmatch(suffix) else None
