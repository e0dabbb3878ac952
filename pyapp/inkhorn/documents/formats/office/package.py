"""An Office file's parts, and the links between them."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from inkhorn.documents.formats.archive import ENCRYPTED, Archive, as_text
from inkhorn.documents.formats.xml.parser import Attributes, check_size, walk
from inkhorn.errors import DocumentError


class Link(NamedTuple):
    id: str
    kind: str  # the last word of its type, such as "slide"
    part: str


def open_archive(data: bytes, old_suffix: str) -> Archive:
    if not data.startswith(b"PK"):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise DocumentError(ENCRYPTED)
        raise DocumentError(
            f"The file is encrypted, or an old Office file ({old_suffix}). Save it as a plain {old_suffix}x."
        )
    return Archive(data)


def link_id(attributes: Attributes) -> str:
    return next((value for key, value in attributes.items() if key.endswith("relationships id")), "")


class Package:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self._files = archive.read_xml(*(name for name in archive.names() if name.lower().endswith(".rels")))
        check_size(self._files, archive.size)
        self._links: dict[str, dict[str, Link]] = {}

    def main_part(self, usual: str, kind: str) -> str:
        name = next(iter(self.linked("", "officeDocument")), None) or self.archive.find(usual)
        if name and name.lower().endswith(".bin"):
            raise DocumentError("The file is a binary workbook (.xlsb). Save it as an .xlsx.")
        if not name or posixpath.dirname(name).lower() in {"word", "ppt", "xl"} - {posixpath.dirname(usual)}:
            raise DocumentError(f"The file is a ZIP archive, but not {kind}: {usual} is missing.")
        return name

    def linked(self, part: str, *kinds: str) -> list[str]:
        """The parts that one links to, kind by kind."""
        links = self._links_of(part).values()
        return [link.part for kind in kinds for link in links if link.kind == kind]

    def follow(self, part: str, attributes: Attributes, place: str) -> Link:
        """The link that an element of `part` names. The file is damaged without it."""
        if link := self._links_of(part).get(link_id(attributes)):
            return link
        raise DocumentError(f"The file is damaged: {as_text(place)} is missing. Open it and save it again.")

    def reached(self, part: str, kinds: tuple[str, ...], seen: set[str]) -> Iterator[str]:
        """The part, and all that links of these kinds lead to from it, except those that have been seen."""
        pending = [part]
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                yield name
                pending += reversed(self.linked(name, *kinds))

    def _links_of(self, part: str) -> dict[str, Link]:
        if part in self._links:
            return self._links[part]
        links = self._links[part] = {}
        folder, own = posixpath.split(part.replace("\\", "/"))

        def visit(_path: list[str], attributes: Attributes) -> None:
            target = posixpath.join("/", folder, attributes.get("Target", "").replace("\\", "/"))
            target = posixpath.normpath(target).lstrip("/")
            name = self.archive.find(target) or self.archive.find(unquote(target))
            if name and attributes.get("TargetMode") != "External":
                link = Link(attributes.get("Id", ""), attributes.get("Type", "").rpartition("/")[2], name)
                links[link.id] = link

        if name := self.archive.find(posixpath.join(folder, "_rels", f"{own}.rels")):
            walk(name, self._files[name], visit)
        return links
