"""Where the inline markup of a Markdown paragraph stands.

markdown-it keeps no positions inside a paragraph, so its rules are wrapped to note them.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from inkhorn.documents.formats.fields import has_words
from inkhorn.documents.limits import MAX_MARKDOWN_NESTING
from inkhorn.documents.text.passage import MarkKind
from inkhorn.documents.text.protection import ICU_MESSAGE, SHORTCODE

Rule = Callable[[StateInline, bool], bool]

# A raised number after a word or a punctuation mark refers to a note. After a unit or a digit it is a power.
_FOOTNOTE = r"\[\^[^\]\s]{1,100}\]|(?:(?<=[^\W\d]{3})|(?<=[.,;:!?\"”]))<sup>[^\s<>]{1,100}</sup>"
# The rest of a Windows path, a TeX command, and TeX's maths.
_BACKSLASHED = (
    r"(?:\\[a-z](?:[\w.-]{0,100}\w)?(?:\{[^{}]{0,200}\})*+)++"
    r"|\\[(\[](?=[^()\[\]]{0,500}?(?:[=^]|\\[a-z]))(?:(?!\\[(\[]).){1,500}?\\[)\]]"
)
_EXTENSION = re.compile(
    rf"{_FOOTNOTE}|<(code|kbd|samp|var|tt|script|style)\b[^<>]{{0,200}}>.{{0,2000}}?</\1>|<!--.{{0,2000}}?-->"
    r"|\$\$[^$]{1,500}\$\$|\$(?![\s\d])[^$\n]{1,200}(?<!\s)\$(?!\w)|\{\{[^{}]{0,200}\}\}|\{%[^{}]{0,200}%\}"
    r"|\[\[[^\[\]\n]{1,200}\]\](?![(\[])|\[TOC\](?![(\[])"
    rf"|{SHORTCODE}|{ICU_MESSAGE}|{_BACKSLASHED}"
    r"|\+\+[\w-]{1,20}(?:\+[\w-]{1,20}){1,4}\+\+|(?<= )\^[\w-]{1,100}\Z"  # keys, and the id of a block
    r"|<(su[bp])>[^\s<>]{1,20}</\2>",
    re.DOTALL | re.IGNORECASE,
)
_BESIDE_WORDS = re.compile(f"{_FOOTNOTE}|<!--", re.IGNORECASE)
_HTML_CODE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|pre|code)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE
)
_HTML_LABEL = re.compile(
    r"\s(?:alt|title|placeholder|aria-label)=([\"'])(.{0,2000}?)\1", re.DOTALL | re.IGNORECASE
)
_JSX_LABEL = re.compile(
    r"\b(?:alt|title|placeholder|label|caption|description|summary|text)(?:=|: )([\"'])(.{0,2000}?)\1"
)
_JSX_ASIDE = re.compile(r"""/\*.*?(?:\*/|\Z)|\b(?:class|className|style)="[^"]*+"|`[^`]*+`""", re.DOTALL)
_JSX_TEXT = re.compile(r"""["'>]\s*+[^\W\d_]++,? [^\W\d_]++,? [^\W\d_]""")
JSX_PROSE = "the text inside a component's tag, an expression or an export"


class InlineMarkup(NamedTuple):
    start: int
    end: int
    kind: MarkKind | Literal["atom", "text"]
    shown: str = ""  # what a reader sees; for the end of a link whose text is its label, that label
    kept_prose: str = ""  # what kind of prose lies inside the markup, if any


def make_parser(jsx: Rule | None = None) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_MARKDOWN_NESTING + 2})
    parser.enable(["table", "strikethrough"]).disable(["inline", "text_join", "fragments_join"])
    ruler = parser.inline.ruler
    ruler.before("escape", "extension", _extension)
    if jsx:
        ruler.before("link", "jsx", jsx)
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name != "text":
            ruler.at(name, _noting_positions(name, rule))
    return parser


def find_inline_markup(parser: MarkdownIt, text: str, references: dict[str, object]) -> list[InlineMarkup]:
    tokens = parser.inline.parse(text, parser, references, [])
    found = []
    for index, token in enumerate(tokens):
        if "span" in token.meta:
            following = tokens[index + 1] if index + 1 < len(tokens) else token
            if markup := _describe(token, following, text):
                found.append(markup._replace(kept_prose=_kept_prose(token)))
    return _join_spaced_references(sorted(found), text)


def html_has_prose(markup: str) -> bool:
    visible = _HTML_CODE.sub(" ", markup)
    labels = (found[2] for found in _HTML_LABEL.finditer(visible))
    return any(map(has_words, [*labels, re.sub(r"<[^<>]*+>", " ", visible)]))


