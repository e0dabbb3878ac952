"""Cutting prose into chunks that fit a model, at the ends of sentences where possible."""

import asyncio
import math
from collections.abc import Callable, Iterator

from inkhorn.documents.text.sentences import split_sentences

_SENTENCES_BETWEEN_PAUSES = 500


async def split_into_chunks(prose: str, language: str, count: Callable[[str], int], room: int) -> list[str]:
    """Chunks of about equal size and at most `room` tokens, which hold all of `prose` in order."""
    units: list[tuple[str, int]] = []  # a sentence with the space before it, and its tokens
    for paragraph in prose.split("\n\n"):
        separator = "\n\n"
        for sentence in split_sentences(paragraph, language):
            units += _fitting_parts(separator + sentence, count, room)
            separator = " "
            if len(units) % _SENTENCES_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)  # lets "stop" in while a book is being cut up
    # A sum of sentences' tokens is only close to the tokens of their chunk, so each is checked as a whole.
    return [part.strip() for chunk in _pack(units, room) for part, _ in _fitting_parts(chunk, count, room)]


def _pack(units: list[tuple[str, int]], room: int) -> Iterator[str]:
    """Equal sizes give each part of the text equal weight; a short remainder would count as a whole chunk."""
    remaining = sum(tokens for _, tokens in units)
    index = 0
    while index < len(units):
        share = remaining / max(1, math.ceil(remaining / room))
        start, size = index, 0
        while index < len(units) and (index == start or (size <= share and size + units[index][1] <= room)):
            size += units[index][1]
            index += 1
        remaining -= size
        yield "".join(text for text, _ in units[start:index]).strip()


def _fitting_parts(text: str, count: Callable[[str], int], room: int) -> list[tuple[str, int]]:
    """`text`, halved at spaces until each part fits."""
    # No token is this long on average, and counting a huge text at each halving would not be linear.
    if len(text) <= 32 * room and ((tokens := count(text)) <= room or len(text) == 1):
        return [(text, tokens)]
    middle = len(text) // 2
    cut = max(text.rfind(" ", middle // 2 + 1, middle + 1), 0) or middle
    return _fitting_parts(text[:cut], count, room) + _fitting_parts(text[cut:], count, room)
