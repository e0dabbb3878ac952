"""A page as a document. Its passages are runs of text, and attributes, which may lie inside a run."""

import html
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from html.entities import html5

from inkhorn.documents.blocks import TableCell, TextBlock, wrapped_block
from inkhorn.documents.document import Edit, Omission, TextDocument, apply_edits, line_finder
from inkhorn.documents.encoding import BYTE_ORDER_MARK
from inkhorn.documents.formats.fields import has_words
from inkhorn.documents.formats.html.declarations import (
    LANGUAGE_ATTRIBUTES,
    Declarations,
    is_right_to_left,
    set_attribute,
)
from inkhorn.documents.formats.html.runs import Item, RunFinder
from inkhorn.documents.formats.html.scope import Scopes, is_sent
from inkhorn.documents.formats.html.syntax import SPACE, TEMPLATE, HtmlElement, HtmlToken, tokenize
from inkhorn.documents.formats.markdown.front_matter import prose_fields
from inkhorn.documents.limits import MAX_HTML_TAGS, check_limit
from inkhorn.documents.text.passage import Passage, PassageBuilder

_XHTML = re.compile(
    r"\s*+<\?xml|(?:[^<]*+<[!?][^>]*+>)*+\s*+<html\s[^>]*?xmlns=[\"']http://www.w3.org/1999/xhtml"
)
_IN_TEXT = re.compile(
    rf"(?P<wrap>[ \t\f]*+[\r\n][{SPACE}]*+)|(?P<space>[ \t\f]{{2,}}+|[\t\f])|(?P<entity>&#?\w{{1,32}}+;?)"
    rf"|{TEMPLATE}|<[?%][^<]{{0,2000}}?[?%]>"
)
# Also what would start a template's code.
_MARKUP = re.compile(r"[&<>]|\{(?=[{%#]|$)")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Attributes may hold an edit of their own, so markup has only their place in the source. No text has a NUL.
_REFERENCE = re.compile(r"\0(\d+),(\d+)\0")
_TAG_NAME = re.compile(r"\s*+<\w++")
_SHOWN_DATA = re.compile(r"data-(?:[\w-]+-)?(?:title|tooltip|confirm|caption|message|placeholder|label)")
_NO_PROSE = re.compile(r"\W*|[ivxl]+|[IVXL]+")  # signs, or the number of a page


def read_html(source: str) -> TextDocument:
    check_limit(source.count("<"), MAX_HTML_TAGS, "The page", "tags")
    return Page(source, _XHTML.match(source[:5000].removeprefix(BYTE_ORDER_MARK)) is not None)


