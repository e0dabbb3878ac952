"""The stretches of a paragraph, and which changes of formatting between them enclose a range."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from inkhorn.documents.formats.xml.dialect import Role
from inkhorn.documents.formats.xml.parser import Attributes
from inkhorn.documents.formats.xml.tags import start_tag
from inkhorn.documents.text.passage import MarkKind

_DEEPEST = 4  # ranges within each other at a passage's edge
_END_TAG = re.compile(rb"</[^>]+>")
_END_TAG_AFTER_SPACE = re.compile(rb"\s*</[^>]+>")


@dataclass(slots=True, eq=False)
class FormattedRun:
    start: int
    head_end: int  # of its start tag and its properties
    properties: dict[str, Attributes]
    is_trimmed: bool


@dataclass(slots=True, eq=False)
class Text:
    """A stretch of a passage. Its kind says how it is read and written:

    prose:     translated.
    verbatim:  carried as one piece, as code is.
    suffix:    read and written as part of the text before it.
    piece:     markup in the place of a word. `words` is what it shows.
    character: markup that is read as a character within a word.
    markup:    not read at all.
    """

    words: str
    start: int  # of its element, or in mixed content of its characters
    end: int
    name: str  # of its element
    run: FormattedRun | None
    spans: tuple[int, ...]  # where those around it start
    between: set[Role]  # what stands between it and the text before
    kind: Literal["prose", "verbatim", "suffix", "piece", "character", "markup"] = "prose"
    # Where a piece stands. One that is "across runs" starts in its own run and may end in a later one.
    place: Literal["in text", "in run", "across runs", "between runs"] = "in text"
    is_seamless: bool = False  # it goes on from the text before, whatever stands between them
    mark: str = ""  # the markup before it, once its passage is built

    @property
    def properties(self) -> dict[str, Attributes]:
        return self.run.properties if self.run else {}


class OuterRange(NamedTuple):
    """Formatting that a passage starts or ends in. Its words may stand elsewhere in a translation."""

    edge: int  # where its first tag starts, or its last one ends
    plains: list[Text]  # the nearest text outside it, and outside each range around that one


def kinds_of_change(texts: Sequence[Text]) -> dict[Text, MarkKind]:
    """The kind of the mark before each text that has one."""
    kinds: dict[Text, MarkKind] = {}
    last, between = None, set[Role]()
    for text in texts:
        between |= text.between
        if text.kind != "suffix":
            kinds[text] = _kind_of_change(last, text, between)
            last, between = text, set()
    return kinds


def _kind_of_change(last: Text | None, text: Text, between: set[Role]) -> MarkKind:
    """From "open" to "close" may change places with another such stretch, so its tags must be balanced."""
    if last is None or text.is_seamless:
        return "loose"
    before, after = last.properties, text.properties
    if not between and (before is after or before == after):
        return "loose"
    if between - {"span"} or (last.spans and text.spans):
        return "edge"
    growth = len(text.spans) - len(last.spans) or len(after) - len(before)
    return "edge" if not growth else "open" if growth > 0 else "close"


def leading_range(xml: bytes, kinds: Mapping[Text, MarkKind], first: Text) -> OuterRange | None:
    texts = [*kinds]
    plains = _plains(first, (texts[count:] for count in _unpaired(kinds.items(), "close")))
    if not plains:
        return None
    heads = [start_tag(xml, start).span() for start in first.spans]
    heads += [(first.run.start, first.run.head_end)] if first.run else []
    starts = [*(start for start, _ in heads), first.start]
    # Anything else in there, such as a tab or another passage, must stay where it is.
    if any(xml[end:start].strip() for (_, end), start in zip(heads, starts[1:], strict=True)):
        return None
    return OuterRange(starts[0], plains)


def trailing_range(xml: bytes, kinds: Mapping[Text, MarkKind], last: Text) -> OuterRange | None:
    texts = [*reversed([*kinds])]
    counts = _unpaired(((text, kinds[text]) for text in texts[:-1]), "open")
    plains = _plains(last, (texts[count + 1 :] for count in counts))
    if not plains:
        return None
    edge = last.end
    for _ in range(len(last.spans) + (2 if last.run else 0)):
        if not (tag := (_END_TAG_AFTER_SPACE if last.run else _END_TAG).match(xml, edge)):
            return None
        edge = tag.end()
    return OuterRange(edge, plains)


def _unpaired(marks: Iterable[tuple[Text, MarkKind]], wanted: MarkKind) -> Iterator[int]:
    """How many marks come before each `wanted` one that has no partner, as long as they all can move."""
    depth = 0
    for count, (text, kind) in enumerate(marks):
        if kind == "edge" or text.is_seamless:
            break
        depth += -1 if kind == wanted else kind != "loose"
        if depth < 0:
            depth = 0
            yield count


def _plains(outermost: Text, outsides: Iterable[Sequence[Text]]) -> list[Text]:
    movable = takewhile(lambda outside: _can_move(outermost, outside), islice(outsides, _DEEPEST))
    return [outside[0] for outside in movable]


def _can_move(outermost: Text, outside: Sequence[Text]) -> bool:
    plain = outside[0]
    # A cell's first text may have no run of its own to copy.
    can_lend = plain.run.head_end > plain.run.start if plain.run else outermost.run is None
    is_in_text = plain.place == outermost.place == "in text"
    has_words = any(character.isalnum() for text in outside for character in text.words)
    return can_lend and is_in_text and has_words and not plain.spans
