"""`inkhorn chat`"""

import argparse
import asyncio
import signal
from typing import TYPE_CHECKING

from inkhorn.cli.flags import add_encoding, add_model_flags, loaded_model, text_argument
from inkhorn.cli.inputs import is_input_waiting, piped_lines, typed_lines
from inkhorn.cli.option_flags import NOT_FOR_CHAT, add_option_flags, options_from
from inkhorn.cli.streams import report, show, show_warning, standard_input
from inkhorn.errors import InputTooLongError, OptionError

if TYPE_CHECKING:
    from inkhorn.tasks.chat.chat import Chat

USAGE = "[--system TEXT]"
_HINT = "/retry answers again, /clear starts over, /exit or Ctrl-D ends. Ctrl-C stops a reply."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Each line is a message. {_HINT}"
    parser.add_argument(
        "--system", type=text_argument, metavar="TEXT", help="the system prompt (default: the model's own)"
    )
    add_encoding(parser)
    add_model_flags(parser, "HuggingFaceTB/SmolLM2-135M-Instruct")
    add_option_flags(parser, leave_out=NOT_FOR_CHAT)


async def run(arguments: argparse.Namespace) -> None:
    options = options_from(arguments)
    at_terminal = standard_input().isatty()
    lines = (typed_lines if at_terminal else piped_lines)(arguments.encoding)
    # Input that is there already and cannot be read is refused before the model is loaded.
    line = await anext(lines, None) if not at_terminal and is_input_waiting() else ""
    from inkhorn.tasks.chat.chat import Chat

    async with loaded_model(arguments) as model:
        chat = Chat(model, arguments.system, **options)
        model.check_options(**options)  # now, and not after someone has typed
        beginning = list(chat.messages)
        if at_terminal:
            report(_HINT)
        while line is not None and (message := line.strip()) not in ("/exit", "/quit"):
            if message == "/clear":
                chat.messages = list(beginning)
            elif message:
                answer = _answer_at_terminal if at_terminal else _answer
                await answer(chat, None if message == "/retry" else message)
            line = await anext(lines, None)


async def _answer(chat: "Chat", message: str | None) -> None:
    await chat.send(message, on_token=lambda chunk: show(chunk.text), on_warning=show_warning)
    show("\n")


async def _answer_at_terminal(chat: "Chat", message: str | None) -> None:
    """Neither Ctrl-C nor a message that is too long ends the conversation."""
    loop, reply = asyncio.get_running_loop(), asyncio.create_task(_answer(chat, message))
    previous = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(reply.cancel))
    try:
        await asyncio.wait([reply])
    finally:
        signal.signal(signal.SIGINT, previous)
    try:
        show("\n") if reply.cancelled() else reply.result()
    except (InputTooLongError, OptionError) as error:
        report(f"inkhorn: {error}")
