"""Which elements are translated, and which of their attributes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from inkhorn.documents.formats.html.declarations import LANGUAGE_ATTRIBUTES
from inkhorn.documents.formats.html.elements import (
    CODE,
    OWN_PROSE_ATTRIBUTE,
    PROSE_ATTRIBUTES,
    PROSE_META,
    VERBATIM,
)
from inkhorn.documents.formats.html.syntax import HtmlElement, HtmlToken

# An icon font shows a picture for a word such as "home".
_KEPT_CLASS = re.compile(r"(?<!\S)(?:notranslate(?!\S)|material-(?:icons|symbols))")
_ASIDES = ("nav", "template", "select", "button", "svg", "noscript")


class Scope(NamedTuple):
    """What an element inherits."""

    is_wanted: bool = True  # by translate="no" and "yes"
    is_code: bool = False
    reason: str = ""  # why text that may be prose is kept
    language: str = ""
    is_aside: bool = False  # translated, but no part of the running text


class Scopes:
    def __init__(
        self, tokens: Sequence[HtmlToken], source: str, is_read: Callable[[HtmlElement], bool]
    ) -> None:
        self._scopes: dict[HtmlElement | None, Scope] = {}
        lengths: Counter[str] = Counter()
        for token in tokens:
            if token.kind == "start":
                self._scopes[token.element] = _inherit(token.element, self[token.element.parent])
            elif token.kind == "text" and is_read(token.element):
                scope = self[token.element]
                if scope.is_wanted and not scope.is_code:
                    lengths[scope.language] += len(source[token.start : token.end].strip())
        self._is_refused = not lengths.total()
        # Not the root's, which is often a template's and wrong.
        self._language = max(lengths, key=lengths.__getitem__, default="")

    def __getitem__(self, element: HtmlElement | None) -> Scope:
        return self._scopes.get(element) or Scope()

    def translates(self, element: HtmlElement | None) -> bool:
        scope = self[element]
        return scope.is_wanted and not (scope.is_code or scope.reason or self._is_foreign(scope))

    def reason(self, element: HtmlElement) -> str:
        """Why its text is kept, unless that is what its writer asked for."""
        scope = self[element]
        if scope.is_code or not scope.is_wanted:
            return 'the whole page, which has translate="no"' * (self._is_refused and not scope.is_code)
        return scope.reason or ("text that is marked as another language" if self._is_foreign(scope) else "")

    def prose_attributes(self, element: HtmlElement) -> Iterator[str]:
        scope, name = self[element], element.name
        # The title of a style sheet is its name.
        if not scope.is_wanted or self._is_foreign(scope) or name in ("link", "style", "script"):
            return
        own = OWN_PROSE_ATTRIBUTE.get(name)
        if name == "meta" and (element.get("name") or element.get("property")).lower() in PROSE_META:
            own = "content"
        elif is_button(element) and not is_sent(element):
            own = "value"
        yield from (each for each in element.attributes if each in PROSE_ATTRIBUTES or each == own)

    def _is_foreign(self, scope: Scope) -> bool:
        return scope.language not in ("", self._language)


def is_button(element: HtmlElement) -> bool:
    return element.name == "input" and element.get("type").lower() in ("submit", "reset", "button")


def is_sent(element: HtmlElement) -> bool:
    """A server may tell by a button's label which one was pressed."""
    return element.name == "input" and element.get("type").lower() == "submit" and bool(element.get("name"))


def _inherit(element: HtmlElement, outer: Scope) -> Scope:
    name = element.name
    is_code = name in CODE or (name == "metadata" and element.is_foreign)
    if not element.attributes and not is_code and name not in VERBATIM and name not in _ASIDES:
        return outer
    asked = element.get("translate").lower() if "translate" in element.attributes else None
    is_asked = asked in ("yes", "") and name not in ("script", "style", "textarea", "xmp", "plaintext")
    is_refused = asked == "no" or _KEPT_CLASS.search(element.get("class")) is not None
    language = next(filter(None, map(element.get, LANGUAGE_ATTRIBUTES)), outer.language)
    return Scope(
        is_wanted=is_asked or (outer.is_wanted and not is_refused),
        is_code=not is_asked and (outer.is_code or is_code),
        reason="" if is_asked else VERBATIM.get(name, outer.reason),
        language=re.split("[-_]", language.strip().lower())[0],
        is_aside=outer.is_aside or name in _ASIDES,
    )
