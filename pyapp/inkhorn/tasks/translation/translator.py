"""`Translator`: picks, loads and keeps models, and says of each sentence how far it can be trusted."""

import os
import reprlib
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import PurePath
from typing import Self, Unpack
from weakref import WeakKeyDictionary

from inkhorn import api
from inkhorn.api import Model
from inkhorn.decoding.options import Options, read_options
from inkhorn.documents.document import AsText, Document, text_of
from inkhorn.documents.formats.plain import read_plain
from inkhorn.errors import ModelError, OptionError
from inkhorn.languages.codes import base_code, english_name
from inkhorn.model.load_options import LoadOptions, check_load_options
from inkhorn.model.manifest import Precision
from inkhorn.runtime import host
from inkhorn.runtime.progress import OnProgress, Progress, check_callbacks, notify
from inkhorn.tasks.arguments import check_file, check_type
from inkhorn.tasks.pool import MEMORY_BUDGET, ModelPool
from inkhorn.tasks.translation.cache import SentenceCache
from inkhorn.tasks.translation.incremental import IncrementalTranslator, as_glossary, as_memory
from inkhorn.tasks.translation.pairs import check_named, find_pair
from inkhorn.tasks.translation.results import (
    FileTranslation,
    TranslatedSegment,
    Translation,
    translated_name,
    translated_segments,
)
from inkhorn.tasks.translation.segments import Bitext
from inkhorn.tasks.translation.shelves import CatalogModels, GivenModels, Shelf, SiteModels
from inkhorn.tasks.translation.streaming import OnText, TextStream
from inkhorn.tasks.warning import OnWarning, SegmentWarning, warn
from inkhorn.tracing import span

ModelOrSource = Model | str | os.PathLike[str]

# What a call had finished when it was stopped, for the next call to go on from.
_interrupted: WeakKeyDictionary[Model, SentenceCache] = WeakKeyDictionary()


