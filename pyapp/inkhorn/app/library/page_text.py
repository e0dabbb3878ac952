"""The text of a live page as a document. Its side in the page is web/builtin/page-text.js."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import Any

from inkhorn.documents.document import Document, hidden_wording
from inkhorn.documents.text.passage import Passage, PassageBuilder

# Words, or `{kind, node}` for a node of the page.
Piece = str | dict[str, Any]

# Marks are spelled as tags, by which they are paired. No text has a NUL, so none can pass for one.
_MARK = re.compile(r"</?node(\d+) (\w+)\0>")


class PageText(Document):
    """A run is a block's words with the elements between them. A passage's `line` is its run's number."""

    def __init__(self, runs: Sequence[Sequence[Piece]]) -> None:
        self._count = len(runs)
        lines = [each for number, run in enumerate(runs, 1) for each in _lines(run, number)]
        self.passages = [passage for passage, _ in lines]
        self._ends = [end for _, end in lines]
        self.omissions = sorted(set(hidden_wording(self.passages)))

    def place(self, line: int) -> str:
        return f"block {line}"

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        """As JSON: the pieces of each run, or null where it is unchanged."""
        runs: list[list[Piece] | None] = [None] * self._count
        lines = zip(self.passages, passages, self._ends, strict=True)
        for number, group in groupby(lines, lambda line: line[0].line):
            run = list(group)
            if any(new.text != old.text for old, new, _ in run):
                spelled = "".join(new.markup(_without_nul) + end for _, new, end in run)
                runs[number - 1] = list(_pieces(spelled))
        return json.dumps(runs).encode()


def run_at(place: str) -> int:
    """The index of the run that `PageText.place` names."""
    return int(place.removeprefix("block ")) - 1


def _lines(run: Sequence[Piece], number: int) -> Iterator[tuple[Passage, str]]:
    """Each line, and the break that ends it. A sentence goes on over a break if a small letter follows."""
    parts = [part for each in run for part in (re.split("(\n)", each) if isinstance(each, str) else [each])]
    builder = PassageBuilder()
    for part, following in zip_longest(parts, parts[1:]):
        if isinstance(part, str) and part != "\n":
            builder.text(_without_nul(part))
        elif isinstance(part, str) or part["kind"] == "break":
            spelled = part if isinstance(part, str) else _spell(part)
            if isinstance(following, str) and following.lstrip()[:1].islower():
                builder.mark("cut", spelled)
            else:
                yield builder.build(number, 0, 0), spelled
                builder = PassageBuilder()
        elif part["kind"] == "atom":
            builder.atom(_spell(part), part["shown"])
        else:
            builder.mark(part["kind"], _spell(part))
    yield builder.build(number, 0, 0), ""


def _spell(piece: dict[str, Any]) -> str:
    return f"<{'/' * (piece['kind'] == 'close')}node{piece['node']} {piece['kind']}\0>"


def _pieces(spelled: str) -> Iterator[Piece]:
    parts = _MARK.split(spelled)
    for text, node, kind in zip_longest(parts[::3], parts[1::3], parts[2::3]):
        if text:
            yield text
        if node:
            yield {"kind": kind, "node": int(node)}


def _without_nul(text: str) -> str:
    return text.replace("\0", "")
