"""Cut a passage into the pieces that a model translates one at a time, and join their translations."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence

from inkhorn.documents.text.passage import ATOMS, Mark, Passage, pair_marks
from inkhorn.documents.text.protection import Span, protected_spans
from inkhorn.documents.text.sentences import sentence_spans
from inkhorn.languages.codes import base_code
from inkhorn.languages.scripts import is_mark

# Where to split a long sentence, best first.
_PAUSES = tuple(
    map(
        re.compile,
        (r"(?<=[;:.!?؛])\s|(?<=[；：])|\s(?=[-–—]{1,2}\s)", r"(?<=[,，、،၊፣])\s?(?!\d)", r"\s"),
    )
)
_WORDLIKE = re.compile(rf"[^\W_]|[{ATOMS}]")
_OPENING = "\"'“‘„‚«»‹([¿¡「『（【《〈$£€¥₹₩₽₺₪฿"
_CLOSING = "\"'“”‘’„«»›()[].,;:!?…%$£€。．！？，、；：％」』）】》〉،؛؟٪۔।॥։።។။\u037e₽₺₪₴₫ \xa0\u202f\u2009"
_AFTER_DIGITS = re.compile(r"(?<=\d)(?:[,.][-–]{1,2}(?!-)|\s?[°‰])")  # "50,– €"
_QUOTE = re.compile(r'["“”„«»]')
_BRACKETS = tuple(zip("([（「『【《", ")]）」』】》", strict=True))
_WITHOUT_GAPS = ("ja", "zh")  # between sentences
_LONGEST_PIECE = 1000  # characters; keeps the work on a text without full stops linear


def split_passage(
    passage: Passage, language: str, fits: Callable[[str], bool], speakers: Collection[str] = ()
) -> list[Passage]:
    """Gaps and sentences in turn, with a gap first and last. A sentence that does not fit is split."""
    text = passage.text
    edges = [0]
    for start, end in sentence_spans(text, language):
        label, colon, _ = text[start:end].partition(": ")
        start += len(label + colon) if colon and label in speakers else 0
        for piece in _fitting(text, start, end, fits):
            if core := _trim(text, *piece):
                edges += core
    edges.append(len(text))

    marks: list[list[Mark]] = [[] for _ in edges[1:]]
    for mark, index in zip(passage.marks, _piece_indices(passage, edges), strict=True):
        offset = min(max(mark.offset, edges[index]), edges[index + 1])
        marks[index].append(mark._replace(offset=offset - edges[index]))
    pieces, line = [], passage.line
    for index, own in enumerate(marks):
        pieces.append(Passage(text[edges[index] : edges[index + 1]], tuple(own), passage.atoms, line))
        line += sum(mark.markup.count("\n") or mark.markup.count("\r") for mark in own if mark.is_break)
    return pieces


def _piece_indices(passage: Passage, edges: Sequence[int]) -> list[int]:
    """What stands at a sentence's edge stays there, unless it encloses a part of the sentence."""
    marks, indices = passage.marks, []
    for mark in marks:
        index = min(bisect_right(edges, mark.offset), len(edges) - 1) - 1
        indices.append(index - (index % 2 and mark.offset == edges[index]))
    for first, last in pair_marks(marks).items():
        left, right = indices[first], indices[last]
        if right == left + 1:
            start, end = sorted((edges[right], marks[last if left % 2 else first].offset))
            # A double click selects the space after a word too, so its formatting often has that.
            is_spare = passage.text[start:end] == " " and not any(
                mark.is_break and mark.offset == start for mark in marks[first : last + 2]
            )
            if start == end or is_spare:
                indices[first : last + 1] = [left if left % 2 else right] * (last + 1 - first)
    return indices


def join_pieces(pieces: Sequence[Passage]) -> Passage:
    marks: list[Mark] = []
    length = 0
    for piece in pieces:
        marks += (mark._replace(offset=mark.offset + length) for mark in piece.marks)
        length += len(piece.text)
    return Passage("".join(piece.text for piece in pieces), tuple(marks), pieces[0].atoms)


