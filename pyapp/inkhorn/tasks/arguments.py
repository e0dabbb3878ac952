"""The checks that every task makes of its arguments, before any work."""

import inspect
import os
import reprlib
from types import UnionType

from inkhorn.errors import OptionError


def check_model(model: object) -> None:
    """A name is not loaded here: a text that was given in the model's place would be sent to the Hub."""
    if not hasattr(model, "manifest"):
        found = "a coroutine that was not awaited" if inspect.iscoroutine(model) else reprlib.repr(model)
        raise OptionError(
            f"The first argument must be a loaded model, not {found}. "
            "Get one with `model = await inkhorn.load(name)`."
        )


def check_type(name: str, value: object, kind: type | UnionType, expected: str) -> None:
    if not isinstance(value, kind):
        raise OptionError(f"{name} must be {expected}, not {reprlib.repr(value)}.")


def check_file(name: object, encoding: object) -> None:
    check_type("name", name, str | os.PathLike, "a file's name, such as 'letter.docx'")
    check_type("encoding", encoding, str | None, "a name such as 'windows-1250'")
