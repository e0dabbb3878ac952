"""Keeping models loaded for as long as an object of the page lives."""

import asyncio
from collections.abc import Callable

from inkhorn.app.pool import using_all


async def hold(emit: Callable[[None], object], models: list[str]) -> None:
    """Tells once they are loaded, and ends only when it is cancelled."""
    async with using_all(models):
        emit(None)
        await asyncio.Event().wait()
