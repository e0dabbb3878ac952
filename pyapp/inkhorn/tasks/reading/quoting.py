"""Choose the sentences that a summary quotes. No model is needed, so nothing can be made up."""

import math
import re
from collections import Counter
from heapq import nlargest
from itertools import pairwise
from typing import Literal, NamedTuple

from inkhorn.documents.text.sentences import ends_sentence
from inkhorn.errors import OptionError
from inkhorn.languages.discourse import cue, discourse_of
from inkhorn.languages.tables import find_language
from inkhorn.tasks.reading.context import Context
from inkhorn.tasks.reading.outline import Outline, Sentence
from inkhorn.tasks.reading.terms import terms_of

Length = Literal["short", "medium", "long"]


class _Size(NamedTuple):
    sentences: float  # for a news article
    share: float  # of the words of a longer text, at most
    share_of_brief: float  # and of a brief one


LENGTHS: dict[Length, _Size] = {
    "short": _Size(1.4, 0.15, 0.3),
    "medium": _Size(3, 0.3, 0.55),
    "long": _Size(6, 0.45, 0.75),
}
_BRIEF, _ARTICLE = 300, 1200  # words
_MOST_DECISIONS = 12  # sentences, at the medium length
_MOST_CONTEXT = 4  # sentences that are quoted for the sake of one
_MOST_CANDIDATES = 600
_FIGURE = re.compile(
    r"[$€£¥]\s?\d|\d\s?[%€]|\d[.,]\d{3}|\b\d{1,2}\.? \w+ \d{4}|\d (?:per|euro|dollar|day|month)"
)

# What a sentence is worth, beside its share of the text's main words, which is 1 at most.
_LEAD_IN_NEWS, _LEAD_ELSEWHERE, _LEAD_HALVES_AFTER = 1.2, 0.5, 3
_DECISION, _CONCLUSION, _DEMAND, _KEY_SECTION, _FIGURES, _OPENS_SECTION = 1.5, 1.0, 0.45, 0.8, 0.2, 0.15
_ASKED = 2.0  # for having all the words that the reader cares about
_OPENS_REPORT = 0.8  # which says what its sections are about
_SAME_SECTION = 0.7  # of its worth is left for each sentence that its section has given already


def check_length(length: object) -> None:
    if not isinstance(length, str) or length not in LENGTHS:
        raise OptionError(f"length must be 'short', 'medium' or 'long', not {length!r}.")


def key_sentences(
    outline: Outline, length: Length = "medium", *, most: int | None = None, about: str = ""
) -> list[Sentence]:
    """In their order. `most` is a number of sentences, in place of `length`. Words of `about` count more."""
    check_length(length)
    ranking, size = _Ranking(outline, about), LENGTHS[length]
    words = sum(each.words for each in outline.sentences)
    if most is not None:
        return ranking.choose(most, most, words)
    # Each doubling of a long text adds two thirds of an article's summary.
    count = 3 + 2 * math.log2(max(1, words / _ARTICLE))
    count = max(count, min(ranking.decisions, _MOST_DECISIONS), 4 * ranking.has_sections)
    wanted = round(count * size.sentences / 3)
    return ranking.choose(wanted, wanted + 1, words * (size.share if words > _BRIEF else size.share_of_brief))


def headline(outline: Outline, most_words: int, *, about: str = "") -> str:
    """The title or the best sentence that fits. If none does, the best: a part of it could mislead."""
    if outline.title and outline.sentences[0].words <= most_words:
        return outline.title
    return " ".join(each.text for each in _Ranking(outline, about).choose(1, 1, most_words))