def jsx_has_prose(code: str) -> bool:
    """In a label, or as three words in a string or between tags."""
    visible = _JSX_ASIDE.sub(" ", _HTML_CODE.sub(" ", code))
    return any(has_words(found[2]) for found in _JSX_LABEL.finditer(visible)) or bool(
        _JSX_TEXT.search(visible)
    )


def _kept_prose(token: Token) -> str:
    if token.type == "jsx" and jsx_has_prose(token.content):
        return JSX_PROSE
    if token.type == "image" and has_words(token.content):
        return "an image's description"
    if has_words(str(token.attrs.get("title", ""))):
        return "a link's or an image's title"
    return (
        "the text inside an HTML tag" if token.type == "html_inline" and html_has_prose(token.content) else ""
    )


def _join_spaced_references(found: list[InlineMarkup], text: str) -> list[InlineMarkup]:
    """The first Markdown allowed "[text] [label]". CommonMark takes the label alone for the link."""
    joined: list[InlineMarkup] = []
    for markup in found:
        if markup.kind == "close" and markup.shown and joined and joined[-1].kind == "open":
            end = joined[-1].start - 2
            bracket = text.rfind("[", joined[-2].end if len(joined) > 1 else 0, max(0, end))
            if bracket >= 0 and text.startswith("] [", end):
                joined[-1] = InlineMarkup(bracket, bracket + 1, "open")
                markup = InlineMarkup(end, markup.end, "close")
        joined.append(markup)
    return joined


def _describe(token: Token, following: Token, text: str) -> InlineMarkup | None:
    start, end = token.meta["span"]
    if token.type == "text":
        # Half of a "**" is left as an empty token. One that pairs with nothing is only text.
        side: MarkKind = "open" if following.type == "strong_open" else "close"
        return None if token.content else InlineMarkup(start, end, side)
    if token.type in ("softbreak", "hardbreak"):
        return InlineMarkup(start, end, "wrap")
    if token.markup == "autolink":
        return InlineMarkup(start, end, "atom", text[start + 1 : end - 1])
    if token.nesting:
        return InlineMarkup(start, end, "open" if token.nesting > 0 else "close", token.meta.get("label", ""))
    if token.type == "jsx":
        return _describe_jsx(token.content, start, end)
    if token.type == "html_inline":
        if re.match(r"<br\b", token.content, re.IGNORECASE):
            return InlineMarkup(start, end, "cut")
        if not re.match(r"<img\b", token.content, re.IGNORECASE):
            return InlineMarkup(start, end, "close" if token.content.startswith("</") else "edge")
    if token.type == "extension" and _BESIDE_WORDS.match(text, start):
        return InlineMarkup(start, end, "edge")
    # An entity in or beside a word, as in "aren&#39;t" or "&Eacute;mile", must not hide it from the model.
    is_beside_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
    if token.info == "entity" and is_beside_word and (not token.content.isascii() or token.content in "'\""):
        return InlineMarkup(start, end, "text", token.content)
    if token.type == "extension" and token.content.startswith("<"):
        return InlineMarkup(start, end, "atom", token.content.partition(">")[2].rpartition("<")[0])
    return InlineMarkup(start, end, "atom", "" if token.type in ("image", "html_inline") else token.content)


def _describe_jsx(code: str, start: int, end: int) -> InlineMarkup:
    if re.match(r"<br\b", code):
        return InlineMarkup(start, end, "cut")
    if code.startswith(("{/*", "<!--")):
        return InlineMarkup(start, end, "edge")
    if code.startswith("{"):
        return InlineMarkup(start, end, "atom", code)
    if code.startswith("</"):
        return InlineMarkup(start, end, "close")
    is_whole = re.search(r"(?:/\s*|</[\w.:-]+)>$", code[-100:])
    return InlineMarkup(start, end, "atom" if is_whole else "open")


def _extension(state: StateInline, silent: bool) -> bool:
    found = _EXTENSION.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("extension", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _noting_positions(name: str, rule: Rule) -> Rule:
    def noting(state: StateInline, silent: bool) -> bool:
        start, count, had_text = state.pos, len(state.tokens), bool(state.pending)
        if not rule(state, silent):
            return False
        tokens = state.tokens[count + had_text :]
        if silent or not tokens:
            return True
        if name == "link":
            label_end = state.md.helpers.parseLinkLabel(state, start, True)
            tokens[0].meta["span"] = start, start + 1
            tokens[-1].meta["span"] = label_end, state.pos
            if state.src[label_end : state.pos] in ("]", "][]"):
                tokens[-1].meta["label"] = state.src[start + 1 : label_end].replace("\n", " ")
        elif name in ("emphasis", "strikethrough"):
            for token in tokens:
                token.meta["span"] = start, start + len(token.content)
                start += len(token.content)
        else:
            tokens[-1].meta["span"] = start, state.pos
        return True

    return noting
