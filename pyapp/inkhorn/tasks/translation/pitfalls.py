"""Wordings in a source that a model gets wrong while it is sure: "the printer is out of paper"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from inkhorn.languages.language import Language

_WORD = re.compile(r"[^\W\d_]+")


def find_expression(sentence: str, language: Language) -> str | None:
    """The first one that does not mean what its words say."""
    tails = _tails(language)
    for word, stem in _stems(sentence, language) if language.pitfalls.expressions else ():
        for tail in tails.get(stem, ()):
            if rest := _pattern(tail, language).match(sentence, word.end()):
                return sentence[word.start() : rest.end()]
    return None


def find_unlikely_sense(
    sentence: str, text: str, source: Language, target: Language
) -> tuple[str, str] | None:
    """A word of the sentence, and the word of its translation that may have the wrong sense of it."""
    senses = _senses(source, target.code)
    for word, stem in _stems(sentence, source) if senses else ():
        for written in _WORD.findall(text) if stem in senses else ():
            if written.lower().startswith(senses[stem]):
                return word[0], written
    return None


def _stems(sentence: str, language: Language) -> Iterator[tuple[re.Match[str], str]]:
    """Each word, with each stem that it may have."""
    irregular = _irregular(language)
    for found in _WORD.finditer(sentence):
        word = found[0].lower()
        yield found, word
        if word in irregular:
            yield found, irregular[word]
        for ending in language.pitfalls.endings:
            if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
                yield found, stem
                # An ending with a vowel may have doubled the last letter, or replaced a vowel of the stem.
                if ending[0] in "aeiou":
                    yield found, stem[:-1] if stem[-1] == stem[-2] else stem + "e"


def _entries(table: str) -> list[list[str]]:
    return [words for entry in table.split(",") if (words := entry.replace(":", " ").split())]


@cache
def _irregular(language: Language) -> dict[str, str]:
    return {form: stem for stem, *forms in _entries(language.pitfalls.irregular) for form in forms}


@cache
def _senses(source: Language, target: str) -> dict[str, tuple[str, ...]]:
    return {word: (*starts,) for word, *starts in _entries(source.pitfalls.unlikely_senses.get(target, ""))}


@cache
def _tails(language: Language) -> dict[str, list[tuple[str, ...]]]:
    """What may follow each first word."""
    tails = defaultdict(list)
    for first, *tail in _entries(language.pitfalls.expressions):
        tails[first].append((*tail,))
    return dict(tails)


@cache
def _pattern(tail: tuple[str, ...], language: Language) -> re.Pattern[str]:
    parts = (language.pitfalls.placeholders.get(word, re.escape(word) + " ") for word in tail)
    return re.compile(rf" {''.join(parts).rstrip()}\b", re.IGNORECASE)