class Translator:
    """With `models`, it uses only those. Without, it chooses from the catalog, or in a browser from the site.

    `upgrade` looks for a better model than a stored one. Idle models are closed when another would take the
    loaded ones past `memory_budget` bytes. `precision`, `on_load` and the options are for `load`.
    """

    def __init__(
        self,
        models: Sequence[ModelOrSource] | ModelOrSource | None = None,
        *,
        upgrade: bool = False,
        memory_budget: int = MEMORY_BUDGET,
        precision: Precision | None = None,
        on_load: OnProgress | None = None,
        **options: Unpack[LoadOptions],
    ) -> None:
        check_load_options(precision, options)
        check_callbacks(on_load=on_load)
        check_type("memory_budget", memory_budget, int | float, "a number of bytes")
        if upgrade and models is not None:
            raise OptionError("upgrade is for the models that Inkhorn chooses. Name none, or leave it out.")

        async def load(source: str, make_room: OnProgress) -> Model:
            async def report(progress: Progress) -> None:
                await notify(on_load, progress)
                await notify(make_room, progress)

            self._check_open()
            return await api.load(source, precision=precision, on_progress=report, **options)

        self._pool = ModelPool(load, memory_budget)
        self._upgrade = upgrade
        self._shelf: Shelf | None = (
            None if models is None else GivenModels(_checked_models(models), self._pool)
        )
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
        on_text: OnText | None = None,
        **options: Unpack[Options],
    ) -> Translation:
        """Translate plain text of any length, sentence by sentence, and keep its layout.

        `on_text` gets the translation in order, each sentence once it has passed its checks.
        """
        check_callbacks(on_text=on_text)
        check_type("text", text, str, "a string (translate_file takes bytes)")
        with span("translate", "request", "handle text"):
            document, stream = read_plain(text), TextStream(on_text) if on_text else None
            result, _ = await self._run(
                document, to, source, glossary, memory, on_progress, on_warning, options, stream
            )
            if stream:
                await stream.finish(result.text)
            return result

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
            return await self.translate_document(
                AsText(document) if as_text else document,
                bytes(data),
                name,
                to,
                source=source,
                glossary=glossary,
                memory=memory,
                on_progress=on_progress,
                on_warning=on_warning,
                **options,
            )

    async def translate_document(
        self,
        document: Document,
        data: bytes,
        name: str | os.PathLike[str],
        to: str | None = None,
        *,
        source: str | None = None,
        glossary: Mapping[str, str] | None = None,
        memory: Mapping[str, str] | None = None,
        on_progress: OnProgress | None = None,
        on_warning: OnWarning | None = None,
        **options: Unpack[Options],
    ) -> FileTranslation:
        """`translate_file` for a `document` that has been read from `data` already."""
        result, bitext = await self._run(
            document, to, source, glossary, memory, on_progress, on_warning, options
        )
        is_text = isinstance(document, AsText)
        if bitext or is_text:
            data = bitext.data() if bitext else document.write(document.passages, None)
        for line, reason in document.flaws:
            await warn(on_warning, SegmentWarning(line, reason, document.place(line)))
        name = translated_name(f"{PurePath(name).stem}.txt" if is_text else name, result.to)
        return FileTranslation(**vars(result), data=data, name=name)

    async def check_languages(self, to: str | None = None, *, source: str | None = None) -> None:
        """Raise the `LanguageError` that every text would get."""
        await check_named(await self._open_shelf(), source, to)

    async def find_languages(
        self, document: Document, to: str | None = None, *, source: str | None = None
    ) -> tuple[str, str]:
        """The source and the target that its translation would have."""
        return await find_pair(
            await self._open_shelf(), [each.prose() for each in document.passages], source, to
        )

    async def close(self) -> None:
        """Close the models that it loaded. Those that it was given stay open."""
        self.closed = True
        await self._pool.close()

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
        stream: TextStream | None = None,
    ) -> tuple[Translation, Bitext | None]:
        """There is no bitext for a text that is in the target language already."""
        check_type("to", to, str | None, "a language such as 'de'")
        check_type("source", source, str | None, "a language such as 'en'")
        check_callbacks(on_progress=on_progress, on_warning=on_warning)
        limit = read_options(options).get("max_prompt_tokens")
        glossary, memory = as_glossary(glossary), as_memory(memory)
        source, to = await self.find_languages(document, to, source=source)
        if source == base_code(to):
            return await _unchanged(document, source, on_warning), None
        document.check_language(to)  # before a download
        async with AsyncExitStack() as held:
            models = await (await self._open_shelf()).take(source, to, held)
            bitext = await IncrementalTranslator(models, source=source).plan(
                document, limit, glossary, memory
            )
            translator = IncrementalTranslator(models, _interrupted.pop(models[0], None), source)
            try:
                on_update = stream.follow(bitext) if stream else None
                await translator.run(
                    bitext, to, on_update=on_update, on_progress=on_progress, on_warning=on_warning, **options
                )
            finally:
                if not all(segment.is_finished for segment in bitext.segments):
                    _interrupted[models[0]] = translator.cache
        assert bitext.route is not None
        names = [model.manifest.name for model in models]
        return Translation(
            bitext.text(), source, bitext.route.to, names, translated_segments(bitext), bitext.route.notes
        ), bitext

    async def _open_shelf(self) -> Shelf:
        self._check_open()
        if self._shelf is None:
            routes = await host.folders.site_routes()
            self._shelf = self._shelf or (
                CatalogModels(self._pool, upgrade=self._upgrade)
                if routes is None
                else SiteModels(routes, self._pool)
            )
        return self._shelf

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
            f"not {reprlib.repr(models)}. Without one, it chooses its own."
        )
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in listed]


async def _unchanged(document: Document, language: str, on_warning: OnWarning | None) -> Translation:
    text, segments = text_of(document, document.passages), []
    if any(map(str.isalpha, text)):
        reason = (
            f"it is in {english_name(language)} already. "
            "If a part is in another language, name that as the source."
        )
        await warn(on_warning, SegmentWarning(1, f"Kept untranslated: {reason}", "whole text"))
        segments.append(TranslatedSegment("", "", "whole text", "kept", [f"I{reason[1:]}"]))
    return Translation(text, language, language, [], segments, [])
