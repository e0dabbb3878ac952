"""The loaded models, shared by all handlers. Memory is short, so one that is idle gives way to another."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from inkhorn.api import Model, load
from inkhorn.model.manifest import Precision
from inkhorn.runtime.progress import OnProgress, Progress, notify

Key = tuple[str, Precision | None]


@dataclass
class _Slot:
    loading: asyncio.Lock
    model: Model | None = None
    users: int = 0


_slots: dict[Key, _Slot] = {}
_latest: Key | None = None


@asynccontextmanager
async def using(
    source: str, precision: Precision | None = None, on_progress: OnProgress | None = None
) -> AsyncIterator[Model]:
    """The model, which stays open at least as long as the block."""
    global _latest
    _latest = key = (source, precision)
    slot = _slots.setdefault(key, _Slot(asyncio.Lock()))

    async def report(progress: Progress) -> None:
        await notify(on_progress, progress)
        if progress.fraction == 1:
            # Not sooner: a model that cannot be had should not cost the one that works.
            await _close_idle()

    slot.users += 1
    try:
        async with slot.loading:
            if slot.model is None:
                slot.model = await load(source, precision, report)
        yield slot.model
    finally:
        slot.users -= 1
        if slot.model is not None:
            await _close_idle()
        elif not slot.users:
            _slots.pop(key, None)


async def _close_idle() -> None:
    """Close every model that nobody uses, but the one that was asked for last."""
    for key, slot in list(_slots.items()):
        if not slot.users and key != _latest and _slots.get(key) is slot:
            del _slots[key]
            if slot.model:
                await slot.model.close()
