"""The cross-attention cache: what the encoder made of each prompt."""

from collections.abc import Sequence

import numpy as np

from inkhorn.model.plan import StagePlan
from inkhorn.model.prefill import batches_by_length
from inkhorn.model.static.buffers import Buffers
from inkhorn.runtime.interface import Array, Engine, Move

# Enough rows for the kernels' full speed, and few enough to keep padding and memory small.
_TOKENS_PER_RUN = 192
# ONNX Runtime's attention reads every position of the buffers, so they shrink once the long prompts are done.
_LEAST_USED_SHARE = 0.7


class CrossCache:
    def __init__(self, engine: Engine, buffers: Buffers, lengths: list[int]) -> None:
        self._engine = engine
        self._buffers = buffers
        self._lengths = lengths
        self._feeds: dict[str, object] | None = None

    @classmethod
    async def encode(cls, plan: StagePlan, engine: Engine, prompts: Sequence[Sequence[int]]) -> "CrossCache":
        entries = [entry for entry in plan.variant.caches if entry.kind == "cross"]
        names = tuple(f"present.{entry.name}" for entry in entries)
        lengths = [len(prompt) for prompt in prompts]
        buffers = Buffers(engine, entries, len(prompts), max(lengths))
        for group in batches_by_length(lengths, _TOKENS_PER_RUN):
            mask = _mask([lengths[index] for index in group], lengths[group[0]])
            ids = np.zeros(mask.shape, np.int64)
            ids[mask == 1] = [token for index in group for token in prompts[index]]
            values = plan.run("once", {"source_ids": ids, "source_mask": mask}, keep=names)
            moves = [Move(row, index, 0, 0, lengths[index]) for row, index in enumerate(group)]
            buffers.fill([values[name] for name in names], moves)
            await engine.yield_to_loop()
        return cls(engine, buffers, lengths)

    def __len__(self) -> int:
        return len(self._lengths)

    def feeds(self) -> dict[str, object]:
        if self._feeds is None:
            if max(self._lengths) < _LEAST_USED_SHARE * self._buffers.room:
                rows = len(self)
                self._buffers.resize(rows, max(self._lengths), range(rows), self._lengths)
            mask = self._engine.upload(_mask(self._lengths, self._buffers.room))
            self._feeds = {**self._buffers.named("past", len(self)), "source_mask": mask}
        return self._feeds

    def select(self, parents: list[int]) -> None:
        if parents != list(range(len(self))):
            self._lengths, self._feeds = [self._lengths[parent] for parent in parents], None
            self._buffers.rearrange(parents, self._lengths, [0] * len(parents))

    def join(self, other: "CrossCache") -> None:
        own, self._lengths, self._feeds = self._lengths, self._lengths + other._lengths, None
        self._buffers.extend(own, other._buffers, other._lengths, max(self._lengths))


def _mask(lengths: Sequence[int], room: int) -> Array:
    return (np.arange(room) < np.array(lengths)[:, None]).astype(np.int32)
