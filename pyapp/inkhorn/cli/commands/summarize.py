"""`inkhorn summarize`"""

import argparse
import asyncio

from inkhorn.cli.files import add_file_arguments, check_suffix, read_file_argument, write_output
from inkhorn.cli.flags import add_model_flags, loaded_model
from inkhorn.cli.option_flags import NOT_FOR_TASKS, add_option_flags, options_from
from inkhorn.cli.streams import ProgressBar, show_warning

USAGE = "[FILE] [-o OUT]"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    add_model_flags(parser, "google-t5/t5-small")
    add_option_flags(parser, leave_out=NOT_FOR_TASKS)


def run(arguments: argparse.Namespace) -> None:
    summary = asyncio.run(_summarize(arguments))
    write_output(arguments.output, f"{summary}\n".encode() if summary else b"")


async def _summarize(arguments: argparse.Namespace) -> str:
    from inkhorn.documents.formats.table import read_document
    from inkhorn.tasks.reading.summary import summarize

    options = options_from(arguments)
    check_suffix(arguments.output, is_word=False)
    data, name = read_file_argument(arguments)
    await read_document(data, name)  # a bad file is refused before any model is downloaded
    async with loaded_model(arguments) as model:
        with ProgressBar("Summarising", unit=" chunks") as bar:
            return await summarize(
                model, data, name=name, on_progress=bar, on_warning=show_warning, **options
            )
