"""Find the words that a model wrote in the text that it read, so that an answer is the text's own."""

import re
import unicodedata
from difflib import SequenceMatcher

_WORD = re.compile(r"\d+(?:[.,:]\d+)*|(?:[^\W\d_]|[\u0300-\u036f])+")
_SIGN_BEFORE = re.compile(r"(?:(?<![\w-])[-−])?[$€£¥₹+]?$")
_SIGN_AFTER = re.compile(r"\s?[%€£°](?!\d)[CF]?")
_PAIRS = (("(", ")"), ("[", "]"), ("“", "”"))
_LEAST_FOUND = 0.7  # of the written words


def find_spans(written: str, text: str, *, exactly: bool = False) -> list[tuple[int, int]]:
    """Each place that has its words, whatever their case, accents and punctuation.

    A model may drop a word or add one, but a number that the text lacks is never matched.
    """
    words = list(_WORD.finditer(text))
    keys, wanted = [_key(each[0]) for each in words], [_key(each) for each in _WORD.findall(written)]
    if not wanted:
        return []
    runs = [(at, at + len(wanted)) for at in range(len(keys)) if keys[at : at + len(wanted)] == wanted]
    runs = runs if runs or exactly else _near(wanted, keys)
    return [_with_signs(text, words[first].start(), words[end - 1].end()) for first, end in runs]


def _near(wanted: list[str], keys: list[str]) -> list[tuple[int, int]]:
    anchor = SequenceMatcher(None, wanted, keys, autojunk=False).find_longest_match()
    slack = 2 + len(wanted) // 3
    start = max(0, anchor.b - anchor.a - slack)
    window = keys[start : anchor.b - anchor.a + len(wanted) + slack]
    blocks = SequenceMatcher(None, wanted, window, autojunk=False).get_matching_blocks()[:-1]
    has_numbers = all(each in window for each in wanted if each[0].isdigit())
    if not has_numbers or sum(each.size for each in blocks) < _LEAST_FOUND * len(wanted):
        return []
    return [(start + blocks[0].b, start + blocks[-1].b + blocks[-1].size)]


def _key(word: str) -> str:
    plain = "".join(each for each in unicodedata.normalize("NFKD", word) if not unicodedata.combining(each))
    return re.sub(r"[.,:]", ".", plain.casefold()) or word  # 1,900 is 1.900 in German


def _with_signs(text: str, start: int, end: int) -> tuple[int, int]:
    if text[start].isdigit() and (before := _SIGN_BEFORE.search(text, max(0, start - 2), start)):
        start = before.start()
    if text[end - 1].isdigit() and (after := _SIGN_AFTER.match(text, end)):
        end = after.end()
    for opening, closing in _PAIRS:
        is_open = text.count(opening, start, end) > text.count(closing, start, end)
        end += is_open and text.startswith(closing, end)
    return start, end
