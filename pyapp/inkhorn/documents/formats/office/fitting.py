"""Shrink text that a translation has made too long for its shape.

PowerPoint does not fit text when it opens a file: it draws it at the scale that the file stores.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, takewhile

from inkhorn.documents.formats.office.text_size import (
    FONT_WIDTHS,
    Size,
    TextLine,
    fits,
    text_size,
    word_widths,
)
from inkhorn.documents.formats.xml.tags import ByteEdit, edited, with_attribute
from inkhorn.documents.formats.xml.tree import Node, number, read_tree

_POINT = 12_700  # in the file's units
_FULL_SCALE = 100_000
_STEP = 0.025
_AS_IT_IS = Size(1, 1)
_SMALLEST = 0.25  # as in PowerPoint
_SMALLEST_WITHOUT_BOX = 0.5  # for text that has room beside it: a table's, or a line that does not wrap
_AUTOFITS = ("noAutofit", "normAutofit", "spAutoFit")
_INSETS = {"l": 91_440, "r": 91_440, "t": 45_720, "b": 45_720}
# The share of its width and height that a shape leaves for text.
_TEXT_AREAS = {
    **dict.fromkeys(("ellipse", "wedgeEllipseCallout", "flowChartConnector", "hexagon"), (0.71, 0.71)),
    **dict.fromkeys(("diamond", "flowChartDecision", "triangle"), (0.5, 0.5)),
    **dict.fromkeys(("cloud", "cloudCallout", "chevron"), (0.65, 0.65)),
    **dict.fromkeys(("rightArrow", "leftArrow", "leftRightArrow"), (0.8, 0.5)),
    **dict.fromkeys(("upArrow", "downArrow"), (0.5, 0.8)),
    **dict.fromkeys(("roundRect", "wedgeRoundRectCallout"), (0.95, 0.9)),
}
_MASTER_KINDS = {"title": "title", "ctrTitle": "title", "dt": "dt", "ftr": "ftr", "sldNum": "sldNum"}


class Template:
    """What a slide inherits from its layout, its master and the presentation."""

    def __init__(self, layout: Node, master: Node, presentation: Node) -> None:
        self.height = number(presentation.find("sldSz").get("cy")) / _POINT
        self.defaults = presentation.find("defaultTextStyle")
        self._styles = master.find("txStyles")
        in_layout, in_master = (
            [(shape, mark) for shape in each.all("sp") if (mark := _placeholder(shape))][::-1]
            for each in (layout, master)
        )
        self._by_index = {mark.get("idx", "0"): shape for shape, mark in in_layout}
        self._by_kind = {_kind(mark): shape for shape, mark in in_layout}
        self._in_master = {_kind(mark): shape for shape, mark in in_master}

    def ancestors(self, shape: Node) -> tuple[list[Node], Node]:
        """The shapes that it inherits from, nearest first, and the text style behind them."""
        if not (mark := _placeholder(shape)):
            return [], self.defaults
        kind = _kind(mark)
        found = self._by_index.get(mark.get("idx", "0")) or self._by_kind.get(kind), self._in_master.get(kind)
        style = self._styles.find(f"{kind}Style") or self._styles.find("otherStyle")
        return [each for each in found if each], style


@dataclass
class _Text:
    """A text body, before and after its translation."""

    body: Node
    styles: Sequence[Node]
    old: list[TextLine]
    new: list[TextLine]

    @classmethod
    def of(cls, old: Node, new: Node, styles: Sequence[Node]) -> "_Text":
        styles = [new.find("lstStyle"), *styles]
        return cls(new, styles, list(_lines(old, styles)), list(_lines(new, styles)))

    @property
    def has_grown(self) -> bool:
        def grew(old: Sequence[float], new: Sequence[float]) -> bool:
            return sum(new) > sum(old) or len(new) > len(old) or max(new, default=0) > max(old, default=0)

        return any(grew(old.words, new.words) for old, new in zip(self.old, self.new, strict=False))

    def scale_for(self, box: Size, old_scale: float, *, wraps: bool) -> float:
        room = box.width if wraps else None
        before = {font: text_size(self.old, room, old_scale, font) for font in FONT_WIDTHS}
        return _largest(
            old_scale,
            _SMALLEST if wraps else _SMALLEST_WITHOUT_BOX,
            lambda scale, font: fits(before[font], text_size(self.new, room, scale, font), box),
        )

    def resize(self, xml: bytes, scale: float) -> Iterator[ByteEdit]:
        """Where no scale can be stored, each run gets a smaller font."""
        for paragraph in self.body.all("p") if scale < 1 else ():
            defaults = [level.find("defRPr") for level in _levels(paragraph, self.styles)]
            for run in paragraph.all("r", "fld"):
                own = run.find("rPr")
                size = str(max(100, int(_font_size([own, *defaults]) * scale * 2) * 50))
                if own:
                    tag = own.tag(xml)
                    yield ByteEdit(own.start, own.start + len(tag), with_attribute(tag, "sz", size))
                elif run.children:
                    yield run.insert(xml, f'<{run.prefix(xml)}rPr sz="{size}"/>', run.children[0])


def fit_slide(name: str, old_xml: bytes, xml: bytes, template: Template) -> bytes:
    old, new = read_tree(name, old_xml), read_tree(name, xml)
    edits: list[ByteEdit] = []
    for (before, _), (shape, stretch) in zip(_shapes(old), _shapes(new), strict=True):
        if _words(before) == _words(shape):
            continue
        if shape.name == "sp":
            edits += _fit_shape(xml, before, shape, stretch, template)
        else:
            edits += _fit_table(xml, before, shape, template)
    return edited(xml, edits)


def fit_smartart(name: str, old_xml: bytes, xml: bytes) -> bytes:
    """The picture that is stored of a diagram. Shapes that had the same size of font still do."""
    texts: list[tuple[_Text, float]] = []
    scales: dict[float, float] = {}
    for before, shape in zip(read_tree(name, old_xml).all("sp"), read_tree(name, xml).all("sp"), strict=True):
        text = _Text.of(before.find("txBody"), shape.find("txBody"), [])
        extent = shape.find("txXfrm", "ext") or shape.find("spPr", "xfrm", "ext")
        if text.new and extent:
            box = _box(extent, _AS_IT_IS, [text.body.find("bodyPr")])
            size = text.new[0].size
            texts.append((text, size))
            scales[size] = min(scales.get(size, 1), text.scale_for(box, 1, wraps=True))
    return edited(xml, (edit for text, size in texts for edit in text.resize(xml, scales[size])))


def _fit_shape(
    xml: bytes, before: Node, shape: Node, stretch: Size, template: Template
) -> Iterator[ByteEdit]:
    ancestors, style = template.ancestors(shape)
    styles = [*(each.find("txBody", "lstStyle") for each in ancestors), style]
    text = _Text.of(before.find("txBody"), shape.find("txBody"), styles)
    bodies = [each.find("txBody", "bodyPr") for each in (shape, *ancestors)]
    if not (text.has_grown and bodies[0]):
        return
    autofit = next((each for body in bodies for each in body.children if each.name in _AUTOFITS), Node())
    scale = max(_STEP, min(1, _share(autofit.get("fontScale"))))
    if extent := next(filter(None, (each.find("spPr", "xfrm", "ext") for each in (shape, *ancestors))), None):
        across, down = _TEXT_AREAS.get(shape.find("spPr", "prstGeom").get("prst"), (1, 1))
        box = _box(extent, Size(stretch.width * across, stretch.height * down), bodies)
        wraps, old_scale = _inherited(bodies, "wrap") != "none", scale
        scale = text.scale_for(box, old_scale, wraps=wraps)
        was_inside = text_size(text.old, None, old_scale, min(FONT_WIDTHS)).width <= box.width
        if scale < old_scale and was_inside and not wraps:
            # LibreOffice works out its own scale, and only for text that is too high.
            head = bodies[0].tag(xml).rstrip(b"/>")
            start = bodies[0].start
            yield ByteEdit(start, start + len(head), with_attribute(head + b">", "wrap", "square")[:-1])
    settings = f' fontScale="{round(scale * _FULL_SCALE)}"' * (scale < 1)
    if (spacing := _share(autofit.get("lnSpcReduction"))) < 1:
        settings += f' lnSpcReduction="{round(spacing * _FULL_SCALE)}"'
    body = bodies[0]
    markup = f"<{body.prefix(xml)}normAutofit{settings}/>"
    if autofit in body.children:
        yield autofit.replace(xml, markup)
    else:
        yield body.insert(
            xml, markup, next((each for each in body.children if each.name != "prstTxWarp"), None)
        )


def _fit_table(xml: bytes, before: Node, frame: Node, template: Template) -> Iterator[ByteEdit]:
    """Rows grow with their text, so a table shrinks only if it would run off the slide."""
    widths = [number(column.get("w")) / _POINT for column in frame.all("gridCol")]
    rows: list[tuple[float, list[tuple[_Text, float, int]]]] = []
    for old_row, row in zip(before.all("tr"), frame.all("tr"), strict=True):
        cells = []
        for index, (old, cell) in enumerate(zip(old_row.all("tc"), row.all("tc"), strict=True)):
            width = sum(widths[index : index + number(cell.get("gridSpan"), 1)]) - 2 * _INSETS["l"] / _POINT
            text = _Text.of(old.find("txBody"), cell.find("txBody"), [template.defaults])
            cells.append((text, width, max(1, number(cell.get("rowSpan")))))
        rows.append((number(row.get("h")) / _POINT - 2 * _INSETS["t"] / _POINT, cells))

    def height(scale: float, font: float, *, is_old: bool = False) -> float:
        total = len(rows) * 2 * _INSETS["t"] / _POINT
        for least, cells in rows:
            sizes = ((text_size(t.old if is_old else t.new, w, scale, font), span) for t, w, span in cells)
            total += max([least, *(size.height / span for size, span in sizes)])
        return total

    room = template.height - number(frame.find("xfrm", "off").get("y")) / _POINT
    most = {font: max(room, height(1, font, is_old=True)) for font in FONT_WIDTHS}
    scale = _largest(1, _SMALLEST_WITHOUT_BOX, lambda scale, font: height(scale, font) <= most[font])
    return (edit for _, cells in rows for text, _, _ in cells for edit in text.resize(xml, scale))


def _largest(start: float, least: float, does_fit: Callable[[float, float], bool]) -> float:
    scales = takewhile(lambda scale: scale > least, (start - _STEP * steps for steps in count()))
    fitting = (scale for scale in scales if all(does_fit(scale, font) for font in FONT_WIDTHS))
    return next(fitting, min(start, least))


def _shapes(parent: Node, stretch: Size = _AS_IT_IS) -> Iterator[tuple[Node, Size]]:
    """With how far the groups around each stretch it. They do not stretch its text."""
    if parent.name == "grpSp":
        outer, inner = (parent.find("grpSpPr", "xfrm", name) for name in ("ext", "chExt"))
        across, down = (
            (number(outer.get(side)) or 1) / (number(inner.get(side)) or 1) for side in ("cx", "cy")
        )
        stretch = Size(stretch.width * across, stretch.height * down) if inner else stretch
    for child in parent.children:
        if child.name in ("sp", "graphicFrame"):
            yield child, stretch
        elif child.name != "timing":
            yield from _shapes(child, stretch)


def _box(extent: Node, stretch: Size, bodies: Sequence[Node]) -> Size:
    inset = {side: number(_inherited(bodies, f"{side}Ins"), usual) for side, usual in _INSETS.items()}
    width = (number(extent.get("cx")) * stretch.width - inset["l"] - inset["r"]) / _POINT
    height = (number(extent.get("cy")) * stretch.height - inset["t"] - inset["b"]) / _POINT
    if _inherited(bodies, "vert") not in ("", "horz"):
        width, height = height, width
    columns = max(1, number(_inherited(bodies, "numCol")))
    return Size(width / columns, height * columns)


def _lines(body: Node, styles: Sequence[Node]) -> Iterator[TextLine]:
    for paragraph in body.all("p"):
        levels = _levels(paragraph, styles)
        defaults = [level.find("defRPr") for level in levels]
        rows: list[list[tuple[str, list[Node]]]] = [[]]
        for child in paragraph.children:
            if child.name == "br":
                rows.append([])
            elif text := child.find("t").text:
                rows[-1].append((text, [child.find("rPr"), *defaults]))
        for index, runs in enumerate(rows):
            looks = [look for _, look in runs] or [[paragraph.find("endParaRPr"), *defaults]]
            size, text = max(map(_font_size, looks)), "".join(words for words, _ in runs)
            # The words are measured in the row's average font.
            total = sum(len(words) * _font_size(look) * _weight(look) for words, look in runs)
            text = text.upper() if _inherited(looks[0], "cap") == "all" else text
            gap = _spacing(levels, "spcBef", size) + _spacing(levels, "spcAft", size)
            yield TextLine(
                word_widths(text, total / max(1, len(text))),
                size,
                number(_inherited(levels, "marL")) / _POINT,
                _spacing(levels, "lnSpc", size) / size or 1,
                0 if index else gap,
            )


def _levels(paragraph: Node, styles: Sequence[Node]) -> list[Node]:
    own = paragraph.find("pPr")
    name = f"lvl{number(own.get('lvl')) + 1}pPr"
    return [each for each in (own, *(style.find(name) for style in styles)) if each]


def _spacing(levels: Sequence[Node], name: str, size: float) -> float:
    found = next(filter(None, (level.find(name) for level in levels)), Node())
    if share := found.find("spcPct"):
        return _share(share.get("val")) * size
    return number(found.find("spcPts").get("val")) / 100


def _inherited(nodes: Sequence[Node], name: str) -> str:
    return next((node.attributes[name] for node in nodes if name in node.attributes), "")


def _font_size(look: Sequence[Node]) -> float:
    return max(1, number(_inherited(look, "sz"), 1800) / 100)


def _weight(look: Sequence[Node]) -> float:
    return 1.07 if _inherited(look, "b") in ("1", "true") else 1


def _share(value: str) -> float:
    """From "92500", or in a strict file "92.5%"."""
    if value.endswith("%"):
        return number(value[:-1].partition(".")[0], 100) / 100
    return number(value, _FULL_SCALE) / _FULL_SCALE


def _words(shape: Node) -> list[str]:
    return [each.text for each in shape.all("t")]


def _placeholder(shape: Node) -> Node:
    return shape.find("nvSpPr", "nvPr", "ph")


def _kind(placeholder: Node) -> str:
    return _MASTER_KINDS.get(placeholder.get("type"), "body")
