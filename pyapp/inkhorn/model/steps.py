"""What passes between decoding and a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Traits:
    vocab_size: int  # the width of the logits
    decoder_start_id: int | None  # None for a decoder-only model
    max_prompt_tokens: int
    max_positions: int  # the decoder's prefix and the new tokens together
    has_hidden_states: bool = True
    can_join: bool = True  # rows at different positions can share a cache
    can_draft: bool = True  # several tokens in one step are cheap, and the cache can be cut back


class Cache(Protocol):
    """The state of a batch of sequences. It changes in place."""

    @property
    def prefix_hidden(self) -> Sequence[Floats]:
        """After `start(hidden=True)`: each prompt's final hidden states so far, [tokens, width]."""

    def select(self, rows: Sequence[int]) -> None:
        """Keep these rows, at least one, in this order. A row may come several times.

        It is cheapest when each prompt's rows stand together and every prompt has equally many.
        """

    def join(self, other: Self) -> None:
        """Append the rows of `other`, which is used up. Needs `can_join`."""

    def cut(self, count: int) -> None:
        """Forget the last `count` tokens of every row. Needs `can_draft`."""


@dataclass
class CacheSlot:
    """Keeps a request's cache, so that the next `start` reads only what follows the unchanged prefix."""

    cache: Cache | None = None
    reused_tokens: int = 0  # by the latest request


@dataclass(frozen=True)
class Step:
    logits: Floats  # [rows, last, vocab]; the caller may change it
    log_norms: Floats | None = None  # [rows, last]: log-sum-exp of the logits, where the graph gives it
    hidden: Floats | None = None  # [rows, last, width]


@dataclass(frozen=True)
class Picks:
    token_ids: Ints  # [rows, last]
    logprobs: Floats  # [rows, last]
