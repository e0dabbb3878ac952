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
from inkhorn.app.page.shown import Shown, latest, show, utf16_length
from inkhorn.documents.document import AsText, TextOnlyError
from inkhorn.tasks.translation.cache import Outcome
from inkhorn.tasks.translation.incremental import IncrementalTranslator, as_glossary, as_memory
from inkhorn.tasks.translation.segments import Bitext
from inkhorn.tasks.warning import SegmentWarning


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
                segment.choice, segment.correction = Outcome(**outcome), None
        offset += utf16_length(segment.source)


async def translate(
    emit: Emit,
    model: str,
    job: int,
    to: str,
    settings: dict[str, str],
    text: str = "",
    name: str = "",
    data: bytes | None = None,
    encoding: str | None = None,
    choices: Sequence[dict[str, Any]] = (),
    glossary: str = "[]",
    corrections: str = "[]",
) -> dict[str, object]:
    terms, memory = _glossary(glossary), _memory(corrections)
    options = options_for("translate", settings)
    async with open_request(emit, model, "Translation") as request:
        translator = request.kept("translator", lambda loaded: IncrementalTranslator(loaded, caches[model]))
        with offering_encodings():
            bitext = await (
                translator.prepare(text, glossary=terms, memory=memory)
                if data is None
                else translator.prepare_file(data, name, encoding=encoding, glossary=terms, memory=memory)
            )
        try:
            bitext.document.check_language(to)
        except TextOnlyError:
            bitext.document, name = AsText(bitext.document), f"{PurePath(name).stem}.txt"
            request.notes.append("A PDF cannot be written in this language’s script, so you get a text file.")
        _place_choices(bitext, choices)
        show(Shown(job, model, translator, bitext, name, to, options))
        feed = Feed(request, bitext)
        warnings: list[SegmentWarning] = []
        await translator.run(bitext, to=to, on_update=feed.update, on_warning=warnings.append, **options)
        feed.flush()
        marked = {segment.warning for segment in bitext.segments}
        for warning in warnings:
            if warning.reason not in marked:
                request.warn(warning)
    return {"notes": request.notes}


async def download(emit: Emit, job: int) -> dict[str, object]:
    """The file so far. Its name says so if a part of it is not translated yet."""
    shown = latest(job)
    path = PurePath(shown.name)
    state = "" if all(segment.is_finished for segment in shown.bitext.segments) else ".unfinished"
    data, document = shown.bitext.data(), shown.bitext.document
    return {
        "name": f"{path.stem}.{shown.language}{state}{path.suffix}",
        "data": data,
        "hasPages": document.has_pages,
        "flaws": [each._asdict() for each in document.flaws],
    }
