"""Every option of generation as a flag."""

import argparse
import json
from collections.abc import Collection
from typing import Any

from inkhorn.decoding.options import OPTIONS, Option, read_options

# A task gives one text and nothing else.
NOT_FOR_TASKS = ("num_return_sequences", "logprobs", "truncate")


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


def _nested_value(text: str) -> object:
    """JSON, a word, or words with commas. The option's own check says what is wrong with it."""
    try:
        return json.loads(text.lower())
    except (ValueError, RecursionError):
        return text.split(",") if "," in text and "[" not in text else text
