"""Beam search, and what its variants share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.scores import best, best_totals, log_sum_exp
from inkhorn.decoding.search import Hypothesis, Prediction, Search, SearchContext, dead_end
from inkhorn.decoding.strategies import candidates_per_beam
from inkhorn.model.interface import Floats


class Candidate(NamedTuple):
    row: int  # the one that it continues
    hypothesis: Hypothesis


def first_beams(empty: Hypothesis, count: int, penalty: float = -np.inf) -> list[Hypothesis]:
    """All beams start alike, so only the first may be continued."""
    return [empty, *[empty._replace(score=penalty)] * (count - 1)]


class Ranking:
    """The best finished hypotheses, by score over length to the power `length_penalty`."""

    def __init__(self, size: int, search: Search) -> None:
        self.hypotheses: list[Hypothesis] = []
        self._size = size
        self._penalty = search.settings.length_penalty
        self._early_stopping = search.settings.early_stopping
        self._longest = search.prompt.max_new_tokens
        self._context = search.context

    def add(self, hypothesis: Hypothesis) -> None:
        ranked = hypothesis._replace(score=hypothesis.score / len(hypothesis.tokens) ** self._penalty)
        self.hypotheses = distinct(by_score([*self.hypotheses, ranked]), self._context)[: self._size]

    def is_final(self, rival: Hypothesis) -> bool:
        """Whether to give up on the best hypothesis that is not ranked yet."""
        if len(self.hypotheses) < self._size:
            return False
        if self._early_stopping is True:
            return True
        length = self._longest if self._early_stopping == "never" and self._penalty > 0 else len(rival.tokens)
        return bool(self.hypotheses[-1].score >= rival.score / length**self._penalty)


def by_score(hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)


def distinct(hypotheses: list[Hypothesis], context: SearchContext) -> list[Hypothesis]:
    """The first of each text. Where a grammar leaves few texts, beams find them in several spellings."""
    if not context.grammar:
        return hypotheses
    firsts: dict[str, Hypothesis] = {}
    for one in hypotheses:
        firsts.setdefault(context.grammar.text_of(one.tokens), one)
    return list(firsts.values())


class BeamSearch(Search):
    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        super().__init__(context, prompt)
        self.running = first_beams(context.empty(prompt), self.settings.num_beams)
        self.ranking = Ranking(self.settings.num_beams, self)
        self.candidates_per_beam = candidates_per_beam(self.settings)
        self._shared = 0

    def filter_logits(self, prediction: Prediction) -> Floats:
        return self.filtered(self.running, prediction.logprobs())

    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        beams = self.settings.num_beams
        candidates = self.propose(scores, prediction)
        for _, hypothesis in candidates[:beams]:
            if hypothesis.finish_reason:
                self.ranking.add(hypothesis)
        unfinished = (one for one in candidates if not one.hypothesis.finish_reason)
        going_on = sorted(unfinished, key=lambda one: -one.hypothesis.score)[:beams]
        if going_on and self.ranking.is_final(going_on[0].hypothesis):
            going_on = []
        return self.move_on(going_on, self.ranking.hypotheses)

    def propose(self, scores: Floats, prediction: Prediction) -> list[Candidate]:
        totals = self.totals(self.running, scores)
        return self.best_candidates(range(len(self.running)), totals, self.settings.num_beams, prediction)

    def totals(self, hypotheses: Sequence[Hypothesis], scores: Floats) -> Floats:
        """Each continuation's running sum. `scores` [hypotheses, vocab] is used up."""
        if self.settings.renormalize_logits:
            scores -= log_sum_exp(scores)[:, None]
        scores += np.array([[hypothesis.score] for hypothesis in hypotheses], np.float32)
        return scores

    def best_candidates(
        self, rows: Sequence[int], totals: Floats, beams: int, prediction: Prediction
    ) -> list[Candidate]:
        places = best(totals.ravel(), beams * self.candidates_per_beam).tolist()
        pairs = (divmod(place, totals.shape[1]) for place in places)
        return [self.candidate(rows[beam], token, totals[beam, token], prediction) for beam, token in pairs]

    def candidate(self, row: int, token: int, total: float, prediction: Prediction) -> Candidate:
        logprob = prediction.logprob(row, token)
        return Candidate(row, self.extend(self.running[row], token, logprob, float(total)))

    def move_on(self, going_on: Sequence[Candidate], finished: list[Hypothesis]) -> list[int]:
        if not going_on and not finished:
            dead_end()
        self.running, self.finished = [one.hypothesis for one in going_on], finished
        return [one.row for one in going_on]

    def contenders(self) -> list[Hypothesis]:
        """The result is one of these, or continues one."""
        return [*self.running, *self.finished[:1]]

    def settled(self) -> Hypothesis:
        contenders = self.contenders()
        for column in zip(*(one.tokens[self._shared :] for one in contenders), strict=False):
            if len(set(column)) > 1:
                break
            self._shared += 1
        return contenders[0].start(self._shared)


class PlainBeamSearch(BeamSearch):
    """Where nothing changes the model's scores, it spares two passes over all of them."""

    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        super().__init__(context, prompt)
        self._untouched = self.scores_are_logits and not self.settings.renormalize_logits

    def filter_logits(self, prediction: Prediction) -> Floats:
        return prediction.logits if self._untouched else super().filter_logits(prediction)

    def propose(self, scores: Floats, prediction: Prediction) -> list[Candidate]:
        if not self._untouched:
            return super().propose(scores, prediction)
        sums = np.array([hypothesis.score for hypothesis in self.running], np.float32)
        wanted = self.settings.num_beams * self.candidates_per_beam
        places, totals = best_totals(prediction.logits, prediction.log_norms, sums, wanted)
        rows, tokens = np.divmod(places, scores.shape[1])
        found = zip(rows.tolist(), tokens.tolist(), totals.tolist(), strict=True)
        return [self.candidate(row, token, total, prediction) for row, token, total in found]


class GroupedBeamSearch(BeamSearch):
    """What diverse and constrained beam search share.

    transformers runs these two on an older scorer than plain beam search. It ends a search at another moment,
    and writes the first of several end tokens whichever was chosen.
    """

    def split(
        self, candidates: Sequence[Candidate], beams: int, prediction: Prediction
    ) -> tuple[list[Candidate], list[Candidate]]:
        """Those that end here, and those that go on. At the length limit they still count as going on."""
        ending, going_on = [], []
        for rank, candidate in enumerate(candidates):
            reason = candidate.hypothesis.finish_reason
            if reason in (None, "length"):
                going_on.append(candidate)
            elif rank < beams and reason == "end":
                end_id = self.settings.eos_token_id[0]
                ending.append(self.candidate(candidate.row, end_id, candidate.hypothesis.score, prediction))
            elif rank < beams:
                ending.append(candidate)
        return ending, going_on[:beams]
