"""A translation on its way to the page."""

import time

from inkhorn.app.page.journal import caches
from inkhorn.app.page.request import Request
from inkhorn.tasks.translation.segments import Bitext, Segment
from inkhorn.tasks.warning import SegmentWarning

_SECONDS_BETWEEN_DRAWS = 0.03
# Drawing takes its time from the same cores as the model.
_SECONDS_BETWEEN_DRAWS_OF_MANY = 0.2
_MANY_SENTENCES = 20


def describe_segment(segment: Segment) -> dict[str, object]:
    warning = segment.warning
    return {
        "index": segment.index,
        "place": segment.place,
        "before": segment.before,
        "source": segment.source,
        "text": segment.text,
        "finished": segment.is_finished,
        "level": segment.level if segment.is_finished else "kept",
        "reasons": segment.reasons,
        "corrected": segment.is_finished and segment.correction is not None,
        "warning": warning and str(SegmentWarning(segment.line, warning, segment.place)),
    }


class Feed:
    """Sends the page all segments, and then those that change, no more often than it can draw them."""

    def __init__(self, request: Request, bitext: Bitext) -> None:
        self._request = request
        self._bitext = bitext
        self._changed: dict[int, Segment] = {}
        self._sent = 0.0
        self._laid_out = False
        self._unfinished: set[int] = set()
        # Characters tell the time left better than sentences do, since a batch holds those of one length.
        self._total = sum(len(segment.source) for segment in bitext.segments) or 1
        self._left = self._left_at_start = 0

    def update(self, segments: list[Segment]) -> None:
        if not self._laid_out:
            self._lay_out()
            return
        left = self._left
        for segment in segments:
            self._changed[segment.index] = segment
            if segment.is_finished and segment.index in self._unfinished:
                self._unfinished.remove(segment.index)
                self._left -= len(segment.source)
        many = len(self._unfinished) >= _MANY_SENTENCES
        pause = _SECONDS_BETWEEN_DRAWS_OF_MANY if many else _SECONDS_BETWEEN_DRAWS
        # The bar never shows progress of which the page has nothing to keep.
        is_first = self._left_at_start == left > self._left
        if is_first or time.monotonic() - self._sent >= pause:
            self.flush()
        self._request.pace.tokens = self._bitext.new_tokens
        self._request.pace.reach(1 - self._left / self._total)

    def flush(self) -> None:
        if not self._laid_out:
            self._lay_out()
        elif self._changed:
            self._request.emit(
                {"type": "update", "segments": list(map(describe_segment, self._changed.values()))}
            )
            self._changed.clear()
            self._sent = time.monotonic()
        if lines := caches[self._request.source].take_lines(self._request.source):
            self._request.emit({"type": "journal", "lines": lines})
        self._request.pace.tokens = self._bitext.new_tokens

    def _lay_out(self) -> None:
        segments = self._bitext.segments
        self._laid_out = True
        self._unfinished = {segment.index for segment in segments if not segment.is_finished}
        self._left = self._left_at_start = sum(len(segments[index].source) for index in self._unfinished)
        self._request.emit(
            {
                "type": "layout",
                "segments": list(map(describe_segment, segments)),
                "tail": self._bitext.tail,
                "omissions": [
                    str(SegmentWarning(line, f"Kept untranslated: {reason}", self._bitext.place(line)))
                    for line, reason in self._bitext.omissions
                ],
            }
        )
        self._request.pace.start_at(1 - self._left / self._total if segments else 0)
