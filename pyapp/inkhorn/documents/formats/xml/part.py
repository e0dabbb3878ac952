"""One XML file's passages, and the file with others in their place.

The XML between two texts of a paragraph is a mark, and comes back byte for byte. So styles, links, pictures
and namespace prefixes stay as they were, which a tree that is written out again does not promise.
"""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from inkhorn.documents import limits
from inkhorn.documents.formats.xml.parser import well_formed
from inkhorn.documents.formats.xml.tags import ByteEdit, edited, start_tag
from inkhorn.documents.formats.xml.texts import (
    FormattedRun,
    Text,
    kinds_of_change,
    leading_range,
    trailing_range,
)
from inkhorn.documents.limits import check_limit
from inkhorn.documents.text.passage import Passage, PassageBuilder

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ATTRIBUTE_ESCAPES = str.maketrans({'"': "&quot;", "'": "&apos;", "\t": "&#9;"})
_KEEP_SPACES = ' xml:space="preserve"'

# Markup is filled in only when it is written, by codes that XML cannot hold. A mark may contain passages of
# its own, such as a text box's. And a piece must close and reopen whichever run it ends up in.
_LEAVE_TEXT, _ENTER_TEXT, _LEAVE_RUN, _ENTER_RUN = "\1\2\3\4"
_CODE = re.compile(r"[\x01-\x04]|\x05(?P<start>\d+):(?P<end>\d+);|\x06(?P<run>\d+);")


def _copy(start: int, end: int) -> str:
    return f"\5{start}:{end};" if start < end else ""


class _RunTags(NamedTuple):
    leave_text: str
    enter_text: str
    leave_run: str
    enter_run: str


