"""The tags and texts of a page, where each stands, and which element holds it.

html.parser gives no positions of attributes, and reads comments and raw text differently from one version of
Python to the next. This follows the HTML standard as far as it decides where an element ends.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from inkhorn.documents.formats.html.elements import ENDED_BY, FOREIGN, INLINE, RAW_TEXT, SCOPES, VOID
from inkhorn.documents.limits import MAX_HTML_NESTING
from inkhorn.errors import DocumentError

SPACE = " \t\n\r\f"
# The code of a server's or a script's templates. Each ends before the next, so a search takes linear time.
TEMPLATE = r"\{\{(?:(?!\{\{|\}\}|</)[\s\S]){0,2000}+\}\}++|\{%(?:(?!\{%|%\}|</)[\s\S]){0,2000}+%\}"
# Within a tag, such code may hold quotation marks and ">", which end nothing. None of it spans two tags.
_CODE = (
    r"(?:\{\{(?:[^{}<\n]|<\s){0,500}+\}\}|\{%(?:[^%<{]|<[\s=]|\{(?!%)|%(?!\})){0,500}+%\}"
    r"|<\?(?:php|=)(?:[^?<]|<[\s=]|\?(?!>)){0,500}+\?>|<%(?:[^%<]|<[\s=]|%(?!>)){0,500}+%>)"
)
_ATTRIBUTE = (
    rf"((?:{_CODE}|[^{SPACE}/>])(?:[^{SPACE}/>={{<]++|{_CODE}|[{{<])*+)(?:[{SPACE}]*+=[{SPACE}]*+"
    rf"""(?:"((?:[^"{{<]++|{_CODE}|[{{<])*+)"?|'((?:[^'{{<]++|{_CODE}|[{{<])*+)'?"""
    rf"|((?:[^{SPACE}>{{<]++|{_CODE}|[{{<])*+)))?"
)
_ATTRIBUTES = re.compile(_ATTRIBUTE)
_MARKUP = re.compile(
    rf"<(?P<slash>/?)(?P<name>[A-Za-z][^{SPACE}/>]*+)"
    rf"(?:[{SPACE}]++|(?P<solidus>/)|{_ATTRIBUTE.replace('((?:', '(?:(?:')})*+(?P<closed>>?)"
    r"|(?P<comment><!--(?:-?>|.*?(?:--!?>|\Z)))"
    r"|(?P<cdata><!\[CDATA\[(?:.*?\]\]>|.*+))"
    r"|(?P<code><\?(?:php|=).*?(?:\?>|\Z)|<%(?:(?!<%|%>).)*+%>|\{#[^{}]{0,2000}#\}|" + TEMPLATE + ")"
    r"|(?P<front_matter>\A---[ \t\r]*+\n(?=[\w-]++:|---|#).*?(?<=\n)---)"
    r"|<!(?i:DOCTYPE)[^\[>]*+\[(?:.*?\]\s*+>|.*+)|<[!?/][^>]*+>?",
    re.DOTALL,
)


class Attribute(NamedTuple):
    start: int  # of the value, inside its quotes
    end: int
    quote: str | None  # None if it has no value
    value: str


@dataclass(eq=False, slots=True)
class HtmlElement:
    name: str  # in lower case
    parent: "HtmlElement | None"
    attributes: dict[str, Attribute] = field(default_factory=dict)
    start: int = 0
    first: int = 0  # the index of its start tag among the tokens
    last: int | None = None  # and of its end tag, if it has one and all within it has ended by then
    is_foreign: bool = False  # SVG or MathML

    def get(self, name: str) -> str:
        return self.attributes[name].value if name in self.attributes else ""

    @property
    def name_end(self) -> int:
        return self.start + 1 + len(self.name)


class HtmlToken(NamedTuple):
    kind: Literal["text", "cdata", "start", "end", "stray", "comment", "code", "declaration"]
    start: int
    end: int
    element: HtmlElement  # a tag's own, or else the one around it
    name: str = ""  # of a tag


def tokenize(source: str, is_xml: bool) -> list[HtmlToken]:
    tokens: list[HtmlToken] = []
    tree = _OpenElements()
    is_strict = source.startswith("<?xml")  # many a page calls itself XHTML, and leaves its <p> open
    position = 0
    while found := _MARKUP.search(source, position):
        start, end = found.span()
        if start > position:
            tokens.append(HtmlToken("text", position, start, tree.current))
        position = end
        if not found["name"]:
            tokens.append(
                HtmlToken(_kind(found, is_xml or tree.current.is_foreign), start, end, tree.current)
            )
            continue
        if not found["closed"]:
            line = source.count("\n", 0, start) + 1
            raise DocumentError(
                f"The file is damaged or cut off: the tag on line {line} has no end. "
                "Close its quotation marks, and end it with >."
            )
        name = found["name"].lower()
        if found["slash"]:
            ended = tree.close(name, len(tokens))
            tokens.append(HtmlToken("end" if ended else "stray", start, end, ended or tree.current, name))
            continue
        parent = tree.current if is_strict else tree.make_room(name)
        is_foreign = name in FOREIGN or (parent.is_foreign and parent.name != "foreignobject")
        attributes = dict(reversed(list(_attributes(source, found.end("name"), end - 1))))
        element = HtmlElement(name, parent, attributes, start, len(tokens), None, is_foreign)
        tokens.append(HtmlToken("start", start, end, element, name))
        is_self_closed = (is_xml or is_foreign) and found.end("solidus") == end - 1
        if is_self_closed or name in VOID:
            element.last = element.first
            continue
        tree.open(element)
        if name in RAW_TEXT and not (name == "title" and (is_xml or is_foreign)):
            closing = re.compile(rf"</{name}[{SPACE}/>]", re.IGNORECASE).search(source, end)
            position = closing.start() if closing else len(source)
            tokens.append(HtmlToken("text", end, position, element))
    if position < len(source):
        tokens.append(HtmlToken("text", position, len(source), tree.current))
    return tokens


def _kind(found: re.Match[str], is_xml: bool) -> Literal["cdata", "comment", "code", "declaration"]:
    if found["cdata"] and is_xml:
        return "cdata"
    if found["code"] or found["front_matter"]:
        return "code"
    return "declaration" if found[0][:5].lower() in ("<!doc", "<?xml") else "comment"


def _attributes(source: str, start: int, end: int) -> Iterator[tuple[str, Attribute]]:
    for found in _ATTRIBUTES.finditer(source, start, end):
        group = found.lastindex or 1
        if group == 1:
            yield found[1].lower(), Attribute(found.end(), found.end(), None, "")
        else:
            quote = ('"', "'", "")[group - 2]
            yield found[1].lower(), Attribute(*found.span(group), quote, html.unescape(found[group]))


class _OpenElements:
    def __init__(self) -> None:
        self._stack = [HtmlElement("", None)]
        self._counts: Counter[str] = Counter()

    @property
    def current(self) -> HtmlElement:
        return self._stack[-1]

    def open(self, element: HtmlElement) -> None:
        if len(self._stack) > MAX_HTML_NESTING:
            raise DocumentError(
                f"The file nests its tags more than {MAX_HTML_NESTING} levels deep. "
                f"Close the <{self.current.name[:20]}> tags that are left open."
            )
        self._stack.append(element)
        self._counts[element.name] += 1

    def make_room(self, name: str) -> HtmlElement:
        """End what a start tag ends, as <li> does the item before it. Returns its parent."""
        for ended, limits in ENDED_BY.get(name, ()):
            if depth := self._find(ended, limits):
                self._end_from(depth)
        return self.current

    def close(self, name: str, index: int) -> HtmlElement | None:
        if name in ("body", "html"):  # what follows them is still part of the page
            return None
        depth = self._find((name,), ("table",) if name in SCOPES or name in ("tr", "tbody") else SCOPES)
        if not depth:
            return None
        element = self._stack[depth]
        if element is self.current:
            element.last = index
        if name in INLINE and any(each.name not in INLINE for each in self._stack[depth:]):
            del self._stack[depth]  # a block outlasts the <b> that it began in
            self._counts[name] -= 1
        else:
            self._end_from(depth)
        return element

    def _find(self, names: tuple[str, ...], limits: tuple[str, ...]) -> int:
        if any(self._counts[name] for name in names):
            for depth in range(len(self._stack) - 1, 0, -1):
                if self._stack[depth].name in names:
                    return depth
                if self._stack[depth].name in limits:
                    break
        return 0

    def _end_from(self, depth: int) -> None:
        while len(self._stack) > depth:
            self._counts[self._stack.pop().name] -= 1
