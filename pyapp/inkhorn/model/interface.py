"""A model as decoding sees it: start from prompts, then step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from inkhorn.runtime.progress import OnProgress

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

Output = Literal[
    "logits",  # [rows, last, vocab]; the caller may change it
    "log_norms",  # [rows, last]: the log-sum-exp of the logits
    "best_ids",  # [rows, last]: for greedy search, in which the logits need not leave the runtime
    "best_logprobs",  # [rows, last]
    "hidden",  # [rows, last, width]; needs `has_hidden_states`
    "attention",  # [rows, last, heads, source]: of the heads that align words; needs `has_attention`
]
Outputs = dict[Output, NDArray[Any]]


@dataclass(frozen=True)
class Traits:
    vocab_size: int  # the width of the logits
    decoder_start_id: int | None  # None for a decoder-only model
    max_prompt_tokens: int
    max_positions: int  # the decoder's prefix and the new tokens together
    has_hidden_states: bool = True
    has_attention: bool = False
    can_join: bool = True  # rows at different positions can share a cache
    can_draft: bool = True  # several tokens in one step are cheap, and the cache can be cut back
    cache_bytes_per_token: int = 50_000  # in one row; a small model's, where the graphs do not tell


class Cache(Protocol):
    """The state of a batch of sequences. It changes in place."""

    prefix_hidden: list[Floats]  # after `start(hidden=True)`: each prompt's final states, [tokens, width]

    def tokens(self) -> list[list[int]]:
        """What each row has read."""

    def run(self, tokens: Ints, outputs: tuple[Output, ...], last: int) -> Outputs:
        """`LanguageModel.step`, but "hidden" and "attention" have every new position, and `last` may be 0."""

    def can_resume(self, plan: object) -> bool:
        """Whether a new request to the model with this plan can go on from here."""

    def reserve(self, positions: int) -> None:
        """Make room for rows of this length, where that saves copying later."""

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

    def step(self, cache: Cache, tokens: Ints, outputs: tuple[Output, ...], *, last: int = 1) -> Outputs:
        """Append `tokens` [rows, n] to the cache, and give `outputs` for the `last` positions.

        Several tokens in one step need a cache of one row, or one of our own that has read nothing yet.
        """

    async def yield_to_loop(self) -> None:
        """Let other tasks and a "stop" message in. Cheap enough to call after every step."""
