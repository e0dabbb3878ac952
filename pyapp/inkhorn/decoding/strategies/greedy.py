"""Greedy search: always the best token."""

import numpy as np

from inkhorn.decoding.search import Prediction, Search, dead_end
from inkhorn.model.interface import Floats


class GreedySearch(Search):
    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        token = int(scores[0].argmax())
        if scores[0, token] == -np.inf:
            dead_end()
        return self.go_on_with(self.extend(self.running[0], token, prediction.logprob(0, token)))
