"""What Word's styles and lists say about the text that uses them."""

import re
from typing import NamedTuple

from inkhorn.documents.formats.xml.parser import Attributes, attribute, walk

_CODE_STYLE = re.compile(
    r"(?:Source|HTML|Inline)?Code(?:Char|Block)?|Verbatim\w*|HTMLPreformatted(?:Char)?|SourceText"
)
_WORD = re.compile(r"[^\W\d_]{3}")
_MOST_ANCESTORS = 30  # a damaged file's styles may be based on each other


class WordStyle(NamedTuple):
    is_hidden: bool
    is_code: bool
    list_id: str


def is_on(attributes: Attributes) -> bool:
    return attribute(attributes, "val") not in ("0", "false", "off")


class WordStyles:
    def __init__(self) -> None:
        self._own: dict[str, dict[str, Attributes]] = {}  # what each style says itself, by id
        self._resolved: dict[str, WordStyle] = {}
        self._default_paragraph = ""
        self._hides_all = False
        self.worded_lists: set[str] = set()  # their numbers come with words, as in "Chapter 1"

    def read_styles(self, name: str, xml: bytes) -> None:
        current: dict[str, Attributes] = {}

        def visit(path: list[str], attributes: Attributes) -> None:
            nonlocal current
            match path[1:]:
                case ["style"]:
                    identifier = attribute(attributes, "styleId")
                    current = self._own[identifier] = {}
                    is_default = attribute(attributes, "default") in ("1", "true", "on")
                    if is_default and attribute(attributes, "type") == "paragraph":
                        self._default_paragraph = identifier
                case (
                    ["style", "name" | "basedOn"]
                    | ["style", "rPr", "vanish"]
                    | ["style", "pPr", "numPr", "numId"]
                ):
                    current[path[-1]] = attributes
                case ["docDefaults", "rPrDefault", "rPr", "vanish"]:
                    self._hides_all = is_on(attributes)

        walk(name, xml, visit)

    def read_lists(self, name: str, xml: bytes) -> None:
        worded: set[str] = set()
        current = ""

        def visit(path: list[str], attributes: Attributes) -> None:
            nonlocal current
            if len(path) == 2:
                current = attribute(attributes, f"{path[1]}Id")
            elif path[-1] == "lvlText" and _WORD.search(attribute(attributes, "val")):
                (worded if path[1] == "abstractNum" else self.worded_lists).add(current)
            elif path[-1] == "abstractNumId" and attribute(attributes, "val") in worded:
                self.worded_lists.add(current)

        walk(name, xml, visit)

    def of_paragraph(self, properties: dict[str, Attributes]) -> WordStyle:
        return self._resolve(attribute(properties.get("w:pStyle", {}), "val") or self._default_paragraph)

    def of_run(self, properties: dict[str, Attributes]) -> WordStyle:
        return self._resolve(attribute(properties.get("w:rStyle", {}), "val"))

    def hides(self, paragraph: dict[str, Attributes], run: dict[str, Attributes]) -> bool:
        if "w:vanish" in run:
            return is_on(run["w:vanish"])
        # A character style toggles what the paragraph's style says.
        return self._hides_all or self.of_paragraph(paragraph).is_hidden != self.of_run(run).is_hidden

    def _resolve(self, identifier: str) -> WordStyle:
        if identifier not in self._resolved:
            names, inherited, ancestor = list[str](), dict[str, Attributes](), identifier
            while ancestor and len(names) < 2 * _MOST_ANCESTORS:
                own = self._own.get(ancestor, {})
                # Word in another language has other ids for its own styles, but the same names.
                names += ancestor[:50], attribute(own.get("name", {}), "val")[:50].replace(" ", "")
                inherited, ancestor = own | inherited, attribute(own.get("basedOn", {}), "val")
            self._resolved[identifier] = WordStyle(
                "vanish" in inherited and is_on(inherited["vanish"]),
                any(map(_CODE_STYLE.fullmatch, names)),
                attribute(inherited.get("numId", {}), "val"),
            )
        return self._resolved[identifier]
