"""The Translate tab. The page numbers its inputs, and can ask about the latest one."""

import time
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from inkhorn.app.page.request import Emit, Request, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.app.page.tokens import describe_tokens
from inkhorn.errors import InkhornError
from inkhorn.tasks.translation.cache import SentenceCache
from inkhorn.tasks.translation.incremental import Alternative, IncrementalTranslator
from inkhorn.tasks.translation.leg import Leg
from inkhorn.tasks.translation.segments import Bitext, Segment
from inkhorn.tasks.warning import SegmentWarning

_SECONDS_BETWEEN_DRAWS = 0.03
# Drawing takes its time from the same cores as the model.
_SECONDS_BETWEEN_DRAWS_OF_MANY = 0.2
_MANY_SENTENCES = 20
_ALTERNATIVES = 4
_STILL_DOUBTFUL = "The model had trouble with this sentence, so its translation may be made up."


@dataclass
class _Shown:
    number: int
    translator: IncrementalTranslator
    job: Bitext
    name: str
    language: str
    options: dict[str, Any]
    alternatives: dict[int, list[Alternative]] = field(default_factory=dict)


_shown: _Shown | None = None
# They outlive a released model, so that a stopped file goes on from there after a chat.
_caches: dict[str, SentenceCache] = {}


def _translator_for(request: Request) -> IncrementalTranslator:
    cache = _caches.setdefault(request.source, SentenceCache())
    return request.kept("translator", lambda model: IncrementalTranslator(model, cache))


def _latest(number: int) -> _Shown:
    if _shown is None or _shown.number != number:
        raise InkhornError("The engine no longer has this translation. Translate the text again.")
    return _shown


def _describe(segment: Segment) -> dict[str, object]:
    return {
        "index": segment.index,
        "line": segment.line,
        "before": segment.before,
        "source": segment.source,
        "text": segment.text,
        "finished": segment.is_finished,
        "warning": segment.warning,
    }


class _Feed:
    """Sends the page all segments, and then those that change, no more often than it can draw them."""

    def __init__(self, request: Request, job: Bitext) -> None:
        self._request = request
        self._job = job
        self._changed: dict[int, Segment] = {}
        self._sent = 0.0
        self._laid_out = False
        self._unfinished: set[int] = set()
        # Characters tell the time left better than sentences do, since a batch holds those of one length.
        self._total = sum(len(segment.source) for segment in job.segments) or 1
        self._left = 0

    def update(self, segments: list[Segment]) -> None:
        if not self._laid_out:
            self._lay_out()
            return
        for segment in segments:
            self._changed[segment.index] = segment
            if segment.is_finished and segment.index in self._unfinished:
                self._unfinished.remove(segment.index)
                self._left -= len(segment.source)
        self._request.pace.tokens = self._job.new_tokens
        self._request.pace.reach(1 - self._left / self._total)
        many = len(self._unfinished) >= _MANY_SENTENCES
        if time.monotonic() - self._sent >= (
            _SECONDS_BETWEEN_DRAWS_OF_MANY if many else _SECONDS_BETWEEN_DRAWS
        ):
            self.flush()

    def flush(self) -> None:
        if not self._laid_out:
            self._lay_out()
        elif self._changed:
            self._request.emit({"type": "update", "segments": list(map(_describe, self._changed.values()))})
            self._changed.clear()
            self._sent = time.monotonic()
        self._request.pace.tokens = self._job.new_tokens

    def _lay_out(self) -> None:
        segments = self._job.segments
        self._laid_out = True
        self._unfinished = {segment.index for segment in segments if not segment.is_finished}
        self._left = sum(len(segments[index].source) for index in self._unfinished)
        self._request.emit(
            {"type": "layout", "segments": list(map(_describe, segments)), "tail": self._job.tail}
        )
        self._request.pace.start_at(1 - self._left / self._total if segments else 0)


async def translate(
    emit: Emit,
    model: str,
    job: int,
    to: str,
    settings: dict[str, str],
    text: str = "",
    name: str = "",
    data: bytes | None = None,
) -> dict[str, object]:
    global _shown
    options = options_for("translate", settings)
    async with open_request(emit, model, "Translation") as request:
        translator = _translator_for(request)
        work = await (translator.prepare(text) if data is None else translator.prepare_file(data, name))
        _shown = _Shown(job, translator, work, name, to, options)
        feed = _Feed(request, work)
        warnings: list[SegmentWarning] = []
        await translator.run(work, to=to, on_update=feed.update, on_warning=warnings.append, **options)
        feed.flush()
        marked = {segment.warning for segment in work.segments}
        for warning in warnings:
            if warning.reason not in marked:
                request.warn(warning)
    return {"notes": request.notes}


def _is_chosen(alternative: Alternative, segment: Segment) -> bool:
    return segment.outcome is not None and alternative.outcome.text == segment.outcome.text


def _doubted(alternative: Alternative) -> Alternative:
    outcome = alternative.outcome
    return replace(alternative, outcome=replace(outcome, warning=outcome.warning or _STILL_DOUBTFUL))


async def _find_alternatives(
    translator: IncrementalTranslator, shown: _Shown, index: int
) -> list[Alternative]:
    """The best by beam search, and among them the one that is shown, so that a choice can be undone."""
    segment = shown.job.segments[index]
    found = await translator.alternatives(
        shown.job, index, count=_ALTERNATIVES, bad_words=shown.options.get("bad_words")
    )
    if segment.warning:
        # Whoever chooses may not read the language, so a choice must not take the mark away.
        found = [_doubted(each) for each in found]
    if segment.outcome is None or any(_is_chosen(each, segment) for each in found):
        return found
    prompt = Leg(translator.model, shown.language, {}).prompt(segment.masked.text)
    ids = list(segment.token_ids)
    logprobs = await translator.model.score(prompt, ids) if ids else []
    return [Alternative(segment.text, None, ids, logprobs, segment.outcome), *found]


async def alternatives(emit: Emit, model: str, job: int, index: int) -> list[dict[str, object]]:
    shown = _latest(job)
    async with open_request(emit, model, "Alternatives") as request:
        if index not in shown.alternatives:
            translator = _translator_for(request)
            shown.alternatives[index] = await _find_alternatives(translator, shown, index)
        tokenizer = request.model.tokenizer
        return [
            {
                "text": each.text,
                "tokens": describe_tokens(tokenizer, each.token_ids, each.logprobs or []),
                "chosen": _is_chosen(each, shown.job.segments[index]),
            }
            for each in shown.alternatives[index]
        ]


async def choose(emit: Emit, job: int, index: int, place: int) -> dict[str, object]:
    shown = _latest(job)
    return _describe(shown.translator.choose(shown.job, index, shown.alternatives[index][place]))


async def download(emit: Emit, job: int) -> dict[str, object]:
    """The file so far. Its name says so if a part of it is not translated yet."""
    shown = _latest(job)
    path = PurePath(shown.name)
    state = "" if all(segment.is_finished for segment in shown.job.segments) else ".unfinished"
    return {"name": f"{path.stem}.{shown.language}{state}{path.suffix}", "data": shown.job.data()}
