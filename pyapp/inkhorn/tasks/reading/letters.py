"""Letters that a model's vocabulary lacks."""

import unicodedata
from collections import Counter

from inkhorn.runtime.interface import Tokenizer


def respell(text: str, tokenizer: Tokenizer) -> str:
    """Take the accents off such letters. T5 would write "Núñez" as "Nez", but can write "Nunez"."""
    text = unicodedata.normalize("NFC", text)
    bases = {letter: unicodedata.normalize("NFD", letter)[0] for letter in set(text)}
    accented = (letter for letter, base in bases.items() if base != letter and base.isascii())
    return text.translate(
        {ord(letter): bases[letter] for letter in accented if _is_unknown(letter, tokenizer)}
    )


def unknown_share(text: str, tokenizer: Tokenizer) -> float:
    counts = {letter: count for letter, count in Counter(text).items() if letter.isalpha()}
    if not _is_unknown(" ".join(counts), tokenizer):
        return 0.0
    unknown = sum(count for letter, count in counts.items() if _is_unknown(letter, tokenizer))
    return unknown / max(1, sum(counts.values()))


def _is_unknown(letters: str, tokenizer: Tokenizer) -> bool:
    return tokenizer.unknown_id in tokenizer.encode(letters)
