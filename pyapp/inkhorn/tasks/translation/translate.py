"""`translate` and `translate_file`."""

import os
from typing import Unpack
from weakref import WeakKeyDictionary

from inkhorn.api import Model
from inkhorn.decoding.options import Options, read_options
from inkhorn.runtime.progress import OnProgress, check_callbacks
from inkhorn.tasks.arguments import check_file, check_model, check_type
from inkhorn.tasks.translation.cache import SentenceCache
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from inkhorn.tasks.translation.segments import Bitext
from inkhorn.tasks.warning import OnWarning
from inkhorn.tracing import span

# What a call had finished when it was stopped, for the next call to go on from.
_interrupted: WeakKeyDictionary[Model, SentenceCache] = WeakKeyDictionary()


async def translate(
    model: Model,
    text: str,
    to: str | None = None,
    *,
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
    **options: Unpack[Options],
) -> str:
    """Translate plain text of any length, sentence by sentence, and keep its layout."""
    _check_call(model, to, on_progress, on_warning)
    check_type("text", text, str, "a string (translate_file takes bytes)")
    with span("translate", "request", "handle text"):
        bitext = await IncrementalTranslator(model).prepare(text, _prompt_limit(options))
        await _run(model, bitext, to, on_progress, on_warning, options)
        return bitext.text()


async def translate_file(
    model: Model,
    data: bytes,
    name: str | os.PathLike[str],
    to: str | None = None,
    *,
    encoding: str | None = None,
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
    **options: Unpack[Options],
) -> bytes:
    """Translate a file in the format that its content or `name` shows. A text's `encoding` is detected."""
    _check_call(model, to, on_progress, on_warning)
    check_type("data", data, bytes | bytearray | memoryview, "the file's bytes")
    check_file(name, encoding)
    with span("translate_file", "request", "handle text"):
        bitext = await IncrementalTranslator(model).prepare_file(
            data, os.fspath(name), _prompt_limit(options), encoding
        )
        await _run(model, bitext, to, on_progress, on_warning, options)
        return bitext.data()


def _check_call(model: object, to: object, on_progress: object, on_warning: object) -> None:
    check_model(model)
    check_type("to", to, str | None, "a language such as 'de'")
    check_callbacks(on_progress=on_progress, on_warning=on_warning)


def _prompt_limit(options: Options) -> int | None:
    return read_options(options).get("max_prompt_tokens")


async def _run(
    model: Model,
    bitext: Bitext,
    to: str | None,
    on_progress: OnProgress | None,
    on_warning: OnWarning | None,
    options: Options,
) -> None:
    translator = IncrementalTranslator(model, _interrupted.pop(model, None))
    try:
        await translator.run(bitext, to, on_progress=on_progress, on_warning=on_warning, **options)
    finally:
        if not all(segment.is_finished for segment in bitext.segments):
            _interrupted[model] = translator.cache
