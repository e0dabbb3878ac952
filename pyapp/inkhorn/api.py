"""`load` and `Model`: where decoding meets a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Self, Unpack
from weakref import WeakValueDictionary

from inkhorn.decoding.forced import attend_in_batches, score_windows
from inkhorn.decoding.loop import TOKENS_PER_CHUNK, Generation
from inkhorn.decoding.options import Options, Settings
from inkhorn.decoding.prompts import Prompt, encode_prompts, to_ids
from inkhorn.decoding.results import Chunk, OnResult, Result
from inkhorn.decoding.search import SearchContext
from inkhorn.decoding.settings import resolve, warn_of_unsupported
from inkhorn.decoding.text import TokenTexts
from inkhorn.errors import ModelError, OptionError
from inkhorn.model.interface import CacheSlot, Floats, LanguageModel
from inkhorn.model.load_options import LoadOptions, check_load_options, export_options
from inkhorn.model.loading import OpenModel, is_checkpoint, open_model
from inkhorn.model.manifest import Manifest, Precision
from inkhorn.model.plan import StagePlan
from inkhorn.runtime import host
from inkhorn.runtime.interface import Folder, Tokenizer
from inkhorn.runtime.progress import OnProgress, check_callbacks
from inkhorn.tracing import span


class _RefCount:
    """Counts the calls at work. After `close` they fail at their next step, and the last frees the model."""

    def __init__(self, name: str, free: Callable[[], None]) -> None:
        self.closed = False
        self._name = name
        self._free = free
        self._holders = 0

    def check(self) -> None:
        if self.closed:
            raise ModelError(f"The model {self._name} is closed. Load it again to use it.")

    def close(self) -> None:
        if not self.closed:
            with self:
                self.closed = True

    def __enter__(self) -> None:
        self.check()
        self._holders += 1

    def __exit__(self, *error: object) -> None:
        self._holders -= 1
        if self.closed and not self._holders:
            self._free()


class Stream:
    """The model works only while the next chunk is awaited, so leaving a stream early is safe."""

    def __init__(self, generation: Generation, in_use: _RefCount) -> None:
        self._in_use = in_use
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
        # The time between chunks is the caller's, so each is a request of its own.
        with span("next chunk", "request", "decode"), self._in_use:
            chunk = await anext(self._chunks)
            if chunk.finish_reason:
                await self.aclose()
        return chunk

    async def aclose(self) -> None:
        self._over = True
        await self._chunks.aclose()


class Model:
    """A loaded model. Calls may overlap: they take turns, step by step."""

    def __init__(self, opened: OpenModel) -> None:
        self.manifest: Manifest = opened.manifest
        self.precision: Precision = opened.precision
        self.size: int = opened.size  # of its files, in bytes
        self.plan: StagePlan = opened.plan
        self.tokenizer: Tokenizer = opened.tokenizer
        self._language_model: LanguageModel = opened.language_model
        self._traits = opened.language_model.traits
        self.has_attention: bool = self._traits.has_attention  # for `attend`
        self._texts = TokenTexts(self.tokenizer, self._traits.vocab_size)
        self._in_use = _RefCount(self.manifest.name, opened.close)
        self._slot_users: WeakValueDictionary[int, Generation] = WeakValueDictionary()
        warn_of_unsupported(self.manifest.name, self.manifest.generation)

    def __repr__(self) -> str:
        return f"<Model {self.manifest.name} ({self.precision}{', closed' if self.closed else ''})>"

    async def generate(
        self,
        prompt: Prompt,
        *,
        draft: Prompt | None = None,
        cache: CacheSlot | None = None,
        on_prefill: OnProgress | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Continue or answer `prompt`, which is text or token ids.

        `draft` is a guess at the result, which makes greedy search faster and changes nothing else.
        `cache` keeps what the model has read for the next call.
        """
        with span("generate", "request", "decode"):
            return (await self._finish(self._single(prompt, draft, cache, on_prefill, options)))[0]

    def stream(
        self,
        prompt: Prompt,
        *,
        draft: Prompt | None = None,
        cache: CacheSlot | None = None,
        on_prefill: OnProgress | None = None,
        **options: Unpack[Options],
    ) -> Stream:
        """`generate`, chunk by chunk. Afterwards the stream's `.result` has the whole."""
        return Stream(self._single(prompt, draft, cache, on_prefill, options), self._in_use)

    async def generate_batch(
        self,
        prompts: Iterable[Prompt],
        *,
        drafts: Sequence[Prompt | None] | None = None,
        length_limits: Sequence[int | None] | None = None,
        on_result: OnResult | None = None,
        tokens_per_chunk: int = 1,
        **options: Unpack[Options],
    ) -> list[Result]:
        """`generate` for many prompts, with the results in their order.

        `length_limits` caps each prompt's new tokens. `on_result(index, result)` is called as each finishes.
        `on_token` hears of a prompt only once in `tokens_per_chunk` tokens, and at its end.
        """
        with span("generate_batch", "request", "decode"):
            check_callbacks(2, on_result=on_result)
            generation = self._generation(options, prompts, drafts, length_limits)
            generation.on_result = on_result
            generation.tokens_per_chunk = TOKENS_PER_CHUNK.read(tokens_per_chunk) or 1
            return await self._finish(generation)

    async def score(
        self,
        prompt: Prompt,
        continuation: Prompt,
        *,
        truncate: bool = False,
        max_prompt_tokens: int | None = None,
        prefill_window: int | None = None,
    ) -> list[float]:
        """The log-probability of each token of `continuation`. Text gets no end token added."""
        options = {
            "truncate": truncate,
            "max_prompt_tokens": max_prompt_tokens,
            "prefill_window": prefill_window,
        }
        settings = self._context(options, defaults={}).settings
        (encoded,) = encode_prompts(settings, self._traits, self.tokenizer, [prompt])
        ids = to_ids(continuation, self.tokenizer.encode_target, self._traits.vocab_size, "The continuation")
        logprobs: list[float] = []
        with self._in_use, span("score", "request", "decode"):
            async for window in score_windows(self._language_model, encoded, ids, settings.prefill_window):
                self._in_use.check()
                logprobs += window
        return logprobs

    async def attend(self, pairs: Sequence[tuple[Sequence[int], Sequence[int]]]) -> list[Floats | None]:
        """For the ids of each prompt and its continuation, the attention of the heads that align words.

        It is [continuation, heads, prompt], or None if the model has no such output or the pair does not fit.
        """
        traits, found = self._traits, dict[int, Floats]()
        fitting = [
            index
            for index, (prompt, continuation) in enumerate(pairs if traits.has_attention else ())
            if 0 < len(prompt) <= traits.max_prompt_tokens and len(continuation) < traits.max_positions
        ]
        prompts, continuations = (
            [to_ids(pairs[index][side], self.tokenizer.encode, traits.vocab_size, name) for index in fitting]
            for side, name in enumerate(("The prompt", "The continuation"))
        )
        with self._in_use, span("attend", "request", "decode"):
            async for index, attention in attend_in_batches(self._language_model, prompts, continuations):
                self._in_use.check()
                found[fitting[index]] = attention
        return [found.get(index) for index in range(len(pairs))]

    def check_options(self, **options: Unpack[Options]) -> Settings:
        """Raise the `OptionError` that `generate` would, without any work. Gives the values in effect."""
        return self._context(options, self.manifest.generation).settings

    @property
    def closed(self) -> bool:
        return self._in_use.closed

    async def close(self) -> None:
        """Free the model's memory. Calls that are under way fail at their next step."""
        self._in_use.close()

    async def __aenter__(self) -> Self:
        self._in_use.check()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    def _context(self, options: Mapping[str, object], defaults: Mapping[str, object]) -> SearchContext:
        self._in_use.check()
        with span("read options", "decoding"):
            return SearchContext(resolve(options, defaults, self._traits), self._texts, self.manifest.pad_id)

    def _generation(
        self,
        options: Options,
        prompts: Iterable[Prompt],
        drafts: Sequence[Prompt | None] | None,
        length_limits: Sequence[int | None] | None = None,
    ) -> Generation:
        context = self._context(options, self.manifest.generation)
        encoded = encode_prompts(
            context.settings, self._traits, self.tokenizer, prompts, drafts, length_limits
        )
        return Generation(self._language_model, self._in_use.check, context, encoded)

    async def _finish(self, generation: Generation) -> list[Result]:
        with self._in_use:
            async for _ in generation.run(streaming=False):
                pass
        return generation.results()

    def _single(
        self,
        prompt: Prompt,
        draft: Prompt | None,
        slot: CacheSlot | None,
        on_prefill: OnProgress | None,
        options: Options,
    ) -> Generation:
        if not isinstance(slot, CacheSlot | None):
            raise OptionError(f"cache must be an inkhorn.CacheSlot, not {type(slot).__name__}.")
        check_callbacks(on_prefill=on_prefill)
        generation = self._generation(options, [prompt], [draft])
        generation.slot, generation.on_prefill = slot, on_prefill
        if slot is not None:
            if earlier := self._slot_users.get(id(slot)):
                earlier.lost_slot = True
            self._slot_users[id(slot)] = generation
        return generation


async def load(
    source: str | Path,
    precision: Precision | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[LoadOptions],
) -> Model:
    """Load a model from a folder, a URL or a Hub id. A checkpoint is converted on first use.

    Another tool's ONNX export runs as it is.
    """
    if not isinstance(source, str | PathLike):
        raise OptionError(f"source must be a folder, a URL or a Hub id, not {type(source).__name__}.")
    check_load_options(precision, options)
    check_callbacks(on_progress=on_progress)
    with span("load", "request", "set up"):
        folder = await _find(str(source), precision, options)
        return Model(await open_model(folder, precision, on_progress, options))


async def _find(source: str, precision: Precision | None, options: LoadOptions) -> Folder:
    folder = await host.folders.open_folder(source)
    if folder is not None and not is_checkpoint(folder, options):
        return folder
    if export_options(options):
        raise ModelError(f"An export is loaded from a folder or a URL, and {source!r} is neither.")
    from inkhorn.convert import ensure_converted

    with span("convert", "load"):
        converted = await host.folders.open_folder(str(ensure_converted(source, precision)))
    assert converted is not None
    return converted
