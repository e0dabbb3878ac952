"""Reading JSON: a folder's file into a dict, and a dict into dataclasses with every type checked.

dacite would be one more wheel to install before the page can start, and it takes `true` for an integer.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from inkhorn.errors import ModelError
from inkhorn.runtime.interface import Folder

Json = dict[str, Any]
Record = TypeVar("Record")


async def read_json(folder: Folder, name: str) -> Json | None:
    data = await folder.read(name)
    return None if data is None else parse_json(data, f"{name} in {folder.location}")


def parse_json(data: bytes, where: str) -> Json:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{where} is not valid JSON: {error}.") from error
    if not isinstance(value, dict):
        raise ModelError(f"{where} holds no JSON object.")
    return value


@contextmanager
def blaming_form(complaint: str) -> Iterator[None]:
    """For code that picks another tool's JSON apart, and trips where it has another form."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ModelError(f"{complaint} ({type(error).__name__}: {error}).") from error


def read_record(kind: type[Record], value: object) -> Record:
    """Raises a ValueError that names the field at fault."""
    return cast(Record, _read(kind, value, "the top level"))


def _read(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any or type(value) is kind or (origin is Literal and value in arguments):
        return value
    if isinstance(kind, UnionType):  # always `X | None`
        return None if value is None else _read(arguments[0], value, where)
    if origin is tuple and isinstance(value, list):
        return tuple(_read(arguments[0], item, where) for item in value)
    if origin is dict and isinstance(value, dict):
        keys, items = arguments
        return {_read(keys, key, where): _read(items, item, f"'{key}'") for key, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        known = {field.name: field for field in fields(kind)}
        for name in value.keys() - known.keys():
            raise ValueError(f"{where} has the unknown field '{name}'")
        for name, field in known.items():
            if name not in value and field.default is MISSING and field.default_factory is MISSING:
                raise ValueError(f"{where} lacks the field '{name}'")
        return kind(**{name: _read(known[name].type, item, f"'{name}'") for name, item in value.items()})
    expected = " or ".join(map(repr, arguments)) if origin is Literal else kind.__name__
    raise ValueError(f"{where} is {value!r:.60}, expected {expected}")
