"""What only the whole document can tell: that "BROWN:" is a speaker, or the cell "2.1" a version."""

import re
from collections import Counter
from collections.abc import Sequence

from inkhorn.documents.document import Document
from inkhorn.documents.text.passage import Passage
from inkhorn.languages.language import Language
from inkhorn.tasks.translation.set_phrases import is_signature

_LABEL = re.compile(r"(?:^|(?<=[.!?…] ))([A-ZÀ-Þ][\w'.-]{0,20}(?: [A-ZÀ-Þ\d][\w'-]{0,20}){0,2}): (?=\S)")
_DOTTED = re.compile(r"\d{1,3}\.\d{1,2}")
_NUMBERED = re.compile(r"v?\d+(?:\.\w+)*\.?")
_WIDEST_TABLE = 20  # columns
_ROWS_COMPARED = 50


def find_speakers(document: Document, language: Language) -> set[str]:
    """The labels that stand before what people say in subtitles or a transcript, without their colons."""
    texts = [passage.text for passage in document.passages if ": " in passage.text]
    labels = Counter(label for text in texts for label in _LABEL.findall(text))
    table = language.names
    names = {label for label in labels if label.lower().partition(" ")[0] not in table.headings}
    if document.is_dialogue:
        return {name for name in names if name.isupper() or labels[name] > 1}
    # The fields of a form recur too, but they are neither in capitals nor asked anything.
    takes_turns = len(names) > 1 and any(labels[name] > 1 for name in names)
    if not takes_turns or not (all(map(str.isupper, names)) or any(text.endswith("?") for text in texts)):
        return set()
    return {name for name in names if name.lower() not in table.addressees} if table.headings else set()


def find_numbering(document: Document, language: Language) -> set[int]:
    """The passages that are a number such as 2.1 and no quantity, by their place in the document."""
    texts = [passage.text.strip() for passage in document.passages]
    dotted = {index for index, text in enumerate(texts) if _DOTTED.fullmatch(text)}
    if not dotted:
        return set()
    found = _counting_up(texts, sorted(dotted))
    found.update(document.heading_indexes)
    for index, text in enumerate(texts):
        if len(text) < 24 and text.lower().rstrip(":").rpartition(" ")[2] in language.numbers.label_columns:
            found.update(_column(texts, index))
    return found & dotted


def find_signatures(document: Document, language: Language) -> set[int]:
    """The passages that are the name below a letter, by their place in the document."""
    texts = [passage.text.strip() for passage in document.passages]
    return {index for index in range(1, len(texts)) if is_signature(texts[index], texts[index - 1], language)}


def is_lone_number(passage: Passage, document: Document) -> bool:
    """Outside a table, nothing tells whether 3.10 by itself is a section, a version or a quantity."""
    return passage.line in document.body_lines and re.fullmatch(r"\d+\.\d+", passage.text.strip()) is not None


def _counting_up(texts: Sequence[str], dotted: Sequence[int]) -> set[int]:
    """An outline: 1.1, then 1.2 or 2.1, and so on, three times or more."""
    runs: dict[tuple[int, int], list[int]] = {}  # by their last number
    ends: dict[int, int] = {}  # the last minor number under each major one
    found: set[int] = set()
    for index in dotted:
        major, minor = map(int, texts[index].split("."))
        before = (major, minor - 1) if minor > 1 else (major - 1, ends.get(major - 1, 0))
        if texts[index] == f"{major}.{minor}" and minor and (minor == 1 or before in runs):
            run = runs[major, minor] = runs.pop(before, [])
            run.append(index)
            ends[major] = minor
            found.update(run[-3:] if len(run) >= 3 else ())
    return found


def _column(texts: Sequence[str], heading: int) -> Sequence[int]:
    """The cells below a heading. Passages come row by row, and do not say how wide their table is."""

    def below(width: int, most_rows: int) -> Sequence[int]:
        cells = range(heading + width, min(len(texts), heading + width * most_rows), width)
        return cells[
            : next((row for row, cell in enumerate(cells) if not _NUMBERED.fullmatch(texts[cell])), None)
        ]

    def has_digits(start: int, end: int) -> bool:
        return any(re.search(r"\d", text) for text in texts[start:end])

    def fit(width: int) -> tuple[int, int]:
        """Its rows and its width, if the first row can be headings, which have no digits."""
        rows = len(below(width, _ROWS_COMPARED))
        starts = range(max(0, heading - width + 1), heading + 1) if rows else ()
        is_table = any(
            not has_digits(start, start + width) and start + width * (rows + 1) <= len(texts)
            for start in starts
        )
        return (rows, width) if is_table and width > 1 else (0, 0)

    width = max(range(1, _WIDEST_TABLE + 1), key=fit)
    return below(width, len(texts))
