"""Diverse beam search (Vijayakumar et al., 2016): each group pays for the tokens of the groups before it."""

from collections import Counter

from inkhorn.decoding.filters import run_processors
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.search import Prediction, SearchContext
from inkhorn.decoding.strategies.beam import (
    Candidate,
    GroupedBeamSearch,
    Ranking,
    by_score,
    distinct,
    first_beams,
)
from inkhorn.model.interface import Floats


class DiverseBeamSearch(GroupedBeamSearch):
    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        super().__init__(context, prompt)
        groups = self.settings.num_beam_groups
        self._size = self.settings.num_beams // groups
        self._rankings = [Ranking(self._size, self) for _ in range(groups)]
        self._row_counts = [self._size] * groups
        self.running = first_beams(context.empty(prompt), self._size) * groups

    def filter_logits(self, prediction: Prediction) -> Floats:
        """No rows: a group's scores depend on what those before it choose, so `choose` makes them."""
        return prediction.logits[:0]

    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        logprobs = prediction.logprobs()
        taken: Counter[int] = Counter()
        going_on: list[Candidate] = []
        start = 0
        for group, count in enumerate(self._row_counts):
            rows, start = range(start, start + count), start + count
            if not rows:
                taken[self.context.pad_id] += self._size  # in transformers, a finished group pads
                continue
            own = logprobs[rows.start : rows.stop]
            for token, times in taken.items():
                own[:, token] -= self.settings.diversity_penalty * times
            kept = self._advance(rows, own, self._rankings[group], prediction, taken)
            self._row_counts[group] = len(kept)
            going_on += kept
        finished = by_score(one for ranking in self._rankings for one in ranking.hypotheses)
        return self.move_on(going_on, distinct(finished, self.context))

    def _advance(
        self, rows: range, scores: Floats, ranking: Ranking, prediction: Prediction, taken: Counter[int]
    ) -> list[Candidate]:
        beams = self.running[rows.start : rows.stop]
        sequences = [self.prompt.prefix + beam.tokens for beam in beams]
        scores = run_processors(self.settings, self.context.pad_id, sequences, self.filtered(beams, scores))
        scores = self.filtered(beams, scores, processed=True)
        candidates = self.best_candidates(rows, self.totals(beams, scores), self._size, prediction)
        ending, going_on = self.split(candidates, self._size, prediction)
        taken.update(hypothesis.tokens[-1] for _, hypothesis in going_on)
        for _, hypothesis in ending:
            ranking.add(hypothesis)
        if not going_on or ranking.is_final(candidates[0].hypothesis):
            return []
        if going_on[0].hypothesis.finish_reason:
            for _, hypothesis in going_on:
                ranking.add(hypothesis)
            return []
        return going_on
