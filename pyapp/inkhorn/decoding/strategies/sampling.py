"""Multinomial sampling."""

from random import Random  # numpy.random takes long to import in Pyodide

import numpy as np

from inkhorn.decoding.filters import narrow
from inkhorn.decoding.job import Job, Request
from inkhorn.decoding.search import Hypothesis, Prediction, Search, dead_end
from inkhorn.model.interface import Floats


class Sampling(Search):
    def __init__(self, job: Job, request: Request) -> None:
        super().__init__(job, request)
        self._sequences = [Hypothesis()] * self.settings.num_return_sequences
        self._dice = [dice(self.settings.seed, place) for place in range(len(self._sequences))]
        self.running = list(self._sequences)

    def score(self, prediction: Prediction) -> Floats:
        return prediction.logits if self.scores_are_logits else super().score(prediction)

    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        places = [place for place, sequence in enumerate(self._sequences) if not sequence.finish_reason]
        for row, place in enumerate(places):
            log_norm = float(prediction.log_norms[row]) if self.scores_are_logits else None
            tokens, kept = narrow(scores[row], self.settings, log_norm=log_norm)
            if not len(tokens):
                dead_end()
            token = int(tokens[draw(kept, self._dice[place])])
            self._sequences[place] = self.extend(self.running[row], token, prediction.logprob(row, token))
        self.running = [sequence for sequence in self._sequences if not sequence.finish_reason]
        self.finished = [sequence for sequence in self._sequences if sequence.finish_reason]
        return [row for row, place in enumerate(places) if not self._sequences[place].finish_reason]

    def settled(self) -> Hypothesis:
        first = self._sequences[0]
        return first.start(len(first.tokens) - bool(first.finish_reason))


def dice(seed: int | None, sequence: int = 0) -> Random:
    """Each sequence has its own, so that what else is in the batch cannot change it."""
    return Random(None if seed is None else f"{seed}/{sequence}")


def draw(scores: Floats, dice: Random) -> int:
    """A place, with the probability that the softmax of `scores` gives it."""
    sums = np.exp(scores - scores.max()).cumsum(dtype=np.float64)
    return int(sums.searchsorted(dice.random() * sums[-1], side="right"))
