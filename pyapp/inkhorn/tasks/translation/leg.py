"""One model, one target language and one set of options: sentences in, checked translations out."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from inkhorn.api import Model
from inkhorn.decoding.options import read_options
from inkhorn.decoding.results import OnToken, Result
from inkhorn.errors import OptionError
from inkhorn.languages.tables import find_language
from inkhorn.tasks.translation.cache import Outcome
from inkhorn.tasks.translation.checks import Attempt, Finding, check_attempt
from inkhorn.tasks.translation.retries import Rewording, rewordings
from inkhorn.tasks.translation.spelling import fill_unknown

_GREEDY = {"num_beams": 1, "do_sample": False}
_FORCING = ("force_words", "force_words_ids")
_FORCING_BEAMS = 4
_serials = count()

OnOutcome = Callable[[str, Outcome], Awaitable[None]]


class Leg:
    def __init__(self, model: Model, to: str, options: Mapping[str, Any]) -> None:
        self.model = model
        self.to = to
        self.new_tokens = 0
        self._source = find_language(model.manifest.tasks.source_language or "en")
        self._target = find_language(to)
        self._prefix = model.manifest.tasks.translate[self.to]
        given = {name: value for name, value in options.items() if name != "on_token"}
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
        same = repr(sorted(self.options.items()))
        self.setting = f"unique {next(_serials)}" if checked.get("processors") else f"{self.to} {same}"
        if given:
            model.check_options(**self.options)
        if self.forced:
            forcing: dict[str, Any] = self.options | self.forced | {"num_beams": self.forcing_beams}
            model.check_options(**forcing)

    def prompt(self, sentence: str) -> list[int]:
        return self.model.tokenizer.encode(self._prefix + sentence, plain=True)

    async def generate(self, sentences: Sequence[str], **options: Any) -> list[Result]:
        prompts = [self.prompt(sentence) for sentence in sentences]
        options = self.options | options
        # No translation is much longer than its source, so a loop ends early.
        least = options.get("min_new_tokens") or options.get("min_length") or 0
        caps = [least + 16 + 3 * len(prompt) for prompt in prompts]
        results = await self.model.generate_batch(prompts, length_limits=caps, **options)
        return list(map(self.spelled, results))

    def spelled(self, result: Result) -> Result:
        """The result with the letters that the model could not write."""
        text = self._filled(result)
        return result if text is None else replace(result, text=text)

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
            all(result.finish_reason in ("end", "stop") for result in results),
            any(unknown in result.token_ids and self._filled(result) is None for result in results),
            is_retry,
        )
        return check_attempt(sentence, attempt, self._source, self.model.manifest.tasks.calibration)

    def rewording(self, sentence: str, name: str | None) -> Rewording | None:
        ways = rewordings(sentence, self._source, had_unknown_token=True)
        return next((way for way in ways if way.name == name), None)

    async def translate(
        self,
        sentences: Sequence[str],
        draft_for: Callable[[str], Sequence[int]],
        on_token: OnToken | None,
        on_outcome: OnOutcome,
    ) -> dict[str, Result]:
        """The first attempt. Reports the sentences that pass the checks, and gives the others."""
        failed: dict[str, Result] = {}

        async def on_result(index: int, result: Result) -> None:
            if result.finish_reason == "cancelled":
                return
            result = self.spelled(result)
            if self.check(sentences[index], result.text, [result]):
                failed[sentences[index]] = result
            else:
                await on_outcome(sentences[index], outcome_of(result.text, [result]))

        drafts = [draft_for(sentence) for sentence in sentences]
        await self.generate(sentences, drafts=drafts, on_token=on_token, on_result=on_result)
        return failed

    async def retry(
        self, failed: Mapping[str, Result], draft_for: Callable[[str], Sequence[int]], on_outcome: OnOutcome
    ) -> None:
        """Try each sentence in other ways until one passes. Else give the least bad, or keep the source."""
        unknown = self.model.tokenizer.unknown_id
        best: dict[str, tuple[list[Finding], Outcome]] = {}
        ways: dict[str, list[Rewording]] = {}
        for sentence, result in failed.items():
            best[sentence] = self.check(sentence, result.text, [result]), outcome_of(result.text, [result])
            ways[sentence] = rewordings(sentence, self._source, had_unknown_token=unknown in result.token_ids)
        while ways:
            for sentence in [each for each in ways if not (ways[each] and best[each][0])]:
                del ways[sentence]
                await on_outcome(sentence, with_warning(*best[sentence]))
            turn = {sentence: left.pop(0) for sentence, left in ways.items()}
            # A retry often resembles what passed a keystroke ago, or an attempt that was merely doubtful.
            drafts = {
                part: draft_for(sentence) or with_warning(*best[sentence]).token_ids
                for sentence, way in turn.items()
                for part in way.parts
            }
            results = await self._generate_parts(list(turn.values()), drafts)
            for sentence, way in turn.items():
                own = [results[part, way.forbids_unknown] for part in way.parts]
                self.new_tokens += sum(len(result.token_ids) for result in own)
                text = way.join([result.text.strip() for result in own])
                findings = self.check(sentence, text, own, is_retry=True)
                if _badness(findings) < _badness(best[sentence][0]):
                    best[sentence] = findings, outcome_of(text, own)._replace(rewording=way.name)

    async def _generate_parts(
        self, ways: Sequence[Rewording], drafts: Mapping[str, Sequence[int]]
    ) -> dict[tuple[str, bool], Result]:
        results: dict[tuple[str, bool], Result] = {}
        for forbids in {way.forbids_unknown for way in ways}:
            parts = [part for way in ways if way.forbids_unknown == forbids for part in way.parts]
            suppressed = [*(self.options.get("suppress_tokens") or ()), self.model.tokenizer.unknown_id]
            options = {"suppress_tokens": suppressed} if forbids else {}
            found = await self.generate(parts, drafts=[drafts[part] for part in parts], **options)
            results |= {(part, forbids): result for part, result in zip(parts, found, strict=True)}
        return results


def outcome_of(text: str, results: Sequence[Result]) -> Outcome:
    token_ids = [token for result in results for token in result.token_ids]
    logprobs = [logprob for result in results for logprob in result.logprobs or ()]
    return Outcome(text.strip(), token_ids, logprobs or None, min(result.confidence for result in results))


def with_warning(findings: Sequence[Finding], outcome: Outcome) -> Outcome:
    if not findings:
        return outcome
    reasons = tuple(f"{each.reason[0].upper()}{each.reason[1:]}." for each in findings)
    if findings[0].is_fatal:
        return Outcome(None, level="kept", reasons=reasons[:1])
    return outcome._replace(level="doubtful", reasons=reasons)


def _badness(findings: Sequence[Finding]) -> tuple[bool, int]:
    is_fatal = any(finding.is_fatal for finding in findings)
    return is_fatal, 0 if is_fatal else len(findings)
