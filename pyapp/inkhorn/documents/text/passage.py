"""A run of prose, with its markup held apart so that a model sees only words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from inkhorn.errors import DocumentError

# Markup that takes the place of a word, such as inline code, is one private-use character in the prose.
_FIRST_ATOM, _LAST_ATOM = 0xF0000, 0x10FFFF
ATOMS = f"{chr(_FIRST_ATOM)}-{chr(_LAST_ATOM)}"
_ATOM = re.compile(f"([{ATOMS}])")
_NOT_TEXT = re.compile(rf"([{ATOMS}]|\x1b\[[\d;]{{0,30}}m)")  # with the colour codes of a terminal
LINE_END = re.compile(r"\r\n?|\n")

# open, close: stands before a word, or after one.
# edge:        either, by where it stands in the source.
# wrap:        a line break in place of a space, which a short translation can do without.
# cut:         also in place of a space, but it must stay, with text on both sides.
# loose:       changes nothing that a reader sees, so it may go anywhere.
MarkKind = Literal["open", "close", "edge", "wrap", "cut", "loose"]


class Mark(NamedTuple):
    offset: int
    kind: MarkKind
    markup: str

    @property
    def is_break(self) -> bool:
        return self.kind in ("wrap", "cut")


def pair_marks(marks: Sequence[Mark]) -> dict[int, int]:
    """The index of each closing mark by that of its opening one, if all marks between them pair up too."""
    closers: dict[int, int] = {}
    opened: list[int] = []
    for index, mark in enumerate(marks):
        if mark.kind == "open" or (mark.kind == "edge" and re.match(r"<[A-Za-z][^<>]*(?<!/)>$", mark.markup)):
            opened.append(index)
        elif mark.kind == "close" and opened and _tag_name(marks[opened[-1]]) == _tag_name(mark):
            closers[opened.pop()] = index
        elif mark.kind not in ("wrap", "loose"):
            opened.clear()
    return closers


def _tag_name(mark: Mark) -> str:
    found = re.match(r"</?(\w+)", mark.markup)
    return found[1].lower() if found else ""


class Atom(NamedTuple):
    markup: str
    shown: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, a heading, a table cell, or the subtitles that share a sentence."""

    text: str
    marks: tuple[Mark, ...] = ()
    atoms: tuple[Atom, ...] = ()
    line: int = 1
    start: int = 0  # what it takes up in the file
    end: int = 0
    is_unfinished: bool = False  # of a translation in which a sentence is still the source's

    def prose(self) -> str:
        return _ATOM.sub(lambda found: self._atom(found[0]).shown, self.text)

    def markup(self, escape: Callable[[str], str] = str) -> str:
        """The passage as its file spells it. `escape` keeps prose from being read as markup."""

        def spell(text: str) -> str:
            parts = enumerate(_ATOM.split(text))
            return "".join(self._atom(part).markup if index % 2 else escape(part) for index, part in parts)

        pieces: list[str] = []
        position = 0
        for mark in self.marks:
            pieces += spell(self.text[position : mark.offset]), mark.markup
            position = max(position, mark.offset + mark.is_break)
        return "".join(pieces) + spell(self.text[position:])

    def _atom(self, character: str) -> Atom:
        index = ord(character) - _FIRST_ATOM
        return self.atoms[index] if index < len(self.atoms) else Atom(character, character)


class PassageBuilder:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._marks: list[Mark] = []
        self._atoms: list[Atom] = []

    def text(self, text: str) -> None:
        for index, part in enumerate(_NOT_TEXT.split(text)):
            if index % 2 == 0:
                self._append(part)
            elif len(part) == 1:
                self.atom(part, part)
            else:
                self.mark("edge", part)

    def atom(self, markup: str, shown: str) -> None:
        code = _FIRST_ATOM + len(self._atoms)
        if code > _LAST_ATOM:
            raise DocumentError(
                f"One paragraph has over {len(self._atoms):,} pieces of code or symbols. Split it."
            )
        self._atoms.append(Atom(markup, shown))
        self._append(chr(code))

    def mark(self, kind: MarkKind, markup: str) -> None:
        self._marks.append(Mark(self._length, kind, markup))
        if self._marks[-1].is_break:
            self._append(" ")

    def build(self, line: int, start: int, end: int) -> Passage:
        return Passage("".join(self._pieces), tuple(self._marks), tuple(self._atoms), line, start, end)

    def _append(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)
