"""The flags that commands share, and opening the file and the model that they choose."""

import argparse
import re
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inkhorn.cli.inputs import STANDARD, read_input
from inkhorn.cli.outputs import write_output
from inkhorn.cli.streams import ProgressBar
from inkhorn.documents.formats.table import FORMATS, OpenFile, list_formats, open_file
from inkhorn.errors import OptionError

if TYPE_CHECKING:
    from inkhorn.api import Model
    from inkhorn.tasks.reading.outline import Outline

SOURCES = "a Hub id (or ID@REVISION), a folder or a URL"


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, default=STANDARD, metavar="FILE", help="default: standard input"
    )
    parser.add_argument(
        "-o", "--output", "--out", type=Path, default=STANDARD, metavar="OUT", help="default: standard output"
    )
    add_format_flags(parser)


def add_format_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=[each.suffixes[0][1:] for each in FORMATS],
        type=str.lower,
        help=f"Inkhorn reads {list_formats()}; default: by the file's content and suffix",
    )
    add_encoding(parser)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="of the input, such as windows-1250 (default: detect)",
    )


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"expected an encoding such as windows-1250, not {name!r}") from None
    return name


def text_argument(text: str) -> str:
    """Python turns bytes that the locale cannot read into lone surrogates, which a model cannot read."""
    if re.search("[\ud800-\udfff]", text):
        raise argparse.ArgumentTypeError(f"it is not in {sys.getfilesystemencoding()}, the locale's encoding")
    return text


async def read_file_argument(
    arguments: argparse.Namespace, file: Path | None = None
) -> tuple[bytes, str, OpenFile]:
    """The input's bytes, name and content. A bad file is refused here, before any model is downloaded."""
    file = file or arguments.file
    data = read_input(file)
    name = f"input.{arguments.format}" if arguments.format else file.name
    return data, name, await open_file(data, name, encoding=arguments.encoding)


async def read_outline_argument(arguments: argparse.Namespace) -> "Outline":
    """The input's sentences. A bad file is refused here, before any model is downloaded."""
    data = read_input(arguments.file)
    from inkhorn.tasks.reading.outline import read_outline

    name = f"input.{arguments.format}" if arguments.format else arguments.file.name
    return await read_outline(data, name, arguments.encoding, language=getattr(arguments, "source", None))


def add_precision(parser: argparse.ArgumentParser, default: str = "what the model has, int8 first") -> None:
    parser.add_argument("--precision", choices=("int8", "fp32"), type=str.lower, help=f"default: {default}")


def add_model_flags(parser: argparse.ArgumentParser, default: str | None) -> None:
    """Without a default, the model is the command's argument."""
    if default is None:
        parser.add_argument("model", metavar="MODEL", help=SOURCES)
    else:
        parser.add_argument("-m", "--model", default=default, help=f"{SOURCES} (default: {default})")
    add_loading_flags(parser)


def add_loading_flags(parser: argparse.ArgumentParser) -> None:
    add_precision(parser)
    parser.add_argument("--threads", type=int, metavar="N", help="default: every core, up to four")
    add_export_flags(parser)
    parser.add_argument("--trace", type=Path, metavar="FILE", help="save where the time goes, for Perfetto")
    parser.add_argument("--trace-operators", action="store_true", help="with --trace: time each operator too")


def add_export_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("other tools' exports")
    group.add_argument(
        "--layout", help="fastt5, genai, optimum or vespa (default: what a folder's files show)"
    )
    group.add_argument("--model-name", metavar="NAME", help="fastT5's NAME, as in NAME-encoder.onnx")
    for flag, subject in (("--model-file", "a file"), ("--model-port", "an input or output")):
        group.add_argument(
            flag, action="append", type=_pair, metavar="ROLE=NAME", help=f"{subject} of another name"
        )


def export_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """What `add_export_flags` chose, as options of `load`."""
    given = {"layout": arguments.layout, "name": arguments.model_name}
    given |= {"files": dict(arguments.model_file or ()), "ports": dict(arguments.model_port or ())}
    return {name: value for name, value in given.items() if value}


def _pair(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if not (role and name):
        raise argparse.ArgumentTypeError(f"expected ROLE=NAME, such as encoder=reader.onnx, not {text!r}")
    return role, name


def load_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    threads = {} if arguments.threads is None else {"threads": arguments.threads}
    return export_settings(arguments) | threads | {"precision": arguments.precision}


@contextmanager
def traced(arguments: argparse.Namespace) -> Iterator[None]:
    from inkhorn.tracing import trace

    if arguments.trace_operators and not arguments.trace:
        raise OptionError("--trace-operators needs --trace FILE, which says where to save the times.")
    with ExitStack() as stack:
        if arguments.trace:
            # Saved after the trace has ended, which is when the operators' times come in.
            stack.callback(lambda: write_output(arguments.trace, recording.to_json()))
            recording = stack.enter_context(trace(operators=arguments.trace_operators))
        yield


@asynccontextmanager
async def loaded_model(arguments: argparse.Namespace) -> AsyncIterator["Model"]:
    from inkhorn.api import load

    with traced(arguments):
        with ProgressBar("Loading", unit="B") as bar:
            model = await load(arguments.model, on_progress=bar, **load_settings(arguments))
        async with model:
            yield model
