"""`pytorch_model.bin` without torch, in its zip format and in the one before it.

A pickle is a program, so `pickle` never sees this one. Its few instructions that build a dict of tensors are
followed here, as data: nothing that it names is imported or called.
"""

import io
import math
import pickletools
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from inkhorn.errors import ModelError
from inkhorn.runtime.interface import Array

_MOST_PICKLE_BYTES = 4 * 10**6  # a tensor takes about 150
_MOST_REUSE = 8  # of the file's bytes by its tensors. A tied table has four names.
_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
_FLOATS = {"Double": np.float64, "Float": np.float32, "Half": np.float16, "BFloat16": ml_dtypes.bfloat16}
_OTHERS = {"Long": "i8", "Int": "i4", "Short": "i2", "Char": "i1", "Byte": "u1", "Bool": "?"}
_STORAGES = {f"torch {name}Storage": np.dtype(kind) for name, kind in (_FLOATS | _OTHERS).items()}
_DICT, _PARAMETER = "collections OrderedDict", "torch._utils _rebuild_parameter"
_TENSORS = ("torch._utils _rebuild_tensor_v2", "torch._utils _rebuild_tensor")
_LITERALS = ("BININT", "BININT1", "BININT2", "LONG1", "BINUNICODE", "SHORT_BINUNICODE", "NONE")


class _NotTensorsError(Exception):
    pass


@dataclass(frozen=True)
class _Global:
    name: str


@dataclass(frozen=True)
class _Storage:
    key: str
    dtype: np.dtype[Any]
    size: int  # in bytes


@dataclass(frozen=True)
class _Tensor:
    """A view of a storage, which several may share."""

    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def size(self) -> int:
        """In bytes, once it is copied."""
        return math.prod(self.shape) * self.storage.dtype.itemsize


class PickledTensors:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explained(), path.open("rb") as file:
            start = file.read(_MOST_PICKLE_BYTES)
            self._tensors, read = _open_zip(path) if start.startswith(b"PK") else _open_legacy(path, start)
            if sum(tensor.size for tensor in self._tensors.values()) > _MOST_REUSE * path.stat().st_size:
                raise ValueError("its tensors are far larger than the file")
        self._read_storage = lru_cache(1)(read)  # all tensors may be views of one
        self.shapes = {name: tensor.shape for name, tensor in self._tensors.items()}

    def read(self, name: str) -> Array:
        tensor = self._tensors[name]
        dtype = tensor.storage.dtype
        if dtype.type not in _FLOATS.values():
            raise ModelError(
                f"Tensor '{name}' is of type {dtype}. Convert the unquantised checkpoint instead."
            )
        with self._explained():
            strides = [stride * dtype.itemsize for stride in tensor.strides]
            data = self._read_storage(tensor.storage)
            return np.ndarray(tensor.shape, dtype, data, tensor.offset * dtype.itemsize, strides).copy()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _NotTensorsError as error:
            raise ModelError(
                f"{self._path} holds more than weights ({error}), so it was not loaded. "
                "Expected tensors by name, as save_pretrained writes them."
            ) from None
        except (
            *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
            *(EOFError, RuntimeError, OSError, zipfile.BadZipFile),
        ) as error:
            raise ModelError(
                f"{self._path} is damaged, or is not a file of torch's ({error!s:.200}). Download it again."
            ) from error


_Opened = tuple[dict[str, _Tensor], Callable[[_Storage], bytes]]


def _open_zip(path: Path) -> _Opened:
    """FOLDER/data.pkl describes the tensors, and FOLDER/data/KEY holds each storage."""
    with zipfile.ZipFile(path) as archive:
        entries = {entry.filename.partition("/")[2]: entry for entry in archive.infolist()}
        if any(entries[name].compress_type for name in entries if name.startswith(("data", "byteorder"))):
            raise ValueError("its entries are compressed")
        if "byteorder" in entries and archive.read(entries["byteorder"]) != b"little":
            raise ValueError("its numbers are not little-endian")
        with archive.open(entries["data.pkl"]) as description:
            tensors = _tensors_in(_unpickle(io.BytesIO(description.read(_MOST_PICKLE_BYTES))))
    for storage in (tensor.storage for tensor in tensors.values()):
        if entries[f"data/{storage.key}"].file_size != storage.size:
            raise ValueError("a storage has another size than is stated")

    def read(storage: _Storage) -> bytes:
        with zipfile.ZipFile(path) as archive:
            return archive.read(entries[f"data/{storage.key}"])

    return tensors, read


