"""What a page says of its own encoding and language."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from inkhorn.documents.document import Edit
from inkhorn.documents.formats.html.syntax import HtmlElement, HtmlToken
from inkhorn.documents.text.passage import Passage

LANGUAGE_ATTRIBUTES = ("lang", "xml:lang")
_CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_UTF8 = ("utf-8", "utf8")


def set_attribute(element: HtmlElement, name: str, value: str) -> Edit:
    """`value` is written as it is."""
    if name not in element.attributes:
        return Edit(element.name_end, element.name_end, f' {name}="{value}"')
    start, end, quote, _ = element.attributes[name]
    return Edit(start, end, value if quote else f'{"=" * (quote is None)}"{value}"')


def is_right_to_left(passages: Sequence[Passage]) -> bool:
    counts = Counter(unicodedata.bidirectional(each) for passage in passages for each in passage.text[:20])
    return counts["R"] + counts["AL"] > counts["L"]


class Declarations:
    def __init__(self, source: str, tokens: Sequence[HtmlToken], is_xml: bool) -> None:
        self._source, self._is_xml = source, is_xml
        self._charsets: list[re.Match[str]] = []
        self._language_headers: list[HtmlElement] = []
        self._first: dict[str, HtmlToken] = {}
        for token in tokens:
            element = token.element
            if token.kind == "declaration":
                is_doctype = source.startswith("<!", token.start)
                self._first.setdefault("doctype" if is_doctype else "xml", token)
                if not is_doctype:
                    self._charsets += _CHARSET.finditer(source, token.start, token.end)
            elif token.kind == "start" and token.name in ("html", "head", "body"):
                self._first.setdefault(token.name, token)
            elif token.kind == "start" and token.name == "meta":
                header = element.get("http-equiv").lower()
                if "charset" in element.attributes or header == "content-type":
                    self._charsets += _CHARSET.finditer(source, token.start, token.end)
                elif header == "content-language":
                    self._language_headers.append(element)

    @property
    def can_name_encoding(self) -> bool:
        """A fragment, which is put into another page, has no place for it."""
        return bool(self._charsets or self._is_xml or self._first.keys() & {"doctype", "html", "head"})

    def encoding_edits(self, must_be_named: bool) -> Iterator[Edit]:
        for found in self._charsets:
            if found[1].lower() not in _UTF8:
                yield Edit(*found.span(1), "utf-8")
        before = self._first.get("head") or self._first.get("html") or self._first.get("doctype")
        if must_be_named and before and not self._charsets and "xml" not in self._first:
            is_xhtml = self._is_xml and "html" in self._first
            if not self._is_xml or (
                is_xhtml and before.name == "head" and before.element.last != before.element.first
            ):
                tag = '<meta http-equiv="Content-Type" content="text/html; charset=utf-8" />'
                yield Edit(before.end, before.end, tag if self._is_xml else '<meta charset="utf-8">')

    def language_edits(
        self, language: str, right_to_left: bool, translated: Iterable[HtmlElement]
    ) -> Iterator[Edit]:
        """`translated` are the elements that name a language, and whose text is now in another."""
        root = self._first["html"].element if "html" in self._first else None
        for element in {*translated, *filter(None, [root])}:
            names = [name for name in LANGUAGE_ATTRIBUTES if name in element.attributes]
            for name in names or LANGUAGE_ATTRIBUTES[: 1 + self._is_xml]:
                yield set_attribute(element, name, language)
        for element in self._language_headers:
            yield set_attribute(element, "content", language)
        for element in (self._first[name].element for name in ("html", "body") if name in self._first):
            direction = element.get("dir").lower()
            if direction == ("ltr" if right_to_left else "rtl") or (
                right_to_left and element is root and not direction
            ):
                yield set_attribute(element, "dir", "rtl" if right_to_left else "ltr")
        if not root and not self._is_xml and (doctype := self._first.get("doctype")):
            attributes = f'lang="{language}"' + ' dir="rtl"' * right_to_left
            yield Edit(doctype.end, doctype.end, f"<html {attributes}>")
