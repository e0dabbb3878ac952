"""A conversion's self-test: a translation model translates a few sentences, and we see how it behaves.

`model/self_test.py` says what follows from the findings.
"""

import random
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from inkhorn.errors import ModelError
from inkhorn.languages.codes import base_code, spaces_its_words
from inkhorn.model.calibration import Calibration, Trial
from inkhorn.model.directions import Direction, directions_of, find_direction
from inkhorn.model.interface import Floats
from inkhorn.model.loading import OpenModel
from inkhorn.model.manifest import Manifest
from inkhorn.model.sureness import sureness

_MOST_TRIALS = 4
_MOST_DIVERGENCE = 0.15  # nats; docs/converting.md has the figures of sound conversions
_NAME = re.compile(r"\{([^}]+)\}")
# Typical on these sentences of t5-small, on which `Calibration`'s defaults were measured.
_USUAL_SURENESS, _USUAL_CONFIDENCE = -0.2, -0.16
# So few sentences tell only roughly, and a model that doubts them all may be right to.
_LEAST_SHIFT, _MOST_SHIFT = -0.3, 0.0
_LEAST_CONFIDENCE = -1.5  # below it on such plain sentences, a model doubts everything
_LEAST_DROP = 0.03  # in confidence, when their words are shuffled


class _Translation(NamedTuple):
    token_ids: list[int]
    logprobs: list[float]
    distributions: list[Floats]  # each [vocab]: log-probabilities, if they were asked for


@cache
def _sentences() -> dict[str, list[str]]:
    _, *parts = re.split(r"\n\[(\w+)\]\n", files(__package__).joinpath("sentences.txt").read_text("utf-8"))
    return {
        language: lines.strip().split("\n") for language, lines in zip(parts[::2], parts[1::2], strict=True)
    }


def _plain_sentences(language: str) -> list[str]:
    return [_NAME.sub(r"\1", sentence) for sentence in _sentences()[language]]


def _directions_to_try(manifest: Manifest) -> list[Direction]:
    """One for each target, with the token that its bare code gets. Rare languages are a last resort."""
    known, by_target = _sentences(), dict[str, Direction]()
    readable = [each for each in directions_of(manifest) if each.source in known]
    for each in [each for each in readable if base_code(each.target) in known] or readable:
        if (target := base_code(each.target)) not in by_target:
            by_target[target] = find_direction(manifest, each.source, target) or each
    return list(by_target.values())[:_MOST_TRIALS]


async def measure_divergence(full: OpenModel, small: OpenModel) -> float:
    """The mean KL of int8 from fp32, along fp32's translations. Refuses an int8 that is far off."""
    manifest = full.manifest
    direction = (_directions_to_try(manifest) or directions_of(manifest))[0]
    sentences = _plain_sentences(direction.source if direction.source in _sentences() else "en")
    expected = await _translate(full, direction, sentences, distributions=True)
    found = await _translate(small, direction, sentences, distributions=True, like=expected)
    divergence = fmean(
        float(np.exp(truth) @ (truth - guess))
        for one, other in zip(expected, found, strict=True)
        for truth, guess in zip(one.distributions, other.distributions, strict=True)
    )
    if not divergence <= _MOST_DIVERGENCE:
        raise ModelError(
            f"In int8, {manifest.name} is far from its own fp32: their mean KL divergence on a few sentences "
            f"is {divergence:.2f}, and at most {_MOST_DIVERGENCE} is expected. "
            'Use it in fp32: give --precision fp32 (precision="fp32").'
        )
    return round(max(divergence, 0.0), 4)


async def run_trials(model: OpenModel, *, has_thresholds: bool) -> tuple[Trial, ...]:
    """With `has_thresholds`, a larger measurement has set the model's thresholds already."""
    trials = []
    for direction in _directions_to_try(model.manifest):
        thresholds = () if has_thresholds else await _find_thresholds(model, direction)
        copies = await _copies_stand_ins(model, direction)
        languages = direction.source, base_code(direction.target)
        trials.append(Trial(*languages, copies, thresholds is not None, *(thresholds or ())))
    return tuple(trials)


