"""A document as its sentences, headings and table rows, in order, each with its place."""

import asyncio
import os
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from inkhorn.documents.blocks import TextBlock
from inkhorn.documents.document import Document
from inkhorn.documents.formats.plain import read_plain
from inkhorn.documents.formats.table import read_document
from inkhorn.documents.limits import MAX_CHARACTERS, check_limit
from inkhorn.documents.text.sentences import ends_sentence, sentence_spans
from inkhorn.errors import OptionError
from inkhorn.languages.codes import base_code
from inkhorn.languages.detection import language_of
from inkhorn.runtime.host import packages
from inkhorn.tasks.arguments import check_file, check_type
from inkhorn.tasks.reading.terms import count_words
from inkhorn.tasks.warning import OnWarning, SegmentWarning, warn

Kind = Literal["prose", "heading", "row"]
Cells = tuple[tuple[str, str], ...]  # of a row under column headings: each heading with its cell, or with ""

_LONGEST_TITLE, _LONGEST_HEADING, _LONGEST_CELL = 30, 12, 25  # words
_LONGEST_SENTENCE = 1500  # characters; a text without full stops is quoted in parts
_PARAGRAPHS_BETWEEN_PAUSES = 500
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)[\W\d]*\d[\W\d]*")  # a year may head a column
_CLAUSE_NUMBER = re.compile(r"\W*(?:\d{1,3}(?:\.\d{1,3})*|[A-Z]|[IVX]+)\W*")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str  # a row has " | " between its cells
    place: str
    kind: Kind
    index: int
    paragraph: int
    line: int  # where its paragraph starts
    heading: str  # the nearest above it
    labelled: str  # a row with the heading of its column before each cell; otherwise `text`
    words: int
    cells: Cells = ()


@dataclass(frozen=True, eq=False)
class Outline:
    sentences: list[Sentence]
    paragraphs: list[str]
    language: str  # English, if it cannot be told
    unread: list[tuple[int, str, str]]  # what the reader left out: the line, the reason and the place

    @property
    def title(self) -> str:
        return self.sentences[0].text if self.sentences and self.sentences[0].kind == "heading" else ""

    async def warn_of_unread(self, prefix: str, on_warning: OnWarning | None) -> None:
        for line, reason, place in self.unread:
            await warn(on_warning, SegmentWarning(line, f"{prefix}: {reason}", place))


class _Paragraph(NamedTuple):
    block: TextBlock
    kind: Kind
    labelled: str = ""
    label: str = ""  # of a long cell: the short cells beside it
    cells: Cells = ()


def check_source(text: object, name: object, encoding: object, language: object = None) -> None:
    check_type("text", text, str | bytes | bytearray | memoryview, "a string or a file's bytes")
    check_file("" if name is None else name, encoding)
    check_type("language", language, str | None, "a language such as 'de'")


async def read_outline(
    text: str | bytes,
    name: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    *,
    language: str | None = None,
) -> Outline:
    """Of a text, or of the bytes of a file called `name`."""
    check_source(text, name, encoding, language)
    document = await _read(text, os.fspath(name or ""), encoding)
    await packages.require("snowballstemmer")
    blocks = [block for block in document.running_text() if block.text]
    paragraphs = list(_with_rows(blocks))
    if not document.is_dialogue:
        paragraphs = _with_headings(paragraphs)
    texts = [each.block.text for each in paragraphs]
    language = base_code(language) if language else language_of(texts) or "en"
    sentences: list[Sentence] = []
    heading = ""
    for number, (block, kind, labelled, label, cells) in enumerate(paragraphs):
        for start, end in _spans(block.text, language) if kind == "prose" else [(0, len(block.text))]:
            own = block.text[start:end]
            place = next((each for at, each in reversed(block.later_places) if at <= start), block.place)
            position, words = (len(sentences), number, block.line), count_words(own)
            sentences.append(
                Sentence(own, place, kind, *position, label or heading, labelled or own, words, cells)
            )
        heading = block.text if kind == "heading" else heading
        if number % _PARAGRAPHS_BETWEEN_PAUSES == _PARAGRAPHS_BETWEEN_PAUSES - 1:
            await asyncio.sleep(0)  # lets "stop" in while a book is being read
    unread = [(line, reason, document.place(line)) for line, reason in document.unread()]
    return Outline(sentences, texts, language, unread)


async def _read(text: str | bytes, name: str, encoding: str | None) -> Document:
    if not isinstance(text, str):
        return await read_document(bytes(text), name, encoding=encoding)
    if encoding is not None:
        raise OptionError("encoding is for a file's bytes, and a string is decoded already. Leave it out.")
    check_limit(len(text), MAX_CHARACTERS, "The text", "characters")
    if name:
        return await read_document(text.encode(errors="replace"), name, encoding="utf-8")
    return read_plain(text.removeprefix("\ufeff"))


