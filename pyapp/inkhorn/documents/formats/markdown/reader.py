"""Markdown. markdown-it says what is prose; the file itself is edited, not rendered again."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from inkhorn.documents.document import Edit, Omission, TextDocument, apply_edits, line_spans
from inkhorn.documents.formats.markdown.anchors import (
    FRAGMENT,
    new_fragment,
    renamed_anchors,
    with_new_fragments,
)
from inkhorn.documents.formats.markdown.escaping import spell_as_text
from inkhorn.documents.formats.markdown.front_matter import front_matter, prose_fields
from inkhorn.documents.formats.markdown.inline import (
    JSX_PROSE,
    InlineMarkup,
    find_inline_markup,
    html_has_prose,
    jsx_has_prose,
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
# Jekyll's and Hugo's code, a MyST target, mkdocstrings' options, and a table whose columns must line up.
_VERBATIM_BLOCK = re.compile(
    r"(\{(?:%-?|\{<) *+)(highlight|codeblock)\b(?:[^{]++|(?!\1(?:end|/)?\2)\{)*+\1(?:end|/)\2"
    r"|\([\w:.-]++\)=$|::: \w++(?:\.\w++)++(?:\n {2,}\S.*+)*+$"
    r"|(?P<grid>(?:\+[-=:]{2,}+)++\+(?:\n *[+|].*+)++)",
    re.MULTILINE,
)
_LEAD = re.compile(rf"\[[ xX]\] +|{_ENTRY}|{_BOX}")
_TRAIL = re.compile(r" \{[#.:][^{}]*\}$")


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
    return Markdown(source, make_parser())


class Markdown(TextDocument):
    def __init__(self, source: str, parser: MarkdownIt) -> None:
        self._parser = parser
        self._references: dict[str, object] = {}
        self.heading_indexes: list[int] = []
        self._anchored: list[int] = []  # those headings whose words make an anchor
        self._links: list[re.Match[str]] = []  # to a place in this file or another
        lines = list(line_spans(source))
        text = LINE_END.sub("\n", source)
        leads = "".join(_MARKERS.findall(text))
        markers = text.count("|") + sum(map(leads.count, ">-+*.)"))
        check_limit(
            markers, MAX_MARKDOWN_MARKERS, "The file", "list markers, quotation markers and table bars"
        )
        head = front_matter(text)
        text = "\n" * head.count("\n") + text[len(head) :]
        parser.block.ruler.before("reference", "indented_body", _indented_body)
        parser.block.ruler.before("table", "verbatim_block", _verbatim_block, {"alt": ["paragraph"]})
        parser.options["inline_definitions"] = True
        blocks = _Blocks(text.split("\n"))
        parser.block.parse(text, parser, self._references, blocks)

        omissions = [Omission(line, f"the front matter's {key}.") for line, key in prose_fields(head)]
        for token in blocks:
            if token.map and token.type in ("html_block", "jsx", "definition"):
                first, last = token.map
                self._links += FRAGMENT.finditer(source, lines[first][0], lines[last - 1][1])
                if token.type == "html_block" and html_has_prose(token.content):
                    omissions.append(Omission(first + 1, "the text of an HTML block."))
                elif token.type == "jsx" and jsx_has_prose(token.content):
                    omissions.append(Omission(first + 1, f"{JSX_PROSE}."))
            elif token.map and token.type == "grid_table":
                omissions.append(Omission(token.map[0] + 1, "a grid table."))
        passages: list[Passage] = []
        for tag, line, block in self._text_blocks(source, lines, blocks):
            found = self._parse_inline(block.text)
            self._links += block.links(found)
            # Maths that is too long to be inline markup, or that goes on after a blank line, is no prose.
            if not block.text.startswith("$$") or (found and found[0].start == 0):
                if re.fullmatch("h[1-6]", tag):
                    self.heading_indexes.append(len(passages))
                    self._anchored += [len(passages)] * ("{#" not in block.text)
                passages += block.passages(line, found, self._passage_ends(block.text, found))
            omissions += (
                Omission(line + block.row_at(each.start), f"{each.kept_prose}.")
                for each in found
                if each.kept_prose
            )
        super().__init__(source, passages, omissions)

    def spell(self, passage: Passage, original: Passage) -> str:
        return spell_as_text(passage, original, self._parse_inline)

    def edits(self, passages: Sequence[Passage], language: str | None) -> list[Edit]:
        before, after = self.headings, [passages[index].prose() for index in self._anchored]
        if not self._links or before == after:
            return super().edits(passages, language)
        anchors = renamed_anchors(before, after)

        def relinked(passage: Passage) -> Passage:
            marks = (each._replace(markup=with_new_fragments(each.markup, anchors)) for each in passage.marks)
            return replace(passage, marks=tuple(marks))

        links = self._link_edits(lambda file: {} if file else anchors)
        return [*super().edits(list(map(relinked, passages)), language), *links]

    @property
    def headings(self) -> list[str]:
        """Those whose words make an anchor."""
        return [self.passages[index].prose() for index in self._anchored]

    def relinked(self, anchors_in: Callable[[str], Mapping[str, str]]) -> str:
        """The source with new anchors in its links. `anchors_in` gets a file's name as a link spells it."""
        return apply_edits(self.source, self._link_edits(anchors_in))

    def _link_edits(self, anchors_in: Callable[[str], Mapping[str, str]]) -> Iterator[Edit]:
        for found in self._links:
            yield Edit(*found.span("name"), new_fragment(found["name"], anchors_in(found["file"])))

    def _parse_inline(self, text: str) -> list[InlineMarkup]:
        return find_inline_markup(self._parser, text, self._references)

    def _passage_ends(self, text: str, found: Sequence[InlineMarkup]) -> list[InlineMarkup]:
        """The markup inside a paragraph that no sentence runs across."""
        return []

    def _can_break(self, above: str) -> bool:
        """Whether a passage may end with these rows."""
        return True

    def _text_blocks(
        self, source: str, lines: Sequence[tuple[int, int]], blocks: Sequence[Token]
    ) -> Iterator[tuple[str, int, "_Block"]]:
        """Each paragraph, heading and cell, with its tag and its line."""
        cursor = 0
        for parent, token in pairwise(blocks):
            if token.type != "inline" or not token.content or not token.map:
                continue
            line = token.map[0] + 1
            check_limit(
                len(token.content), MAX_MARKDOWN_PARAGRAPH, f"The paragraph on line {line}", "characters"
            )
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
            first = 0
            for last in (*_extension_breaks(rows), len(rows)):
                if last == len(rows) or self._can_break("".join(rows[max(first, last - 50) : last])):
                    yield parent.tag, line + first, _Block(source, rows[first:last], starts[first:last])
                    first = last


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


