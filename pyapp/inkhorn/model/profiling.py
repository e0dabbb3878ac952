"""ONNX Runtime's time for each operator. Only a session that is opened for it keeps them."""

import json
from bisect import bisect_right
from typing import Any

from inkhorn.runtime.interface import Session
from inkhorn.tracing import Trace


class ProfiledSession:
    """Stands in for a stage's session until the trace ends."""

    def __init__(self, session: Session, trace: Trace) -> None:
        self._session = session
        self._trace = trace
        self._runs: list[tuple[int, int, int]] = []  # start, end and lane

    def run(self, *arguments: Any) -> dict[str, Any]:
        start = self._trace.now()
        try:
            return self._session.run(*arguments)
        finally:
            self._runs.append((start, self._trace.now(), self._trace.lane()))

    def finish(self) -> None:
        """The profile has a clock of its own, so each of its runs is set in the middle of ours."""
        try:
            events = json.loads(self._session.end_profile())
        finally:
            self._session.close()
        runs = [event for event in events if event["name"] == "model_run"][: len(self._runs)]
        starts = [run["ts"] for run in runs]
        for event in events:
            number = bisect_right(starts, event["ts"]) - 1
            if event["cat"] == "Node" and number >= 0:
                start, end, lane = self._runs[number]
                at = start + max(0, end - start - runs[number]["dur"]) // 2 + event["ts"] - starts[number]
                node = event["name"].removesuffix("_kernel_time")
                until = min(end, at + event["dur"])
                self._trace.add(event["args"]["op_name"], "operator", min(at, end), until, lane, node=node)
