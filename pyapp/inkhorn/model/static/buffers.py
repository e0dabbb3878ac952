"""Cache tensors with room to spare, so that rows come and go without moving the others."""

from collections.abc import Sequence

import numpy as np

from inkhorn.model.manifest import CacheEntry
from inkhorn.runtime.interface import Engine, Move, Tensor


class Buffers:
    """One tensor for each entry, all with the same `rows` and `room` for positions."""

    def __init__(self, engine: Engine, entries: Sequence[CacheEntry], rows: int, room: int) -> None:
        self._engine = engine
        self._entries = entries
        self._time_axis = entries[0].time_axis
        self.rows = rows
        self.room = room
        self.is_whole = True  # false once memory has run out in the middle of a resize
        self._tensors = self._allocate(entries)
        self._views: tuple[int, dict[str, dict[str, Tensor]]] = (0, {})

    def named(self, prefix: str, rows: int) -> dict[str, Tensor]:
        """The first `rows` rows of each tensor, as the values `past.NAME` or `present.NAME`."""
        if self._views[0] != rows:
            tensors = self._tensors if rows == self.rows else self._engine.first_rows(self._tensors, rows)
            views = list(zip(self._entries, tensors, strict=True))
            named = {role: {f"{role}.{e.name}": view for e, view in views} for role in ("past", "present")}
            self._views = (rows, named)
        return self._views[1][prefix]

    def fill(self, tensors: Sequence[Tensor], moves: Sequence[Move]) -> None:
        self._engine.copy(tensors, self._tensors, self._time_axis, moves)

    def rearrange(self, parents: Sequence[int], lengths: Sequence[int], alike: Sequence[int]) -> None:
        """Have row i hold what row `parents[i]` holds: in place, where that is safe.

        The first `alike[i]` of its `lengths[i]` positions are in row i already.
        """
        moved = [row for row, parent in enumerate(parents) if row != parent]
        if len(parents) > self.rows or not set(parents).isdisjoint(moved):
            self.resize(len(parents), self.room, parents, lengths)
        elif moved:
            moves = [Move(parents[at], at, alike[at], alike[at], lengths[at] - alike[at]) for at in moved]
            self.fill(self._tensors, moves)

    def resize(self, rows: int, room: int, parents: Sequence[int], lengths: Sequence[int]) -> None:
        """One tensor at a time, so that memory never holds the cache twice."""
        moves = [Move(parent, row, 0, 0, lengths[row]) for row, parent in enumerate(parents)]
        self.rows, self.room, self._views, self.is_whole = rows, room, (0, {}), False
        for index, entry in enumerate(self._entries):
            (tensor,) = self._allocate([entry])
            self._engine.copy([self._tensors[index]], [tensor], self._time_axis, moves)
            self._tensors[index] = tensor
        self.is_whole = True

    def extend(
        self, lengths: Sequence[int], other: "Buffers", other_lengths: Sequence[int], room: int
    ) -> None:
        """Put the other's rows after this one's. If they do not fit, the new tensors get `room`."""
        count = len(lengths) + len(other_lengths)
        if count > self.rows or max(other_lengths) > self.room:
            self.resize(count, room, range(len(lengths)), lengths)
        moves = [Move(row, len(lengths) + row, 0, 0, length) for row, length in enumerate(other_lengths)]
        self.fill(other._tensors, moves)

    def _allocate(self, entries: Sequence[CacheEntry]) -> list[Tensor]:
        rows, room, axis = self.rows, self.room, self._time_axis
        shapes = [(rows, *entry.shape[1:axis], room, *entry.shape[axis + 1 :]) for entry in entries]
        return self._engine.zeros(shapes, np.dtype(np.float32))


def assign_rows(parents: Sequence[int], rows: range) -> list[int]:
    """A different one of `rows` for each of `parents`. A parent that is among `rows` stays where it is."""
    taken: dict[int, int] = {}
    for index, parent in enumerate(parents):
        if parent in rows:
            taken.setdefault(parent, index)
    staying = {index: row for row, index in taken.items()}
    free = (row for row in rows if row not in taken)
    return [staying[index] if index in staying else next(free) for index in range(len(parents))]
