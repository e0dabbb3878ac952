"""`inkhorn translate`"""

import argparse
import asyncio
import sys

from inkhorn.cli.files import (
    STANDARD,
    add_file_arguments,
    check_suffix,
    read_file_argument,
    write_output,
)
from inkhorn.cli.flags import add_model_flags, loaded_model
from inkhorn.cli.option_flags import NOT_FOR_TASKS, add_option_flags, options_from
from inkhorn.cli.streams import ProgressBar, show_warning
from inkhorn.errors import OptionError

USAGE = "[FILE] --to LANGUAGE [-o OUT]"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to", metavar="LANGUAGE", help="such as de, fr or ro; a model of one pair needs none"
    )
    add_file_arguments(parser)
    add_model_flags(parser, "google-t5/t5-small")
    add_option_flags(parser, leave_out=NOT_FOR_TASKS)


def run(arguments: argparse.Namespace) -> None:
    write_output(arguments.output, asyncio.run(_translate(arguments)))


async def _translate(arguments: argparse.Namespace) -> bytes:
    from inkhorn.documents.formats.table import read_document
    from inkhorn.tasks.translation.translate import translate_file

    options = options_from(arguments)
    data, name = read_file_argument(arguments)
    await read_document(data, name)  # a bad file is refused before any model is downloaded
    is_word = data.startswith(b"PK\x03\x04")
    if data:
        check_suffix(arguments.output, is_word=is_word)
    if is_word and arguments.output == STANDARD and sys.stdout.isatty():
        raise OptionError("A Word file cannot be shown on a terminal. Name a file with -o.")
    async with loaded_model(arguments) as model:
        with ProgressBar("Translating", unit=" sentences") as bar:
            return await translate_file(
                model, data, name, arguments.to, on_progress=bar, on_warning=show_warning, **options
            )