def respace(gap: Passage, source: str, target: str) -> Passage:
    """What lies between two sentences, with a space only where the target language has one."""
    if base_code(target) in _WITHOUT_GAPS:
        return Passage("", (), gap.atoms, gap.line) if gap.text == " " and not gap.marks else gap
    if base_code(source) not in _WITHOUT_GAPS or any(map(str.isspace, gap.text)):
        return gap
    at = len(gap.text) - len(gap.text.lstrip("」』”）】》"))
    closed = [index for index, mark in enumerate(gap.marks) if mark.offset == at and mark.kind == "close"]
    first = closed[-1] + 1 if closed else sum(mark.offset < at for mark in gap.marks)
    marks = (*gap.marks[:first], *(mark._replace(offset=mark.offset + 1) for mark in gap.marks[first:]))
    return Passage(f"{gap.text[:at]} {gap.text[at:]}", marks, gap.atoms, gap.line)


def _fitting(text: str, start: int, end: int, fits: Callable[[str], bool]) -> Iterator[Span]:
    if end - start <= _LONGEST_PIECE and fits(text[start:end]):
        yield start, end
        return
    protected = [(start + left, start + right) for left, right in protected_spans(text[start:end])]
    pending = [(start, end)]
    while pending:
        left, right = pending.pop()
        is_short = right - left <= _LONGEST_PIECE
        pause = None
        if not (is_short and fits(text[left:right])):
            pause = _pause(text, left, min(right, left + _LONGEST_PIECE), protected)
        if pause is None or not left < pause < right:
            yield left, right
        else:
            pending += (pause, right), (left, pause)


def _pause(text: str, start: int, end: int, protected: Sequence[Span]) -> int:
    """The best place near the middle that is not inside protected text."""

    def clear_of_protected(offset: int) -> int:
        index = bisect_left(protected, (offset, 0)) - 1
        if index < 0 or protected[index][1] <= offset:
            return offset
        return protected[index][0] if protected[index][0] > start else protected[index][1]

    middle, margin = (start + end) // 2, (end - start) // 5
    for pattern in _PAUSES:
        found = (each.start() for each in pattern.finditer(text, start + margin, end - margin))
        if offsets := [offset for offset in found if clear_of_protected(offset) == offset]:
            return min(offsets, key=lambda offset: abs(offset - middle))
    cut = clear_of_protected(middle)
    while cut < end and is_mark(text[cut]):
        cut += 1
    return cut


def _trim(text: str, start: int, end: int) -> Span | None:
    """Leave out what a model would drop or pair up: ornaments, and a quotation mark without its partner."""
    piece = text[start:end]
    first, last = _WORDLIKE.search(piece), _WORDLIKE.search(piece[::-1])
    if not (first and last):
        return None
    words = [(first.start(), len(piece) - last.start()), *protected_spans(piece)]
    left, right = min(words)[0], max(end for _, end in words)
    while opening := re.search(rf"(?:[{re.escape(_OPENING)}]|«\s)\Z", piece[max(0, left - 2) : left]):
        left -= len(opening[0])
    if left and piece[left - 1] in "-+.#" and piece[left].isdigit():
        left -= 1
    while right < len(piece) and (is_mark(piece[right]) or piece[right] in "\u200c\u200d"):
        right += 1
    if sign := _AFTER_DIGITS.match(piece, right):
        right = sign.end()
    right = len(piece[: len(piece) - len(piece[right:].lstrip(_CLOSING))].rstrip())
    left, right = _without_lone_quote(piece, left, right)
    for opener, closer in _BRACKETS:
        is_unpaired = piece.count(opener, left, right) != piece.count(closer, left, right)
        if is_unpaired and piece[left] == opener:
            left += 1
        elif is_unpaired and piece[right - 1] == closer:
            right = len(piece[: right - 1].rstrip())
    return start + left, start + right


def _without_lone_quote(piece: str, left: int, right: int) -> Span:
    """Whatever their forms, since “ opens a quotation in English and closes one in German."""
    marks = [found.start() for found in _QUOTE.finditer(piece, left, right)]
    if len(marks) % 2 == 0:
        return left, right
    is_closed = len(marks) > 1 and marks[-1] == right - 1 and not piece[marks[1] + 1].isalnum()
    if marks[0] == left and not is_closed:
        return right - len(piece[left + 1 : right].lstrip()), right
    return left, len(piece[: right - 1].rstrip()) if marks[-1] == right - 1 else right
