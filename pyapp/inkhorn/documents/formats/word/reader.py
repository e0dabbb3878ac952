"""Word's element names, and what is particular to its text."""

import re
from dataclasses import dataclass, field

from inkhorn.documents.formats.office.drawing import (
    DRAWING,
    EMBEDDED,
    EQUATION,
    WORD_IN_EQUATION,
    WORKBOOK,
    ooxml_prefixes,
)
from inkhorn.documents.formats.word.styles import WordStyles
from inkhorn.documents.formats.word.typography import NO_BREAK_HYPHEN, SOFT_HYPHEN
from inkhorn.documents.formats.xml.dialect import Dialect, Role, roles
from inkhorn.documents.formats.xml.parser import attribute
from inkhorn.documents.formats.xml.reader import LETTERS, Element, OpenParagraph, XmlReader
from inkhorn.documents.formats.xml.scripts import BEFORE_NOTE, ORDINAL, SCRIPT
from inkhorn.documents.formats.xml.texts import Text

_WORD = DRAWING | Dialect(
    ooxml_prefixes(w="wordprocessingml/main", m="officeDocument/math", wp="drawingml/wordprocessingDrawing"),
    roles(
        {
            "paragraph": "w:p",
            "run": "w:r",
            "properties": "w:rPr w:pPr",
            "text": "w:t",
            "span": "w:hyperlink",
            "break": "w:tab w:ptab w:br w:cr",
            "piece": "w:noBreakHyphen w:softHyphen w:sym w:pgNum m:oMath",
            "invisible": "w:proofErr w:lastRenderedPageBreak w:bookmarkStart w:bookmarkEnd w:lang w:noProof",
            "skipped": "w:del w:moveFrom w:rt w:rPrChange w:pPrChange w:instrText m:oMathPara",
        }
    ),
    prose_attributes={
        "wp:docPr": ("descr", "title"),
        "w:hyperlink": ("tooltip",),
        "w:listItem": ("displayText",),
        "w:listEntry": ("val",),
        "w:tblCaption": ("val",),
        "w:tblDescription": ("val",),
    },
    asides=frozenset(("w:glossaryDocument",)),
    trimmed_runs=frozenset(("w:r",)),
)

_OTHER_FILE = "the text of an inserted file is not read"
_OMITTED = {
    "w:object": EMBEDDED,
    "w:altChunk": _OTHER_FILE,
    "w:subDoc": _OTHER_FILE,
    "w:dataBinding": "a content control is linked to data, from which Word may restore its old text",
    "c:externalData": WORKBOOK,
    "cx:externalData": WORKBOOK,
}
_DELETED = "tracked deletions are not read"
_OMITTED_IF_WORDS = {
    # These are skipped only in a hidden run.
    **dict.fromkeys(("w:t", "w:drawing", "w:pict", "mc:AlternateContent"), "hidden text is not read"),
    "w:del": _DELETED,
    "w:moveFrom": _DELETED,
    "w:rt": "the small text above a word (ruby) is not read",
}
_NOTES = {"w:footnote": "footnote", "w:endnote": "endnote", "w:comment": "comment"}

# What these fields show was written as prose. Word fills in the others from data.
_PROSE_FIELDS = {
    "HYPERLINK",
    "TOC",
    "INDEX",
    "TOA",
    "REF",
    "STYLEREF",
    "FORMTEXT",
    "IF",
    "QUOTE",
    "INCLUDETEXT",
}
_FIELDS_WITH_WORDS_IN_CODE = {"MACROBUTTON", "GOTOBUTTON", "XE", "TC", "IF", "QUOTE"}

_HYPHENS = {"w:noBreakHyphen": NO_BREAK_HYPHEN, "w:softHyphen": SOFT_HYPHEN}
_MOST_TEXTS_IN_DROP_CAP = 10
_DEEPEST_FIELD = 20

# A shifted position also serves for layout, so there only what looks like a sub- or superscript counts.
_SCRIPTS = {"w:vertAlign": SCRIPT, "w:position": re.compile(r"\d[\d,–-]{0,19}|st|nd|rd|th")}
_STARTS_WITH_WORD = re.compile(r"[^\W\d]{2}")


@dataclass
class _Field:
    first: Element
    container: Element  # of its runs
    texts: list[Text]  # of its passage, of which `index` came before it
    index: int
    between: set[Role]
    code: list[str] = field(default_factory=list)


