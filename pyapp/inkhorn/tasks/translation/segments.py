"""A document cut into segments, and the state of each."""

import re
import time
from asyncio import sleep
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from inkhorn.api import Model
from inkhorn.documents.document import Document, Omission
from inkhorn.documents.text.passage import Passage
from inkhorn.documents.text.protection import Masked, Span, mask, protected_spans
from inkhorn.documents.text.segmenting import join_pieces, respace, split_passage
from inkhorn.errors import OptionError
from inkhorn.languages.codes import base_code, english_name
from inkhorn.languages.detection import foreign_language, language_of
from inkhorn.languages.tables import find_language
from inkhorn.model.directions import directions_of
from inkhorn.tasks.translation.alphabet import alphabet_of
from inkhorn.tasks.translation.cache import Level, Outcome
from inkhorn.tasks.translation.facts.codes import undecided_reason
from inkhorn.tasks.translation.facts.context import (
    find_numbering,
    find_signatures,
    find_speakers,
    is_lone_number,
)
from inkhorn.tasks.translation.leg import folds_letters
from inkhorn.tasks.translation.route import Route

if TYPE_CHECKING:  # most texts have no glossary and no memory, so start-up does not import them
    from inkhorn.tasks.translation.glossary import Glossary, Occurrence
    from inkhorn.tasks.translation.memory import Correction, Memory
    from inkhorn.tasks.translation.terms import Terms

_ROOM_FOR_RETRIES = 4  # tokens
_LEAST_ROOM = 8  # tokens; with less, words would be cut in two
_SECONDS_BETWEEN_PAUSES = 0.05


@dataclass(eq=False, slots=True)
class Segment:
    """A sentence, or a part of a long one."""

    index: int
    line: int
    before: str  # the layout between the previous segment and this one
    source: str
    sentence: Passage = field(repr=False)
    masked: Masked = field(repr=False)
    text: str = ""  # the translation so far
    state: Literal["waiting", "running", "done", "kept"] = "waiting"
    place: str = ""  # what a person would look for, such as "slide 2"
    level: Level = "ok"
    reasons: Sequence[str] = ()
    terms: Sequence["Occurrence"] = field(default=(), repr=False)  # of the glossary, in `masked.text`
    hidden_terms: Sequence["Occurrence"] = field(
        default=(), repr=False
    )  # behind its stand-ins, in `sentence`
    correction: "Correction | None" = field(
        default=None, repr=False
    )  # a person's, which goes before all else
    outcome: Outcome | None = field(default=None, repr=False)
    choice: Outcome | None = field(default=None, repr=False)  # a person's, which goes before the model's
    translation: Passage | None = field(default=None, repr=False)
    awaits_alignment: bool = False  # its marks stand only in proportion so far
    foreign: str | None = None  # its language, if that is clearly not the source language

    @property
    def is_finished(self) -> bool:
        return self.state in ("done", "kept")

    @property
    def warning(self) -> str | None:
        return Outcome(None, level=self.level, reasons=self.reasons).warning

    @property
    def source_words(self) -> str:
        """Without markup or line breaks, as a memory has it."""
        return _words(self.sentence)

    @property
    def translated_words(self) -> str:
        """Without markup or line breaks, as a person corrects it."""
        return _words(self.translation or self.sentence)

    def doubt(self, reasons: Sequence[str]) -> None:
        if reasons and self.level != "kept":
            self.level, self.reasons = "doubtful", (*reasons, *self.reasons)

    @property
    def last_source(self) -> str:
        """What the model that wrote the translation has read."""
        return self.outcome.pivot.text if self.outcome and self.outcome.pivot else self.masked.text

    @property
    def token_ids(self) -> Sequence[int]:
        return self.outcome.token_ids if self.outcome else ()

    @property
    def logprobs(self) -> Sequence[float] | None:
        return self.outcome.logprobs if self.outcome else None


