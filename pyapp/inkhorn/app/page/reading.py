"""The Summarise tab. Its document is read once, and kept for the summaries and questions that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from inkhorn.api import Model
from inkhorn.app.page import timeline
from inkhorn.app.page.files import offering_encodings
from inkhorn.app.page.request import Emit, as_note, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.app.pool import using_all
from inkhorn.errors import DocumentError
from inkhorn.runtime import host
from inkhorn.tasks.reading.abstract import open_writer
from inkhorn.tasks.reading.answer import UNSEARCHED, check_question, find_answer, translate_quietly
from inkhorn.tasks.reading.inquiry import Inquiry
from inkhorn.tasks.reading.interpreter import Translate, check_route
from inkhorn.tasks.reading.outline import Outline, Sentence, read_outline
from inkhorn.tasks.reading.quoting import Length, key_sentences
from inkhorn.tasks.reading.summary import UNREAD
from inkhorn.tasks.translation.translator import Translator
from inkhorn.tasks.warning import SegmentWarning
from inkhorn.tracing import span


@dataclass(frozen=True)
class _OpenDocument:
    outline: Outline
    is_file: bool

    @cached_property
    def inquiry(self) -> Inquiry:
        return Inquiry(self.outline)

    def quote(self, sentence: Sentence) -> dict[str, object]:
        """A Quote of web/page/reading/places.js."""
        line = 2 * sentence.paragraph + 1 if self.is_file else sentence.line
        return {"text": sentence.text, "place": sentence.place, "line": line}

    async def notes(self, prefix: str) -> list[str]:
        warnings: list[SegmentWarning] = []
        await self.outline.warn_of_unread(prefix, warnings.append)
        return list(dict.fromkeys(map(as_note, warnings)))


_open: dict[int, _OpenDocument] = {}  # the latest, by the page's count of its changes


async def read(
    emit: Emit,
    revision: int,
    text: str = "",
    name: str = "",
    data: bytes | None = None,
    encoding: str | None = None,
) -> None:
    with offering_encodings():
        outline = await read_outline(text if data is None else data, name, encoding)
    if revision >= max(_open, default=0):
        _open.clear()
        _open[revision] = _OpenDocument(outline, data is not None)


def _document(revision: int) -> _OpenDocument:
    if revision not in _open:
        raise DocumentError("The text has changed meanwhile. Try again.")
    return _open[revision]


async def shown_text(emit: Emit, revision: int) -> str:
    return "\n\n".join(_document(revision).outline.paragraphs)


async def quote(emit: Emit, revision: int, length: Length) -> dict[str, object]:
    document = _document(revision)
    with timeline.recording("Summary"), span("summarize", "request", "handle text"):
        chosen = key_sentences(document.outline, length)
    return {
        "text": "\n".join(each.text for each in chosen),
        "sentences": [{"text": each.text, "source": document.quote(each)} for each in chosen],
        "notes": await document.notes(UNREAD),
    }


async def write(
    emit: Emit, revision: int, length: Length, model: str, settings: dict[str, str]
) -> dict[str, object]:
    document, options = _document(revision), options_for("summarize", settings)
    async with open_request(emit, model, "Summary") as request:

        def warn(warning: SegmentWarning) -> None:
            if not warning.source:  # a sentence is marked where it stands
                request.warn(warning)

        with span("summarize", "request", "handle text"):
            options["on_token"] = request.stream
            writer = await open_writer(request.model, length, options, request.pace.advance, warn)
            summary = await writer.run(document.outline)
    sentences = [
        {"text": text, "source": document.quote(source) if source else None, "doubt": doubt}
        for text, source, doubt in summary.sentences
    ]
    if any(each.doubt for each in summary.sentences):
        request.notes.append(
            "The text does not support what is marked. Click it to see the nearest sentence."
        )
    return {
        "text": summary.text,
        "sentences": sentences,
        "notes": await document.notes(UNREAD) + request.notes,
    }


async def describe(emit: Emit, revision: int) -> dict[str, object]:
    """Refuses a document that cannot be asked, before a model is downloaded for it."""
    document = _document(revision)
    await check_route(document.outline.language, _translator_of([]))
    return {"language": document.outline.language}


async def ask(emit: Emit, revision: int, question: str, models: list[str]) -> dict[str, object]:
    """Gives an Answer of web/page/reading/questions.js. The first model answers, and any other translates."""
    document = _document(revision)
    check_question(question)
    async with open_request(emit, models, "Question") as request:
        with span("ask", "request", "handle text"):
            translate = _translator_of(request.models)
            found = await find_answer(
                request.model, document.inquiry, question, translate, request.pace.advance, request.warn
            )
    return {
        "text": found and found.text,
        "quotes": [document.quote(each) for each in found.sentences] if found else [],
        "translation": found and document.inquiry.english_quote(found),
        "notes": await document.notes(UNSEARCHED) + request.notes,
    }


def _translator_of(loaded: Sequence[Model]) -> Translate:
    """Into English by the site's route. The few words that go the other way are not worth another model."""

    async def translate(text: str, source: str, to: str) -> str:
        if to != "en":
            return await translate_quietly(Translator(loaded), text, source, to)
        await Translator().check_languages(to, source=source)
        routes = await host.folders.site_routes() or {}
        async with using_all(routes[source][to] if text else []) as route:
            return await translate_quietly(Translator(route), text, source, to) if text else ""

    return translate
