"""The searches that are running, and the cache that they share."""

from collections.abc import Sequence

import numpy as np

from inkhorn.decoding.job import Job
from inkhorn.decoding.lookahead import Lookahead, Picked
from inkhorn.decoding.processors import run_processors
from inkhorn.decoding.search import Prediction, Search
from inkhorn.model.interface import Cache, Floats, LanguageModel
from inkhorn.tracing import span


class Batch:
    """Every search has equally many rows, which is cheapest for the cache. Spare ones copy its last."""

    def __init__(self, model: LanguageModel, job: Job) -> None:
        settings = job.settings
        self.searches: list[Search] = []
        self._job = job
        self._lookahead = Lookahead(model, job)
        self._cache: Cache | None = None
        self._width = 1
        # Picking keeps the logits in the runtime. A pick that breaks a rule is taken back.
        self._may_pick = (
            settings.strategy == "greedy search"
            and not (settings.processors or settings.logprobs or settings.repetition_penalty != 1)
            and (job.traits.can_draft or not job.rules.active)
        )
        self._steps_without_picking = 0

    def add(self, searches: Sequence[Search], cache: Cache) -> None:
        """`cache` has one row for each search."""
        width = max(len(searches[0].next_tokens()), self._width if self.searches else 1)
        _arrange(cache, 1, [[0]] * len(searches), width)
        if self._cache is None:
            self._cache = cache
        else:
            self._lookahead.drop_draft(self._cache)
            _arrange(self._cache, self._width, [list(range(self._width))] * len(self.searches), width)
            self._cache.join(cache)
        self._width = width
        self.searches += searches

    def advance(self) -> list[Search]:
        """Move every search on by one step, and give them all. Those that are done leave the batch."""
        assert self._cache is not None
        searches, parents = self.searches, None
        own_tokens = [search.next_tokens() for search in searches]
        tokens = [token for own in own_tokens for token in _padded(own, self._width)]
        while parents is None:
            pick = self._may_pick and self._steps_without_picking <= 0
            answer = self._lookahead.answer(self._cache, searches, tokens, pick=pick)
            with span("choose", "decoding"):
                if isinstance(answer, Prediction):
                    self._steps_without_picking -= 1
                    parents = self._choose(answer, [len(own) for own in own_tokens])
                else:
                    parents = self._take(answer, self._cache)
        self._keep(parents, self._cache)
        return searches

    def _take(self, picked: Picked, cache: Cache) -> list[list[int]] | None:
        pairs = list(zip(self.searches, picked, strict=True))
        allow = self._job.rules.allow
        if all(allow(search.request, search.running[0].tokens, token) for search, (token, _) in pairs):
            return [search.go_on_with(search.extend(search.running[0], *pick)) for search, pick in pairs]
        self._lookahead.drop_draft(cache)
        cache.cut(1)
        self._steps_without_picking = len(pairs)  # the more rows, the sooner the next one breaks a rule
        return None

    def _choose(self, whole: Prediction, row_counts: Sequence[int]) -> list[list[int]]:
        parts = []
        for place, count in enumerate(row_counts):
            rows = slice(place * self._width, place * self._width + count)
            hidden = None if whole.hidden is None else whole.hidden[rows]
            parts.append(Prediction(whole.logits[rows], whole.log_norms[rows], hidden))
        pairs = list(zip(self.searches, parts, strict=True))
        if not self._job.settings.processors:
            return [search.choose(search.score(part), part) for search, part in pairs]
        scores = self._processed([search.score(part) for search, part in pairs])
        return [search.choose(own, part) for (search, part), own in zip(pairs, scores, strict=True)]

    def _processed(self, scores: Sequence[Floats]) -> list[Floats]:
        """The caller's processors see the rows of all prompts at once."""
        sequences = [
            search.request.prefix + hypothesis.tokens
            for search, own in zip(self.searches, scores, strict=True)
            for hypothesis in search.running[: len(own)]
        ]
        together = run_processors(self._job, sequences, np.concatenate(scores))
        return np.split(together, np.cumsum([len(own) for own in scores[:-1]], dtype=np.intp))

    def _keep(self, parents: Sequence[list[int]], cache: Cache) -> None:
        width = max(map(len, parents))
        if width == 0:
            self._lookahead.drop_draft(cache)
            self.searches, self._cache = [], None
            return
        _arrange(cache, self._width, parents, width)
        self.searches = [search for search in self.searches if search.running]
        self._width = width


def _arrange(cache: Cache, width: int, parents: Sequence[list[int]], new_width: int) -> None:
    """Of each search's `width` rows, keep its `parents`."""
    rows = [place * width + row for place, own in enumerate(parents) for row in _padded(own, new_width)]
    if rows != list(range(len(parents) * width)):
        cache.select(rows)


def _padded(items: list[int], length: int) -> list[int]:
    return items + items[-1:] * (length - len(items))
