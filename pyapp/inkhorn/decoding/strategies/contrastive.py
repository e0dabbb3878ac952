"""Contrastive search (Su et al., 2022): a likely token whose hidden state is unlike all those before it."""

import numpy as np

from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.scores import best, softmax
from inkhorn.decoding.search import Prediction, Search, SearchContext, dead_end
from inkhorn.model.interface import Cache, Floats


class ContrastiveSearch(Search):
    """Its rows are the `top_k` candidates. The step that tries them also gives the winner's logits."""

    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        super().__init__(context, prompt)
        self._history = np.zeros((0, 0), np.float32)  # hidden states of length 1, with room to grow
        self._length = 0
        self._candidates: list[int] = []
        self._logprobs: list[float] = []
        self._probabilities = np.zeros(0, np.float32)
        self._winner = 0

    def begin(self, cache: Cache, row: int) -> None:
        if len(self.prompt.prefix) > 1:
            self._remember(_normalized(cache.prefix_hidden[row]))

    def next_tokens(self) -> list[int]:
        return self._candidates or super().next_tokens()

    def filter_logits(self, prediction: Prediction) -> Floats:
        assert prediction.hidden is not None
        states = _normalized(prediction.hidden)
        if self._candidates:
            alpha = self.settings.penalty_alpha
            likeness = (self._history[: self._length] @ states.T).max(axis=0)
            self._winner = winner = int(((1 - alpha) * self._probabilities - alpha * likeness).argmax())
            self.go_on_with(self.extend(self.running[0], self._candidates[winner], self._logprobs[winner]))
        rows = slice(self._winner, self._winner + len(self.running))
        self._remember(states[rows])
        return self.filtered(self.running, prediction.logits[rows].copy())

    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        if not self.running:
            return []
        tokens = best(scores[0], self.settings.top_k)
        if not len(tokens):
            dead_end()
        self._probabilities = softmax(scores[0])[tokens]
        self._candidates = tokens.tolist()
        self._logprobs = [prediction.logprob(self._winner, token) for token in self._candidates]
        return [self._winner] * len(tokens)

    def _remember(self, states: Floats) -> None:  # [tokens, width]
        end = self._length + len(states)
        if end > len(self._history):
            self._history = np.resize(self._history, (2 * end, states.shape[1]))
        self._history[self._length : end] = states
        self._length = end


def _normalized(states: Floats) -> Floats:
    unit: Floats = states / np.sqrt((states * states).sum(axis=-1, keepdims=True))
    return unit
