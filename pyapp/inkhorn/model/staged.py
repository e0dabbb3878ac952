"""The narrow model that decoding sees, on top of a stage plan."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from inkhorn.model.exports.grouped import GroupedCache
from inkhorn.model.exports.groups import GroupRunner
from inkhorn.model.interface import Cache, CacheSlot, Ints, Picks, Step, Traits
from inkhorn.model.manifest import Manifest
from inkhorn.model.plan import StagePlan
from inkhorn.model.static.in_place import InPlaceCache, common_length
from inkhorn.model.static.sources import Sources
from inkhorn.runtime.interface import Engine
from inkhorn.runtime.progress import OnProgress, Progress, notify

DEFAULT_WINDOW = 96

_AnyCache = InPlaceCache | GroupedCache


class StagedModel:
    def __init__(self, manifest: Manifest, plan: StagePlan, engine: Engine) -> None:
        self._plan = plan
        self._engine = engine
        self.traits = Traits(
            manifest.vocab_size, manifest.decoder_start_id, manifest.max_prompt_tokens, manifest.max_positions
        )
        self._runner: GroupRunner | None = None  # for other tools' graphs
        if plan.variant.cache_style != "in_place":
            self._runner = GroupRunner(plan, engine, manifest.pad_id)
            self.traits = self._runner.narrowed(self.traits)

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
        done, total, window = 0, sum(map(len, unread)), window or DEFAULT_WINDOW
        if self._runner:
            window = self._runner.window(window, self.traits.max_positions)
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
                left.join(cast(Any, right))  # they are of one kind
            caches = caches[::2]
        return caches[0]

    def step(self, cache: Cache, tokens: Ints, *, last: int = 1, hidden: bool = False) -> Step:
        if isinstance(cache, GroupedCache):
            return cache.step(tokens, last, hidden)
        read = ("logits", "log_norms", *(["hidden"] if hidden else []))
        logits, log_norms, *states = cast(InPlaceCache, cache).run(tokens, last, read)
        return Step(logits, log_norms, states[0][:, -last:] if hidden else None)

    def pick(self, cache: Cache, tokens: Ints, *, last: int = 1) -> Picks:
        if isinstance(cache, GroupedCache):
            return cache.pick(tokens, last)
        return Picks(*cast(InPlaceCache, cache).run(tokens, last, ("best_ids", "best_logprobs")))

    async def breathe(self) -> None:
        await self._engine.breathe()

    async def _encode(self, prompts: Sequence[Sequence[int]]) -> _AnyCache:
        if self._runner:
            return await GroupedCache.encode(self._runner, self._engine, prompts)
        sources = await Sources.encode(self._plan, self._engine, prompts)
        return InPlaceCache(self._plan, self._engine, len(prompts), sources, room=0)

    def _resume(self, prefix: Sequence[int], slot: CacheSlot | None, *, reuse: bool) -> _AnyCache:
        """A cache of one row that holds as much of `prefix` as the slot has read already."""
        cache = slot.cache if slot and reuse and (not self._runner or self._runner.reads_on) else None
        if isinstance(cache, _AnyCache) and cache.runs_on(self._plan):
            shared = [common_length(tokens, prefix) for tokens in cache.tokens()]
            cache.select([shared.index(max(shared))])
            cache.cut(len(cache.tokens()[0]) - max(shared))
            cache.reserve(len(prefix))
        elif self._runner:
            cache = GroupedCache(self._runner)
        else:
            cache = InPlaceCache(self._plan, self._engine, 1, None, room=len(prefix))
        if slot:
            slot.cache, slot.reused_tokens = cache, len(cache.tokens()[0])
        return cache
