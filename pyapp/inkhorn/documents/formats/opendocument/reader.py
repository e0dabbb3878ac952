"""OpenDocument's element names, and what is particular to its text."""

import re
from collections import Counter
from itertools import pairwise

from inkhorn.documents.formats.opendocument.styles import Styles
from inkhorn.documents.formats.xml.dialect import Dialect, roles
from inkhorn.documents.formats.xml.parser import attribute
from inkhorn.documents.formats.xml.part import XmlPart
from inkhorn.documents.formats.xml.reader import LETTERS, Element, XmlReader
from inkhorn.documents.formats.xml.scripts import classify_scripts
from inkhorn.documents.formats.xml.tags import prefix_for
from inkhorn.documents.formats.xml.texts import Text
from inkhorn.documents.formats.xml.tree import number

NAMESPACE = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"
_PLAIN_PREFIXES = ("office", "text", "table", "style", "presentation", "chart", "form")
# What these show was written as prose. Any other element among a paragraph's words is filled in from data.
_SPANS = """text:span text:a text:meta text:meta-field text:ruby text:ruby-base text:bookmark-ref
    text:reference-ref text:sequence-ref text:placeholder text:text-input loext:content-control"""
_DIALECT = Dialect(
    {NAMESPACE.format(each): each for each in _PLAIN_PREFIXES}
    | {
        NAMESPACE.format("drawing"): "draw",
        NAMESPACE.format("svg-compatible"): "svg",
        NAMESPACE.format("datastyle"): "number",
        "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0": "calcext",
        "urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0": "loext",
    },
    roles(
        {
            "mixed": """text:p text:h svg:title svg:desc text:index-title-template presentation:footer-decl
                presentation:header-decl text:note-continuation-notice-forward
                text:note-continuation-notice-backward""",
            "span": _SPANS,
            "break": "text:tab text:line-break",
            "invisible": "text:s text:soft-page-break text:bookmark",
            "skipped": "text:deletion text:ruby-text office:binary-data draw:enhanced-geometry",
        }
    ),
    prose_attributes={
        "text:a": ("title",),
        "table:help-message": ("title",),
        "table:error-message": ("title",),
    },
    asides=frozenset(("svg:title", "svg:desc", "text:index-title-template", "table:content-validations")),
)
_MARKER = re.compile(r"text:(?:note|number|change|(?!bibliography).*-(?:start|end|mark))|(?!text:).*")
_COUNTERS = ("text:page-number", "text:page-count", "text:sheet-name")
_HIDDEN = "hidden text is not read"
_OMITTED_IF_WORDS = {
    "text:deletion": "tracked deletions are not read",
    "text:ruby-text": "the small text above a word (ruby) is not read",
    "text:hidden-text": _HIDDEN,
}
_FIELD = "what is filled into a field, such as a date, a citation or a variable, stays as it is"
_NUMBERING = "the words in automatic numbers, such as “Chapter 1”, stay as they are"
_WORDS_IN_ATTRIBUTES = {
    **dict.fromkeys(
        ("text:alphabetical-index-mark", "text:toc-mark"), "the entries of an index stay as they are"
    ),
    **dict.fromkeys(("text:outline-level-style", "text:list-level-style-number"), _NUMBERING),
}
_WHITE_SPACE, _SPACES = re.compile(r"[ \t\r\n]+"), re.compile("  +")
_WIDEST_SPACE = 2  # more set words apart, as a tab does


