"""What a summariser reads: prose in letters that it knows, cut into chunks that fit its prompt."""

import asyncio
import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator

from inkhorn.documents.text.sentences import split_sentences
from inkhorn.runtime.interface import Tokenizer

Count = Callable[[str], int]  # a text's tokens
_SENTENCES_BETWEEN_PAUSES = 500


async def split_into_chunks(prose: str, language: str, count: Count, limit: int) -> list[str]:
    """Chunks of about equal size and at most `limit` tokens, which hold all of `prose` in order."""
    units: list[tuple[str, int]] = []  # a sentence with the space before it, and its tokens
    for paragraph in prose.split("\n\n"):
        separator = "\n\n"
        for sentence in split_sentences(paragraph, language):
            units += _fitting_parts(separator + sentence, count, limit)
            separator = " "
            if len(units) % _SENTENCES_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)  # lets "stop" in while a book is being cut up
    # A sum of sentences' tokens is only close to the tokens of their chunk, so each is checked as a whole.
    return [part.strip() for chunk in _pack(units, limit) for part, _ in _fitting_parts(chunk, count, limit)]


def _pack(units: list[tuple[str, int]], limit: int) -> Iterator[str]:
    """Equal sizes give each part of the text equal weight; a short remainder would count as a whole chunk."""
    remaining = sum(tokens for _, tokens in units)
    index = 0
    while index < len(units):
        share = remaining / max(1, math.ceil(remaining / limit))
        start, size = index, 0
        while index < len(units) and (index == start or (size <= share and size + units[index][1] <= limit)):
            size += units[index][1]
            index += 1
        remaining -= size
        yield "".join(text for text, _ in units[start:index]).strip()


def _fitting_parts(text: str, count: Count, limit: int) -> list[tuple[str, int]]:
    """`text`, halved at spaces until each part fits."""
    # No token is this long on average, and counting a huge text at each halving would not be linear.
    if len(text) <= 32 * limit and ((tokens := count(text)) <= limit or len(text) == 1):
        return [(text, tokens)]
    middle = len(text) // 2
    cut = max(text.rfind(" ", middle // 2 + 1, middle + 1), 0) or middle
    return _fitting_parts(text[:cut], count, limit) + _fitting_parts(text[cut:], count, limit)


def fold_accents(text: str, tokenizer: Tokenizer) -> str:
    """Only of letters that the vocabulary lacks. T5 would write "Núñez" as "Nez", but can write "Nunez"."""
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