@dataclass
class XmlPart:
    xml: bytes
    passages: list[Passage] = field(default_factory=list)
    asides: set[int] = field(default_factory=set)  # where the passages start that are not running text
    repeated_bytes: int = 0  # at most, when runs are reopened
    spell: Callable[[str, Passage], str] | None = None  # escaped words of a passage, in the format's own way
    _attributes: set[int] = field(default_factory=set)
    _characters: dict[int, dict[str, str]] = field(default_factory=dict)  # their markup, by passage
    _runs: list[FormattedRun] = field(default_factory=list)

    def add_attribute(self, words: str, line: int, start: int, end: int) -> None:
        builder = PassageBuilder()
        builder.text(words)
        self.passages.append(builder.build(line, start, end))
        self.asides.add(start)
        self._attributes.add(start)

    def add_passage(self, texts: list[Text], line: int, *, is_aside: bool) -> None:
        texts = _readable(texts)
        if not texts:
            return
        pieces = [text for text in texts if text.place != "in text"]
        builder, pending, kinds = PassageBuilder(), "", kinds_of_change(texts)
        start = end = texts[0].start
        if lead := leading_range(self.xml, kinds, texts[0]):
            start = end = lead.edge
            for depth, plain in enumerate(reversed(lead.plains)):
                enter, leave = self._empty_run(plain)
                builder.mark("open" if depth else "loose", pending + enter)
                pending = leave
            kinds[texts[0]] = "open"
        for text in texts:
            opening, closing = self._tags(text, names_run=bool(pieces))
            pending += _copy(end, text.start) + opening
            if text in kinds:
                text.mark = pending
                builder.mark(kinds[text], pending)
                pending = ""
            if text.kind == "verbatim":
                builder.atom(html.escape(text.words, quote=False), text.words)
            elif text.kind == "piece":
                builder.atom(_piece_markup(text), text.words)
            else:
                builder.text(text.words)
            if text.kind == "character":
                self._characters.setdefault(start, {})[text.words] = _piece_markup(text)
            pending, end = pending + closing, text.end
        if pending:
            builder.mark("edge", pending)
        elif trail := trailing_range(self.xml, kinds, texts[-1]):
            pending = _copy(end, trail.edge)
            for plain in trail.plains:
                enter, leave = self._empty_run(plain)
                builder.mark("close", pending + enter)
                pending = leave
            builder.mark("loose", pending)
            end = trail.edge
        self.passages.append(builder.build(line, start, end))
        if is_aside:
            self.asides.add(start)
        if pieces:
            sizes = [text.run.head_end - text.run.start for text in texts if text.run]
            sizes += (text.end - text.start for text in pieces if text.kind == "character")
            self.repeated_bytes += len(pieces) * max(sizes, default=0)
            check_limit(self.repeated_bytes, limits.MAX_XML_BYTES, "The document", "bytes of formatting")

    def _empty_run(self, like: Text) -> tuple[str, str]:
        """What opens and closes a run for the words that a translation may put outside a range."""
        if like.run is None:
            return "", ""
        return self._name(like.run) + _ENTER_RUN + _ENTER_TEXT, _LEAVE_TEXT + _LEAVE_RUN

    def _name(self, run: FormattedRun) -> str:
        self._runs.append(run)
        return f"\6{len(self._runs) - 1};"

    def _tags(self, text: Text, *, names_run: bool) -> tuple[str, str]:
        """What opens a text, and what closes it if the file does not. A piece gets a text to stand in."""
        if text.run is None:
            return "", ""
        run = self._name(text.run) if names_run else ""
        if text.place == "between runs":
            return run + _ENTER_RUN + _ENTER_TEXT, _LEAVE_TEXT + _LEAVE_RUN
        if text.place != "in text":
            return run + _ENTER_TEXT, _LEAVE_TEXT
        tag = start_tag(self.xml, text.start)[0].decode()
        # A translation may leave a space at either end of any run.
        must_keep = text.run.is_trimmed and "xml:space" not in tag
        return run + (f"{tag[:-1]}{_KEEP_SPACES}>" if must_keep else tag), ""

    def changes(self, passages: Iterable[Passage]) -> list[tuple[Passage, Passage]]:
        """Each of its own that differs from its translation, with that."""
        return [pair for pair in zip(self.passages, passages, strict=True) if pair[0].text != pair[1].text]

    def write(self, passages: Iterable[Passage], edits: Iterable[ByteEdit] = ()) -> bytes | None:
        """None if nothing changes. `passages` stand for its own, in the file's order. `edits` are of tags."""
        changes = self.changes(passages)
        starts = [original.start for original, _ in changes]
        edits = sorted(edits)

        def copy(start: int, end: int) -> str:
            within = edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))]
            return edited(self.xml, within, start, end).decode()

        def splice(start: int, end: int, first: int) -> str:
            pieces: list[str] = []
            while (index := bisect_left(starts, start, first)) < len(starts) and starts[index] < end:
                pieces += copy(start, starts[index]), spell(index)
                start = changes[index][0].end
            return "".join(pieces) + copy(start, end)

        def spell(index: int) -> str:
            original, passage = changes[index]
            tags: list[_RunTags] = []

            def fill(code: re.Match[str]) -> str:
                if code["run"]:
                    tags[:] = [self._run_tags(self._runs[int(code["run"])])]
                    return ""
                if code["start"]:
                    return splice(int(code["start"]), int(code["end"]), index + 1)
                return tags[0][ord(code[0]) - ord(_LEAVE_TEXT)]

            markup = passage.markup(lambda text: self._escape(text, original))
            return _CODE.sub(fill, markup.replace(_ENTER_RUN + _ENTER_TEXT + _LEAVE_TEXT + _LEAVE_RUN, ""))

        return well_formed(splice(0, len(self.xml), 0).encode()) if changes or edits else None

    def _run_tags(self, run: FormattedRun) -> _RunTags:
        prefix = (start_tag(self.xml, run.start)[1] or b"").decode()
        head = self.xml[run.start : run.head_end].decode()
        return _RunTags(f"</{prefix}t>", f"<{prefix}t{_KEEP_SPACES * run.is_trimmed}>", f"</{prefix}r>", head)

    def _escape(self, text: str, original: Passage) -> str:
        text = html.escape(_NOT_IN_XML.sub("", text), quote=False).replace("\r", "&#13;")
        if original.start in self._attributes:
            return text.translate(_ATTRIBUTE_ESCAPES)
        for character, markup in self._characters.get(original.start, {}).items():
            text = text.replace(character, markup)
        return self.spell(text, original) if self.spell else text


def _readable(texts: list[Text]) -> list[Text]:
    """Without what is only markup. A piece between runs borrows the look of a neighbour."""
    for one, other in pairwise(texts):
        can_lend = one.kind == "prose" or one.place == "between runs"
        if other.place == "between runs" and can_lend and not other.between:
            other.run = one.run
    runs = [text.run for text in texts if text.kind == "prose"]
    nearest = runs[-1] if runs else None
    for text in reversed(texts):
        if text.kind == "prose":
            nearest = text.run
        elif text.place == "between runs":
            text.run = text.run or nearest
            text.kind = text.kind if text.run else "markup"
    for one, other in pairwise(texts):
        if one.kind == "markup":
            other.between.add("other")
    return [text for text in texts if text.kind != "markup"]


def _piece_markup(text: Text) -> str:
    markup = _copy(text.start, text.end)
    if text.run is None:
        return markup
    if text.place == "across runs":
        markup = _copy(text.run.start, text.run.head_end) + markup + _LEAVE_RUN
    if text.place != "in run":
        markup = _LEAVE_RUN + markup + _ENTER_RUN
    return _LEAVE_TEXT + markup + _ENTER_TEXT
