"""`inkhorn chat`"""

import argparse
import asyncio
import io
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TYPE_CHECKING

from inkhorn.cli.flags import add_model_flags, loaded_model
from inkhorn.cli.option_flags import NOT_FOR_TASKS, add_option_flags, options_from
from inkhorn.cli.streams import show, show_warning
from inkhorn.errors import InputTooLongError, OptionError

if TYPE_CHECKING:
    from inkhorn.tasks.chat.chat import Chat

USAGE = "[--system TEXT]"
_HINT = "/retry answers again, /clear starts over, /exit or Ctrl-D ends. Ctrl-C stops a reply."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Each line is a message. {_HINT}"
    parser.add_argument("--system", metavar="TEXT", help="the system prompt (default: the model's own)")
    add_model_flags(parser, "HuggingFaceTB/SmolLM2-135M-Instruct")
    add_option_flags(parser, leave_out=NOT_FOR_TASKS)


def run(arguments: argparse.Namespace) -> None:
    asyncio.run(_converse(arguments))


async def _converse(arguments: argparse.Namespace) -> None:
    from inkhorn.tasks.chat.chat import Chat

    options = options_from(arguments)
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    async with loaded_model(arguments) as model:
        chat = Chat(model, arguments.system, **options)
        model.check_options(**options)  # now, and not after someone has typed
        beginning = list(chat.messages)
        async for line in _typed_lines() if at_terminal else _piped_lines():
            message = line.strip()
            if message in ("/exit", "/quit"):
                return
            if message == "/clear":
                chat.messages = list(beginning)
            elif message:
                answer = _answer_at_terminal if at_terminal else _answer
                await answer(chat, None if message == "/retry" else message)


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
        print(f"inkhorn: {error}", file=sys.stderr)


async def _typed_lines() -> AsyncIterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` editing and history)

    print(_HINT, file=sys.stderr)
    try:
        while True:
            yield input("\n> ")
    except EOFError:
        print()


async def _piped_lines() -> AsyncIterator[str]:
    """Lines as they arrive, so that another program can hold the conversation."""
    from inkhorn.documents.encoding import decode_text
    from inkhorn.documents.limits import MAX_FILE_BYTES

    source, data = getattr(sys.stdin, "buffer", io.BytesIO()), b""
    while (block := source.read1(MAX_FILE_BYTES)) or data:
        data += block
        if not block or data.endswith(b"\n") or len(data) > MAX_FILE_BYTES:
            for line in (await decode_text(data)).splitlines():
                yield line
            data = b""
