"""`inkhorn translate`"""

import argparse
import asyncio
import os
import sys
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inkhorn.cli.batch import BatchPlan, Job, plan_batch
from inkhorn.cli.flags import (
    SOURCES,
    add_format_flags,
    add_loading_flags,
    load_settings,
    read_file_argument,
    traced,
)
from inkhorn.cli.inputs import STANDARD, read_input
from inkhorn.cli.option_flags import NOT_FOR_TASKS, add_option_flags, options_from
from inkhorn.cli.outputs import (
    PROSE_SUFFIXES,
    check_folder,
    check_outputs,
    check_review,
    check_suffix,
    check_target,
    write_output,
)
from inkhorn.cli.streams import ProgressBar, report, show_warning
from inkhorn.documents.document import AsText, Document
from inkhorn.documents.formats.table import read_document
from inkhorn.errors import (
    DocumentError,
    EncodingError,
    InkhornError,
    InputTooLongError,
    LanguageError,
    OptionError,
)
from inkhorn.languages.codes import describe_language, english_name
from inkhorn.model.catalog import is_fallback
from inkhorn.runtime.progress import Progress

if TYPE_CHECKING:
    from inkhorn.tasks.translation.results import FileTranslation, TranslatedSegment
    from inkhorn.tasks.translation.translator import Translator

USAGE = "[FILE...] --to LANGUAGE [-o FILE_OR_FOLDER]"

_LEVELS = ("ok", "unsure", "doubtful", "kept")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="files or folders (default: standard input)"
    )
    parser.add_argument("--to", metavar="LANGUAGE", help="such as en or de; `inkhorn languages` lists them")
    parser.add_argument("--from", dest="source", metavar="LANGUAGE", help="default: detect it")
    parser.add_argument(
        "-o",
        "--output",
        "--out",
        default="-",
        metavar="OUT",
        help="a file or a folder (default: standard output, or beside a file that a terminal cannot show)",
    )
    for flag, meaning in (
        ("--glossary", "terms and their translations, as CSV or TSV"),
        ("--memory", "sentences and their translations, such as a corrected review"),
        ("--review", "save each sentence with its translation, level and reason, as .csv, .tsv or .tmx"),
    ):
        parser.add_argument(flag, type=Path, metavar="FILE", help=meaning)
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files in the output folder, and an earlier review"
    )
    add_format_flags(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "-m", "--model", action="append", help=f"{SOURCES}; repeat for several (default: chosen by language)"
    )
    choice.add_argument("--upgrade", action="store_true", help="look for a better model than the stored one")
    add_loading_flags(parser)
    add_option_flags(parser, leave_out=NOT_FOR_TASKS)


def run(arguments: argparse.Namespace) -> None:
    if not arguments.output:
        raise OptionError("The name after -o is empty. Give a file or a folder.")
    files, output = arguments.files or [STANDARD], Path(arguments.output)
    is_folder = arguments.output.endswith(("/", os.sep)) or (output != STANDARD and output.is_dir())
    if is_folder or len(files) > 1 or (files != [STANDARD] and files[0].is_dir()):
        asyncio.run(_translate_batch(arguments, files, output))
    else:
        asyncio.run(_translate_one(arguments, files[0], output))


class _Run:
    """What all files of one command share: the models, the glossary, the memory and the review."""

    def __init__(self, arguments: argparse.Namespace, translator: "Translator", lists: "_Lists") -> None:
        self._options = options_from(arguments)
        self._arguments, self._translator, self._lists = arguments, translator, lists
        self._segments: list[TranslatedSegment] = []
        self._pair: tuple[str, str] | None = None  # of the review
        self._routes: dict[str, None] = {}  # a line about each

    async def translate(
        self, document: Document, data: bytes, name: str, **choices: Any
    ) -> "FileTranslation":
        named = self._arguments.source
        source, to = await self._translator.find_languages(document, self._arguments.to, source=named)
        if self._arguments.review and self._pair and source not in self._pair:
            raise LanguageError(
                f"It is in {describe_language(source)}, and the review is of "
                f"{describe_language(self._pair[0])}. Translate it apart, with a review of its own."
            )
        given = await self._lists.read(source, to) | choices | self._options
        return await self._translator.translate_document(document, data, name, to, source=named, **given)

    def count(self, result: "FileTranslation") -> None:
        self._segments += result.segments
        if result.models:
            self._pair = self._pair or (result.source, result.to)
            self._routes[_describe_route(result, self._arguments)] = None

    def finish(self, where: str = "") -> None:
        if review := self._arguments.review:
            from inkhorn.tasks.translation.review import write_review

            source, to = self._pair or (self._arguments.to, self._arguments.to)
            write_output(review, write_review(self._segments, review.name, source=source, to=to))
        for line in (*self._routes, _summary(self._segments, where)):
            report(f"inkhorn: {line}")


