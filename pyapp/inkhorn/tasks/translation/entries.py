"""What a glossary and a memory share: each maps a person's text to its translation."""

import re
import reprlib
import unicodedata
from collections.abc import Iterator, Mapping

from inkhorn.documents.text.passage import ATOMS
from inkhorn.errors import OptionError

MOST_ENTRIES = 500_000
_SPACES = re.compile(r"[\t-\r \x1c-\x1f\x85\u2028\u2029]+")  # but for those that bind words together
_NOT_TEXT = re.compile(rf"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff{ATOMS}]")


def one_line(text: str) -> str:
    """A line break or a tab would end a cue, a cell or a paragraph."""
    return _SPACES.sub(" ", unicodedata.normalize("NFC", text)).strip()


def entry_fault(source: str, translation: str) -> str | None:
    if not source:
        return "has a translation but no source. Fill it in, or delete the entry."
    if not translation:
        return "has no translation. Fill it in, or delete the entry."
    for character in _NOT_TEXT.findall(translation):
        if character not in source:
            return f"has the character U+{ord(character):04X} in its translation, which is not text."
    return None


def checked_entries(name: str, entries: object) -> Iterator[tuple[str, str]]:
    if not isinstance(entries, Mapping):
        raise OptionError(
            f"{name} must be a dict from texts to their translations, not {reprlib.repr(entries)}. "
            f"For a file, use `await inkhorn.read_{name}(data)`."
        )
    if len(entries) > MOST_ENTRIES:
        raise OptionError(f"The {name} has {len(entries):,} entries, and the limit is {MOST_ENTRIES:,}.")
    for source, translation in entries.items():
        if not (isinstance(source, str) and isinstance(translation, str)):
            raise OptionError(
                f"Each entry of {name} must be a string with a string, not "
                f"{reprlib.repr(source)} with {reprlib.repr(translation)}."
            )
        entry = one_line(source), one_line(translation)
        if fault := entry_fault(*entry):
            raise OptionError(f"The {name}'s entry {reprlib.repr(entry[0] or entry[1])} {fault}")
        yield entry
