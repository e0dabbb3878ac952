"""The narrow model that decoding sees: start from prompts, then step."""

from collections.abc import Sequence
from typing import Protocol

from inkhorn.model.steps import Cache, CacheSlot, Ints, Picks, Step, Traits
from inkhorn.runtime.progress import OnProgress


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
