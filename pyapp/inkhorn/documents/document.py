"""What every reader gives: the passages of a file, and a way to write others in their place."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from inkhorn.documents.blocks import TableCell, TextBlock, wrapped_block
from inkhorn.documents.limits import MAX_LINES, check_limit
from inkhorn.documents.text.passage import LINE_END, Passage
from inkhorn.documents.text.protection import ICU_MESSAGE
from inkhorn.errors import DocumentError

_BRACKETED = re.compile(r"(?<!\{)\{(?![%#])[^{}]{0,200}\}|<[A-Za-z][^<>=]{0,200}>")
_PHRASE = re.compile(r'\b[^\W\d_]++,? [^\W\d_]++,? [^\W\d_]|"[^\W\d_]++,? [^\W\d_]')


class Omission(NamedTuple):
    """Text that a reader sees but does not take as prose. Every task warns of it."""

    line: int
    reason: str  # follows "Kept untranslated: ", as in "embedded objects are not read."


class TextOnlyError(DocumentError):
    """The file cannot take the translation, but plain text can."""


class Edit(NamedTuple):
    """What is written in the place of a part of a text."""

    start: int
    end: int
    text: str


class Document(ABC):
    passages: Sequence[Passage]
    omissions: Sequence[Omission] = ()
    body_lines: Collection[int] = ()  # of paragraphs that are in no table, as far as the reader tells
    heading_indexes: Collection[int] = ()  # among the passages, as far as the reader tells
    flaws: Sequence[Omission] = ()  # what the latest `write` could not do well, each a whole sentence
    has_pages = False  # whether it is a PDF, whose pages can be shown
    is_dialogue = False  # whether a label such as "BILL:" names a speaker

    @abstractmethod
    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        """The file, with one of `passages` in the place of each of its own. They are in `language`."""

    def place(self, line: int) -> str:
        """What a person would look for, to find the passage or omission with this `line`."""
        return f"line {line}"

    def running_text(self) -> Iterator[TextBlock]:
        """What summaries and questions read: no alt texts or templates, but all that a table shows."""
        headings = set(self.heading_indexes)
        for index, passage in enumerate(self.passages):
            yield wrapped_block(passage, self.place, index in headings)

    def unread(self) -> Sequence[Omission]:
        """The omissions that `running_text` lacks too."""
        return self.omissions

    def prose(self) -> str:
        """The words alone, with a blank line between blocks."""
        return "\n\n".join(filter(None, (" ".join(each.text.split()) for each in self.running_text())))

    def check_language(self, language: str) -> None:  # noqa: B027 - most files take any language
        """Raise a DocumentError if the file cannot take a translation into `language`."""

    def objection(self, sentence: Passage) -> str | None:
        """Why a translated sentence cannot be written, if it cannot. The source is then kept."""
        return None

    def preview(self, piece: Passage) -> str:
        """How a part of a passage looks while the document fills in."""
        return piece.prose()

    def preview_gap(self, index: int) -> str:
        """What stands before the passage at `index` in a preview, or after the last one."""
        return "\n" if 0 < index < len(self.passages) else ""


def text_of(document: Document, passages: Sequence[Passage]) -> str:
    """The document's preview, with `passages` in the place of its own."""
    shown = (document.preview_gap(index) + document.preview(each) for index, each in enumerate(passages))
    return "".join(shown) + document.preview_gap(len(passages))


class AsText(Document):
    """Another document, whose translation is written as plain text."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.passages, self.omissions = document.passages, document.omissions
        self.is_dialogue, self.body_lines = document.is_dialogue, document.body_lines

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        return f"{text_of(self._document, passages).rstrip()}\n".encode()

    def place(self, line: int) -> str:
        return self._document.place(line)

    def preview(self, piece: Passage) -> str:
        return self._document.preview(piece)

    def preview_gap(self, index: int) -> str:
        return self._document.preview_gap(index)


class TextDocument(Document):
    def __init__(self, source: str, passages: Sequence[Passage], omissions: Iterable[Omission] = ()) -> None:
        self.source = source
        self.passages = passages
        self.omissions = sorted({*omissions, *hidden_wording(passages)})

    def running_text(self) -> Iterator[TextBlock]:
        """Passages that share a line are the cells of a row."""
        table = last_row = -2
        blocks = zip(super().running_text(), self.passages, strict=True)
        for line, group in groupby(blocks, key=lambda each: each[0].line):
            row = list(group)
            if len(row) == 1 or self.is_dialogue:
                yield from (block for block, _ in row)
                continue
            table, last_row = table if line - last_row <= 2 else line, line
            first = row[0][1].start
            start = max(first - 200, self.source.rfind("\n", max(0, first - 200), first), 0)
            column = 0
            for block, passage in row:
                column += self.source.count("|", start, passage.start) or 1  # an empty cell has only its bar
                start = passage.end
                yield block._replace(cell=TableCell(table, line, column))

    def spell(self, passage: Passage, original: Passage) -> str:
        return passage.markup()

    def edits(self, passages: Sequence[Passage], language: str | None) -> list[Edit]:
        """One for each passage that changed. A format adds what follows from those, such as its language."""
        pairs = zip(self.passages, passages, strict=True)
        return [Edit(old.start, old.end, self.spell(new, old)) for old, new in pairs if new.text != old.text]

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        return apply_edits(self.source, self.edits(passages, language)).encode()


def hidden_wording(passages: Sequence[Passage]) -> Iterator[Omission]:
    """Placeholders and tags are hidden from the model, and so is prose that looks like one."""
    for passage in passages:
        if "{" not in passage.prose() and "<" not in passage.text:
            continue
        if re.search(ICU_MESSAGE, passage.prose()):
            yield Omission(passage.line, "the wording inside a {…, plural, …} or {…, select, …} message.")
        elif any(map(_PHRASE.search, _BRACKETED.findall(passage.text))):
            yield Omission(passage.line, "the words inside {…} or <…>.")


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """All else is copied, so what a reader does not know survives. An edit inside another is left out."""
    pieces: list[str] = []
    position = 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        if start >= position:
            pieces += source[position:start], text
            position = end
    return "".join(pieces) + source[position:]


def line_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends, without its line end."""
    check_limit(text.count("\n") + text.count("\r") - text.count("\r\n"), MAX_LINES, "The text", "lines")
    start = 0
    for found in LINE_END.finditer(text):
        yield start, found.start()
        start = found.end()
    yield start, len(text)


def line_finder(text: str, first_line: int = 1) -> Callable[[int], int]:
    """A function from an offset to the number of its line."""
    starts = [start for start, _ in line_spans(text)]
    return lambda offset: first_line - 1 + bisect_right(starts, offset)
