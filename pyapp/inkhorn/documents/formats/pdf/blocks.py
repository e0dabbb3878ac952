"""Join a page's runs into lines, and its lines into blocks: the part of a paragraph in one column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from inkhorn.documents.formats.pdf.geometry import Box, box_of, union
from inkhorn.documents.formats.pdf.pages import Key
from inkhorn.documents.formats.pdf.reading import PageContent, Run, Style, is_spaced

SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’»)\]\d]*$")
_MARKER = re.compile(
    r"[^\w\s\"'“‘„«(\[{<$€£&#/=+]|o|\(?(\d{1,2}|[a-z]|[ivx]{1,4})\)|(\d{1,2}|[a-z])\.(\d{1,2}\.?)*"
)
_ROW_NUMBER = re.compile(r"\d{1,3}[a-z]?")
_DATE = re.compile(r"\d\d?\. [JFMASOND][a-zä]{2,8} (?:19|20)\d\d\b")
_LEADER = re.compile(r"(?:[.·_…] ?){5,}")
_UNFINISHED = re.compile(
    r"-$| (?:and|or|of|the|for|to|with|und|oder"
    r"|de[mnrs]?|die|das|für|von|vom|zu[mr]?|mit|et|ou|du|les?|la|à)$"
)
_MENDING_ROUNDS = 5
_NARROW = 45  # characters; in narrower text, such as an address or a table, a line often stands alone


@dataclass
class Line:
    runs: list[Run]
    starts_item: bool = False
    leader: list[Run] = field(default_factory=list)  # the dots that lead on to a page number
    rules: list[Key] = field(default_factory=list)  # underlines and fraction bars, which go with the text
    starts_row: bool = False  # it has a number or a marker at a tab's distance before it

    @cached_property
    def box(self) -> Box:
        return union(run.box for run in self.runs)

    @cached_property
    def text(self) -> str:
        rest = (" " * is_spaced(before, run) + run.text for before, run in pairwise(self.runs))
        return self.runs[0].text + "".join(rest)

    @cached_property
    def style(self) -> Style:
        return _usual_style(self.runs)

    @cached_property
    def baseline(self) -> float:
        return next(run.baseline for run in self.runs if run.style.size == self.style.size)


@dataclass(eq=False)
class Block:
    page: int
    turn: int
    lines: list[Line]

    @cached_property
    def box(self) -> Box:
        return union(line.box for line in self.lines)

    @cached_property
    def runs(self) -> list[Run]:
        return [run for line in self.lines for run in line.runs]

    @cached_property
    def style(self) -> Style:
        return _usual_style(self.runs)


def _usual_style(runs: list[Run]) -> Style:
    counts: Counter[Style] = Counter()
    for run in runs:
        counts[run.style] += 1 if run.is_formula or run.style.is_hidden else 4 * len(run.text)
    return counts.most_common(1)[0][0]


class _Paths:
    """The boxes of what a page draws, whose edges part table cells."""

    def __init__(self, keys: list[Key], turn: int) -> None:
        self._keys = keys
        boxes = np.array([box_of(bounds, turn) for _, bounds in keys], np.float32).reshape(-1, 4)
        self._left, self._top, self._right, self._bottom = boxes.T
        self._is_free = np.ones(len(keys), bool)

    def part_columns(self, left: float, right: float, text: Box) -> bool:
        """A low, wide box is no cell: it is the background of a few words."""
        has_edge = (self._left > left) & (self._left < right) | (self._right > left) & (self._right < right)
        is_wall = (self._right - self._left < 3) | (self._bottom - self._top > 1.55 * text.height)
        return bool((has_edge & is_wall & (self._top < text.middle) & (self._bottom > text.middle)).any())

    def cell_width(self, text: Box) -> float:
        """Infinite, unless there is a wall on each side."""
        is_level = (self._top < text.top + 1) & (self._bottom > text.bottom - 1)
        edges = np.concatenate([self._left[is_level], self._right[is_level]])
        after, before = edges[edges > text.right - 1], edges[edges < text.left + 1]
        return float(after.min(initial=np.inf) - before.max(initial=-np.inf))

    def has_bullet(self, text: Box) -> bool:
        """Whether a dot or a box is drawn just before the text, as browsers draw a list's markers."""
        width, height = self._right - self._left, self._bottom - self._top
        is_dot = (abs(width - height) < 1) & (width > 1.5) & (width < 1.1 * text.height)
        is_before = (self._right < text.left) & (self._right > text.left - 2 * text.height)
        return bool(
            (
                is_dot & is_before & (abs((self._top + self._bottom) / 2 - text.middle) < 0.3 * text.height)
            ).any()
        )

    def part_rows(self, top: float, bottom: float, within: Box) -> bool:
        has_edge = (self._top > top) & (self._top < bottom) | (self._bottom > top) & (self._bottom < bottom)
        return bool(
            (has_edge & (self._left < within.left) & (self._right > within.right) & self._is_free).any()
        )

    def take_rules(self, line: Line) -> list[Key]:
        """The thin ones that lie within the line."""
        size, middle = line.style.size, (self._top + self._bottom) / 2
        is_thin = (self._bottom - self._top < max(2.1, 0.15 * size)) & (self._right - self._left > 0.3 * size)
        is_level = (middle > line.baseline - size) & (middle < line.baseline + 0.25 * size)
        start = line.box.left - (4 if line.starts_item else 0.2) * size
        is_within = (self._left > start) & (self._right < line.box.right + 0.45 * size)
        taken = []
        for index in np.flatnonzero(is_thin & is_level & is_within & self._is_free):
            runs = [run for run in line.runs if self._left[index] < run.box.center < self._right[index]]
            if (
                any(run.is_formula or run.style.size < 0.8 * size for run in runs)
                and middle[index] < line.baseline
            ):
                pass  # the bar of a fraction or a root
            elif runs and middle[index] > line.baseline:
                for run in runs:
                    run.style = run.style._replace(is_underlined=True)
            elif runs and middle[index] > line.baseline - 0.45 * size:
                for run in runs:
                    run.style = run.style._replace(is_struck=True)
            else:
                continue
            self._is_free[index] = False
            taken.append(self._keys[index])
        return taken


