"""The one loop. `generate`, `generate_batch` and `stream` are views of it."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass

from inkhorn.decoding.batch import Batch
from inkhorn.decoding.job import Job, Request
from inkhorn.decoding.lease import Lease
from inkhorn.decoding.refill import Queue
from inkhorn.decoding.results import Chunk, OnResult, Result
from inkhorn.decoding.strategies import search_for
from inkhorn.decoding.transcript import Transcript
from inkhorn.errors import InkhornError
from inkhorn.model.interface import CacheSlot, LanguageModel
from inkhorn.runtime.progress import OnProgress, notify


@dataclass
class Generation:
    model: LanguageModel
    lease: Lease
    job: Job
    requests: Sequence[Request]
    slot: CacheSlot | None = None
    on_prefill: OnProgress | None = None
    on_result: OnResult | None = None
    lost_slot: bool = False  # to a later call

    def __post_init__(self) -> None:
        self._transcripts = [Transcript(self.job, request.index) for request in self.requests]

    async def run(self, *, streaming: bool) -> AsyncGenerator[Chunk, None]:
        """Gives each prompt's last chunk, and with `streaming` or `on_token` those before it."""
        on_token = self.job.settings.on_token
        queue, batch = Queue(self.job, self.requests), Batch(self.model, self.job)
        while queue or batch.searches:
            if group := queue.admit(batch.searches):
                await self._start(group, batch)
            self._check()
            for search in batch.advance():
                wanted = streaming or on_token or not search.running
                if wanted and (chunk := self._transcripts[search.request.index].update(search)):
                    stop = await notify(on_token, chunk) is False
                    await self._report(chunk)
                    yield chunk
                    if stop:
                        return
            await self.model.breathe()

    async def finish(self) -> list[Result]:
        with self.lease:
            async for _ in self.run(streaming=False):
                pass
        return self.results()

    def results(self) -> list[Result]:
        """In the order of the prompts. Whatever has not finished counts as cancelled."""
        return [transcript.result or transcript.so_far() for transcript in self._transcripts]

    async def _start(self, group: Sequence[Request], batch: Batch) -> None:
        self._check()
        settings = self.job.settings
        cache = await self.model.start(
            [request.prompt for request in group],
            window=settings.prefill_window,
            hidden=settings.strategy == "contrastive search",
            slot=self.slot,
            on_prefill=self.on_prefill,
        )
        searches = [search_for(settings.strategy)(self.job, request) for request in group]
        for row, search in enumerate(searches):
            search.begin(cache, row)
        batch.add(searches, cache)
        await self.model.breathe()

    async def _report(self, chunk: Chunk) -> None:
        if (on_result := self.on_result) and (result := self._transcripts[chunk.index].result):
            await notify(lambda finished: on_result(chunk.index, finished), result)

    def _check(self) -> None:
        self.lease.check()
        if self.lost_slot:
            raise InkhornError("A later call has taken over this call's cache. Give each its own CacheSlot.")
