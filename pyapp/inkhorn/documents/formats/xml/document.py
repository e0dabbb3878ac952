"""A ZIP archive of XML files, of which only those with changed text or language are written anew."""

import re
from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from inkhorn.documents.blocks import TextBlock, on_one_line
from inkhorn.documents.document import Document, hidden_wording
from inkhorn.documents.formats.archive import Archive
from inkhorn.documents.formats.xml.part import XmlPart
from inkhorn.documents.formats.xml.places import Places
from inkhorn.documents.formats.xml.tags import ByteEdit
from inkhorn.documents.text.passage import Mark, Passage
from inkhorn.documents.text.segmenting import join_pieces

Translations = Mapping[str, Sequence[Passage]]  # by file, one for each of its passages


class XmlDocument(Document):
    separator: re.Pattern[str] | None = None  # characters within a text that end a passage

    def __init__(self, archive: Archive, parts: Mapping[str, XmlPart], places: Places) -> None:
        self.archive, self.parts, self._places = archive, parts, places
        # Each of a file's passages, cut into text and separators in turn.
        self._pieces = {name: list(map(self._cut, part.passages)) for name, part in parts.items()}
        slots = [
            (pieces[index], name, number, index)
            for name, own in self._pieces.items()
            for number, pieces in enumerate(own)
            for index in range(0, len(pieces), 2)
        ]
        self._slots = sorted(slots, key=lambda slot: slot[0].line)
        self.passages = [passage for passage, *_ in self._slots]
        self.body_lines = places.body_lines
        for line, reason in hidden_wording(self.passages):
            places.omit(line, reason.removesuffix("."))
        self.omissions = places.omissions()

    def rewrite(self, translations: Translations) -> dict[str, bytes]:
        """The files that change."""
        edits = self.edits(translations)
        written = (
            (name, self.parts[name].write(own, edits.get(name, ()))) for name, own in translations.items()
        )
        return {name: xml for name, xml in written if xml}

    def edits(self, translations: Translations) -> Mapping[str, Iterable[ByteEdit]]:
        """What must change around the passages, by file."""
        return {}

    @abstractmethod
    def declare(self, changed: dict[str, bytes], language: str) -> None:
        """Make the files name their language, and add others that do."""

    def place(self, line: int) -> str:
        return self._places.name(line)

    def running_text(self) -> Iterator[TextBlock]:
        for each, name, *_ in self._slots:
            if each.start not in self.parts[name].asides:
                cell = self._places.cells.get(each.line)
                yield TextBlock(on_one_line(each.prose()), self.place(each.line), each.line, cell=cell)

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        pieces = {name: list(map(list, own)) for name, own in self._pieces.items()}
        for (_, name, number, index), passage in zip(self._slots, passages, strict=True):
            pieces[name][number][index] = passage
        changed = self.rewrite(
            {
                name: [join_pieces(each) if each[1:] else each[0] for each in own]
                for name, own in pieces.items()
            }
        )
        if changed and language:
            self.declare(changed, language)
        return self.archive.write(changed)

    def _cut(self, passage: Passage) -> list[Passage]:
        text = passage.text
        if not (self.separator and self.separator.search(text)):
            return [passage]
        edges = [0, *(edge for found in self.separator.finditer(text) for edge in found.span()), len(text)]
        marks: list[list[Mark]] = [[] for _ in edges[1:]]
        for mark in passage.marks:
            index = min(bisect_right(edges, mark.offset), len(marks)) - 1
            marks[index].append(mark._replace(offset=mark.offset - edges[index]))
        return [
            Passage(text[start:end], tuple(own), passage.atoms, passage.line, passage.start)
            for (start, end), own in zip(pairwise(edges), marks, strict=True)
        ]
