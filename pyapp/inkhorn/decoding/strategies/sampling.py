"""Multinomial sampling, with temperature, top-k, top-p, min-p and typical-p as transformers applies them."""

from random import Random  # numpy.random takes long to import in Pyodide

import numpy as np

from inkhorn.decoding.options import Settings
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.scores import Indices, at_least_kth, log_sum_exp, softmax
from inkhorn.decoding.search import Hypothesis, Prediction, SearchContext, SingleChoiceSearch, dead_end
from inkhorn.model.interface import Floats


class Sampling(SingleChoiceSearch):
    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        super().__init__(context, prompt)
        self._sequences = [context.empty(prompt)] * self.settings.num_return_sequences
        self._rng = [seeded(self.settings.seed, place) for place in range(len(self._sequences))]
        self.running = list(self._sequences)

    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        places = [place for place, sequence in enumerate(self._sequences) if not sequence.finish_reason]
        for row, place in enumerate(places):
            log_norm = float(prediction.log_norms[row]) if self.scores_are_logits else None
            token = self._draw(self._rng[place], scores[row], log_norm)
            if (masked := self.masked_unless_allowed(row, token, scores)) is not None:
                token = self._draw(self._rng[place], masked)
            self._sequences[place] = self.extend(self.running[row], token, prediction.logprob(row, token))
        self.running = [sequence for sequence in self._sequences if not sequence.finish_reason]
        self.finished = [sequence for sequence in self._sequences if sequence.finish_reason]
        return [row for row, place in enumerate(places) if not self._sequences[place].finish_reason]

    def _draw(self, rng: Random, scores: Floats, log_norm: float | None = None) -> int:
        tokens, kept = narrow(scores, self.settings, log_norm=log_norm)
        if not len(tokens):
            dead_end()
        return int(tokens[draw(kept, rng)])

    def settled(self) -> Hypothesis:
        first = self._sequences[0]
        return first.start(len(first.tokens) - bool(first.finish_reason))


def seeded(seed: int | None, sequence: int = 0) -> Random:
    """Each sequence has its own, so that what else is in the batch cannot change it."""
    return Random(None if seed is None else f"{seed}/{sequence}")


def draw(scores: Floats, rng: Random) -> int:
    """A place, with the probability that the softmax of `scores` gives it."""
    sums = np.exp(scores - scores.max()).cumsum(dtype=np.float64)
    return int(sums.searchsorted(rng.random() * sums[-1], side="right"))


def narrow(
    scores: Floats, settings: Settings, least: int = 1, log_norm: float | None = None
) -> tuple[Indices, Floats]:  # [vocab]
    """The tokens that are left, in order of id, and their scores. No filter leaves fewer than `least`.

    `log_norm` is the scores' log-sum-exp. Where it is known, top-p is spared the whole vocabulary's `exp`.
    """
    top_p = settings.top_p
    if settings.top_k:
        tokens = at_least_kth(scores, max(settings.top_k, least))
        scores = scores[tokens]
    elif log_norm is not None and top_p != 1 and settings.temperature == 1:
        tokens = _top_p(scores, top_p, least, log_norm)
        scores, top_p = scores[tokens], 1
    elif settings.grammar:  # which may have left few
        tokens = (scores > -np.inf).nonzero()[0]
        scores = scores[tokens]
    else:
        tokens = np.arange(len(scores))
    if settings.temperature != 1:
        scores = scores / np.float32(settings.temperature)
    filters = ((_top_p, top_p, 1), (_min_p, settings.min_p, 0), (_typical_p, settings.typical_p, 1))
    for keep, value, neutral in filters:
        if value != neutral and len(scores) and scores.max() > -np.inf:
            places = keep(scores, value, least)
            tokens, scores = tokens[places], scores[places]
    possible = scores > -np.inf
    return (tokens, scores) if possible.all() else (tokens[possible], scores[possible])


def _top_p(scores: Floats, mass: float, least: int, log_norm: float | None = None) -> Indices:
    """Drop the least likely tokens for as long as their sum is at most 1 - mass, in float32."""
    norm, spare = float(log_sum_exp(scores)) if log_norm is None else log_norm, np.float32(1 - mass)
    # Tokens under a floor need no sorting if they can all go.
    for floor in (-9, -12, -15, -np.inf):
        places = (scores >= norm + floor).nonzero()[0]
        probabilities = np.exp(scores[places] - norm)
        tail = 1 - probabilities.sum(dtype=np.float64)
        if tail <= spare and len(places) >= least:
            break
    order = scores[places].argsort(kind="stable")
    sums = (tail + probabilities[order].cumsum(dtype=np.float64)).astype(np.float32)
    return np.sort(places[order[-max(int(np.count_nonzero(sums > spare)), least) :]])


def _min_p(scores: Floats, share: float, least: int) -> Indices:
    probabilities = softmax(scores)
    places = np.flatnonzero(probabilities >= np.float32(share) * probabilities.max())
    return places if len(places) >= least else at_least_kth(scores, least)


def _typical_p(scores: Floats, mass: float, least: int) -> Indices:
    """Keep the tokens whose surprise is closest to the entropy."""
    places = np.flatnonzero(scores > -np.inf)
    logprobs = scores[places] - log_sum_exp(scores[places])
    distances = np.abs((logprobs * np.exp(logprobs)).sum() - logprobs)
    order = np.argsort(distances)
    sums = np.cumsum(softmax(scores[places])[order], dtype=np.float64).astype(np.float32)
    last = min(int(np.count_nonzero(sums < np.float32(mass))), len(order) - 1)
    keep = distances <= distances[order[last]]
    keep[order[:least]] = True
    kept: Indices = places[keep]
    return kept
