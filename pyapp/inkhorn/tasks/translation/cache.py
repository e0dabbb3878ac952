"""The sentences that have been translated already."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

_CAPACITY = 30_000  # sentences: several novels, in about 40 MB

# ok: nothing was noticed. unsure: the model was unsure. doubtful: a check failed. kept: left untranslated.
Level = Literal["ok", "unsure", "doubtful", "kept"]
WEIGHTIEST_FIRST: tuple[Level, ...] = ("kept", "doubtful", "unsure", "ok")
_WARNINGS = {"doubtful": "Check this translation", "kept": "Kept untranslated"}


class Pivot(NamedTuple):
    """A sentence's English, halfway along a route of two legs, and what was noticed on the way there."""

    text: str
    level: Level
    reasons: Sequence[str]


class Outcome(NamedTuple):
    """What became of one sentence. Its text still has the stand-ins, and is None if the source is kept."""

    text: str | None
    token_ids: Sequence[int] = ()
    logprobs: Sequence[float] | None = None
    confidence: float = 0.0
    level: Level = "ok"
    reasons: Sequence[str] = ()  # for the level, as whole sentences, the weightiest first
    rewording: str | None = None  # the name of the way in which it was put to the model, if not as it stands
    pivot: Pivot | None = None

    @property
    def warning(self) -> str | None:
        if self.level not in _WARNINGS:
            return None
        reason = self.reasons[0]
        return f"{_WARNINGS[self.level]}: {reason[0].lower()}{reason[1:]}"


def read_outcome(fields: Mapping[str, Any]) -> Outcome:
    """From the JSON of its `_asdict()`."""
    outcome = Outcome(**fields)
    return outcome._replace(pivot=Pivot(*outcome.pivot)) if outcome.pivot else outcome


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
