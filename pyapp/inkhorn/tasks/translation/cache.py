"""The sentences that have been translated already."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from inkhorn.tasks.translation.retries import Rewording

_CAPACITY = 30_000  # sentences: several novels, in about 40 MB


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one sentence. Its text still has the stand-ins, and is None if the source is kept."""

    text: str | None
    token_ids: Sequence[int] = ()
    logprobs: Sequence[float] | None = None
    confidence: float = 0.0
    warning: str | None = None
    rewording: Rewording | None = None  # how the sentence was put to the model, if not as it stands


class SentenceCache:
    """Forgets what has gone unused for longest."""

    def __init__(self, capacity: int = _CAPACITY) -> None:
        self._capacity = capacity
        self._outcomes: OrderedDict[tuple[Hashable, str], Outcome] = OrderedDict()

    def recall(self, setting: Hashable, sentence: str) -> Outcome | None:
        outcome = self._outcomes.get((setting, sentence))
        if outcome is not None:
            self._outcomes.move_to_end((setting, sentence))
        return outcome

    def keep(self, setting: Hashable, sentence: str, outcome: Outcome) -> None:
        self._outcomes[setting, sentence] = outcome
        if len(self._outcomes) > self._capacity:
            self._outcomes.popitem(last=False)
