"""What the `Translator` of inkhorn.js runs."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypedDict

from inkhorn.app.pool import using_all
from inkhorn.tasks.translation.translator import Translator
from inkhorn.tasks.warning import SegmentWarning

Emit = Callable[[object], object]
Pairs = Sequence[tuple[str, str]]

# A page may ask for all of its paragraphs at once, and each running call has a cache of its own.
_running = asyncio.Semaphore(4)


class RouteChoice(TypedDict):
    models: list[str]
    source: str
    to: str


@asynccontextmanager
async def _translator(route: RouteChoice) -> AsyncIterator[Translator]:
    async with _running, using_all(route["models"]) as models:
        yield Translator(models)


def _arguments(
    route: RouteChoice, warnings: list[SegmentWarning], glossary: Pairs = (), memory: Pairs = ()
) -> dict[str, Any]:
    languages = {"to": route["to"], "source": route["source"]}
    return languages | {"on_warning": warnings.append, "glossary": dict(glossary), "memory": dict(memory)}


async def translate(emit: Emit, route: RouteChoice, text: str, streaming: bool) -> dict[str, object]:
    warnings: list[SegmentWarning] = []
    async with _translator(route) as translator:
        on_text = emit if streaming else None
        result = await translator.translate(text, on_text=on_text, **_arguments(route, warnings))
    return {"text": result.text, "warnings": list(map(str, warnings)), "notes": result.notes}


async def review(
    emit: Emit, route: RouteChoice, glossary: Pairs, memory: Pairs, text: str
) -> dict[str, object]:
    async with _translator(route) as translator:
        result = await translator.translate(text, on_progress=emit, **_arguments(route, [], glossary, memory))
    return {"text": result.text, "segments": result.segments, "notes": result.notes}


async def translate_file(
    emit: Emit,
    route: RouteChoice,
    glossary: Pairs,
    memory: Pairs,
    name: str,
    data: bytes,
    encoding: str | None = None,
) -> dict[str, object]:
    warnings: list[SegmentWarning] = []
    arguments = _arguments(route, warnings, glossary, memory)
    async with _translator(route) as translator:
        result = await translator.translate_file(data, name, encoding=encoding, on_progress=emit, **arguments)
    return {
        "name": result.name,
        "data": result.data,
        "segments": result.segments,
        "warnings": list(map(str, warnings)),
        "notes": result.notes,
    }


async def translate_runs(
    emit: Emit, route: RouteChoice, glossary: Pairs, memory: Pairs, runs: list[list[Any]]
) -> dict[str, object]:
    from inkhorn.app.library.page_text import PageText, run_at

    arguments = _arguments(route, [], glossary, memory)
    async with _translator(route) as translator:
        result = await translator.translate_document(PageText(runs), b"", "", on_progress=emit, **arguments)
    segments = [vars(each) | {"run": run_at(each.place)} for each in result.segments]
    return {"runs": json.loads(result.data), "segments": segments, "notes": result.notes}
