"""Markdown. markdown-it says what is prose; the file itself is edited, not rendered again."""

import re
from bisect import bisect_right
from collections.abc import Container, Sequence
from itertools import accumulate, pairwise

from inkhorn.documents.document import TextDocument, line_spans
from inkhorn.documents.limits import MAX_MARKDOWN_NESTING, MAX_MARKDOWN_PARAGRAPH, check_limit
from inkhorn.documents.markdown_inline import InlineMarkup, find_inline_markup, make_parser
from inkhorn.documents.passage import LINE_END, Mark, Passage, PassageBuilder
from inkhorn.errors import DocumentError

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=\S)(?:.*\n)*?(?:\1|\.\.\.)[ \t]*$", re.MULTILINE)
# Extensions that CommonMark reads as text: task boxes, footnotes, alerts, admonitions, heading ids, maths.
_LEAD = re.compile(r"\[[ xX]\] +|\[\^[^\]\s]+\]: +|\[![A-Za-z]+\]\s*|(?::::+|!!!) ?[\w-]*\s*")
_TRAIL = re.compile(r"(?: \{[#.:][^{}]*\}|\n:::+)$")
_SPECIAL = "\\`*_[]<>|~&#$"
_BLOCK_START = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=[-+*#=]+(?:\s|$)|>)")


class _Markdown(TextDocument):
    def spell(self, passage: Passage, original: Passage) -> str:
        # A special character of the source was harmless there, and may be part of a URL or a placeholder.
        new = {ord(character): "\\" + character for character in _SPECIAL if character not in original.text}
        return _escape_line_starts(passage, new).markup(lambda text: text.translate(new))


def _escape_line_starts(passage: Passage, escaped: Container[int]) -> Passage:
    """A translation may put "1." or a dash at the start of a line, where it would begin a list."""
    marks = list(passage.marks)
    taken = {mark.offset for mark in marks if not mark.is_break}
    for start in (0, *(mark.offset + 1 for mark in passage.marks if mark.is_break)):
        found = _BLOCK_START.match(passage.text, start)
        if found and start not in taken and ord(passage.text[found.end()]) not in escaped:
            marks.append(Mark(found.end(), "loose", "\\"))
    return Passage(passage.text, tuple(sorted(marks, key=lambda mark: mark.offset)), passage.atoms)


def read_markdown(source: str) -> TextDocument:
    lines = list(line_spans(source))
    text = LINE_END.sub("\n", source)
    if front_matter := _FRONT_MATTER.match(text):
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    parser = make_parser()
    references: dict[str, object] = {}
    blocks = parser.parse(text, references)
    if any(token.level >= MAX_MARKDOWN_NESTING for token in blocks):
        raise DocumentError(
            f"The file nests lists or quotations more than {MAX_MARKDOWN_NESTING} levels deep."
        )

    passages = []
    cursor = 0
    for parent, token in pairwise(blocks):
        if token.type != "inline" or not token.content or not token.map:
            continue
        line = token.map[0] + 1
        check_limit(len(token.content), MAX_MARKDOWN_PARAGRAPH, f"The paragraph on line {line}", "characters")
        content = token.content.replace("|", "\\|") if parent.tag in ("td", "th") else token.content
        rows = [row.strip(" \t") for row in content.split("\n")]
        # Block markers stand before a paragraph's text, but a table's other cells stand after a cell's.
        find = source.rfind if parent.tag == "p" else source.find
        starts = []
        for row, (start, end) in zip(rows, lines[line - 1 : line - 1 + len(rows)], strict=True):
            starts.append(find(row, max(start, cursor), end))
            if starts[-1] < 0:
                raise DocumentError(f"The Markdown on line {line} cannot be read. Simplify that line.")
            cursor = starts[-1] + len(row)
        block = _Block(source, rows, starts)
        if not block.text.startswith("$$"):
            passages.append(block.passage(line, find_inline_markup(parser, block.text, references)))
    return _Markdown(source, passages)


class _Block:
    """The text of a paragraph, heading or cell, and where each of its rows stands in the file."""

    def __init__(self, source: str, rows: Sequence[str], starts: Sequence[int]) -> None:
        self.text = "\n".join(rows)
        self._source = source
        self._starts = starts
        self._offsets = list(accumulate((len(row) + 1 for row in rows), initial=0))

    def passage(self, line: int, found: Sequence[InlineMarkup]) -> Passage:
        lead, trail = _LEAD.match(self.text), _TRAIL.search(self.text)
        is_link = bool(found) and found[0].start == 0 and found[0].kind == "open"
        first = position = lead.end() if lead and not is_link else 0
        last = max(first, trail.start()) if trail else len(self.text)
        builder = PassageBuilder()
        for start, end, kind, shown in found:
            if start < first or end > last:
                continue
            builder.text(self.text[position:start])
            markup = self._source[self._place(start) : self._place(end)]
            if kind == "close" and shown:
                builder.mark(kind, f"][{shown}]")
            elif kind == "text":
                builder.text(shown)
            elif kind == "atom":
                builder.atom(markup, shown)
            else:
                is_hard_break = kind == "wrap" and markup.startswith(("  ", "\\"))
                builder.mark("cut" if is_hard_break else kind, markup)
            position = end
        builder.text(self.text[position:last])
        return builder.build(line + self.text.count("\n", 0, first), self._place(first), self._place(last))

    def _place(self, offset: int) -> int:
        row = bisect_right(self._offsets, offset) - 1
        return self._starts[row] + offset - self._offsets[row]
