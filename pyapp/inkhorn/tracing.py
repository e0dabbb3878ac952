"""Record where the time goes, as Chrome trace events."""

import json
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Trace:
    events: list[dict[str, Any]] = field(default_factory=list)

    def save(self, path: str | Path) -> None:
        Path(path).write_text(json.dumps({"traceEvents": self.events}), encoding="utf-8")

    @contextmanager
    def record(self, name: str, category: str, details: dict[str, Any]) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            duration = time.perf_counter() - start
            self.events.append(
                {"name": name, "cat": category, "ph": "X", "pid": 1, "tid": 1}
                | {"ts": start * 1e6, "dur": duration * 1e6, "args": details}
            )


_active: ContextVar[Trace | None] = ContextVar("trace", default=None)
_NOT_TRACING = nullcontext()


@contextmanager
def trace() -> Iterator[Trace]:
    """Record all that Inkhorn does inside the block."""
    recording = Trace()
    token = _active.set(recording)
    try:
        yield recording
    finally:
        _active.reset(token)


def span(name: str, category: str, **details: Any) -> AbstractContextManager[None]:
    """Time a block if a trace is being recorded."""
    recording = _active.get()
    return _NOT_TRACING if recording is None else recording.record(name, category, details)
