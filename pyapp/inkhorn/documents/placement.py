"""Carry a sentence's marks over to its translation.

The model gives no alignment. What both sides share (names, numbers, punctuation, protected text, and phrases
that were translated on their own) pins some places; between those, position is taken to be proportional.
Marks keep their order, so tags stay nested as they were.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from inkhorn.documents.passage import ATOMS, Mark, Passage
from inkhorn.documents.protection import protected_spans

_TOKEN = re.compile(r"[^\W_]+|\S")
_WORD = re.compile(rf"[^\W_]+(?:['’-][^\W_]+)*|[{ATOMS}]")
# Where Markdown lets emphasis begin and end, which is also where it looks right.
_OPENING = re.compile(rf"(?<!\S)(?=\S)|(?<![\w{ATOMS}])(?=[\w{ATOMS}])")
_CLOSING = re.compile(rf"(?<=\S)(?!\S)|(?<=[\w{ATOMS}])(?![\w{ATOMS}])")
_MOST_PHRASES = 6  # automatic captions mark every word
_LONGEST_PHRASE = 6  # words
_FILLER = " …"  # for a subtitle that a short translation has no word for

Pin = tuple[int, int]  # an offset in the source, and the same place in the translation


class _Cluster(NamedTuple):
    """Marks with no text between them, which move together."""

    marks: list[Mark]
    side: str  # "open", "close", or "space" if they stand around one
    start: int
    end: int


def marked_phrases(sentence: Passage) -> list[str]:
    """The short stretches, such as a link's text, whose own translation helps to find them again."""
    edges = sorted({mark.offset for mark in sentence.marks if mark.kind in ("open", "close", "edge")})
    if not edges:
        return []
    opens = {mark.offset for mark in sentence.marks if mark.kind in ("open", "edge")}
    closes = {mark.offset for mark in sentence.marks if mark.kind in ("close", "edge")}
    stretches = pairwise([0, *edges, len(sentence.text)])
    phrases = (
        sentence.text[start:end].strip(" ,.;:!?")
        for start, end in stretches
        if start not in closes - opens and end not in opens - closes
    )
    longest = min(_LONGEST_PHRASE, len(sentence.text.split()) * 2 // 3)
    short = [phrase for phrase in phrases if 0 < len(phrase.split()) <= longest]
    return short if len(short) <= _MOST_PHRASES else []


def carry_marks(sentence: Passage, translation: str, phrases: Mapping[str, str]) -> Passage | None:
    """`phrases` has translations of `marked_phrases`. None if a link or the like would be left empty."""
    if translation == sentence.text:
        return sentence
    if not sentence.marks:
        return Passage(translation, (), sentence.atoms)
    clusters = list(_clusters(sentence))
    wraps = [each for each in clusters if all(mark.kind == "wrap" for mark in each.marks)]
    missing = sum(each.side == "space" for each in clusters) - translation.count(" ")
    if missing > 0:
        clusters = [each for each in clusters if each not in wraps[:missing]]
        if any(mark.kind == "cut" for mark in sentence.marks):
            translation += _FILLER * (missing - len(wraps))
    pins = _pins(sentence.text, translation, phrases)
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
            side = "open" if _OPENING.match(text, start) else "close"
        else:
            side = kinds[0]
        yield _Cluster(marks, side, start, end)


def _unbreakable(text: str) -> set[int]:
    spans = [found.span() for found in _WORD.finditer(text)] + protected_spans(text)
    return {offset for start, end in spans for offset in range(start + 1, end)}


def _pins(source: str, translation: str, phrases: Mapping[str, str]) -> list[Pin]:
    pins = [(0, 0), (len(source), len(translation))]
    for pin in (*_phrase_pins(source, translation, phrases), *_shared_pins(source, translation)):
        index = bisect_left(pins, (pin[0], -1))
        if index and pin[0] < pins[index][0] and pins[index - 1][1] <= pin[1] <= pins[index][1]:
            pins.insert(index, pin)
    return pins


def _phrase_pins(source: str, translation: str, phrases: Mapping[str, str]) -> Iterator[Pin]:
    words = [found.span() for found in _WORD.finditer(translation)]
    for phrase, translated in phrases.items():
        start = source.find(phrase)
        best = (0.55, 0, 0)
        for wanted in (translated, phrase):
            matcher = SequenceMatcher(None, b=wanted.lower().strip(" ."), autojunk=False)
            for index, (left, _) in enumerate(words):
                distance = abs(left / len(translation) - start / len(source))
                for _, right in words[index : index + len(wanted.split()) + 1]:
                    matcher.set_seq1(translation[left:right].lower())
                    if matcher.quick_ratio() > best[0]:
                        best = max(best, (matcher.ratio() - 0.1 * distance, left, right))
        if best[2]:
            yield from ((start, best[1]), (start + len(phrase), best[2]))


def _shared_pins(source: str, translation: str) -> Iterator[Pin]:
    ours, theirs = list(_TOKEN.finditer(source)), list(_TOKEN.finditer(translation))
    matcher = SequenceMatcher(None, [each[0] for each in ours], [each[0] for each in theirs], autojunk=False)
    for first, their_first, count in matcher.get_matching_blocks():
        for one, other in zip(ours[first : first + count], theirs[their_first:], strict=False):
            # "in" and a comma can be the same by chance.
            is_common = one[0] in ",.-'" or (one[0].islower() and len(one[0]) < 4)
            distance = abs(one.start() / len(source) - other.start() / len(translation))
            if count > 2 or not is_common or distance < 0.12:
                yield from ((one.start(), other.start()), (one.end(), other.end()))


def _estimate(pins: Sequence[Pin], offset: int) -> float:
    index = min(bisect_right(pins, offset, key=lambda pin: pin[0]), len(pins) - 1)
    (left, their_left), (right, their_right) = pins[index - 1], pins[index]
    return their_left + (offset - left) * (their_right - their_left) / (right - left)


def _choose_offsets(
    source: str, translation: str, clusters: Sequence[_Cluster], pins: Sequence[Pin]
) -> list[int] | None:
    """For each cluster the allowed place nearest to its estimate that leaves words for the others."""
    starts = [found.start() for found in _WORD.finditer(translation)]
    unbreakable = _unbreakable(translation)
    spaces = [found.start() for found in re.finditer(" ", translation) if found.start() not in unbreakable]
    firm = [each for each in clusters if each.side != "loose"]
    edges = [0, *(each.start for each in firm), len(source)]
    needs_word = [bool(_WORD.search(source, start, end)) for start, end in pairwise(edges)]

    def allowed(cluster: _Cluster, estimate: float) -> list[int]:
        if cluster.side == "space":
            return spaces
        pattern = _OPENING if cluster.side == "open" else _CLOSING
        places = [
            found.start() for found in pattern.finditer(translation) if found.start() not in unbreakable
        ]
        # Inside a word that came through unchanged, such as a URL, a mark can stay exactly where it was.
        around = source[max(0, cluster.start - 2) : cluster.start + 2]
        exact = round(estimate)
        is_inside = (
            cluster.start in _unbreakable(source) and translation[max(0, exact - 2) : exact + 2] == around
        )
        return [*places, exact] if is_inside else places

    chosen: list[int] = []
    floor = 0
    for index, cluster in enumerate(firm):
        estimate = _estimate(pins, cluster.start)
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
