"""Cut a page's tokens into runs of text and inline markup, each of which becomes a passage."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from inkhorn.documents.formats.html.elements import INLINE, PIECES
from inkhorn.documents.formats.html.syntax import SPACE, HtmlElement, HtmlToken
from inkhorn.documents.text.passage import MarkKind
from inkhorn.documents.text.sentences import ends_sentence

_LETTER = re.compile(r"[^\W\d_]")
_BEFORE_NOTE = re.compile(r"(?:[^\W\d]{3}|[.,;:!?\"”’)])$")
_LONGEST_RAISED = 20  # characters


class Item(NamedTuple):
    kind: MarkKind | Literal["text", "cdata", "atom"]
    start: int
    end: int
    shown: str = ""
    name: str = ""  # of its element


class InlineRun(NamedTuple):
    element: HtmlElement  # around its first text
    items: Sequence[Item]


class RunFinder:
    def __init__(
        self, source: str, tokens: Sequence[HtmlToken], translates: Callable[[HtmlElement], bool]
    ) -> None:
        self._source, self._tokens, self._translates = source, tokens, translates
        self._with_words = {each.element for each in tokens if self._is_text(each)}
        # Running counts, so that what an element holds is known without a walk through it.
        self._texts = [0, *accumulate(map(self._is_text, tokens))]
        self._prose = [0, *accumulate(self._is_text(each) and translates(each.element) for each in tokens)]
        self._blocks = [0, *accumulate(map(self._is_block, tokens))]

    def runs(self) -> Iterator[InlineRun]:
        items: list[Item] = []
        holder = None
        index = 0
        while index <= len(self._tokens):
            item, last = self._item(index, items) if index < len(self._tokens) else (None, index)
            if item is None:
                if holder:
                    yield from (InlineRun(holder, part) for part in _split(items))
                items, holder = [], None
            else:
                items.append(item)
                if not holder and item.kind in ("text", "cdata") and item.shown.strip():
                    holder = self._tokens[index].element
            index = last + 1

    def _item(self, index: int, before: Sequence[Item]) -> tuple[Item | None, int]:
        """None where a passage ends. Also the last token that it takes up."""
        token = self._tokens[index]
        kind, start, end, element, name = token
        raw = self._source[start:end]
        if kind in ("text", "cdata"):
            if not self._translates(element):
                return None, index
            return Item(kind, start, end, html.unescape(raw) if kind == "text" else raw[9:-3]), index
        if kind == "comment" or name == "wbr":
            return Item("loose", start, end), index
        if kind == "code" and re.match(r"\{\{(?![#/^>]|\s*(?:else|end)\b)|<[?%]=|<\?php\s+echo", raw):
            return Item("atom", start, end, raw), index
        if name == "br":
            return Item("cut", start, end), index
        if kind == "start" and (whole := self._whole(element, before)):
            return whole, element.last or index
        if not name or self._is_block(token) or not self._translates(element):
            return None, index
        if element.last is None or kind == "stray":
            return Item("edge", start, end), index
        return Item("open" if kind == "start" else "close", start, end, "", name), index

    def _whole(self, element: HtmlElement, before: Sequence[Item]) -> Item | None:
        """An inline element that is carried in one piece: code, a picture, a raised number."""
        first, last, name = element.first, element.last, element.name
        if last is None or not self._is_inline(element):
            return None
        start, end = self._tokens[first].start, self._tokens[last].end
        has_prose = self._prose[last] > self._prose[first]
        if name not in PIECES and self._blocks[last] > self._blocks[first]:
            return None
        is_note = "noteref" in element.get("epub:type") + element.get("role")
        is_raised = (is_note or name in ("sub", "sup")) and last - first < _LONGEST_RAISED
        if has_prose and not is_raised:
            return None
        inner = self._tokens[first:last]
        texts = (self._source[each.start : each.end] for each in inner if each.kind in ("text", "code"))
        shown = html.unescape("".join(texts))
        if has_prose and (len(shown.split()) > 1 or re.search(r"[^\W\d_]{4}", shown)):
            return None
        follows_word = bool(before) and _BEFORE_NOTE.search(before[-1].shown[-3:]) is not None
        if is_note or name in ("rt", "rp") or (name == "sup" and follows_word):
            return Item("edge", start, end)
        if name in ("svg", "img", "picture"):
            return Item("atom", start, end)
        if shown.strip() or any(each.name in PIECES for each in inner):
            return Item("atom", start, end, " ".join(shown.split()))
        # An anchor or an icon. One that holds a space or a break must leave it between the words.
        return None if shown or any(each.name == "br" for each in inner) else Item("edge", start, end)

    def _is_text(self, token: HtmlToken) -> bool:
        return token.kind in ("text", "cdata") and bool(self._source[token.start : token.end].strip(SPACE))

    def _is_inline(self, element: HtmlElement) -> bool:
        if element.name == "button":
            return self._is_within_sentence(element)
        if element.name not in INLINE and ("-" in element.name or ":" in element.name):
            return element.parent in self._with_words  # a page's own element, which stands among words
        # A line of SVG's text has its own position.
        return element.name in INLINE and not (
            element.name == "tspan" and {"x", "y"} & element.attributes.keys()
        )

    def _is_within_sentence(self, element: HtmlElement) -> bool:
        """Words lead up to it and go on after it, as they do not around the buttons of a form."""
        if not element.first or element.last is None or element.last + 1 >= len(self._tokens):
            return False
        before, after = (
            self._source[each.start : each.end].strip() if each.kind == "text" else ""
            for each in (self._tokens[element.first - 1], self._tokens[element.last + 1])
        )
        goes_on = after[:1].islower() or after.startswith(tuple(".,;!?"))
        return bool(before) and not ends_sentence(before[-100:]) and goes_on

    def _is_block(self, token: HtmlToken) -> bool:
        if token.kind == "stray":
            return token.name not in INLINE
        return token.name not in ("", "br") and not self._is_inline(token.element)


def _split(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Lines of an address, and the links of a menu, share a block but no sentence."""
    words = [index for index, item in enumerate(items) if item.shown.strip()]
    links = list(accumulate((item.name == "a") * (1 if item.kind == "open" else -1) for item in items))
    is_menu = not any(links[index] <= 0 and _LETTER.search(items[index].shown) for index in words)
    first = words[0]
    for left, right in pairwise(words):
        if _is_apart(items[left], items[left + 1 : right], items[right], is_menu):
            yield items[first : left + 1] if first == left else _balanced(items, first, left)
            first = right
    yield items[first : first + 1] if first == words[-1] else _balanced(items, first, words[-1])


def _balanced(items: Sequence[Item], first: int, last: int) -> Sequence[Item]:
    """With the tags at its edges, so that a span which starts or ends the passage has both of its own."""
    while first and items[first - 1].kind == "open":
        first -= 1
    while last + 1 < len(items) and items[last + 1].kind == "close":
        last += 1
    return items[first : last + 1]


def _is_apart(left: Item, between: Sequence[Item], right: Item, is_menu: bool) -> bool:
    kinds = [item.kind for item in between]
    before, after = left.shown.strip(), right.shown.strip()
    if "cut" in kinds:
        return kinds.count("cut") > 1 or ends_sentence(before[-100:]) or not after[0].islower()
    if is_menu and any(item.name == "a" for item in between):
        return True
    # <span>Price</span><span>Free</span>, which a style sheet sets apart
    touches = "text" not in kinds and not (left.shown[-1].isspace() or right.shown[0].isspace())
    is_new_word = (before[-1].islower() or before[-1].isdigit()) and after[0].isupper()
    return touches and is_new_word and ("close" in kinds or "open" in kinds)
