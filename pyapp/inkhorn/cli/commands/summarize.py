"""`inkhorn summarize`"""

import argparse
import asyncio

from inkhorn.cli.flags import add_file_arguments, add_model_flags, loaded_model, read_file_argument
from inkhorn.cli.option_flags import NOT_FOR_TASKS, add_option_flags, options_from
from inkhorn.cli.outputs import check_suffix, write_output
from inkhorn.cli.streams import ProgressBar, show_warning
from inkhorn.documents.formats.table import PLAIN

USAGE = "[FILE] [-o OUT]"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    add_model_flags(parser, "google-t5/t5-small")
    add_option_flags(parser, leave_out=NOT_FOR_TASKS)


def run(arguments: argparse.Namespace) -> None:
    asyncio.run(_summarize(arguments))


async def _summarize(arguments: argparse.Namespace) -> None:
    options = options_from(arguments)
    options.update(encoding=arguments.encoding, on_warning=show_warning)
    await check_suffix(arguments.output, PLAIN)
    data, name, _ = await read_file_argument(arguments)
    from inkhorn.tasks.reading.summary import summarize

    async with loaded_model(arguments) as model:
        with ProgressBar("Summarising", unit=" chunks") as bar:
            summary = await summarize(model, data, name=name, on_progress=bar, **options)
        write_output(arguments.output, f"{summary}\n".encode() if summary else b"")
