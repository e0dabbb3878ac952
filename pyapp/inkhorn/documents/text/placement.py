"""Carry a sentence's marks over to its translation.

Marks keep their order, so tags stay nested as they were; only whole spans may change places.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from inkhorn.documents.text.alignment import (
    CLOSING,
    OPENING,
    PUNCTUATION,
    WORD,
    Pin,
    estimate_offset,
    find_phrases,
    find_pins,
    inside_words,
)
from inkhorn.documents.text.passage import ATOMS, Mark, Passage
from inkhorn.documents.text.protection import Span

_MOST_PHRASES = 6  # automatic captions mark every word
_LONGEST_PHRASE = 6  # words
_ATOM = re.compile(f"[{ATOMS}]")
_FILLER = " …"  # for a subtitle that a short translation has no word for


class _Cluster(NamedTuple):
    """Marks with no text between them, which move together."""

    marks: list[Mark]
    side: str  # "open", "close", or "space" if they stand around one
    start: int
    end: int


def marked_phrases(sentence: Passage) -> list[str]:
    """The short stretches, such as a link's text, whose own translation helps to find them again."""
    marks = [mark for mark in sentence.marks if mark.kind in ("open", "close", "edge")]
    if not marks:
        return []
    ends = [Mark(0, "edge", ""), *marks, Mark(len(sentence.text), "edge", "")]
    stretches = [
        (left, right) for left, right in pairwise(ends) if left.kind != "close" and right.kind != "open"
    ]
    # What is known to be inside markup comes first, and wins where pins conflict.
    stretches.sort(key=lambda pair: pair[0].kind == pair[1].kind == "edge")
    phrases = (sentence.text[left.offset : right.offset].strip(PUNCTUATION) for left, right in stretches)
    longest = min(_LONGEST_PHRASE, len(sentence.text.split()) - 1)
    short = [phrase for phrase in phrases if 0 < len(phrase.split()) <= longest]
    return short if len(short) <= _MOST_PHRASES else []


def carry_marks(sentence: Passage, translation: str, phrases: Mapping[str, str]) -> Passage | None:
    """`phrases` has translations of `marked_phrases`. None if a link or the like would be left empty."""
    if translation == sentence.text:
        return sentence
    if not sentence.marks:
        return Passage(translation, (), sentence.atoms)
    found = find_phrases(sentence.text, translation, phrases)
    if len(found) > 1 and (swapped := _carry_swapped(sentence, translation, found)):
        return swapped
    clusters = list(_clusters(sentence))
    wraps = [each for each in clusters if all(mark.kind == "wrap" for mark in each.marks)]
    missing = sum(each.side == "space" for each in clusters) - translation.count(" ")
    if missing > 0:
        clusters = [each for each in clusters if each not in wraps[:missing]]
        if any(mark.kind == "cut" for mark in sentence.marks):
            translation += _FILLER * (missing - len(wraps))
    pins = find_pins(sentence.text, translation, found)
    offsets = _choose_offsets(sentence.text, translation, clusters, pins)
    if offsets is None:
        return None
    marks = []
    for cluster, offset in zip(clusters, offsets, strict=True):
        past_space = False
        for mark in cluster.marks:
            past_space |= cluster.side == "space" and mark.offset > cluster.start and not mark.is_break
            marks.append(mark._replace(offset=offset + past_space))
            past_space |= mark.is_break
    return Passage(translation, tuple(marks), sentence.atoms)


def _carry_swapped(sentence: Passage, translation: str, found: Mapping[Span, Span]) -> Passage | None:
    """Spans that do not nest can change places, if the words of every one have been found."""
    leading: list[Mark] = []
    groups: list[list[Mark]] = []
    for _, together in groupby((m for m in sentence.marks if m.kind != "wrap"), lambda mark: mark.offset):
        group = list(together)
        if any(mark.kind != "loose" for mark in group):
            groups.append(group)
        else:
            (groups[-1] if groups else leading).extend(group)
    if len(groups) % 2:
        return None
    spans = []
    for opening, closing in zip(groups[::2], groups[1::2], strict=True):
        opens, closes = ([m.kind for m in each if m.kind != "loose"] for each in (opening, closing))
        places = [there for here, there in found.items() if opening[0].offset <= here[0] < closing[0].offset]
        if set(opens) != {"open"} or closes != ["close"] * len(opens) or len(places) != 1:
            return None
        spans.append((places[0], opening, closing))
    ordered = sorted(spans)
    if ordered == spans or any(left[0][1] >= right[0][0] for left, right in pairwise(ordered)):
        return None
    wraps = tuple(mark for mark in sentence.marks if mark.kind == "wrap")
    wrapped = carry_marks(replace(sentence, marks=wraps), translation, {})
    marks = [mark._replace(offset=0) for mark in leading]
    for (start, end), opening_marks, closing_marks in ordered:
        marks += (mark._replace(offset=start) for mark in opening_marks)
        marks += (mark._replace(offset=end) for mark in closing_marks)
    marks += wrapped.marks if wrapped else ()
    return Passage(translation, tuple(sorted(marks, key=lambda mark: mark.offset)), sentence.atoms)


