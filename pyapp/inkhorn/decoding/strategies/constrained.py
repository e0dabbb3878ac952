"""Constrained beam search (Post and Vilar, 2018): the beams are shared out among banks, by progress."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.search import Hypothesis, Prediction, SearchContext
from inkhorn.decoding.strategies.beam import Candidate, GroupedBeamSearch, first_beams
from inkhorn.decoding.values import Phrase
from inkhorn.model.interface import Floats

# Beams this bad are never returned. They take up places, as they do in transformers.
_HOPELESS = -1e9

Constraint = tuple[Phrase, ...]  # met by any one of these


class Checklist(NamedTuple):
    """How far a sequence has got with the phrases that it must contain.

    Like transformers, it follows one constraint at a time, and a token that breaks one starts no other.
    """

    pending: tuple[Constraint, ...]
    started: Constraint = ()
    matched: Phrase = ()  # the part of `started` that has been written

    @property
    def complete(self) -> bool:
        return not self.pending and not self.started

    def next_tokens(self) -> list[int]:
        """The tokens that would make progress."""
        constraints = [self.started] if self.started else self.pending
        return [token for constraint in constraints for token in _continuations(constraint, self.matched)]

    def after(self, token: int) -> Self:
        if self.started:
            if token in _continuations(self.started, self.matched):
                return self._with(self.pending, self.started, (*self.matched, token))
            return type(self)((*self.pending, self.started))
        for place, constraint in enumerate(self.pending):
            if token in _continuations(constraint, ()):
                return self._with(self.pending[:place] + self.pending[place + 1 :], constraint, (token,))
        return self

    def bank(self, constraints: Sequence[Constraint]) -> int:
        """Progress in tokens, with every constraint counted as long as the longest."""
        longest = max(len(phrase) for constraint in constraints for phrase in constraint)
        missing = max(map(len, self.started), default=0) - len(self.matched)
        return (len(constraints) - len(self.pending)) * longest - missing

    def _with(self, pending: tuple[Constraint, ...], started: Constraint, matched: Phrase) -> Self:
        return type(self)(pending) if matched in started else type(self)(pending, started, matched)


def _continuations(constraint: Constraint, matched: Phrase) -> list[int]:
    length = len(matched)
    tokens = (phrase[length] for phrase in constraint if len(phrase) > length and phrase[:length] == matched)
    return list(dict.fromkeys(tokens))


class ConstrainedBeamSearch(GroupedBeamSearch):
    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        super().__init__(context, prompt)
        self.running = first_beams(context.empty(prompt), self.settings.num_beams, _HOPELESS)
        # transformers counts a phrase in the prompt as used. Our `force_words` means the output.
        read = () if self.settings.force_words else prompt.prefix
        self._checklists = [reduce(Checklist.after, read, Checklist(context.constraints))] * len(self.running)

    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        beams = self.settings.num_beams
        totals = self.totals(self.running, scores)
        candidates = self.best_candidates(range(len(self.running)), totals, beams, prediction)
        ending, likeliest = self.split(candidates, beams, prediction)
        self._rank([one for one in ending if self._checklists[one.row].complete])
        if candidates and self.ranking.is_final(candidates[0].hypothesis):
            return self.move_on([], self.ranking.hypotheses)
        going_on = self._share_out(likeliest, list(self._forced(likeliest, totals, prediction)))
        if any(_has_hope(hypothesis) and not hypothesis.finish_reason for _, hypothesis in going_on):
            self._checklists = [self._checklist(one) for one in going_on]
            return self.move_on(going_on, self.ranking.hypotheses)
        met = [one for one in going_on if self._checklist(one).complete and _has_hope(one.hypothesis)]
        self._rank(met)
        if len(met) < self.settings.num_return_sequences:
            self._rank([one for one in going_on if one not in met])
        if not self.ranking.hypotheses:  # only an end token was allowed, before any beam was complete
            self._rank(ending)
        return self.move_on([], self.ranking.hypotheses)

    def contenders(self) -> list[Hypothesis]:
        return [*filter(_has_hope, self.running), *self.finished[:1]]

    def _checklist(self, candidate: Candidate) -> Checklist:
        return self._checklists[candidate.row].after(candidate.hypothesis.tokens[-1])

    def _rank(self, candidates: Sequence[Candidate]) -> None:
        for _, hypothesis in candidates:
            if _has_hope(hypothesis):
                self.ranking.add(hypothesis)

    def _forced(
        self, likeliest: Sequence[Candidate], totals: Floats, prediction: Prediction
    ) -> Iterator[tuple[Candidate, Checklist]]:
        """Each beam continued by each token that would bring it closer to its constraints."""
        seen = {hypothesis.tokens for _, hypothesis in likeliest}
        for row, checklist in enumerate(self._checklists):
            for token in checklist.next_tokens():
                candidate = self.candidate(row, token, totals[row, token], prediction)
                hypothesis = candidate.hypothesis
                if hypothesis.tokens not in seen and hypothesis.finish_reason in (None, "length"):
                    seen.add(hypothesis.tokens)
                    yield candidate, checklist.after(token)
                # Inside an either-or set, transformers weighs each fork as if it came after the one before.
                if checklist.started and token in checklist.next_tokens():
                    checklist = checklist._replace(matched=(*checklist.matched, token))

    def _share_out(
        self, likeliest: list[Candidate], forced: Sequence[tuple[Candidate, Checklist]]
    ) -> list[Candidate]:
        """The best of each bank, then the second best of each, and so on."""
        if not forced:
            return likeliest
        entries = [*((one, self._checklist(one)) for one in likeliest), *forced]
        banks = [checklist.bank(self.context.constraints) for _, checklist in entries]
        merits = 100 * np.array(banks, np.float32) + np.array(
            [one.hypothesis.score for one, _ in entries], "f"
        )
        order = np.argsort(-merits, kind="stable").tolist()
        turns = [pair for _, run in groupby(order, key=banks.__getitem__) for pair in enumerate(run)]
        turns.sort(key=lambda pair: pair[0])
        return [entries[place][0] for _, place in turns[: self.settings.num_beams]]


def _has_hope(hypothesis: Hypothesis) -> bool:
    return hypothesis.score > _HOPELESS / 2
