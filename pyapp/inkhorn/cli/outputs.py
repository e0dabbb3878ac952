"""What a command writes: never over a file that it needs or was not told to replace, and never in part."""

import argparse
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from inkhorn.cli.inputs import STANDARD
from inkhorn.cli.streams import show, standard_output
from inkhorn.documents.formats.table import Format, format_named
from inkhorn.documents.formats.unread import kind_of_name
from inkhorn.errors import OptionError
from inkhorn.tracing import TRACE_START

FileId = tuple[int, int]  # device and inode, which all names and links of a file share

_DESCRIPTOR = re.compile(r"/dev/(std(out|err)|fd/\d+)|/proc/\w+/fd/\d+")
_BINARY_SUFFIX = re.compile(
    r"\.(pdf|rtf|do[ct]|(xl|pp|po)[st][xmb]?|o[dt][tspg]|epub|mobi|azw3|pages|msg|xps|mo"
    r"|zip|gz|bz2|xz|7z|tar|png|jpe?g|gif|webp|tiff?|mp[34]|mkv|wav)"
)
PROSE_SUFFIXES = (".txt", ".md")  # either is readable under the other's name


def check_outputs(arguments: argparse.Namespace, inputs: Iterable[Path], output: Path | None) -> None:
    """Refuse now, and not after the work, a result or a trace that cannot or must not be written."""
    trace, read = arguments.trace, _input_ids(inputs)
    if trace == STANDARD:
        raise OptionError("--trace needs a file's name, since standard output is for the result.")
    for path in filter(None, (output, trace)):
        _check_writable(path)
        _check_unneeded(path, read, arguments.model)
    if trace:
        _check_trace(trace, output or STANDARD)


def check_review(
    arguments: argparse.Namespace, inputs: Iterable[Path], outputs: Iterable[Path], folder: Path | None = None
) -> None:
    """It may go into the `folder` of the results, which is yet to be made."""
    if not (review := arguments.review):
        return
    from inkhorn.tasks.translation.review import review_suffix

    if review.exists() or not folder or review.resolve().parent != folder.resolve():
        _check_writable(review)
    _check_unneeded(review, _input_ids(inputs), arguments.model)
    review_suffix(str(review))
    for other in filter(None, (*outputs, arguments.trace)):
        if _is_same(review, other):
            raise OptionError(
                f"Cannot write both the review and something else to {review}. Choose another file."
            )
    if review.is_file() and review.stat().st_size and not arguments.overwrite:
        raise OptionError(
            f"Cannot write the review to {review}: it exists, and may hold corrections. "
            "Choose another file, or add --overwrite."
        )


def check_folder(folder: Path) -> None:
    if folder == STANDARD:
        raise OptionError("Several files, or a folder of them, need a folder for the results. Add -o FOLDER.")
    existing = next(each for each in (folder, *folder.parents) if each.exists())
    if not existing.is_dir() or (existing != folder and format_named(folder.name)):
        named = folder if existing.is_dir() else existing
        raise OptionError(f"Cannot write the results to {folder}: {named} names a file. Name a folder.")
    if not os.access(existing, os.W_OK):
        raise OptionError(f"Cannot write the results to {folder}: the folder {existing} is read-only.")


def check_target(arguments: argparse.Namespace, inputs: Iterable[Path]) -> Callable[[Path], None]:
    """A check for each result in a folder. Nobody named those, so none replaces a file unasked."""
    read = _input_ids(inputs)

    def check(path: Path) -> None:
        if os.path.lexists(path):
            if not arguments.overwrite:
                raise OptionError(f"{path} exists. Add --overwrite to replace it.")
            _check_writable(path)
            _check_unneeded(path, read, arguments.model)

    return check


def _input_ids(inputs: Iterable[Path]) -> set[FileId | None]:
    return {_file_id(each, sys.stdin) for each in (*inputs, STANDARD)} - {None}


def _check_unneeded(path: Path, inputs: Collection[FileId | None], models: str | list[str] | None) -> None:
    name = "to standard output" if path == STANDARD else path
    if (found := _file_id(path, sys.stdout)) in inputs:
        raise OptionError(
            f"Cannot write {name}, which is the input, or a file that goes with it. Choose another file."
        )
    if found and _belongs_to_model(path, found, [models] if isinstance(models, str) else models or []):
        raise OptionError(f"Cannot write {name}, which is one of a model's files. Choose another file.")


