"""Words aligned by the model: it reads a finished translation once more, and its attention is noted."""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from inkhorn.api import Model
from inkhorn.documents.text.alignment import (
    Alignment,
    Pair,
    Shares,
    align_words,
    locate_pairs,
    word_spans,
    words_within,
)
from inkhorn.documents.text.passage import Passage
from inkhorn.documents.text.placement import carry_marks
from inkhorn.documents.text.protection import Span
from inkhorn.model.interface import Floats
from inkhorn.runtime.interface import Tokenizer
from inkhorn.tasks.translation.leg import Leg
from inkhorn.tasks.translation.segments import Bitext, Segment

_SENTENCES_AT_ONCE = 64
_REMEMBERED = 256  # alignments, so that no keystroke has to ask again
_IDLE_SHARE = 0.3
_PLAIN_FORMS = str.maketrans("’\u2010\u2011", "'--")


class SentencePair(NamedTuple):
    source: str
    translation: str
    known: tuple[tuple[str, str], ...] = ()  # what was hidden from the model, and what came back for it
    pivot: str = ""  # the English between two legs


_remembered: WeakKeyDictionary[Model, OrderedDict[tuple[str, SentencePair], Alignment]] = WeakKeyDictionary()


async def word_pairs(bitext: Bitext, segment: Segment) -> list[Pair]:
    """The words that render each other, as spans of `segment.source` and of `segment.text`.

    Offsets count code points. A word may be in several pairs or in none. Empty unless the segment is done.
    """
    if segment.state != "done" or bitext.route is None:
        return []

    def shown(text: str) -> str:
        return Passage(text, (), segment.sentence.atoms).prose()

    source, text = segment.source, segment.text
    known = tuple((shown(here), shown(there)) for here, there in _hidden(segment))
    [alignment] = await align(bitext.route.legs, [SentencePair(source, text, known, shown(_pivot(segment)))])
    return [
        (here, there)
        for here, there in alignment.pairs()
        if source[here[0]].isalnum() and text[there[0]].isalnum()
    ]


async def place_marks(bitext: Bitext, *, ask_model: bool = True) -> list[Segment]:
    """Move the marks of the segments that were finished since the last call onto their words.

    Gives those that changed. Without `ask_model`, only those are done whose alignment is remembered.
    """
    changed: list[Segment] = []
    if bitext.route is None:
        return changed
    legs = bitext.route.legs
    waiting = [
        (segment, each, SentencePair(segment.sentence.text, each.text, _hidden(segment), _pivot(segment)))
        for segment in bitext.segments
        if segment.awaits_alignment and (each := segment.translation)
    ]
    if not ask_model:
        waiting = [
            each for each in waiting if (legs[-1].setting, each[2]) in _remembered.get(legs[-1].model, ())
        ]
    for start in range(0, len(waiting), _SENTENCES_AT_ONCE):
        batch = waiting[start : start + _SENTENCES_AT_ONCE]
        alignments = await align(legs, [pair for *_, pair in batch])
        for (segment, guess, _), alignment in zip(batch, alignments, strict=True):
            if segment.translation is guess:  # else a person has corrected it in the meantime
                bitext.move_marks(segment, carry_marks(segment.sentence, guess.text, alignment) or guess)
                changed += [segment] * (segment.translation != guess)
    return changed


def _hidden(segment: Segment) -> tuple[tuple[str, str], ...]:
    masked, text = segment.masked, segment.sentence.text
    return tuple((text[a:b], back) for (a, b), back in zip(masked.spans, masked.hidden, strict=True))


def _pivot(segment: Segment) -> str:
    pivot = segment.outcome and segment.outcome.pivot
    return segment.masked.restore(pivot.text) if pivot else ""


async def align(legs: Sequence[Leg], pairs: Sequence[SentencePair]) -> list[Alignment]:
    """By the models' attention where they have any, and else in proportion."""
    leg = legs[-1]
    memory = _remembered.setdefault(leg.model, OrderedDict())
    found = {pair: memory.pop((leg.setting, pair)) for pair in set(pairs) if (leg.setting, pair) in memory}
    new = {
        pair: locate_pairs(pair.source, pair.translation, pair.known) for pair in pairs if pair not in found
    }
    if len(legs) > 1:
        shares = await _through_pivot(legs, [pair for pair in new if pair.pivot])
    else:
        attentions = await _attend_by_word(leg, new) if new and leg.aligns_words else {}
        shares = {pair: _combined(attention) for pair, attention in attentions.items()}
    for pair, fixed in new.items():
        found[pair] = align_words(pair.source, pair.translation, fixed, shares.get(pair))
    memory.update({(leg.setting, pair): alignment for pair, alignment in found.items()})
    while len(memory) > _REMEMBERED:
        memory.popitem(last=False)
    return [found[pair] for pair in pairs]


