"""Which words of a translation render which words of its source.

A model's attention says so. Without it, what both sides share (names, numbers, punctuation and protected
text) pins some places, and between those, position is taken to be proportional.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from inkhorn.documents.text.protection import Span
from inkhorn.languages.scripts import is_mark, is_unspaced

Shares = NDArray[np.floating]  # [words of the translation, words of the source]
Pair = tuple[Span, Span]  # in the source, and in the translation
Pin = tuple[int, int]  # an offset in the source, and the same place in the translation

_LEAST_SHARE = 0.3


@dataclass(frozen=True)
class Alignment:
    """How much of each word of the translation comes from each word of the source. In all, at most 1."""

    source: list[Span]
    translation: list[Span]
    shares: Shares

    def pairs(self) -> list[Pair]:
        """The words that belong together, in the order of the source."""
        shares = self.shares
        if not shares.size:
            return []
        is_best = (shares == shares.max(axis=1, keepdims=True)) | (shares == shares.max(axis=0))
        linked = np.argwhere((is_best & (shares >= _LEAST_SHARE)).T)
        return [(self.source[here], self.translation[there]) for here, there in linked]


def word_spans(text: str) -> list[Span]:
    """Runs of letters and digits. Any other sign is a word, and so is a letter of Chinese or Thai."""
    kinds = text.translate({ord(character): _kind(character) for character in set(text)})
    return [found.span() for found in re.finditer(r"[am]+|<?[!<]m*", kinds)]


def _kind(character: str) -> str:
    if is_mark(character):
        return "m"
    if character in "เแโใไເແໂໃໄ":  # vowels that stand before their consonant
        return "<"
    is_letter = unicodedata.category(character)[0] in "LMN" or character in "\xad\u200c\u200d"
    if is_letter and not is_unspaced(character):
        return "a"
    return " " if character.isspace() else "!"


def words_within(words: Sequence[Span], span: Span) -> slice:
    """Those that overlap it."""
    first = bisect_left(words, span[0] + 1, key=lambda word: word[1])
    return slice(first, bisect_left(words, span[1], key=lambda word: word[0]))


def locate_pairs(source: str, translation: str, known: Iterable[tuple[str, str]]) -> list[Pair]:
    """Where texts stand that are known to render each other. One that is found too often is left out."""
    counts, texts = Counter(known), [source, translation]
    pairs: list[Pair] = []
    for pair in sorted(counts, key=lambda pair: -len(pair[0])):
        found = [_occurrences(part, text) for part, text in zip(pair, texts, strict=True)]
        if len(found[0]) == len(found[1]) == counts[pair]:
            pairs += zip(*found, strict=True)
            for side, spans in enumerate(found):
                for start, end in spans:
                    texts[side] = texts[side][:start] + "\0" * (end - start) + texts[side][end:]
    return sorted(pairs)


def _occurrences(part: str, text: str) -> list[Span]:
    """As a whole word if it is one anywhere. A pattern for each part would take longer to compile."""
    spans, end = [], 0
    while part and (start := text.find(part, end)) >= 0:
        spans.append((start, end := start + len(part)))
    whole = [(a, b) for a, b in spans if not (text[a - 1 : a].isalnum() or text[b : b + 1].isalnum())]
    return whole or spans


def align_words(
    source: str, translation: str, fixed: Sequence[Pair] = (), attention: Shares | None = None
) -> Alignment:
    """`fixed` spans render each other, whatever the `attention` between the texts' `word_spans` says."""
    ours, theirs = word_spans(source), word_spans(translation)
    our_words, their_words = [source[a:b] for a, b in ours], [translation[a:b] for a, b in theirs]
    if not (ours and theirs):
        return Alignment(ours, theirs, np.zeros((len(theirs), len(ours))))
    shares = _in_proportion(source, translation, ours, theirs) if attention is None else attention.copy()
    blocks = [(words_within(ours, here), words_within(theirs, there)) for here, there in fixed]
    blocks += ((slice(a, a + 1), slice(b, b + 1)) for a, b in _copied(our_words, their_words))
    for columns, rows in blocks:
        if our_words[columns] == their_words[rows]:
            block: Shares = np.eye(len(our_words[columns]))
        else:
            block = shares[rows, columns] + 1e-3
            block /= block.sum(axis=1, keepdims=True)
        shares[rows], shares[:, columns] = 0, 0
        shares[rows, columns] = block
    return Alignment(ours, theirs, shares)


def _copied(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Numbers, acronyms, names and atoms that stand once on each side."""
    for here, word in enumerate(ours):
        is_name = len(word) > 2 and word[0].isupper() and (here > 0 or word.isupper())
        is_atom = unicodedata.category(word[0]) == "Co"
        if (is_name or word.isdigit() or is_atom) and ours.count(word) == theirs.count(word) == 1:
            yield here, theirs.index(word)


def _in_proportion(source: str, translation: str, ours: Sequence[Span], theirs: Sequence[Span]) -> Shares:
    here, there = zip(*find_pins(source, translation), strict=True)
    starts, ends = np.transpose(ours)
    lefts, rights = np.interp(np.transpose(theirs), there, here)[..., None]
    overlaps = np.maximum(np.minimum(ends, rights) - np.maximum(starts, lefts), 0)
    shares: Shares = overlaps / np.maximum(overlaps.sum(axis=1, keepdims=True), 1e-9)
    return shares


def find_pins(source: str, translation: str) -> list[Pin]:
    """Both ends, and the edges of the words that both sides have in the same order."""
    ours, theirs = word_spans(source), word_spans(translation)
    words = [source[a:b] for a, b in ours], [translation[a:b] for a, b in theirs]
    pins = [(0, 0)]
    for first, their_first, count in SequenceMatcher(None, *words, autojunk=False).get_matching_blocks():
        for one, other in zip(ours[first : first + count], theirs[their_first:], strict=False):
            # "in" and a comma can be the same by chance.
            is_common = re.fullmatch(r"[,.'-]|[a-z]{1,3}", source[slice(*one)])
            distance = abs(one[0] / len(source) - other[0] / len(translation))
            if count > 2 or not is_common or distance < 0.12:
                pins += zip(one, other, strict=True)
    return [*pins, (len(source), len(translation))]
