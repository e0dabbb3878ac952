"""A summary in a model's own words: of a text in chunks, and then of their summaries."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from inkhorn.api import Model
from inkhorn.decoding.options import read_options
from inkhorn.decoding.results import Chunk, OnToken, Result
from inkhorn.documents.text.sentences import ends_sentence, sentence_spans, split_sentences
from inkhorn.errors import ModelError, OptionError
from inkhorn.runtime.progress import OnProgress, Progress, notify
from inkhorn.tasks.chat.template import open_chat_template
from inkhorn.tasks.reading.outline import Outline, Sentence
from inkhorn.tasks.reading.postprocess import RepeatFilter, SentenceGate, Truecaser
from inkhorn.tasks.reading.preprocess import fold_accents, split_into_chunks, unknown_share
from inkhorn.tasks.reading.quoting import Length, headline
from inkhorn.tasks.reading.support import Support
from inkhorn.tasks.warning import OnWarning, RemarkWarning, warn

_GREEDY = {"num_beams": 1, "do_sample": False}
_INSTRUCTION = "{text}\n\nSummarize the text above in {extent}."
_EXTENTS = {"short": "one sentence", "medium": "two or three sentences", "long": "five or six sentences"}
_MAX_PROMPT_TOKENS = 1024  # small models lose the thread of more, whatever their context
_MIN_CHUNK_TOKENS = 32
_SHORTEST_INPUT = 16  # tokens; given less, a model makes things up
_MOST_UNKNOWN = 0.1
_SUMMARY_TOKENS = 200
_SHORT_SUMMARY_TOKENS = 50
_PART_TOKENS = 100
_CHUNKS_AT_ONCE = 4
_LENGTHS = ("max_new_tokens", "max_length", "min_new_tokens", "min_length")
_FOR_THE_FINAL_SUMMARY = (*_LENGTHS, "force_words", "force_words_ids", "stop_strings")

Prompter = Callable[[str], list[int]]

# The options and the chunks' summaries of a call that was stopped, for the next call to go on from.
_interrupted: WeakKeyDictionary[Model, tuple[dict[str, Any], dict[str, str]]] = WeakKeyDictionary()


class WrittenSentence(NamedTuple):
    text: str
    source: Sentence | None  # the nearest in the text
    doubt: str | None  # why the text does not support it


class Abstract(NamedTuple):
    text: str
    sentences: list[WrittenSentence]


async def open_writer(
    model: Model,
    length: Length,
    options: Mapping[str, Any],
    on_progress: OnProgress | None,
    on_warning: OnWarning | None,
) -> "Writer":
    """Refuses a model or an option that cannot work, before the text is read."""
    return Writer(model, await _prompter(model, length), length, options, on_progress, on_warning)


def _prose(outline: Outline) -> str:
    """A model reads a line break as a space, so a heading gets a full stop to part it from what follows."""
    paragraphs = groupby(outline.sentences, key=lambda each: each.paragraph)
    texts = (" ".join(each.labelled for each in own) for _, own in paragraphs)
    return "\n\n".join(text if ends_sentence(text) or text[-1] in ",;:" else f"{text}." for text in texts)


async def _prompter(model: Model, length: Length) -> Prompter:
    tasks, tokenizer = model.manifest.tasks, model.tokenizer
    if (prefix := tasks.summarize) is not None:
        return lambda text: tokenizer.encode(prefix + text, plain=True)
    if tasks.chat_template is None:
        raise ModelError(f"{model.manifest.name} does not summarise. Use a T5, BART or chat model.")
    template = await open_chat_template(tasks, tokenizer)
    instruction = partial(_INSTRUCTION.format, extent=_EXTENTS[length])
    return lambda text: template.encode([{"role": "user", "content": instruction(text=text)}])


class Writer:
    def __init__(
        self,
        model: Model,
        prompt: Prompter,
        length: Length,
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
            self._final["max_new_tokens"] = least + (
                _SHORT_SUMMARY_TOKENS if length == "short" else _SUMMARY_TOKENS
            )
            self._has_own_length = length == "short"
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

    async def run(self, outline: Outline) -> Abstract:
        prose = _prose(outline)
        text = fold_accents(prose, self._model.tokenizer)
        chunks = await self._split(text)
        # A round has at most a quarter of the chunks of the one before: a third more in all.
        self._total = 1 if len(chunks) <= 1 else len(chunks) + math.ceil((len(chunks) + 1) / 3)
        await self._advance(0)
        if len(chunks) <= 1 and (self._count(text) < _SHORTEST_INPUT or not any(map(str.isalpha, text))):
            summary = "\n\n".join(outline.paragraphs)
            await notify(self._on_token if summary else None, Chunk(summary, [], finish_reason="end"))
        else:
            await self._warn_if_unreadable(text)
            summary = await self._write(await self._map_reduce(chunks), Truecaser(text), outline)
        sentences = await self._check(summary, outline)
        _interrupted.pop(self._model, None)
        await notify(self._on_progress, Progress(self._total, self._total))
        return Abstract(summary, sentences)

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

    async def _write(self, text: str, truecaser: Truecaser, outline: Outline) -> str:
        repeats, gate, held = RepeatFilter(), SentenceGate(self._language), list[int]()
        must_go_on = any(self._final.get(name) for name in ("min_new_tokens", "min_length"))
        is_verbatim = any(self._final.get(name) for name in ("force_words", "force_words_ids"))
        stand_in = ""

        async def pass_on(chunk: Chunk) -> object:
            nonlocal stand_in
            held.extend(chunk.token_ids)
            is_last = chunk.finish_reason is not None
            news = chunk.text if must_go_on else repeats.feed(chunk.text, is_last=is_last)
            reason = "stop" if repeats.is_repeating else chunk.finish_reason
            news = gate.feed(truecaser.feed(news, is_last=reason is not None), reason)
            if reason == "length" and not gate.text:
                news = stand_in = headline(outline, len(truecaser.text.split()))
            if not (news or reason):
                return None
            chunk = replace(chunk, text=news, token_ids=held.copy(), finish_reason=reason)
            held.clear()
            return await notify(self._on_token, chunk) is not False and not repeats.is_repeating

        on_token = self._on_token if is_verbatim else pass_on
        result = await self._model.generate(self._prompt(text), **self._final, on_token=on_token)
        summary = result.text if is_verbatim else stand_in or gate.text
        tokens, reason = len(result.token_ids), ""
        if stand_in:
            reason = f"The model wrote no whole sentence in {tokens} tokens, so the summary quotes the text."
        elif not summary.strip() and result.finish_reason != "cancelled":
            reason = "The model wrote no summary of this text."
        elif result.finish_reason == "length" and not self._has_own_length:
            reason = f"The summary was cut off after {tokens} tokens. Raise max_new_tokens."
        if reason:
            await warn(self._on_warning, RemarkWarning(1, reason))
        return summary

    async def _check(self, summary: str, outline: Outline) -> list[WrittenSentence]:
        support = Support(outline)
        written = [
            WrittenSentence(each, *support.check(each)) for each in split_sentences(summary, self._language)
        ]
        for text, source, doubt in written:
            if doubt:
                reason = f"Check “{text}”: {doubt}."
                line, place = (source.line, source.place) if source else (1, None)
                await warn(self._on_warning, RemarkWarning(line, reason, place, text))
        return written

    async def _warn_if_unreadable(self, text: str) -> None:
        share = unknown_share(text, self._model.tokenizer)
        if share > _MOST_UNKNOWN:
            reason = (
                f"The model cannot read {share:.0%} of this text's letters, so the summary may be made up."
            )
            await warn(self._on_warning, RemarkWarning(1, reason))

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
