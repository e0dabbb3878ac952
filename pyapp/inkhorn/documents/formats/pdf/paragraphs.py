"""Join blocks into paragraphs, across columns and pages, and spell each as a passage."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from inkhorn.documents.formats.pdf.blocks import SENTENCE_END, Block, Line
from inkhorn.documents.formats.pdf.fonts import can_write
from inkhorn.documents.formats.pdf.geometry import Bounds, Box, box_of, union
from inkhorn.documents.formats.pdf.pages import Key
from inkhorn.documents.formats.pdf.reading import Run, Style, is_spaced
from inkhorn.documents.formats.pdf.spelling import UNREADABLE
from inkhorn.documents.text.passage import Passage, PassageBuilder

_WORD = re.compile(r"[^\W\d_]{2,}")
_SPACED_OUT = re.compile(r"(?:[^\W\d_] ){3}[^\W\d_]")
_PUNCTUATED_NUMBER = re.compile(r"\d[.,/]\d")
_SECTION_NUMBER = re.compile(r"\(?(?:[A-Z]\.)?\d{1,2}(?:\.\d{1,2})+[.)]?")
_AMOUNT = re.compile(r"\d\.\d\d\b")
_QUANTITY = re.compile(r"\d+\.(?:00?|[257]5|50)")  # at the start of an invoice's row, where "1.2" is an item
_ROW = 10  # cells
_COMPOUND = re.compile(r"\w+-\w+")
_CODE = re.compile(r"[{}]|\w\(|[a-z]_[a-z]|</|:=|\w ?= ?[\w\"]|^\$ | --\w")
_MARGIN = 0.11  # of the page's height, where headers and footers stand
# TeX draws an accent and then the letter under it.
_ACCENTS = dict(zip("¨´ˆ˜ˇ˘˚¸", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouycnszrgAEIOUCNSZ])(?<!´s)")


class Inset(NamedTuple):
    """A formula, a symbol or a footnote's number. It moves with the text, and keeps its own glyphs."""

    runs: list[Run]
    rules: list[Key]
    baseline: float  # of its line
    block: Block

    @property
    def box(self) -> Box:
        return union(run.box for run in self.runs)


@dataclass
class Paragraph:
    """A mark's markup is an index into `styles`, and an atom's into `insets`."""

    blocks: list[Block]
    styles: list[Style] = field(default_factory=list)
    insets: list[Inset] = field(default_factory=list)

    @property
    def style(self) -> Style:
        return self.blocks[0].style._replace(link=None, is_underlined=False, is_struck=False)


def find_paragraphs(blocks: list[Block], pages: Mapping[int, Bounds]) -> list[Paragraph]:
    """`blocks` are in reading order. Those with nothing to translate, such as formulas, are in none."""
    paragraphs: list[Paragraph] = []
    unfinished: Paragraph | None = None
    for index, block in enumerate(blocks):
        if not _has_words(block):
            if _is_figure(blocks[index - 1] if index else None, block, blocks[index + 1 : index + _ROW]):
                paragraphs.append(Paragraph([block]))
            continue
        page = box_of(pages[block.page], block.turn)
        is_margin = len(block.lines) == 1 and (
            min(block.box.bottom - page.top, page.bottom - block.box.top) < _MARGIN * page.height
        )
        if unfinished and _continues(unfinished.blocks[-1], block, is_margin):
            unfinished.blocks.append(block)
            paragraph = unfinished
        else:
            paragraphs.append(paragraph := Paragraph([block]))
            if unfinished and (is_margin or block.style.size < 0.95 * unfinished.style.size):
                continue  # a sentence runs on past a header, a footnote or a caption
        last = block.lines[-1]
        is_open = not (SENTENCE_END.search(last.text) or last.leader) and len(last.text) > 20
        unfinished = paragraph if is_open and not is_margin else None
    return paragraphs


def listings_in(blocks: list[Block]) -> set[Block]:
    """Code: what is in a typewriter font, on a page where that font has the signs of code."""
    typed = [block for block in blocks if all(run.style.face.family == "mono" for run in block.runs)]
    if 2 * sum(len(block.runs) for block in typed) > sum(len(block.runs) for block in blocks):
        return set()  # the whole document is typed
    pages = {block.page for block in typed if any(_CODE.search(line.text) for line in block.lines)}
    return {block for block in typed if block.page in pages}