class Bitext:
    """A document's segments, each beside its translation.

    Each segment's `before` and `text`, and then `tail`, joined, are a live view of the output.
    """

    def __init__(self, document: Document, source: str) -> None:
        self.source = source  # the language
        self.segments: list[Segment] = []
        self.tail = ""
        self.new_tokens = 0  # generated in the latest run
        self.route: Route | None = None  # of the latest run
        self.omissions = document.omissions
        self.place = document.place
        self.document = document
        self._passages: list[list[Passage | Segment]] = []
        self._is_overruled = False  # nothing shows the source language, so a person has insisted on it
        self._gaps: dict[Segment, Passage] = {}  # before each segment, as the source has them

    @classmethod
    async def plan(
        cls,
        document: Document,
        model: Model,
        source: str,
        max_prompt_tokens: int | None = None,
        glossary: "Glossary | None" = None,
        memory: "Memory | None" = None,
    ) -> "Bitext":
        bitext, reader = cls(document, source), _SentenceReader(model, source, max_prompt_tokens, glossary)
        layout: list[str] = []
        unread: set[Omission] = set()
        paused, language = time.monotonic(), find_language(reader.language)
        speakers = find_speakers(document, language)
        verbatim = find_numbering(document, language) | find_signatures(document, language)
        speakers = {name for name in speakers if not (glossary and glossary.find(name, reader.language))}
        for index, passage in enumerate(document.passages):
            layout.append(document.preview_gap(index))
            pieces: list[Passage | Segment] = []
            split = (
                [passage]
                if index in verbatim
                else split_passage(passage, reader.language, reader.fits, speakers)
            )
            for number, piece in enumerate(memory.join_known(split) if memory else split):
                if number % 2 and (segment := bitext._add_segment(piece, reader, memory)):
                    segment.before, layout = "".join(layout), []
                    pieces.append(segment)
                else:
                    layout.append(document.preview(piece))
                    pieces.append(piece)
                    if number % 2 and _is_in_another_script(piece.text):
                        unread.add(Omission(piece.line, "the model cannot read this script."))
                if time.monotonic() - paused > _SECONDS_BETWEEN_PAUSES:
                    await sleep(0.001)  # lets "stop" in
                    paused = time.monotonic()
            bitext._passages.append(pieces)
        bitext.omissions = sorted([*document.omissions, *unread], key=lambda each: each.line)
        bitext.tail = "".join(layout) + document.preview_gap(len(document.passages))
        if any(each.foreign for each in bitext.segments):
            own = [each.sentence.prose() for each in bitext.segments if not each.foreign]
            whole = language_of([each.prose() for each in document.passages], source)
            bitext._is_overruled = whole not in (None, source) and language_of(own, source) != source
        return bitext

    def _add_segment(
        self, sentence: Passage, reader: "_SentenceReader", memory: "Memory | None"
    ) -> Segment | None:
        """None if there is nothing to translate."""
        masked, terms, hidden_terms = reader.read(sentence.text)
        correction = memory.recall(sentence) if memory else None
        foreign = foreign_language(sentence.prose(), self.source)
        is_prose = masked.needs_translation or foreign
        if not (is_prose or correction or terms or _has_replacements(sentence, masked)):
            return None
        shown = self.document.preview(sentence)
        segment = Segment(len(self.segments), sentence.line, "", shown, sentence, masked)
        segment.place, segment.correction = self.place(sentence.line), correction
        segment.terms, segment.hidden_terms, segment.foreign = terms, hidden_terms, foreign
        self.segments.append(segment)
        return segment

    def text(self) -> str:
        """The live view, with the source where a segment is not finished."""
        shown = (each.before + (each.text if each.is_finished else each.source) for each in self.segments)
        return "".join(shown) + self.tail

    def data(self) -> bytes:
        """The file, with the source where a segment is not finished."""

        def current(piece: Passage | Segment) -> Passage:
            return piece if isinstance(piece, Passage) else piece.translation or piece.sentence

        def joined(pieces: Sequence[Passage | Segment]) -> Passage:
            is_unfinished = any(isinstance(each, Segment) and not each.translation for each in pieces)
            return replace(join_pieces(list(map(current, pieces))), is_unfinished=is_unfinished)

        return self.document.write(list(map(joined, self._passages)), self.route.to if self.route else None)

    def restart(self, route: Route) -> None:
        self.document.check_language(route.to)
        self.route, self.new_tokens = route, 0
        self._respace(route.to)
        for segment in self.segments:
            segment.text, segment.state = "", "waiting"
            segment.level, segment.reasons = "ok", ()
            segment.outcome = segment.translation = None
            segment.awaits_alignment = False

    def left_foreign(self, segment: Segment) -> Outcome | None:
        """The outcome of a sentence in another language, of which the model would make a jumble."""
        assert self.route is not None
        if not segment.foreign:
            return None
        name = english_name(segment.foreign)
        if segment.foreign == base_code(self.route.to):
            return Outcome(None, level="kept", reasons=(f"It is in {name} already.",))
        if self._is_overruled and segment.masked.needs_translation:
            return None
        return Outcome(None, level="kept", reasons=(f"It is in {name}, not {english_name(self.source)}.",))

    def _respace(self, target: str) -> None:
        for pieces in self._passages:
            for index in range(2, len(pieces) - 1, 2):
                before, gap, after = pieces[index - 1 : index + 2]
                if isinstance(before, Segment) and isinstance(gap, Passage) and isinstance(after, Segment):
                    spaced = respace(self._gaps.setdefault(after, gap), self.source, target)
                    if spaced is not gap:
                        pieces[index], after.before = spaced, self.document.preview(spaced)

    def show(self, segment: Segment, text_so_far: str) -> None:
        segment.state, segment.text = "running", self.restore(segment, text_so_far)

    def restore(self, segment: Segment, text: str) -> str:
        return Passage(segment.masked.restore(text), (), segment.sentence.atoms).prose()

    def terms(self, segment: Segment) -> "Terms":
        from inkhorn.tasks.translation.terms import Terms

        assert self.route is not None
        return Terms(segment.masked.text, segment.terms, self.route.to)

    def lacks_terms(self, segment: Segment, text: str | None) -> bool:
        return bool(segment.terms and self.terms(segment).missing(text))

    def finish(self, segment: Segment, outcome: Outcome) -> None:
        number = segment.masked.text
        if outcome.text != number and is_lone_number(segment.sentence, self.document):
            outcome = Outcome(number, level="unsure", reasons=(f"{undecided_reason(number)}.",))
        segment.outcome, segment.level, segment.reasons = outcome, outcome.level, outcome.reasons
        segment.awaits_alignment = False
        if segment.correction:
            self._correct(segment, segment.correction)
        elif outcome.text is None:
            segment.translation = None
        else:
            if outcome.text == segment.masked.text and not _has_replacements(
                segment.sentence, segment.masked
            ):
                segment.translation = segment.sentence
            else:
                self._write(segment, segment.masked.restore(outcome.text))
            self._check_terms(segment, outcome.text)
            if segment.foreign:
                names = english_name(segment.foreign), english_name(self.source)
                segment.doubt(["It seems to be in {}, but was read as {}.".format(*names)])
        if segment.translation and (objection := self.document.objection(segment.translation)):
            segment.translation, segment.level, segment.reasons = None, "kept", (objection,)
            segment.awaits_alignment = False
        segment.state = "kept" if segment.translation is None else "done"
        segment.text = self.document.preview(segment.translation or segment.sentence)

    def move_marks(self, segment: Segment, translation: Passage) -> None:
        """The same words, with the marks where an alignment puts them."""
        segment.awaits_alignment = False
        if self.document.objection(translation):
            segment.doubt(["A link or formatting could not move to its words."])
            return
        segment.translation = translation
        segment.text = self.document.preview(translation)

    def _write(self, segment: Segment, text: str) -> None:
        segment.translation = _carry_marks(segment.sentence, text)
        # Line wraps need none: lines of even length matter more than the words beside them.
        segment.awaits_alignment = segment.translation not in (None, segment.sentence) and any(
            mark.kind not in ("wrap", "loose") for mark in segment.sentence.marks
        )
        if segment.translation is None:
            segment.level, segment.reasons = (
                "kept",
                ("The translation has no room for the links or formatting.",),
            )

    def _correct(self, segment: Segment, correction: "Correction") -> None:
        from inkhorn.tasks.translation.memory import fit_correction

        segment.level, segment.reasons = correction.level, correction.reasons
        text, marks, doubts = fit_correction(segment.sentence, correction.text)
        if marks is None:
            self._write(segment, text)
        else:
            segment.translation = Passage(text, marks, segment.sentence.atoms)
        segment.doubt(doubts)
        if correction.may_be_the_models and segment.terms:
            segment.doubt(self.terms(segment).doubts(text))

    def _check_terms(self, segment: Segment, text: str) -> None:
        if segment.terms:
            segment.doubt(self.terms(segment).doubts(text))
        for each in segment.hidden_terms:
            if (
                each.is_plural
                and each.translation != each.term
                and _has_replacements(segment.sentence, segment.masked)
            ):
                from inkhorn.tasks.translation.terms import no_plural

                segment.doubt([no_plural(each, segment.sentence.text)])


