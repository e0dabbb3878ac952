"""The entries of a catalogue, and where each of their strings stands. polib would wrap all lines anew."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from inkhorn.documents.document import line_spans
from inkhorn.documents.limits import MAX_PO_MESSAGES, check_limit
from inkhorn.errors import DocumentError

_STRING = r'"((?:[^"\\]++|\\.)*+)"'
_LINE = re.compile(
    rf"\s*+(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\s*+\[\s*+\d{{1,2}}\s*+\])?|domain)?"
    rf"(?P<strings>(?:\s*+{_STRING})*+)\s*+(?:#.*+)?"
)
_ESCAPES = re.compile(r"(?:\\(?:[0-7]{1,3}|x[0-9a-fA-F]{2}))++|\\(.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_SPELLINGS = str.maketrans({"\\": "\\\\", '"': '\\"'} | {own: f"\\{name}" for name, own in _CONTROLS.items()})


@dataclass(slots=True)
class Statement:
    """A keyword and its strings."""

    line: int
    start: int
    end: int
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)


@dataclass(slots=True)
class Entry:
    statements: dict[str, Statement] = field(default_factory=dict)  # by keyword
    flags: list[str] = field(default_factory=list)
    flags_at: int | None = None  # after the last "#,"
    body_at: int | None = None  # where a line of flags belongs

    @property
    def translations(self) -> list[Statement]:
        return [each for keyword, each in self.statements.items() if keyword.startswith("msgstr")]

    @property
    def is_header(self) -> bool:
        return not self.statements["msgid"].text and "msgctxt" not in self.statements


def read_entries(source: str) -> list[Entry]:
    """Without the obsolete ones, which are comments."""
    check_limit(source.count("\nmsgid "), MAX_PO_MESSAGES, "The catalogue", "messages")
    return list(_entries(source))


def quote(text: str, line_end: str) -> str:
    """A string of several lines is written as gettext writes it."""
    lines = re.findall(r"[^\n]*+\n|[^\n]++", text)
    return line_end.join(f'"{line.translate(_SPELLINGS)}"' for line in [""] * (len(lines) != 1) + lines)


def _entries(source: str) -> Iterator[Entry]:
    entry, statement, is_complete = Entry(), None, False
    for number, (start, end) in enumerate(line_spans(source), 1):
        if not (found := _LINE.fullmatch(source, start, end)):
            raise _damage(number, "is no comment, keyword or quoted string")
        keyword, line = re.sub(r"\s", "", found["keyword"] or ""), source[start:end].lstrip()
        is_comment = line.startswith("#")
        if is_complete and (is_comment or keyword in ("msgctxt", "msgid", "domain")):
            yield entry
            entry, statement, is_complete = Entry(), None, False
        if line.startswith("#~"):
            entry = entry if entry.statements else Entry()  # the flags above were the obsolete entry's
        elif line.startswith("#,"):
            entry.flags += line[2:].replace(",", " ").split()
            entry.flags_at = end - len(line) + 2
        elif line.startswith("#|") and entry.body_at is None:
            entry.body_at = start
        if keyword == "domain":
            continue
        if keyword:
            if keyword in entry.statements or (
                keyword.startswith("msgstr") and "msgid" not in entry.statements
            ):
                raise _damage(number, f"has a {keyword} out of place")
            entry.body_at = start if entry.body_at is None else entry.body_at
            statement = entry.statements[keyword] = Statement(
                number, found.start("keyword"), found.end("keyword")
            )
            is_complete = is_complete or keyword.startswith("msgstr")
        if found["strings"]:
            if statement is None:
                raise _damage(number, "has a string without a keyword")
            statement.pieces += (
                _ESCAPES.sub(_unescape, each) for each in re.findall(_STRING, found["strings"])
            )
            statement.end = found.end("strings")
    if is_complete:
        yield entry
    elif statement:
        raise _damage(statement.line, "has a message without a msgstr")


def _unescape(found: re.Match[str]) -> str:
    if found[1]:
        return _CONTROLS.get(found[1], found[1])
    data = bytes(ord(each) & 0xFF for each in codecs.decode(found[0], "unicode_escape"))
    return data.decode(errors="replace")


def _damage(line: int, fault: str) -> DocumentError:
    return DocumentError(
        f"The file is damaged, or no PO file: line {line} {fault}. Mend it; msgfmt --check shows such faults."
    )
