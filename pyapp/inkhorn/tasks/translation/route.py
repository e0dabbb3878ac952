"""The way from one language to another: one leg, or two through English."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from inkhorn.api import Model
from inkhorn.decoding.results import Chunk, OnToken
from inkhorn.documents.text.protection import Masked, mask
from inkhorn.errors import LanguageError
from inkhorn.languages.codes import describe_language
from inkhorn.model.catalog import PIVOT, is_rough
from inkhorn.model.directions import find_direction
from inkhorn.model.self_test import shortcomings
from inkhorn.runtime.progress import notify
from inkhorn.tasks.translation.alphabet import alphabet_of
from inkhorn.tasks.translation.cache import WEIGHTIEST_FIRST, Outcome, Pivot, SentenceCache
from inkhorn.tasks.translation.leg import DraftFor, Leg, OnOutcome

# The others speak of the target language's words, or of one model's tokens.
_OPTIONS_OF_EVERY_LEG = ("num_beams", "batch_size", "max_prompt_tokens")
_TOO_LONG = Outcome(None, level="kept", reasons=("Its English is too long for the second model.",))


@dataclass(frozen=True)
class Route:
    legs: tuple[Leg, ...]

    @classmethod
    def through(cls, models: Sequence[Model], source: str, to: str, options: Mapping[str, Any]) -> "Route":
        """With a leg for each of `models`."""
        stops = [source, PIVOT, to] if len(models) > 1 else [source, to]
        shared = {name: options[name] for name in _OPTIONS_OF_EVERY_LEG if name in options}
        legs: list[Leg] = []
        for model, start, end in zip(models, stops, stops[1:], strict=False):
            if not (direction := find_direction(model.manifest, start, end)):
                raise LanguageError(
                    f"{model.manifest.name} cannot translate from {describe_language(start)} "
                    f"to {describe_language(end)}."
                )
            is_last = len(legs) == len(models) - 1
            legs.append(Leg(model, direction, options if is_last else shared))
        return cls(tuple(legs))

    @property
    def source(self) -> str:
        return self.legs[0].source

    @property
    def to(self) -> str:
        return self.last.to

    @property
    def last(self) -> Leg:
        """The leg that writes the target language."""
        return self.legs[-1]

    @property
    def setting(self) -> str:
        """Equal where a cached translation is still right."""
        return ", then ".join(leg.setting for leg in self.legs)

    @property
    def notes(self) -> list[str]:
        """What a reader should know of its models."""
        names = dict.fromkeys(leg.model.manifest.name for leg in self.legs)
        rough = " and ".join(filter(is_rough, names))
        return [f"Translations by {rough} are rough."] * bool(rough) + self.shortcomings

    @property
    def shortcomings(self) -> list[str]:
        return [each for leg in self.legs for each in shortcomings(leg.model.manifest, (leg.source, leg.to))]

    @property
    def new_tokens(self) -> int:
        return sum(leg.new_tokens for leg in self.legs)

    async def translate(
        self,
        sentences: Sequence[str],
        draft_for: DraftFor,
        on_token: OnToken | None,
        on_outcome: OnOutcome,
        cache: SentenceCache,
    ) -> None:
        """Report each sentence's outcome, unless `on_token` stops the work. It hears the last leg.

        The first of two legs keeps its work in `cache`, where a change of the target language finds it.
        """
        if len(self.legs) == 1:
            return await self.last.translate_fully(sentences, draft_for, on_token, on_outcome)
        pivots = await self._pivots(sentences, draft_for, cache)
        # By what the second model reads. Several sentences may have become the same.
        waiting: dict[str, list[tuple[int, Pivot, Masked | None]]] = {}
        knows = alphabet_of(self.last.model).knows
        for index, sentence in enumerate(sentences):
            first = pivots[sentence]
            if first.text is None:
                await on_outcome(sentence, first)
                continue
            # The first model may have written letters that the second lacks.
            masked = None if all(map(knows, set(first.text))) else mask(first.text, knows)
            text, pivot = masked.text if masked else first.text, Pivot(first.text, first.level, first.reasons)
            if self.last.fits(text):
                waiting.setdefault(text, []).append((index, pivot, masked))
            else:
                await on_outcome(sentence, _TOO_LONG)
        texts = list(waiting)

        async def on_second(text: str, outcome: Outcome) -> None:
            for index, pivot, masked in waiting[text]:
                own = outcome
                if masked and outcome.text:
                    own = outcome._replace(text=masked.restore(outcome.text))
                await on_outcome(sentences[index], after_pivot(pivot, own))

        async def on_chunk(chunk: Chunk) -> object:
            return await notify(on_token, replace(chunk, index=waiting[texts[chunk.index]][0][0]))

        def second_draft(text: str, leg: Leg) -> Sequence[int]:
            return draft_for(sentences[waiting[text][0][0]], leg)

        return await self.last.translate_fully(texts, second_draft, on_token and on_chunk, on_second)

    async def _pivots(
        self, sentences: Sequence[str], draft_for: DraftFor, cache: SentenceCache
    ) -> dict[str, Outcome]:
        leg = self.legs[0]
        found = {each: outcome for each in sentences if (outcome := cache.recall(leg.setting, each))}

        async def keep(sentence: str, outcome: Outcome) -> None:
            found[sentence] = outcome
            leg.new_tokens += len(outcome.token_ids)
            cache.keep(leg.setting, sentence, outcome)

        await leg.translate_fully([each for each in sentences if each not in found], draft_for, None, keep)
        return found


def after_pivot(pivot: Pivot | None, outcome: Outcome) -> Outcome:
    """The last leg's outcome as the whole route's: with the worse level, and the reasons of both."""
    if pivot is None or outcome.text is None:
        return outcome
    own = (each for each in pivot.reasons if each not in outcome.reasons)
    earlier = [f"On the way into English, {each[0].lower()}{each[1:]}" for each in own]
    if WEIGHTIEST_FIRST.index(pivot.level) < WEIGHTIEST_FIRST.index(outcome.level):
        return outcome._replace(level=pivot.level, reasons=(*earlier, *outcome.reasons), pivot=pivot)
    return outcome._replace(reasons=(*outcome.reasons, *earlier), pivot=pivot)
