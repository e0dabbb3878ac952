"""Beam search whose candidates are drawn at random."""

import numpy as np

from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.search import Prediction, SearchContext
from inkhorn.decoding.strategies.beam import BeamSearch, Candidate
from inkhorn.decoding.strategies.sampling import draw, narrow, seeded
from inkhorn.model.interface import Floats


class BeamSampling(BeamSearch):
    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        super().__init__(context, prompt)
        self._rng = seeded(self.settings.seed)

    def propose(self, scores: Floats, prediction: Prediction) -> list[Candidate]:
        """Drawn without replacement from all beams' continuations, in the order of the draws."""
        narrowed = [narrow(row, self.settings, least=self.candidates_per_beam) for row in scores]
        rows = np.repeat(np.arange(len(narrowed)), [len(tokens) for tokens, _ in narrowed])
        tokens = np.concatenate([tokens for tokens, _ in narrowed])
        if not len(tokens):
            return []
        pairs = zip(self.running, narrowed, strict=True)
        totals = np.concatenate(
            [self.totals([beam], kept[None])[0] for beam, (_, kept) in pairs if len(kept)]
        )
        wanted = self.settings.num_beams * self.candidates_per_beam
        candidates = []
        for _ in range(min(wanted, int(np.count_nonzero(totals > -np.inf)))):
            place = draw(totals, self._rng)
            candidates.append(self.candidate(int(rows[place]), int(tokens[place]), totals[place], prediction))
            totals[place] = -np.inf
        return candidates
