"""Word's element names, and what is particular to its text."""

import re

from inkhorn.documents.formats.xml_reader import Role, Text, XmlReader

_PREFIXES = {
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main": "w",
    "http://purl.oclc.org/ooxml/wordprocessingml/main": "w",
}
_NAMES: dict[Role, str] = {
    "paragraph": "w:p",
    "run": "w:r",
    "properties": "w:rPr",
    "text": "w:t",
    "span": "w:hyperlink",
    "break": "w:tab w:ptab w:br w:cr",
    "invisible": "w:proofErr w:lastRenderedPageBreak w:bookmarkStart w:bookmarkEnd w:softHyphen "
    "w:lang w:noProof",
}
_CODE_STYLE = re.compile(
    r"(?:Source|HTML|Inline)?Code(?:Char|Block)?|Verbatim\w*|HTMLPreformatted|SourceText"
)
_ORDINAL = re.compile(r"st|nd|rd|th")
# A shifted position also serves for layout, so there only what looks like a sub- or superscript counts.
_SCRIPTS = {"w:vertAlign": re.compile(r"\S{1,20}"), "w:position": re.compile(r"\d[\d,–-]{0,19}|st|nd|rd|th")}
# A raised number after a word or a punctuation mark refers to a note. After a unit or a digit it is a power.
_BEFORE_NOTE = re.compile(r"(?:[^\W\d]{3}|[.,;:!?\"”])$")


class WordReader(XmlReader):
    prefixes, roles = _PREFIXES, {name: role for role, names in _NAMES.items() for name in names.split()}
    _in_code_paragraph = False

    def opened(self, name: str, attributes: dict[str, str]) -> None:
        if name in ("w:p", "w:pStyle"):
            self._in_code_paragraph = _names_code(attributes)

    def classify(self, texts: list[Text]) -> None:
        last, tail = None, ""
        for text in texts:
            shift = _shift(text) if not last or text.properties != last.properties else ""
            if self._in_code_paragraph or (shift == "raised" and _BEFORE_NOTE.search(tail)):
                text.kind = "markup"  # it stays between two texts, as a footnote's mark does
            elif shift and _ORDINAL.fullmatch(text.words) and tail[-1:].isdigit():
                # Word raises the end of "1st" as one types. Other languages have no such ending.
                text.kind, tail = "suffix", ""
            else:
                is_code = any(name == "w:rStyle" and _names_code(values) for name, values in text.properties)
                text.kind = "verbatim" if shift or is_code else "prose"
                last, tail = text, "" if shift else (tail + text.words)[-3:]


def _shift(text: Text) -> str:
    for name, attributes in reversed(text.properties):
        if name in _SCRIPTS and (value := "".join(attributes.values())) not in ("baseline", "0"):
            direction = "lowered" if value.startswith(("sub", "-")) else "raised"
            return direction if _SCRIPTS[name].fullmatch(text.words) else ""
    return ""


def _names_code(attributes: dict[str, str]) -> bool:
    return any(_CODE_STYLE.fullmatch(value) for value in attributes.values())
