"""Give slides' shapes a style that shrinks their text. The program that opens the file works out how far."""

import html
from collections.abc import Iterable, Iterator
from itertools import count

from inkhorn.documents.formats.opendocument.reader import NAMESPACE
from inkhorn.documents.formats.xml.parser import attribute
from inkhorn.documents.formats.xml.tags import (
    ByteEdit,
    edited,
    end_tag,
    prefix_for,
    start_tag,
    value_in,
    with_attribute,
)
from inkhorn.documents.formats.xml.tree import Node, read_tree

_FAMILIES = {"presentation": "presentation", "drawing": "graphic"}  # by the namespace that names a style


def shrink_to_fit(name: str, xml: bytes, starts: Iterable[int]) -> Iterator[ByteEdit]:
    """`starts` are those of the shapes. Each gets a copy of its style, which others may share."""
    root, wanted = read_tree(name, xml), set(starts)
    style, draw = (prefix_for(xml, NAMESPACE.format(each)) for each in ("style", "drawing"))
    automatic = root.find("automatic-styles")
    if not (style and draw and automatic):
        return
    styles = {
        (attribute(each.attributes, "family"), attribute(each.attributes, "name")): each
        for each in automatic.children
    }
    taken = {name for _, name in styles}
    names = (each for number in count(1) if (each := f"fit{number}") not in taken)
    copies: dict[tuple[str, str], tuple[str, bytes]] = {}
    for shape in (each for each in root.all() if each.start in wanted):
        named = (
            (family, shape.get(f"{NAMESPACE.format(space)} style-name"))
            for space, family in _FAMILIES.items()
        )
        key = next((each for each in named if each[1]), ("graphic", ""))
        if key not in copies:
            new = next(names)
            copies[key] = new, _shrinking(xml, styles.get(key), key, new, style, draw)
        tag = shape.tag(xml)
        yield ByteEdit(
            shape.start, shape.start + len(tag), with_attribute(tag, f"{draw}style-name", copies[key][0])
        )
    yield automatic.insert(xml, b"".join(markup for _, markup in copies.values()).decode())


def _shrinking(xml: bytes, old: Node | None, key: tuple[str, str], name: str, style: str, draw: str) -> bytes:
    properties = old.find("graphic-properties") if old else None
    tag = properties.tag(xml) if properties else f"<{style}graphic-properties/>".encode()
    for setting in ("fit-to-size", "auto-grow-height", "auto-grow-width"):
        tag = with_attribute(tag, draw + setting, "false")
    if value_in(tag, "wrap-option"):  # only text that is too high is shrunk
        tag = with_attribute(tag, "wrap-option", "wrap")
    tag = with_attribute(tag, f"{style}shrink-to-fit", "true")
    if not old:
        family, parent = key
        head = f'<{style}style {style}name="{name}" {style}family="{family}">'.encode()
        return (
            with_attribute(head, f"{style}parent-style-name", html.escape(parent) or None)
            + tag
            + end_tag(head)
        )
    if properties:
        edit = ByteEdit(properties.start, properties.start + len(properties.tag(xml)), tag)
    else:
        edit = old.insert(xml, tag.decode(), next(iter(old.children), None))
    copy = edited(xml, [edit], old.start, old.end(xml))
    head = start_tag(copy, 0)[0]
    return with_attribute(head, f"{style}name", name) + copy[len(head) :]
