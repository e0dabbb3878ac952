"""Bytes to text. chardet names the encoding; what it names is refused only if the result shows it wrong."""

import codecs
import re

from inkhorn.documents.limits import MAX_TEXT_BYTES, check_limit
from inkhorn.documents.text.passage import LINE_END
from inkhorn.errors import DocumentError, EncodingError, OptionError

BYTE_ORDER_MARK = "\ufeff"
# With all that it knows to choose from, chardet takes some short Windows texts for DOS or Macintosh ones.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1258), 866, 874, 932, 949)),
    *("koi8-r", "gb18030", "big5hkscs", "euc-jp"),
)
_ISO_CANDIDATES = ("iso8859-2", "iso8859-5", "iso8859-7")
_LEAST_CONFIDENCE = 0.05
_LEAST_WESTERN_CONFIDENCE = 0.01  # Windows-1252 is by far the most common, so less evidence will do
_ADVICE = "Save it as UTF-8, or name its encoding, such as windows-1252, with encoding= or --encoding."
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SAMPLE_BYTES = 200_000
_LONG_ASCII = re.compile(rb"(?<![\t-\r -~])([\t-\r -~]{150})[\t-\r -~]+([\t-\r -~]{150})")
_TIMES = re.compile(rb"[\d:,.>\r\n -]{16,}")  # of subtitles
_TERMINAL_CODES = bytes.maketrans(b"\a\b\v\f\x1a\x1b", b" " * 6)  # which chardet takes for binary data
# Not tabs, line and page breaks, the escape of coloured logs, or the end-of-file mark of DOS.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19]")
# What a wrong code page makes of UTF-8's accents and quotes. No one writes these.
_GARBLED = re.compile(r"Ã[\xa0-\xbf]|â€")


async def decode_text(data: bytes, encoding: str | None = None) -> str:
    """A byte order mark is dropped; line ends stay as they are."""
    check_limit(len(data), MAX_TEXT_BYTES, "The text", "bytes")
    return decode_as(data, encoding) if encoding is not None else _checked(await _decode_detected(data))


def decode_as(data: bytes, encoding: str) -> str:
    return _checked(_decode(data, _check_name(encoding)))


def is_bare_utf8(data: bytes, text: str) -> bool:
    return data == text.encode(errors="replace")


def declared_encoding(data: bytes, declaration: str) -> str | None:
    """The code page that a file names in the first group of `declaration`, as a browser takes that name.

    Editors save a file as Unicode and leave its declaration, so bytes that show Unicode go before it.
    """
    import webencodings

    found = re.search(declaration, data[:_SAMPLE_BYTES].decode("latin-1"))
    named = webencodings.lookup(found[1]) if found else None
    if named is None or named.name.startswith(("utf", "replacement", "x-user")) or data.startswith(_MARKS):
        return None
    return None if not data.isascii() and _is_mostly_utf8(data) else str(named.codec_info.name)


def _checked(text: str) -> str:
    if _CONTROL_CHARACTER.search(text):
        raise _binary_error()
    return text.removeprefix(BYTE_ORDER_MARK)


async def _decode_detected(data: bytes) -> str:
    from inkhorn.runtime.host import packages

    await packages.require("chardet")
    import chardet

    sample = _evidence(data)
    # Where Windows has its quotes and dashes, ISO 8859 has control codes, which chardet overlooks.
    candidates = _CANDIDATES if re.search(rb"[\x80-\x9f]", sample) else (*_CANDIDATES, *_ISO_CANDIDATES)
    found = chardet.detect(sample, include_encodings=candidates, no_match_encoding=None, compat_names=False)
    encoding = found["encoding"]
    if encoding is None and found["mime_type"] != "text/plain":
        raise _binary_error()
    if encoding and encoding.startswith(("utf", "ascii")):
        return _decode(data, encoding)
    if _is_mostly_utf8(sample):
        return _decode(data, "utf-8")  # which names the damaged line
    if not (encoding and _is_credible(sample, encoding, found["confidence"])):
        raise EncodingError(
            f"The file's encoding cannot be told: it is too short, mixed or damaged. {_ADVICE}"
        )
    return _decode(data, encoding)


def _evidence(data: bytes) -> bytes:
    """chardet weighs only the start of what it gets, so what tells it nothing is left out."""
    sample = _LONG_ASCII.sub(rb"\1\2", data)[:_SAMPLE_BYTES]
    return _TIMES.sub(b" ", sample).translate(_TERMINAL_CODES)


def _is_credible(sample: bytes, encoding: str, confidence: float) -> bool:
    text = sample.decode(encoding, "replace")
    if text == sample.decode("cp1252", "replace"):
        return confidence >= _LEAST_WESTERN_CONFIDENCE and not _GARBLED.search(text)
    # Two letters make no Russian or Greek text. They are an Italian "è" and "à".
    letters = {letter for letter in set(text) if not letter.isascii() and letter.isalpha()}
    is_stray = 0 < len(letters) <= 2 and "\u0370" <= min(letters) < "\u2e80"
    return confidence >= _LEAST_CONFIDENCE and not (is_stray or _GARBLED.search(text))


def _is_mostly_utf8(sample: bytes) -> bool:
    """One stray byte makes chardet rule out UTF-8. A code page makes valid UTF-8 only by rare chance."""
    text = sample.decode(errors="replace")
    invalid = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - invalid > invalid


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(LINE_END.findall(error.object[: error.start].decode(error.encoding, "replace"))) + 1
        name = encoding.upper().removesuffix("-SIG")
        raise EncodingError(
            f"The file was read as {name}, but line {line} is damaged, cut off or in another "
            f"encoding. {_ADVICE}"
        ) from None


def _check_name(encoding: str) -> str:
    """Python also has codecs that rewrite text, such as `unicode_escape`, and no file is saved in those."""
    try:
        "a".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, TypeError, ValueError):
        name = ""
    if not name or re.search("escape|idna|punycode", name):
        raise OptionError(f"There is no encoding {encoding!r}. Name one such as utf-8 or windows-1250.")
    return encoding


def _binary_error() -> DocumentError:
    return DocumentError("The file is binary or damaged: it has NUL or other bytes that no text has.")
