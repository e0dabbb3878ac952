"""MDX: Markdown without indented code and HTML, and with imports, exports, expressions and components."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from inkhorn.documents.document import TextDocument
from inkhorn.documents.formats.html.elements import INLINE
from inkhorn.documents.formats.markdown.escaping import spell_as_text
from inkhorn.documents.formats.markdown.inline import InlineMarkup, make_parser
from inkhorn.documents.formats.markdown.jsx import TAG_START, expression_end, module_end, tag_end
from inkhorn.documents.formats.markdown.reader import Markdown
from inkhorn.documents.text.passage import Passage

_MODULE = re.compile(r"(?:import|export)(?=[ {*])")
_SPACES = re.compile(r"[ \t]*+")
_TAG_OR_EXPRESSION = re.compile(r"<[^<>]*+>|\{[^{}]*+\}")


def read_mdx(source: str) -> TextDocument:
    parser = make_parser(jsx=_inline_code)
    parser.disable(["code", "html_block", "html_inline", "autolink"])
    parser.block.ruler.before("table", "jsx", _block_code, {"alt": ["paragraph", "reference", "blockquote"]})
    return _Mdx(source, parser)


class _Mdx(Markdown):
    def spell(self, passage: Passage, original: Passage) -> str:
        text = spell_as_text(passage, original, self._parse_inline, always="{<")
        # A line that holds only tags and expressions would end its paragraph.
        if any(map(_is_only_code, text.splitlines()) if "\n" in text else ()):
            inner = range(1, len(passage.text) - 1)
            marks = (mark for mark in passage.marks if mark.kind != "wrap" or mark.offset not in inner)
            unwrapped = replace(passage, marks=tuple(marks))
            text = spell_as_text(unwrapped, original, self._parse_inline, always="{<")
        return f"&#{ord(text[0])};{text[1:]}" if _MODULE.match(text) else text

    def _passage_ends(self, text: str, found: Sequence[InlineMarkup]) -> list[InlineMarkup]:
        """Items, cells and tabs in a row are one paragraph to Markdown, but share no sentence."""
        ends = []
        for index, markup in enumerate(found):
            tag = TAG_START.match(text, markup.start)
            if not tag or markup.kind == "cut" or not (name := tag["name"]) or name in INLINE:
                continue
            following = next((each for each in found[index + 1 : index + 3] if each.kind != "wrap"), markup)
            is_between = following.kind == "open" and not text[markup.end : following.start].strip()
            starts_line = markup.kind == "open" and text.endswith(">\n", 0, markup.start)
            if (
                (name.islower() and markup.kind != "atom")
                or starts_line
                or (markup.kind == "close" and is_between)
            ):
                ends.append(markup)
        return ends

    def _can_break(self, above: str) -> bool:
        return above.count("{") <= above.count("}")


def _is_only_code(line: str) -> bool:
    rest, count = _TAG_OR_EXPRESSION.subn("", line)
    return count > 0 and not rest.strip(" \t>")


def _code_end(text: str, start: int) -> int | None:
    if text.startswith("<!--", start):  # which Docusaurus allows
        return text.find("-->", start) + 3 if "-->" in text[start : start + 100_000] else None
    return expression_end(text, start) if text.startswith("{", start) else tag_end(text, start)


def _block_code(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
    """An import or an export, or lines that hold only tags and expressions."""
    text, start = state.src, state.bMarks[line] + state.tShift[line]
    is_unindented = start == 0 or text[start - 1] == "\n"
    end: int | None = start
    if not silent and is_unindented and state.level == 0 and _MODULE.match(text, start):
        end = module_end(text, start)
    else:
        while end is not None and (end == start or text[end : end + 1] not in ("", "\n")):
            end = _code_end(text, end)
            if end is not None and (spaces := _SPACES.match(text, end)):
                end = spaces.end()
    if end is None:
        return False
    if not silent:
        state.line = min(last_line, bisect_left(state.eMarks, end, line) + 1)
        token = state.push("jsx", "", 0)
        token.content, token.map = text[start:end], [line, state.line]
    return True


def _inline_code(state: StateInline, silent: bool) -> bool:
    end = _code_end(state.src, state.pos) if state.src[state.pos] in "<{" else None
    if end is None or end > state.posMax:
        return False
    if not silent:
        state.push("jsx", "", 0).content = state.src[state.pos : end]
    state.pos = end
    return True
