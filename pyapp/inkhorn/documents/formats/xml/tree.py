"""A file's elements with their places in it, for what is looked up rather than read in order."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from inkhorn.documents.formats.xml.parser import Attributes, Parser
from inkhorn.documents.formats.xml.tags import ByteEdit, end_of, end_tag, start_tag


@dataclass(slots=True, eq=False)
class Node:
    """One without a name stands for an element that is not there."""

    name: str = ""  # without its namespace
    attributes: Attributes = field(default_factory=dict)
    start: int = 0
    children: list["Node"] = field(default_factory=list)
    text: str = ""
    closed_at: int = 0

    def __bool__(self) -> bool:
        return bool(self.name)

    def get(self, name: str, default: str = "") -> str:
        return self.attributes.get(name, default)

    def find(self, *path: str) -> "Node":
        node = self
        for name in path:
            for child in node.children:
                if child.name == name:
                    node = child
                    break
            else:
                return _MISSING
        return node

    def all(self, *names: str) -> Iterator["Node"]:
        """At any depth, in the file's order. Without names, every one."""
        pending = self.children[::-1]
        while pending:
            node = pending.pop()
            if node.name in names or not names:
                yield node
            pending += reversed(node.children)

    def tag(self, xml: bytes) -> bytes:
        return start_tag(xml, self.start)[0]

    def prefix(self, xml: bytes) -> str:
        return (start_tag(xml, self.start)[1] or b"").decode()

    def end(self, xml: bytes) -> int:
        return end_of(xml, self.start, self.closed_at)

    def replace(self, xml: bytes, markup: str) -> ByteEdit:
        return ByteEdit(self.start, self.end(xml), markup.encode())

    def insert(self, xml: bytes, markup: str, before: "Node | None" = None) -> ByteEdit:
        """As its last child, or before one of its children."""
        tag = self.tag(xml)
        if tag.endswith(b"/>"):
            end = self.start + len(tag)
            return ByteEdit(end - 2, end, b">" + markup.encode() + end_tag(tag))
        place = before.start if before else self.closed_at
        return ByteEdit(place, place, markup.encode())


_MISSING = Node()


def read_tree(name: str, xml: bytes) -> Node:
    parser, path = Parser(name, xml), [Node()]

    def start(tag: str, attributes: Attributes) -> None:
        node = Node(tag.rpartition(" ")[2], attributes, parser.position, [])
        path[-1].children.append(node)
        path.append(node)

    def end(_tag: str) -> None:
        path.pop().closed_at = parser.position

    def text(words: str) -> None:
        if not path[-1].children:
            path[-1].text += words

    parser.parse(start, end, text)
    return path[0].children[0]


def number(text: str, default: int = 0) -> int:
    """An attribute's whole number. Nothing that a file holds is an error."""
    digits = text.strip()
    return int(digits) if len(digits) < 16 and digits.removeprefix("-").isdecimal() else default
