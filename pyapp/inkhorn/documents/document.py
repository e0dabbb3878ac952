"""What every reader gives: the passages of a file, and a way to write others in their place."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import AnyStr, NamedTuple

from inkhorn.documents.limits import MAX_LINES, check_limit
from inkhorn.documents.text.passage import LINE_END, Passage
from inkhorn.documents.text.protection import ICU_MESSAGE


class Omission(NamedTuple):
    """Text that a reader sees but does not take as prose. Every task warns of it."""

    line: int
    reason: str  # follows "Kept untranslated: ", as in "embedded objects are not read."


class Document(ABC):
    passages: Sequence[Passage]
    omissions: Sequence[Omission] = ()
    is_dialogue = False  # whether a label such as "BILL:" names a speaker

    @abstractmethod
    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        """The file, with one of `passages` in the place of each of its own. They are in `language`."""

    def prose(self) -> str:
        """The words alone, with a blank line between passages."""
        return "\n\n".join(filter(None, (" ".join(each.prose().split()) for each in self.passages)))

    def place(self, line: int) -> str:
        """What a person would look for, to find the passage or omission with this `line`."""
        return f"line {line}"

    def preview(self, piece: Passage) -> str:
        """How a part of a passage looks while the document fills in."""
        return piece.prose()

    def preview_gap(self, index: int) -> str:
        """What stands before the passage at `index` in a preview, or after the last one."""
        return "\n" if 0 < index < len(self.passages) else ""


class TextDocument(Document):
    def __init__(self, source: str, passages: Sequence[Passage], omissions: Iterable[Omission] = ()) -> None:
        self.source = source
        self.passages = passages
        self.omissions = sorted({*omissions, *_icu_omissions(source, passages)})

    def spell(self, passage: Passage, original: Passage) -> str:
        return passage.markup()

    def write_text(self, passages: Sequence[Passage]) -> str:
        return splice(self.source, zip(self.passages, passages, strict=True), self.spell)

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        return self.write_text(passages).encode()


def _icu_omissions(source: str, passages: Sequence[Passage]) -> Iterator[Omission]:
    if "plural" in source or "select" in source:
        for passage in passages:
            if re.search(ICU_MESSAGE, passage.prose()):
                yield Omission(passage.line, "the wording inside a {…, plural, …} or {…, select, …} message.")


def splice(
    source: AnyStr, pairs: Iterable[tuple[Passage, Passage]], spell: Callable[[Passage, Passage], AnyStr]
) -> AnyStr:
    """Replace the passages that changed. All else is copied, so what a reader does not know survives."""
    pieces: list[AnyStr] = []
    position = 0
    for original, passage in pairs:
        if passage.text != original.text:
            pieces += source[position : original.start], spell(passage, original)
            position = original.end
    pieces.append(source[position:])
    return source[:0].join(pieces)


def line_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends, without its line end."""
    check_limit(text.count("\n") + text.count("\r") - text.count("\r\n"), MAX_LINES, "The text", "lines")
    start = 0
    for found in LINE_END.finditer(text):
        yield start, found.start()
        start = found.end()
    yield start, len(text)