def _words(passage: Passage) -> str:
    return " ".join(filter(None, passage.prose().replace("\n", " ").split(" ")))


def _is_in_another_script(text: str) -> bool:
    """For a text with no word that the model can read. "Núñez" and "μΩ" do not count."""
    for start, end in reversed(protected_spans(text)):
        text = text[:start] + text[end:]
    return re.search(r"(?:[^\W\d_\x00-\u036f\u1e00-\u2bff]\W{0,2}){3}|[\u3040-\ud7af]", text) is not None


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _has_replacements(sentence: Passage, masked: Masked) -> bool:
    return any(
        sentence.text[slice(*span)] != each for span, each in zip(masked.spans, masked.hidden, strict=True)
    )


# Most typed text has no marks, so start-up does not import `placement`.
def _carry_marks(sentence: Passage, translation: str) -> Passage | None:
    if not sentence.marks:
        return Passage(translation, (), sentence.atoms)
    from inkhorn.documents.text.placement import carry_marks

    return carry_marks(sentence, translation)


class _SentenceReader:
    """What a model's tokenizer makes of a sentence."""

    def __init__(
        self, model: Model, source: str, max_prompt_tokens: int | None, glossary: "Glossary | None"
    ) -> None:
        self._glossary = glossary
        tasks, self._tokenizer = model.manifest.tasks, model.tokenizer
        self.language = source
        prefix = max((each.prefix for each in directions_of(model.manifest)), key=len, default="")
        most = min(model.manifest.max_prompt_tokens, max_prompt_tokens or model.manifest.max_prompt_tokens)
        needed = len(self._tokenizer.encode(prefix)) + _ROOM_FOR_RETRIES
        if most < needed + _LEAST_ROOM:
            raise OptionError(
                f"A translation needs prompts of {needed + _LEAST_ROOM} tokens; the limit is {most}."
            )
        self._limit = min(tasks.calibration.longest_sentence, most - needed)
        alphabet = alphabet_of(model)
        self._knows = alphabet.knows_roughly if folds_letters(source) else alphabet.knows
        self.mask = lru_cache(256)(lambda text: mask(text, self._knows))

    def read(self, text: str) -> tuple[Masked, list["Occurrence"], list["Occurrence"]]:
        """With the glossary's terms that the model sees, and those that it cannot see, such as "Node.js"."""
        masked = self.mask(text)
        if not (self._glossary and (found := self._glossary.find(text, self.language))):
            return masked, [], []
        hidden = [each for each in found if any(_overlap(each[:2], span) for span in masked.spans)]
        if len(self._glossary.find(masked.text, self.language)) != len(found) - len(hidden):
            hidden = found  # as when a sentence in capitals is lowered, and its "US" becomes "us"
        if hidden:
            changed = [each for each in hidden if each.translation != each.term or hidden is found]
            masked = mask(text, self._knows, {each[:2]: each.translation for each in changed})
        visible = [] if hidden is found else self._glossary.find(masked.text, self.language)
        return masked, visible, hidden

    def fits(self, text: str) -> bool:
        masked = self.mask(text).text
        if len(masked.encode()) < self._limit:
            return True
        return len(self._tokenizer.encode(masked, add_special_tokens=False, plain=True)) <= self._limit
