"""A document cut into segments, and the state of each."""

import time
import unicodedata
from asyncio import sleep
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal
from weakref import WeakKeyDictionary

from inkhorn.api import Model
from inkhorn.documents.document import Document
from inkhorn.documents.text.passage import Passage
from inkhorn.documents.text.protection import Masked, mask
from inkhorn.documents.text.segmenting import join_pieces, split_passage
from inkhorn.errors import OptionError
from inkhorn.tasks.translation.cache import Outcome
from inkhorn.tasks.translation.route import Route

_ROOM_FOR_RETRIES = 4  # tokens
_LEAST_ROOM = 8  # tokens; with less, words would be cut in two
_SECONDS_BETWEEN_PAUSES = 0.05

# Whether each character survives a model's tokenizer, kept so that no keystroke has to ask again.
_alphabets: WeakKeyDictionary[Model, dict[str, bool]] = WeakKeyDictionary()


@dataclass(eq=False, slots=True)
class Segment:
    """A sentence, or a part of a long one."""

    index: int
    line: int
    before: str  # the layout between the previous segment and this one
    source: str
    sentence: Passage = field(repr=False)
    masked: Masked = field(repr=False)
    phrases: dict[str, Masked] = field(repr=False)
    text: str = ""  # the translation so far
    state: Literal["waiting", "running", "done", "kept"] = "waiting"
    warning: str | None = None
    outcome: Outcome | None = field(default=None, repr=False)
    choice: Outcome | None = field(default=None, repr=False)  # a person's, which goes before the model's
    translation: Passage | None = field(default=None, repr=False)
    phrase_translations: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_finished(self) -> bool:
        return self.state in ("done", "kept")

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

    def __init__(self, document: Document) -> None:
        self.segments: list[Segment] = []
        self.tail = ""
        self.new_tokens = 0  # generated in the latest run
        self.route: Route | None = None  # of the latest run
        self.omissions = document.omissions
        self._document = document
        self._passages: list[list[Passage | Segment]] = []

    @classmethod
    async def plan(cls, document: Document, model: Model, max_prompt_tokens: int | None = None) -> "Bitext":
        bitext, reader = cls(document), _SentenceReader(model, max_prompt_tokens)
        layout: list[str] = []
        paused = time.monotonic()
        for index, passage in enumerate(document.passages):
            layout.append(document.preview_gap(index))
            pieces: list[Passage | Segment] = []
            for place, piece in enumerate(split_passage(passage, reader.language, reader.fits)):
                if place % 2 and (masked := reader.mask(piece.text)).has_words:
                    phrases = {phrase: reader.mask(phrase) for phrase in _marked_phrases(piece)}
                    before, layout = "".join(layout), []
                    shown = document.preview(piece)
                    bitext.segments.append(
                        Segment(len(bitext.segments), piece.line, before, shown, piece, masked, phrases)
                    )
                    pieces.append(bitext.segments[-1])
                else:
                    layout.append(document.preview(piece))
                    pieces.append(piece)
                if time.monotonic() - paused > _SECONDS_BETWEEN_PAUSES:
                    await sleep(0.001)  # lets "stop" in
                    paused = time.monotonic()
            bitext._passages.append(pieces)
        bitext.tail = "".join(layout) + document.preview_gap(len(document.passages))
        return bitext

    def text(self) -> str:
        """The live view, with the source where a segment is not finished."""
        shown = (each.before + (each.text if each.is_finished else each.source) for each in self.segments)
        return "".join(shown) + self.tail

    def data(self) -> bytes:
        """The file, with the source where a segment is not finished."""

        def current(piece: Passage | Segment) -> Passage:
            return piece if isinstance(piece, Passage) else piece.translation or piece.sentence

        passages = [join_pieces(list(map(current, each))) for each in self._passages]
        return self._document.write(passages, self.route.to if self.route else None)

    def restart(self, route: Route) -> None:
        self.route, self.new_tokens = route, 0
        for segment in self.segments:
            segment.text, segment.state = "", "waiting"
            segment.warning = segment.outcome = segment.translation = None

    def show(self, segment: Segment, text_so_far: str) -> None:
        segment.state, segment.text = "running", self.restore(segment, text_so_far)

    def restore(self, segment: Segment, text: str) -> str:
        return Passage(segment.masked.restore(text), (), segment.sentence.atoms).prose()

    def finish(self, segment: Segment, outcome: Outcome) -> None:
        segment.outcome, segment.warning, segment.translation = outcome, outcome.warning, None
        if outcome.text == segment.masked.text:
            segment.translation = segment.sentence
        elif outcome.text is not None:
            text = segment.masked.restore(outcome.text)
            segment.translation = _carry_marks(segment.sentence, text, segment.phrase_translations)
            if segment.translation is None:
                segment.warning = (
                    "Kept untranslated: the translation has no room for the links or formatting."
                )
        segment.state = "kept" if segment.translation is None else "done"
        segment.text = self._document.preview(segment.translation or segment.sentence)


# Most typed text has no marks, so start-up does not import `placement`.
def _marked_phrases(sentence: Passage) -> list[str]:
    if not sentence.marks:
        return []
    from inkhorn.documents.text.placement import marked_phrases

    return marked_phrases(sentence)


def _carry_marks(sentence: Passage, translation: str, phrases: Mapping[str, str]) -> Passage | None:
    if not sentence.marks:
        return Passage(translation, (), sentence.atoms)
    from inkhorn.documents.text.placement import carry_marks

    return carry_marks(sentence, translation, phrases)


class _SentenceReader:
    """What a model's tokenizer makes of a sentence."""

    def __init__(self, model: Model, max_prompt_tokens: int | None) -> None:
        tasks, self._tokenizer = model.manifest.tasks, model.tokenizer
        self.language = tasks.source_language or "en"
        prefix = max(tasks.translate.values(), key=len, default="")
        most = min(model.manifest.max_prompt_tokens, max_prompt_tokens or model.manifest.max_prompt_tokens)
        needed = len(self._tokenizer.encode(prefix)) + _ROOM_FOR_RETRIES
        if most < needed + _LEAST_ROOM:
            raise OptionError(
                f"A translation needs prompts of {needed + _LEAST_ROOM} tokens; the limit is {most}."
            )
        self._limit = min(tasks.calibration.longest_sentence, most - needed)
        self._known = _alphabets.setdefault(model, {})
        self.mask = lru_cache(256)(lambda text: mask(text, self._knows))

    def fits(self, text: str) -> bool:
        masked = self.mask(text).text
        if len(masked.encode()) < self._limit:
            return True
        return len(self._tokenizer.encode(masked, add_special_tokens=False, plain=True)) <= self._limit

    def _knows(self, character: str) -> bool:
        if character not in self._known:
            self._known[character] = self._survives(character)
        return self._known[character]

    def _survives(self, character: str) -> bool:
        if character.isspace() or character in "…\xad\u2010\u2011":
            return True
        category = unicodedata.category(character)
        # A tokenizer drops control characters, and would turn "m²" into "m2". A ligature may be taken apart.
        is_rewritten = unicodedata.normalize("NFKC", character) != character and category not in (
            "Ll",
            "Lu",
            "Po",
        )
        if is_rewritten or category[0] == "C" or (category == "So" and character not in "°®"):
            return False
        ids = self._tokenizer.encode(character, add_special_tokens=False, plain=True)
        return bool(ids) and self._tokenizer.unknown_id not in ids
