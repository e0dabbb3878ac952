"""Change single tags of well-formed XML, and leave every other byte as it is."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

ATTRIBUTE = re.compile(rb"""\s(?:[^\s=:]++:)?([^\s=]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)')""")
_REST_OF_TAG = rb"""(?:[^>"']++|"[^"]*"|'[^']*')*+>"""
_START_TAG = re.compile(rb"<([^\s/>:]+:)?" + _REST_OF_TAG)
_NAME = re.compile(rb"[^\s/><]+")


class ByteEdit(NamedTuple):
    start: int
    end: int
    markup: bytes


def edited(xml: bytes, edits: Iterable[ByteEdit], start: int = 0, end: int | None = None) -> bytes:
    pieces: list[bytes] = []
    for edit in sorted(edits):
        pieces += xml[start : edit.start], edit.markup
        start = edit.end
    return b"".join(pieces) + xml[start:end]


def start_tag(xml: bytes, start: int) -> re.Match[bytes]:
    """Its first group is the prefix."""
    tag = _START_TAG.match(xml, start)
    assert tag is not None
    return tag


def end_tag(tag: bytes) -> bytes:
    return b"</%b>" % _NAME.findall(tag)[0]


def end_of(xml: bytes, start: int, closed_at: int) -> int:
    """Of the element at `start`, whose end the parser reported at `closed_at`."""
    tag = start_tag(xml, start)
    return tag.end() if tag[0].endswith(b"/>") else xml.index(b">", closed_at) + 1


def prefix_for(xml: bytes, namespace: str) -> str | None:
    """With its colon. `namespace` is a pattern."""
    found = re.search(rb"""xmlns:([^\s=]++)\s*=\s*["']%b["']""" % namespace.encode(), xml)
    return f"{found[1].decode()}:" if found else None


def value_in(tag: bytes, name: str) -> str | None:
    """Of an attribute with any prefix, as it is spelt."""
    values = (value or other for own, value, other in ATTRIBUTE.findall(tag) if own == name.encode())
    return next((value.decode() for value in values), None)


def with_attribute(tag: bytes, name: str, value: str | None) -> bytes:
    """None removes it. The prefix in `name` serves only if the tag lacks the attribute."""
    for found in ATTRIBUTE.finditer(tag):
        if found[1].decode() == name.rpartition(":")[2]:
            start, end = found.span() if value is None else found.span(found.lastindex or 0)
            return tag[:start] + (value or "").encode() + tag[end:]
    end = len(tag) - 1 - tag.endswith(b"/>")
    return tag if value is None else tag[:end] + f' {name}="{value}"'.encode() + tag[end:]


def rewrite_tags(xml: bytes, names: str, change: Callable[[re.Match[bytes]], bytes]) -> bytes:
    """`names` is a pattern for start tags without their prefix. `change` gets the groups prefix and name."""
    tag = rb"(?P<prefix>[\w.-]++:|)(?P<name>%b)(?=[\s/>])%b" % (names.encode(), _REST_OF_TAG)
    pattern = re.compile(rb"<(?:!\[CDATA\[.*?]]>|!--.*?-->|\?.*?\?>|%b)" % tag, re.DOTALL)
    return pattern.sub(lambda found: change(found) if found["name"] else found[0], xml)
