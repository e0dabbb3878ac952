"""The kinds of file that have no reader, and would come out broken if they were read as prose."""

from pathlib import PurePath

from inkhorn.documents.formats.signatures import CONTAINERS, zip_of_type

_ARCHIVES = {
    "an OpenDocument drawing, formula or database": zip_of_type("application/vnd.oasis.opendocument"),
}
_SIGNATURES = CONTAINERS | {
    b"{\\rtf": "an RTF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
# What the identify package, which knows source code and configuration, leaves out.
_MORE_SUFFIXES = {
    "a string table": "arb strings stringsdict xcstrings ftl resw resjson rc tmx tbx sdlxliff mqxliff",
    "a mail message": "eml emlx mbox mht mhtml",
    "a calendar or an address card": "ical ifb vcs vcf vcard",
    "subtitles of another kind": "ass ssa sub sbv smi sami ttml dfxp scc lrc",
    "a table": "psv",
    "data": "jsonl ndjson jsonc plist rss atom opml fodt fods fodp fb2 dita ttl",
    "markup": "rest org textile wiki mediawiki creole rmd mdoc typ ltx latex texi pod rdoc man roff haml",
    "a configuration file": "config desktop service reg inf",
    "source code": "shtml vbs bas asp aspx jsp cshtml tcl awk lisp rkt f cob mts cts applescript ahk",
}
# These also name the language of a text, as in "letter.pl", so the content decides.
_LANGUAGE_CODES = ("cs", "pl", "sv")


def kind_of_bytes(data: bytes) -> str | None:
    kinds = [kind for kind, matches in _ARCHIVES.items() if matches(data)]
    kinds += (kind for signature, kind in _SIGNATURES.items() if data.startswith(signature))
    return kinds[0] if kinds else None


async def kind_of_name(name: str) -> str | None:
    path = PurePath(name)
    suffix = path.suffix.lower().removeprefix(".")
    if not name or suffix in _LANGUAGE_CODES:
        return None
    for kind, suffixes in _MORE_SUFFIXES.items():
        if suffix in suffixes.split():
            return f"{kind} (.{suffix})"
    from inkhorn.runtime.host import packages

    await packages.require("identify")
    from identify.extensions import EXTENSIONS, NAMES

    tags = NAMES.get(path.name) or EXTENSIONS.get(suffix, set())
    is_structured = "text" in tags and "plain-text" not in tags
    return f"code, data or markup ({path.suffix.lower() or path.name})" if is_structured else None
