"""The `inkhorn` command. Each subcommand is a module of `commands`, imported only when it is chosen."""

import argparse
import asyncio
import importlib
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from inkhorn.cli.inputs import STANDARD
from inkhorn.cli.outputs import check_outputs
from inkhorn.cli.streams import flush_or_discard, report, set_up_streams, show, show_warning
from inkhorn.errors import InkhornError

COMMANDS = {
    "translate": "Translate a text or a file, and keep its form.",
    "languages": "List the languages, and the models that translate them.",
    "summarize": "Summarise a text or a file of any length.",
    "ask": "Answer a question about a file, in its own words.",
    "generate": "Give a model a prompt, with any decoding strategy.",
    "chat": "Talk to a chat model.",
    "convert": "Convert a checkpoint to Inkhorn's ONNX graphs.",
    "inspect": "Print a model's stages, with their inputs and outputs.",
    "build": "Build a site for any static host.",
    "serve": "Serve a site on this machine.",
}

# As shells report a command that a signal ended.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


class CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Without the usage, which would bury the message under forty flags."""
        self.exit(2, f"{self.prog}: {message}\nSee '{self.prog} --help'.\n")

    def _print_message(self, message: str, file: Any = None) -> None:
        """argparse's own would hide a failed write, and pass on the control characters of an argument."""
        if file is sys.stderr:
            report(message.removesuffix("\n"))
        else:
            show(message)


def main(argv: Sequence[str] | None = None) -> int:
    set_up_streams()
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # asyncio's own handler waits for the next `await`, and a conversion has none for a long time.
    previous = {number: signal.signal(number, _interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: show_warning(message)
            _run(list(sys.argv[1:] if argv is None else argv))
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except InkhornError as error:
        return _fail(str(error))
    except BrokenPipeError:
        return _BROKEN_PIPE
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        return _fail(f"{subject}{error.strerror or error}.")
    except MemoryError:
        return _fail("There is not enough memory. Use a smaller model, fewer beams or a lower --batch-size.")
    except KeyboardInterrupt:
        report("\ninkhorn: Stopped.")
        return _INTERRUPTED
    finally:
        flush_or_discard()
        for number, handler in previous.items():
            signal.signal(number, handler)
    return 0


def _run(argv: list[str]) -> None:
    if not argv or argv[0] not in COMMANDS:
        _explain(argv)
    command = importlib.import_module(f"inkhorn.cli.commands.{argv[0]}")
    # With abbreviations, the misspelt --max-new-token would pass, and a new flag could break a script.
    parser = CommandParser(prog=f"inkhorn {argv[0]}", description=COMMANDS[argv[0]], allow_abbrev=False)
    command.add_arguments(parser)
    parser.usage = f"%(prog)s {command.USAGE} [options]"
    arguments, unknown = parser.parse_known_args(argv[1:])
    if flags := [word.partition("=")[0] for word in unknown if word.startswith("-")]:
        known = [flag for flag in parser._option_string_actions if "_" not in flag]
        parser.error(f"Unknown option {flags[0]}.{_suggestion(flags[0], known)}")
    if "files" in arguments:  # argparse stops collecting them at the first flag
        arguments.files += map(Path, unknown)
    elif unknown:
        parser.error(f"Too many arguments: {' '.join(unknown)}. Put quotes around one that has spaces.")
    elif (
        "trace" in arguments
    ):  # as in every command that runs a model. One of several files checks them itself.
        check_outputs(
            arguments, [getattr(arguments, "file", STANDARD)], getattr(arguments, "output", STANDARD)
        )
    if work := command.run(arguments):
        asyncio.run(work)


def _explain(argv: list[str]) -> NoReturn:
    """Whatever is not a command: help, the version, or a mistake."""
    commands = "\n".join(f"  {name:<11} {summary}" for name, summary in COMMANDS.items())
    parser = CommandParser(
        prog="inkhorn",
        usage="inkhorn COMMAND [options]",
        description="Translate, summarise and chat on this device, or build a web page that does.\n\n"
        f"commands:\n{commands}",
        epilog="'inkhorn COMMAND --help' lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    arguments, unknown = parser.parse_known_args(argv[:1])
    if arguments.version:
        from importlib.metadata import version

        show(f"inkhorn {version('inkhorn')}\n")
        parser.exit()
    if unknown:
        advice = _suggestion(unknown[0], list(COMMANDS)) or f" Start with one of {', '.join(COMMANDS)}."
        parser.error(f"Unknown command {unknown[0]!r}.{advice}")
    parser.exit(2, parser.format_help())


def _suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1, cutoff=0.7)
    return f" Did you mean {close[0]}?" if close else ""


def _interrupt(number: int, frame: FrameType | None) -> NoReturn:
    """Either signal unwinds the stack, which removes whatever is half written."""
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def _fail(message: str) -> int:
    report(f"inkhorn: {message}")
    return 1
