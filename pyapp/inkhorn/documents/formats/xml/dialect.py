"""What an XML format's elements are, as far as its prose is concerned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# paragraph:  its texts make a passage. One may stand inside another, as in a text box.
# mixed:      a paragraph that holds characters itself, and so do the spans in it.
# run:        texts that share properties.
# properties: how its parent looks.
# text:       holds characters, in a run.
# span:       encloses some words, as a link does.
# break:      ends a passage.
# piece:      takes the place of a word, and is carried whole.
# invisible:  changes nothing that a reader sees.
# skipped:    nothing in it is read.
# other:      keeps its place among the words.
Role = Literal[
    "paragraph",
    "mixed",
    "run",
    "properties",
    "text",
    "span",
    "break",
    "piece",
    "invisible",
    "skipped",
    "other",
]


@dataclass(frozen=True)
class Dialect:
    """Names are written with the dialect's own prefixes, whichever a file uses."""

    prefixes: Mapping[str, str]  # by namespace
    roles: Mapping[str, Role]  # also of attributes of properties, as "element@attribute"
    prose_attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by element
    asides: frozenset[str] = frozenset()  # translated, but no part of the running text: copies and templates
    trimmed_runs: frozenset[str] = frozenset()  # their texts lose outer spaces unless xml:space keeps them

    def __or__(self, other: "Dialect") -> "Dialect":
        return Dialect(
            {**self.prefixes, **other.prefixes},
            {**self.roles, **other.roles},
            {**self.prose_attributes, **other.prose_attributes},
            self.asides | other.asides,
            self.trimmed_runs | other.trimmed_runs,
        )


def roles(names: Mapping[Role, str]) -> dict[str, Role]:
    """From the names that have each role, with spaces between them."""
    return {name: role for role, own in names.items() for name in own.split()}
