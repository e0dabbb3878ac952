"""Carry a sentence's marks over to its translation.

Marks keep their order, so tags stay nested as they were; only whole ranges may change places. Each mark has
a score for each offset of the translation, and together they take the offsets with the highest sum.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from inkhorn.documents.text.alignment import (
    Alignment,
    align_words,
    find_pins,
    locate_pairs,
    word_spans,
)
from inkhorn.documents.text.passage import ATOMS, Mark, Passage, pair_marks
from inkhorn.documents.text.protection import Span, protected_spans
from inkhorn.languages.scripts import MARKS, is_unspaced

Scores = NDArray[np.floating]  # for each offset of the translation, its end included
Side = Literal["open", "close", "space"]  # before a word, after one, or around a space

# Where Markdown lets emphasis begin and end, which is also where it looks right.
_OPENING = re.compile(rf"(?<!\S)(?=\S)|(?<![\w{MARKS}{ATOMS}])(?=[\w{MARKS}{ATOMS}])")
_CLOSING = re.compile(rf"(?<=\S)(?!\S)|(?<=[\w{MARKS}{ATOMS}])(?![\w{MARKS}{ATOMS}])")
_WORDLIKE = re.compile(rf"[^\W_]|[{ATOMS}]")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+| \d{3}(?!\d))+")
# Within a word. The apostrophe of an elided article, as in "l'eau", joins two.
_JOINT = re.compile(r"(?<=\w)[\u2010\u2011-](?=\w)|(?<=\w{3})['’](?=\w)|(?<=\w)['’](?=\w\b)")
_FILLER = " …"  # for a subtitle that a short translation has no word for

# Scores count words: one that stands on the right side of a mark adds up to 1.
_OUTSIDE_WEIGHT = 0.5  # below 1, so that a compound goes into the range of either of its parts
_ENTRY_COST = 0.05  # of each word in a range, so that a word which renders nothing stays outside
_SIGN_GAIN = 0.15  # at most, so that a bold "kitchen." follows its word and not its full stop
_JOINT_COST = 0.3  # of a mark at a hyphen or an apostrophe
_NEIGHBOUR_BONUS = 0.5  # for staying beside the same word, as a footnote's mark must
_EXACT_BONUS = 20.0  # for staying in the same place of a word that came through unchanged
_DRIFT_COST = 0.001  # for each character from the proportional place; it breaks ties
_CUT_DRIFT_COST = 0.1  # a cue has time for only so many characters
_EMPTY_COST, _EMPTY_RANGE_COST = 1.0, 5.0  # of leaving no word between two marks that had some


@dataclass
class _Cluster:
    """Marks with no text between them, which move together."""

    marks: list[Mark]
    followers: list[Mark] = field(default_factory=list)  # the loose marks up to the next cluster

    @property
    def start(self) -> int:
        return self.marks[0].offset

    @property
    def end(self) -> int:
        return self.marks[-1].offset + self.marks[-1].is_break

    @property
    def is_cut(self) -> bool:
        return any(mark.kind == "cut" for mark in self.marks)

    def at(self, offset: int) -> Iterator[Mark]:
        is_past_space = False
        for mark in self.marks:
            is_past_space |= mark.offset > self.start and not self.is_cut
            # The translation has one space here, so a second break would take the place of a letter.
            kind = "edge" if mark.is_break and is_past_space else mark.kind
            yield Mark(offset + is_past_space, kind, mark.markup)
            is_past_space |= mark.is_break
        yield from (mark._replace(offset=offset + is_past_space) for mark in self.followers)


@dataclass
class _Range:
    """Marks around some words, such as a link's. It can change places with the ranges beside it."""

    opening: _Cluster
    closing: _Cluster
    inner: list["_Range"]


@dataclass
class _Stop:
    cluster: _Cluster
    side: Side
    scores: Scores
    is_fixed: bool  # no part of a range
    empty_cost: float = 0.0  # of having no word since the stop before


