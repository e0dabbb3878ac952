"""Required words in a text of several sentences: each goes where the model minds it least, if anywhere.

Constrained beam search tends to finish the sentence and then append the word. So the word is first tried in
the place of each word of the translation that is there, and the model goes on from it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from inkhorn.decoding.results import Result
from inkhorn.documents.text.protection import Span
from inkhorn.model.interface import Floats, Ints
from inkhorn.tasks.translation.articles import fit_articles
from inkhorn.tasks.translation.cache import Outcome
from inkhorn.tasks.translation.leg import Leg, outcome_of, with_warning
from inkhorn.tasks.translation.route import after_pivot
from inkhorn.tasks.translation.segments import Bitext, Segment

_SENTENCES = 4  # the likeliest, in which places are looked for
_PLACES = 4  # the likeliest, from which the sentence is written to its end


class _Requirement(NamedTuple):
    option: str
    value: Any  # one entry of that option
    choices: dict[str, Sequence[int]]  # any one will do

    def spans(self, text: str) -> list[Span]:
        choices = "|".join(map(re.escape, self.choices))
        return [found.span() for found in re.finditer(rf"(?<!\w)(?:{choices})(?!\w)", text)]

    def is_in(self, segment: Segment) -> bool:
        return bool(self.spans(segment.translated_words if segment.state == "done" else ""))


class _Trial(NamedTuple):
    segment: Segment
    outcome: Outcome
    loss: float  # of log-probability, against the free translation


async def force_words(bitext: Bitext, leg: Leg) -> tuple[list[Segment], list[str]]:
    """Translate some segments again. Gives those, and the words that found no place."""
    requirements = list(_requirements(leg))
    changed, unplaced = [], []
    for wanted in requirements:
        if any(wanted.is_in(segment) for segment in bitext.segments):
            continue
        segments = await _likeliest_segments(bitext, leg, wanted)
        needs = {
            segment: [each for each in requirements if each is wanted or each.is_in(segment)]
            for segment in segments
        }
        for search in (_substitute, _search_with_beams):
            trials = [
                trial
                for trial in await search(leg, wanted, needs)
                if trial.loss <= leg.model.manifest.tasks.calibration.most_forcing_loss
                and all(each.spans(trial.outcome.text or "") for each in needs[trial.segment])
                and not bitext.lacks_terms(trial.segment, trial.outcome.text)
            ]
            if trials:
                best = min(trials, key=lambda trial: (trial.outcome.warning is not None, trial.loss))
                bitext.finish(best.segment, _marked(best.outcome, wanted))
                changed.append(best.segment)
                break
        else:
            unplaced.append(" or ".join(map(repr, wanted.choices)))
    return changed, unplaced


def _requirements(leg: Leg) -> Iterator[_Requirement]:
    tokenizer = leg.model.tokenizer
    for words in leg.forced.get("force_words", ()):
        yield _Requirement("force_words", words, {word: tokenizer.encode_target(word) for word in words})
    for phrases in leg.forced.get("force_words_ids", ()):
        yield _Requirement(
            "force_words_ids", phrases, {tokenizer.decode(ids).strip(): ids for ids in phrases}
        )


async def _likeliest_segments(bitext: Bitext, leg: Leg, wanted: _Requirement) -> list[Segment]:
    """A model is readier to start with a word where the source has its meaning. That is cheap to ask."""
    free = (
        each for each in reversed(bitext.segments) if not each.choice and each.outcome and each.outcome.text
    )
    segments = list({each.masked.text: each for each in free}.values())
    if len(segments) <= _SENTENCES:
        return segments
    word, scores = next(iter(wanted.choices.values())), {}
    for segment in segments:
        scores[segment] = sum(await leg.model.score(leg.prompt(segment.last_source), word))
    return sorted(segments, key=lambda segment: -scores[segment])[:_SENTENCES]


async def _substitute(
    leg: Leg, wanted: _Requirement, needs: dict[Segment, list[_Requirement]]
) -> list[_Trial]:
    model, places = leg.model, []
    for segment in needs:
        prompt, written = leg.prompt(segment.last_source), model.tokenizer.encode_target(_text(segment))
        words = [len(model.tokenizer.decode(written[:end]).split()) for end in range(len(written) + 1)]
        for start in (place for place in range(len(written)) if words[place + 1] > words[place]):
            for word in wanted.choices.values():
                opening = [*written[:start], *word]
                places.append(
                    (sum((await model.score(prompt, opening))[start:]), segment, opening, len(word))
                )
    trials = []
    for score, segment, opening, length in sorted(places, key=lambda place: -place[0])[:_PLACES]:
        processors = [*(leg.options.get("processors") or ()), _BeginWith(opening)]
        [result] = await leg.generate([segment.last_source], processors=processors)
        # The model's doubt about a word that it was given says nothing about the rest.
        count = len(result.token_ids)
        mean = (result.confidence * count - score) / max(1, count - length)
        given = len(opening) - length
        own = (*result.confidences[:given], *[0.0] * length, *result.confidences[len(opening) :])
        rest = replace(result, confidence=mean, confidences=own)
        trials.append(await _trial(leg, wanted, segment, rest))
    return trials


async def _search_with_beams(
    leg: Leg, wanted: _Requirement, needs: dict[Segment, list[_Requirement]]
) -> list[_Trial]:
    trials = []
    for segment, requirements in needs.items():
        options: dict[str, Any] = {"num_beams": leg.forcing_beams}
        for each in requirements:
            options.setdefault(each.option, []).append(each.value)
        [result] = await leg.generate([segment.last_source], **options)
        trials.append(await _trial(leg, wanted, segment, result))
    return trials


async def _trial(leg: Leg, wanted: _Requirement, segment: Segment, result: Result) -> _Trial:
    leg.new_tokens += len(result.token_ids)
    prompt = leg.prompt(segment.last_source)
    text = await fit_articles(leg, prompt, result.text, wanted.spans(result.text))
    outcome = with_warning(leg.check(segment.last_source, text, [result]), outcome_of(text, [result]))
    outcome = after_pivot(segment.outcome.pivot if segment.outcome else None, outcome)
    if text != result.text:
        outcome = outcome._replace(token_ids=(), logprobs=None)
    before, after = [sum(await leg.model.score(prompt, each)) for each in (_text(segment), text)]
    return _Trial(segment, outcome, before - after)


def _text(segment: Segment) -> str:
    return (segment.outcome and segment.outcome.text) or ""


def _marked(outcome: Outcome, wanted: _Requirement) -> Outcome:
    """A model minds a word's opposite as little as its synonym, so a person should look."""
    reason = (
        f"It was changed to have the required word {' or '.join(f'“{each}”' for each in wanted.choices)}."
    )
    return outcome._replace(
        level="unsure" if outcome.level == "ok" else outcome.level, reasons=(*outcome.reasons, reason)
    )


class _BeginWith:
    """A logits processor that dictates the first tokens."""

    def __init__(self, tokens: Sequence[int]) -> None:
        self._tokens = tokens

    def __call__(self, token_ids: Ints, scores: Floats) -> Floats:
        written = token_ids.shape[1] - 1  # after the decoder's start token
        if written >= len(self._tokens):
            return scores
        dictated = np.full_like(scores, -np.inf)
        dictated[:, self._tokens[written]] = 0
        return dictated
