"""The loop as a stream of chunks."""

from typing import Self

from inkhorn.decoding.loop import Generation
from inkhorn.decoding.results import Chunk, Result


class Stream:
    """The model works only while the next chunk is awaited, so leaving a stream early is safe."""

    def __init__(self, generation: Generation) -> None:
        self._generation = generation
        self._chunks = generation.run(streaming=True)
        self._over = False

    @property
    def result(self) -> Result:
        """The whole result. Until the last chunk it has the chunks so far, and counts as cancelled."""
        return self._generation.results()[0]

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Chunk:
        if self._over:
            raise StopAsyncIteration
        with self._generation.lease:
            chunk = await anext(self._chunks)
        if chunk.finish_reason:
            await self.aclose()
        return chunk

    async def aclose(self) -> None:
        self._over = True
        await self._chunks.aclose()