def carry_marks(sentence: Passage, translation: str, alignment: Alignment | None = None) -> Passage | None:
    """None if a link or the like would be left empty. The default alignment is by proportion."""
    if translation == sentence.text:
        return sentence
    marks = [mark for mark in sentence.marks if mark.kind != "wrap"]
    leading = next((index for index, mark in enumerate(marks) if mark.kind != "loose"), len(marks))
    placed = [mark._replace(offset=0) for mark in marks[:leading]]
    if marks := marks[leading:]:
        clusters = _parse(sentence.text, marks, {})
        missing = sum(each.end > each.start for each in clusters if isinstance(each, _Cluster))
        if any(mark.kind == "cut" for mark in marks) and (missing := missing - translation.count(" ")) > 0:
            translation, alignment = _with_more_spaces(translation, missing), None
        if not translation.strip():
            return None
        placer = _Placer(sentence.text, translation, alignment)
        # Where there are fewer words than ranges, as in captions that mark each word, some must be empty.
        found = placer.place(_parse(sentence.text, marks, pair_marks(marks))) or placer.place(clusters)
        if not found:
            return None
        placed += found
    return Passage(translation, _with_wraps(sentence, translation, placed), sentence.atoms)


def _unspaced_gaps(text: str) -> list[int]:
    """The offsets at which a word may end, though no space or sign says so."""
    if not any(map(is_unspaced, set(text))):
        return []
    return [
        end
        for (first, end), (start, _) in pairwise(word_spans(text))
        if end == start
        and (text[first] + text[start]).isalnum()
        and (is_unspaced(text[first]) or is_unspaced(text[start]))
    ]


def _with_more_spaces(text: str, count: int) -> str:
    """For subtitles to end at. Chinese or Thai is cut into even parts, after a comma if one is near."""
    gaps = set(_unspaced_gaps(text)) - _inside_words(text)
    pauses = {found.end() for found in re.finditer(r"[，、；：。！？](?=\w)", text)}
    cuts: set[int] = set()
    for index in range(1, count + 1):
        even, reach = len(text) * index / (count + 1), len(text) / (count + 1) / 2
        costs = {at: abs(at - even) - reach * (at in pauses) for at in sorted((gaps | pauses) - cuts)}
        cuts.update(sorted(costs, key=costs.__getitem__)[:1])
    parts = (text[start:end] for start, end in pairwise([0, *sorted(cuts), len(text)]))
    return " ".join(parts) + _FILLER * (count - len(cuts))


def _parse(text: str, marks: Sequence[Mark], closers: dict[int, int]) -> list[_Cluster | _Range]:
    """`closers` has the index of each range's last mark, by that of its first."""
    closers = {a: b for a, b in closers.items() if text[marks[a].offset : marks[b].offset].strip()}
    top: list[_Cluster | _Range] = []
    ends = set(closers.values())
    path: list[tuple[_Range, int]] = []  # the open ranges, and where each ends
    last = _Cluster([])
    for index, mark in enumerate(marks):
        if mark.kind == "loose":
            last.followers.append(mark)
        elif index in closers:
            end = marks[closers[index]].offset
            if path and (path[-1][0].opening.start, path[-1][1]) == (mark.offset, end):
                own = path[-1][0]  # such as the two halves of "**"
            else:
                own = _Range(_Cluster([]), _Cluster([]), [])
                (path[-1][0].inner if path else top).append(own)
            path.append((own, end))
            last = _joined(own.opening, mark)
        elif index in ends:
            last = _joined(path.pop()[0].closing, mark)
        elif path:  # an empty pair within a range
            last.followers.append(mark)
        elif top and top[-1] is last and not text[last.end : mark.offset].strip():
            _joined(last, mark)
        else:
            top.append(last := _Cluster([mark]))
    return top


def _joined(cluster: _Cluster, mark: Mark) -> _Cluster:
    cluster.marks += (each._replace(offset=cluster.end) for each in cluster.followers)
    cluster.marks.append(mark)
    cluster.followers = []
    return cluster