def _is_same(path: Path, output: Path) -> bool:
    found = _file_id(path, None)
    is_linked = found is not None and found == _file_id(output, sys.stdout)
    return is_linked or (not _is_stream(path) and path.resolve() == output.resolve())


async def check_suffix(path: Path, written: Format, source_name: str = "") -> None:
    """Nothing is converted, so the name must not promise another format. An unknown suffix promises none."""
    suffix, own = path.suffix.lower(), Path(source_name).suffix.lower()
    named, usual = format_named(path.name), written.suffixes[0]
    if not written.is_text and own in written.suffixes:
        usual = own  # Word refuses a .docm or a .dotx that is named .docx
        is_true = suffix == own
    else:
        is_prose = named is not None and {named.suffixes[0], usual} <= {*PROSE_SUFFIXES}
        is_true = named is written or is_prose or suffix == own
    if not is_true and (named or _BINARY_SUFFIX.fullmatch(suffix) or await kind_of_name(path.name)):
        raise OptionError(
            f"Cannot write {path}: the result's format is {written.name}, and formats are not converted. "
            f"Name a {usual} file."
        )


def write_output(path: Path, data: bytes) -> None:
    """A file gets all of `data`, or stays as it was."""
    if path == STANDARD and sys.stdout.isatty():
        show(data.decode(errors="replace").removesuffix("\n") + "\n")
    elif path == STANDARD:
        with standard_output() as output:
            output.buffer.write(data)
    else:
        try:
            if _is_stream(path):
                with path.open("ab") as file:
                    file.write(data)
            else:
                _replace_file(path.resolve(), data)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error


def _file_id(path: Path, standard: TextIO | None) -> FileId | None:
    """None for all but a regular file that exists."""
    with suppress(OSError, AttributeError):
        found = os.fstat(standard.fileno()) if path == STANDARD else path.stat()  # type: ignore[union-attr]
        if stat.S_ISREG(found.st_mode):
            return found.st_dev, found.st_ino
    return None


def _check_writable(path: Path) -> None:
    if path == STANDARD:
        with standard_output():
            return
    with suppress(FileNotFoundError):
        path.stat()  # raises for a loop of links, or a name that is too long
    folder = path.resolve().parent
    if path.is_dir():
        raise OptionError(f"Cannot write {path}: it is a folder. Name a file.")
    if path.exists() and not os.access(path, os.W_OK):
        raise OptionError(f"Cannot write {path}: it is read-only.")
    if _is_stream(path):
        return
    if not folder.is_dir():
        raise OptionError(f"Cannot write {path}: there is no folder {folder}.")
    if not os.access(folder, os.W_OK):
        raise OptionError(f"Cannot write {path}: the folder {folder} is read-only.")


def _belongs_to_model(path: Path, found: FileId, sources: list[str]) -> bool:
    """Whether it is a stored model's, or one of `sources`' and no earlier result that lies in that folder."""
    from inkhorn.runtime.native.cache import user_cache

    if any(part.startswith("models--") for part in path.resolve().parts):  # the Hub's cache
        return True
    folders = [Path(os.path.expanduser(each)) for each in sources]  # noqa: PTH111 - pathlib's may raise
    patterns = [*((folder, each) for folder in folders for each in ("*", "*/*")), (user_cache(), "*/*/*")]
    files = (file for root, pattern in patterns if os.path.isdir(root) for file in root.glob(pattern))  # noqa: PTH112
    return any(_file_id(file, None) == found and not _could_be_result(file) for file in files)


def _could_be_result(file: Path) -> bool:
    is_document = format_named(file.name) is not None and file.name not in ("merges.txt", "vocab.txt")
    return is_document or _is_trace_or_empty(file)


def _check_trace(trace: Path, output: Path) -> None:
    if _is_same(trace, output):
        raise OptionError(f"Cannot write both the trace and the result to {trace}. Choose another file.")
    if _file_id(trace, None) and not _is_trace_or_empty(trace):
        raise OptionError(f"Cannot write the trace to {trace}: it holds something else. Choose another file.")


def _is_trace_or_empty(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(TRACE_START)) in (b"", TRACE_START)


def _is_stream(path: Path) -> bool:
    """A device, a pipe, or a descriptor that the shell opened, perhaps to append to a file."""
    return path.exists() and (not path.is_file() or _DESCRIPTOR.fullmatch(str(path)) is not None)


def _replace_file(path: Path, data: bytes) -> None:
    draft = path.with_name(f".inkhorn-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