def _verbatim_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    found = _VERBATIM_BLOCK.match(state.src, state.bMarks[line] + state.tShift[line])
    if found and not silent:
        state.line = min(end, line + found[0].count("\n") + 1)
        state.push("grid_table" if found["grid"] else "verbatim", "", 0).map = [line, state.line]
    return found is not None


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

    def links(self, found: Sequence[InlineMarkup]) -> Iterator[re.Match[str]]:
        for start, end, kind, _, _ in found:
            if kind in ("open", "close", "edge"):
                yield from FRAGMENT.finditer(self._source, self._place(start), self._place(end))

    def passages(
        self, line: int, found: Sequence[InlineMarkup], ends: Sequence[InlineMarkup]
    ) -> Iterator[Passage]:
        lead, trail = _LEAD.match(self.text), _TRAIL.search(self.text)
        is_link = bool(found) and found[0].start == 0 and found[0].kind == "open"
        first = lead.end() if lead and not is_link else 0
        last = max(first, trail.start()) if trail else len(self.text)
        edges = [first, *(edge for each in ends if first <= each.start < last for edge in each[:2]), last]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            own = found[bisect_left(found, (start,)) : bisect_left(found, (end,))]
            yield self._passage(line + self.row_at(start), start, end, own)

    def _passage(self, line: int, first: int, last: int, found: Sequence[InlineMarkup]) -> Passage:
        position = first
        builder = PassageBuilder()
        for start, end, kind, shown, _ in found:
            if end > last:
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
