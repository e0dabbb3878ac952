"""Forced words in a text of several sentences: each goes where the model minds it least."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from inkhorn.tasks.translation_direction import Direction, outcome_of, with_warning
from inkhorn.tasks.translation_job import Job, Segment

_CANDIDATES = 4


class _Constraint(NamedTuple):
    option: str
    value: Any  # one entry of that option
    choices: Sequence[str]

    def is_in(self, segment: Segment) -> bool:
        text = (segment.outcome and segment.outcome.text) or ""
        return any(re.search(rf"(?<!\w){re.escape(choice)}(?!\w)", text) for choice in self.choices)


async def force_words(job: Job, direction: Direction) -> tuple[list[Segment], list[str]]:
    """Translate some segments again. Gives those, and the words that found no place."""
    constraints = _constraints(direction)
    changed, unplaced = [], []
    for constraint in constraints:
        if any(constraint.is_in(segment) for segment in job.segments):
            continue
        trials = []
        for segment in await _likeliest(job, direction, constraint):
            options: dict[str, Any] = {"num_beams": direction.forcing_beams}
            for each in constraints:
                if each is constraint or each.is_in(segment):
                    options.setdefault(each.option, []).append(each.value)
            [result] = await direction.generate([segment.masked.text], **options)
            direction.new_tokens += len(result.token_ids)
            outcome = with_warning(
                direction.signs(segment.masked.text, result.text, [result]), outcome_of(result.text, [result])
            )
            if result.constraints_met and outcome.text is not None and segment.outcome:
                loss = segment.outcome.confidence * len(segment.token_ids)
                trials.append((loss - outcome.confidence * len(outcome.token_ids), segment, outcome))
        if trials:
            _, segment, outcome = min(trials, key=lambda trial: trial[0])
            job.finish(segment, outcome)
            changed.append(segment)
        else:
            unplaced.append(" or ".join(map(repr, constraint.choices)))
    return changed, unplaced


def _constraints(direction: Direction) -> list[_Constraint]:
    decode = direction.model.tokenizer.decode
    words = [_Constraint("force_words", each, each) for each in direction.forced.get("force_words", ())]
    return words + [
        _Constraint("force_words_ids", either, [decode(ids).strip() for ids in either])
        for either in direction.forced.get("force_words_ids", ())
    ]


async def _likeliest(job: Job, direction: Direction, constraint: _Constraint) -> list[Segment]:
    """A model is readier to start with a word where the source has its meaning. That is cheap to ask."""
    segments = list({each.masked.text: each for each in reversed(job.segments)}.values())
    if len(segments) <= _CANDIDATES:
        return segments
    model, scores = direction.model, {}
    word = model.tokenizer.encode_target(constraint.choices[0])
    for segment in segments:
        scores[segment] = sum(await model.score(direction.prompt(segment.masked.text), word))
    return sorted(segments, key=lambda segment: -scores[segment])[:_CANDIDATES]
