"""`Translator`: picks, loads and keeps models, and says of each sentence how far it can be trusted."""

import asyncio
import os
import reprlib
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, Self, Unpack
from weakref import WeakKeyDictionary

from inkhorn import api
from inkhorn.api import Model
from inkhorn.decoding.options import Options, read_options
from inkhorn.documents.document import AsText, Document
from inkhorn.documents.formats.plain import read_plain
from inkhorn.errors import ModelError, OptionError
from inkhorn.model.load_options import LoadOptions, check_load_options
from inkhorn.model.manifest import Precision
from inkhorn.runtime.progress import OnProgress, check_callbacks
from inkhorn.tasks.arguments import check_file, check_type
from inkhorn.tasks.translation.cache import SentenceCache
from inkhorn.tasks.translation.incremental import IncrementalTranslator, as_glossary, as_memory
from inkhorn.tasks.translation.results import FileTranslation, Translation, translated_segments
from inkhorn.tasks.translation.route import Catalog
from inkhorn.tasks.translation.segments import Bitext
from inkhorn.tasks.warning import OnWarning, SegmentWarning, warn
from inkhorn.tracing import span

DEFAULT_MODEL = "google-t5/t5-small"

ModelOrSource = Model | str | os.PathLike[str]

# What a call had finished when it was stopped, for the next call to go on from.
_interrupted: WeakKeyDictionary[Model, SentenceCache] = WeakKeyDictionary()


class Translator:
    """Each call uses the first of `models` that has its languages. Those up to that one are loaded.

    `precision`, `on_load` (which is `load`'s `on_progress`) and the options are for that loading.
    """

    def __init__(
        self,
        models: Sequence[ModelOrSource] | ModelOrSource | None = None,
        *,
        precision: Precision | None = None,
        on_load: OnProgress | None = None,
        **options: Unpack[LoadOptions],
    ) -> None:
        check_load_options(precision, options)
        check_callbacks(on_load=on_load)
        self._given = _checked_models(DEFAULT_MODEL if models is None else models)
        self._load_options: dict[str, Any] = {"precision": precision, "on_progress": on_load, **options}
        self._loaded: dict[str, Model] = {}
        self._loading = asyncio.Lock()
        self.closed = False

    async def translate(
        self,
        text: str,
        to: str | None = None,
        *,
        source: str | None = None,
        glossary: Mapping[str, str] | None = None,
        memory: Mapping[str, str] | None = None,
        on_progress: OnProgress | None = None,
        on_warning: OnWarning | None = None,
        **options: Unpack[Options],
    ) -> Translation:
        """Translate plain text of any length, sentence by sentence, and keep its layout."""
        check_type("text", text, str, "a string (translate_file takes bytes)")
        with span("translate", "request", "handle text"):
            document = read_plain(text)
            bitext = await self._run(document, to, source, glossary, memory, on_progress, on_warning, options)
            return Translation(**_fields(bitext))

    async def translate_file(
        self,
        data: bytes,
        name: str | os.PathLike[str],
        to: str | None = None,
        *,
        source: str | None = None,
        glossary: Mapping[str, str] | None = None,
        memory: Mapping[str, str] | None = None,
        encoding: str | None = None,
        as_text: bool = False,
        on_progress: OnProgress | None = None,
        on_warning: OnWarning | None = None,
        **options: Unpack[Options],
    ) -> FileTranslation:
        """Translate a file in the format that its content or `name` shows. Its `encoding` is detected.

        With `as_text`, the result is a plain text file.
        """
        from inkhorn.documents.formats.table import read_document

        check_type("data", data, bytes | bytearray | memoryview, "the file's bytes")
        check_file(name, encoding)
        with span("translate_file", "request", "handle text"):
            document = await read_document(bytes(data), os.fspath(name), encoding=encoding)
            document = AsText(document) if as_text else document
            bitext = await self._run(document, to, source, glossary, memory, on_progress, on_warning, options)
            fields, path = _fields(bitext), PurePath(name)
            written, suffix = bitext.data(), ".txt" if as_text else path.suffix
            for line, reason in document.flaws:
                await warn(on_warning, SegmentWarning(line, reason, document.place(line)))
            return FileTranslation(**fields, data=written, name=f"{path.stem}.{fields['to']}{suffix}")

    async def close(self) -> None:
        """Close the models that it loaded. Those that it was given stay open."""
        self.closed = True
        async with self._loading:
            while self._loaded:
                await self._loaded.popitem()[1].close()

    async def __aenter__(self) -> Self:
        self._check_open()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def _run(
        self,
        document: Document,
        to: str | None,
        source: str | None,
        glossary: Mapping[str, str] | None,
        memory: Mapping[str, str] | None,
        on_progress: OnProgress | None,
        on_warning: OnWarning | None,
        options: Options,
    ) -> Bitext:
        check_type("to", to, str | None, "a language such as 'de'")
        check_type("source", source, str | None, "a language such as 'en'")
        check_callbacks(on_progress=on_progress, on_warning=on_warning)
        limit = read_options(options).get("max_prompt_tokens")
        glossary, memory = as_glossary(glossary), as_memory(memory)
        leg = (await self._catalog(to, source)).route(to, options, source).direct
        bitext = await IncrementalTranslator(leg.model).plan(document, limit, glossary, memory)
        translator = IncrementalTranslator(leg.model, _interrupted.pop(leg.model, None))
        try:
            await translator.run(bitext, leg.to, on_progress=on_progress, on_warning=on_warning, **options)
        finally:
            if not all(segment.is_finished for segment in bitext.segments):
                _interrupted[leg.model] = translator.cache
        return bitext

    async def _catalog(self, to: str | None, source: str | None) -> Catalog:
        """Only a loaded model tells its languages, so they are loaded in order until one has the pair."""
        self._check_open()
        models: list[Model] = []
        for given in self._given:
            models.append(await self._load(given) if isinstance(given, str) else given)
            if to is not None and Catalog(models).has_route(to, source):
                break
        return Catalog(models)

    async def _load(self, source: str) -> Model:
        if source not in self._loaded:
            async with self._loading:
                self._check_open()
                if source not in self._loaded:
                    self._loaded[source] = await api.load(source, **self._load_options)
        return self._loaded[source]

    def _check_open(self) -> None:
        if self.closed:
            raise ModelError("This Translator is closed. Make a new one.")


def _checked_models(models: Sequence[ModelOrSource] | ModelOrSource) -> list[Model | str]:
    listed = [*models] if isinstance(models, Sequence) and not isinstance(models, str) else [models]
    if not listed or not all(
        isinstance(each, str | os.PathLike) or hasattr(each, "manifest") for each in listed
    ):
        raise OptionError(
            f"A Translator takes a list of loaded models, Hub ids, folders or URLs, "
            f"not {reprlib.repr(models)}. Without one, it uses {DEFAULT_MODEL}."
        )
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in listed]


def _fields(bitext: Bitext) -> dict[str, Any]:
    route = bitext.route
    assert route is not None
    return {
        "text": bitext.text(),
        "source": route.source,
        "to": route.to,
        "models": [leg.model.manifest.name for leg in route.legs],
        "segments": translated_segments(bitext),
    }
