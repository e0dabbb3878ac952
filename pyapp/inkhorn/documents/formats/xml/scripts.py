"""Subscripts and superscripts, which must come through a translation with only themselves shifted."""

import re
from collections.abc import Callable

from inkhorn.documents.formats.xml.texts import Text

SCRIPT = re.compile(r"\S{1,20}")
ORDINAL = re.compile(r"st|nd|rd|th")
# A raised number after a word or a punctuation mark refers to a note. After a unit or a digit it is a power.
BEFORE_NOTE = re.compile(r"(?:[^\W\d]{3}|[.,;:!?]|\S[\"”])$")


def classify_scripts(texts: list[Text], rise: Callable[[Text], int]) -> None:
    """`rise` is above 0 for a raised text, and below for a lowered one."""
    tail = ""
    for text in texts:
        shift = rise(text) if tail and text.kind == "prose" and SCRIPT.fullmatch(text.words) else 0
        if not shift:
            tail = (tail + text.words)[-3:]
        elif ORDINAL.fullmatch(text.words) and tail[-1].isdigit():
            text.kind, tail = "suffix", ""
        else:
            text.kind = "markup" if shift > 0 and BEFORE_NOTE.search(tail) else "verbatim"
