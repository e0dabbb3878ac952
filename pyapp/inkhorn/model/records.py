"""JSON into dataclasses, with every type checked. (The libraries for this have no wheel for Pyodide.)"""

from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

Record = TypeVar("Record")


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
