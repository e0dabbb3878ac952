"""Bytes to text."""

import codecs
import re

from inkhorn.documents.limits import MAX_FILE_BYTES, check_limit
from inkhorn.documents.text.passage import LINE_END
from inkhorn.errors import EncodingError, OptionError

# Not tabs, line and page breaks, the escape of coloured logs, or the end-of-file mark of DOS.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19]")
# UTF-32's mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF32_LE: "UTF-32LE",
    codecs.BOM_UTF32_BE: "UTF-32BE",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
}
# An accented letter or a curly quote in UTF-8. In Windows-1252 it is "Ã©" or "â€™", which no one writes.
_SURELY_UTF8 = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x80-\xbf]")
_SAMPLE_LENGTH = 100_000
_FEW_LETTERS = 8


async def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Read UTF-8, UTF-16 or Windows-1252. A byte order mark is dropped; line ends stay as they are."""
    check_limit(len(data), MAX_FILE_BYTES, "The file", "bytes")
    if encoding is not None:
        return _decode_as(data, encoding)
    mark = next(filter(data.startswith, _BYTE_ORDER_MARKS), b"")
    data, encoding = data.removeprefix(mark), _BYTE_ORDER_MARKS.get(mark, "UTF-8")
    text = data.decode(encoding, errors="replace")
    if _CONTROL_CHARACTER.search(text):
        raise EncodingError(
            "The file has NUL or other control characters, so it is binary, damaged, or UTF-16 without a "
            "byte order mark. Save it as UTF-8."
        )
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if not (mark or _SURELY_UTF8.search(data) or _is_mostly_valid(text[:_SAMPLE_LENGTH])):
            return _decode_windows_1252(data)
        line = len(LINE_END.findall(data[: error.start].decode(encoding))) + 1
        raise EncodingError(
            f"The file is {encoding}, but line {line} is damaged, cut off or in another encoding. "
            "Mend that line, and save the file as UTF-8."
        ) from None


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise OptionError(f"There is no encoding {encoding!r}. Name one such as windows-1250.") from None
    except UnicodeError:
        raise EncodingError(f"The file is damaged, or is not in {encoding}.") from None


def _is_mostly_valid(text: str) -> bool:
    """Windows-1252 makes a valid UTF-8 character only now and then, by chance."""
    invalid = text.count("\ufffd")
    return sum(not character.isascii() for character in text) - invalid > invalid


def _decode_windows_1252(data: bytes) -> str:
    text = data.decode("windows-1252", errors="replace")
    # Cyrillic or Greek in its own code page comes out as accented letters and nothing else.
    letters = list(filter(str.isalpha, text[:_SAMPLE_LENGTH]))
    accented = sum(not letter.isascii() for letter in letters)
    if "\ufffd" in text or accented > max(_FEW_LETTERS, len(letters) / 2):
        raise EncodingError(
            "The file is damaged, or in an encoding other than UTF-8, UTF-16 and Windows-1252. "
            "Save it as UTF-8."
        )
    return text
