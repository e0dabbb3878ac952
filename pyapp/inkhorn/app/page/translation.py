"""The Translate tab. The page numbers its inputs, and can ask about the latest one."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from inkhorn.app.page.files import offering_encodings
from inkhorn.app.page.journal import caches
from inkhorn.app.page.request import Emit, Request, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.app.page.tokens import describe_tokens
from inkhorn.errors import InkhornError
from inkhorn.tasks.translation.cache import Outcome
from inkhorn.tasks.translation.incremental import Alternative, IncrementalTranslator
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
    bitext: Bitext
    name: str
    language: str
    options: dict[str, Any]
    alternatives: dict[int, list[Alternative]] = field(default_factory=dict)


_shown: _Shown | None = None


def _translator_for(request: Request) -> IncrementalTranslator:
    return request.kept("translator", lambda model: IncrementalTranslator(model, caches[request.source]))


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
        "kept": segment.state == "kept",
        "warning": segment.warning,
    }


class _Feed:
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
            self._request.emit({"type": "update", "segments": list(map(_describe, self._changed.values()))})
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
                "segments": list(map(_describe, segments)),
                "tail": self._bitext.tail,
                "omissions": [each._asdict() for each in self._bitext.omissions],
            }
        )
        self._request.pace.start_at(1 - self._left / self._total if segments else 0)


def _place_choices(bitext: Bitext, choices: Sequence[dict[str, Any]]) -> None:
    """The page gives each one's offset in the source as JavaScript counts, in units of UTF-16."""

    def units(text: str) -> int:
        return len(text.encode("utf-16-le", "surrogatepass")) // 2

    wanted, offset = {(each["offset"], each["source"]): each["record"] for each in choices}, 0
    for segment in bitext.segments if choices else ():
        offset += units(segment.before)
        if record := wanted.get((offset, segment.source)):
            sentence, outcome = json.loads(record)
            # Another model may need other stand-ins, which the chosen text would lack.
            segment.choice = Outcome(**outcome) if sentence == segment.masked.text else None
        offset += units(segment.source)


async def translate(
    emit: Emit,
    model: str,
    job: int,
    to: str,
    settings: dict[str, str],
    text: str = "",
    name: str = "",
    data: bytes | None = None,
    encoding: str | None = None,
    choices: Sequence[dict[str, Any]] = (),
) -> dict[str, object]:
    global _shown
    options = options_for("translate", settings)
    async with open_request(emit, model, "Translation") as request:
        translator = _translator_for(request)
        with offering_encodings():
            bitext = await (
                translator.prepare(text)
                if data is None
                else translator.prepare_file(data, name, encoding=encoding)
            )
        _place_choices(bitext, choices)
        _shown = _Shown(job, translator, bitext, name, to, options)
        feed = _Feed(request, bitext)
        warnings: list[SegmentWarning] = []
        await translator.run(bitext, to=to, on_update=feed.update, on_warning=warnings.append, **options)
        feed.flush()
        marked = {segment.warning for segment in bitext.segments}
        for warning in warnings:
            if warning.reason not in marked:
                request.warn(warning)
    return {"notes": request.notes}


def _is_chosen(alternative: Alternative, segment: Segment) -> bool:
    return segment.outcome is not None and alternative.outcome.text == segment.outcome.text


def _doubted(alternative: Alternative) -> Alternative:
    outcome = alternative.outcome
    return replace(alternative, outcome=outcome._replace(warning=outcome.warning or _STILL_DOUBTFUL))


async def _find_alternatives(
    translator: IncrementalTranslator, shown: _Shown, index: int
) -> list[Alternative]:
    """The best by beam search, the one that is shown, and the model's own, which undoes a choice."""
    segment = shown.bitext.segments[index]
    found = await translator.alternatives(
        shown.bitext, index, count=_ALTERNATIVES, bad_words=shown.options.get("bad_words")
    )
    if segment.warning:
        # Whoever chooses may not read the language, so a choice must not take the mark away.
        found = [_doubted(each) for each in found]
    route, sentence = translator.catalog.route(shown.language, shown.options), segment.masked.text
    for outcome in (segment.choice and translator.cache.recall(route.setting, sentence), segment.outcome):
        if outcome and all(each.outcome.text != outcome.text for each in found):
            ids = list(outcome.token_ids)
            logprobs = await translator.model.score(route.direct.prompt(sentence), ids) if ids else []
            text = (
                segment.text
                if outcome is segment.outcome
                else shown.bitext.restore(segment, outcome.text or sentence)
            )
            found.insert(0, Alternative(text, None, ids, logprobs, outcome))
    return found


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
                "chosen": _is_chosen(each, shown.bitext.segments[index]),
            }
            for each in shown.alternatives[index]
        ]


async def choose(emit: Emit, job: int, index: int, place: int) -> dict[str, object]:
    """The page keeps the record, and gives it back with each later input that has this place."""
    shown = _latest(job)
    alternative = shown.alternatives[index][place]
    segment = shown.translator.choose(shown.bitext, index, alternative)
    record = json.dumps([segment.masked.text, alternative.outcome._asdict()])
    return {"segment": _describe(segment), "record": record}


async def download(emit: Emit, job: int) -> dict[str, object]:
    """The file so far. Its name says so if a part of it is not translated yet."""
    shown = _latest(job)
    path = PurePath(shown.name)
    state = "" if all(segment.is_finished for segment in shown.bitext.segments) else ".unfinished"
    return {"name": f"{path.stem}.{shown.language}{state}{path.suffix}", "data": shown.bitext.data()}
