"""Small PowerPoint, Excel and OpenDocument files, which office programs can open."""

import html
import io
import re
import zipfile
from xml.etree import ElementTree

from inkhorn.tasks.translation.translate import translate_file
from tests.support.translating import FunctionModel, part_of

_OOXML = "http://schemas.openxmlformats.org"
_LINKS = f"{_OOXML}/officeDocument/2006/relationships"
DRAWING = (
    f'xmlns:a="{_OOXML}/drawingml/2006/main" xmlns:c="{_OOXML}/drawingml/2006/chart" xmlns:r="{_LINKS}" '
    f'xmlns:p="{_OOXML}/presentationml/2006/main" '
    'xmlns:dsp="http://schemas.microsoft.com/office/drawing/2008/diagram"'
)
SHEET = f'xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_LINKS}"'
_TYPES = {
    "officeDocument": {"ppt": "presentationml.presentation.main", "xl": "spreadsheetml.sheet.main"},
    "slide": {"ppt": "presentationml.slide"},
    "worksheet": {"xl": "spreadsheetml.worksheet"},
    "sharedStrings": {"xl": "spreadsheetml.sharedStrings"},
}
POINT = 12_700


def archive(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as target:
        for name, content in parts.items():
            target.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return output.getvalue()


def entries(data):
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        return {name: source.read(name) for name in source.namelist()}


def package(parts):
    """Each part is the name of the one that links to it, the link's kind, its own name and its XML."""
    files, links, types = {}, {}, ""
    for owner, kind, name, xml in parts:
        files[name] = xml
        folder, _, own = owner.rpartition("/")
        link = f'<Relationship Id="{name.rpartition("/")[2][:-4]}" Type="{_LINKS}/{kind}" Target="/{name}"/>'
        links.setdefault(f"{folder}/_rels/{own}.rels".lstrip("/"), []).append(link)
        if found := _TYPES.get(kind, {}).get(name.partition("/")[0]):
            types += (
                f'<Override PartName="/{name}"'
                f' ContentType="application/vnd.openxmlformats-officedocument.{found}+xml"/>'
            )
    for name, own in links.items():
        files[name] = (
            f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{"".join(own)}</Relationships>'
        )
    rels = (
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    )
    return archive(
        {"[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types">{rels}{types}</Types>'}
        | files
    )


def line(*runs):
    """A DrawingML paragraph. A run is its words, its words and its properties, or other markup."""

    def spell(run):
        words, properties = (run, '<a:rPr lang="en-GB"/>') if isinstance(run, str) else run
        return words if words.startswith("<") else f"<a:r>{properties}<a:t>{words}</a:t></a:r>"

    return f"<a:p>{''.join(map(spell, runs))}</a:p>"


def shape(text, size=(600, 400), body="<a:bodyPr/>", placeholder="", prefix="p"):
    extent = (
        size
        and f'<a:xfrm><a:off x="0" y="0"/><a:ext cx="{size[0] * POINT}" cy="{size[1] * POINT}"/></a:xfrm>'
    )
    return (
        (
            '<p:sp><p:nvSpPr><p:cNvPr id="2" name="Text box"/>'
            f"<p:cNvSpPr/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
            f"<p:spPr>{extent or ''}</p:spPr><p:txBody>{body}{text}</p:txBody></p:sp>"
        )
        .replace("<p:", f"<{prefix}:")
        .replace("</p:", f"</{prefix}:")
    )


def slide(shapes, root="sld", after=""):
    return f"<p:{root} {DRAWING}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>{after}</p:{root}>"


def slides_file(*slides, extra=()):
    """The slides' files are numbered backwards, as after their order was changed."""
    names = [f"slide{len(slides) - index}" for index in range(len(slides))]
    listed = "".join(f'<p:sldId id="{256 + index}" r:id="{name}"/>' for index, name in enumerate(names))
    size = f'<p:sldSz cx="{720 * POINT}" cy="{540 * POINT}"/>'
    main = f"<p:presentation {DRAWING}><p:sldIdLst>{listed}</p:sldIdLst>{size}</p:presentation>"
    own = [
        ("ppt/presentation.xml", "slide", f"ppt/{n}.xml", slide(s))
        for n, s in zip(names, slides, strict=True)
    ]
    return package([("", "officeDocument", "ppt/presentation.xml", main), *own[::-1], *extra])


def by_row(cells):
    rows = {}
    for address, value in sorted(cells.items()):
        rows.setdefault(int(address[1:]), {})[address] = value
    return dict(sorted(rows.items()))


def excel_file(sheets, settings="", names="", extra=()):
    """Cells by sheet and address: a number, "=formula", text, "<r>runs</r>", or a cell's whole XML."""
    strings = {}

    def cell(address, value):
        if not isinstance(value, str):
            return f'<c r="{address}"><v>{value}</v></c>'
        if value.startswith("="):
            return f'<c r="{address}"><f>{html.escape(value[1:])}</f></c>'
        if value.startswith("<c"):
            return value
        index = strings.setdefault(value if value.startswith("<r") else f"<t>{value}</t>", len(strings))
        return f'<c r="{address}" t="s"><v>{index}</v></c>'

    parts, listed = [], ""
    for number, (title, cells) in enumerate(sheets.items(), 1):
        rows = "".join(
            f'<row r="{n}">{"".join(map(cell, row, row.values()))}</row>' for n, row in by_row(cells).items()
        )
        xml = f"<worksheet {SHEET}><sheetData>{rows}</sheetData>{settings * (number == 1)}</worksheet>"
        parts.append(("xl/workbook.xml", "worksheet", f"xl/sheet{number}.xml", xml))
        listed += f'<sheet name="{title}" sheetId="{number}" r:id="sheet{number}"/>'
    shared = (
        f'<sst {SHEET} uniqueCount="{len(strings)}">{"".join(f"<si>{each}</si>" for each in strings)}</sst>'
    )
    workbook = f"<workbook {SHEET}><sheets>{listed}</sheets><definedNames>{names}</definedNames></workbook>"
    parts.append(("xl/workbook.xml", "sharedStrings", "xl/strings.xml", shared))
    return package([("", "officeDocument", "xl/workbook.xml", workbook), *parts, *extra])


def excel_texts(data, sheet=1):
    strings = ["".join(each.itertext()) for each in ElementTree.fromstring(part_of(data, "xl/strings.xml"))]
    cells = ElementTree.fromstring(part_of(data, f"xl/sheet{sheet}.xml")).findall(".//{*}c[@t]")
    texts = ((cell, "".join(cell.itertext())) for cell in cells)
    return {cell.get("r"): strings[int(text)] if cell.get("t") == "s" else text for cell, text in texts}


_OPEN = {"draw": "drawing", "svg": "svg-compatible", "fo": "xsl-fo-compatible", "number": "datastyle"}
OPEN = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{_OPEN.get(prefix, prefix)}:1.0"'
    for prefix in ("office", "text", "table", "style", "presentation", "chart", *_OPEN)
)
OPEN += (
    ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"'
    ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
)


def open_content(kind, body, styles=""):
    inner = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}"
    return f"<office:document-content {OPEN}>{inner}</office:{kind}></office:body></office:document-content>"


