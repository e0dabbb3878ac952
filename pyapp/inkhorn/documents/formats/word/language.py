"""Word's proofing language."""

import re

from inkhorn.documents.formats.xml.language import NO_LANGUAGE, Locale
from inkhorn.documents.formats.xml.tags import (
    ByteEdit,
    edited,
    prefix_for,
    rewrite_tags,
    value_in,
    with_attribute,
)
from inkhorn.documents.formats.xml.tree import read_tree

_ATTRIBUTES = {"western": "val", "asian": "eastAsia", "complex": "bidi"}
_PATH = ("docDefaults", "rPrDefault", "rPr", "lang")
_AFTER_LANGUAGE = ("eastAsianLayout", "specVanish", "oMath", "rPrChange")


def with_language(xml: bytes, locale: Locale) -> bytes:
    """Changes the language wherever a run, a style or a chart names one."""
    name = _ATTRIBUTES[locale.script]

    def change(tag: re.Match[bytes]) -> bytes:
        is_named = value_in(tag[0], name) not in (None, *NO_LANGUAGE)
        return with_attribute(tag[0], name, locale.tag) if is_named else tag[0]

    return rewrite_tags(xml, "lang", change)


def with_default_language(name: str, xml: bytes, locale: Locale) -> bytes:
    """The styles, with the language for all text that names none."""
    node, missing = read_tree(name, xml), list(_PATH)
    own = prefix_for(node.tag(xml), "[^\"']*/wordprocessingml/(?:2006/)?main")
    if own is None:
        return xml
    while missing and node.find(missing[0]):
        node = node.find(missing.pop(0))
    setting = own + _ATTRIBUTES[locale.script]
    if not missing:
        tag = node.tag(xml)
        return edited(
            xml, [ByteEdit(node.start, node.start + len(tag), with_attribute(tag, setting, locale.tag))]
        )
    markup = f'<{own}lang {setting}="{locale.tag}"/>'
    for parent in reversed(missing[:-1]):
        markup = f"<{own}{parent}>{markup}</{own}{parent}>"
    # Word insists on the order of elements. Its later additions, with another prefix, come last.
    later = (
        child
        for child in node.children
        if node.name != "rPr" or child.name in _AFTER_LANGUAGE or child.prefix(xml) != node.prefix(xml)
    )
    return edited(xml, [node.insert(xml, markup, next(later, None))])
