"""What both kinds of model share: reading prompts into a cache."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from inkhorn.model.interface import Cache, CacheSlot, Floats, Ints, Output, Outputs, Traits
from inkhorn.model.manifest import Manifest
from inkhorn.model.plan import StagePlan
from inkhorn.runtime.interface import Engine
from inkhorn.runtime.progress import OnProgress, Progress, notify

DEFAULT_WINDOW = 96


class GraphModel(ABC):
    """A `LanguageModel` on a stage plan. Each kind of graph brings its own cache."""

    def __init__(self, manifest: Manifest, plan: StagePlan, engine: Engine) -> None:
        self._plan = plan
        self._engine = engine
        self.traits = Traits(
            manifest.vocab_size, manifest.decoder_start_id, manifest.max_prompt_tokens, manifest.max_positions
        )
        entries = [entry for entry in plan.variant.caches if entry.kind == "self"]
        if entries and all(entry.shape for entry in entries):
            size = sum(4 * prod(filter(None, e.shape[1:])) // (e.shape[e.time_axis] or 1) for e in entries)
            self.traits = replace(self.traits, cache_bytes_per_token=size)

    @abstractmethod
    async def _encode(self, prompts: Sequence[Sequence[int]]) -> Cache: ...

    @abstractmethod
    def _empty_cache(self, room: int) -> Cache: ...

    def _window(self, wanted: int) -> int:
        return wanted

    async def start(
        self,
        prompts: Sequence[Sequence[int]],
        *,
        window: int | None = None,
        hidden: bool = False,
        slot: CacheSlot | None = None,
        on_prefill: OnProgress | None = None,
    ) -> Cache:
        await self._plan.profile_if_asked()
        if self.traits.decoder_start_id is not None:
            cache = await self._encode(prompts)
            cache.prefix_hidden = [np.zeros((0, 0), np.float32) for _ in prompts]
            total = sum(map(len, prompts))
            await notify(on_prefill, Progress(total, total))
            return cache

        # Prompts go in one by one, so that none is padded.
        caches = [self._resume(prompt[:-1], slot, reuse=not hidden) for prompt in prompts]
        unread = [prompt[len(cache.tokens()[0]) : -1] for prompt, cache in zip(prompts, caches, strict=True)]
        done, total, window = 0, sum(map(len, unread)), self._window(window or DEFAULT_WINDOW)
        await notify(on_prefill, Progress(done, total))
        for cache, tokens in zip(caches, unread, strict=True):
            states: list[Floats] = []
            for at in range(0, len(tokens), window):
                ids = np.array([tokens[at : at + window]], np.int64)
                states += cache.run(ids, ("hidden",) if hidden else (), last=0).values()
                done += ids.size
                await notify(on_prefill, Progress(done, total))
                await self.yield_to_loop()
            cache.prefix_hidden = [np.hstack(states)[0] if states else np.zeros((0, 0), np.float32)]
        while len(caches) > 1:  # in pairs, so that no row is copied more than a few times
            for left, right in zip(caches[::2], caches[1::2], strict=False):
                left.join(right)
            caches = caches[::2]
        return caches[0]

    def step(self, cache: Cache, tokens: Ints, outputs: tuple[Output, ...], *, last: int = 1) -> Outputs:
        return {name: array[:, -last:] for name, array in cache.run(tokens, outputs, last).items()}

    async def yield_to_loop(self) -> None:
        await self._engine.yield_to_loop()

    def _resume(self, prefix: Sequence[int], slot: CacheSlot | None, *, reuse: bool) -> Cache:
        """A cache of one row that holds as much of `prefix` as the slot has read already."""
        cache = slot.cache if slot and reuse else None
        if cache is not None and cache.can_resume(self._plan):
            shared = [common_length(tokens, prefix) for tokens in cache.tokens()]
            cache.select([shared.index(max(shared))])
            cache.cut(len(cache.tokens()[0]) - max(shared))
            cache.reserve(len(prefix))
        else:
            cache = self._empty_cache(room=len(prefix))
        if slot:
            slot.cache, slot.reused_tokens = cache, len(cache.tokens()[0])
        return cache


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """The indices of rows of like length, the longest first. With its padding, a batch has about `tokens`."""
    waiting = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    while waiting:
        count = max(1, tokens // lengths[waiting[0]])
        yield waiting[:count]
        del waiting[:count]


def common_length(one: Sequence[int], other: Sequence[int]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
