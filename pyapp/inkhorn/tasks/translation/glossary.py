"""A glossary, and where its terms stand in a sentence."""

import re
import reprlib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from inkhorn.errors import OptionError
from inkhorn.languages.scripts import JOINING, MARKS
from inkhorn.languages.tables import find_language
from inkhorn.tasks.translation.entries import checked_entries

LONGEST_TERM = 200  # characters
_LONGEST_ACRONYM = 3  # "IT", "US" and "WHO" are other words in lower case
# Among joining letters, a term may start anywhere.
_LETTER = rf"[^\W{JOINING}][\xad{MARKS}]*+"
_TOKEN = re.compile(rf"(?:{_LETTER})+(?:[-\u2010\u2011](?:{_LETTER})+)*|\S[{MARKS}]*")
_AFTER_APOSTROPHE = re.compile(r"['’](\w+)")
_PLAIN_FORMS = str.maketrans({"’": "'", "\u2010": "-", "\u2011": "-", "\xad": None, "İ": "i"})
_PLAIN_FORMS |= dict.fromkeys([0x640, *range(0x64B, 0x653), *range(0x5B0, 0x5BE)])  # optional vowel points


class Occurrence(NamedTuple):
    start: int
    end: int
    term: str
    translation: str
    is_plural: bool  # while the glossary has the singular


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    terms: list[str] = field(default_factory=list)  # that end here, and differ only in their capitals


class Glossary(Mapping[str, str]):
    """Terms and their translations, as a trie of words, so that their number does not slow the search."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self._terms = dict(checked_entries("glossary", terms))
        self._root = _Node()
        for term, translation in self._terms.items():
            if fault := term_fault(term, translation):
                raise OptionError(f"The glossary's term {reprlib.repr(term)} {fault}")
            node = self._root
            for token in _TOKEN.findall(term):
                node = node.following.setdefault(_fold(token), _Node())
            node.terms.append(term)

    def __getitem__(self, term: str) -> str:
        return self._terms[term]

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def find(self, text: str, language: str) -> list[Occurrence]:
        """In order. Where terms overlap, the longer one counts."""
        tokens, inflection = list(_TOKEN.finditer(text)), find_language(language).inflection
        words = [_fold(token[0]) for token in tokens]
        found = []
        for first, token in enumerate(tokens):
            for last, node, is_plural in self._walk(words, first, language):
                start, end = token.start(), tokens[last].end()
                rest = _AFTER_APOSTROPHE.match(text, end)
                if rest and inflection.possessive and rest[1].lower() != inflection.possessive:
                    continue  # the "don" of "don't"
                if term := _choose_term(node.terms, text[start:end], is_plural):
                    found.append(Occurrence(start, end, term, self._terms[term], is_plural))
        taken: set[int] = set()
        chosen = []
        for each in sorted(found, key=lambda each: (each.start - each.end, each.is_plural)):
            if taken.isdisjoint(range(each.start, each.end)):
                taken.update(range(each.start, each.end))
                chosen.append(each)
        return sorted(chosen)

    def _walk(self, words: list[str], first: int, language: str) -> Iterator[tuple[int, _Node, bool]]:
        """One word of a term may be a plural, as in "security deposits" and "heads of department"."""
        paths = [(self._root, False)]
        for last in range(first, len(words)):
            forms = [(words[last], False), *((each, True) for each in _singulars(words[last], language))]
            paths = [
                (node.following[form], has_plural or is_plural)
                for node, has_plural in paths
                for form, is_plural in forms
                if form in node.following and not (has_plural and is_plural)
            ]
            if not paths:
                return
            yield from ((last, node, has_plural) for node, has_plural in paths if node.terms)


def term_fault(term: str, translation: str) -> str | None:
    if max(len(term), len(translation)) > LONGEST_TERM:
        return f"has over {LONGEST_TERM} characters. Whole sentences belong in the memory."
    if not any(map(str.isalnum, term)):
        return "has no letter or digit. A term is a word, or a few words."
    return None


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word.translate(_PLAIN_FORMS)).casefold()


@lru_cache(10_000)
def _singulars(word: str, language: str) -> set[str]:
    inflection = find_language(language).inflection
    if word in inflection.false_plurals:
        return set()
    return {re.sub(pattern, ending, word) for pattern, ending in inflection.singulars} - {word}


def _choose_term(terms: list[str], written: str, is_plural: bool) -> str | None:
    """The one with the text's own capitals, so that "Bill" and "bill" can have different translations."""
    for term in terms:
        if written == term or (is_plural and written.startswith(term.removesuffix("y"))):
            return term
    others = (term for term in terms if not (term.isupper() and len(term) <= _LONGEST_ACRONYM))
    return min(others, key=lambda term: not term.islower(), default=None)