def _clusters(sentence: Passage) -> Iterator[_Cluster]:
    text = sentence.text
    groups: list[list[Mark]] = []
    for mark in sentence.marks:
        if groups and not text[groups[-1][-1].offset : mark.offset].strip():
            groups[-1].append(mark)
        else:
            groups.append([mark])
    for marks in groups:
        start, end = marks[0].offset, marks[-1].offset
        kinds = [mark.kind for mark in marks if mark.kind != "loose"]
        if not kinds:
            side = "loose"
        elif end > start or any(mark.is_break for mark in marks):
            side = "space"
        elif kinds[0] == "edge":
            side = "open" if OPENING.match(text, start) else "close"
        else:
            side = kinds[0]
        yield _Cluster(marks, side, start, end)


def _choose_offsets(
    source: str, translation: str, clusters: Sequence[_Cluster], pins: Sequence[Pin]
) -> list[int] | None:
    """For each cluster the allowed place nearest to its estimate that leaves words for the others."""
    starts = [found.start() for found in WORD.finditer(translation)]
    unbreakable = inside_words(translation)
    spaces = [found.start() for found in re.finditer(" ", translation)]
    free_spaces = [offset for offset in spaces if offset not in unbreakable]
    if len(free_spaces) >= sum(each.side == "space" for each in clusters):
        spaces = free_spaces
    firm = [each for each in clusters if each.side != "loose"]
    edges = [0, *(each.start for each in firm), len(source)]
    needs_word = [bool(WORD.search(source, start, end)) for start, end in pairwise(edges)]
    # A span may move to either end of the sentence.
    if firm and firm[0].side == firm[0].marks[-1].kind == "open":
        needs_word[0] = False
    if firm and firm[-1].side == firm[-1].marks[0].kind == "close":
        needs_word[-1] = False

    def allowed(cluster: _Cluster, estimate: float) -> list[int]:
        if cluster.side == "space":
            return spaces
        pattern = OPENING if cluster.side == "open" else CLOSING
        places = [
            found.start() for found in pattern.finditer(translation) if found.start() not in unbreakable
        ]
        # An atom, such as the raised 2 of "m2", may be part of a word.
        for atom in _ATOM.finditer(source, max(0, cluster.start - 1), cluster.start + 1):
            places.append(translation.find(atom[0]) + cluster.start - atom.start())
        # Inside a word that came through unchanged, such as a URL, a mark can stay exactly where it was.
        around = source[max(0, cluster.start - 2) : cluster.start + 2]
        exact = round(estimate)
        is_inside = (
            cluster.start in inside_words(source) and translation[max(0, exact - 2) : exact + 2] == around
        )
        return [*places, exact] if is_inside else places

    chosen: list[int] = []
    floor = 0
    for index, cluster in enumerate(firm):
        estimate = estimate_offset(pins, cluster.start)
        words_before = bisect_left(starts, floor)
        words_to_come = sum(needs_word[index + 1 :])
        spaces_to_come = sum(each.side == "space" for each in firm[index + 1 :])
        must_hold_word = needs_word[index] and index > 0 and firm[index - 1].marks[-1].kind == "open"
        ranked = []
        for offset in allowed(cluster, estimate):
            passed = bisect_left(starts, offset)
            is_empty = needs_word[index] and passed == words_before
            spaces_left = len(spaces) - bisect_left(spaces, offset + (cluster.side == "space"))
            if offset >= floor and spaces_left >= spaces_to_come and not (is_empty and must_hold_word):
                starved = max(0, words_to_come - (len(starts) - passed))
                weight = 2 if cluster.side == "open" else 1  # plain text can do without a word; a link cannot
                ranked.append((starved * weight + is_empty, abs(offset - estimate), offset))
        if not ranked:
            return None
        chosen.append(min(ranked)[-1])
        floor = chosen[-1] + (cluster.side == "space")

    offsets, floor = [], 0
    upcoming = iter(chosen)
    for cluster in clusters:
        offsets.append(floor if cluster.side == "loose" else next(upcoming))
        floor = offsets[-1] + (cluster.side == "space")
    return offsets
