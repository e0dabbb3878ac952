"""A text that a format holds in a field, as a cell or a message does. Within the field it is plain text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from inkhorn.documents.document import Edit, apply_edits
from inkhorn.documents.formats.plain import read_plain
from inkhorn.documents.text.passage import Passage
from inkhorn.documents.text.protection import mask


def has_words(text: str) -> bool:
    """Not counting what is never translated, such as a file's name."""
    return mask(text, lambda _: True).has_words


class TextField:
    def __init__(self, text: str, line: int) -> None:
        self.text = text
        self.passages = [replace(each, line=line + each.line - 1) for each in read_plain(text).passages]

    def take(self, passages: Iterator[Passage]) -> list[Passage]:
        """This field's share of a document's passages."""
        return list(islice(passages, len(self.passages)))

    def write(self, passages: Sequence[Passage], spell: Callable[[Passage], str] = Passage.markup) -> str:
        pairs = zip(self.passages, passages, strict=True)
        return apply_edits(self.text, (Edit(old.start, old.end, spell(new)) for old, new in pairs))
