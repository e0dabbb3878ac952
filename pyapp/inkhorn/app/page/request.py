"""What all of the page's requests share: a loaded model, a trace, and reports on the way."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from inkhorn.api import Model
from inkhorn.app.page import timeline
from inkhorn.app.page.labels import naming_fields
from inkhorn.app.page.pace import Pace
from inkhorn.app.pool import using_all
from inkhorn.decoding.results import Chunk, Result
from inkhorn.runtime import host
from inkhorn.runtime.progress import OnProgress, Progress
from inkhorn.tasks.warning import SegmentWarning

Emit = Callable[[object], object]
Kept = TypeVar("Kept")

# What handlers keep for the model in use, such as a chat's cache. It goes before another model is loaded.
_kept: dict[tuple[str, str], tuple[Model, Any]] = {}


@dataclass
class Request:
    source: str
    models: list[Model]  # only a translation may have two
    emit: Emit
    pace: Pace
    notes: list[str] = field(default_factory=list)  # for the status line

    @property
    def model(self) -> Model:
        return self.models[0]

    def kept(self, name: str, make: Callable[[Model], Kept]) -> Kept:
        """The same object for every request to this model."""
        key = self.source, name
        if key not in _kept or _kept[key][0] is not self.model:
            _kept[key] = self.model, make(self.model)
        return cast(Kept, _kept[key][1])

    def stream(self, chunk: Chunk) -> None:
        self.pace.count(len(chunk.token_ids))
        self.emit({"type": "text", "text": chunk.text})

    def warn(self, warning: SegmentWarning) -> None:
        if (note := as_note(warning)) not in self.notes:
            self.notes.append(note)

    def note_ending(self, result: Result) -> None:
        if result.finish_reason == "length":
            self.notes.append(f"The answer reached its length limit, {len(result.token_ids):,} tokens.")
        if not result.constraints_met:
            self.notes.append("Not every required word could be used.")


def as_note(warning: SegmentWarning) -> str:
    return warning.reason[:1].upper() + warning.reason[1:].removesuffix(".") + "."


def using_alone(
    models: Sequence[str], on_progress: OnProgress | None = None
) -> AbstractAsyncContextManager[list[Model]]:
    """The models, with nothing left of what handlers kept for others."""
    for key in [key for key in _kept if key[0] not in models]:
        del _kept[key]
    return using_all(models, on_progress)


async def _device_of(models: Sequence[Model]) -> dict[str, object]:
    device = await host.engine.device() if models else {}
    if all(model.precision != "int8" for model in models):
        device.pop("kernel", None)
    return device


@asynccontextmanager
async def open_request(emit: Emit, model: str | Sequence[str], title: str) -> AsyncIterator[Request]:
    sources = [model] if isinstance(model, str) else model

    def report_loading(progress: Progress) -> None:
        emit({"type": "loading", "loaded": progress.loaded, "total": progress.total})

    with timeline.recording(title), naming_fields():
        async with using_alone(sources, report_loading) as loaded:
            request = Request(sources[0], loaded, emit, Pace(emit))
            request.pace.device = await _device_of(loaded)
            request.pace.start_at(0)
            yield request
            request.pace.finish()