class _Placer:
    def __init__(self, source: str, translation: str, alignment: Alignment | None) -> None:
        self._source, self._translation = source, translation
        hidden = [source[start:end] for start, end in protected_spans(source)]
        self._copied = locate_pairs(source, translation, zip(hidden, hidden, strict=True))
        self._alignment = alignment or align_words(source, translation, self._copied)
        shares = self._alignment.shares
        # A share counts for less where another word renders the same one better, as an article's noun does.
        self._weights = shares * (shares / (shares.max(axis=0, initial=0) + 0.05)) ** 2
        self._pins = np.transpose(find_pins(source, translation))
        self._offsets = np.arange(len(translation) + 1)
        self._our_starts, self._our_ends = np.reshape(self._alignment.source, (-1, 2)).T
        starts, ends = np.reshape(self._alignment.translation, (-1, 2)).T
        self._words_before = np.searchsorted(ends, self._offsets, side="right")
        self._is_wordlike = np.array([bool(_WORDLIKE.match(translation, start)) for start in starts], bool)
        self._unbreakable = _inside_words(translation) | {
            offset for start, end in self._alignment.translation for offset in range(start + 1, end)
        }
        self._allowed: dict[tuple[Side, bool], Scores] = {}

    def place(self, items: Sequence[_Cluster | _Range]) -> list[Mark] | None:
        stops = list(self._stops(items))
        if sum(stop.side == "space" for stop in stops) > np.isfinite(self._places("space")).sum():
            for stop in stops:  # better a cue that ends inside a number than none
                if stop.side == "space":
                    is_space = np.array([*(each == " " for each in self._translation), False])
                    stop.scores = np.where(is_space, -_EXACT_BONUS * np.isinf(stop.scores), -np.inf)
        offsets = self._best_offsets(stops)
        if offsets is None:
            return None
        return [mark for stop, offset in zip(stops, offsets, strict=True) for mark in stop.cluster.at(offset)]

    def _stops(self, items: Sequence[_Cluster | _Range]) -> Iterator[_Stop]:
        """Fixed clusters cut the sentence into regions, and each range stays in its own."""
        fixed = [item for item in items if isinstance(item, _Cluster)]
        edges = [0, *(cluster.start for cluster in fixed), len(self._source)]
        regions = pairwise(self._summed(self._shares(span)) for span in pairwise(edges))
        ranges: list[_Range] = []
        for item in items:
            if isinstance(item, _Range):
                ranges.append(item)
                continue
            yield from self._range_stops(ranges)
            ranges, (before, after), side = [], next(regions), self._side(item)
            drift = np.abs(self._offsets - np.interp(item.start, *self._pins))
            scores = before - after - drift * (_CUT_DRIFT_COST if item.is_cut else _DRIFT_COST)
            if side != "space":
                scores += _NEIGHBOUR_BONUS * self._beside(item.start, side)
            yield _Stop(item, side, scores + self._places_for(item, side), is_fixed=True)
        yield from self._range_stops(ranges)

    def _range_stops(self, ranges: Sequence[_Range]) -> Iterator[_Stop]:
        gains = [self._gains(each) for each in ranges]
        for index in sorted(range(len(ranges)), key=lambda index: _middle_of_best_run(gains[index])):
            own, summed = ranges[index], self._summed(gains[index])
            ends: list[tuple[_Cluster, Side, int]] = [(own.opening, "open", -1), (own.closing, "close", 1)]
            for cluster, side, sign in ends:
                drift = np.abs(self._offsets - np.interp(cluster.start, *self._pins))
                scores = sign * summed - _DRIFT_COST * drift + self._places_for(cluster, side)
                yield _Stop(cluster, side, scores, is_fixed=False)
                if side == "open":
                    yield from self._range_stops(own.inner)

    def _gains(self, own: _Range) -> Scores:
        """What each word of the translation adds by standing in the range."""
        inside = self._shares((own.opening.start, own.closing.start))
        outside = self._weights.sum(axis=1) - inside
        gains: Scores = inside - _OUTSIDE_WEIGHT * outside - _ENTRY_COST
        return np.where(self._is_wordlike, gains, np.minimum(gains, _SIGN_GAIN))

    def _shares(self, span: Span) -> Scores:
        """How much of each word of the translation comes from this span of the source."""
        overlaps = np.minimum(self._our_ends, span[1]) - np.maximum(self._our_starts, span[0])
        shares: Scores = self._weights @ (overlaps.clip(0) / (self._our_ends - self._our_starts))
        return shares

    def _summed(self, by_word: Scores) -> Scores:
        return np.concatenate([[0], np.cumsum(by_word)])[self._words_before]

    def _beside(self, offset: int, side: Side) -> Scores:
        """At each offset, how well the word on that side renders the one beside `offset` in the source."""
        neighbour = np.searchsorted(self._our_ends, offset, side="right") - (side == "close")
        shares = self._weights[:, max(neighbour, 0) : neighbour + 1].sum(axis=1)
        return np.pad(shares, 1)[self._words_before + (side == "open")]

    def _side(self, cluster: _Cluster) -> Side:
        if cluster.end > cluster.start:
            return "space"
        kind = cluster.marks[0].kind
        opens = kind == "open" or (kind == "edge" and _OPENING.match(self._source, cluster.start))
        return "open" if opens else "close"

    def _places_for(self, cluster: _Cluster, side: Side) -> Scores:
        scores = self._places(side, needs_gap="_" in cluster.marks[0].markup[:1]).copy()
        if side != "space" and (exact := self._exact_place(cluster.start)) is not None:
            scores[exact] = _EXACT_BONUS
        return scores

    def _places(self, side: Side, *, needs_gap: bool = False) -> Scores:
        """What it costs to stand at each offset. Markdown's underscore `needs_gap` between letters."""
        if (side, needs_gap) not in self._allowed:
            text, scores = self._translation, np.full(len(self._offsets), -np.inf)
            pattern = {"open": _OPENING, "close": _CLOSING, "space": re.compile(" ")}[side]
            scores[[found.start() for found in pattern.finditer(text)]] = 0
            if side != "space" and not needs_gap:
                scores[_unspaced_gaps(text)] = 0
            for joint in _JOINT.finditer(text):
                scores[[joint.start(), joint.end()]] -= _JOINT_COST
            scores[list(self._unbreakable)] = -np.inf
            self._allowed[side, needs_gap] = scores
        return self._allowed[side, needs_gap]

    def _exact_place(self, offset: int) -> int | None:
        """For a mark inside an address or a word that came through unchanged, or at the raised 2 of "m2"."""
        source, translation = self._source, self._translation
        is_in_word = len(_WORDLIKE.findall(source[max(offset - 1, 0) : offset + 1])) == 2
        for (start, end), (there, _) in self._copied:
            if start < offset < end or (is_in_word and start <= offset <= end):
                return there + offset - start
        for start, end in self._alignment.source if is_in_word else ():
            if start < offset < end and translation.count(source[start:end]) == 1:
                there = translation.find(source[start:end])
                if (there, there + end - start) in self._alignment.translation:
                    return there + offset - start
        return None

    def _best_offsets(self, stops: Sequence[_Stop]) -> list[int] | None:
        """Viterbi's algorithm. A stop comes no earlier than the one before it."""
        offsets = self._offsets
        ends = [end for _, end in self._alignment.translation]
        # The last offset from which a word, or for a cue any sign, lies wholly before each offset.
        starts = np.array([-1, *(start for start, _ in self._alignment.translation)])
        sign_from = starts[np.searchsorted(ends, offsets, side="right")]
        word_from = np.maximum.accumulate(np.where([True, *self._is_wordlike], starts, -1))[
            self._words_before
        ]
        totals, steps = np.where(offsets == 0, 0, -np.inf), []
        for before, stop in pairwise([None, *stops, None]):
            gap = bool(before and before.side == "space")
            cost, needs_word = self._empty_cost(before, stop)
            best = np.concatenate([[-np.inf], np.maximum.accumulate(totals)])  # up to the offset before
            far, near = np.maximum((word_from if needs_word else sign_from) - gap, -1), offsets - gap
            far = np.where(self._is_exact(before, stop), np.maximum(near - 1, -1), far)
            is_far = best[far + 1] >= best[near + 1] - cost
            steps.append((totals, np.where(is_far, far, near)))
            totals = np.where(is_far, best[far + 1], best[near + 1] - cost) + (stop.scores if stop else 0)
        if np.isinf(totals[-1]):
            return None
        chosen = [int(offsets[-1])]
        for earlier, reach in reversed(steps[1:]):
            chosen.append(int(np.argmax(earlier[: reach[chosen[-1]] + 1])))
        return chosen[:0:-1]

    def _is_exact(self, before: _Stop | None, stop: _Stop | None) -> bool:
        """Whether a part of a word will do between the two."""
        return any(each and self._exact_place(each.cluster.start) is not None for each in (before, stop))

    def _empty_cost(self, before: _Stop | None, stop: _Stop | None) -> tuple[float, bool]:
        """Of having nothing between two stops, and whether only a word counts. None is the sentence's end."""
        between = self._source[before.cluster.end if before else 0 : stop.cluster.start if stop else None]
        has_word = bool(_WORDLIKE.search(between))
        last = before.cluster.marks[-1].kind if before else None
        first = stop.cluster.marks[0].kind if stop else None
        ends = [each for each in (before, stop) if each]
        if not all(each.is_fixed for each in ends):
            is_leaf = len(ends) == 2 and not any(each.is_fixed for each in ends)
            is_leaf = is_leaf and (ends[0].side, ends[1].side) == ("open", "close")
            return np.inf if is_leaf else 0, has_word
        if not between.strip():
            return 0, False
        if any(each.cluster.is_cut for each in ends):
            return np.inf, False
        if last == "open":
            return np.inf if stop else _EMPTY_RANGE_COST, has_word
        if first == "close":
            return _EMPTY_RANGE_COST, has_word
        may_move_to_end = (last, first) in ((None, "open"), ("close", None))
        return _EMPTY_COST * (has_word and not may_move_to_end), True