async def _through_pivot(legs: Sequence[Leg], pairs: Sequence[SentencePair]) -> dict[SentencePair, Shares]:
    """A word comes from the source as far as the English words do that it comes from."""
    firsts = await align(legs[:1], [SentencePair(each.source, each.pivot, each.known) for each in pairs])
    copied = [tuple((back, back) for _, back in each.known) for each in pairs]
    seconds = await align(
        legs[1:],
        [
            SentencePair(each.pivot, each.translation, known)
            for each, known in zip(pairs, copied, strict=True)
        ],
    )
    return {
        pair: second.shares @ first.shares for pair, first, second in zip(pairs, firsts, seconds, strict=True)
    }


def _combined(attention: Floats) -> Shares:
    """A head with nothing to say looks at the prefix or the end token, and then counts for less."""
    on_words = attention.sum(axis=2, keepdims=True)
    shares: Shares = (attention * (1 + _IDLE_SHARE) / (on_words + _IDLE_SHARE)).mean(axis=0)
    return shares


async def _attend_by_word(leg: Leg, pairs: dict[SentencePair, list[Pair]]) -> dict[SentencePair, Floats]:
    """[heads, words of the translation, words of the source], for the pairs that the model can read."""
    tokenizer = leg.model.tokenizer
    sources = _WordTokenizer(
        tokenizer, lambda text: tokenizer.encode(text, add_special_tokens=False, plain=True)
    )
    targets = _WordTokenizer(tokenizer, tokenizer.encode_target)
    *prefix, end = leg.prompt("a")
    del prefix[-len(sources.read("a", ()).ids) :]
    readings = []
    for pair, fixed in pairs.items():
        copied = [(a, b) for a, b in fixed if pair.source[slice(*a)] == pair.translation[slice(*b)]]
        ours, theirs = [here for here, _ in copied], [there for _, there in copied]
        readings.append((sources.read(pair.source, ours), targets.read(pair.translation, theirs)))
    found = await leg.model.attend([([*prefix, *ours.ids, end], theirs.ids) for ours, theirs in readings])
    return {
        pair: _normalized(theirs.words.T)
        @ attention[:, :, len(prefix) : -1].swapaxes(0, 1)
        @ _normalized(ours.words)
        for pair, (ours, theirs), attention in zip(pairs, readings, found, strict=True)
        if attention is not None
    }


def _normalized(rows: Floats) -> Floats:
    normalized: Floats = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1)
    return normalized


class _Reading(NamedTuple):
    ids: list[int]
    words: Floats  # [tokens, words]: 1 where a token is part of a word


class _WordTokenizer:
    """Tokenizers give no offsets, so a text is encoded from space to space."""

    def __init__(self, tokenizer: Tokenizer, encode: Callable[[str], list[int]]) -> None:
        self._tokenizer = tokenizer
        self._encode = encode
        self._ids: dict[str, list[int]] = {}

    def read(self, text: str, hidden: Sequence[Span]) -> _Reading:
        """With stand-ins for the `hidden` spans, as in translating."""
        words = word_spans(text)
        ids: list[int] = []
        covered: list[Span] = []
        for chunk, places in _chunks(text, hidden):
            if chunk not in self._ids:
                self._ids[chunk] = self._encode(f" {chunk}")
            ids += self._ids[chunk]
            covered += ((places[a][0], places[b - 1][1]) for a, b in self._spans(chunk))
        matrix = np.zeros((len(ids), len(words)), np.float32)
        for row, span in zip(matrix, covered, strict=True):
            row[words_within(words, span)] = 1
        return _Reading(ids, matrix)

    def _spans(self, chunk: str) -> Iterable[Span]:
        """Of its tokens. Where their texts do not add up to it, as with unknown letters, in proportion."""
        ids = self._ids[chunk]
        if len(ids) < 2 or len(word_spans(chunk)) == 1:
            return [(0, len(chunk))] * len(ids)
        ends = np.cumsum([0, *(len(self._tokenizer.decode([token]).strip()) for token in ids)])
        ends = (ends * len(chunk) // max(ends[-1], 1)).tolist()
        starts = [min(start, len(chunk) - 1) for start in ends[:-1]]
        return [(start, max(end, start + 1)) for start, end in zip(starts, ends[1:], strict=True)]


def _chunks(text: str, hidden: Sequence[Span]) -> Iterable[tuple[str, list[Span]]]:
    """What the model gets between two spaces, and for each of its characters the span of `text` behind it."""
    letters = list(text.translate(_PLAIN_FORMS))
    if text.isupper():  # capitals split into odd tokens
        letters[1:] = [letter.lower()[0] for letter in letters[1:]]
    places = [(offset, offset + 1) for offset in range(len(text))]
    for number, (start, end) in sorted(enumerate(hidden, 1), key=lambda each: each[1], reverse=True):
        before, after = (" " * text[at : at + 1].isalnum() for at in (start - 1, end))
        stand_in = f"{before}X{number}{after}"
        letters[start:end], places[start:end] = stand_in, [(start, end)] * len(stand_in)
    return [(found[0], places[slice(*found.span())]) for found in re.finditer(r"\S+", "".join(letters))]