def find_blocks(content: PageContent, turn: int) -> list[Block]:
    runs, paths = content.runs[turn], _Paths(content.paths, turn)
    for index, bounds in content.links.items():
        link = box_of(bounds, turn)
        for run in runs:
            if (
                link.top <= run.baseline - 0.3 * run.style.size <= link.bottom
                and link.left <= run.box.center <= link.right
            ):
                run.style = run.style._replace(link=(content.number, index))
    pieces = _rejoin([piece for row in _rows(runs) for piece in _cells(row, paths)])
    lines = [line for piece in pieces for line in _lines(piece)]
    _note_rows(lines)
    for line in lines if content.paths else ():
        line.starts_item = line.starts_item or paths.has_bullet(line.box)
        line.rules = paths.take_rules(line)
    for _ in range(_MENDING_ROUNDS):
        stacks = _stacks(sorted(lines, key=lambda line: line.baseline), paths)
        blocks = [Block(content.number, turn, own) for stack in stacks for own in _split_stack(stack, paths)]
        count, lines = len(lines), _mended(blocks)
        if len(lines) == count:
            break
    return blocks


def _note_rows(lines: list[Line]) -> None:
    """Before a small letter, a bare number only counts the lines, as in a court's records."""
    markers: dict[int, list[Line]] = defaultdict(list)
    for line in (each for each in lines if len(each.runs) < 3):
        if _MARKER.fullmatch(line.text) or _ROW_NUMBER.fullmatch(line.text):
            markers[round(line.baseline / 2)].append(line)
    for line in lines if markers else ():
        level, size = round(line.baseline / 2), line.style.size
        line.starts_row = any(
            0.9 * size < line.box.left - marker.box.right < 3 * size
            and not (marker.text.isdigit() and line.text[0].islower())
            and not (marker.runs[0].is_formula and line.runs[0].is_formula)
            for marker in (*markers[level - 1], *markers[level], *markers[level + 1])
        )


def _mended(blocks: list[Block]) -> list[Line]:
    """All lines. One that lies inside another block was cut off by a wide gap, and is joined again."""
    lines = {id(line): line for block in blocks for line in block.lines}
    levels: dict[int, list[Line]] = defaultdict(list)
    for line in lines.values():
        levels[round(line.baseline / 2)].append(line)
    for block in (each for each in blocks if len(each.lines) > 1):
        for line in (each for each in block.lines if id(each) in lines):
            level = round(line.baseline / 2)
            parts = [
                other
                for other in (*levels[level - 1], *levels[level], *levels[level + 1])
                if id(other) in lines
                and line.box.right - 1 < other.box.left < block.box.right - line.style.size
            ]
            if parts := [each for each in parts if each is not line and not line.leader]:
                parts = [line, *sorted(parts, key=lambda each: each.box.left)]
                runs = [run for each in parts for run in (*each.runs, *each.leader)]
                whole = Line(runs, line.starts_item, [], [rule for each in parts for rule in each.rules])
                for each in parts:
                    del lines[id(each)]
                lines[id(whole)] = whole
    return list(lines.values())


