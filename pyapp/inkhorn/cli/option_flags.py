"""Every option of generation as a flag."""

import argparse
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from inkhorn.decoding.options import GRAMMAR_OPTIONS, OPTIONS, Option, read_options

# A task gives one text and nothing else.
NOT_FOR_CHAT = ("num_return_sequences", "logprobs", "truncate")
NOT_FOR_TASKS = (*NOT_FOR_CHAT, *GRAMMAR_OPTIONS, "grammar_prefix")
_MAX_SCHEMA_BYTES = 10_000_000


def add_option_flags(parser: argparse.ArgumentParser, leave_out: Collection[str] = ()) -> None:
    group = parser.add_argument_group("generation", "The names and meanings are transformers'.")
    for name, option in OPTIONS.items():
        if option.kind.type == "python" or name in leave_out:
            continue
        flag, reading = f"--{name.replace('_', '-')}", _reading(option)
        group.add_argument(flag, dest=name, help=option.help.replace("%", "%%"), **reading)
        if "_" in name:  # as it is spelt in Python
            group.add_argument(f"--{name}", dest=name, help=argparse.SUPPRESS, **reading)


def options_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, each checked before a model is loaded."""
    given = {name: value for name, value in vars(arguments).items() if name in OPTIONS and value is not None}
    read_options(given)
    return given


def _reading(option: Option) -> dict[str, Any]:
    match option.kind.type:
        case "int":
            return {"type": int, "metavar": "N"}
        case "float":
            return {"type": float, "metavar": "X"}
        case "bool":
            return {"action": argparse.BooleanOptionalAction}
        case "ints":
            return {"type": _token_ids, "action": "extend", "metavar": "ID,..."}
        case "string":
            return {"metavar": "TEXT"}
        case "schema":
            return {"type": _schema, "metavar": "FILE_OR_JSON"}
        case "strings" if option.name == "choices":
            return {"action": "extend", "nargs": "+", "metavar": "TEXT"}
        case "strings":
            return {"action": "append", "metavar": "TEXT"}
        case _ if option.name.endswith("_ids"):
            return {"type": _nested_value, "metavar": "JSON"}
        case _:
            return {"type": _nested_value, "nargs": "?", "const": True, "metavar": "VALUE"}


def _token_ids(text: str) -> list[int]:
    try:
        return [int(word) for word in text.strip("[]").replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected token ids such as 1,2,3, not {text!r}") from None


def _schema(text: str) -> object:
    is_inline = text.lstrip().startswith("{")
    try:
        if is_inline:
            return json.loads(text)
        with Path(text).open("rb") as file:
            if len(data := file.read(_MAX_SCHEMA_BYTES + 1)) > _MAX_SCHEMA_BYTES:
                raise argparse.ArgumentTypeError(f"{text} has more than {_MAX_SCHEMA_BYTES:,} bytes")
        if not isinstance(schema := json.loads(data), dict | bool):
            raise argparse.ArgumentTypeError(f"{text} must hold a JSON object")
        return schema
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot read the file {text!r}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"{'this' if is_inline else text} is not JSON: {error}") from None


def _nested_value(text: str) -> object:
    """JSON, a word, or words with commas. The option's own check says what is wrong with it."""
    try:
        return json.loads(text.lower())
    except (ValueError, RecursionError):
        return text.split(",") if "," in text and "[" not in text else text