class Page(TextDocument):
    """`is_read` limits the prose to the elements that it accepts. Lines are numbered from `first_line`."""

    def __init__(
        self, source: str, is_xml: bool, is_read: Callable[[HtmlElement], bool] = bool, first_line: int = 1
    ) -> None:
        self._was_marked = source.startswith(BYTE_ORDER_MARK)
        self.source = source = source.removeprefix(BYTE_ORDER_MARK)
        tokens = tokenize(source, is_xml)
        scopes = Scopes(tokens, source, is_read)
        self._line_at = line_finder(source, first_line)
        self._declarations = Declarations(source, tokens, is_xml)
        self._entities: dict[str, str] = {}  # the file's own spelling of signs, such as &nbsp;
        # These five go by a passage's start.
        self._attributes: dict[int, tuple[HtmlElement, str]] = {}
        self._options: dict[int, Edit] = {}
        self._asides: set[int] = set()
        self._headings: set[int] = set()
        self._holders: dict[int, HtmlElement] = {}  # the table cell that it is in
        self.elements = [token.element for token in tokens if token.kind == "start"]
        self.heading = ""

        def translates(element: HtmlElement) -> bool:
            return scopes.translates(element) and is_read(element)

        passages: list[Passage] = []
        for element in filter(is_read, self.elements):
            passages += (self._attribute(element, name) for name in scopes.prose_attributes(element))
        self._with_language = [
            each
            for each in self.elements
            if (is_read(each) or each.first == self.elements[0].first)
            and any(name in each.attributes for name in LANGUAGE_ATTRIBUTES)
            and scopes.translates(each)
        ]
        for element, items in RunFinder(source, tokens, translates).runs():
            passages.append(passage := self._passage(items))
            if scopes[element].is_aside:
                self._asides.add(passage.start)
            self._note_holder(element, passage)
        wanted = (each for each in passages if not _NO_PROSE.fullmatch(each.text))
        omissions = self._omissions((each for each in tokens if is_read(each.element)), scopes)
        super().__init__(source, sorted(wanted, key=lambda each: each.start), omissions)
        self.heading_indexes = [n for n, each in enumerate(self.passages) if each.start in self._headings]

    def running_text(self) -> Iterator[TextBlock]:
        for each in self.passages:
            if each.start not in self._asides:
                cell = self._holders.get(each.start)
                yield wrapped_block(
                    each, self.place, each.start in self._headings, self._cells.get(cell) if cell else None
                )

    @cached_property
    def _cells(self) -> dict[HtmlElement, TableCell]:
        cells: dict[HtmlElement, TableCell] = {}
        columns = Counter[HtmlElement]()
        for cell in self.elements:
            if cell.name in ("td", "th") and (row := cell.parent):
                table = row.parent.parent if row.parent and row.parent.name != "table" else row.parent
                cells[cell] = TableCell(table, row.start, columns[row])
                columns[row] += 1
        return cells

    def spell(self, passage: Passage, original: Passage) -> str:
        if original.start not in self._attributes:
            return passage.markup(self._escape)
        element, name = self._attributes[original.start]
        quote = element.attributes[name].quote or '"'
        value = passage.markup(lambda text: self._escape(text).replace(quote, html.escape(quote)))
        return set_attribute(element, name, value).text

    def edits(self, passages: Sequence[Passage], language: str | None) -> list[Edit]:
        edits = super().edits(passages, language)
        is_translated = bool(edits)
        edits += [self._options[edit.start] for edit in edits if edit.start in self._options]
        if is_translated and language:
            edits += self.language_edits(language, is_right_to_left(passages))
        edits += self._declarations.encoding_edits(self._was_marked or is_translated)
        edits.sort(key=lambda edit: edit[:2])
        starts = [edit.start for edit in edits]

        def resolve(found: re.Match[str]) -> str:
            start, end = int(found[1]), int(found[2])
            inner = edits[bisect_left(starts, start) : bisect_left(starts, end)]
            moved = (Edit(each.start - start, each.end - start, each.text) for each in inner)
            return apply_edits(self.source[start:end], moved)

        return [edit._replace(text=_REFERENCE.sub(resolve, edit.text)) for edit in edits]

    def language_edits(self, language: str, right_to_left: bool) -> list[Edit]:
        return list(self._declarations.language_edits(language, right_to_left, self._with_language))

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        needs_mark = self._was_marked and not self._declarations.can_name_encoding
        return (BYTE_ORDER_MARK * needs_mark).encode() + super().write(passages, language)

    def _escape(self, text: str) -> str:
        text = _MARKUP.sub(lambda found: "&#123;" if found[0] == "{" else html.escape(found[0]), text)
        return "".join(self._entities.get(each, each) for each in _NOT_IN_XML.sub("", text))

    def _attribute(self, element: HtmlElement, name: str) -> Passage:
        start, end, _, _ = element.attributes[name]
        self._attributes[start] = element, name
        self._asides.add(start)
        builder = PassageBuilder()
        self._add_text(builder, self.source[start:end])
        return builder.build(self._line_at(start), start, end)

    def _passage(self, items: Sequence[Item]) -> Passage:
        builder = PassageBuilder()
        start, end = items[0].start, items[-1].end
        spans = [[item.start, item.end] for item in items]
        for index, item in enumerate(items):
            # The spaces around a passage stay outside it, and those around a <br> belong to that.
            raw = self.source[item.start : item.end] if item.kind == "text" else "."
            if index == 0 or items[index - 1].kind == "cut":
                spans[index][0] += len(raw) - len(raw.lstrip(SPACE))
                if index:
                    spans[index - 1][1] = spans[index][0]
            if index == len(items) - 1 or items[index + 1].kind == "cut":
                spans[index][1] = max(spans[index][0], item.end - len(raw) + len(raw.rstrip(SPACE)))
                if index + 1 < len(items):
                    spans[index + 1][0] = spans[index][1]
        for item, (start, end) in zip(items, spans, strict=True):
            raw = self.source[start:end]
            tag = _TAG_NAME.match(raw) if "=" in raw else None
            markup = f"{tag[0]}\0{start + tag.end()},{end}\0" if tag else raw
            if item.kind == "text":
                self._add_text(builder, raw)
            elif item.kind == "cdata":
                builder.text(item.shown)
            elif item.kind == "atom":
                builder.atom(markup, item.shown)
            else:
                builder.mark(item.kind, markup)
        return builder.build(self._line_at(spans[0][0]), spans[0][0], spans[-1][1])

    def _add_text(self, builder: PassageBuilder, raw: str) -> None:
        position = 0
        for found in _IN_TEXT.finditer(raw):
            builder.text(raw[position : found.start()])
            position = found.end()
            if found["wrap"]:
                builder.mark("wrap", found[0])
            elif found["space"]:
                builder.text(" ")
            elif found["entity"]:
                self._add_entity(builder, found[0], raw.startswith("=", position))
            else:
                builder.atom(found[0], found[0])
        builder.text(raw[position:])

    def _add_entity(self, builder: PassageBuilder, entity: str, is_in_address: bool) -> None:
        is_known = entity[1] == "#" or entity[1:] in html5
        text = html.unescape(entity)
        if not entity.endswith(";"):
            builder.text(entity if is_in_address else text)
        elif not is_known or text == entity or not text or text < " ":
            builder.atom(entity, text)  # such as one that the file's DOCTYPE defines, which is not expanded
        else:
            builder.text(text)
            if not (text.isascii() or text.isalpha()):
                self._entities.setdefault(text, entity)

    def _note_holder(self, element: HtmlElement, passage: Passage) -> None:
        if element.name == "option" and "value" not in element.attributes:
            # Without a value, a form sends the label.
            self._options[passage.start] = set_attribute(element, "value", html.escape(passage.prose()))
        holder: HtmlElement | None = element
        for _ in range(4):
            if holder and re.fullmatch("h[1-6]", holder.name):
                self.heading = self.heading or " ".join(passage.prose().split())
                self._headings.add(passage.start)
            elif holder and holder.name in ("td", "th"):
                self._holders.setdefault(passage.start, holder)
            holder = holder and holder.parent

    def _omissions(self, tokens: Iterable[HtmlToken], scopes: Scopes) -> Iterator[Omission]:
        """Each kind is named once, since a page that has it mostly has it often."""
        found: defaultdict[str, dict[HtmlElement, int]] = defaultdict(dict)
        for kind, start, end, element, name in tokens:
            reason = text = ""
            if kind == "text":
                reason, text = scopes.reason(element), self.source[start:end]
                if element.name == "script" and re.search("html|template", element.get("type")):
                    reason, text = "a template inside a script", re.sub("<[^<>]*+>", " ", text)
                while element.parent and scopes.reason(element.parent) == reason != "":
                    element = element.parent
            elif kind == "start" and scopes.translates(element):
                if is_sent(element):
                    reason, text = "a button's label, which its form sends", element.get("value")
                elif name == "input" and element.get("type").lower() in ("", "text", "search"):
                    reason, text = "the text in a form's field, which the form sends", element.get("value")
                elif name == "iframe":
                    reason, text = "the page inside a frame", element.get("srcdoc")
                elif shown := [
                    element.get(each) for each in element.attributes if _SHOWN_DATA.fullmatch(each)
                ]:
                    reason, text = "the words in data attributes, which a script may show", " ".join(shown)
            elif kind == "code" and self.source.startswith("---", start):
                keys = (key for _, key in prose_fields(self.source[start:end]))
                reason, text = "the prose in the front matter", " ".join(keys)
            elif kind == "declaration" and "<!ENTITY" in (text := self.source[start:end]):
                reason, text = "the entities of the DOCTYPE", " ".join(re.findall(r'"([^"]*+)"', text))
            if reason and element not in found[reason] and has_words(html.unescape(text[:2000])):
                found[reason][element] = start
        for reason, starts in found.items():
            if starts:
                count = f" ({len(starts):,} in all)" if len(starts) > 1 else ""
                yield Omission(self._line_at(min(starts.values())), f"{reason}{count}.")
