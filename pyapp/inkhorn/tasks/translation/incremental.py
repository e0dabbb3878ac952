"""Translation that goes on over time, as in the page: it remembers, streams, and offers alternatives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import TYPE_CHECKING, Any

from inkhorn.api import Model
from inkhorn.documents.document import Document
from inkhorn.documents.formats.plain import read_plain
from inkhorn.errors import DocumentError, OptionError
from inkhorn.model.directions import directions_of
from inkhorn.runtime.progress import OnProgress
from inkhorn.tasks.translation.cache import Outcome, SentenceCache
from inkhorn.tasks.translation.leg import DraftFor, Leg, outcome_of, with_warning
from inkhorn.tasks.translation.route import Route, after_pivot
from inkhorn.tasks.translation.segments import Bitext, Segment
from inkhorn.tasks.translation.translation_pass import OnUpdate, TranslationPass
from inkhorn.tasks.warning import OnWarning

if TYPE_CHECKING:
    from inkhorn.tasks.translation.glossary import Glossary
    from inkhorn.tasks.translation.memory import Memory

_MOST_DRAFTS = 8  # more sentences than this do not change in one edit


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float | None
    token_ids: Sequence[int]
    logprobs: Sequence[float] | None
    outcome: Outcome = field(repr=False)


class IncrementalTranslator:
    """With one model for each leg of a route. The `source` language is by default the first model's own."""

    def __init__(
        self, models: Model | Sequence[Model], cache: SentenceCache | None = None, source: str | None = None
    ) -> None:
        self.models = list(models) if isinstance(models, Sequence) else [models]
        self.source = source or directions_of(self.models[0].manifest)[0].source
        self.cache = cache or SentenceCache()
        self._previous: Bitext | None = None
        self._replaced: dict[str, Outcome] = {}  # lately edited sentences, with their translations

    def route(self, to: str, options: Mapping[str, Any]) -> Route:
        return Route.through(self.models, self.source, to, options)

    async def prepare(
        self,
        text: str,
        max_prompt_tokens: int | None = None,
        *,
        glossary: Mapping[str, str] | None = None,
        memory: Mapping[str, str] | None = None,
    ) -> Bitext:
        """A `Glossary` or a `Memory` is used as it is. Any other mapping is checked and indexed each time."""
        if not isinstance(text, str):
            raise DocumentError(f"The text must be a string, not {type(text).__name__}. See translate_file.")
        return await self.plan(read_plain(text), max_prompt_tokens, glossary, memory)

    async def prepare_file(
        self,
        data: bytes,
        name: str,
        max_prompt_tokens: int | None = None,
        encoding: str | None = None,
        *,
        glossary: Mapping[str, str] | None = None,
        memory: Mapping[str, str] | None = None,
    ) -> Bitext:
        from inkhorn.documents.formats.table import read_document

        if not isinstance(data, bytes | bytearray | memoryview):
            raise DocumentError(f"The file must be given as bytes, not {type(data).__name__}.")
        document = await read_document(bytes(data), name, encoding=encoding)
        return await self.plan(document, max_prompt_tokens, glossary, memory)

    async def plan(
        self,
        document: Document,
        max_prompt_tokens: int | None,
        glossary: Mapping[str, str] | None,
        memory: Mapping[str, str] | None,
    ) -> Bitext:
        return await Bitext.plan(
            document, self.models[0], self.source, max_prompt_tokens, as_glossary(glossary), as_memory(memory)
        )

    async def run(
        self,
        bitext: Bitext,
        to: str,
        *,
        on_update: OnUpdate | None = None,
        on_progress: OnProgress | None = None,
        on_warning: OnWarning | None = None,
        **options: Any,
    ) -> None:
        """Translate the bitext. `on_update` first gets all segments, and from then on those that change.

        Cancel the task to stop. What was finished is remembered, so the next run goes on from there.
        """
        route = self.route(to, options)
        draft_for = self._drafts(bitext, route)
        run = TranslationPass(bitext, route, self.cache, on_update, on_progress, options.get("on_token"))
        await run.translate(draft_for, on_warning)

    async def alternatives(
        self, bitext: Bitext, index: int, count: int = 4, **options: Any
    ) -> list[Alternative]:
        """Up to `count` different translations of one segment, best first, less those that fail the guard."""
        segment, beams = bitext.segments[index], max(2, 2 * count)
        search: dict[str, Any] = {"num_beams": beams, "logprobs": True} | options
        leg = self.route(_route_of(bitext).to, search).last
        sequences = max(search["num_beams"] or 1, count)
        # Where the sentence as it stands made the model invent, beams only invent more fluently.
        sentence, pivot = segment.last_source, segment.outcome.pivot if segment.outcome else None
        if len(self.models) > 1 and not pivot:
            return []
        if segment.terms and not pivot:
            sentence = bitext.terms(segment).spelled_wording(leg)
        way = leg.rewording(sentence, segment.outcome.rewording) if segment.outcome else None
        if segment.state == "kept" or segment.correction or (way and len(way.parts) > 1):
            return []
        [best] = await leg.generate(
            way.parts if way else [sentence], num_return_sequences=sequences, **leg.forced
        )
        found: dict[str, Alternative] = {}
        for result in best.sequences:
            written = way.join([result.text.strip()]) if way else result.text
            findings = leg.check(segment.last_source, written, [result], is_retry=way is not None)
            outcome = with_warning(
                findings, outcome_of(written, [result])._replace(rewording=way.name if way else None)
            )
            outcome = after_pivot(pivot, outcome)
            if outcome.text is not None and not bitext.lacks_terms(segment, outcome.text):
                text = bitext.restore(segment, written)
                found.setdefault(
                    text, Alternative(text, result.score, result.token_ids, result.logprobs, outcome)
                )
        return list(found.values())[:count]

    def choose(self, bitext: Bitext, index: int, alternative: Alternative) -> Segment:
        """Use an alternative for this segment alone, also in later runs of this bitext."""
        segment = bitext.segments[index]
        segment.choice = alternative.outcome
        bitext.finish(segment, alternative.outcome)
        return segment

    async def correct(self, bitext: Bitext, index: int, text: str) -> list[Segment]:
        """Use a person's words for this segment, and for each other one with the same sentence. Gives those.

        To have them in later texts, add `text` to the memory under the segment's `source_words`.
        """
        memory = as_memory({bitext.segments[index].source_words: text})
        assert memory is not None
        changed = []
        for segment in bitext.segments:
            if correction := memory.recall(segment.sentence):
                segment.correction, segment.choice = correction, None
                changed.append(segment)
        await TranslationPass(bitext, _route_of(bitext), self.cache, None, None, None).correct(changed)
        return changed

    def _drafts(self, bitext: Bitext, route: Route) -> DraftFor:
        """A new sentence is most likely an edit of one that has just gone."""
        previous, self._previous = self._previous, bitext
        if previous and previous.route and previous.route.to == route.to:
            present = {segment.masked.text for segment in bitext.segments}
            for segment in previous.segments:
                if segment.outcome and segment.token_ids and segment.masked.text not in present:
                    self._replaced[segment.masked.text] = segment.outcome
            self._replaced = dict(list(self._replaced.items())[-_MOST_DRAFTS:])
        else:
            self._replaced = {}
        replaced = self._replaced

        def written(outcome: Outcome, leg: Leg) -> Sequence[int]:
            if leg is route.last or not outcome.pivot:
                return outcome.token_ids
            return leg.model.tokenizer.encode_target(outcome.pivot.text)

        def draft_for(sentence: str, leg: Leg) -> Sequence[int]:
            shared = {old: _shared_ends(old, sentence) for old in reversed(replaced)}
            edits = [old for old, length in shared.items() if 2 * length >= min(len(old), len(sentence))]
            # All of them, because a model goes back and forth between wordings as a sentence grows.
            edits.sort(key=lambda old: -shared[old])
            return [token for old in edits for token in written(replaced[old], leg)]

        return draft_for


def as_glossary(terms: Mapping[str, str] | None) -> "Glossary | None":
    if terms is None or (isinstance(terms, dict) and not terms):
        return None
    from inkhorn.tasks.translation.glossary import Glossary

    return terms if isinstance(terms, Glossary) else Glossary(terms)


def as_memory(entries: Mapping[str, str] | None) -> "Memory | None":
    if entries is None or (isinstance(entries, dict) and not entries):
        return None
    from inkhorn.tasks.translation.memory import Memory

    return entries if isinstance(entries, Memory) else Memory(entries)


def _shared_ends(one: str, other: str) -> int:
    return len(commonprefix([one, other])) + len(commonprefix([one[::-1], other[::-1]]))  # noqa: RUF071


def _route_of(bitext: Bitext) -> Route:
    if bitext.route is None:
        raise OptionError("This text has not been translated yet, so it has no target language.")
    return bitext.route