def is_letter_spaced(block: Block) -> bool:
    """Whether it is passed over only because its letters stand apart like words."""
    is_spaced_out = any(_SPACED_OUT.search(line.text) for line in block.lines)
    return is_spaced_out and not _has_words(block) and not any(run.is_formula for run in block.runs)


def _has_words(block: Block) -> bool:
    words = " ".join(line.text for line in block.lines)
    if not any(run.is_formula or UNREADABLE in run.text for run in block.runs):
        return bool(_WORD.search(words))
    plain = [run.text for run in block.runs if not run.is_formula and UNREADABLE not in run.text]
    letters = sum(len(word) for text in plain for word in _WORD.findall(text) if len(word) > 3)
    is_spelled_singly = 2 * sum(len(text) == 1 and text.isalpha() for text in plain) > len(block.runs)
    return is_spelled_singly or letters > 0.2 * len(words.replace(" ", ""))


def _is_figure(before: Block | None, block: Block, later: list[Block]) -> bool:
    """Whether it is a number or a date that another language writes differently, and no section's number."""
    text = block.lines[0].text
    if not _PUNCTUATED_NUMBER.search(text) or any(
        run.is_formula or UNREADABLE in run.text for run in block.runs
    ):
        return False
    if not _SECTION_NUMBER.fullmatch(text):
        return True
    row = [each for each in later if _is_beside(block, each)]
    is_near = row and row[0].box.left - block.box.right < 2 * block.style.size
    if text.startswith("(") or (is_near and _has_words(row[0])):
        return False  # an equation's, or a heading's
    has_amounts = any(_AMOUNT.search(each.lines[0].text) and not _has_words(each) for each in row)
    is_quantity = has_amounts and _QUANTITY.fullmatch(text)
    return bool(is_quantity) or (before is not None and _is_beside(before, block))


def _is_beside(before: Block, block: Block) -> bool:
    offset = abs(before.lines[0].baseline - block.lines[0].baseline)
    return before.page == block.page and offset < 0.5 * block.style.size


def _continues(last: Block, block: Block, is_margin: bool) -> bool:
    first, end, size = block.lines[0], last.lines[-1], last.style.size
    if (
        abs(block.style.size - size) > 0.05 * size
        or first.starts_item
        or first.starts_row
        or block.page > last.page + 1
    ):
        return False
    if block.turn != last.turn or block.style.face != last.style.face:
        return False
    is_full = len(last.lines) > 1 and last.box.right - end.box.right < 6 * size
    is_lower = first.text[0].islower()
    if block.page == last.page and block.box.top > last.box.top + size:  # beside a picture, say
        return is_lower and first.baseline - end.baseline < 1.7 * size and len(end.text) > 30
    if block.page == last.page and len(last.lines) < 3:  # the next cell of a table
        return is_lower and is_full and block.box.top < last.box.top - size
    if is_lower:
        return is_full or len(end.text) > 45
    is_indented = first.box.left > block.box.left + 0.5 * size
    is_elsewhere = block.page > last.page or block.box.top < last.box.top - size
    return is_full and is_elsewhere and len(end.text) > 30 and not is_indented and not is_margin


def text_between(paragraphs: list[Paragraph], blocks: list[Block]) -> list[str]:
    """What plain text has before each paragraph and after the last: numbers, markers and formulas."""
    firsts = {paragraph.blocks[0] for paragraph in paragraphs}
    continuations = {block for paragraph in paragraphs for block in paragraph.blocks[1:]}
    gaps, before = [""], None
    for block in (each for each in blocks if each not in continuations):
        if before:
            gaps[-1] += (
                "\n\n" if not _is_beside(before, block) else " " if block.lines[0].starts_item else "\t"
            )
        if block in firsts:
            gaps.append("")
        else:
            text = "\n".join(line.text for line in block.lines)
            gaps[-1] += "•" if text == UNREADABLE else text
        before = block
    return gaps