def _spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    """A clause's number stays with its clause."""
    first = None
    for start, end in sentence_spans(text, language):
        start, first = start if first is None else first, None
        if end < len(text) and end - start < 12 and _CLAUSE_NUMBER.fullmatch(text, start, end):
            first = start
            continue
        while end - start > _LONGEST_SENTENCE:
            middle = start + _LONGEST_SENTENCE // 4
            cut = max(text.rfind(" ", start + 1, middle), 0) or middle
            yield start, cut
            start = cut + (text[cut] == " ")
        yield start, end


def _with_rows(blocks: Sequence[TextBlock]) -> Iterator[_Paragraph]:
    """The short cells of a row are read together. A long one is a paragraph of its own."""
    headers: dict[Hashable, dict[int, str]] = {}
    of_figures = _tables_of_figures(blocks)
    for row, group in groupby(blocks, key=lambda block: block.cell and block.cell[:2]):
        own = list(group)
        columns = groupby(own, key=lambda block: block.cell.column if block.cell else 0)
        cells = {column: list(parts) for column, parts in columns}
        if row is None or len(cells) == 1:
            yield from (_Paragraph(block, "heading" if block.is_heading else "prose") for block in own)
            continue
        texts = {column: " ".join(part.text for part in parts) for column, parts in cells.items()}
        short = {column: text for column, text in texts.items() if count_words(text) <= _LONGEST_CELL}
        header = headers.get(row[0], {})
        if row[0] not in headers:
            # Two columns are mostly names and their values.
            is_wide = len(short) > 2 or (row[0] in of_figures and not re.search(r"\d", own[-1].text))
            is_header = is_wide and short == texts and not any(map(_NUMBER.fullmatch, texts.values()))
            headers[row[0]] = short if is_header else {}
        joined = " | ".join(short.values())
        if short:
            first = cells[next(iter(short))][0]
            block = first._replace(text=joined, later_places=())
            named = tuple((name, short.get(column, "")) for column, name in header.items())
            yield _Paragraph(block, "row", _labelled(short, header), cells=named)
        for column, parts in cells.items():
            if column not in short:
                yield from (_Paragraph(part, "prose", label=joined) for part in parts)


def _tables_of_figures(blocks: Sequence[TextBlock]) -> set[Hashable]:
    """Those whose rows, after the first, all end in figures of one form."""
    ends: dict[Hashable, dict[int, str]] = {}
    for block in blocks:
        if block.cell:
            ends.setdefault(block.cell.table, {})[block.cell.row] = block.text
    found = set()
    for table, rows in ends.items():
        forms = {re.sub(r"-?\d[\d., ]*", "0", text) for text in list(rows.values())[1:]}
        if len(rows) > 2 and len(forms) == 1 and "0" in forms.pop():
            found.add(table)
    return found


def _labelled(cells: dict[int, str], header: dict[int, str]) -> str:
    if not header and len(cells) == 2:
        text = ": ".join(cell.rstrip(":") for cell in cells.values())
    else:
        text = ", ".join(f"{header[at]}: {cell}" if at in header else cell for at, cell in cells.items())
    return text if ends_sentence(text) else f"{text}."


def _with_headings(paragraphs: Sequence[_Paragraph]) -> list[_Paragraph]:
    """Most formats do not say what a heading is. It is short, has no full stop, and stands over prose."""

    def is_bare(index: int) -> bool:
        if index >= len(paragraphs) or paragraphs[index].kind != "prose":
            return False
        text = paragraphs[index].block.text
        is_open = not ends_sentence(text) or text.endswith("?")
        words = count_words(text)
        is_label = text[-1] not in ",;:：" or (text[-1] in ":：" and words <= 2)
        is_short = words <= (_LONGEST_HEADING if index else _LONGEST_TITLE)
        return is_open and is_label and is_short and not text[0].islower()

    bare = [is_bare(index) for index in range(len(paragraphs) + 2)]
    found = list(paragraphs)
    for index, paragraph in enumerate(paragraphs[:-1]):
        above = paragraphs[index - 1].block if index else None
        is_listed = above is not None and (
            above.text.endswith((":", "："))
            or (index > 1 and bare[index - 1] and found[index - 1].kind == "prose")
        )
        if index > 1 and found[index - 1].kind == "heading":
            after = paragraphs[index + 1 : index + 3]
            is_listed |= all(bare[at] or each.kind == "heading" for at, each in enumerate(after, index + 1))
        is_brief = count_words(paragraph.block.text) <= 4
        is_over_prose = not bare[index + 1] and paragraphs[index + 1].kind != "heading"
        if paragraph.block.place.startswith("slide"):  # all of whose lines may be bare
            is_title = bare[index] and (above is None or above.place != paragraph.block.place)
            found[index] = paragraph._replace(kind="heading") if is_title else paragraph
        elif bare[index] and (not index or (is_brief if is_listed else is_brief or is_over_prose)):
            is_item = is_listed and not is_over_prose
            found[index] = paragraph if is_item else paragraph._replace(kind="heading")
    return found
