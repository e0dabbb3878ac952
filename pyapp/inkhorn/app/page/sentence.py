"""One sentence of the shown translation: its alternatives, its correction, and how its words align."""

import json
from dataclasses import replace

from inkhorn.app.page.feed import describe_segment
from inkhorn.app.page.phrasebooks import check_correction, sources_of
from inkhorn.app.page.request import Emit, open_request, using_alone
from inkhorn.app.page.shown import Shown, latest, utf16_length
from inkhorn.app.page.tokens import describe_tokens
from inkhorn.tasks.translation.alignment import place_marks, word_pairs
from inkhorn.tasks.translation.incremental import Alternative, IncrementalTranslator
from inkhorn.tasks.translation.segments import Segment

_ALTERNATIVES = 4
_STILL_DOUBTFUL = "The model had trouble with this sentence, so its translation may be made up."


def _is_chosen(alternative: Alternative, segment: Segment) -> bool:
    return segment.outcome is not None and alternative.outcome.text == segment.outcome.text


def _doubted(alternative: Alternative) -> Alternative:
    outcome = alternative.outcome
    if outcome.warning:
        return alternative
    return replace(alternative, outcome=outcome._replace(level="doubtful", reasons=(_STILL_DOUBTFUL,)))


async def _find_alternatives(
    translator: IncrementalTranslator, shown: Shown, index: int
) -> list[Alternative]:
    """The best by beam search, the one that is shown, and the model's own, which undoes a choice."""
    segment = shown.bitext.segments[index]
    found = await translator.alternatives(
        shown.bitext, index, count=_ALTERNATIVES, bad_words=shown.options.get("bad_words")
    )
    if segment.warning:
        # Whoever chooses may not read the language, so a choice must not take the mark away.
        found = [_doubted(each) for each in found]
    route, sentence = translator.route(shown.language, shown.options), segment.masked.text
    for outcome in (segment.choice and translator.cache.recall(route.setting, sentence), segment.outcome):
        if outcome and all(each.outcome.text != outcome.text for each in found):
            ids = list(outcome.token_ids)
            prompt = route.last.prompt(outcome.pivot.text if outcome.pivot else sentence)
            logprobs = await route.last.model.score(prompt, ids) if ids else []
            text = (
                segment.text
                if outcome is segment.outcome
                else shown.bitext.restore(segment, outcome.text or sentence)
            )
            found.insert(0, Alternative(text, None, ids, logprobs, outcome))
    return found


async def alternatives(emit: Emit, models: list[str], job: int, index: int) -> list[dict[str, object]]:
    shown = latest(job)
    async with open_request(emit, models, "Alternatives") as request:
        if index not in shown.alternatives:
            translator = shown.translator_on(request.models)
            shown.alternatives[index] = await _find_alternatives(translator, shown, index)
        tokenizer = request.models[-1].tokenizer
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
    shown = latest(job)
    alternative = shown.alternatives[index][place]
    async with using_alone(shown.models) as models:
        segment = shown.translator_on(models).choose(shown.bitext, index, alternative)
        await place_marks(shown.bitext)
    record = json.dumps([segment.masked.text, alternative.outcome._asdict()])
    return {"segment": describe_segment(segment), "record": record}


async def correct(emit: Emit, job: int, index: int, text: str, kept: str) -> dict[str, object]:
    """The segments that change, and the change to the corrections that the page has `kept`."""
    shown = latest(job)
    source, text = check_correction(shown.bitext.segments[index].source_words, text)
    # An alternative that was chosen for the same sentence elsewhere belongs to its place.
    chosen = {each: each.choice for each in shown.bitext.segments if each.choice and each.index != index}
    async with using_alone(shown.models) as models:
        translator = shown.translator_on(models)
        changed = await translator.correct(shown.bitext, index, text)
        for segment in filter(chosen.__contains__, changed):
            segment.correction = None
            translator.choose(shown.bitext, segment.index, Alternative("", None, (), None, chosen[segment]))
        await place_marks(shown.bitext)
    return {
        "segments": list(map(describe_segment, changed)),
        "change": {"add": [(source, text)], "remove": sources_of(kept, [source])},
    }


async def uncorrect(emit: Emit, job: int, index: int, kept: str) -> dict[str, object]:
    """The change to the corrections that gives this sentence back to the model."""
    sentence = latest(job).bitext.segments[index].sentence
    return {"remove": sources_of(kept, [sentence.prose(), sentence.markup()])}


async def align(emit: Emit, job: int, index: int) -> list[dict[str, list[int]]]:
    """The words that render each other. This is no request, so the timeline keeps the last one."""
    shown = latest(job)
    segment = shown.bitext.segments[index]
    source, text = segment.source, segment.text
    async with using_alone(shown.models) as models:
        shown.translator_on(models)
        pairs = await word_pairs(shown.bitext, segment)
    return [
        {
            "source": [utf16_length(source[:offset]) for offset in here],
            "text": [utf16_length(text[:offset]) for offset in there],
        }
        for here, there in pairs
    ]