def compounds_in(blocks: list[Block]) -> set[str]:
    """Words that the document spells with a hyphen inside a line."""
    return {word.lower() for block in blocks for line in block.lines for word in _COMPOUND.findall(line.text)}


def spell(paragraph: Paragraph, compounds: Collection[str]) -> Passage:
    builder, base = PassageBuilder(), paragraph.style
    current = base
    lines = [(block, line) for block in paragraph.blocks for line in block.lines]
    is_joined = True
    for index, (block, line) in enumerate(lines):
        following = lines[index + 1][1].text if index + 1 < len(lines) else ""
        is_broken = bool(following and re.search(r"\w[-‐]$", line.text))
        drops_hyphen = is_broken and _is_hyphenated(line.text, following, compounds)
        before: Run | None = None
        for runs, is_inset in _groups(line):
            has_space = is_spaced(before, runs[0]) if before else not is_joined
            before = runs[-1]
            style = runs[0].style
            if is_inset:
                style = base._replace(link=style.link) if style.link else current._replace(link=None)
            elif abs(style.size - base.size) < 0.08 * base.size:
                style = style._replace(size=base.size)
            if style != current and current != base:
                builder.mark("close", "")
            builder.text(" " * has_space)
            if style != current and style != base:
                builder.mark("open", str(len(paragraph.styles)))
                paragraph.styles.append(style)
            current = style
            text = Line(runs).text
            if is_inset:
                builder.atom(str(len(paragraph.insets)), text)
                paragraph.insets.append(Inset(runs, _bars(line, runs, block.turn), line.baseline, block))
            else:
                builder.text(_composed(text[:-1] if drops_hyphen and before is line.runs[-1] else text))
        is_joined = is_broken
    if current != base:
        builder.mark("close", "")
    return builder.build(paragraph.blocks[0].page, 0, 0)


def _composed(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _LOOSE_ACCENT.sub(lambda found: found[2] + _ACCENTS[found[1]], text))


def _is_hyphenated(line: str, following: str, compounds: Collection[str]) -> bool:
    """Whether the hyphen at the end of `line` is there only because the word was broken."""
    start, end = line.split()[-1][:-1], re.split(r"\W", following)[0]
    is_plain = re.fullmatch(r"\W*[^\W\d_]{2,}", start) and end[:1].islower()
    return bool(is_plain) and f"{start}-{end}".lower().lstrip("(\"'“‘") not in compounds


def _groups(line: Line) -> Iterator[tuple[list[Run], bool]]:
    """Runs in one style, or the runs of one inset."""
    is_inset = [_is_inset(run, line) for run in line.runs]
    for start, end in pairwise([index for index, each in enumerate(is_inset) if each]):
        between = "".join(run.text for run in line.runs[start + 1 : end])
        if line.runs[start].is_formula and not any(map(str.isalpha, between)) and "." not in between:
            is_inset[start:end] = [True] * (end - start)  # the signs and digits inside a formula
    group = [line.runs[0]]
    for index, run in enumerate(line.runs[1:], 1):
        if is_inset[index] != is_inset[index - 1] or (not is_inset[index] and run.style != group[-1].style):
            yield group, is_inset[index - 1]
            group = []
        group.append(run)
    yield group, is_inset[-1]


def _is_inset(run: Run, line: Line) -> bool:
    if run.style.is_hidden and not all(each.style.is_hidden for each in line.runs):
        return True  # blacked out, so no word of the translation may show it
    is_shifted = abs(run.baseline - line.baseline) > 0.12 * line.style.size
    if run.is_formula or (is_shifted and run.style.size < 0.9 * line.style.size and len(run.text) < 8):
        return True
    if run.text.isascii() or any(map(str.isalpha, run.text)):
        return False
    return not can_write(run.text, run.style.face) or UNREADABLE in run.text


def _bars(line: Line, runs: list[Run], turn: int) -> list[Key]:
    box = union(run.box for run in runs)
    placed = ((rule, box_of(rule[1], turn)) for rule in line.rules)
    return [rule for rule, own in placed if box.left < own.center < box.right and own.middle < line.baseline]
