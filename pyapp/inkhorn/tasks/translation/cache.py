"""The sentences that have been translated already."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Literal, NamedTuple

_CAPACITY = 30_000  # sentences: several novels, in about 40 MB

# ok: nothing was noticed. unsure: the model was unsure. doubtful: a check failed. kept: left untranslated.
Level = Literal["ok", "unsure", "doubtful", "kept"]
_WARNINGS = {"doubtful": "Check this translation", "kept": "Kept untranslated"}


class Outcome(NamedTuple):
    """What became of one sentence. Its text still has the stand-ins, and is None if the source is kept."""

    text: str | None
    token_ids: Sequence[int] = ()
    logprobs: Sequence[float] | None = None
    confidence: float = 0.0
    level: Level = "ok"
    reasons: Sequence[str] = ()  # for the level, as whole sentences, the weightiest first
    rewording: str | None = None  # the name of the way in which it was put to the model, if not as it stands

    @property
    def warning(self) -> str | None:
        if self.level not in _WARNINGS:
            return None
        reason = self.reasons[0]
        return f"{_WARNINGS[self.level]}: {reason[0].lower()}{reason[1:]}"


class SentenceCache:
    """Forgets what has gone unused for longest."""

    def __init__(self, capacity: int = _CAPACITY) -> None:
        self._capacity = capacity
        self._outcomes: OrderedDict[tuple[str, str], Outcome] = OrderedDict()

    def recall(self, setting: str, sentence: str) -> Outcome | None:
        outcome = self._outcomes.get((setting, sentence))
        if outcome is not None:
            self._outcomes.move_to_end((setting, sentence))
        return outcome

    def keep(self, setting: str, sentence: str, outcome: Outcome) -> None:
        self._outcomes[setting, sentence] = outcome
        if len(self._outcomes) > self._capacity:
            self._outcomes.popitem(last=False)
