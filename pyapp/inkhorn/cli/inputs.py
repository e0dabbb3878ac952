"""What a command reads: a file, or standard input, whole or line by line."""

import io
import os
import select
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inkhorn.cli.streams import report, standard_input
from inkhorn.documents.encoding import decode_text
from inkhorn.documents.limits import MAX_CHARACTERS, MAX_FILE_BYTES, MEGABYTE
from inkhorn.documents.text.passage import LINE_END
from inkhorn.errors import DocumentError, EncodingError, InputTooLongError

STANDARD = Path("-")


def read_input(path: Path) -> bytes:
    if path != STANDARD:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    else:
        if standard_input().isatty():
            end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
            report(f"Type or paste the text, then press {end} on a line of its own.")
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    _check_bytes(data)
    return data


async def read_prompt(encoding: str | None) -> str:
    """Standard input, less the line end that `echo` or an editor adds."""
    text = _checked_length(await decode_text(read_input(STANDARD), encoding))
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")


def is_input_waiting() -> bool:
    try:
        return bool(select.select([standard_input()], [], [], 0)[0])
    except OSError:  # Windows cannot tell
        return False


async def typed_lines(encoding: str | None) -> AsyncIterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` editing and history)

    _read_strictly(encoding)
    with suppress(EOFError):
        while True:
            try:
                with _named_encoding():
                    line = input("\n> ")
            except EncodingError as error:
                report(f"inkhorn: {error}")
            else:
                yield line
    print()


async def piped_lines(encoding: str | None) -> AsyncIterator[str]:
    """Lines as they arrive, so that another program can hold a conversation."""
    if encoding:
        _read_strictly(encoding)
        with _named_encoding():
            while line := sys.stdin.readline(MAX_CHARACTERS + 1):
                yield _checked_length(line).removeprefix("\ufeff")
        return
    data = bytearray()
    while (block := standard_input().buffer.read1(MAX_FILE_BYTES + 1)) or data:  # type: ignore[attr-defined]
        data += block
        _check_bytes(data)
        if not block or data.endswith(b"\n"):
            for line in LINE_END.split(await decode_text(bytes(data))):
                yield _checked_length(line)
            data.clear()


def _read_strictly(encoding: str | None) -> None:
    if isinstance(source := standard_input(), io.TextIOWrapper):
        source.reconfigure(encoding=encoding, errors="strict", newline=None)


@contextmanager
def _named_encoding() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise EncodingError(
            f"Standard input is not in {sys.stdin.encoding}. Name its encoding with --encoding."
        ) from None


def _check_bytes(data: bytes | bytearray) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise DocumentError(
            f"The input is too large: the limit is {MAX_FILE_BYTES // MEGABYTE} MB. Split it into parts."
        )


def _checked_length(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputTooLongError(f"The input is too long: the limit is {MAX_CHARACTERS:,} characters.")
    return text
