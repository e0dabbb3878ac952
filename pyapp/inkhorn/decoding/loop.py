"""The one loop and its step. `generate`, `generate_batch` and `stream` are views of it."""

from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inkhorn.decoding.filters import run_processors
from inkhorn.decoding.options import Option
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.results import Chunk, OnResult, Result
from inkhorn.decoding.scheduler import Scheduler
from inkhorn.decoding.search import Prediction, Search, SearchContext
from inkhorn.decoding.speculative import Picked, SpeculativeDecoder
from inkhorn.decoding.transcript import Transcript
from inkhorn.decoding.values import whole
from inkhorn.errors import InkhornError
from inkhorn.model.interface import Cache, CacheSlot, Floats, LanguageModel
from inkhorn.runtime.progress import OnProgress, notify
from inkhorn.tracing import span

TOKENS_PER_CHUNK = Option(whole(1), "", name="tokens_per_chunk")


@dataclass
class Generation:
    model: LanguageModel
    check_open: Callable[[], None]
    context: SearchContext
    prompts: Sequence[EncodedPrompt]
    slot: CacheSlot | None = None
    on_prefill: OnProgress | None = None
    on_result: OnResult | None = None
    tokens_per_chunk: int = 1
    lost_slot: bool = False  # to a later call

    def __post_init__(self) -> None:
        self.context.prepare(self.prompts)
        self._transcripts = [Transcript(self.context, prompt) for prompt in self.prompts]
        self._preempted: dict[int, Search] = {}

    async def run(self, *, streaming: bool) -> AsyncGenerator[Chunk, None]:
        """Gives each prompt's last chunk, and with `streaming` or `on_token` those before it."""
        on_token = self.context.settings.on_token
        is_heard = streaming or on_token
        waiting = Scheduler(self.context.settings, self.model.traits, self.prompts)
        batch = Batch(self.model, self.context)
        while waiting or batch.searches:
            if waiting.may_preempt and (search := waiting.preempt(batch.searches)):
                self._preempted[search.prompt.index] = search
                batch.remove(search)
            elif group := waiting.admit(batch.searches):
                await self._start(group, batch)
            self._check()
            for search in batch.step():
                wanted = not search.running or (is_heard and self._ends_chunk(search))
                if wanted and (chunk := self._transcripts[search.prompt.index].update(search)):
                    stop = await notify(on_token, chunk) is False
                    await self._report(chunk)
                    yield chunk
                    if stop:
                        return
            await self.model.yield_to_loop()

    def results(self) -> list[Result]:
        """In the order of the prompts. Whatever has not finished counts as cancelled."""
        return [transcript.result or transcript.so_far() for transcript in self._transcripts]

    async def _start(self, group: Sequence[EncodedPrompt], batch: "Batch") -> None:
        self._check()
        strategy = self.context.strategy
        search_class = strategy.search_class()
        cache = await self.model.start(
            [prompt.tokens for prompt in group],
            window=self.context.settings.prefill_window,
            hidden=strategy.needs_hidden_states,
            slot=self.slot,
            on_prefill=self.on_prefill,
        )
        searches = [self._preempted.pop(one.index, None) or search_class(self.context, one) for one in group]
        for row, search in enumerate(searches):
            search.begin(cache, row)
        batch.add(searches, cache)
        await self.model.yield_to_loop()

    def _ends_chunk(self, search: Search) -> bool:
        return len(search.running[0].tokens) % self.tokens_per_chunk == 0

    async def _report(self, chunk: Chunk) -> None:
        if (on_result := self.on_result) and (result := self._transcripts[chunk.index].result):
            await notify(lambda finished: on_result(chunk.index, finished), result)

    def _check(self) -> None:
        self.check_open()
        if self.lost_slot:
            raise InkhornError("A later call has taken over this call's cache. Give each its own CacheSlot.")


