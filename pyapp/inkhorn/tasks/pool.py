"""Loaded models, kept for the next request while they fit a memory budget."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from inkhorn.api import Model
from inkhorn.runtime.progress import OnProgress, Progress, notify

Key = TypeVar("Key", bound=Hashable)

# In a browser it has room for a route of two legs. A phone ends a tab that takes much more.
MEMORY_BUDGET = 350 * 10**6 if sys.platform == "emscripten" else 10**9


@dataclass
class _Slot:
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)
    model: Model | None = None
    size: int = 0
    users: int = 0


class ModelPool(Generic[Key]):
    """Idle models give way, the longest unused first, but only to a request that needs their room.

    So the models of one request stay for the next like it, even if they alone exceed the budget.
    """

    def __init__(self, load: Callable[[Key, OnProgress], Awaitable[Model]], budget: float) -> None:
        self._load = load
        self._budget = budget  # in bytes of the models' files
        self._slots: dict[Key, _Slot] = {}

    @asynccontextmanager
    async def using(
        self, keys: Sequence[Key], on_progress: OnProgress | None = None
    ) -> AsyncIterator[list[Model]]:
        """The models, which stay open at least as long as the block."""
        slots = []
        for key in keys:
            slots.append(self._slots.pop(key, _Slot()))
            self._slots[key] = slots[-1]
            slots[-1].users += 1
        try:
            models = [await self._fill(*each, on_progress) for each in zip(keys, slots, strict=True)]
            await self._make_room()
            yield models
        finally:
            for key, slot in zip(keys, slots, strict=True):
                slot.users -= 1
                if not slot.users and slot.model is None:
                    self._slots.pop(key, None)

    async def close(self) -> None:
        """Calls that are under way fail at their next step."""
        for slot in list(self._slots.values()):
            async with slot.loading:
                if slot.model:
                    await slot.model.close()
        self._slots.clear()

    async def _fill(self, key: Key, slot: _Slot, on_progress: OnProgress | None) -> Model:
        async def report(progress: Progress) -> None:
            await notify(on_progress, progress)
            if progress.fraction == 1:  # not sooner: a model that cannot be had must not cost one that works
                slot.size = progress.total
                await self._make_room()

        async with slot.loading:
            if slot.model is None:
                slot.model = await self._load(key, report)
                slot.size = slot.model.size
        return slot.model

    async def _make_room(self) -> None:
        for key, slot in list(self._slots.items()):
            is_full = sum(each.size for each in self._slots.values()) > self._budget
            if is_full and not slot.users and slot.model and self._slots.get(key) is slot:
                del self._slots[key]
                await slot.model.close()
