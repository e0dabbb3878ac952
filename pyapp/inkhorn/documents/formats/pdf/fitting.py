"""Break a translation into lines that fit a block's room, and shrink it if they do not."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from inkhorn.documents.formats.pdf.blocks import Block
from inkhorn.documents.formats.pdf.fonts import Fonts
from inkhorn.documents.formats.pdf.geometry import Box
from inkhorn.documents.formats.pdf.paragraphs import Inset, Paragraph
from inkhorn.documents.formats.pdf.reading import ASCENT, DESCENT, Style
from inkhorn.documents.formats.pdf.room import Alignment
from inkhorn.documents.text.passage import ATOMS, Passage

_TOKEN = re.compile(rf"[{ATOMS}]|[ \t\r\n]+|[^ \t\r\n{ATOMS}]+")
_ATOM = re.compile(f"[{ATOMS}]")
_BREAK = re.compile(r"(?<=\w\w[-/])(?=\w\w)|(?<=\S{4})(?=%[\dA-F]{2})")
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\u2060\ufeff"))
_PLAINER = str.maketrans("\xa0\u202f\u2009\u2010\u2011", "   --") | _INVISIBLE
_SHRINK = 0.97  # at each try
_SMALLEST_SCALE = 0.02
_LONGEST_WORD = 40  # characters; a longer one may be broken anywhere
_TIGHTEST_PITCH = 1.12  # type sizes


class Piece(NamedTuple):
    content: str | Inset
    style: Style


class Word(NamedTuple):
    pieces: list[Piece]
    space: Style | None  # that of the space after it


class Placed(NamedTuple):
    piece: Piece
    left: float
    right: float
    baseline: float


class Setting(NamedTuple):
    placed: list[Placed]
    scale: float
    box: Box


def words_of(passage: Passage, paragraph: Paragraph) -> list[Word]:
    words = [Word([], None)]
    styles = [
        paragraph.styles[int(mark.markup)] if mark.markup else paragraph.style for mark in passage.marks
    ]
    offsets = [0, *(mark.offset for mark in passage.marks), len(passage.text)]
    for style, (start, end) in zip([paragraph.style, *styles], pairwise(offsets), strict=True):
        for token in _TOKEN.findall(passage.text[start:end]):
            if token[0] in " \t\r\n":
                if words[-1].pieces:
                    words[-1:] = Word(words[-1].pieces, style), Word([], None)
            elif token.isalpha() and token.isascii() and len(token) <= _LONGEST_WORD:
                words[-1].pieces.append(Piece(token, style))
            elif _ATOM.match(token) and (index := Passage(token, (), passage.atoms).markup()).isdigit():
                words[-1].pieces.append(Piece(paragraph.insets[int(index)], style))
            else:
                for number, part in enumerate(
                    _parts(unicodedata.normalize("NFC", token).translate(_PLAINER))
                ):
                    if number:
                        words.append(Word([], None))
                    words[-1].pieces.append(Piece(part, style))
    return [word for word in words if word.pieces]


def _parts(word: str) -> Iterator[str]:
    for part in _BREAK.split(word):
        yield from (part[start : start + _LONGEST_WORD] for start in range(0, len(part), _LONGEST_WORD))


def share_out(words: list[Word], blocks: list[Block]) -> list[list[Word]]:
    """Each block of a paragraph gets the share of the translation that it had of the original."""
    old = list(accumulate(sum(len(line.text) for line in block.lines) for block in blocks))
    lengths = [
        1 + sum(len(each.content) if isinstance(each.content, str) else 3 for each in word.pieces)
        for word in words
    ]
    shares: list[list[Word]] = [[] for _ in blocks]
    index, total = 0, sum(lengths)
    for word, length, end in zip(words, lengths, accumulate(lengths), strict=True):
        while (end - length / 2) / total > old[index] / old[-1]:
            index += 1
        shares[index].append(word)
    return shares


def fit(words: list[Word], block: Block, room: Box, alignment: Alignment, fonts: Fonts) -> Setting:
    size, first = block.style.size, block.lines[0]
    widths = [[_width(piece, fonts) for piece in word.pieces] for word in words]
    blanks = {style: Piece(" ", style) for style in {word.space for word in words} if style}
    space_widths = {style: _width(blank, fonts) for style, blank in blanks.items()}
    spaces = [space_widths[word.space] if word.space else 0.0 for word in words]
    totals = [sum(each) for each in widths]
    count = len(block.lines)
    pitch = (block.lines[-1].baseline - first.baseline) / (count - 1) if count > 1 else 1.18 * size
    is_flush = alignment in ("left", "justified")
    starts = (first.box.left, block.lines[-1].box.left) if is_flush else (room.left, room.left)

    scale = 1.0
    while True:
        lines = _break_lines(totals, spaces, [(room.right - start) / scale for start in starts])
        top = first.baseline - ASCENT * size * (1 - scale) * (len(lines) > 1)
        depth = max(room.bottom - DESCENT * size * scale - top, 0) + 0.01
        step = min(pitch * scale, depth / (len(lines) - 1)) if len(lines) > 1 else pitch * scale
        tightest = min(pitch, max(_TIGHTEST_PITCH * size, 0.9 * pitch)) * scale
        if (lines and step >= tightest - 0.01) or scale < _SMALLEST_SCALE:
            break
        scale *= _SHRINK

    placed = []
    for number, line in enumerate(lines or [range(len(words))]):
        x, gaps = starts[number > 0], sum(spaces[index] > 0 for index in line[:-1])
        slack = room.right - x - scale * (sum(totals[i] + spaces[i] for i in line) - spaces[line[-1]])
        x += {"center": slack / 2, "right": slack}.get(alignment, 0)
        is_stretched = alignment == "justified" and number < len(lines) - 1 and slack < 1.6 * gaps * size
        for index in line:
            for piece, width in zip(words[index].pieces, widths[index], strict=True):
                placed.append(Placed(piece, x, x + width * scale, top + number * step))
                x += width * scale
            if (space := words[index].space) and index != line[-1]:
                placed.append(Placed(blanks[space], x, x + spaces[index] * scale, top + number * step))
                x += spaces[index] * scale + (slack / gaps if is_stretched else 0)
    left, right = min(each.left for each in placed), max(each.right for each in placed)
    return Setting(placed, scale, Box(left, room.top, right, placed[-1].baseline + DESCENT * size * scale))


def _width(piece: Piece, fonts: Fonts) -> float:
    if isinstance(piece.content, Inset):
        return piece.content.box.width
    return fonts.width(piece.content, piece.style.face) * piece.style.size


def _break_lines(widths: list[float], spaces: list[float], limits: list[float]) -> list[range]:
    """`limits` has the width of the first line and of the others. No lines if a word is too wide."""
    lines: list[range] = []
    start, used = 0, 0.0
    for index, width in enumerate(widths):
        if index > start and used + width > limits[bool(lines)]:
            lines.append(range(start, index))
            start, used = index, 0
        if width > limits[bool(lines)]:
            return []
        used += width + spaces[index]
    return [*lines, range(start, len(widths))]
