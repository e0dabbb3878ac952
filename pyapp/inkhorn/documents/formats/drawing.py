"""DrawingML: the shapes, charts and SmartArt that all Office formats share."""

import re

from inkhorn.documents.formats.xml.dialect import Dialect, roles

PART_TYPE = re.compile(
    r"application/vnd\.(?:openxmlformats-officedocument\.drawingml\.(?:chart|chartshapes|diagramData)"
    r"|ms-office\.(?:chartex|drawingml\.diagramDrawing))\+xml"
)
_ALT_TEXT = ("descr", "title")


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
            "piece": "a:fld",
            "invisible": "a:rPr@lang a:rPr@altLang a:rPr@dirty a:rPr@err a:rPr@smtClean a:rPr@noProof",
            "skipped": "c:numCache c:numLit cx:numDim c:pivotSource",
        }
    ),
    prose_attributes={"pic:cNvPr": _ALT_TEXT, "v:shape": ("alt",), "v:textpath": ("string",)},
    asides=frozenset(("mc:Fallback", "dsp:drawing")),
)
