"""A document without lines counts its paragraphs as lines, and knows what a person would call each."""

from inkhorn.documents.blocks import TableCell
from inkhorn.documents.document import Omission


class Places:
    def __init__(self) -> None:
        self._names: list[str] = []
        self.body_lines: set[int] = set()  # of paragraphs that are in no table
        self.cells: dict[int, TableCell] = {}  # of the others
        self._omitted: dict[str, list[int]] = {}

    def add(self, name: str) -> int:
        """A new line at this place."""
        self._names.append(name)
        return len(self._names)

    def line_at(self, name: str) -> int:
        """The latest line if it is at this place, or else a new one."""
        return len(self._names) if self._names[-1:] == [name] else self.add(name)

    def name(self, line: int) -> str:
        return self._names[line - 1]

    def omit(self, line: int, reason: str) -> None:
        self._omitted.setdefault(reason, []).append(line)

    def omissions(self) -> list[Omission]:
        """One for each reason, at the first place where it holds."""
        found = []
        for reason, lines in self._omitted.items():
            count = len(set(lines))
            found.append(Omission(lines[0], f"{reason} ({count:,} places)." if count > 1 else f"{reason}."))
        return sorted(found)