class WordReader(XmlReader):
    def __init__(self, styles: WordStyles) -> None:
        super().__init__(_WORD)
        self._styles = styles
        self._fields: list[_Field] = []
        self._paragraphs = 0  # of the body, with text
        self._notes: dict[str, dict[str, int]] = {kind: {} for kind in _NOTES.values()}  # numbers, by id
        self._referenced: set[str] = set()  # the ids of bookmarks
        self._drop_cap: tuple[OpenParagraph, Element] | None = None  # with its parent
        self._initial_letters: dict[Text, int] = {}  # by a drop cap's last text
        self._after_initials: list[tuple[Text, int]] = []

    def take_drop_caps(self) -> dict[str, int]:
        """Of the part just read: the mark that ends each drop cap, and how many letters it has."""
        found, self._after_initials = self._after_initials, []
        return {text.mark: letters for text, letters in found}

    def opened(self, element: Element) -> None:
        name, parent = element.name, self.path[-1]
        self._find_place(element)
        is_content = parent.name == "w:r" and name not in ("w:rPr", "w:fldChar")
        if is_content and self._styles.hides(self.paragraph.element.properties, parent.properties):
            element.role = "skipped"
        elif name in _OMITTED:
            self.omit(_OMITTED[name])
        elif name == "m:oMathPara":
            self.finish_passage()
        elif name == "w:fldSimple":
            self._begin_field(element, parent).code.append(attribute(element.attributes, "instr"))
        elif name == "w:fldChar" and attribute(element.attributes, "fldCharType") == "begin":
            self._begin_field(element, self.path[-2])
        elif name in ("w:bookmarkStart", "w:bookmarkEnd"):
            # A cross-reference shows what its bookmark holds, so that one must stay around its words.
            if attribute(element.attributes, "name").startswith("_Ref"):
                self._referenced.add(attribute(element.attributes, "id"))
            if attribute(element.attributes, "id") in self._referenced:
                element.role = "other"
        elif name == "w:listItem":
            shows_value = not attribute(element.attributes, "displayText")
            if shows_value and LETTERS.search(attribute(element.attributes, "value")):
                self.omit("the choices of a drop-down list that are also its values stay as they are")

    def _find_place(self, element: Element) -> None:
        """Notes are numbered in the order in which the body refers to them."""
        if kind := _NOTES.get(element.name.removesuffix("Reference")):
            if attribute(element.attributes, "type") in ("", "normal"):
                numbers = self._notes[kind]
                number = numbers.setdefault(attribute(element.attributes, "id"), len(numbers) + 1)
                if element.name in _NOTES:
                    self.place = f"{kind} {number}"
        elif element.name == "w:p" and not self.depth and self.place.startswith("paragraph"):
            self.place = f"paragraph {self._paragraphs + 1}"
        elif element.name == "w:t" and self.place.startswith("paragraph"):
            self._paragraphs = int(self.place.split()[1])

    def closed(self, element: Element) -> None:
        name = element.name
        if name == "w:instrText" and self._fields:
            self._fields[-1].code += element.words
        elif name in ("m:oMath", "m:oMathPara") and any(map(WORD_IN_EQUATION.search, element.words)):
            self.omit(EQUATION)
        elif name in _OMITTED_IF_WORDS and LETTERS.search("".join(element.words)):
            self.omit(_OMITTED_IF_WORDS[name])
        elif name == "w:fldSimple" and element.role != "skipped":
            self._end_field(element, self.path[-1])
        elif name == "w:fldChar" and attribute(element.attributes, "fldCharType") == "end":
            self._end_field(element, self.path[-2])
        elif name == "w:sym" and element.role == "piece":
            symbol = self.paragraph.texts[-1]
            # LibreOffice sets all that follows a symbol in its run in the symbol's font.
            symbol.words, symbol.place = "□", "across runs" if symbol.run else symbol.place
            if attribute(element.attributes, "font") != "Symbol":
                symbol.name = "dingbat"
        if self._drop_cap and self._drop_cap[1] is element:
            self._end_drop_cap()

    def begin_paragraph(self) -> None:
        if self._drop_cap and self._drop_cap[1] is self.path[-2]:
            self.paragraph.texts, self._drop_cap = self._drop_cap[0].texts, None
        self._end_drop_cap()

    def end_paragraph(self) -> None:
        properties, texts = self.paragraph.element.properties, self.paragraph.texts
        style = self._styles.of_paragraph(properties)
        if (attribute(properties.get("w:numId", {}), "val") or style.list_id) in self._styles.worded_lists:
            self.omit("the words in automatic numbers, such as “Chapter 1”, stay as they are")
        is_drop_cap = attribute(properties.get("w:framePr", {}), "dropCap") in ("drop", "margin")
        if is_drop_cap and 0 < len(texts) <= _MOST_TEXTS_IN_DROP_CAP:
            self._drop_cap = self.paragraph, self.path[-1]
            self._initial_letters[texts[-1]] = sum(map(str.isalnum, "".join(t.words for t in texts)))
        else:
            self.finish_passage()

    def _end_drop_cap(self) -> None:
        """No paragraph follows it."""
        if self._drop_cap:
            current, self.paragraph, self._drop_cap = self.paragraph, self._drop_cap[0], None
            self.finish_passage()
            self.paragraph = current

    def _begin_field(self, first: Element, container: Element) -> _Field:
        texts = self.paragraph.texts
        self._fields.append(_Field(first, container, texts, len(texts), set(self.paragraph.between)))
        return self._fields[-1]

    def _end_field(self, last: Element, container: Element) -> None:
        """A field that Word fills in becomes one piece, so that no word of the sentence gets into it."""
        if not self._fields:
            return
        found = self._fields.pop()
        first, texts = found.first, self.paragraph.texts
        kind = "".join("".join(found.code).upper().split(maxsplit=1)[:1])
        if kind in _FIELDS_WITH_WORDS_IN_CODE:
            self.omit(f"the words in the code of a field ({kind}) stay as they are")
        is_whole = texts is found.texts and container is found.container and first.name == last.name
        if (
            not is_whole
            or len(self._fields) > _DEEPEST_FIELD
            or (first.name == "w:fldChar" and not first.run)
        ):
            return
        shown = "".join(text.words for text in texts[found.index :])
        has_words = LETTERS.search(shown)
        if (has_words and kind in _PROSE_FIELDS) or not (shown or kind.endswith(("PAGE", "PAGES"))):
            return
        if has_words:
            self.omit(
                "what Word fills into a field, such as a date, a citation or a merge field, stays as it is"
            )
        del texts[found.index :]
        piece = Text(
            shown, first.start, self.end_of(last), "field", None, first.spans, found.between, "piece"
        )
        piece.run, piece.place = (first.run, "across runs") if first is not last else (None, "between runs")
        self.add_text(piece)

    def classify(self, texts: list[Text]) -> None:
        in_code = self._styles.of_paragraph(self.paragraph.element.properties).is_code
        last, tail = None, ""
        for index, text in enumerate(texts):
            following = texts[index + 1].words[:2] if index + 1 < len(texts) else ""
            is_changed = not last or (text.run is not last.run and text.properties != last.properties)
            shift = _shift(text) if is_changed and text.kind == "prose" else ""
            if index and texts[index - 1] in self._initial_letters:
                text.is_seamless = True
                self._after_initials.append((text, self._initial_letters[texts[index - 1]]))
            if text.name in _HYPHENS:
                # "10‑12" must come through whole, while "well‑known" is a word to translate.
                in_number = text.name == "w:noBreakHyphen" and tail[-1:].isdigit() and following[:1].isdigit()
                text.words, text.kind = _HYPHENS[text.name], "piece" if in_number else "character"
            if in_code or (text.name in _HYPHENS and text.place != "in run"):
                text.kind = "markup"
            elif (shift == "raised" or text.name in ("field", "dingbat")) and BEFORE_NOTE.search(tail):
                text.kind = "markup"  # it stays between two texts, as a footnote's mark does
            elif text.name in ("field", "dingbat") and _STARTS_WITH_WORD.match(following):
                text.kind = "markup"  # as a piece it would hide that word from the model
            elif shift and ORDINAL.fullmatch(text.words) and tail[-1:].isdigit():
                # Word raises the end of "1st" as one types. Other languages have no such ending.
                text.kind, tail = "suffix", ""
            else:
                if text.kind == "prose" and (shift or self._styles.of_run(text.properties).is_code):
                    text.kind = "verbatim"
                last, tail = text, "" if shift else (tail + text.words)[-3:]


def _shift(text: Text) -> str:
    """Whether a text is "raised" or "lowered", as a power or an index is."""
    for name, pattern in _SCRIPTS.items():
        if (value := attribute(text.properties.get(name, {}), "val")) not in ("", "baseline", "0"):
            direction = "lowered" if value.startswith(("sub", "-")) else "raised"
            return direction if pattern.fullmatch(text.words) else ""
    return ""
