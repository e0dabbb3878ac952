"""`inkhorn translate`"""

import argparse
import asyncio
import sys

from inkhorn.cli.flags import add_file_arguments, add_model_flags, loaded_model, read_file_argument
from inkhorn.cli.inputs import STANDARD
from inkhorn.cli.option_flags import NOT_FOR_TASKS, add_option_flags, options_from
from inkhorn.cli.outputs import check_suffix, write_output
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
    asyncio.run(_translate(arguments))


async def _translate(arguments: argparse.Namespace) -> None:
    options = options_from(arguments)
    options.update(encoding=arguments.encoding, on_warning=show_warning)
    data, name, found = await read_file_argument(arguments)
    if data:
        await check_suffix(arguments.output, found, name)
    if not found.is_text and arguments.output == STANDARD and sys.stdout.isatty():
        raise OptionError(f"A {found.name} file cannot be shown on a terminal. Name a file with -o.")
    from inkhorn.tasks.translation.translate import translate_file

    async with loaded_model(arguments) as model:
        with ProgressBar("Translating", unit=" sentences") as bar:
            translated = await translate_file(model, data, name, arguments.to, on_progress=bar, **options)
        write_output(arguments.output, translated)
