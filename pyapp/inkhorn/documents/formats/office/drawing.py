"""DrawingML: the shapes, charts and SmartArt that all Office formats share."""

import re

from inkhorn.documents.formats.xml.dialect import Dialect, roles
from inkhorn.documents.formats.xml.parser import attribute
from inkhorn.documents.formats.xml.reader import LETTERS, Element, XmlReader
from inkhorn.documents.formats.xml.scripts import classify_scripts
from inkhorn.documents.formats.xml.texts import Text
from inkhorn.documents.formats.xml.tree import number

PART_TYPE = re.compile(
    r"application/vnd\.(?:openxmlformats-officedocument\.drawingml\.(chart|chartshapes|diagramData)"
    r"|ms-office\.(?:drawingml\.)?(chartex|diagramDrawing))\+xml"
)
LINKS = ("drawing", "chart", "chartEx", "chartUserShapes", "diagramData", "diagramDrawing")
ALT_TEXT = ("descr", "title")
EMBEDDED = "the text of an embedded object is not read"
EQUATION = "the words in an equation stay as they are"
WORKBOOK = "the workbook behind a chart is not read, so Edit Data brings back the chart's old labels"
WORD_IN_EQUATION = re.compile(r"[a-z]{4}")  # shorter ones are functions and products


def ooxml_prefixes(**paths: str) -> dict[str, str]:
    """The transitional and the strict namespace for each prefix, from a path such as "drawingml/chart"."""
    prefixes = {}
    for prefix, path in paths.items():
        prefixes[f"http://schemas.openxmlformats.org/{path.replace('/', '/2006/')}"] = prefix
        prefixes[f"http://purl.oclc.org/ooxml/{path}"] = prefix
    return prefixes


DRAWING = Dialect(
    ooxml_prefixes(a="drawingml/main", c="drawingml/chart", pic="drawingml/picture")
    | {
        "http://schemas.microsoft.com/office/drawing/2014/chartex": "cx",
        "http://schemas.microsoft.com/office/drawing/2008/diagram": "dsp",
        "http://schemas.microsoft.com/office/drawing/2010/main": "a14",
        "http://schemas.openxmlformats.org/markup-compatibility/2006": "mc",
        "urn:schemas-microsoft-com:vml": "v",
    },
    roles(
        {
            "paragraph": "a:p",
            "mixed": "c:v c:name cx:v cx:pt",
            "run": "a:r",
            "properties": "a:rPr",
            "text": "a:t",
            "break": "a:br",
            "piece": "a:fld a14:m",
            "invisible": "a:rPr@lang a:rPr@altLang a:rPr@dirty a:rPr@err a:rPr@smtClean a:rPr@noProof",
            "skipped": "c:numCache c:numLit cx:numDim c:pivotSource a:custGeom a:lstStyle",
        }
    ),
    prose_attributes={
        "pic:cNvPr": ALT_TEXT,
        "a:hlinkClick": ("tooltip",),
        "v:shape": ("alt",),
        "v:textpath": ("string",),
    },
    asides=frozenset(("mc:Fallback", "dsp:drawing")),
)


class DrawingReader(XmlReader):
    def opened(self, element: Element) -> None:
        if element.name in ("c:externalData", "cx:externalData"):
            self.omit(WORKBOOK)

    def closed(self, element: Element) -> None:
        if element.name == "a14:m" and any(map(WORD_IN_EQUATION.search, element.words)):
            self.omit(EQUATION)
        elif element.name == "a:fld" and LETTERS.search("".join(element.words)):
            if attribute(element.attributes, "type").startswith("datetime"):
                self.omit("a date that is filled in automatically stays as it is")
        elif element.name == "a:r" and element.properties.get("a:hlinkClick", {}).get("tooltip"):
            self.omit("the tip of a link within a text stays as it is")

    def classify(self, texts: list[Text]) -> None:
        classify_scripts(texts, _rise)


def _rise(text: Text) -> int:
    position = text.properties.get("x:vertAlign", {}).get("val", "")
    shift = text.properties.get("baseline", {}).get("baseline", "")
    return {"superscript": 1, "subscript": -1}.get(position) or number(shift.rstrip("%"))
