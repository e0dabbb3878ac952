"""A model on another tool's graphs, and its cache.

Few such graphs can mask the gaps that rows of different lengths would leave, so those run apart, in groups.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from inkhorn.model.exports.groups import Group, GroupRunner
from inkhorn.model.interface import Cache, Floats, Ints, Output, Outputs
from inkhorn.model.manifest import Manifest
from inkhorn.model.plan import StagePlan
from inkhorn.model.prefill import GraphModel
from inkhorn.runtime.interface import Array, Engine
from inkhorn.tracing import span

# Padding included. This bounds the memory of one run, and the wait for a stop.
_SOURCE_TOKENS_PER_GROUP = 768


class ExportModel(GraphModel):
    def __init__(self, manifest: Manifest, plan: StagePlan, engine: Engine) -> None:
        super().__init__(manifest, plan, engine)
        self._runner = GroupRunner(plan, engine, manifest.pad_id)
        self.traits = self._runner.narrowed(self.traits)

    async def _encode(self, prompts: Sequence[Sequence[int]]) -> Cache:
        runner, parts = self._runner, []
        waiting = sorted(range(len(prompts)), key=lambda row: -len(prompts[row]))
        while waiting:
            count = 1 if runner.one_row else max(1, _SOURCE_TOKENS_PER_GROUP // len(prompts[waiting[0]]))
            rows, waiting = waiting[:count], waiting[count:]
            parts.append((runner.encode([prompts[row] for row in rows]), rows))
            await self.yield_to_loop()
        return GroupedCache(runner, parts)

    def _empty_cache(self, room: int) -> Cache:
        return GroupedCache(self._runner, [(Group(np.zeros((1, 0), np.int64), (0,)), [0])])

    def _window(self, wanted: int) -> int:
        return self._runner.window(wanted, self.traits.max_positions)


class GroupedCache:
    def __init__(self, runner: GroupRunner, parts: list[tuple[Group, list[int]]]) -> None:
        self._runner = runner
        self._parts = parts  # each a group, and the callers' numbers for its rows
        self.prefix_hidden: list[Floats] = []

    def can_resume(self, plan: object) -> bool:
        return self._runner.plan is plan and self._runner.reads_on

    def tokens(self) -> list[list[int]]:
        read = [group.tokens.tolist() for group, _ in self._parts]
        return [read[part][row] for part, row in self._places()]

    def run(self, tokens: Ints, outputs: tuple[Output, ...], last: int) -> Outputs:
        hidden = "hidden" in outputs
        runs = [self._runner.run(group, tokens[rows], last, hidden) for group, rows in self._parts]
        self._parts = [(group, rows) for (group, _), (_, rows) in zip(runs, self._parts, strict=True)]
        arrays, order = runs[0][1], [row for _, rows in self._parts for row in rows]
        if len(runs) > 1 or order != sorted(order):
            by_output = zip(*(arrays for _, arrays in runs), strict=True)
            arrays = [np.concatenate(parts)[np.argsort(order)] for parts in by_output]
        found = _from_logits(arrays[0]) if last else {}
        return {name: arrays[-1] if name == "hidden" else found[name] for name in outputs}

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


def _from_logits(logits: Array) -> Outputs:
    """The outputs that our own graphs compute for themselves."""
    with span("normalize", "decoding"):
        best = logits.argmax(axis=-1).astype(np.int64)
        maxima = np.take_along_axis(logits, best[..., None], axis=-1)
        shifted = logits - maxima
        logprobs = -np.log(np.exp(shifted, out=shifted).sum(axis=-1))
    log_norms = maxima[..., 0] - logprobs
    return {"logits": logits, "log_norms": log_norms, "best_ids": best, "best_logprobs": logprobs}