def _middle_of_best_run(gains: Scores) -> float:
    summed = np.concatenate([[0], np.cumsum(gains)])
    end = 1 + int(np.argmax(summed[1:] - np.minimum.accumulate(summed[:-1]))) if len(gains) else 1
    return (int(np.argmin(summed[:end])) + end) / 2


def _inside_words(text: str) -> set[int]:
    spans = [*(found.span() for found in _NUMBER.finditer(text)), *protected_spans(text)]
    return {offset for start, end in spans for offset in range(start + 1, end)}


def _with_wraps(sentence: Passage, translation: str, placed: list[Mark]) -> tuple[Mark, ...]:
    """Each wrap stays between the same two cuts, at the nearest space in proportion, if any is left."""
    wraps = [mark for mark in sentence.marks if mark.kind == "wrap"]
    if not wraps:
        return tuple(placed)
    unbreakable = _inside_words(translation)
    ours, theirs = (
        pairwise([-1, *(mark.offset for mark in marks if mark.kind == "cut"), len(text)])
        for marks, text in ((sentence.marks, sentence.text), (placed, translation))
    )
    filled = [(start, end) for start, end in ours if sentence.text[start + 1 : end].strip()]
    for (start, end), (left, right) in zip(filled, theirs, strict=False):
        own = [wrap for wrap in wraps if start < wrap.offset < end]
        spaces = [at for at in range(left + 1, right) if translation[at] == " " and at not in unbreakable]
        own = own[max(len(own) - len(spaces), 0) :]
        if not own:
            continue
        pins = np.transpose(find_pins(sentence.text[start + 1 : end], translation[left + 1 : right]))
        for index, wrap in enumerate(own):
            estimate = left + 1 + np.interp(wrap.offset - start - 1, *pins)
            free = spaces[: len(spaces) - (len(own) - index - 1)]
            nearest = int(np.argmin(np.abs(np.subtract(free, estimate))))
            placed.append(wrap._replace(offset=spaces[nearest]))
            del spaces[: nearest + 1]
    return tuple(sorted(placed, key=lambda mark: mark.offset))
