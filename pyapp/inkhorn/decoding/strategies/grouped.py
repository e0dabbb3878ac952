"""What diverse and constrained beam search share.

transformers runs these two on an older scorer than plain beam search. It ends a search at another moment,
and writes the first of several end tokens whichever was chosen.
"""

from collections.abc import Sequence

from inkhorn.decoding.search import Prediction
from inkhorn.decoding.strategies.beam import BeamSearch, Candidate


class GroupedBeamSearch(BeamSearch):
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
