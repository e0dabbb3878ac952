"""Markdown. markdown-it says what is prose; the file itself is edited, not rendered again."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from inkhorn.documents.document import Omission, TextDocument, line_spans
from inkhorn.documents.formats.front_matter import front_matter, prose_fields
from inkhorn.documents.formats.markdown_escaping import spell_as_text
from inkhorn.documents.formats.markdown_inline import (
    InlineMarkup,
    find_inline_markup,
    html_has_prose,
    make_parser,
)
from inkhorn.documents.limits import (
    MAX_MARKDOWN_MARKERS,
    MAX_MARKDOWN_NESTING,
    MAX_MARKDOWN_PARAGRAPH,
    MAX_MISSING_CELLS,
    check_limit,
)
from inkhorn.documents.text.passage import LINE_END, Passage, PassageBuilder
from inkhorn.errors import DocumentError

_MARKERS = re.compile(r"^(?:[ \t]*+(?:>|(?:[-+*]|\d{1,9}+[.)])(?=\s)))++", re.MULTILINE)
# Extensions that CommonMark reads as text. Alerts, admonitions and tabs have a line to themselves;
# footnotes, abbreviations and definitions start one.
_BOX = r'\[![A-Za-z]+\][+-]?\s*|:::++ ?[\w-]*\s*|(?:!!!|\?\?\?\+?|===(?= "))(?: ?[\w-]+)?(?:[\w -]*"|\s*)'
_ENTRY = r"(?:\[\^[^\]\s]+\]|\*\[[^\]]+\])?: +"
_OWN_LINE = re.compile(rf"{_BOX}|\{{[%:][^{{}}]*\}}$")
_NEW_LINE = re.compile(rf"{_ENTRY}|\*\*[A-Z][\w -]{{0,40}}(?::\*\*|\*\*:)")  # or a field, as in "**Date:**"
_HAS_BODY = re.compile(r'(?:!!!|\?\?\?\+?) ?\w|=== "|(?P<note>\[\^[^\]\s]+\]: )')
_BODY_INDENT = 4
_LEAD = re.compile(rf"\[[ xX]\] +|{_ENTRY}|{_BOX}")
_TRAIL = re.compile(r" \{[#.:][^{}]*\}$")


class _Markdown(TextDocument):
    parse_inline: Callable[[str], list[InlineMarkup]]

    def spell(self, passage: Passage, original: Passage) -> str:
        return spell_as_text(passage, original, self.parse_inline)


class _Blocks(list[Token]):
    """The parser's output, which refuses to grow past the limits while it is being filled."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._missing_cells = self._cells_left = 0

    def append(self, token: Token) -> None:
        if token.level >= MAX_MARKDOWN_NESTING:
            raise DocumentError(
                f"The file nests lists or quotations more than {MAX_MARKDOWN_NESTING} levels deep."
            )
        if token.type == "td_open":
            # The parser fills each row up to the width of the header, so a few bytes can stand for millions.
            if self[-1].map:
                self._cells_left = self._lines[self[-1].map[0]].count("|") + 1
            self._cells_left -= 1
            self._missing_cells += self._cells_left < 0
            if self._missing_cells > MAX_MISSING_CELLS:
                raise DocumentError(
                    f"The file's tables lack over {MAX_MISSING_CELLS:,} cells, which is the limit. "
                    "Give each row as many cells as its header has."
                )
        super().append(token)


def read_markdown(source: str) -> TextDocument:
    lines = list(line_spans(source))
    text = LINE_END.sub("\n", source)
    leads = "".join(_MARKERS.findall(text))
    markers = text.count("|") + sum(map(leads.count, ">-+*.)"))
    check_limit(markers, MAX_MARKDOWN_MARKERS, "The file", "list markers, quotation markers and table bars")
    head = front_matter(text)
    text = "\n" * head.count("\n") + text[len(head) :]
    parser = make_parser()
    parser.block.ruler.before("reference", "indented_body", _indented_body)
    references: dict[str, object] = {}
    blocks = _Blocks(text.split("\n"))
    parser.block.parse(text, parser, references, blocks)

    omissions = [Omission(line, f"the front matter's {key}.") for line, key in prose_fields(head)]
    omissions += (
        Omission(token.map[0] + 1, "the text of an HTML block.")
        for token in blocks
        if token.type == "html_block" and token.map and html_has_prose(token.content)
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
        for first, last in pairwise([0, *_extension_breaks(rows), len(rows)]):
            block = _Block(source, rows[first:last], starts[first:last])
            found = find_inline_markup(parser, block.text, references)
            # Maths that is too long to be inline markup, or that goes on after a blank line, is no prose.
            if not block.text.startswith("$$") or (found and found[0].start == 0):
                passages.append(block.passage(line + first, found))
            omissions += (
                Omission(line + first + block.row_at(each.start), f"{each.kept_prose}.")
                for each in found
                if each.kept_prose
            )
    document = _Markdown(source, passages, omissions)
    document.parse_inline = lambda text: find_inline_markup(parser, text, references)
    return document


def _indented_body(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """What is indented under an admonition, a tab or a footnote is its text. CommonMark would see code."""
    start = state.bMarks[line] + state.tShift[line]
    found = _HAS_BODY.match(state.src, start, state.eMarks[line])
    if not found:
        return False
    state.push("body_open", "p", 1)
    if found["note"]:
        paragraph(state, line, end, silent)
    else:
        title = state.push("inline", "", 0)
        title.content, title.map = state.src[start : state.eMarks[line]], [line, line + 1]
        state.line = line + 1
    state.blkIndent += _BODY_INDENT
    state.md.block.tokenize(state, state.line, end)
    state.blkIndent -= _BODY_INDENT
    state.push("body_close", "p", -1)
    return True


def _extension_breaks(rows: Sequence[str]) -> Iterator[int]:
    """The rows into which no sentence runs on, although CommonMark sees one paragraph."""
    for index, (above, row) in enumerate(pairwise(rows), 1):
        if _OWN_LINE.match(above) or _OWN_LINE.match(row) or _NEW_LINE.match(row):
            yield index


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
        for start, end, kind, shown, _ in found:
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
        return builder.build(line, self._place(first), self._place(last))

    def row_at(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    def _place(self, offset: int) -> int:
        row = self.row_at(offset)
        return self._starts[row] + offset - self._offsets[row]
