"""Wordings in a source that a model gets wrong while it is sure: "the printer is out of paper"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from inkhorn.languages.language import Language, Pitfalls

_WORD = re.compile(r"[^\W\d_]+")


class Pitfall(NamedTuple):
    words: str
    is_expression: bool  # or else one word with several senses


def find_pitfall(sentence: str, language: Language) -> Pitfall | None:
    """The first expression, or else the first ambiguous word."""
    table = language.pitfalls
    if not table.expressions and not table.ambiguous:
        return None
    stems, tails = _index(language)
    found = None
    for word in _WORD.finditer(sentence):
        for stem in _stems(word[0].lower(), stems, table):
            for tail in tails.get(stem, ()):
                if rest := _pattern(tail, language).match(sentence, word.end()):
                    return Pitfall(sentence[word.start() : rest.end()], is_expression=True)
            if found is None and stem in table.ambiguous:
                found = Pitfall(word[0], is_expression=False)
    return found


def _stems(word: str, irregular: dict[str, str], table: Pitfalls) -> Iterator[str]:
    yield word
    if word in irregular:
        yield irregular[word]
    for ending in table.endings:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            yield stem
            # An ending with a vowel may have doubled the last letter, or replaced a vowel of the stem.
            if ending[0] in "aeiou":
                yield stem[:-1] if stem[-1] == stem[-2] else stem + "e"


@cache
def _index(language: Language) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The stem of each irregular form, and what may follow each first word."""
    table = language.pitfalls
    verbs = [entry.split() for entry in table.irregular.split(",")]
    tails = defaultdict(list)
    for entry in table.expressions.split(","):
        first, _, tail = " ".join(entry.split()).partition(" ")
        tails[first].append(tail)
    return {form: verb[0] for verb in verbs for form in verb[1:]}, dict(tails)


@cache
def _pattern(tail: str, language: Language) -> re.Pattern[str]:
    parts = (language.pitfalls.placeholders.get(word, re.escape(word) + " ") for word in tail.split())
    return re.compile(rf" {''.join(parts).rstrip()}\b", re.IGNORECASE)
