"""`load` and `Model`: where decoding meets a model."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self, Unpack
from weakref import WeakValueDictionary

from inkhorn.decoding.job import Job
from inkhorn.decoding.lease import Lease
from inkhorn.decoding.loop import Generation
from inkhorn.decoding.options import Options
from inkhorn.decoding.prompts import Prompt, read_requests, to_ids
from inkhorn.decoding.results import Chunk, OnResult, Result
from inkhorn.decoding.scoring import score_windows
from inkhorn.decoding.settings import Settings, resolve, warn_of_unsupported
from inkhorn.decoding.stream import Stream
from inkhorn.decoding.words import Vocabulary
from inkhorn.errors import ModelError, OptionError
from inkhorn.model.interface import CacheSlot, LanguageModel
from inkhorn.model.load_options import LoadOptions, check_load_options, export_options
from inkhorn.model.loading import OpenModel, is_checkpoint, open_model
from inkhorn.model.manifest import Manifest, Precision
from inkhorn.model.plan import StagePlan
from inkhorn.runtime import host
from inkhorn.runtime.interface import Folder, Tokenizer
from inkhorn.runtime.progress import OnProgress
from inkhorn.tracing import span


class _TracedStream(Stream):
    """The time between chunks is the caller's, so each is a request of its own."""

    async def __anext__(self) -> Chunk:
        with span("next chunk", "request", "decode"):
            return await super().__anext__()


class Model:
    """A loaded model. Calls may overlap: they take turns, step by step."""

    def __init__(self, opened: OpenModel) -> None:
        self.manifest: Manifest = opened.manifest
        self.precision: Precision = opened.precision
        self.size: int = opened.size  # of its files, in bytes
        self.plan: StagePlan = opened.plan
        self.tokenizer: Tokenizer = opened.tokenizer
        self._language_model: LanguageModel = opened.language_model
        self._vocabulary = Vocabulary(self.tokenizer, self._language_model.traits.vocab_size)
        self._lease = Lease(self.manifest.name, opened.close)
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
            return (await self._single(prompt, draft, cache, on_prefill, options).finish())[0]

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
        return _TracedStream(self._single(prompt, draft, cache, on_prefill, options))

    async def generate_batch(
        self,
        prompts: Iterable[Prompt],
        *,
        drafts: Sequence[Prompt | None] | None = None,
        length_limits: Sequence[int | None] | None = None,
        on_result: OnResult | None = None,
        **options: Unpack[Options],
    ) -> list[Result]:
        """`generate` for any number of prompts, with the results in their order.

        `length_limits` caps each prompt's new tokens. `on_result(index, result)` is called as each finishes.
        """
        with span("generate_batch", "request", "decode"):
            job = self._job(options)
            requests = read_requests(job, prompts, drafts, length_limits)
            generation = Generation(self._language_model, self._lease, job, requests, on_result=on_result)
            return await generation.finish()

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
        job = self._job(options, defaults={})
        (request,) = read_requests(job, [prompt])
        ids = to_ids(continuation, self.tokenizer.encode_target, job.traits.vocab_size, "The continuation")
        logprobs: list[float] = []
        with self._lease, span("score", "request", "decode"):
            async for window in score_windows(self._language_model, request, ids, prefill_window):
                self._lease.check()
                logprobs += window
        return logprobs

    def check_options(self, **options: Unpack[Options]) -> Settings:
        """Raise the `OptionError` that `generate` would, without any work. Gives the values in effect."""
        return self._job(options).settings

    @property
    def closed(self) -> bool:
        return self._lease.closed

    async def close(self) -> None:
        """Free the model's memory. Calls that are under way fail at their next step."""
        self._lease.close()

    async def __aenter__(self) -> Self:
        self._lease.check()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    def _job(self, options: Mapping[str, object], defaults: Mapping[str, object] | None = None) -> Job:
        self._lease.check()
        traits = self._language_model.traits
        with span("read options", "decoding"):
            settings = resolve(options, self.manifest.generation if defaults is None else defaults, traits)
            return Job(settings, traits, self._vocabulary, self.manifest.pad_id)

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
        job = self._job(options)
        requests = read_requests(job, [prompt], [draft])
        generation = Generation(self._language_model, self._lease, job, requests, slot, on_prefill)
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
    check_load_options(precision, options)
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
