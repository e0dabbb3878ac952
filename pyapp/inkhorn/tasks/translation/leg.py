"""One model, one direction and one set of options: sentences in, checked translations out."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any

from inkhorn.api import Model
from inkhorn.decoding.options import read_options
from inkhorn.decoding.results import Chunk, OnToken, Result
from inkhorn.errors import OptionError
from inkhorn.languages.tables import find_language
from inkhorn.model.catalog import PIVOT
from inkhorn.model.directions import Direction
from inkhorn.model.self_test import aligns_words, calibration_for
from inkhorn.model.sureness import sureness
from inkhorn.runtime.progress import notify
from inkhorn.tasks.translation.alphabet import alphabet_of
from inkhorn.tasks.translation.cache import Outcome
from inkhorn.tasks.translation.checks import Attempt, Finding, check_attempt, check_source
from inkhorn.tasks.translation.facts.carrying import Carrier, Wording
from inkhorn.tasks.translation.retries import IN_PIECES, Rewording, named_rewording, rewordings
from inkhorn.tasks.translation.set_phrases import set_phrase
from inkhorn.tasks.translation.spelling import fill_unknown

_GREEDY = {"num_beams": 1, "do_sample": False}
_FORCING = ("force_words", "force_words_ids")
_FORCING_BEAMS = 4
_MOST_RETRIES_IN_DOUBT = 3  # a sentence that would be kept untranslated gets them all
# Showing each token of a whole batch would take a sixth of the time, and nobody reads so many lines at once.
_MANY_SENTENCES, _TOKENS_PER_SHOWING = 8, 8
_serials = count()

OnOutcome = Callable[[str, Outcome], Awaitable[None]]
DraftFor = Callable[[str, "Leg"], Sequence[int]]  # a guess at the tokens that a leg will write for a sentence


class Leg:
    def __init__(self, model: Model, direction: Direction, options: Mapping[str, Any]) -> None:
        self.model = model
        self.source, self.to = direction.source, direction.target
        self.new_tokens = 0
        self._source, self._target = find_language(self.source), find_language(self.to)
        self._prefix = direction.prefix
        self._alphabet = alphabet_of(model) if folds_letters(self.source) else None
        given = {name: value for name, value in options.items() if name != "on_token"}
        self._tells_each_token = options.get("on_token") is not None
        checked = read_options(options)
        if (checked.get("num_return_sequences") or 1) > 1:
            raise OptionError("A text has one translation, so num_return_sequences has no use. Leave it out.")
        if checked.get("truncate"):
            raise OptionError("truncate has no use in translation: a long sentence is split, never cut.")
        self.forced: dict[str, Any] = {name: checked[name] for name in _FORCING if checked.get(name)}
        self.options: dict[str, Any] = _GREEDY | {
            name: value for name, value in given.items() if name not in _FORCING
        }
        self.forcing_beams = checked.get("num_beams") or _FORCING_BEAMS
        # Equal where a cached translation is still right. Processors may have state.
        same = f"{model.manifest.name} {self.source}>{self.to} {sorted(self.options.items())!r}"
        self.setting = f"unique {next(_serials)}" if checked.get("processors") else same
        self._calibration = calibration_for(model.manifest, self.source, self.to)
        self.aligns_words = model.has_attention and aligns_words(model.manifest)
        self._prompt_limit = min(model.manifest.max_prompt_tokens, checked.get("max_prompt_tokens") or 2**20)
        self._checked = checked
        self._carrier = Carrier(self._source, self._target, self._is_allowed)
        if given:
            model.check_options(**self.options)
        if self.forced:
            forcing: dict[str, Any] = self.options | self.forced | {"num_beams": self.forcing_beams}
            model.check_options(**forcing)

    def prompt(self, sentence: str) -> list[int]:
        sentence = self._alphabet.fold(sentence) if self._alphabet else sentence
        return self.model.tokenizer.encode(self._prefix + sentence, plain=True)

    async def generate(self, sentences: Sequence[str], **options: Any) -> list[Result]:
        """Unchecked translations, with their facts carried. Their tokens are as the model wrote them."""
        wordings = [self._wording(sentence) for sentence in sentences]
        results = await self._ask([wording.text for wording in wordings], **options)
        return [self._finished(result, wording) for result, wording in zip(results, wordings, strict=False)]

    async def _ask(self, texts: Sequence[str], **options: Any) -> list[Result]:
        prompts = [self.prompt(text) for text in texts]
        options = self.options | options
        # No translation is much longer than its source, so a loop ends early.
        least = options.get("min_new_tokens") or options.get("min_length") or 0
        caps = [least + 16 + 3 * len(prompt) for prompt in prompts]
        return await self.model.generate_batch(prompts, length_limits=caps, **options)

    def _wording(self, sentence: str) -> Wording:
        wording = self._carrier.wording(sentence)
        return wording if wording.text == sentence or self.fits(wording.text) else Wording(sentence, str)

    def fits(self, text: str) -> bool:
        return len(self.prompt(text)) <= self._prompt_limit

    def _is_allowed(self, text: str) -> bool:
        """Whether the caller's options would let the model write this."""
        checked, tokenizer = self._checked, self.model.tokenizer
        phrases = [tokenizer.decode(ids) for ids in checked.get("bad_words_ids") or ()]
        banned = [*(checked.get("bad_words") or ()), *phrases]
        present = (word.strip() for word in banned if word.strip() in text)
        if any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) for word in present):
            return False
        suppressed = checked.get("suppress_tokens")
        return not suppressed or set(suppressed).isdisjoint(tokenizer.encode_target(text))

    def _finished(self, result: Result, wording: Wording) -> Result:
        runners_up = tuple(self._finished(each, wording) for each in result.runners_up)
        return replace(
            result, text=wording.finish(self._spelled(result, wording.text)), runners_up=runners_up
        )

    def _spelled(self, result: Result, asked: str) -> str:
        """Its text, with the letters that the model could not write."""
        text = (self._filled(result) or result.text).strip()
        return self._alphabet.unfold(text, asked) if self._alphabet else text

    def _filled(self, result: Result) -> str | None:
        tokenizer = self.model.tokenizer
        if tokenizer.unknown_id not in result.token_ids or result.finish_reason == "stop":
            return None
        return fill_unknown(result.token_ids, tokenizer, self._target)

    def check(
        self, sentence: str, text: str, results: Sequence[Result], is_retry: bool = False
    ) -> list[Finding]:
        unknown = self.model.tokenizer.unknown_id
        attempt = Attempt(
            text,
            min(result.confidence for result in results),
            min(sureness(each.token_ids, each.confidences, self.model.tokenizer) for each in results),
            all(result.finish_reason in ("end", "stop") for result in results),
            any(unknown in result.token_ids and self._filled(result) is None for result in results),
            is_retry,
        )
        return check_attempt(sentence, attempt, self._source, self._target, self._calibration)

    def rewording(self, sentence: str, name: str | None) -> Rewording | None:
        return named_rewording(name, sentence, self._carrier, self._source) if name else None

    def _without_model(self, sentence: str) -> str | None:
        phrase = set_phrase(sentence, self._source, self._target)
        # What a processor would do to a set phrase cannot be told.
        if phrase and self._is_allowed(phrase) and not self._checked.get("processors"):
            return phrase
        return self._carrier.without_model(sentence)

    async def translate_fully(
        self, sentences: Sequence[str], draft_for: DraftFor, on_token: OnToken | None, on_outcome: OnOutcome
    ) -> None:
        """With retries, unless `on_token` stops the work."""
        is_stopped = False

        async def on_chunk(chunk: Chunk) -> bool:
            nonlocal is_stopped
            self.new_tokens += len(chunk.token_ids)
            is_stopped = await notify(on_token, chunk) is False
            return not is_stopped

        failed = await self.translate(sentences, draft_for, on_token and on_chunk, on_outcome)
        if not is_stopped:
            await self.retry(failed, draft_for, on_outcome)

    async def translate(
        self,
        sentences: Sequence[str],
        draft_for: DraftFor,
        on_token: OnToken | None,
        on_outcome: OnOutcome,
    ) -> dict[str, Result]:
        """The first attempt. Reports the sentences that pass the checks, and gives the others."""
        failed: dict[str, Result] = {}
        asked: list[tuple[int, Wording]] = []
        for place, sentence in enumerate(sentences):
            if (text := self._without_model(sentence)) is None:
                asked.append((place, self._wording(sentence)))
                continue
            wish = await notify(on_token, Chunk(text, [], place, "end"))
            await on_outcome(sentence, with_warning(check_source(sentence, self._source), Outcome(text)))
            if wish is False:
                return failed

        async def on_result(index: int, result: Result) -> None:
            if result.finish_reason == "cancelled":
                return
            sentence, result = sentences[asked[index][0]], self._finished(result, asked[index][1])
            findings = self.check(sentence, result.text, [result])
            if _failures(findings):
                failed[sentence] = result
            else:
                await on_outcome(sentence, with_warning(findings, outcome_of(result.text, [result])))

        held = [""] * len(asked)

        def on_chunk(chunk: Chunk) -> object:
            place, wording = asked[chunk.index]
            text = held[chunk.index] + chunk.text
            unfinished = None if chunk.finish_reason else re.search(r"X\d*$", text)  # a stand-in, perhaps
            held[chunk.index] = unfinished[0] if unfinished else ""
            text = wording.reveal(text.removesuffix(held[chunk.index]))
            return on_token and on_token(replace(chunk, text=text, index=place))

        if asked:
            is_crowded = len(asked) >= _MANY_SENTENCES and not self._tells_each_token
            await self._ask(
                [wording.text for _, wording in asked],
                drafts=[draft_for(sentences[place], self) for place, _ in asked],
                on_token=on_token and on_chunk,
                on_result=on_result,
                tokens_per_chunk=_TOKENS_PER_SHOWING if is_crowded else 1,
            )
        return failed

    async def retry(self, failed: Mapping[str, Result], draft_for: DraftFor, on_outcome: OnOutcome) -> None:
        """Try each sentence in other ways until one passes. Else give the least bad, or keep the source."""
        best: dict[str, tuple[list[Finding], Outcome]] = {}
        ways: dict[str, Iterator[Rewording]] = {}
        for sentence, result in failed.items():
            best[sentence] = self.check(sentence, result.text, [result]), outcome_of(result.text, [result])
            ways[sentence] = self._rewordings(sentence, result, best[sentence][0])
        while ways:
            turn: dict[str, Rewording] = {}
            for sentence in list(ways):
                if _failures(best[sentence][0]) and (way := next(ways[sentence], None)):
                    turn[sentence] = way
                else:
                    del ways[sentence]
                    await on_outcome(sentence, with_warning(*best[sentence]))
            # A retry often resembles what passed a keystroke ago, or an attempt that was merely doubtful.
            drafts = {
                part: draft_for(sentence, self) or with_warning(*best[sentence]).token_ids
                for sentence, way in turn.items()
                for part in way.parts
            }
            results = await self._generate_parts(list(turn.values()), drafts)
            for sentence, way in turn.items():
                own = [results[part, way.forbids_unknown] for part in way.parts]
                self.new_tokens += sum(len(result.token_ids) for result in own)
                text = way.join(list(map(self._spelled, own, way.parts)))
                findings = self.check(sentence, text, own, is_retry=True)
                if way.name == IN_PIECES:
                    findings.append(Finding("it was translated in pieces", "unsure"))
                if _badness(findings) < _badness(best[sentence][0]):
                    best[sentence] = findings, outcome_of(text, own)._replace(rewording=way.name)

    def _rewordings(self, sentence: str, result: Result, findings: Sequence[Finding]) -> Iterator[Rewording]:
        facts = list(dict.fromkeys(finding.fact for finding in findings if finding.fact))
        had_unknown_token = self.model.tokenizer.unknown_id in result.token_ids
        ways = rewordings(
            sentence,
            facts,
            self._carrier,
            self._source,
            had_unknown_token=had_unknown_token,
            loses_stand_ins=not self._calibration.copies_stand_ins,
        )
        fitting = (way for way in ways if all(map(self.fits, way.parts)))
        return islice(fitting, None if findings[0].level == "kept" else _MOST_RETRIES_IN_DOUBT)

    async def _generate_parts(
        self, ways: Sequence[Rewording], drafts: Mapping[str, Sequence[int]]
    ) -> dict[tuple[str, bool], Result]:
        results: dict[tuple[str, bool], Result] = {}
        for forbids in {way.forbids_unknown for way in ways}:
            parts = [part for way in ways if way.forbids_unknown == forbids for part in way.parts]
            suppressed = [*(self.options.get("suppress_tokens") or ()), self.model.tokenizer.unknown_id]
            options = {"suppress_tokens": suppressed} if forbids else {}
            found = await self._ask(parts, drafts=[drafts[part] for part in parts], **options)
            results |= {(part, forbids): result for part, result in zip(parts, found, strict=True)}
        return results


def folds_letters(source: str) -> bool:
    """In English, a word with a letter that the model lacks is a name, and can be hidden from it."""
    return source != PIVOT


def outcome_of(text: str, results: Sequence[Result]) -> Outcome:
    token_ids = [token for result in results for token in result.token_ids]
    logprobs = [logprob for result in results for logprob in result.logprobs or ()]
    return Outcome(text.strip(), token_ids, logprobs or None, min(result.confidence for result in results))


def with_warning(findings: Sequence[Finding], outcome: Outcome) -> Outcome:
    if not findings:
        return outcome
    reasons = tuple(f"{each.reason[0].upper()}{each.reason[1:]}." for each in findings)
    if findings[0].level == "kept":
        return Outcome(None, level="kept", reasons=reasons[:1])
    return outcome._replace(level=findings[0].level, reasons=reasons)


def _failures(findings: Sequence[Finding]) -> int:
    """The model's mere doubt is not worth a retry."""
    return sum(finding.level != "unsure" for finding in findings)


def _badness(findings: Sequence[Finding]) -> tuple[bool, int]:
    is_kept = any(finding.level == "kept" for finding in findings)
    return is_kept, 0 if is_kept else _failures(findings)
