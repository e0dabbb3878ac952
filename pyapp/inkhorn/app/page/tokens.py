"""The token view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from inkhorn.decoding.text import Detokenizer
from inkhorn.runtime.interface import Tokenizer


@dataclass(frozen=True)
class Token:
    id: int
    text: str  # what it adds to the text: nothing for a special token or half a character
    probability: float


def describe_tokens(tokenizer: Tokenizer, ids: Sequence[int], logprobs: Sequence[float]) -> list[Token]:
    detokenizer = Detokenizer(tokenizer)
    return [
        Token(token, detokenizer.add([token]), math.exp(logprob))
        for token, logprob in zip(ids, logprobs, strict=True)
    ]