def _rows(runs: list[Run]) -> Iterator[list[Run]]:
    """Runs that were drawn one after the other on one baseline, or raised or lowered from it."""
    row, main = [runs[0]], runs[0]
    for run in runs[1:]:
        size = max(main.style.size, run.style.size)
        is_small = min(main.style.size, run.style.size) < 0.85 * size or run.is_formula or main.is_formula
        is_level = (
            abs(run.baseline - main.baseline)
            < (0.85 if run.style.size < 0.65 * size else 0.62 if is_small else 0.3) * size
        )
        last = row[-1]
        reached = last.left if run.is_formula or last.is_formula else max(last.left, last.right - size / 2)
        goes_on = run.left > (reached - 3 * size if is_small else last.left - 0.6 * size)
        if (
            is_level
            and goes_on
            and max(main.style.size, run.style.size) < 2.4 * min(main.style.size, run.style.size)
        ):
            row.append(run)
            main = run if run.style.size > main.style.size or (main.is_formula and not is_small) else main
        else:
            yield row
            row, main = [run], run
    yield row


def _cells(row: list[Run], paths: _Paths) -> Iterator[list[Run]]:
    """Cut a row at gaps that are too wide for spaces. Those of a justified line are wide, but all alike."""
    spaces = [run.left - before.right for before, run in pairwise(row) if is_spaced(before, run)]
    usual, start, reach = median(spaces) if len(spaces) > 2 else 0, 0, row[0].right
    for index, (before, run) in enumerate(pairwise(row), 1):
        gap, size = run.left - reach, max(before.style.size, run.style.size)
        stretch = 3 if before.text[-1] in ".:!?" else 1.6
        if gap > max(0.9 * size, min(stretch * usual, 1.8 * size) if usual < 1.3 * size else 0) or (
            gap > 0.45 * size and paths.part_columns(reach, run.left, run.box)
        ):
            yield row[start:index]
            start = index
        reach = max(reach, run.right)
    yield row[start:]


def _rejoin(pieces: list[list[Run]]) -> list[list[Run]]:
    """Some producers draw a line in parts, such as all bold words last."""
    joined: list[list[Run]] = []
    by_baseline: dict[int, list[Run]] = {}
    for piece in sorted(pieces, key=lambda piece: piece[0].left):
        first = piece[0]
        before = by_baseline.get(round(first.baseline))
        if before and -0.2 < (first.left - before[-1].right) / first.style.size < 0.45:
            before += piece
        else:
            by_baseline[round(first.baseline)] = piece
            joined.append(piece)
    return joined


def _lines(runs: list[Run]) -> Iterator[Line]:
    """A list's marker, and the page number after a row of dots, are lines of their own."""
    second = next((index for index in range(1, len(runs)) if is_spaced(runs[index - 1], runs[index])), 0)
    marker = "".join(run.text for run in runs[:second])
    is_item = bool(_MARKER.fullmatch(marker)) and not _DATE.match(Line(runs).text)
    if is_item and marker == "o":  # a word, unless it is in a font of its own
        is_item = runs[0].style.face != runs[second].style.face
    if (
        len(runs) > 1
        and runs[0].text.isdigit()
        and runs[1].baseline - runs[0].baseline > runs[0].style.size / 4
    ):
        is_item, second = True, 1  # a footnote's number
    if is_item:
        yield Line(runs[:second])
        runs = runs[second:]
    if found := _LEADER.search("".join(run.text for run in runs)):
        before, dots, after, offset = [], [], [], 0
        for run in runs:
            start, end = max(0, found.start() - offset), max(0, found.end() - offset)
            offset += len(run.text)
            before += _part(run, 0, start)
            dots += _part(run, start, end)
            after += _part(run, end, len(run.text))
        if before:
            yield Line(before, is_item, dots)
            if after:
                yield Line(after)
            return
    yield Line(runs, is_item)