class OpenReader(XmlReader):
    def __init__(self) -> None:
        super().__init__(_DIALECT)
        self.styles = Styles()
        self.objects: dict[str, str] = {}  # the place of each embedded one, by its folder
        self.shapes: dict[int, int] = {}  # where the shape around a paragraph starts, by its line
        self._counts = Counter[str]()
        self._outer_places: list[tuple[Element, str]] = []
        self._span_looks: dict[int, dict[str, str]] = {}

    def read(self, name: str, xml: bytes, *, is_aside: bool = False) -> XmlPart:
        part = super().read(name, xml, is_aside=is_aside)
        if prefix := prefix_for(xml, re.escape(NAMESPACE.format("text"))):
            part.spell = lambda text, _: _SPACES.sub(
                lambda run: " " + f"<{prefix}s/>" * len(run[0][1:]), text
            )
        return part

    def opened(self, element: Element) -> None:
        name, attributes, parent = element.name, element.attributes, self.path[-1]
        if name.startswith("style:"):
            self.styles.add(element, parent)
        if place := self._place_of(element):
            self._outer_places.append((element, self.place))
            self.place = place
        if element.role == "mixed":
            self._open_paragraph(element)
        elif element.role == "span":
            own = self.styles.look("text", attribute(attributes, "style-name"))
            own = own if name == "text:span" else own | {"element": str(element.start)}
            self._span_looks[element.start] = self._look(parent.spans) | own
        elif name == "text:s" and number(attribute(attributes, "c"), 1) > _WIDEST_SPACE:
            element.role = "break"
        elif name in _WORDS_IN_ATTRIBUTES:
            words = " ".join(
                attribute(attributes, each) for each in ("string-value", "num-prefix", "num-suffix")
            )
            if re.search(r"[^\W\d_]{3}", words):
                self.omit(_WORDS_IN_ATTRIBUTES[name])
        elif name in ("draw:object", "draw:object-ole"):
            self.objects[attribute(attributes, "href").removeprefix("./").rstrip("/")] = self.place
        elif name == "draw:control":
            self.omit("the text of a form control is not read")
        elif parent.holds_text and element.role == "other" and not _MARKER.fullmatch(name):
            element.role = "piece"

    @property
    def _in_body(self) -> bool:
        return self.place.startswith("paragraph") and bool(self._outer_places)

    def _place_of(self, element: Element) -> str:
        name = element.name
        if name == "draw:page":
            kind = "slide"
        elif name == "text:note":
            kind = "endnote" if attribute(element.attributes, "note-class") == "endnote" else "footnote"
        elif name == "office:annotation" and self._in_body:
            kind = "comment"
        elif name.startswith(("style:header", "style:footer")) and self.path[-1].name == "style:master-page":
            return name[6:12]
        else:
            return {"office:text": "paragraph 1", "office:presentation": "footer"}.get(name, "")
        self._counts[kind] += 1
        return f"{kind} {self._counts[kind]}"

    def _open_paragraph(self, element: Element) -> None:
        if not self.depth and self._in_body:
            self.place = f"paragraph {self._counts['paragraph'] + 1}"
        if self.place == "slide master":
            element.is_aside = True
            kinds = (attribute(each.attributes, "class") for each in self.path if each.name == "draw:frame")
            if any(kind not in ("", "footer", "header") for kind in kinds):
                element.role = "skipped"  # "Click to edit", which no slide shows

    def begin_paragraph(self) -> None:
        if self.place.startswith("slide") and self.paragraph.element.name.startswith("text:"):
            names = [each.name for each in self.path]
            if "draw:page" in names and not {"table:table", "presentation:notes", "office:annotation"} & {
                *names
            }:
                shapes = (each for each in reversed(self.path) if each.name.startswith("draw:"))
                self.shapes[self.line] = next(each.start for each in shapes if each.name != "draw:text-box")

    def closed(self, element: Element) -> None:
        name, paragraph = element.name, self.paragraph
        is_field = element.role == "piece" and name not in _COUNTERS
        if self._outer_places and self._outer_places[-1][0] is element:
            self.place = self._outer_places.pop()[1]
        if name == "text:s" and element.role == "invisible" and paragraph.texts and self.path[-1].holds_text:
            spaces = " " * max(1, number(attribute(element.attributes, "c"), 1))
            end = self.end_of(element)
            self.add_text(Text(spaces, element.start, end, name, None, element.spans, paragraph.between))
        elif (is_field or name in _OMITTED_IF_WORDS) and LETTERS.search("".join(element.words)):
            self.omit(_OMITTED_IF_WORDS.get(name, _FIELD))

    def add_text(self, text: Text) -> None:
        """A space that is spelt as an element is one text with its neighbours."""
        texts = self.paragraph.texts
        if text.kind == "prose" and text.name != "text:s":
            text.words = _WHITE_SPACE.sub(" ", text.words)
            if (
                texts
                and texts[-1].name != "text:s"
                and texts[-1].words.endswith(" ")
                and not text.between - {"span"}
            ):
                text.words = text.words.removeprefix(" ")
        if self._in_body and text.words.strip():
            self._counts["paragraph"] = int(self.place.split()[1])
        if texts and texts[-1].end == text.start and texts[-1].kind == text.kind == "prose":
            texts[-1].words += text.words
            texts[-1].end, texts[-1].name = text.end, text.name
        else:
            super().add_text(text)

    def classify(self, texts: list[Text]) -> None:
        base = self.styles.look("paragraph", attribute(self.paragraph.element.attributes, "style-name"))
        looks = {text: base | self._look(text.spans) for text in texts}
        for text, look in looks.items():
            if look.get("display") == "none" and LETTERS.search(text.words):
                self.places.omit(self.line, _HIDDEN)
            if look.get("display") == "none" or "code" in base:
                text.kind = "markup"
            elif "code" in look and text.kind == "prose":
                text.kind = "verbatim"
        classify_scripts(texts, lambda text: _rise(looks[text].get("text-position", "")))
        for one, other in pairwise(texts):
            other.is_seamless = (
                other.between == {"span"} and looks[one] == looks[other] and one.kind != "markup"
            )
        # Such a mark opens or closes a span that no reader sees. Other spans must not move past it.
        if any(other.is_seamless and len(one.spans) != len(other.spans) for one, other in pairwise(texts)):
            for text in texts:
                text.between = text.between and text.between | {"other"}

    def _look(self, spans: tuple[int, ...]) -> dict[str, str]:
        return self._span_looks[spans[-1]] if spans else {}


def _rise(position: str) -> int:
    """From "super 58%", "sub" or "-33% 58%"."""
    height = position.partition(" ")[0]
    return {"super": 1, "sub": -1}.get(height) or number(height.rstrip("%").partition(".")[0])
