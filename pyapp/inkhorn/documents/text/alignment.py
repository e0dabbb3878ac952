"""Which place in a translation corresponds to a place in its source.

The model gives no alignment. What both sides share (names, numbers, punctuation, protected text, and phrases
that were translated on their own) pins some places; between those, position is taken to be proportional.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from inkhorn.documents.text.passage import ATOMS
from inkhorn.documents.text.protection import Span, protected_spans

_TOKEN = re.compile(r"[^\W_]+|\S")
WORD = re.compile(rf"[^\W_]+(?:['’-][^\W_]+)*|[{ATOMS}]")
# Where Markdown lets emphasis begin and end, which is also where it looks right.
OPENING = re.compile(rf"(?<!\S)(?=\S)|(?<![\w{ATOMS}])(?=[\w{ATOMS}])")
CLOSING = re.compile(rf"(?<=\S)(?!\S)|(?<=[\w{ATOMS}])(?![\w{ATOMS}])")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+| \d{3}(?!\d))+")
PUNCTUATION = " ,.;:!?"
_LEAST_LIKENESS = 0.55

Pin = tuple[int, int]  # an offset in the source, and the same place in the translation


def inside_words(text: str) -> set[int]:
    spans = [found.span() for kind in (WORD, _NUMBER) for found in kind.finditer(text)]
    spans += protected_spans(text)
    return {offset for start, end in spans for offset in range(start + 1, end)}


def find_pins(source: str, translation: str, found: Mapping[Span, Span]) -> list[Pin]:
    pins = [(0, 0), (len(source), len(translation))]
    of_phrases = (pin for here, there in found.items() for pin in zip(here, there, strict=True))
    for pin in (*of_phrases, *_shared_pins(source, translation)):
        index = bisect_left(pins, (pin[0], -1))
        if index and pin[0] < pins[index][0] and pins[index - 1][1] <= pin[1] <= pins[index][1]:
            pins.insert(index, pin)
    return pins


def find_phrases(source: str, translation: str, phrases: Mapping[str, str]) -> dict[Span, Span]:
    """For each phrase of the source, the words of the translation that are most like its own."""
    if not phrases:
        return {}
    unbreakable = inside_words(translation)
    starts, ends = (
        [each.start() for each in edge.finditer(translation) if each.start() not in unbreakable]
        for edge in (OPENING, CLOSING)
    )
    found = {}
    for phrase, translated in phrases.items():
        whole = re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", source)
        start = whole.start() if whole else source.find(phrase)
        best = (_LEAST_LIKENESS, 0, 0)
        for wanted in {translated.lower().strip(PUNCTUATION), phrase.lower()}:
            matcher = SequenceMatcher(None, b=wanted, autojunk=False)
            for left in starts:
                distance = abs(left / len(translation) - start / len(source))
                for right in ends[bisect_right(ends, left) : bisect_right(ends, left + 2 * len(wanted) + 4)]:
                    matcher.set_seq1(translation[left:right].lower())
                    if matcher.real_quick_ratio() > best[0] and matcher.quick_ratio() > best[0]:
                        best = max(best, (matcher.ratio() - 0.1 * distance, left, right))
        if best[2]:
            found[start, start + len(phrase)] = best[1], best[2]
    return found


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


def estimate_offset(pins: Sequence[Pin], offset: int) -> float:
    index = min(bisect_right(pins, offset, key=lambda pin: pin[0]), len(pins) - 1)
    (left, their_left), (right, their_right) = pins[index - 1], pins[index]
    return their_left + (offset - left) * (their_right - their_left) / (right - left)