def _part(run: Run, start: int, end: int) -> list[Run]:
    """A dot is about half as wide as a letter, which is exact enough to say where the dots start."""
    if not (text := run.text[start:end]):
        return []

    def x_at(offset: int) -> float:
        weights = [1 if character in ".·" else 2 for character in run.text]
        return run.left + (run.right - run.left) * sum(weights[:offset]) / sum(weights)

    follows_space = run.follows_space and not start
    return [
        Run(text, x_at(start), x_at(end), run.baseline, run.style, run.key, run.is_formula, follows_space)
    ]


def _stacks(lines: list[Line], paths: _Paths) -> list[list[Line]]:
    """Lines of one kind of type that stand evenly below each other."""
    stacks: list[list[Line]] = []
    near: list[list[Line]] = []
    for line in lines:
        near = [each for each in near if line.baseline - each[-1].baseline < 2.5 * each[-1].style.size]
        above = [
            each
            for each in near
            if min(each[-1].box.right, line.box.right) > max(each[-1].box.left, line.box.left)
            and line.baseline - each[-1].baseline > 0.7 * line.style.size
        ]
        stack = max(above, key=lambda each: each[-1].baseline, default=None)
        is_alone = (
            stack is not None and sum(abs(each[-1].baseline - stack[-1].baseline) < 1 for each in above) == 1
        )
        if stack and is_alone and _stands_below(stack, line, paths):
            stack.append(line)
        else:
            stacks.append([line])
            near.append(stacks[-1])
    return stacks


def _stands_below(stack: list[Line], line: Line, paths: _Paths) -> bool:
    last, size = stack[-1], line.style.size
    pitch, runs_on = (
        line.baseline - last.baseline,
        line.text[0].islower() and not SENTENCE_END.search(last.text),
    )
    if abs(last.style.size - size) > 0.08 * size or last.style.is_hidden != line.style.is_hidden:
        return False
    if (
        len(stack) > 1
        and abs(pitch - (last.baseline - stack[-2].baseline)) > (0.4 if runs_on else 0.15) * size
    ):
        return False
    ends_in, starts_in = last.runs[-1].style, line.runs[0].style
    is_alike = (last.style.face, last.style.color) == (
        line.style.face,
        line.style.color,
    ) or ends_in == starts_in
    if len(last.text) > _NARROW and not SENTENCE_END.search(last.text):
        is_alike = is_alike or not {run.style for run in last.runs}.isdisjoint(run.style for run in line.runs)
    return (
        (is_alike or runs_on or (line.runs[0].is_formula and abs(line.box.left - last.box.left) < 1))
        and pitch < (2.4 if runs_on and len(last.text) > _NARROW else 1.7) * size
        and not paths.part_rows(last.baseline, line.baseline - 0.6 * size, line.box)
    )


def _is_wrapped(line: Line, below: Line, next_word: float, paths: _Paths) -> bool:
    """Whether a short line goes on in the one below, whose first word is `next_word` points wide."""
    if _UNFINISHED.search(line.text):
        return True
    is_full = line.box.width + next_word + line.style.size > paths.cell_width(union([line.box, below.box]))
    return is_full and not SENTENCE_END.search(line.text) and not line.text[-1].isdigit()


def _split_stack(stack: list[Line], paths: _Paths) -> Iterator[list[Line]]:
    box, longest = union(line.box for line in stack), max(len(line.text) for line in stack)
    block, is_list = [stack[0]], 3 * sum(line.text[0].islower() for line in stack) < len(stack)
    for last, line in pairwise(stack):
        size, shift = line.style.size, line.box.left - last.box.left
        is_flush = abs(shift) < 0.5 * size
        is_ragged_left = not is_flush and (
            abs(line.box.center - last.box.center) < 0.2 * size
            or (abs(line.box.right - last.box.right) < 0.2 * size and abs(shift) > 4 * size)
        )
        room = box.width - last.box.width if is_ragged_left else box.right - last.box.right
        first_word = line.box.width * (len(line.text.split()[0]) + 1) / len(line.text)
        runs_on = line.text[0].islower() or bool(longest > _NARROW and _UNFINISHED.search(last.text))
        if (
            line.starts_item
            or line.starts_row
            or last.leader
            or room > first_word + (3 if runs_on else 1) * size
            or (
                is_list
                and not runs_on
                and (
                    SENTENCE_END.search(last.text)
                    if longest > _NARROW
                    else not _is_wrapped(last, line, first_word, paths)
                )
            )
            or (not is_flush and not is_ragged_left and (len(block) > 1 or abs(shift) > 12 * size))
        ):
            yield block
            block = []
        block.append(line)
    yield block
