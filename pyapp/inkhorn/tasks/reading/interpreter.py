"""Stands between a document in any language and a model that reads English."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property

from inkhorn.errors import LanguageError, ModelError
from inkhorn.languages.codes import english_name
from inkhorn.languages.detection import language_of
from inkhorn.languages.everyday_words import ASKING_WORDS
from inkhorn.runtime.progress import OnProgress, Progress, notify
from inkhorn.tasks.reading.frames import Frames
from inkhorn.tasks.reading.outline import Outline, Sentence
from inkhorn.tasks.reading.question import stems_of
from inkhorn.tasks.reading.search import Excerpt, SearchIndex, split_into_excerpts
from inkhorn.tasks.reading.spans import find_spans
from inkhorn.tasks.reading.terms import terms_of

Translate = Callable[[str, str, str], Awaitable[str]]  # a text, its language and the target

_TRANSLATED_WHOLE = 600  # words; a longer document is searched in its own language, if that can be done
_AT_ONCE = 32  # sentences
_LEAST_ALIKE = 0.75


async def check_route(language: str, translate: Translate, subject: str = "document") -> None:
    try:
        if language != "en":
            await translate("", language, "en")
    except LanguageError as error:
        found = f"The {subject} is in {english_name(language)}, and questions are answered through English."
        raise LanguageError(f"{found} {error}") from error


class Interpreter:
    def __init__(self, outline: Outline, frames: Frames) -> None:
        self._frames = frames
        self._sentences, self._language = outline.sentences, outline.language
        self._english: dict[str, str] = {}
        self._english_index: SearchIndex | None = None

    async def prepare(
        self, question: str, translate: Translate, on_progress: OnProgress | None
    ) -> tuple[str, SearchIndex, str]:
        """The question in English, an index, and the question in that index's language."""
        spoken, own = self._language_of(question), self._language
        await check_route(own, translate)
        await check_route(spoken, translate, "question")
        english = question if spoken == "en" else await translate(question, spoken, "en")
        if own == "en":
            return english, self._own_index, english
        if spoken == own:
            return english, self._own_index, question
        if self._english_index is None and sum(each.words for each in self._sentences) > _TRANSLATED_WHOLE:
            with suppress(LanguageError, ModelError):
                # A name is found as it was typed, whatever the translation makes of it.
                names = [word for word in english.split()[1:] if word[0].isupper()]
                return english, self._own_index, " ".join([await translate(english, "en", own), *names])
        if self._english_index is None:
            for start in range(0, len(self._sentences), _AT_ONCE):
                await notify(on_progress, Progress(start, len(self._sentences) + 1))
                await self.in_english(self._sentences[start : start + _AT_ONCE], translate)
            texts = (" ".join(self._english[each.labelled] for each in part) for part in self._excerpts)
            self._english_index = SearchIndex(self._excerpts, texts, "en")
        return english, self._english_index, english

    async def in_english(self, sentences: Excerpt, translate: Translate) -> list[str]:
        texts = [each.labelled for each in sentences]
        if self._language == "en":
            return texts
        if new := [each for each in dict.fromkeys(texts) if each not in self._english]:
            translated = await translate("\n\n".join(new), self._language, "en")
            self._english.update(zip(new, translated.split("\n\n"), strict=True))
        return [self._english[each] for each in texts]

    def translation_of(self, sentences: Sequence[Sentence]) -> str | None:
        """As the model read them."""
        return " ".join(self._english.get(each.labelled, "") for each in sentences).strip() or None

    async def own_words(self, english: str, sentence: Sentence, translate: Translate) -> str:
        """The part of the sentence that an English answer stands for. All of it, if that cannot be told."""
        text = sentence.text
        if spans := find_spans(english, text, exactly=True):  # as names and numbers are
            return text[slice(*spans[0])]
        wanted = english
        with suppress(LanguageError, ModelError):
            wanted = await translate(english, "en", self._language)
        words, size = text.split(" "), len(wanted.split())
        runs = [
            " ".join(words[start : start + count]).strip(".,;:!?")
            for count in range(max(1, size - 1), size + 2)
            for start in range(len(words) - count + 1)
        ]
        likeness = {run: SequenceMatcher(None, wanted.lower(), run.lower()).ratio() for run in runs}
        best = max(likeness, key=likeness.__getitem__, default=text)
        has_numbers = all(find_spans(each, best) for each in english.split() if each[0].isdigit())
        return best if likeness.get(best, 0) >= _LEAST_ALIKE and has_numbers else text

    def _language_of(self, question: str) -> str:
        """A few words seldom tell their language, but it is mostly English or the document's."""
        terms = terms_of(question, "en")
        english = sum(term in stems_of(ASKING_WORDS) and len(term) > 1 for term in terms)
        if english >= max(2, len(terms) / 3):
            return language_of(question, "en") or "en"
        return language_of(question) or self._language

    @cached_property
    def _excerpts(self) -> list[Excerpt]:
        return list(split_into_excerpts(self._sentences, set(self._frames.earlier_messages.values())))

    @cached_property
    def _own_index(self) -> SearchIndex:
        texts = (" ".join(each.labelled for each in part) for part in self._excerpts)
        return SearchIndex(self._excerpts, texts, self._language)
