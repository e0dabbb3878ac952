"""Links from one result to a Markdown heading in another, whose anchor has changed with its words."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from inkhorn.cli.outputs import write_output
from inkhorn.documents.formats.markdown.anchors import FRAGMENT, renamed_anchors
from inkhorn.documents.formats.markdown.reader import Markdown
from inkhorn.documents.formats.table import format_named, read_document

# What a site's link may leave out of a file's name.
_ENDINGS = ("", ".md", ".mdx", "/index.md", "/index.mdx", "/README.md")


class HeadingLinks:
    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self._anchors: dict[str, Mapping[str, str]] = {}  # by the result's path
        self._linking: list[tuple[Path, str]] = []

    async def note(self, source: bytes, name: str, result: bytes, target: Path) -> None:
        """`name` tells the format."""
        if not (named := format_named(name)) or named.suffixes[0] not in (".md", ".mdx"):
            return
        before = await read_document(source, name, encoding=self._encoding)
        after = await read_document(result, name, encoding="utf-8")
        if isinstance(before, Markdown) and isinstance(after, Markdown):
            if len(before.headings) == len(after.headings):
                self._anchors[os.path.normpath(target)] = renamed_anchors(before.headings, after.headings)
            if any(found["file"] for found in FRAGMENT.finditer(after.source)):
                self._linking.append((target, name))

    async def mend(self) -> None:
        """Once all results are written, since a link may lead to a later one."""
        for target, name in self._linking:
            document = await read_document(target.read_bytes(), name, encoding="utf-8")
            if isinstance(document, Markdown):
                text = document.relinked(partial(self._anchors_in, target.parent))
                if text != document.source:
                    write_output(target, text.encode())

    def _anchors_in(self, folder: Path, link: str) -> Mapping[str, str]:
        if not link:
            return {}
        path = os.path.normpath(folder / unquote(link).partition("?")[0].removesuffix(".html"))
        names = (os.path.normpath(path + ending) for ending in _ENDINGS)
        return next((self._anchors[name] for name in names if name in self._anchors), {})
