"""What `engine.load` and `engine.stream` of inkhorn.js run."""

from collections.abc import Callable
from typing import Any

from inkhorn.app.pool import using
from inkhorn.decoding.options import read_options
from inkhorn.model.manifest import Precision
from inkhorn.runtime.progress import Progress

Emit = Callable[[object], None]


async def load(emit: Emit, source: str, precision: Precision | None = None) -> None:
    async with using(source, precision, emit) as model:
        # A model that was open already has reported nothing.
        size = sum(file.size or 0 for file in model.manifest.files_of(model.precision))
        emit(Progress(size, size))


async def stream(
    emit: Emit,
    source: str,
    prompt: str | list[int],
    options: dict[str, Any],
    precision: Precision | None = None,
) -> None:
    read_options(options)  # before a download
    async with using(source, precision) as model:
        await model.generate(prompt, on_token=emit, **options)
