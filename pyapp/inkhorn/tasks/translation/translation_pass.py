"""One pass over a bitext: recall what is known, translate the rest, and report as it goes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from inkhorn.decoding.results import Chunk, OnToken
from inkhorn.runtime.progress import OnProgress, Progress, notify
from inkhorn.tasks.translation.cache import Outcome, SentenceCache
from inkhorn.tasks.translation.route import Route
from inkhorn.tasks.translation.segments import Bitext, Segment
from inkhorn.tasks.warning import OnWarning, SegmentWarning, warn

OnUpdate = Callable[[list[Segment]], object]

# Sentences are sorted by length within a window: wide enough for even batches, narrow enough that a long
# text fills in from the top.
_WINDOW = 256
_FIRST_SCREEN = 24  # sentences that go ahead of a long text which someone is watching


class TranslationPass:
    def __init__(
        self,
        bitext: Bitext,
        route: Route,
        cache: SentenceCache,
        on_update: OnUpdate | None,
        on_progress: OnProgress | None,
        on_token: OnToken | None,
    ) -> None:
        self._bitext = bitext
        self._route = route
        self._cache = cache
        self._on_update = on_update
        self._on_progress = on_progress
        self._on_token = on_token
        self._waiting: dict[str, list[Segment]] = {}
        self._finished = 0
        self._is_stopped = False

    async def translate(
        self, draft_for: Callable[[str], Sequence[int]], on_warning: OnWarning | None
    ) -> None:
        bitext = self._bitext
        bitext.restart(self._route)
        for segment in bitext.segments:
            outcome = self._cache.recall(self._route.setting, segment.masked.text)
            if outcome is None or self._unknown_phrases([segment]):
                self._waiting.setdefault(segment.masked.text, []).append(segment)
            else:
                self._finish(segment, outcome)
        await self._report(bitext.segments)

        sentences = list(self._waiting)
        first = _FIRST_SCREEN if self._on_update and len(sentences) > _WINDOW // 2 else _WINDOW
        for start, end in pairwise([0, *range(first, len(sentences), _WINDOW), len(sentences)]):
            if start < end and not self._is_stopped:
                await self._translate_window(sentences[start:end], draft_for)
        unplaced: list[str] = []
        if self._route.direct.forced and not self._is_stopped:
            from inkhorn.tasks.translation.forcing import force_words

            changed, unplaced = await force_words(bitext, self._route.direct)
            await self._report(changed)

        reasons = [(line, f"Kept untranslated: {reason}") for line, reason in bitext.omissions]
        for segment in bitext.segments:
            if reason := segment.warning if segment.is_finished else "Kept untranslated: it was stopped.":
                reasons.append((segment.line, reason))
        for line, reason in sorted(reasons, key=lambda each: each[0]):
            await warn(on_warning, SegmentWarning(line, reason))
        for word in unplaced:
            await warn(
                on_warning, SegmentWarning(1, f"No sentence could be translated with the word {word}.")
            )

    async def _translate_window(
        self, window: Sequence[str], draft_for: Callable[[str], Sequence[int]]
    ) -> None:
        leg = self._route.direct
        await self._translate_phrases(segment for each in window for segment in self._waiting[each])
        sentences = []
        for sentence in window:
            if outcome := self._cache.recall(self._route.setting, sentence):
                await self._settle(sentence, outcome)
            else:
                sentences.append(sentence)
        so_far = [""] * len(sentences)

        async def on_token(chunk: Chunk) -> bool:
            if segments := self._waiting.get(sentences[chunk.index]):
                so_far[chunk.index] += chunk.text
                self._bitext.show(segments[0], so_far[chunk.index])
            leg.new_tokens += len(chunk.token_ids)
            self._bitext.new_tokens = self._route.new_tokens
            if segments and chunk.finish_reason is None:
                await notify(self._on_update, segments[:1])
            own = Chunk(chunk.text, chunk.token_ids, first_places[chunk.index], chunk.finish_reason)
            self._is_stopped = await notify(self._on_token, own) is False
            return not self._is_stopped

        first_places = [self._waiting[sentence][0].index for sentence in sentences]
        is_watched = self._on_update or self._on_token
        failed = await leg.translate(sentences, draft_for, on_token if is_watched else None, self._settle)
        if not self._is_stopped:
            await leg.retry(failed, draft_for, self._settle)

    async def _translate_phrases(self, segments: Iterable[Segment]) -> None:
        """A link's text, translated alone, shows where the link belongs. Nobody sees it: no guard."""
        if phrases := self._unknown_phrases(segments):
            for phrase, result in zip(phrases, await self._route.direct.generate(phrases), strict=True):
                self._cache.keep(self._phrase_setting, phrase, Outcome(result.text))

    @property
    def _phrase_setting(self) -> str:
        return f"phrase {self._route.setting}"

    def _unknown_phrases(self, segments: Iterable[Segment]) -> list[str]:
        phrases = dict.fromkeys(
            masked.text for segment in segments for masked in segment.phrases.values() if masked.has_words
        )
        return [phrase for phrase in phrases if self._cache.recall(self._phrase_setting, phrase) is None]

    def _phrase_translations(self, segment: Segment) -> Mapping[str, str]:
        return {
            phrase: masked.restore(outcome.text or "")
            for phrase, masked in segment.phrases.items()
            if (outcome := self._cache.recall(self._phrase_setting, masked.text))
        }

    async def _settle(self, sentence: str, outcome: Outcome) -> None:
        self._cache.keep(self._route.setting, sentence, outcome)
        segments = self._waiting.pop(sentence)
        for segment in segments:
            self._finish(segment, outcome)
        await self._report(segments)

    def _finish(self, segment: Segment, outcome: Outcome) -> None:
        segment.phrase_translations = self._phrase_translations(segment)
        self._bitext.finish(segment, segment.choice or outcome)
        self._finished += 1

    async def _report(self, changed: list[Segment]) -> None:
        self._bitext.new_tokens = self._route.new_tokens
        await notify(self._on_update, changed)
        await notify(self._on_progress, Progress(self._finished, len(self._bitext.segments)))
