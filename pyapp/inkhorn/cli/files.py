"""A command's input and output: a file, or the standard streams."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from inkhorn.cli.streams import show
from inkhorn.documents.formats.table import FORMATS, list_formats
from inkhorn.documents.limits import MAX_FILE_BYTES, MEGABYTE
from inkhorn.errors import DocumentError, OptionError

STANDARD = Path("-")


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, default=STANDARD, metavar="FILE", help="default: standard input"
    )
    parser.add_argument(
        "-o", "--output", "--out", type=Path, default=STANDARD, metavar="OUT", help="default: standard output"
    )
    parser.add_argument(
        "--format",
        choices=[each.suffixes[0][1:] for each in FORMATS],
        type=str.lower,
        help=f"Inkhorn reads {list_formats()}; default: by the file's content and suffix",
    )


def read_file_argument(arguments: argparse.Namespace) -> tuple[bytes, str]:
    """The input's bytes and name. An output that cannot be written is refused now, not after the work."""
    source, output = arguments.file, arguments.output
    if output != STANDARD:
        check_writable(output)
        if source != STANDARD and output.is_file() and output.samefile(source):
            raise OptionError(f"The output would replace {source}, which is the input. Choose another name.")
    return read_input(source), f"input.{arguments.format}" if arguments.format else source.name


def read_input(path: Path) -> bytes:
    if path != STANDARD:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    elif sys.stdin is None:
        raise OptionError("Standard input is closed. Name a file.")
    else:
        if sys.stdin.isatty():
            end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
            print(f"Type or paste the text, then press {end} on a line of its own.", file=sys.stderr)
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise DocumentError(
            f"The file is too large: the limit is {MAX_FILE_BYTES // MEGABYTE} MB. Split it into parts."
        )
    return data


def check_writable(path: Path) -> None:
    folder = path.resolve().parent
    if path.is_dir():
        raise OptionError(f"Cannot write {path}: it is a folder. Name a file.")
    if path.exists() and not os.access(path, os.W_OK):
        raise OptionError(f"Cannot write {path}: it is read-only.")
    if _is_device_or_pipe(path):
        return
    if not folder.is_dir():
        raise OptionError(f"Cannot write {path}: there is no folder {folder}.")
    if not os.access(folder, os.W_OK):
        raise OptionError(f"Cannot write {path}: the folder {folder} is read-only.")


def check_suffix(path: Path, *, is_word: bool) -> None:
    """Nothing is converted, and a Word file under the name of a text, or the reverse, would not open."""
    if is_word and path.suffix.lower() in (".txt", ".md", ".srt", ".vtt"):
        raise OptionError(f"Cannot write {path}: the result is a Word file. Name a .docx file.")
    if not is_word and path.suffix.lower() == ".docx":
        raise OptionError(f"Cannot write {path}: the result is text, not a Word file. Choose another suffix.")


def write_output(path: Path, data: bytes) -> None:
    """A file gets all of `data`, or stays as it was."""
    if path == STANDARD and sys.stdout.isatty():
        show(data.decode(errors="replace").removesuffix("\n") + "\n")
    elif path == STANDARD:
        sys.stdout.buffer.write(data)
    elif _is_device_or_pipe(path):
        path.write_bytes(data)
    else:
        try:
            _replace_file(path.resolve(), data)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error


def _is_device_or_pipe(path: Path) -> bool:
    return path.exists() and not path.is_file()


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
