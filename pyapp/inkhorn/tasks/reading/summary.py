"""`summarize`: a text of any length, in chunks and then over their summaries."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from inkhorn.api import Model
from inkhorn.decoding.options import Options, read_options
from inkhorn.decoding.results import Chunk, OnToken, Result
from inkhorn.documents.document import Document
from inkhorn.documents.formats.plain import read_plain
from inkhorn.documents.formats.table import read_document
from inkhorn.documents.limits import MAX_CHARACTERS, check_limit
from inkhorn.documents.text.sentences import sentence_spans
from inkhorn.errors import ModelError, OptionError
from inkhorn.runtime.progress import OnProgress, Progress, check_callbacks, notify
from inkhorn.tasks.arguments import check_file, check_model, check_type
from inkhorn.tasks.chat.template import open_chat_template
from inkhorn.tasks.reading.postprocess import RepeatFilter, Truecaser
from inkhorn.tasks.reading.preprocess import fold_accents, split_into_chunks, unknown_share
from inkhorn.tasks.warning import OnWarning, SegmentWarning, warn
from inkhorn.tracing import span

_GREEDY = {"num_beams": 1, "do_sample": False}
_INSTRUCTION = "{text}\n\nSummarize the text above in two or three sentences."
_MAX_PROMPT_TOKENS = 1024  # small models lose the thread of more, whatever their context
_MIN_CHUNK_TOKENS = 32
_SHORTEST_INPUT = 16  # tokens; given less, a model makes things up
_MOST_UNKNOWN = 0.1
_SUMMARY_TOKENS = 200
_PART_TOKENS = 100
_CHUNKS_AT_ONCE = 4
_LENGTHS = ("max_new_tokens", "max_length", "min_new_tokens", "min_length")
_FOR_THE_FINAL_SUMMARY = (*_LENGTHS, "force_words", "force_words_ids", "stop_strings")

Prompter = Callable[[str], list[int]]

# The options and the chunks' summaries of a call that was stopped, for the next call to go on from.
_interrupted: WeakKeyDictionary[Model, tuple[dict[str, Any], dict[str, str]]] = WeakKeyDictionary()


async def summarize(
    model: Model,
    text: str | bytes,
    *,
    name: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
    **options: Unpack[Options],
) -> str:
    """Summarise a text, or the bytes of a file called `name`. `on_token` gets the final summary only."""
    check_model(model)
    check_type("text", text, str | bytes | bytearray | memoryview, "a string or a file's bytes")
    check_file(name := "" if name is None else name, encoding)
    check_callbacks(on_progress=on_progress, on_warning=on_warning)
    with span("summarize", "request", "handle text"):
        summarizer = _Summarizer(model, await _prompter(model), options, on_progress, on_warning)
        document = await _read(text, os.fspath(name), encoding)
        for line, reason in document.omissions:
            omitted = SegmentWarning(line, f"Left out of the summary: {reason}", document.place(line))
            await warn(on_warning, omitted)
        return await summarizer.run(document.prose())


class SummaryWarning(SegmentWarning):
    """A summary is doubtful as a whole, so `line` is always 1."""

    def __str__(self) -> str:
        return self.reason


async def _read(text: str | bytes, name: str, encoding: str | None) -> Document:
    if not isinstance(text, str):
        return await read_document(bytes(text), name, encoding=encoding)
    if encoding is not None:
        raise OptionError("encoding is for a file's bytes, and a string is decoded already. Leave it out.")
    check_limit(len(text), MAX_CHARACTERS, "The text", "characters")
    if name:
        return await read_document(text.encode(errors="replace"), name, encoding="utf-8")
    return read_plain(text.removeprefix("\ufeff"))


async def _prompter(model: Model) -> Prompter:
    tasks, tokenizer = model.manifest.tasks, model.tokenizer
    if (prefix := tasks.summarize) is not None:
        return lambda text: tokenizer.encode(prefix + text, plain=True)
    if tasks.chat_template is None:
        raise ModelError(f"{model.manifest.name} does not summarise. Use a T5, BART or chat model.")
    template = await open_chat_template(tasks, tokenizer)
    return lambda text: template.encode([{"role": "user", "content": _INSTRUCTION.format(text=text)}])


class _Summarizer:
    def __init__(
        self,
        model: Model,
        prompt: Prompter,
        options: Mapping[str, Any],
        on_progress: OnProgress | None,
        on_warning: OnWarning | None,
    ) -> None:
        checked = read_options(options)
        if (checked.get("num_return_sequences") or 1) > 1:
            raise OptionError("A text has one summary, so num_return_sequences has no use. Leave it out.")
        if checked.get("truncate"):
            raise OptionError("truncate has no use in a summary: a long text is split, never cut.")
        self._model, self._prompt = model, prompt
        self._on_progress, self._on_warning = on_progress, on_warning
        self._on_token: OnToken | None = checked.pop("on_token", None)
        self._final: dict[str, Any] = _GREEDY | {name: options[name] for name in checked}
        self._has_own_length = bool(checked.get("max_new_tokens") or checked.get("max_length"))
        if not self._has_own_length:
            least = checked.get("min_new_tokens") or checked.get("min_length") or 0
            self._final["max_new_tokens"] = least + _SUMMARY_TOKENS
        model.check_options(**self._final)
        self._chunk_size = self._chunk_limit(checked.get("max_prompt_tokens"))
        # Each round must leave much less than it got.
        self._partial = {
            name: value for name, value in self._final.items() if name not in _FOR_THE_FINAL_SUMMARY
        }
        self._partial["max_new_tokens"] = min(_PART_TOKENS, self._chunk_size // 4)
        self._done, self._total = 0, 1

    def _chunk_limit(self, own_limit: int | None) -> int:
        """The tokens of text that one prompt holds."""
        manifest = self._model.manifest
        limit = min(manifest.max_prompt_tokens, own_limit or _MAX_PROMPT_TOKENS)
        if manifest.decoder_start_id is None:
            limit = min(limit, manifest.max_positions - min(_SUMMARY_TOKENS, manifest.max_positions // 4))
        needed = len(self._prompt("")) + 4  # text may split differently where it meets the instruction
        if limit < needed + _MIN_CHUNK_TOKENS:
            raise OptionError(
                f"A summary needs prompts of {needed + _MIN_CHUNK_TOKENS} tokens; the limit is {limit}."
            )
        return limit - needed

    async def run(self, prose: str) -> str:
        text = fold_accents(prose, self._model.tokenizer)
        chunks = await self._split(text)
        # A round has at most a quarter of the chunks of the one before: a third more in all.
        self._total = 1 if len(chunks) <= 1 else len(chunks) + math.ceil((len(chunks) + 1) / 3)
        await self._advance(0)
        if len(chunks) <= 1 and (self._count(text) < _SHORTEST_INPUT or not any(map(str.isalpha, text))):
            summary = prose.strip()
            await notify(self._on_token if summary else None, Chunk(summary, [], finish_reason="end"))
        else:
            await self._warn_if_unreadable(text)
            summary = await self._write(await self._map_reduce(chunks), Truecaser(text))
        _interrupted.pop(self._model, None)
        await notify(self._on_progress, Progress(self._total, self._total))
        return summary

    async def _map_reduce(self, chunks: list[str]) -> str:
        """Summarise the chunks, and then their summaries, until all fits in one prompt."""
        options, summaries = _interrupted.get(self._model, ({}, {}))
        if options != self._partial:
            summaries = {}
        _interrupted[self._model] = self._partial, summaries
        while len(chunks) > 1:
            for start in range(0, len(chunks), _CHUNKS_AT_ONCE):
                group = chunks[start : start + _CHUNKS_AT_ONCE]
                new = [chunk for chunk in dict.fromkeys(group) if chunk not in summaries]
                results = await self._model.generate_batch(list(map(self._prompt, new)), **self._partial)
                for chunk, result in zip(new, results, strict=True):
                    summaries[chunk] = self._whole_sentences(result) or await self._lead(chunk)
                await self._advance(len(group))
            shorter = await self._split("\n\n".join(dict.fromkeys(summaries[chunk] for chunk in chunks)))
            if len(shorter) >= len(chunks):
                raise ModelError(
                    f"The summaries of {self._model.manifest.name} are no shorter than the text."
                )
            chunks = shorter
        return chunks[0]

    def _whole_sentences(self, result: Result) -> str:
        repeats = RepeatFilter()
        text = repeats.feed(result.text, is_last=True)
        spans = sentence_spans(text, self._language)
        is_cut = result.finish_reason == "length" and text == result.text.strip() and len(spans) > 1
        return text[: spans[-2][1]] if is_cut else text

    async def _lead(self, chunk: str) -> str:
        """Stands in where the model writes nothing, so that the chunk still counts."""
        return (await split_into_chunks(chunk, self._language, self._count, self._chunk_size // 4))[0]

    async def _write(self, text: str, truecaser: Truecaser) -> str:
        repeats, held = RepeatFilter(), list[int]()
        must_go_on = any(self._final.get(name) for name in ("min_new_tokens", "min_length"))
        is_verbatim = any(self._final.get(name) for name in ("force_words", "force_words_ids"))

        async def pass_on(chunk: Chunk) -> object:
            held.extend(chunk.token_ids)
            is_last = chunk.finish_reason is not None
            news = chunk.text if must_go_on else repeats.feed(chunk.text, is_last=is_last)
            reason = "stop" if repeats.is_repeating else chunk.finish_reason
            news = truecaser.feed(news, is_last=reason is not None)
            if not (news or reason):
                return None
            chunk = replace(chunk, text=news, token_ids=held.copy(), finish_reason=reason)
            held.clear()
            return await notify(self._on_token, chunk) is not False and not repeats.is_repeating

        on_token = self._on_token if is_verbatim else pass_on
        result = await self._model.generate(self._prompt(text), **self._final, on_token=on_token)
        summary = result.text if is_verbatim else truecaser.text
        if not summary.strip() and result.finish_reason != "cancelled":
            await warn(self._on_warning, SummaryWarning(1, "The model wrote no summary of this text."))
        elif result.finish_reason == "length" and not self._has_own_length:
            reason = f"The summary was cut off after {len(result.token_ids)} tokens. Raise max_new_tokens."
            await warn(self._on_warning, SummaryWarning(1, reason))
        return summary

    async def _warn_if_unreadable(self, text: str) -> None:
        share = unknown_share(text, self._model.tokenizer)
        if share > _MOST_UNKNOWN:
            reason = (
                f"The model cannot read {share:.0%} of this text's letters, so the summary may be made up."
            )
            await warn(self._on_warning, SummaryWarning(1, reason))

    @property
    def _language(self) -> str:
        return self._model.manifest.tasks.source_language or "en"

    def _count(self, text: str) -> int:
        return len(self._model.tokenizer.encode(text, add_special_tokens=False, plain=True))

    async def _split(self, text: str) -> list[str]:
        return await split_into_chunks(text, self._language, self._count, self._chunk_size)

    async def _advance(self, chunks: int) -> None:
        self._done = min(self._done + chunks, self._total - 1)
        await notify(self._on_progress, Progress(self._done, self._total))