def _open_legacy(path: Path, start: bytes) -> _Opened:
    """Five pickles, and then each storage after its count of elements."""
    stream = io.BytesIO(start)
    if not start.startswith(b"\x80") or _unpickle(stream) != _LEGACY_MAGIC:
        raise ValueError(f"it starts with {start[:24]!r}")
    _version, system, content, keys = (_unpickle(stream) for _ in range(4))
    if system["little_endian"] is not True:
        raise ValueError("its numbers are not little-endian")
    tensors = _tensors_in(content)
    storages = {tensor.storage.key: tensor.storage for tensor in tensors.values()}
    places, end = {}, stream.tell()
    with path.open("rb") as file:
        for storage in (storages[_text(key)] for key in keys):
            file.seek(end)
            if int.from_bytes(file.read(8), "little") * storage.dtype.itemsize != storage.size:
                raise ValueError("it ends early, or a storage has another size than is stated")
            places[storage], end = end + 8, end + 8 + storage.size
    if end > path.stat().st_size or any(tensor.storage not in places for tensor in tensors.values()):
        raise ValueError("it ends early")

    def read(storage: _Storage) -> bytes:
        with path.open("rb") as file:
            file.seek(places[storage])
            return file.read(storage.size)

    return tensors, read


def _tensors_in(content: object) -> dict[str, _Tensor]:
    if not isinstance(content, dict):
        raise _NotTensorsError("it is no dict")
    for name, value in content.items():
        if not isinstance(value, _Tensor):
            raise _NotTensorsError(f"{name!r:.60} is no tensor")
    return content


def _unpickle(stream: io.BytesIO) -> Any:
    stacks: list[list[Any]] = [[]]  # a mark starts another
    memo: dict[int, Any] = {}
    argument: Any
    for instruction, argument, _ in pickletools.genops(stream):
        stack, name = stacks[-1], instruction.name
        match name:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case _ if name in _LITERALS:
                stack.append(argument)
            case "NEWTRUE" | "NEWFALSE":
                stack.append(name == "NEWTRUE")
            case "EMPTY_DICT" | "EMPTY_LIST":
                stack.append({} if name == "EMPTY_DICT" else [])
            case "MARK":
                stacks.append([])
            case "EMPTY_TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(_pop(stack, len(instruction.stack_before))))
            case "TUPLE":
                stacks[-2].append(tuple(stacks[-1]))
                stacks.pop()
            case "APPEND" | "APPENDS":
                items = stacks.pop() if name == "APPENDS" else _pop(stack, 1)
                stacks[-1][-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = stacks.pop() if name == "SETITEMS" else _pop(stack, 2)
                stacks[-1][-1].update(zip(map(_text, items[::2]), items[1::2], strict=True))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if name == "MEMOIZE" else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(_global(argument or " ".join(_pop(stack, 2))))
            case "BINPERSID":
                stack.append(_storage(*stack.pop()))
            case "REDUCE":
                stack.append(_call(*_pop(stack, 2)))
            case "BUILD" if isinstance(stack[-2], dict):  # a state dict's versions of its modules
                stack.pop()
            case _:
                raise _NotTensorsError(f"it has the instruction {name}")
    return stacks[0].pop()


def _pop(stack: list[Any], count: int) -> list[Any]:
    return [stack.pop() for _ in range(count)][::-1]


def _text(key: object) -> str:
    """Hashing anything else could take for ever."""
    if not isinstance(key, str):
        raise _NotTensorsError("a key is no text")
    return key


def _global(name: str) -> _Global:
    if name not in (_DICT, _PARAMETER, *_TENSORS, *_STORAGES):
        raise _NotTensorsError(f"it names {name.replace(' ', '.'):.80}")
    return _Global(name)


def _storage(_tag: str, kind: _Global, key: str, _device: str, count: int, view: object = None) -> _Storage:
    if view is not None or type(count) is not int:
        raise ValueError("a storage has an unknown form")
    return _Storage(_text(key), _STORAGES[kind.name], count * _STORAGES[kind.name].itemsize)


def _call(function: _Global, arguments: tuple[Any, ...]) -> object:
    if function.name == _DICT and not arguments:
        return {}
    if function.name == _PARAMETER:
        return arguments[0]
    # A flag in the seventh argument would negate its numbers.
    if function.name not in _TENSORS or len(arguments) > 7 or any(arguments[6:]):
        raise _NotTensorsError(f"it calls {function.name.replace(' ', '.')} in an unknown way")
    storage, offset, shape, strides = arguments[:4]
    if len(shape) > 8 or len(strides) != len(shape) or not isinstance(storage, _Storage):
        raise ValueError("a tensor has an unknown form")
    if not all(type(each) is int and each >= 0 for each in (offset, *shape, *strides)):
        raise ValueError("a tensor has a size that is no count")
    last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    if all(shape) and (last + 1) * storage.dtype.itemsize > storage.size:
        raise ValueError("a tensor reaches beyond its storage")
    return _Tensor(storage, offset, tuple(shape), tuple(strides))
