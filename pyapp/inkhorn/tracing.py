"""Record where the time goes, as Chrome trace events."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from time import perf_counter
from typing import Any
from weakref import WeakKeyDictionary

Event = dict[str, Any]
TRACE_START = b'{"traceEvents"'  # tells a saved trace from any other file


class Trace:
    """`events` are complete events ("ph": "X"), timed in microseconds from the start of the trace."""

    def __init__(self, *, operators: bool = False) -> None:
        self.events: list[Event] = []
        self.operators = operators
        self.recording = True
        self.on_end = ExitStack()
        self.innermost: dict[int, _Span | None] = {}  # the open span, by lane
        self._start = perf_counter()
        self._lanes: WeakKeyDictionary[asyncio.Task[Any], int] = WeakKeyDictionary()
        self._last_lane = 0

    def to_json(self) -> bytes:
        """What Perfetto and chrome://tracing open."""
        return json.dumps({"traceEvents": self.events}).encode()

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(self.to_json())

    def leaves(self) -> list[Event]:
        """The events that have none inside them, lane by lane and in the order of time."""
        # Of two with the same times, the outer one was recorded last.
        ordered = self.events[::-1]
        ordered.sort(key=lambda event: (event["tid"], event["ts"], -event["dur"]))
        return [
            event
            for event, after in zip(ordered, [*ordered[1:], None], strict=False)
            if after is None or after["tid"] != event["tid"] or after["ts"] >= event["ts"] + event["dur"]
        ]

    def now(self) -> int:
        return int((perf_counter() - self._start) * 1e6)

    def lane(self) -> int:
        """One for each asyncio task, since the spans of a lane must nest."""
        try:
            task = asyncio.current_task()
        except RuntimeError:  # no event loop
            task = None
        if task is None:
            return 0
        if task not in self._lanes:
            self._lanes[task] = self._last_lane = self._last_lane + 1
        return self._lanes[task]

    def add(self, name: str, category: str, start: int, end: int, lane: int, **details: str) -> None:
        self.events.append(
            {
                "name": name,
                "cat": category,
                "ph": "X",
                "pid": 1,
                "tid": lane,
                "ts": start,
                "dur": end - start,
                "args": details,
            }
        )


class _Span:
    __slots__ = ("_category", "_lane", "_name", "_outer", "_rest", "_resumed", "_start", "_trace")

    def __init__(self, recording: Trace, name: str, category: str, rest: str | None) -> None:
        self._trace, self._name, self._category, self._rest = recording, name, category, rest

    def __enter__(self) -> None:
        recording = self._trace
        self._lane = recording.lane()
        self._start = self._resumed = recording.now()
        self._outer = recording.innermost.get(self._lane)
        recording.innermost[self._lane] = self
        if self._outer:
            self._outer._pause(self._start)

    def __exit__(self, *error: object) -> None:
        recording, end = self._trace, self._trace.now()
        if not recording.recording:
            return
        self._pause(end)
        recording.add(self._name, self._category, self._start, end, self._lane)
        recording.innermost[self._lane] = self._outer
        if self._outer:
            self._outer._resumed = end

    def _pause(self, now: int) -> None:
        if self._rest and now > self._resumed:
            self._trace.add(self._rest, "python", self._resumed, now, self._lane)


_active: ContextVar[Trace | None] = ContextVar("trace", default=None)
_NOT_TRACING = nullcontext()


@contextmanager
def trace(*, operators: bool = False) -> Iterator[Trace]:
    """Record all that Inkhorn does inside the block, and in the tasks that it starts.

    With `operators`, ONNX Runtime's time for each operator is added when the block ends.
    """
    recording = Trace(operators=operators)
    token = _active.set(recording)
    try:
        with recording.on_end:
            yield recording
    finally:
        recording.recording = False
        _active.reset(token)


def current_trace() -> Trace | None:
    recording = _active.get()
    # A task that outlives the block still has the trace in its context.
    return recording if recording is not None and recording.recording else None


def span(name: str, category: str, rest: str | None = None) -> AbstractContextManager[None]:
    """Time a block if a trace is being recorded. Its stretches outside inner spans are recorded as `rest`."""
    recording = _active.get()
    if recording is None or not recording.recording:
        return _NOT_TRACING
    return _Span(recording, name, category, rest)
