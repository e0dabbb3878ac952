"""Greedy search: always the best token."""

import numpy as np

from inkhorn.decoding.search import Prediction, SingleChoiceSearch, dead_end
from inkhorn.model.interface import Floats


class GreedySearch(SingleChoiceSearch):
    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        token = int(scores[0].argmax())
        if (masked := self.masked_unless_allowed(0, token, scores)) is not None:
            scores, token = masked[None], int(masked.argmax())
        if scores[0, token] == -np.inf:
            dead_end()
        return self.go_on_with(self.extend(self.running[0], token, prediction.logprob(0, token)))