def open_file(kind, body, styles="", masters="", extra=()):
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    listed = {"/": media_type, "content.xml": "text/xml", "styles.xml": "text/xml"}
    rows = "".join(
        f'<manifest:file-entry manifest:full-path="{n}" manifest:media-type="{t}"/>'
        for n, t in listed.items()
    )
    manifest = 'manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"'
    parts = {
        "mimetype": media_type,
        "content.xml": open_content(kind, body, styles),
        "styles.xml": f"<office:document-styles {OPEN}><office:styles/><office:master-styles>{masters}"
        "</office:master-styles></office:document-styles>",
        "meta.xml": f"<office:document-meta {OPEN}><office:meta/></office:document-meta>",
        "META-INF/manifest.xml": f"<{manifest}>{rows}</manifest:manifest>",
    }
    return archive(parts | dict(extra))


def open_sheet(title, cells):
    """As for `excel_file`."""

    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        if not isinstance(value, str):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        if value.startswith("="):
            return f'<table:table-cell table:formula="of:{html.escape(value)}"/>'
        if value.startswith("<"):
            return value
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    rows = (
        "".join(cell(cells.get(f"{letter}{row}")) for letter in "ABCDEFGH")
        for row in range(1, max(by_row(cells)) + 1)
    )
    inner = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    return f'<table:table table:name="{title}">{inner}</table:table>'


def words_in(data, name):
    """The texts of one of a file's parts."""
    return [html.unescape(text) for text in re.findall(r">([^<]+)", part_of(data, name))]


async def translated(data, answer, language="de"):
    """The file and the reasons of its warnings."""
    warnings = []
    model = FunctionModel(answer, targets=(language,))
    output = await translate_file(model, data, "", language, on_warning=warnings.append)
    return output, [warning.reason for warning in warnings]


def one_of_each(words):
    frame = (
        '<draw:frame svg:width="20cm" svg:height="9cm"><draw:text-box>'
        f"<text:p>{words}</text:p></draw:text-box></draw:frame>"
    )
    return {
        "a.pptx": (slides_file(shape(line(words))), "ppt/slide1.xml"),
        "a.xlsx": (excel_file({"Sheet1": {"A1": words, "B1": "=SUM(A1:A9)"}}), "xl/strings.xml"),
        "a.odt": (open_file("text", f"<text:p>{words}</text:p>"), "content.xml"),
        "a.odp": (open_file("presentation", f"<draw:page>{frame}</draw:page>"), "content.xml"),
        "a.ods": (
            open_file("spreadsheet", open_sheet("Sheet1", {"A1": words, "B1": "=SUM([.A1:.A9])"})),
            "content.xml",
        ),
    }
