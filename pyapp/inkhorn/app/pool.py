"""The loaded models, shared by all handlers."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from inkhorn.api import Model, load
from inkhorn.model.manifest import Precision
from inkhorn.runtime.progress import OnProgress
from inkhorn.tasks.pool import MEMORY_BUDGET, ModelPool

Key = tuple[str, Precision | None]

_pool: ModelPool[Key] = ModelPool(lambda key, on_progress: load(*key, on_progress), MEMORY_BUDGET)


@asynccontextmanager
async def using(
    source: str, precision: Precision | None = None, on_progress: OnProgress | None = None
) -> AsyncIterator[Model]:
    """The model, which stays open at least as long as the block."""
    async with _pool.using([(source, precision)], on_progress) as [model]:
        yield model


def using_all(
    sources: Sequence[str], on_progress: OnProgress | None = None
) -> AbstractAsyncContextManager[list[Model]]:
    """Several at once, such as a route's, so that none gives way to another of them."""
    return _pool.using([(source, None) for source in sources], on_progress)