async def _copies_stand_ins(model: OpenModel, direction: Direction) -> bool:
    """Whether they all come back, once each, in most sentences."""
    sentences = [_with_stand_ins(each) for each in _sentences()[direction.source] if _NAME.search(each)]
    texts = [model.tokenizer.decode(each.token_ids) for each in await _translate(model, direction, sentences)]
    asked, found = ([sorted(re.findall(r"X\d+", text)) for text in side] for side in (sentences, texts))
    return fmean(one == other for one, other in zip(asked, found, strict=True)) > 0.5


def _with_stand_ins(sentence: str) -> str:
    for number in range(1, sentence.count("{") + 1):
        sentence = _NAME.sub(f"X{number}", sentence, count=1)
    return sentence


async def _find_thresholds(model: OpenModel, direction: Direction) -> tuple[float, float] | None:
    """`unsure_below` and `least_confidence`, or None if the model's confidence tells nothing.

    Label smoothing takes about the same off every token's figure, so the usual thresholds are shifted.
    """
    sentences = _plain_sentences(direction.source)
    plain = await _translate(model, direction, sentences)
    confidence = median(fmean(each.logprobs) for each in plain)
    if not confidence >= _LEAST_CONFIDENCE:
        return None
    shuffled = await _translate(model, direction, [_shuffled(each, direction.source) for each in sentences])
    if confidence - median(fmean(each.logprobs) for each in shuffled) < _LEAST_DROP:
        return None
    score = median(sureness(each.token_ids, each.logprobs, model.tokenizer).score for each in plain)
    return (
        _shifted(Calibration.unsure_below, score - _USUAL_SURENESS),
        _shifted(Calibration.least_confidence, confidence - _USUAL_CONFIDENCE),
    )


def _shifted(threshold: float, shift: float) -> float:
    return round(threshold + min(max(shift, _LEAST_SHIFT), _MOST_SHIFT), 2)


def _shuffled(sentence: str, language: str) -> str:
    has_spaces = spaces_its_words(language)
    words = sentence[:-1].split() if has_spaces else re.findall("..?", sentence[:-1])
    random.Random(0).shuffle(words)
    return (" " * has_spaces).join(words) + sentence[-1]


async def _translate(
    model: OpenModel,
    direction: Direction,
    sentences: Sequence[str],
    *,
    distributions: bool = False,
    like: Sequence[_Translation] = (),
) -> list[_Translation]:
    """Greedily, or with the tokens of `like`. The loop in `decoding` gives no whole distributions."""
    manifest, decoder = model.manifest, model.language_model
    encoded = (model.tokenizer.encode(direction.prefix + each, plain=True) for each in sentences)
    prompts = [ids[-manifest.max_prompt_tokens :] for ids in encoded]
    limits = [min(2 * len(ids), manifest.max_positions - 1) for ids in prompts]
    ends = np.atleast_1d(manifest.generation.get("eos_token_id", []))
    # Marian's configs ban the padding token.
    banned = [ids[0] for ids in manifest.generation.get("bad_words_ids", ()) if ids == [manifest.pad_id]]
    found = [_Translation([], [], []) for _ in prompts]
    cache, running = await decoder.start(prompts), list(range(len(prompts)))
    while running:
        last = [found[index].token_ids[-1:] or [manifest.decoder_start_id or 0] for index in running]
        outputs = decoder.step(cache, np.array(last, np.int64), ("logits", "log_norms"))
        rows = []
        for row, index in enumerate(running):
            logprobs, so_far = outputs["logits"][row, 0] - outputs["log_norms"][row, 0], found[index]
            if distributions:
                so_far.distributions.append(logprobs.copy())
            logprobs[banned] = -np.inf
            token = like[index].token_ids[len(so_far.token_ids)] if like else int(logprobs.argmax())
            so_far.token_ids.append(token)
            so_far.logprobs.append(float(logprobs[token]))
            if token not in ends and len(so_far.token_ids) < limits[index]:
                rows.append(row)
        if 0 < len(rows) < len(running):
            cache.select(rows)
        running = [running[row] for row in rows]
    return found
