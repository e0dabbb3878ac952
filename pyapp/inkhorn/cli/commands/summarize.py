"""`inkhorn summarize`"""

import argparse
import asyncio

from inkhorn.cli.flags import add_file_arguments, add_model_flags, loaded_model, read_outline_argument, traced
from inkhorn.cli.option_flags import NOT_FOR_TASKS, add_option_flags, options_from
from inkhorn.cli.outputs import check_suffix, write_output
from inkhorn.cli.streams import ProgressBar, show_warning
from inkhorn.documents.formats.table import PLAIN
from inkhorn.errors import OptionError
from inkhorn.tracing import span

USAGE = "[FILE] [-o OUT]"
_MODEL = "google-t5/t5-small"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument(
        "--style",
        choices=("quote", "abstract"),
        help="quote the text's key sentences, which needs no model, or have the model write "
        "(default: quote, unless you give an option of generation)",
    )
    parser.add_argument(
        "--length", choices=("short", "medium", "long"), default="medium", help="default: medium"
    )
    parser.add_argument("--places", action="store_true", help="say where each quoted sentence stands")
    add_model_flags(parser, _MODEL)
    add_option_flags(parser, leave_out=NOT_FOR_TASKS)


def run(arguments: argparse.Namespace) -> None:
    asyncio.run(_summarize(arguments))


async def _summarize(arguments: argparse.Namespace) -> None:
    options = options_from(arguments)
    await check_suffix(arguments.output, PLAIN)
    from inkhorn.tasks.reading.abstract import open_writer
    from inkhorn.tasks.reading.quoting import key_sentences
    from inkhorn.tasks.reading.summary import UNREAD, choose_style

    style = choose_style(arguments.style, options)
    if style == "abstract" and arguments.places:
        raise OptionError("Only quoted sentences have places. Leave out --places, or use --style quote.")
    outline = await read_outline_argument(arguments)
    await outline.warn_of_unread(UNREAD, show_warning)
    if style == "quote":
        if arguments.model != _MODEL:
            show_warning("A summary that quotes uses no model. Add --style abstract to have it write one.")
        with traced(arguments), span("summarize", "request", "handle text"):
            sentences = key_sentences(outline, arguments.length)
        summary = "\n".join(each.text + f" ({each.place})" * arguments.places for each in sentences)
    else:
        async with loaded_model(arguments) as model:
            with ProgressBar("Summarising", unit=" chunks") as bar:
                writer = await open_writer(model, arguments.length, options, bar, show_warning)
                summary = (await writer.run(outline)).text
    write_output(arguments.output, f"{summary}\n".encode() if summary else b"")
