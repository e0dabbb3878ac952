"""What other tools' graphs are fed in one run: tokens, masks, positions and the past, in their shapes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from inkhorn.model.checking import EMPTY
from inkhorn.model.interface import Ints
from inkhorn.model.manifest import CacheEntry, Phase
from inkhorn.model.plan import StagePlan
from inkhorn.runtime.interface import Array, Engine, Move, Port, Tensor


class Feeder:
    """For the stages of one phase. A graph holds its past in one of three ways.

    Most take the past as long as it is, and give it back longer. One with a past of a fixed length either
    *slides*: the past is at the right end, and the present ends with the new positions; or it has a
    *buffer*: the past is at the left end, and the present is that buffer with the new positions written in.
    """

    def __init__(self, plan: StagePlan, engine: Engine, phase: Phase) -> None:
        variant = plan.variant
        self.phase = phase
        self.width = variant.widths.get(phase)
        self._engine = engine
        self._ports = plan.ports_taking(phase)
        self._padding = variant.cache_padding
        self._entries = {f"past.{entry.name}": entry for entry in variant.caches}
        self._own = [past for past, entry in self._entries.items() if entry.kind == "self"]
        # A merged decoder's branch for the first step has the inputs, but does not read them.
        ignores_past = phase == "first" and "has_past" in self._ports
        self.takes_past = bool(self._own) and self._own[0] in self._ports and not ignores_past
        self.one_row = any(port.size(0) == 1 and len(port.shape or ()) > 1 for port in self._ports.values())
        self._room = self._size(self._own[0], self._entries[self._own[0]].time_axis) if self._own else None
        self._mask_size = self._size("token_mask", 1)
        self._buffer = bool(self._room) and ("last_positions" in self._ports or self._room == self._mask_size)
        if self.takes_past and self.width and self._mask_size and not self._room:
            self._room = self._mask_size - self.width
        self._empties = {
            value: _empty(port) for value, port in self._ports.items() if value.startswith(EMPTY)
        }

    @property
    def most_positions(self) -> int | None:
        """How long a sequence may be after a run with one real token."""
        if self._room is None:
            return None
        return self._room - (self.width or 1) + 1 if self._buffer else self._room + 1

    def feeds(self, tokens: Ints, length: int, kept: Mapping[str, Tensor], last: int) -> dict[str, Any]:
        """`tokens` [rows, width] follow the `length` positions that `kept` holds.

        Padding at their end is masked by causality alone. With zeros in the mask, GroupQueryAttention would
        count the past too short.
        """
        rows, width = tokens.shape
        total = length + width
        given: dict[str, Any] = {"token_ids": tokens, **self._empties, **kept}
        if "token_mask" in self._ports:
            given["token_mask"] = self._mask(rows, total, width)
        if "positions" in self._ports:
            given["positions"] = np.arange(length, total)[None].repeat(rows, axis=0)
        if "cache_positions" in self._ports:
            given["cache_positions"] = np.arange(length, total)
        if "last_positions" in self._ports:
            given["last_positions"] = np.full((rows, 1), total - 1)
        if "logits_to_keep" in self._ports:
            given["logits_to_keep"] = np.full(1 if self._ports["logits_to_keep"].shape else (), max(last, 1))
        given["total_length"] = np.array([self._room if self._buffer else total])
        given["has_past"] = np.array([length > 0])
        if length == 0:
            lacking = [past for past in self._entries if past in self._ports and past not in kept]
            given |= {past: self._blank(past, rows) for past in lacking}
        elif self._room and not self._buffer:
            for past in self._own:
                given[past] = self._blank(past, rows)
                self._copy(past, kept[past], given[past], 0, self._room - length, length)
        elif not self._buffer:
            given |= {past: self._trimmed(past, kept[past], length) for past in self._own}
        return given

    def past_after(self, past: str, old: Tensor | None, present: Tensor, length: int, width: int) -> Tensor:
        """What to keep of a run's output: the sequence from its first position on."""
        if self._buffer or not self._room:
            return present
        entry = self._entries[past]
        (joined,) = self._engine.zeros([_resized(entry, present.shape, length + width)], present.dtype)
        if old is not None:
            self._copy(past, old, joined, 0, 0, length)
        self._copy(past, present, joined, present.shape[entry.time_axis] - width, length, width)
        return joined

    def _mask(self, rows: int, total: int, width: int) -> Array:
        if not self._room:
            return np.ones((rows, total), np.int64)
        size = self._room if self._buffer else self._room + width
        mask = (np.arange(size) < total)[None].repeat(rows, axis=0)
        return mask if self._buffer else mask[:, ::-1]

    def _blank(self, past: str, rows: int) -> Tensor:
        entry = self._entries[past]
        room = self._room or 0 if entry.kind == "self" else 0
        shape = _resized(entry, (rows, *entry.shape[1:]), room)
        return self._engine.upload(np.full(shape, self._padding, self._ports[past].dtype))

    def _trimmed(self, past: str, tensor: Tensor, length: int) -> Tensor:
        """Without the padding of a window, and without what was cut."""
        entry = self._entries[past]
        if tensor.shape[entry.time_axis] == length:
            return tensor
        (trimmed,) = self._engine.zeros([_resized(entry, tensor.shape, length)], tensor.dtype)
        self._copy(past, tensor, trimmed, 0, 0, length)
        return trimmed

    def _copy(self, past: str, source: Tensor, target: Tensor, start: int, at: int, length: int) -> None:
        moves = [Move(row, row, start, at, length) for row in range(source.shape[0])]
        self._engine.copy([source], [target], self._entries[past].time_axis, moves)

    def _size(self, value: str, axis: int) -> int | None:
        return self._ports[value].size(axis) if value in self._ports else None


def _resized(entry: CacheEntry, shape: Sequence[int], positions: int) -> tuple[int, ...]:
    return (*shape[: entry.time_axis], positions, *shape[entry.time_axis + 1 :])


def _empty(port: Port) -> Array:
    return np.zeros([size if isinstance(size, int) else 0 for size in port.shape or "?"], port.dtype)
