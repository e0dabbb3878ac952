"""The trace of the last request, and its summary as one lane per kind of step."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from inkhorn.tracing import trace

Event = dict[str, Any]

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
_events: list[Event] = []


@contextmanager
def recording(title: str) -> Iterator[None]:
    global _title, _events
    with trace() as recorded:
        _title = title
        _events = recorded.events = _FirstEvents()
        yield


def _lane(name: str, spans: Sequence[Event], start: float, length: float) -> Lane:
    bars: list[tuple[float, float]] = []
    for span in spans:
        left = (span["ts"] - start) / length
        right = left + max(span["dur"] / length, _GRAIN)
        if bars and left <= bars[-1][1]:
            bars[-1] = (bars[-1][0], max(right, bars[-1][1]))
        else:
            bars.append((left, right))
    milliseconds = sum(span["dur"] for span in spans) / 1000
    return Lane(name, len(spans), milliseconds, [(left, right - left) for left, right in bars])


def lay_out(events: Sequence[Event]) -> tuple[float, list[Lane]]:
    """The milliseconds that the events cover, and their lanes in the order of first use."""
    spans = sorted((event for event in events if event["ph"] == "X"), key=lambda event: event["ts"])
    if not spans:
        return 0, []
    start = spans[0]["ts"]
    length = max(span["ts"] + span["dur"] - start for span in spans) or 1
    by_name: dict[str, list[Event]] = {}
    for span in spans:
        by_name.setdefault(span["name"], []).append(span)
    return length / 1000, [_lane(name, group, start, length) for name, group in by_name.items()]


async def last(emit: Callable[[object], object]) -> dict[str, object]:
    milliseconds, lanes = lay_out(_events)
    if not _title:
        note = "Translate, summarise or ask something, and its steps appear here."
    elif not lanes:
        note = f"{_title}: the model had nothing new to do."
    elif len(_events) == MOST_EVENTS:
        note = f"{_title}: its first {MOST_EVENTS:,} steps. A step includes the steps inside it."
    else:
        note = f"{_title}. A step includes the steps inside it."
    return {"note": note, "milliseconds": milliseconds, "lanes": lanes}


async def download(emit: Callable[[object], object]) -> str:
    return json.dumps({"traceEvents": _events})
