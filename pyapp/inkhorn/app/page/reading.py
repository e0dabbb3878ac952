"""The Summarise tab. Its document is read once, and kept for the summaries and questions that follow."""

from dataclasses import dataclass

from inkhorn.app.page import timeline
from inkhorn.app.page.files import offering_encodings
from inkhorn.app.page.request import Emit, as_note, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.errors import DocumentError
from inkhorn.tasks.reading.abstract import open_writer
from inkhorn.tasks.reading.outline import Outline, Sentence, read_outline
from inkhorn.tasks.reading.quoting import Length, key_sentences
from inkhorn.tasks.reading.summary import UNREAD
from inkhorn.tasks.warning import SegmentWarning
from inkhorn.tracing import span


@dataclass(frozen=True)
class _OpenDocument:
    outline: Outline
    is_file: bool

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
