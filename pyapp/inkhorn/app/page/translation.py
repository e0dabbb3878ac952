"""The Translate tab: a text or a file goes in, and its translation comes out."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from inkhorn.app.page.feed import Feed
from inkhorn.app.page.files import offering_encodings
from inkhorn.app.page.journal import caches
from inkhorn.app.page.request import Emit, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.app.page.shown import Shown, latest, show, translator_for, utf16_length
from inkhorn.documents.document import AsText, Document, TextOnlyError
from inkhorn.documents.formats.plain import read_plain
from inkhorn.languages.detection import language_of
from inkhorn.tasks.translation.cache import read_outcome
from inkhorn.tasks.translation.incremental import as_glossary, as_memory
from inkhorn.tasks.translation.results import translated_name
from inkhorn.tasks.translation.segments import Bitext
from inkhorn.tasks.warning import SegmentWarning

# A file that was read only to tell its language, for the request that follows.
_inspected: dict[tuple[bytes, str, str | None], Document] = {}


# Each keystroke sends these again.
@lru_cache(1)
def _glossary(kept: str) -> Mapping[str, str] | None:
    return as_glossary(dict(json.loads(kept)))


@lru_cache(1)
def _memory(kept: str) -> Mapping[str, str] | None:
    return as_memory(dict(json.loads(kept)))


def _place_choices(bitext: Bitext, choices: Sequence[dict[str, Any]]) -> None:
    """The page gives each one's offset in the source as JavaScript counts, in units of UTF-16."""
    wanted, offset = {(each["offset"], each["source"]): each["record"] for each in choices}, 0
    for segment in bitext.segments if choices else ():
        offset += utf16_length(segment.before)
        if record := wanted.get((offset, segment.source)):
            sentence, outcome = json.loads(record)
            # Another model may need other stand-ins, which the chosen text would lack.
            if sentence == segment.masked.text:
                segment.choice, segment.correction = read_outcome(outcome), None
        offset += utf16_length(segment.source)


async def _read(text: str, name: str, data: bytes | None, encoding: str | None) -> Document:
    earlier = _inspected.get((data, name, encoding)) if _inspected and data is not None else None
    _inspected.clear()
    if data is None:
        return read_plain(text)
    from inkhorn.documents.formats.table import read_document

    with offering_encodings():
        return earlier or await read_document(data, name, encoding=encoding)


async def translate(
    emit: Emit,
    models: list[str],
    job: int,
    source: str,
    to: str,
    settings: dict[str, str],
    text: str = "",
    name: str = "",
    data: bytes | None = None,
    encoding: str | None = None,
    choices: Sequence[dict[str, Any]] = (),
    glossary: str = "[]",
    corrections: str = "[]",
    detect: bool = False,
) -> dict[str, object]:
    """With `detect`, `source` is only the page's guess.

    If the text shows another language, or there are no `models`, the page hears only what was detected.
    """
    terms, memory = _glossary(glossary), _memory(corrections)
    options = options_for("translate", settings)
    document = await _read(text, name, data, encoding)
    detected = language_of([each.prose() for each in document.passages], source) if detect else None
    if not models or detected not in (None, source):
        if data is not None:
            _inspected[data, name, encoding] = document
        return {"detected": detected}
    async with open_request(emit, models, "Translation") as request:
        translator = translator_for(request.models, source, caches[models[0]])
        bitext = await translator.plan(document, None, terms, memory)
        try:
            bitext.document.check_language(to)
        except TextOnlyError:
            bitext.document, name = AsText(bitext.document), f"{PurePath(name).stem}.txt"
            request.notes.append("A PDF cannot be written in this language’s script, so you get a text file.")
        _place_choices(bitext, choices)
        show(Shown(job, models, translator, bitext, name, to, options))
        feed = Feed(request, bitext)
        warnings: list[SegmentWarning] = []
        await translator.run(bitext, to=to, on_update=feed.update, on_warning=warnings.append, **options)
        feed.flush()
        marked = {segment.warning for segment in bitext.segments}
        for warning in warnings:
            if warning.reason not in marked:
                request.warn(warning)
    lacks = bitext.route.shortcomings if bitext.route else []
    return {"detected": detected, "notes": [*request.notes, *lacks]}


async def download(emit: Emit, job: int) -> dict[str, object]:
    """The file so far. Its name says so if a part of it is not translated yet."""
    shown = latest(job)
    state = "" if all(segment.is_finished for segment in shown.bitext.segments) else ".unfinished"
    data, document = shown.bitext.data(), shown.bitext.document
    return {
        "name": translated_name(shown.name, shown.language + state),
        "data": data,
        "hasPages": document.has_pages,
        "flaws": [each._asdict() for each in document.flaws],
    }
