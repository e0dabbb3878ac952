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
        sizes = {0: rows, self._time_axis: room}
        shapes = [tuple(sizes.get(axis, size) for axis, size in enumerate(entry.shape)) for entry in entries]
        self._tensors = engine.zeros(shapes, np.dtype(np.float32))
        self._views: tuple[int, dict[str, dict[str, Tensor]]] = (0, {})

    def named(self, prefix: str, rows: int) -> dict[str, Tensor]:
        """The first `rows` rows of each tensor, as the values `past.NAME` or `present.NAME`."""
        if self._views[0] != rows:
            views = list(zip(self._entries, self._engine.first_rows(self._tensors, rows), strict=True))
            named = {role: {f"{role}.{e.name}": view for e, view in views} for role in ("past", "present")}
            self._views = (rows, named)
        return self._views[1][prefix]

    def fill(self, tensors: Sequence[Tensor], moves: Sequence[Move]) -> None:
        self._engine.copy(tensors, self._tensors, self._time_axis, moves)

    def rearranged(self, parents: Sequence[int], lengths: Sequence[int], alike: Sequence[int]) -> "Buffers":
        """Buffers whose row i holds this one's row `parents[i]`: the same buffers, where that is safe.

        The first `alike[i]` of its `lengths[i]` positions are in row i already.
        """
        moved = [row for row, parent in enumerate(parents) if row != parent]
        if len(parents) > self.rows or not set(parents).isdisjoint(moved):
            return self.resized(len(parents), self.room, parents, lengths)
        moves = [Move(parents[row], row, alike[row], alike[row], lengths[row] - alike[row]) for row in moved]
        if moves:
            self.fill(self._tensors, moves)
        return self

    def resized(self, rows: int, room: int, parents: Sequence[int], lengths: Sequence[int]) -> "Buffers":
        resized = Buffers(self._engine, self._entries, rows, room)
        moves = [Move(parent, row, 0, 0, lengths[row]) for row, parent in enumerate(parents)]
        resized.fill(self._tensors, moves)
        return resized

    def extended(self, lengths: Sequence[int], other: "Buffers", other_lengths: Sequence[int]) -> "Buffers":
        """Buffers that hold this one's rows, then the other's."""
        count, longest = len(lengths) + len(other_lengths), max(*lengths, *other_lengths)
        joined = self
        if count > self.rows or longest > self.room:
            joined = self.resized(count, max(self.room, other.room), range(len(lengths)), lengths)
        moves = [Move(row, len(lengths) + row, 0, 0, length) for row, length in enumerate(other_lengths)]
        joined.fill(other._tensors, moves)
        return joined


def seat(parents: Sequence[int], seats: range) -> list[int]:
    """A different seat for each of `parents`. One that already sits in `seats` stays there."""
    taken: dict[int, int] = {}
    for index, parent in enumerate(parents):
        if parent in seats:
            taken.setdefault(parent, index)
    staying = {index: place for place, index in taken.items()}
    free = (place for place in seats if place not in taken)
    return [staying[index] if index in staying else next(free) for index in range(len(parents))]
