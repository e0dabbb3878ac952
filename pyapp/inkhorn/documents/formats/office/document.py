"""What is done to every translated Office file: SmartArt is fitted, and the language is declared."""

import re

from inkhorn.documents.formats.office.fitting import fit_smartart
from inkhorn.documents.formats.office.package import Package
from inkhorn.documents.formats.xml.document import Translations, XmlDocument
from inkhorn.documents.formats.xml.language import NO_LANGUAGE, Locale, with_dc_language
from inkhorn.documents.formats.xml.parser import check_size
from inkhorn.documents.formats.xml.tags import rewrite_tags, value_in, with_attribute

# A tab or a line break. Office spells a control character as "_x000D_".
SEPARATOR = re.compile(r"(?:[\t\n\r]|_x00[01][0-9A-Fa-f]_)+")
_SMARTART = re.compile(rb"<(?:\w+:)?drawing\s[^>]*/drawing/2008/diagram")
_DRAWINGML = re.compile(rb"""xmlns(?::([\w.-]+))?=["'][^"']*/drawingml/(?:2006/)?main["']""")
_RUN_PROPERTIES = re.compile(rb"\s*<(?:[\w.-]+:)?rPr[\s/>]")


class OfficeDocument(XmlDocument):
    def rewrite(self, translations: Translations) -> dict[str, bytes]:
        changed = super().rewrite(translations)
        for name, xml in changed.items():
            if _SMARTART.search(xml, 0, 2000):
                changed[name] = fit_smartart(name, self.parts[name].xml, xml)
        return changed

    def declare(self, changed: dict[str, bytes], language: str) -> None:
        for name, xml in changed.items():
            changed[name] = with_drawing_language(xml, Locale.of(language).tag)
        files = self.archive.read_xml(*Package(self.archive).linked("", "core-properties")[:1])
        check_size(files, self.archive.size)
        changed |= {name: with_dc_language(name, xml, language) for name, xml in files.items()}


def with_drawing_language(xml: bytes, language: str) -> bytes:
    """Each run of DrawingML gets it, since no default holds for all of them."""
    prefixes = {prefix and prefix + b":" for prefix in _DRAWINGML.findall(xml)}
    is_chart = b"chartSpace" in xml[:200]

    def change(tag: re.Match[bytes]) -> bytes:
        if tag["name"] == b"lang" and is_chart:
            return with_attribute(tag[0], "val", language)
        if tag["prefix"] not in prefixes or tag["name"] == b"lang":
            return tag[0]
        if tag["name"] == b"r":
            if tag[0].endswith(b"/>") or _RUN_PROPERTIES.match(xml, tag.end()):
                return tag[0]
            return b'%b<%brPr lang="%b"/>' % (tag[0], tag["prefix"], language.encode())
        old = value_in(tag[0], "lang")
        if old in NO_LANGUAGE or (old is None and tag["name"] != b"rPr"):
            return tag[0]
        return with_attribute(tag[0], "lang", language)

    return rewrite_tags(xml, "r|rPr|endParaRPr|defRPr|lang", change) if prefixes else xml
