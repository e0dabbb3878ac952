"""Asking the model about the next position, and with a draft about those after it."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from inkhorn.decoding.drafts import Drafter
from inkhorn.decoding.job import Job
from inkhorn.decoding.scores import log_sum_exp
from inkhorn.decoding.search import Prediction, Search
from inkhorn.errors import ModelError
from inkhorn.model.interface import Cache, Floats, Ints, LanguageModel

Picked = list[tuple[int, float]]  # each row's best token and its log-probability


class Lookahead:
    """Answers for one position at a time. The answers to a draft are used for as long as it holds."""

    def __init__(self, model: LanguageModel, job: Job) -> None:
        settings = job.settings
        self._model = model
        self._hidden = settings.strategy == "contrastive search"
        self._may_draft = (
            settings.strategy == "greedy search" and "drafts" in settings.shortcuts and job.traits.can_draft
        )
        self._drafter: Drafter | None = None
        self._drafted = 0
        self._ahead: deque[tuple[int, Prediction | Picked]] = deque()  # a drafted token, and what follows it

    def answer(
        self, cache: Cache, searches: Sequence[Search], tokens: list[int], *, pick: bool
    ) -> Prediction | Picked:
        """Have each row read its token. With `pick` the best tokens will do; else all logits."""
        if self._ahead and self._ahead[0][0] == tokens[0]:
            return self._ahead.popleft()[1]
        self.drop_draft(cache)
        draft = self._guess(searches[0]) if self._may_draft and len(tokens) == 1 else []
        read = np.array([*tokens, *draft], np.int64).reshape(len(tokens), -1)
        answers = self._pick(cache, read) if pick else self._predict(cache, read)
        self._drafted = len(draft)
        self._ahead.extend(zip(draft, answers[1:], strict=True))
        return answers[0]

    def drop_draft(self, cache: Cache) -> None:
        """Take the drafted tokens that were not used out of the cache again."""
        if self._drafter and self._drafted:
            self._drafter.learn(self._drafted - len(self._ahead))
        if self._ahead:
            cache.cut(len(self._ahead))
        self._drafted = 0
        self._ahead.clear()

    def _guess(self, search: Search) -> list[int]:
        if self._drafter is None or self._drafter.request is not search.request:
            self._drafter = Drafter(search.request, search.settings.eos_token_id)
        return self._drafter.guess(search.running[0].tokens)

    def _pick(self, cache: Cache, read: Ints) -> Sequence[Picked]:
        picks = self._model.pick(cache, read, last=read.shape[1])
        _check(picks.logprobs)
        positions = zip(picks.token_ids.T.tolist(), picks.logprobs.T.tolist(), strict=True)
        return [list(zip(tokens, logprobs, strict=True)) for tokens, logprobs in positions]

    def _predict(self, cache: Cache, read: Ints) -> Sequence[Prediction]:
        step = self._model.step(cache, read, last=read.shape[1], hidden=self._hidden)
        norms = log_sum_exp(step.logits) if step.log_norms is None else step.log_norms
        _check(norms)
        return [
            Prediction(step.logits[:, at], norms[:, at], None if step.hidden is None else step.hidden[:, at])
            for at in range(read.shape[1])
        ]


def _check(numbers: Floats) -> None:
    if not np.isfinite(numbers).all():
        raise ModelError("The model's logits are not numbers. Its weights are damaged, or overflow.")
