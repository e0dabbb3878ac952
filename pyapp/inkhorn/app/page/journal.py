"""Translated sentences as the page keeps them, so that a new engine need not translate them again.

A line of the journal is a JSON array: the model, the setting, the sentence and its outcome.
"""

import json
from collections import defaultdict

from inkhorn.tasks.translation.cache import Outcome, SentenceCache, read_outcome


class JournaledCache(SentenceCache):
    def __init__(self) -> None:
        super().__init__()
        self._unsent: list[tuple[str, str, Outcome]] = []

    def keep(self, setting: str, sentence: str, outcome: Outcome) -> None:
        super().keep(setting, sentence, outcome)
        self._unsent.append((setting, sentence, outcome))

    def restore(self, setting: str, sentence: str, outcome: Outcome) -> None:
        super().keep(setting, sentence, outcome)

    def take_lines(self, model: str) -> str:
        """For what was translated since the last time."""
        unsent, self._unsent = self._unsent, []
        return "".join(
            json.dumps([model, setting, sentence, outcome._asdict()]) + "\n"
            for setting, sentence, outcome in unsent
        )


# By a route's first model. They outlive a released one, so that a stopped file goes on after a chat.
caches: defaultdict[str, JournaledCache] = defaultdict(JournaledCache)


async def restore(emit: object, lines: str) -> None:
    for line in lines.splitlines():
        model, setting, sentence, outcome = json.loads(line)
        caches[model].restore(setting, sentence, read_outcome(outcome))
