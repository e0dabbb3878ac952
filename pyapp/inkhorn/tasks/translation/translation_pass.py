"""One pass over a bitext: recall what is known, translate the rest, and report as it goes."""

from collections.abc import Callable, Sequence
from itertools import islice, pairwise

from inkhorn.decoding.results import Chunk, OnToken
from inkhorn.documents.text.protection import Masked
from inkhorn.runtime.progress import OnProgress, Progress, notify
from inkhorn.tasks.translation.cache import Outcome, SentenceCache
from inkhorn.tasks.translation.leg import DraftFor
from inkhorn.tasks.translation.route import Route
from inkhorn.tasks.translation.segments import Bitext, Segment
from inkhorn.tasks.warning import OnWarning, SegmentWarning, warn

OnUpdate = Callable[[list[Segment]], object]

# Sentences are sorted by length within a window: wide enough for even batches, narrow enough that a long
# text fills in from the top.
_WINDOW = 256
_FIRST_SCREEN = 24  # sentences that go ahead of a long text which someone is watching
_PIVOT_WINDOW = 12  # on two legs, where nothing shows until the first has done a whole window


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
        self._lacking: dict[str, tuple[Outcome, list[Segment]]] = {}  # the glossary's terms, by `Terms.key`
        self._finished = 0
        self._is_stopped = False

    async def translate(self, draft_for: DraftFor, on_warning: OnWarning | None) -> None:
        bitext = self._bitext
        bitext.restart(self._route)
        corrected = []
        for segment in bitext.segments:
            if segment.correction:
                corrected.append(segment)
                continue
            if outcome := bitext.left_foreign(segment):
                self._finish(segment, outcome)
            elif (outcome := self._recall(segment.masked)) is None:
                self._waiting.setdefault(segment.masked.text, []).append(segment)
            else:
                self._accept(segment, outcome)
        await self._place_marks(ask_model=False)
        await self._report(bitext.segments)
        await self.correct(corrected)
        await self._hold_terms(draft_for)

        sentences = list(self._waiting)
        for start, end in pairwise([0, *self._window_starts(len(sentences)), len(sentences)]):
            if start < end and not self._is_stopped:
                await self._translate_window(sentences[start:end], draft_for)
                await self._hold_terms(draft_for)
                await self._place_marks()
        unplaced: list[str] = []
        if self._route.last.forced and not self._is_stopped:
            from inkhorn.tasks.translation.forcing import force_words

            changed, unplaced = await force_words(bitext, self._route.last)
            await self._report(changed)
        await self._place_marks()
        await self._warn(on_warning, unplaced)

    async def correct(self, segments: list[Segment]) -> None:
        """Finish segments that have a person's correction. The model only helps to place their marks."""
        if segments:
            for segment in segments:
                self._finish(segment, Outcome(None))
            await self._report(segments)
            await self._place_marks()

    def _window_starts(self, count: int) -> range:
        if len(self._route.legs) > 1 and (self._on_update or self._on_progress or self._on_token):
            return range(_PIVOT_WINDOW // 3 if self._on_update else _PIVOT_WINDOW, count, _PIVOT_WINDOW)
        return range(_FIRST_SCREEN if self._on_update and count > _WINDOW // 2 else _WINDOW, count, _WINDOW)

    async def _warn(self, on_warning: OnWarning | None, unplaced: Sequence[str]) -> None:
        bitext = self._bitext
        warnings = [
            SegmentWarning(each.line, f"Kept untranslated: {each.reason}", bitext.place(each.line))
            for each in bitext.omissions
        ]
        for segment in bitext.segments:
            if reason := segment.warning if segment.is_finished else "Kept untranslated: it was stopped.":
                warnings.append(SegmentWarning(segment.line, reason, segment.place, segment.source_words))
        for warning in sorted(warnings, key=lambda each: each.line):
            await warn(on_warning, warning)
        for word in unplaced:
            await warn(
                on_warning, SegmentWarning(1, f"No sentence has a place for the word {word}.", "whole text")
            )

    async def _translate_window(self, window: Sequence[str], draft_for: DraftFor) -> None:
        sentences = []
        for sentence in window:
            if outcome := self._recall(self._waiting[sentence][0].masked):
                await self._settle(sentence, outcome)
            else:
                sentences.append(sentence)
        so_far = [""] * len(sentences)

        async def on_token(chunk: Chunk) -> bool:
            if segments := self._waiting.get(sentences[chunk.index]):
                so_far[chunk.index] += chunk.text
                self._bitext.show(segments[0], so_far[chunk.index])
            self._bitext.new_tokens = self._route.new_tokens
            if segments and chunk.finish_reason is None:
                await notify(self._on_update, segments[:1])
            own = Chunk(chunk.text, chunk.token_ids, first_places[chunk.index], chunk.finish_reason)
            self._is_stopped = await notify(self._on_token, own) is False
            return not self._is_stopped

        first_places = [self._waiting[sentence][0].index for sentence in sentences]
        is_watched = self._on_update or self._on_token
        listener = on_token if is_watched else None
        await self._route.translate(sentences, draft_for, listener, self._settle, self._cache)

    async def _place_marks(self, *, ask_model: bool = True) -> None:
        if any(segment.awaits_alignment for segment in self._bitext.segments):
            from inkhorn.tasks.translation.alignment import place_marks  # most typed text has no marks

            if (changed := await place_marks(self._bitext, ask_model=ask_model)) and ask_model:
                await self._report(changed)

    async def _settle(self, sentence: str, outcome: Outcome) -> None:
        self._cache.keep(self._route.setting, sentence, outcome)
        segments = self._waiting.pop(sentence)
        for segment in segments:
            self._accept(segment, outcome)
        await self._report(segments)

    def _recall(self, masked: Masked) -> Outcome | None:
        """A sentence without words is a segment for the sake of a term, and needs no model."""
        return (
            self._cache.recall(self._route.setting, masked.text)
            if masked.needs_translation
            else Outcome(masked.text)
        )

    @property
    def _terms_setting(self) -> str:
        return f"terms {self._route.setting}"

    def _accept(self, segment: Segment, own: Outcome) -> None:
        """Finish a segment with the model's own wording, unless that lacks a term of the glossary."""
        if segment.choice or not self._bitext.lacks_terms(segment, own.text):
            self._finish(segment, own)
        elif held := self._cache.recall(self._terms_setting, key := self._bitext.terms(segment).key):
            self._finish(segment, held)
        else:
            self._lacking.setdefault(key, (own, []))[1].append(segment)

    async def _hold_terms(self, draft_for: DraftFor) -> None:
        while self._lacking and not self._is_stopped:
            from inkhorn.tasks.translation.holding import hold_terms

            waiting = [self._lacking.pop(key) for key in list(islice(self._lacking, _WINDOW))]
            own = [(self._bitext.terms(segments[0]), outcome) for outcome, segments in waiting]
            outcomes = await hold_terms(self._route, own, draft_for, self._cache)
            for (terms, _), (_, segments), outcome in zip(own, waiting, outcomes, strict=True):
                self._cache.keep(self._terms_setting, terms.key, outcome)
                for segment in segments:
                    self._finish(segment, outcome)
                await self._report(segments)

    def _finish(self, segment: Segment, outcome: Outcome) -> None:
        self._bitext.finish(segment, segment.choice or outcome)
        self._finished += 1

    async def _report(self, changed: list[Segment]) -> None:
        self._bitext.new_tokens = self._route.new_tokens
        await notify(self._on_update, changed)
        await notify(self._on_progress, Progress(self._finished, len(self._bitext.segments)))
