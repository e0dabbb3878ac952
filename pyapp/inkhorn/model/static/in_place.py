"""The cache of our own graphs. It stays inside ONNX Runtime, and each row has its own length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from inkhorn.model.interface import Floats, Ints
from inkhorn.model.plan import StagePlan
from inkhorn.model.static.buffers import Buffers, seat
from inkhorn.model.static.sources import Sources
from inkhorn.runtime.interface import Array, Engine

_ROOM_STEP = 16
_GROWTH = 1.125


@dataclass
class _Row:
    prompt: object  # rows of one prompt that have read the same tokens hold the same keys and values
    tokens: list[int]


class InPlaceCache:
    """Callers number the rows as they selected them; in the buffers each has a seat, where it stays.

    With an encoder, the seats form equal blocks, one for each source, and a block shares its source.
    """

    def __init__(
        self, plan: StagePlan, engine: Engine, count: int, sources: Sources | None, room: int
    ) -> None:
        self._plan = plan
        self._sources = sources
        entries = [entry for entry in plan.variant.caches if entry.kind == "self"]
        self._buffers = Buffers(engine, entries, count, _rounded(room))
        self._rows = [_Row(None if sources is None else object(), []) for _ in range(count)]  # by seat
        self._seats = list(range(count))
        self.prefix_hidden: list[Floats] = []

    def runs_on(self, plan: StagePlan) -> bool:
        return self._plan is plan and self._buffers.is_whole

    def tokens(self) -> list[list[int]]:
        """What each row has read."""
        return [self._rows[place].tokens for place in self._seats]

    def run(self, tokens: Ints, last: int, read: tuple[str, ...]) -> list[Array]:
        count, new = tokens.shape
        lengths = self._lengths()
        self.reserve(max(lengths) + new)
        in_order = self._seats == list(range(count))
        if not in_order:
            tokens = tokens[np.argsort(self._seats)]
        given: dict[str, Any] = {
            "token_ids": tokens,
            "past_lengths": np.array(lengths, np.int64),
            "logit_count": np.array([last], np.int64),
            **self._buffers.named("past", count),
            **(self._sources.feeds() if self._sources else {}),
        }
        values = self._plan.run("later", given, read=read, into=self._buffers.named("present", count))
        for row, added in zip(self._rows, tokens.tolist(), strict=True):
            row.tokens += added
        return [values[name] if in_order else values[name][self._seats] for name in read]

    def reserve(self, positions: int) -> None:
        if positions > self._buffers.room:
            room, count = _rounded(max(positions, int(self._buffers.room * _GROWTH))), len(self._rows)
            self._buffers.resize(count, room, range(count), self._lengths())

    def select(self, rows: Sequence[int]) -> None:
        self._reseat([self._seats[row] for row in rows], share=True)

    def join(self, other: Self) -> None:
        if self._sources and other._sources:
            if self._block_size() != other._block_size():
                for cache in (self, other):
                    cache._reseat(cache._seats, share=False)
            self._sources.join(other._sources)
        lengths, other_lengths = self._lengths(), other._lengths()
        self._buffers.extend(lengths, other._buffers, other_lengths, _rounded(max(*lengths, *other_lengths)))
        self._seats += [len(self._rows) + place for place in other._seats]
        self._rows += other._rows
        self.prefix_hidden += other.prefix_hidden

    def cut(self, count: int) -> None:
        for row in self._rows:
            del row.tokens[len(row.tokens) - count :]

    def _reseat(self, parents: list[int], *, share: bool) -> None:
        seats = [0] * len(parents)
        blocks = self._blocks(parents, share=share)
        size = len(parents) // len(blocks)
        for number, members in enumerate(blocks):
            places = seat([parents[member] for member in members], range(number * size, (number + 1) * size))
            for member, place in zip(members, places, strict=True):
                seats[member] = place
        seated = [parent for _, parent in sorted(zip(seats, parents, strict=True))]
        lengths = [len(self._rows[parent].tokens) for parent in seated]
        alike = [self._alike(place, parent) for place, parent in enumerate(seated)]
        self._buffers.rearrange(seated, lengths, alike)
        self._rows = [_Row(self._rows[parent].prompt, list(self._rows[parent].tokens)) for parent in seated]
        self._seats = seats

    def _blocks(self, parents: list[int], *, share: bool) -> list[list[int]]:
        """Group the new rows by source, and put the sources in the order of the groups."""
        if self._sources is None:
            return [list(range(len(parents)))]
        size = self._block_size()
        by_source: dict[int, list[int]] = {}
        for member, parent in enumerate(parents):
            by_source.setdefault(parent // size, []).append(member)
        groups = list(by_source.items())
        if not share or len({len(members) for members in by_source.values()}) > 1:
            groups = [(parent // size, [member]) for member, parent in enumerate(parents)]
        places = seat([source for source, _ in groups], range(len(groups)))
        groups = [group for _, group in sorted(zip(places, groups, strict=True))]
        self._sources.select([source for source, _ in groups])
        return [members for _, members in groups]

    def _alike(self, place: int, parent: int) -> int:
        """How many leading positions need no copying: beams differ only in their last few tokens."""
        if place == parent or place >= len(self._rows):
            return 0
        old, new = self._rows[place], self._rows[parent]
        return common_length(old.tokens, new.tokens) if old.prompt is new.prompt else 0

    def _block_size(self) -> int:
        return len(self._rows) // len(self._sources) if self._sources else len(self._rows)

    def _lengths(self) -> list[int]:
        return [len(row.tokens) for row in self._rows]


def common_length(one: Sequence[int], other: Sequence[int]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _rounded(positions: int) -> int:
    return (positions // _ROOM_STEP + 1) * _ROOM_STEP
