"""Plain text. A sentence that runs over a line break is one sentence; lists and headings keep their lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from inkhorn.documents.document import TextDocument, line_spans
from inkhorn.documents.limits import MAX_CHARACTERS, check_limit
from inkhorn.documents.text.passage import LINE_END, Passage, PassageBuilder
from inkhorn.documents.text.protection import ICU_MESSAGE, protected_spans
from inkhorn.documents.text.sentences import ends_sentence, has_sentence_end

_MARGIN = re.compile(
    r"\s*(?P<quote>(?:>\s*)*)"
    r"(?P<bullet>(?:[-*+•◦▪‣·–—]|#{1,6}|\(?(?:\d{1,3}(?:\.\d{1,3}){0,5}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})[.)]"
    r"|\d{1,3}(?:\.\d{1,3}){1,5}(?=\s+(?!Uhr\b)[A-Z]))\s+(?:\[[ xX]\]\s+)?)?"
)
_COLUMN = re.compile(r"\S+(?:[ \xa0]{1,3}(?!\|\s)\S+)*")
_FIELD = re.compile(r"[A-Z][\w-]*(?: [\w-]+)?: ")
_SMALL_IN_TITLES = re.compile("an?|the|and|or|of|in|on|at|to|for|by|with|from")
# A bare row of tildes is no fence here: in plain text it divides scenes, or underlines a heading.
_FENCE = re.compile(r"(`{3,}+)[^`]*+|(~{3,}+)[a-z][\w+#-]*+\s*+")
_EMPHASIS = re.compile(r"(?<![^\s(\"“])(\*{1,3}|_)([^\W_][^*_]{0,200})(?<=\S)\1(?![\w*])")
_NARROWEST_WRAP = 30
_USUAL_WRAP = 55
_WIDEST_WRAP = 135
_NEARBY_LINES = 6


class _Line(NamedTuple):
    number: int
    start: int
    text: str  # without its margin
    width: int  # with it
    quote_depth: int
    is_item: bool


class PlainDocument(TextDocument):
    """Its preview is the output itself."""

    def preview(self, piece: Passage) -> str:
        return piece.markup()

    def preview_gap(self, index: int) -> str:
        start = self.passages[index - 1].end if index else 0
        return self.source[start : self.passages[index].start if index < len(self.passages) else None]


def read_plain(text: str) -> PlainDocument:
    check_limit(len(text), MAX_CHARACTERS, "The text", "characters")
    passages: list[Passage] = []
    # The line breaks and indents inside an ICU message say nothing about the layout.
    layout = re.sub(ICU_MESSAGE, lambda found: "x" * len(found[0]), text) if "{" in text else text
    for has_words, lines in groupby(_lines(text, layout), key=lambda line: any(map(str.isalnum, line.text))):
        if has_words:
            for paragraph in _paragraphs(list(lines)):
                passages += _passages(text, layout, paragraph)
    return PlainDocument(text, passages)


def _lines(text: str, layout: str) -> Iterator[_Line]:
    spans = list(line_spans(layout))
    code = set(_code_lines(layout, spans))
    number = 1
    for index, (start, end) in enumerate(spans):
        margin = _MARGIN.match(layout, start, end)
        assert margin is not None
        body = "" if index in code else layout[margin.end() : end].rstrip()
        width = margin.end() - start + len(body)
        yield _Line(number, margin.end(), body, width, margin["quote"].count(">"), bool(margin["bullet"]))
        number += 1 + len(LINE_END.findall(text, start, end))


def _code_lines(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[int]:
    """The lines of fenced code. A fence that nothing closes is only text."""
    fence, first = "", 0
    for index, (start, end) in enumerate(spans):
        if not fence:
            if found := _FENCE.fullmatch(text, start, end):
                fence, first = found[1] or found[2], index
        elif text.startswith(fence, start) and not text[start:end].lstrip(fence[0]).strip():
            yield from range(first, index + 1)
            fence = ""


def _paragraphs(block: Sequence[_Line]) -> Iterator[Sequence[_Line]]:
    """Split lines that have no blank line between them wherever the writer, not the margin, ended one."""
    ends = []
    sentence_ends_below = False
    for index in reversed(range(len(block) - 1)):
        line, below = block[index], block[index + 1]
        nearby = block[max(0, index - _NEARBY_LINES) : index + _NEARBY_LINES]
        margin = max((each.width for each in nearby if each.width <= _WIDEST_WRAP), default=_WIDEST_WRAP)
        sentence_ends_below = sentence_ends_below or has_sentence_end(below.text) or below.text.endswith(":")
        if not _runs_on(line, below, margin, sentence_ends_below):
            ends.append(index + 1)
            sentence_ends_below = False
    ends.reverse()
    for start, end in zip([0, *ends], [*ends, len(block)], strict=True):
        yield block[start:end]


def _runs_on(line: _Line, below: _Line, margin: int, sentence_ends_below: bool) -> bool:
    if below.is_item or below.quote_depth != line.quote_depth:
        return False
    if not (_COLUMN.fullmatch(line.text) and _COLUMN.fullmatch(below.text)):
        return False
    next_word = below.text.split(maxsplit=1)[0]
    # People who wrap by hand, and proportional fonts, leave a ragged margin.
    is_full = margin >= _NARROWEST_WRAP and line.width + 1 + len(next_word) > 0.88 * margin
    if next_word.lstrip("(\"'“‘")[:1].islower() and not ends_sentence(line.text):
        if is_full and margin >= _USUAL_WRAP:
            return True
        return sentence_ends_below and len(line.text.split()) > 1 and not line.text.endswith(":")
    if not is_full or not sentence_ends_below or line.width > _WIDEST_WRAP or _FIELD.match(below.text):
        return False
    return not _is_heading(line.text) or (line.text.isupper() and below.text.isupper())


def _is_heading(text: str) -> bool:
    return text[-1] not in ",." and all(
        _SMALL_IN_TITLES.fullmatch(word) for word in text.split() if word.islower()
    )


def _passages(text: str, layout: str, lines: Sequence[_Line]) -> Iterator[Passage]:
    first = lines[0]
    if len(lines) == 1:
        for column in _COLUMN.finditer(layout, first.start, first.start + len(first.text)):
            builder = PassageBuilder()
            _add_text(builder, text[column.start() : column.end()])
            yield builder.build(first.number, *column.span())
        return
    builder = PassageBuilder()
    end = first.start
    for line in lines:
        if line is not first:
            builder.mark("wrap", text[end : line.start])
        end = line.start + len(line.text)
        _add_text(builder, text[line.start : end])
    yield builder.build(first.number, first.start, end)


def _add_text(builder: PassageBuilder, text: str) -> None:
    """People stress *words* with marks, which a model would drop or leave unpaired."""
    spans = list(_EMPHASIS.finditer(text))
    hidden = {offset for span in protected_spans(text) for offset in range(*span)} if spans else set()
    position = 0
    for found in spans:
        if hidden.isdisjoint((found.start(), found.end() - 1)):
            builder.text(text[position : found.start()])
            builder.mark("open", found[1])
            builder.text(found[2])
            builder.mark("close", found[1])
            position = found.end()
    builder.text(text[position:])
