"""How sure a model was of a sentence that it wrote. A calibration's `unsure_below` is on this scale."""

import re
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from inkhorn.languages.scripts import is_unspaced
from inkhorn.runtime.interface import Tokenizer

_WORD_WEIGHT = 0.8
_WORD_STARTS = "▁Ġ"  # SentencePiece's and byte-level BPE's
_NOT_LETTERS = re.compile(r"[\d!-@\[-`{-~«»\u2010-\u205e\u3001-\u303f\uff01-\uff20]|^$")


class Sureness(NamedTuple):
    score: float
    weakest_word: str = ""


def sureness(token_ids: Sequence[int], logprobs: Sequence[float], tokenizer: Tokenizer) -> Sureness:
    """Half is the tokens' mean log-probability, and half that of the least likely word.

    One wrong word hides in the mean. A longer sentence has more chances of an unlikely word, so that half
    shrinks with the root of its length. Digits and punctuation do not count as words, since rules check them.
    """
    mean = sum(logprobs) / max(len(logprobs), 1)
    words = [(sum(logprobs[word]), token_ids[word]) for word in _words(token_ids, tokenizer)]
    if not words:
        return Sureness(mean)
    least, weakest = min(words, key=lambda word: word[0])
    score = (mean + _WORD_WEIGHT * least / sqrt(len(token_ids))) / 2
    return Sureness(score, tokenizer.decode(weakest).strip())


def _words(token_ids: Sequence[int], tokenizer: Tokenizer) -> Iterator[slice]:
    """In a script without spaces, each token counts as a word."""
    start = None
    for place, token in enumerate(token_ids):
        piece = "?" if token == tokenizer.unknown_id else tokenizer.piece(token)
        is_letters = token == tokenizer.unknown_id or not _NOT_LETTERS.search(piece)
        if start is not None and (not is_letters or piece[0] in _WORD_STARTS or is_unspaced(piece[0])):
            yield slice(start, place)
            start = None
        if start is None and is_letters:
            start = place
    if start is not None:
        yield slice(start, len(token_ids))
