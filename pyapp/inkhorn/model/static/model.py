"""A model on our own graphs. Its cache stays inside ONNX Runtime, and each row has its own length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from inkhorn.model.interface import Cache, Floats, Ints, Output, Outputs
from inkhorn.model.manifest import Manifest
from inkhorn.model.plan import StagePlan
from inkhorn.model.prefill import GraphModel, common_length
from inkhorn.model.static.buffers import Buffers, assign_rows
from inkhorn.model.static.cross_cache import CrossCache
from inkhorn.runtime.interface import Engine

_ROOM_STEP = 16
_GROWTH = 1.125
_MOST_FIRST_ROOM = 63


class StaticModel(GraphModel):
    def __init__(self, manifest: Manifest, plan: StagePlan, engine: Engine) -> None:
        super().__init__(manifest, plan, engine)
        self.traits = replace(self.traits, has_attention="attention" in plan.ports_giving("later"))

    async def _encode(self, prompts: Sequence[Sequence[int]]) -> Cache:
        cross = await CrossCache.encode(self._plan, self._engine, prompts)
        # A lone row's room costs little, and growing it costs a third of a step.
        room = min(len(prompts[0]), _MOST_FIRST_ROOM) if len(prompts) == 1 else 0
        return StaticCache(self._plan, self._engine, len(prompts), cross, room)

    def _empty_cache(self, room: int) -> Cache:
        return StaticCache(self._plan, self._engine, 1, None, room)


@dataclass
class _Row:
    prompt: object  # rows of one prompt that have read the same tokens hold the same keys and values
    tokens: list[int]


class StaticCache:
    """Callers number rows as they selected them. Each has a physical row in the buffers, where it stays.

    With an encoder, the physical rows form equal blocks, one for each source, and a block shares its source.
    """

    def __init__(
        self, plan: StagePlan, engine: Engine, count: int, cross: CrossCache | None, room: int
    ) -> None:
        self._plan = plan
        self._cross = cross
        entries = [entry for entry in plan.variant.caches if entry.kind == "self"]
        self._buffers = Buffers(engine, entries, count, _rounded(room))
        self._rows = [_Row(None if cross is None else object(), []) for _ in range(count)]
        self._physical = list(range(count))
        self.prefix_hidden: list[Floats] = []

    def can_resume(self, plan: object) -> bool:
        return self._plan is plan and self._buffers.is_whole

    def tokens(self) -> list[list[int]]:
        return [self._rows[place].tokens for place in self._physical]

    def run(self, tokens: Ints, outputs: tuple[Output, ...], last: int) -> Outputs:
        count, new = tokens.shape
        lengths = self._lengths()
        self.reserve(max(lengths) + new)
        in_order = self._physical == list(range(count))
        if not in_order:
            tokens = tokens[np.argsort(self._physical)]
        given: dict[str, Any] = {
            "token_ids": tokens,
            "past_lengths": np.array(lengths, np.int64),
            "logit_count": np.array([last], np.int64),
            **self._buffers.named("past", count),
            **(self._cross.feeds() if self._cross else {}),
        }
        values = self._plan.run("later", given, read=outputs, into=self._buffers.named("present", count))
        for row, added in zip(self._rows, tokens.tolist(), strict=True):
            row.tokens += added
        return {name: values[name] if in_order else values[name][self._physical] for name in outputs}

    def reserve(self, positions: int) -> None:
        if positions > self._buffers.room:
            room, count = _rounded(max(positions, int(self._buffers.room * _GROWTH))), len(self._rows)
            self._buffers.resize(count, room, range(count), self._lengths())

    def select(self, rows: Sequence[int]) -> None:
        self._reorder([self._physical[row] for row in rows], share=True)

    def join(self, other: Self) -> None:
        if self._cross and other._cross:
            if self._block_size() != other._block_size():
                for cache in (self, other):
                    cache._reorder(cache._physical, share=False)
            self._cross.join(other._cross)
        lengths, other_lengths = self._lengths(), other._lengths()
        self._buffers.extend(lengths, other._buffers, other_lengths, _rounded(max(*lengths, *other_lengths)))
        self._physical += [len(self._rows) + place for place in other._physical]
        self._rows += other._rows
        self.prefix_hidden += other.prefix_hidden

    def cut(self, count: int) -> None:
        for row in self._rows:
            del row.tokens[len(row.tokens) - count :]

    def _reorder(self, parents: list[int], *, share: bool) -> None:
        physical = [0] * len(parents)
        blocks = self._blocks(parents, share=share)
        size = len(parents) // len(blocks)
        for number, members in enumerate(blocks):
            places = assign_rows(
                [parents[member] for member in members], range(number * size, (number + 1) * size)
            )
            for member, place in zip(members, places, strict=True):
                physical[member] = place
        ordered = [parent for _, parent in sorted(zip(physical, parents, strict=True))]
        lengths = [len(self._rows[parent].tokens) for parent in ordered]
        alike = [self._alike(place, parent) for place, parent in enumerate(ordered)]
        self._buffers.rearrange(ordered, lengths, alike)
        self._rows = [_Row(self._rows[parent].prompt, list(self._rows[parent].tokens)) for parent in ordered]
        self._physical = physical

    def _blocks(self, parents: list[int], *, share: bool) -> list[list[int]]:
        """Group the new rows by source, and put the sources in the order of the groups."""
        if self._cross is None:
            return [list(range(len(parents)))]
        size = self._block_size()
        by_source: dict[int, list[int]] = {}
        for member, parent in enumerate(parents):
            by_source.setdefault(parent // size, []).append(member)
        groups = list(by_source.items())
        if not share or len({len(members) for members in by_source.values()}) > 1:
            groups = [(parent // size, [member]) for member, parent in enumerate(parents)]
        places = assign_rows([source for source, _ in groups], range(len(groups)))
        groups = [group for _, group in sorted(zip(places, groups, strict=True))]
        self._cross.select([source for source, _ in groups])
        return [members for _, members in groups]

    def _alike(self, place: int, parent: int) -> int:
        """How many leading positions need no copying: beams differ only in their last few tokens."""
        if place == parent or place >= len(self._rows):
            return 0
        old, new = self._rows[place], self._rows[parent]
        return common_length(old.tokens, new.tokens) if old.prompt is new.prompt else 0

    def _block_size(self) -> int:
        return len(self._rows) // len(self._cross) if self._cross else len(self._rows)

    def _lengths(self) -> list[int]:
        return [len(row.tokens) for row in self._rows]


def _rounded(positions: int) -> int:
    return (positions // _ROOM_STEP + 1) * _ROOM_STEP
