"""TMX 1.4, the format in which translators' tools exchange memories."""

import html
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from inkhorn.documents.limits import MAX_XML_ELEMENTS, check_limit
from inkhorn.errors import DocumentError
from inkhorn.languages.codes import base_code
from inkhorn.tasks.translation.entries import one_line
from inkhorn.tasks.translation.sheets import LEVELS, Pair, Row

_VERSION = "1"  # of the way in which a unit holds its level and reason
_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff\ufffe\uffff]")
_FORMATTING = ("bpt", "ept", "it", "ut")  # these hold the source file's own codes
_DEEPEST = 50


def write_tmx(rows: Iterable[Row], source: str, target: str) -> bytes:
    def text(words: str) -> str:
        return html.escape(_NOT_IN_XML.sub("\ufffd", words))

    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<tmx version="1.4">',
        f'  <header creationtool="Inkhorn" creationtoolversion="{_VERSION}" segtype="sentence" '
        f'o-tmf="Inkhorn" adminlang="en" srclang="{text(source)}" datatype="plaintext"/>',
        "  <body>",
    ]
    for row in rows:
        lines += "    <tu>", f'      <prop type="x-level">{row.level}</prop>'
        if row.reason:  # in a note, since tools show those, and keep them where they drop properties
            lines.append(f"      <note>{row.level}: {text(row.reason)}</note>")
        for language, words in ((source, row.source), (target, row.translation)):
            lines.append(f'      <tuv xml:lang="{text(language)}"><seg>{text(words)}</seg></tuv>')
        lines.append("    </tu>")
    return "\n".join([*lines, "  </body>", "</tmx>", ""]).encode()


def read_tmx(text: str, pair: Pair) -> list[Row]:
    """Of several units with one source, those that were changed last."""
    root, lines = _parse(text)
    units = [(unit, _variants(unit, pair)) for unit in root.iterfind("body/tu")]
    declared = [base_code(header.get("srclang", "")) for header in root.iterfind("header")]
    codes = sorted({code: 0 for _, each in units for code in each}, key=lambda code: code not in declared)
    if not units:
        return []
    source, target = pair.pick(codes, "The file")
    dated: list[tuple[str, Row]] = []
    for number, (unit, variants) in enumerate(units, 1):
        if source in variants and target in variants:
            place = f"Unit {number} (line {lines[unit]})"
            words = [variants[code].find("seg") for code in (source, target)]
            if words[0] is None or words[1] is None:
                raise DocumentError(f"{place} has a <tuv> without a <seg>. Export the file again.")
            date = max(
                each.get(name, "")
                for each in (unit, variants[target])
                for name in ("creationdate", "changedate")
            )
            dated.append(
                (date, Row(place, one_line(_words(words[0])), one_line(_words(words[1])), *_mark(unit)))
            )
    latest = {row.source: date for date, row in sorted(dated)}
    return [row for date, row in dated if date == latest[row.source]]


def _parse(text: str) -> tuple[Element, dict[Element, int]]:
    """Tools name a DTD, which is not read. An entity could make a small file huge, and none needs one."""
    check_limit(text.count("<") - text.count("</"), MAX_XML_ELEMENTS, "The file", "XML elements")
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    lines: dict[Element, int] = {}
    skipped = text[: len(text) - len(text.lstrip())].count("\n")
    depth = 0

    def refuse(fault: str) -> DocumentError:
        return DocumentError(
            f"Line {parser.CurrentLineNumber + skipped} {fault}. Export the file as TMX again."
        )

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > _DEEPEST:
            raise refuse(f"nests its XML more than {_DEEPEST} levels deep")
        if depth == 1 and tag != "tmx":
            raise refuse(f"starts <{tag[:40]}>, where <tmx> was expected")
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber + skipped

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def declaration(*_: object) -> None:
        raise refuse("declares or uses an entity or an attribute of its own, which TMX does not have")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = declaration
    try:
        parser.Parse(text.lstrip().encode(), True)
    except expat.ExpatError as error:
        raise refuse(f"is damaged ({expat.ErrorString(error.code)})") from None
    return builder.close(), lines


def _variants(unit: Element, pair: Pair) -> dict[str, Element]:
    """By language. Of de-DE and de-AT, the one that was asked for, or else the first."""
    asked = {each.lower() for each in pair if each}
    tagged = [((each.get("xml:lang") or each.get("lang", "")).lower(), each) for each in unit.iterfind("tuv")]
    variants: dict[str, Element] = {}
    for tag, variant in tagged:
        if tag in asked or base_code(tag) not in variants:
            variants[base_code(tag)] = variant
    return variants


def _words(element: Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        inside = "" if child.tag in _FORMATTING else _words(child)
        is_code = child.tag == "ph" and inside.startswith(
            ("<", "{\\")
        )  # and not a placeholder such as {name}
        pieces += "" if is_code else inside, child.tail or ""
    return "".join(pieces)


def _mark(unit: Element) -> tuple[str, str]:
    level = one_line(unit.findtext(".//prop[@type='x-level']") or "")
    for note in unit.iter("note"):
        named, _, reason = one_line(note.text or "").partition(": ")
        if named in LEVELS:
            return level or named, reason
    return level, ""
