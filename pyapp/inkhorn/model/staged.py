"""The narrow model that decoding sees, on top of a stage plan."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from inkhorn.model.in_place import InPlaceCache, common_length
from inkhorn.model.manifest import Manifest
from inkhorn.model.plan import StagePlan
from inkhorn.model.sources import Sources
from inkhorn.model.steps import Cache, CacheSlot, Ints, Picks, Step, Traits
from inkhorn.runtime.interface import Engine
from inkhorn.runtime.progress import OnProgress, Progress, notify

DEFAULT_WINDOW = 96


class StagedModel:
    def __init__(self, manifest: Manifest, plan: StagePlan, engine: Engine) -> None:
        self._plan = plan
        self._engine = engine
        self.traits = Traits(
            manifest.vocab_size, manifest.decoder_start_id, manifest.max_prompt_tokens, manifest.max_positions
        )

    async def start(
        self,
        prompts: Sequence[Sequence[int]],
        *,
        window: int | None = None,
        hidden: bool = False,
        slot: CacheSlot | None = None,
        on_prefill: OnProgress | None = None,
    ) -> Cache:
        if self.traits.decoder_start_id is not None:
            sources = await Sources.encode(self._plan, self._engine, prompts)
            cache = InPlaceCache(self._plan, self._engine, len(prompts), sources, room=0)
            cache.prefix_hidden = [np.zeros((0, 0), np.float32) for _ in prompts]
            total = sum(map(len, prompts))
            await notify(on_prefill, Progress(total, total))
            return cache

        # Prompts go in one by one, so that none is padded.
        caches = [self._resume(prompt[:-1], slot, reuse=not hidden) for prompt in prompts]
        unread = [prompt[len(cache.tokens()[0]) : -1] for prompt, cache in zip(prompts, caches, strict=True)]
        done, total, window = 0, sum(map(len, unread)), window or DEFAULT_WINDOW
        await notify(on_prefill, Progress(done, total))
        for cache, tokens in zip(caches, unread, strict=True):
            states = []
            for at in range(0, len(tokens), window):
                ids = np.array([tokens[at : at + window]], np.int64)
                states += cache.run(ids, 0, ("hidden",) if hidden else ())
                done += ids.size
                await notify(on_prefill, Progress(done, total))
                await self.breathe()
            cache.prefix_hidden = [np.hstack(states)[0] if states else np.zeros((0, 0), np.float32)]
        while len(caches) > 1:  # in pairs, so that no row is copied more than a few times
            for left, right in zip(caches[::2], caches[1::2], strict=False):
                left.join(right)
            caches = caches[::2]
        return caches[0]

    def step(self, cache: Cache, tokens: Ints, *, last: int = 1, hidden: bool = False) -> Step:
        read = ("logits", "log_norms", *(["hidden"] if hidden else []))
        logits, log_norms, *states = cast(InPlaceCache, cache).run(tokens, last, read)
        return Step(logits, log_norms, states[0][:, -last:] if hidden else None)

    def pick(self, cache: Cache, tokens: Ints, *, last: int = 1, screen: bool = True) -> Picks:
        return Picks(*cast(InPlaceCache, cache).run(tokens, last, ("best_ids", "best_logprobs")))

    async def breathe(self) -> None:
        await self._engine.breathe()

    def _resume(self, prefix: Sequence[int], slot: CacheSlot | None, *, reuse: bool) -> InPlaceCache:
        """A cache of one row that holds as much of `prefix` as the slot has read already."""
        cache = slot.cache if slot and reuse else None
        if isinstance(cache, InPlaceCache) and cache.runs_on(self._plan):
            shared = [common_length(tokens, prefix) for tokens in cache.tokens()]
            cache.select([shared.index(max(shared))])
            cache.cut(len(cache.tokens()[0]) - max(shared))
            cache.reserve(len(prefix))
        else:
            cache = InPlaceCache(self._plan, self._engine, 1, None, room=len(prefix))
        if slot:
            slot.cache, slot.reused_tokens = cache, len(cache.tokens()[0])
        return cache