class Batch:
    """The running searches and their cache.

    Every search has equally many rows, which is cheapest for the cache. Spare ones copy its last.
    """

    def __init__(self, model: LanguageModel, context: SearchContext) -> None:
        self.searches: list[Search] = []
        self._context = context
        self._decoder = SpeculativeDecoder(model, context)
        self._cache: Cache | None = None
        self._width = 1
        # Picking keeps the logits in the runtime. A pick that a filter rejects is taken back.
        self._may_pick = (
            context.strategy.takes_best_token
            and not (context.settings.processors or context.settings.logprobs)
            and all(one.only_bans and model.traits.can_draft for one in context.filters)
        )
        self._steps_without_picking = 0

    def step(self) -> list[Search]:
        """Forward, filter and choose: every search gains a token. Gives them all; those done leave."""
        assert self._cache is not None
        searches, parents = self.searches, None
        own_tokens = [search.next_tokens() for search in searches]
        tokens = [token for own in own_tokens for token in _padded(own, self._width)]
        while parents is None:
            pick = self._may_pick and self._steps_without_picking <= 0
            output = self._decoder.forward(self._cache, searches, tokens, pick=pick)
            with span("choose", "decoding"):
                if not isinstance(output, Prediction):
                    parents = self._accept(output, self._cache)
                    continue
                self._steps_without_picking -= 1
                pairs = self._by_search(output, own_tokens)
                scores: Iterable[Floats] = (search.filter_logits(part) for search, part in pairs)
                if self._context.settings.processors:
                    scores = self._processed(list(scores))
                parents = [
                    one.choose(one.filtered(one.running[: len(own)], own, processed=True), part)
                    for (one, part), own in zip(pairs, scores, strict=True)
                ]
        self._keep(parents, self._cache)
        return searches

    def add(self, searches: Sequence[Search], cache: Cache) -> None:
        """`cache` has one row for each search."""
        width = max(len(searches[0].next_tokens()), self._width if self.searches else 1)
        _arrange(cache, 1, [[0]] * len(searches), width)
        if self._cache is None:
            self._cache = cache
        else:
            self._decoder.drop_draft(self._cache)
            _arrange(self._cache, self._width, [list(range(self._width))] * len(self.searches), width)
            self._cache.join(cache)
        self._width = width
        self.searches += searches

    def remove(self, search: Search) -> None:
        """Take one of several searches out, and free its rows."""
        assert self._cache is not None
        rows = [[] if one is search else list(range(self._width)) for one in self.searches]
        _arrange(self._cache, self._width, rows, self._width)
        self.searches.remove(search)

    def _accept(self, picked: Picked, cache: Cache) -> list[list[int]] | None:
        """Go on with the best tokens, or give None and take the step back."""
        pairs = list(zip(self.searches, picked, strict=True))
        if not self._context.filters or all(search.keeps_best(token) for search, (token, _) in pairs):
            return [search.go_on_with(search.extend(search.running[0], *pick)) for search, pick in pairs]
        self._decoder.drop_draft(cache)
        cache.cut(1)
        self._steps_without_picking = len(pairs)  # the more rows, the sooner the next pick is rejected
        return None

    def _by_search(self, whole: Prediction, tokens: Sequence[list[int]]) -> list[tuple[Search, Prediction]]:
        parts = []
        for place, own in enumerate(tokens):
            rows = slice(place * self._width, place * self._width + len(own))
            hidden = None if whole.hidden is None else whole.hidden[rows]
            parts.append(Prediction(whole.logits[rows], whole.log_norms[rows], hidden))
        return list(zip(self.searches, parts, strict=True))

    def _processed(self, scores: Sequence[Floats]) -> list[Floats]:
        """The caller's processors see the rows of all prompts at once."""
        sequences = [
            search.prompt.prefix + hypothesis.tokens
            for search, own in zip(self.searches, scores, strict=True)
            for hypothesis in search.running[: len(own)]
        ]
        together = run_processors(
            self._context.settings, self._context.pad_id, sequences, np.concatenate(scores)
        )
        return np.split(together, np.cumsum([len(own) for own in scores[:-1]], dtype=np.intp))

    def _keep(self, parents: Sequence[list[int]], cache: Cache) -> None:
        width = max(map(len, parents))
        if width == 0:
            self._decoder.drop_draft(cache)
            self.searches, self._cache = [], None
            return
        _arrange(cache, self._width, parents, width)
        self.searches = [search for search in self.searches if search.running]
        self._width = width


def _arrange(cache: Cache, width: int, parents: Sequence[list[int]], new_width: int) -> None:
    """Of each search's `width` rows, keep its `parents`."""
    rows = [place * width + row for place, own in enumerate(parents) for row in _padded(own, new_width)]
    if rows != list(range(len(parents) * width)):
        cache.select(rows)


def _padded(items: list[int], length: int) -> list[int]:
    return items + items[-1:] * (length - len(items))
