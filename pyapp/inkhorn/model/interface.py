"""A model as decoding sees it: start from prompts, then step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from inkhorn.runtime.progress import OnProgress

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


class LanguageModel(Protocol):
    @property
    def traits(self) -> Traits: ...

    async def start(
        self,
        prompts: Sequence[Sequence[int]],
        *,
        window: int | None = None,
        hidden: bool = False,
        slot: CacheSlot | None = None,
        on_prefill: OnProgress | None = None,
    ) -> Cache:
        """A cache with one row per prompt, which has read all but the last token of the decoder's prefix.

        The prefix is the prompt, or for an encoder-decoder `[traits.decoder_start_id]`. So the first step
        is like any other. `slot` needs a single prompt.
        """

    def step(self, cache: Cache, tokens: Ints, *, last: int = 1, hidden: bool = False) -> Step:
        """Append `tokens` [rows, n] to the cache, and give the logits of the `last` positions.

        Several tokens in one step need a cache of one row.
        """

    def pick(self, cache: Cache, tokens: Ints, *, last: int = 1) -> Picks:
        """Like `step`, for plain greedy search: only the best token leaves the runtime."""

    async def breathe(self) -> None:
        """Let other tasks and a "stop" message in. Cheap enough to call after every step."""
