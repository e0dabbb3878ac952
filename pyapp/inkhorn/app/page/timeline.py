"""The trace of the last request, and its summary as one lane per kind of step."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from inkhorn.tracing import Event, Trace, span, trace

# A book takes hundreds of thousands of steps, and every request is traced.
MOST_EVENTS = 20_000
# The finest detail that is drawn, as a share of the request.
_GRAIN = 1 / 1000


@dataclass(frozen=True)
class Lane:
    name: str
    runs: int
    milliseconds: float
    bars: list[tuple[float, float]]  # start and width, as shares of the request


class _FirstEvents(list[Event]):
    def append(self, event: Event) -> None:
        if len(self) < MOST_EVENTS:
            super().append(event)


_title = ""
_trace = Trace()


@contextmanager
def recording(title: str) -> Iterator[None]:
    global _title, _trace
    with trace() as recorded:
        _title, _trace = title, recorded
        recorded.events = _FirstEvents()
        with span(title, "request", rest="other Python"):
            yield


def _lane(name: str, spans: Sequence[Event], start: float, length: float) -> Lane:
    bars: list[tuple[float, float]] = []
    for event in spans:
        left = (event["ts"] - start) / length
        right = left + max(event["dur"] / length, _GRAIN)
        if bars and left <= bars[-1][1]:
            bars[-1] = (bars[-1][0], max(right, bars[-1][1]))
        else:
            bars.append((left, right))
    milliseconds = sum(event["dur"] for event in spans) / 1000
    return Lane(name, len(spans), milliseconds, [(left, right - left) for left, right in bars])


def lay_out(events: Sequence[Event]) -> tuple[float, list[Lane]]:
    """The milliseconds that the events cover, and their lanes in the order of first use."""
    spans = sorted(events, key=lambda event: event["ts"])
    if not spans:
        return 0, []
    start = spans[0]["ts"]
    length = max(event["ts"] + event["dur"] - start for event in spans) or 1
    by_name: dict[str, list[Event]] = {}
    for event in spans:
        by_name.setdefault(event["name"], []).append(event)
    return length / 1000, [_lane(name, group, start, length) for name, group in by_name.items()]


async def last(emit: Callable[[object], object]) -> dict[str, object]:
    milliseconds, lanes = lay_out(_trace.leaves())
    if not _title:
        note = "Translate, summarise or ask something, and its steps appear here."
    elif not lanes:
        note = f"{_title}: the model had nothing new to do."
    elif len(_trace.events) == MOST_EVENTS:
        note = f"{_title}: its first {MOST_EVENTS:,} steps."
    else:
        note = f"{_title}: {milliseconds / 1000:.2f} s."
    return {"note": note, "milliseconds": milliseconds, "lanes": lanes}


async def download(emit: Callable[[object], object]) -> str:
    return json.dumps({"traceEvents": _trace.events})
