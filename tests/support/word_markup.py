"""Pieces of WordprocessingML, and a document's text as Word would show it."""

from xml.etree import ElementTree

from tests.support.translating import part_of, run

DRAWING = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
CHART = 'xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"'
VML = 'xmlns:v="urn:schemas-microsoft-com:vml"'
NO_BREAK = "<w:r><w:noBreakHyphen/></w:r>"
SOFT = "<w:r><w:softHyphen/></w:r>"
ALPHA = '<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>'
DROP_CAP = '<w:pPr><w:framePr w:dropCap="drop" w:lines="3" w:wrap="around" w:vAnchor="text"/></w:pPr>'


def maths(text):
    namespace = "http://schemas.openxmlformats.org/officeDocument/2006/math"
    return f'<m:oMath xmlns:m="{namespace}"><m:r><m:t>{text}</m:t></m:r></m:oMath>'


def field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText> {code} </w:instrText></w:r>{separate}{run(result)}{end}"


def text_box(content):
    box = f"<v:textbox><w:txbxContent>{content}</w:txbxContent></v:textbox>"
    return f'<w:r><w:pict><v:shape {VML} style="width:150pt;height:30pt">{box}</v:shape></w:pict></w:r>'


def ruby(base, reading):
    parts = f"<w:rubyPr/><w:rt>{run(reading)}</w:rt><w:rubyBase>{run(base)}</w:rubyBase>"
    return f"<w:r><w:ruby>{parts}</w:ruby></w:r>"


_SIGNS = {"noBreakHyphen": "‑", "softHyphen": "¬", "sym": "α", "tab": "\t"}
_BRACKETS = {"oMath": "$$", "txbxContent": "[]", "rt": "()", "moveFrom": "<>", "fldSimple": "{}"}
_FIELD_SIGNS = {"begin": "{", "separate": "", "end": "}"}


def shown(data, name="word/document.xml"):
    """A paragraph a line. Bold runs are in capitals, and signs stand for what is not text."""

    def local(element):
        return element.tag.rpartition("}")[2]

    def show(element):
        kind = local(element)
        if kind == "fldChar":
            return _FIELD_SIGNS[next(iter(element.attrib.values()))]
        inner = (element.text or "") if kind == "t" else "".join(map(show, element))
        if kind == "r" and any(local(each) == "b" for child in element for each in child):
            return inner.upper()
        if kind in _BRACKETS:
            return inner.strip("\n").join(_BRACKETS[kind])
        return _SIGNS.get(kind, inner + "\n" * (kind == "p"))

    return show(ElementTree.fromstring(part_of(data, name))).strip("\n")