class _Lists:
    """The glossary and the memory. Their columns depend on the languages, which only the text may tell."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.paths: dict[str, Path] = {
            name: path for name in ("glossary", "memory") if (path := getattr(arguments, name))
        }
        if STANDARD in self.paths.values():
            raise OptionError(
                "--glossary and --memory need a file's name, since standard input is for the text."
            )
        self._data = {name: read_input(path) for name, path in self.paths.items()}
        self._read: dict[tuple[str | None, str | None], dict[str, Any]] = {}

    async def read(self, source: str | None, to: str | None) -> dict[str, Any]:
        if self._data and (source, to) not in self._read:
            self._read[source, to] = {name: await self._read_one(name, source, to) for name in self._data}
        return self._read.get((source, to), {})

    async def _read_one(self, name: str, source: str | None, to: str | None) -> object:
        from inkhorn.tasks.translation.review import read_glossary, read_memory

        try:
            read = read_glossary if name == "glossary" else read_memory
            return await read(self._data[name], source=source, to=to)
        except EncodingError as error:  # --encoding is the document's
            cause = str(error).partition(" Save it")[0]
            raise OptionError(f"The {name} {self.paths[name]}: {cause} Save it as UTF-8.") from None
        except DocumentError as error:
            raise OptionError(f"The {name} {self.paths[name]}: {error}") from None


@asynccontextmanager
async def _start(arguments: argparse.Namespace, lists: _Lists) -> AsyncIterator[_Run]:
    from inkhorn.tasks.translation.translator import Translator

    options_from(arguments)
    with traced(arguments), ProgressBar("Loading", unit="B") as bar:
        settings = load_settings(arguments)
        async with Translator(
            arguments.model, upgrade=arguments.upgrade, on_load=bar, **settings
        ) as translator:
            if arguments.to:  # a bad file is refused before any model is downloaded
                await lists.read(arguments.source, arguments.to)
            await translator.check_languages(arguments.to, source=arguments.source)
            yield _Run(arguments, translator, lists)


async def _translate_one(arguments: argparse.Namespace, file: Path, output: Path) -> None:
    lists = _Lists(arguments)
    check_outputs(arguments, [file, *lists.paths.values()], output)
    check_review(arguments, [file, *lists.paths.values()], [output])
    data, name, (found, document) = await read_file_argument(arguments, file)
    as_text = found.offers_text and output.suffix.lower() in PROSE_SUFFIXES
    if data and not as_text:
        await check_suffix(output, found, name)
    goes_beside = not found.is_text and output == STANDARD and sys.stdout.isatty()
    if goes_beside:
        if file == STANDARD:
            raise OptionError(f"A {found.name} file cannot be shown on a terminal. Name a file with -o.")
        output = plan_batch([file], file.parent, arguments.to, ()).jobs[0].target
        check_target(arguments, [file, *lists.paths.values()])(output)
    async with _start(arguments, lists) as run:
        with ProgressBar("Translating", unit=" sentences") as bar:
            result = await run.translate(
                AsText(document) if as_text else document,
                data,
                name,
                on_progress=bar,
                on_warning=show_warning,
            )
        write_output(output, result.data)
        run.count(result)
        run.finish()
    if goes_beside:
        report(f"inkhorn: Saved as {output}.")


async def _translate_batch(arguments: argparse.Namespace, files: list[Path], folder: Path) -> None:
    lists = _Lists(arguments)
    check_folder(folder)
    others = [*lists.paths.values(), *filter(None, (arguments.review, arguments.trace))]
    batch = plan_batch(files, folder, arguments.to, others)
    if not (batch.jobs or batch.skipped):
        raise OptionError(f"There is no file in {' or '.join(map(str, files))}.")
    inputs = [*(job.source for job in batch.jobs), *lists.paths.values()]
    check_outputs(arguments, inputs, None)
    check_review(arguments, inputs, [], folder)
    ready = _writable(batch, check_target(arguments, inputs))
    failed = batch.skipped
    total = len(ready) + len(failed)
    if ready:
        async with _start(arguments, lists) as run:
            if arguments.review and arguments.review.parent.resolve() == folder.resolve():
                folder.mkdir(parents=True, exist_ok=True)
            failed += await _translate_jobs(arguments, run, ready)
            if done := total - len(failed):
                run.finish(f" in {_counted(done, 'file')}")
    if failed:
        lines = "".join(f"\n  {path}: {reason}" for path, reason in sorted(failed))
        raise InkhornError(f"Not translated: {len(failed):,} of {_counted(total, 'file')}.{lines}")


def _writable(batch: BatchPlan, check: Callable[[Path], None]) -> list[Job]:
    """The other jobs join those that are skipped."""
    ready = []
    for job in batch.jobs:
        try:
            check(job.target)
            ready.append(job)
        except (OptionError, OSError) as error:
            batch.skipped.append((job.source, _reason(error, job)))
    return ready


async def _translate_jobs(
    arguments: argparse.Namespace, run: _Run, jobs: list[Job]
) -> list[tuple[Path, str]]:
    """Gives the files that failed. One bar counts files, since their sentences are not known beforehand."""
    from inkhorn.cli.links import HeadingLinks

    failed, links = [], HeadingLinks(arguments.encoding)
    with ProgressBar("Translating", unit="%") as bar:

        def advance(done: int, progress: Progress) -> None:
            bar(Progress(int(100 * (done + progress.fraction) / len(jobs)), 100))

        for done, job in enumerate(jobs):
            try:
                name = f"input.{arguments.format}" if arguments.format else job.source.name
                data = read_input(job.source)
                result = await run.translate(
                    await read_document(data, name, encoding=arguments.encoding),
                    data,
                    name,
                    on_progress=partial(advance, done),
                    on_warning=lambda warning, job=job: show_warning(f"{job.source}: {warning}"),
                )
                job.target.parent.mkdir(parents=True, exist_ok=True)
                write_output(job.target, result.data)
                await links.note(data, name, result.data, job.target)
            except (DocumentError, InputTooLongError, LanguageError, OSError) as error:
                failed.append((job.source, _reason(error, job)))
                continue
            run.count(result)
            if job.is_renamed:
                report(f"inkhorn: {job.source} went to {job.target}, since another file has its name.")
    await links.mend()
    return failed


def _reason(error: Exception, job: Job) -> str:
    if not isinstance(error, OSError):
        return str(error)
    subject = f"{error.filename}: " if error.filename and error.filename != str(job.source) else ""
    return f"{subject}{error.strerror or error}."


def _describe_route(result: "FileTranslation", arguments: argparse.Namespace) -> str:
    direction = f"{english_name(result.source)} to {english_name(result.to)}"
    parts = [f"{direction}, with {', then '.join(result.models)}.", *result.notes]
    if not (arguments.model or arguments.upgrade) and any(map(is_fallback, result.models)):
        parts.append("--upgrade looks for a better model.")
    return " ".join(parts)


def _summary(segments: list["TranslatedSegment"], where: str) -> str:
    levels: Counter[str] = Counter(each.level for each in segments if each.source)
    omitted = sum(not each.source for each in segments)
    counts = ", ".join(f"{levels[level]:,} {level}" for level in _LEVELS)
    rest = f" Other text was left untranslated in {_counted(omitted, 'place')}." if omitted else ""
    return f"{_counted(levels.total(), 'sentence')}{where}: {counts}.{rest}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
