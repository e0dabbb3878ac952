"""What OpenDocument's styles say about the text, cells and shapes that use them."""

from dataclasses import dataclass, field

from inkhorn.documents.formats.xml.parser import Attributes, attribute
from inkhorn.documents.formats.xml.reader import Element

_CODE_STYLES = ("Source_20_Text", "Preformatted_20_Text", "Teletype", "Source_Text")
_UNSEEN = ("rsid", "language", "country", "rfc-language-tag", "script")  # how such properties' names start
_MOST_ANCESTORS = 30  # a damaged file's styles may be based on each other


@dataclass
class _Style:
    parent: str
    text: dict[str, str] = field(default_factory=dict)
    conditions: list[Attributes] = field(default_factory=list)


class Styles:
    """Those of a file replace the automatic styles of the same name in the file before."""

    def __init__(self) -> None:
        self._own: dict[tuple[str, str], _Style] = {}  # by family and name
        self._looks: dict[tuple[str, str], dict[str, str]] = {}
        self._current = _Style("")

    def add(self, element: Element, parent: Element) -> None:
        attributes = element.attributes
        if element.name == "style:style":
            self._current = _Style(attribute(attributes, "parent-style-name"))
            self._own[attribute(attributes, "family"), attribute(attributes, "name")] = self._current
            self._looks.clear()
        elif parent.name == "style:style" and element.name == "style:text-properties":
            named = ((key.rpartition(" ")[2], value) for key, value in attributes.items())
            self._current.text = {key: value for key, value in named if not key.startswith(_UNSEEN)}
        elif parent.name == "style:style" and element.name == "style:map":
            self._current.conditions.append(attributes)

    def look(self, family: str, name: str) -> dict[str, str]:
        """The properties of its text, and "code" if it is a style for code."""
        if (family, name) not in self._looks:
            look, ancestor = dict[str, str](), name
            for _ in range(_MOST_ANCESTORS):
                style = self._own.get((family, ancestor))
                look = (
                    (style.text if style else {}) | look | ({"code": ""} if ancestor in _CODE_STYLES else {})
                )
                if not (style and (ancestor := style.parent)):
                    break
            self._looks[family, name] = look
        return self._looks[family, name]

    def conditions(self, cell_style: str) -> list[Attributes]:
        style = self._own.get(("table-cell", cell_style))
        return style.conditions if style else []
