"""The words of a text in any script, cut to their stems so that "repairs" finds "repaired"."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from inkhorn.languages.codes import english_name

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_WITHOUT_SPACES = re.compile(f"([{_IDEOGRAPHS}]+)|([{_UNSPACED}]+)")
# The vowel signs of India's scripts are no letters to `\w`.
_WORD = re.compile(r"\d+(?:[.,]\d+)+|(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+")
_LONGEST_WORD = 40
_STEM_LETTERS = 6  # in a language that has no stemmer


def count_words(text: str) -> int:
    """In a script without spaces, as many as the same would take in English."""
    unspaced = sum(len(wide) / 1.7 + len(other) / 5 for wide, other in _WITHOUT_SPACES.findall(text))
    if not unspaced:
        return len(text.split())
    return max(1, round(unspaced) + len(_WORD.findall(_WITHOUT_SPACES.sub(" ", text))))


def terms_of(text: str, language: str) -> list[str]:
    """Where no spaces part the words, overlapping runs of letters stand in for them."""
    text = unicodedata.normalize("NFKC", text).lower()
    terms = list(map(_stemmer(language), _WORD.findall(_WITHOUT_SPACES.sub(" ", text))))
    for wide, other in _WITHOUT_SPACES.findall(text):
        run, size = (wide, 2) if wide else (other, 4)
        terms += (run[start : start + size] for start in range(max(1, len(run) - size + 1)))
    return terms


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer  # imports all of its languages

    name = english_name(language).lower()
    snowball = snowballstemmer.stemmer(name) if name in snowballstemmer.algorithms() else None

    @lru_cache(50_000)
    def stem(word: str) -> str:
        if word[0].isdigit() or len(word) > _LONGEST_WORD:
            return word
        return str(snowball.stemWord(word)) if snowball else word[:_STEM_LETTERS]

    return stem
