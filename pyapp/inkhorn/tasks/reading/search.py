"""Find the excerpts of a document that may answer a question, by BM25 over their stems."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from inkhorn.tasks.reading.outline import Sentence
from inkhorn.tasks.reading.question import is_light, subject_of
from inkhorn.tasks.reading.terms import terms_of

_FULL, _LONGEST = 50, 200  # words of an excerpt: when it takes no further paragraph, and when it is split
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5  # BM25's k1 and b
_RELATED_WEIGHT, _PAIR_WEIGHT, _LIGHT_WEIGHT = 0.6, 0.3, 0.4

Excerpt = Sequence[Sentence]


class Hit(NamedTuple):
    excerpt: Excerpt
    score: float


class SearchIndex:
    def __init__(self, excerpts: Sequence[Excerpt], texts: Iterable[str], language: str) -> None:
        """`texts` are what is searched for each excerpt, in `language`."""
        self.excerpts, self.language = excerpts, language
        self._postings: dict[str, dict[int, int]] = {}
        lengths = []
        for number, (excerpt, text) in enumerate(zip(excerpts, texts, strict=True)):
            terms = terms_of(text, language)
            lengths.append(len(terms))
            pairs = () if excerpt[-1].cells else map(" ".join, pairwise(terms))
            for term, count in Counter([*terms, *pairs]).items():
                self._postings.setdefault(term, {})[number] = count
        relative = np.array(lengths) * len(lengths) / max(1, sum(lengths))
        self._damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative)

    def search(self, question: str, most: int) -> list[Hit]:
        """The best first. Excerpts that share no word with the question come last, in their order."""
        scores = np.zeros(len(self.excerpts))
        for term, related in subject_of(question, self.language).items():
            others = (_RELATED_WEIGHT * self._scores(each) for each in related)
            scores += np.max([self._scores(term), *others], 0) * (_LIGHT_WEIGHT if is_light(term) else 1)
        for pair in dict.fromkeys(pairwise(terms_of(question, self.language))):
            scores += _PAIR_WEIGHT * self._scores(" ".join(pair)) * (scores > 0)
        best = np.argsort(-scores, kind="stable")[:most]
        return [Hit(self.excerpts[at], float(scores[at])) for at in best]

    def weigh(self, term: str) -> float:
        """What it means that a passage has an English question's word. A rare one means more."""
        return self._rarity(term) if self.language == "en" else 1

    def _rarity(self, term: str) -> float:
        count = max(1, len(self._postings.get(term, ())))
        return math.log(1 + (len(self.excerpts) - count + 0.5) / (count + 0.5))

    def _scores(self, term: str) -> np.ndarray:  # [excerpts]
        counts = np.zeros(len(self.excerpts))
        if postings := self._postings.get(term):
            counts[list(postings)] = list(postings.values())
        scores: np.ndarray = self._rarity(term) * counts * (_SATURATION + 1) / (counts + self._damping)
        return scores


def split_into_excerpts(sentences: Sequence[Sentence], starts: Collection[int]) -> Iterator[Excerpt]:
    """A paragraph with the heading above it, or several short ones. The parts of a long one overlap.

    A row under column headings is an excerpt of its own, since a model mixes up the cells of several.
    A new excerpt begins at each sentence whose index is in `starts`.
    """
    headings: list[Sentence] = []
    body: list[Sentence] = []
    is_heading_used = True
    # A table's column headings stand in each of its rows.
    read = (
        each
        for each, after in zip_longest(sentences, sentences[1:])
        if each.cells or each.kind != "row" or not (after and after.cells)
    )
    for _, group in groupby(read, key=lambda each: each.paragraph):
        paragraph = list(group)
        is_heading = paragraph[0].kind == "heading"
        is_full = _words(body) >= _FULL and not body[-1].text.endswith(":")
        is_apart = paragraph[0].cells or (body and body[-1].cells) or paragraph[0].index in starts
        if body and (is_heading or is_full or is_apart or _words([*body, *paragraph]) > _LONGEST):
            yield from ([*headings, *part] for part in _parts(body))
            body, is_heading_used = [], True
        if is_heading and not is_heading_used and _words(headings) >= _FULL:
            yield headings
            is_heading_used = True
        if is_heading:
            headings, is_heading_used = paragraph if is_heading_used else [*headings, *paragraph], False
        else:
            body += paragraph
    if body or not is_heading_used:
        yield from ([*headings, *part] for part in _parts(body))


def _parts(body: list[Sentence]) -> Iterator[list[Sentence]]:
    share = _words(body) / max(1, math.ceil(_words(body) / _LONGEST))
    part: list[Sentence] = []
    size = 0
    for sentence in body:
        if part and size + sentence.words / 2 > share:
            yield part
            part, size = part[-1:] if part[-1].words < _FULL else [], 0
        part.append(sentence)
        size += sentence.words
    yield part


def _words(sentences: Sequence[Sentence]) -> int:
    return sum(len(each.labelled.split()) if each.kind == "row" else each.words for each in sentences)
