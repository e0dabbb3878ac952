"""The cache of other tools' graphs.

Few of them can mask the gaps that rows of different lengths would leave, so such rows run apart, in groups.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from inkhorn.model.exports.groups import Group, GroupRunner
from inkhorn.model.interface import Floats, Ints, Picks, Step
from inkhorn.model.plan import StagePlan
from inkhorn.runtime.interface import Array, Engine
from inkhorn.tracing import span

# Padding included. This bounds the memory of one run, and the wait for a stop.
_SOURCE_TOKENS_PER_GROUP = 768


class GroupedCache:
    def __init__(self, runner: GroupRunner, parts: list[tuple[Group, list[int]]] | None = None) -> None:
        """Each part is a group and the callers' numbers for its rows. By default there is one empty row."""
        self._runner = runner
        self._parts = parts or [(Group(np.zeros((1, 0), np.int64), (0,)), [0])]
        self.prefix_hidden: list[Floats] = []

    @classmethod
    async def encode(cls, runner: GroupRunner, engine: Engine, prompts: Sequence[Sequence[int]]) -> Self:
        waiting, parts = sorted(range(len(prompts)), key=lambda row: -len(prompts[row])), []
        while waiting:
            count = 1 if runner.one_row else max(1, _SOURCE_TOKENS_PER_GROUP // len(prompts[waiting[0]]))
            rows, waiting = waiting[:count], waiting[count:]
            parts.append((runner.encode([prompts[row] for row in rows]), rows))
            await engine.breathe()
        return cls(runner, parts)

    def runs_on(self, plan: StagePlan) -> bool:
        return self._runner.plan is plan

    def tokens(self) -> list[list[int]]:
        """What each row has read."""
        read = [group.tokens.tolist() for group, _ in self._parts]
        return [read[part][row] for part, row in self._places()]

    def run(self, tokens: Ints, last: int, read: tuple[str, ...]) -> list[Array]:
        """`read` may hold "logits", then "hidden"."""
        runs = [self._runner.run(group, tokens[rows], last, "hidden" in read) for group, rows in self._parts]
        self._parts = [(group, rows) for (group, _), (_, rows) in zip(runs, self._parts, strict=True)]
        order = [row for _, rows in self._parts for row in rows]
        if len(runs) == 1 and order == sorted(order):
            return runs[0][1]
        by_value = zip(*(outputs for _, outputs in runs), strict=True)
        return [np.concatenate(outputs)[np.argsort(order)] for outputs in by_value]

    def step(self, tokens: Ints, last: int, hidden: bool) -> Step:
        logits, *states = self.run(tokens, last, ("logits", "hidden") if hidden else ("logits",))
        with span("normalize", "decoding"):
            peaks = logits.max(axis=-1)
            log_norms = peaks + np.log(np.exp(logits - peaks[..., None]).sum(axis=-1))
        return Step(logits, log_norms, states[0][:, -last:] if hidden else None)

    def pick(self, tokens: Ints, last: int) -> Picks:
        (logits,) = self.run(tokens, last, ("logits",))
        with span("normalize", "decoding"):
            best = logits.argmax(axis=-1)
            logits -= np.take_along_axis(logits, best[..., None], axis=-1)
            return Picks(best.astype(np.int64), -np.log(np.exp(logits, out=logits).sum(axis=-1)))

    def reserve(self, positions: int) -> None:
        """The graphs allocate for themselves."""

    def select(self, rows: Sequence[int]) -> None:
        places = self._places()
        chosen: dict[tuple[int, int], tuple[list[int], list[int]]] = {}
        for number, parent in enumerate(rows):
            part, row = places[parent]
            parents, numbers = chosen.setdefault((part, number if self._runner.one_row else 0), ([], []))
            parents.append(row)
            numbers.append(number)
        self._parts = [
            (self._runner.select(self._parts[part][0], parents), numbers)
            for (part, _), (parents, numbers) in chosen.items()
        ]

    def join(self, other: Self) -> None:
        count = sum(len(rows) for _, rows in self._parts)
        self._parts += [(group, [count + row for row in rows]) for group, rows in other._parts]
        self.prefix_hidden += other.prefix_hidden

    def cut(self, count: int) -> None:
        self._parts = [
            (replace(group, tokens=group.tokens[:, : group.tokens.shape[1] - count]), rows)
            for group, rows in self._parts
        ]

    def _places(self) -> list[tuple[int, int]]:
        """For each of the callers' rows: its part, and its row in that group."""
        places = {
            number: (part, row)
            for part, (_, rows) in enumerate(self._parts)
            for row, number in enumerate(rows)
        }
        return [places[number] for number in range(len(places))]