class _Ranking:
    def __init__(self, outline: Outline, about: str) -> None:
        self._sentences = sentences = outline.sentences
        self._discourse = words = discourse_of(outline.language)
        self._context = Context(outline)
        self._terms = [_terms(each, outline.language) for each in sentences]
        self._weights = self._weigh_terms(bool(outline.title))
        self._asked = self._telling(about, outline.language)
        headings = {each.heading for each in sentences if each.kind == "prose"} - {"", outline.title}
        self.has_sections = len(headings) >= 3
        self._title = outline.title
        self._earlier = self._context.frames.earlier_messages

        candidates = self._candidates()
        decisions = [each for each in candidates if self._has(words.decision, each)]
        opening = " ".join(each.text for each in sentences[:6] if each.words < 25 or ":" in each.text[:20])
        has_label = cue(words.meeting).search(opening.lower()) is not None
        is_minutes = len(decisions) >= (2 if has_label else max(3, len(candidates) / 5))
        is_letter = any(self._has(words.routine, each) and each.text[-1] in ",:" for each in sentences[:15])
        is_letter = is_letter or bool(self._earlier)
        is_contract = sum(self._has(words.demand, each) for each in candidates) >= max(
            3, len(candidates) / 10
        )
        claims = [each for each in candidates if self._has(words.claim, each)]
        judges_claims = len(claims) >= max(3, len(candidates) / 15)
        kinds = (self.has_sections, is_minutes, judges_claims, is_letter, is_contract)
        self._is_news = not any(kinds)
        self._is_contract = is_contract and not is_letter
        self._has_demands = is_letter or is_contract
        listed = [each for each in candidates if self._is_listed_action(each)]
        decided = decisions + listed if is_minutes else claims if judges_claims else []
        self._decided = {each.index for each in decided}
        groups = (self._context.around(index, _MOST_CONTEXT) for index in self._decided)
        self.decisions = len({index for group in groups for index in group or ()})  # with their context

        self._fullest = max((self._coverage(each.index, set()) for each in candidates), default=0) or 1
        self._priors = {each.index: self._prior(each, rank) for rank, each in enumerate(candidates)}

    def choose(self, wanted: int, most: int, most_words: float) -> list[Sentence]:
        """Greedily, each time the sentence that adds most for the sentences that it takes."""
        best = nlargest(_MOST_CANDIDATES, self._priors, key=lambda index: self._worth(index, set()))
        groups = {index: group for index in best if (group := self._context.around(index, _MOST_CONTEXT))}
        chosen: set[int] = set()
        while self._count(chosen) < wanted:
            covered = {term for index in chosen for term in self._terms[index]}
            sections = Counter(self._sentences[index].heading for index in chosen if self.has_sections)
            room = most_words - self._words(chosen)
            gains: dict[int, float] = {}
            for index, group in groups.items():
                new = set(group) - chosen
                fits = new and self._count(chosen | new) <= most and self._words(new) <= room
                if fits and not self._repeats(index, chosen):
                    worths = [self._worth(each, covered) for each in new & self._priors.keys() or new]
                    gains[index] = (
                        (max(worths) + sum(worths) / len(new))
                        / 2
                        * (_SAME_SECTION ** (sections[self._sentences[index].heading] / 2))
                    )
            if not gains:
                break
            chosen.update(groups[max(gains, key=gains.__getitem__)])
        if not chosen and best:  # nothing is that short
            chosen.update(min(list(groups.values())[:3] or [best[:1]], key=self._words))
        return [self._sentences[index] for index in sorted(chosen)]

    def _count(self, indexes: set[int]) -> int:
        """A heading that only comes with a sentence is no further one."""
        return len(indexes & self._priors.keys())

    def _words(self, indexes: set[int] | list[int]) -> int:
        return sum(self._sentences[index].words for index in indexes)

    def _candidates(self) -> list[Sentence]:
        """Rows and headings count only where there is hardly any prose. What recurs counts once."""
        distinct = list({each.text: each for each in reversed(self._sentences)}.values())[::-1]
        distinct.sort(key=lambda each: each.index)
        words = self._discourse
        prose = [
            each
            for each in distinct
            if (each.kind == "prose" or (each.kind == "row" and self._has(words.decision, each)))
            and not self._has(words.routine, each)
        ]
        headers = set(self._context.frames.column_headings.values())
        rows = [each for each in distinct if each.kind != "heading" and each.index not in headers]
        return prose if sum(each.words for each in prose) > len(rows) else rows or distinct

    def _weigh_terms(self, has_title: bool) -> dict[str, float]:
        """A word matters if it recurs, unless it is everywhere, as "the" is."""
        counts = Counter(term for terms in self._terms for term in terms)
        total = len(self._terms)
        title = self._terms[0] if has_title else set()
        return {
            term: math.log(count + 2 * (term in title)) * math.log(1 + total / count)
            for term, count in counts.items()
        }

    def _telling(self, about: str, language: str) -> set[str]:
        """Its stems that pick out a few of the sentences."""
        table = find_language(language)
        empty = " ".join([*table.own_function_words, *table.shared_function_words]) if about else ""
        subject = cue(self._discourse.framing, whole=True).sub(" ", about.lower())
        stems = set(terms_of(subject, language)) - set(terms_of(empty, language))
        counts = Counter(stem for terms in self._terms for stem in terms & stems)
        return {stem for stem, count in counts.items() if count <= max(2, len(self._terms) / 4)}

    def _coverage(self, index: int, covered: set[str]) -> float:
        weight = math.fsum(self._weights[term] for term in self._terms[index] - covered)
        return weight / math.sqrt(self._sentences[index].words + 10)

    def _worth(self, index: int, covered: set[str]) -> float:
        bonus, factor = self._priors.get(index, (0, 0.5))
        return (self._coverage(index, covered) / self._fullest + bonus) * factor

    def _repeats(self, index: int, chosen: set[int]) -> bool:
        own = self._terms[index]
        return any(len(own & self._terms[other]) > 0.6 * len(own) for other in chosen - {index})

    def _is_listed_action(self, sentence: Sentence) -> bool:
        """An item under "Actions" or "Decisions" needs no word that says so."""
        heading = sentence.heading.lower()
        return len(heading.split()) <= 3 and cue(self._discourse.key_heading).search(heading) is not None

    def _has(self, pattern: str, sentence: Sentence) -> bool:
        return cue(pattern).search(sentence.text.lower()) is not None

    def _prior(self, sentence: Sentence, rank: int) -> tuple[float, float]:
        """What is added to a sentence's worth, and what the sum is multiplied by."""
        words, text, index = self._discourse, sentence.text, sentence.index
        heading = "" if sentence.heading == self._title else sentence.heading.lower()
        is_speech = index in self._context.speech
        is_key = len(heading) < 50 and cue(words.key_heading).search(heading) is not None
        is_decision = index in self._decided
        opens_section = index > 0 and self._sentences[index - 1].kind == "heading"
        bonus = (_LEAD_IN_NEWS if self._is_news else _LEAD_ELSEWHERE) / (1 + rank / _LEAD_HALVES_AFTER)
        bonus += _OPENS_REPORT * (rank == 0 and self.has_sections and not self._decided)
        bonus += _DECISION * is_decision + _KEY_SECTION * is_key * (1.3 if opens_section else 1)
        concludes = self._has(words.conclusion, sentence) and not (is_speech or self._is_contract)
        bonus += _CONCLUSION * concludes
        bonus += _ASKED * len(self._asked & self._terms[index]) / max(1, len(self._asked))
        bonus += _DEMAND * (self._has_demands and self._has(words.demand, sentence))
        if not self._is_news:
            bonus += _FIGURES * bool(_FIGURE.search(text)) + _OPENS_SECTION * opens_section
        letters = sum(map(str.isalpha, text))
        flaws = (
            (is_speech, 0.6),
            (index in self._earlier, 0.4),
            (sentence.words < 6 and not (is_decision or is_key), 0.5),
            (sentence.words > 60, 0.7),
            (not (ends_sentence(text) or is_decision or is_key), 0.5),
            (text.endswith(("?", "？")), 0.5),
            (letters < 0.6 * len(text) and text.isascii(), 0.5),
            (len(heading) < 50 and cue(words.minor_heading).search(heading) is not None, 0.1),
        )
        return bonus, math.prod(factor for applies, factor in flaws if applies)


def _terms(sentence: Sentence, language: str) -> set[str]:
    """Its longer stems, and pairs of stems, which find the phrases that a text keeps coming back to."""
    stems = terms_of(sentence.text, language)
    own = {stem for stem in stems if len(stem) > 3 or not stem.isascii()}
    return own | {f"{first} {second}" for first, second in pairwise(stems) if first in own or second in own}
