"""The language in OpenDocument's styles. That of number formats stays, since it decides what a cell shows."""

import re

from inkhorn.documents.formats.opendocument.reader import NAMESPACE
from inkhorn.documents.formats.xml.language import NO_LANGUAGE, Locale
from inkhorn.documents.formats.xml.parser import attribute
from inkhorn.documents.formats.xml.tags import (
    ByteEdit,
    edited,
    prefix_for,
    rewrite_tags,
    value_in,
    with_attribute,
)
from inkhorn.documents.formats.xml.tree import read_tree

_STYLE, _FORMATTING = NAMESPACE.format("style"), NAMESPACE.format("xsl-fo-compatible")
_FAMILIES = {"text": "paragraph", "presentation": "graphic", "spreadsheet": "table-cell"}


def with_language(xml: bytes, locale: Locale) -> bytes:
    """Changes the language wherever a style names one."""

    def change(tag: re.Match[bytes]) -> bytes:
        is_named = value_in(tag[0], f"language{_suffix(locale)}") not in (None, *NO_LANGUAGE)
        return _named(tag[0], xml, locale) if is_named else tag[0]

    return rewrite_tags(xml, "text-properties", change)


def with_default_language(name: str, xml: bytes, locale: Locale, kind: str) -> bytes:
    """The styles, with the language for all text that names none."""
    root, style = read_tree(name, xml), prefix_for(xml, re.escape(_STYLE))
    styles, family = root.find("styles"), _FAMILIES[kind]
    if not styles:
        return xml
    if not style:
        tag = root.tag(xml)
        declared = ByteEdit(
            root.start, root.start + len(tag), tag[:-1] + f' xmlns:style="{_STYLE}">'.encode()
        )
        return (
            xml
            if b"xmlns:style" in tag
            else with_default_language(name, edited(xml, [declared]), locale, kind)
        )
    own = (each for each in styles.all("default-style") if attribute(each.attributes, "family") == family)
    default, markup = next(own, None), _named(f"<{style}text-properties/>".encode(), xml, locale).decode()
    if not default:
        edit = styles.insert(
            xml, f'<{style}default-style {style}family="{family}">{markup}</{style}default-style>'
        )
    elif properties := default.find("text-properties"):
        tag = properties.tag(xml)
        edit = ByteEdit(properties.start, properties.start + len(tag), _named(tag, xml, locale))
    else:
        edit = default.insert(xml, markup)
    return edited(xml, [edit])


def _named(tag: bytes, xml: bytes, locale: Locale) -> bytes:
    suffix = _suffix(locale)
    namespace = _STYLE if suffix else _FORMATTING
    if not (prefix := prefix_for(xml, re.escape(namespace))):
        prefix, tag = "fo:", with_attribute(tag, "xmlns:fo", namespace)
    settings = {"language": locale.language, "country": locale.country or "none"}
    for name in ("language", "country", "script", "rfc-language-tag"):
        tag = with_attribute(tag, prefix + name + suffix, settings.get(name))
    return tag


def _suffix(locale: Locale) -> str:
    return "" if locale.script == "western" else f"-{locale.script}"
