"""Read a transformers checkpoint: its config and its tensors. No code from it ever runs."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from safetensors import SafetensorError, safe_open

from inkhorn.convert.pickled import PickledTensors
from inkhorn.errors import ModelError
from inkhorn.model.interface import Floats
from inkhorn.model.records import Json, parse_json
from inkhorn.runtime.native.files import check_file_size

_REQUIRED: Any = object()
_MOST_WEIGHT_BYTES = 64 * 10**9
TensorReaders = dict[str, tuple[Sequence[int], Callable[[], Any]]]  # each with its shape


class Config:
    def __init__(self, fields: Json) -> None:
        self.fields = fields

    def get(self, name: str, default: Any = _REQUIRED) -> Any:
        if self.fields.get(name) is not None:
            return self.fields[name]
        if default is _REQUIRED:
            raise ModelError(f"The checkpoint's config.json has no '{name}'.")
        return default

    def count(self, name: str, default: int = _REQUIRED, *, least: int = 1, most: int = 2**20) -> int:
        value = self.get(name, default)
        if type(value) is not int or not least <= value <= most:
            raise _unexpected(name, value, f"a whole number from {least} to {most:,}")
        return value

    def divisor(self, name: str, multiple: int, default: int = _REQUIRED) -> int:
        if multiple % (value := self.count(name, default)):
            raise _unexpected(name, value, f"a divisor of {multiple}")
        return value

    def number(self, name: str, default: float = _REQUIRED) -> float:
        value = self.get(name, default)
        if type(value) not in (int, float) or not 0 < value < 1e30:
            raise _unexpected(name, value, "a number above 0 and below 1e30")
        return float(value)

    def switch(self, name: str, default: bool) -> bool:
        return bool(self.choice(name, [True, False], default))

    def choice(self, name: str, supported: Collection[Any], default: Any = _REQUIRED) -> Any:
        value = self.get(name, default)
        if value not in list(supported):
            known = ", ".join(repr(choice) for choice in supported)
            raise ModelError(
                f"config.json has {name}={value!r:.60}, which is not supported. Supported: {known}."
            )
        return value


def _unexpected(name: str, value: object, expected: str) -> ModelError:
    return ModelError(f"config.json has {name}={value!r:.60}; expected {expected}.")


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = Config(read_json(folder / "config.json"))
        weight_files = find_weight_files(folder)
        check_file_size(
            f"The checkpoint in {folder}",
            sum(path.stat().st_size for path in weight_files),
            _MOST_WEIGHT_BYTES,
        )
        self._readers: TensorReaders = {}
        for path in weight_files:
            self._readers |= _open_safetensors(path) if path.suffix == ".safetensors" else _open_pickle(path)

    def has(self, name: str) -> bool:
        return name in self._readers

    def tensor(self, name: str, *shape: int) -> Floats:
        if not self.has(name):
            raise ModelError(f"The checkpoint in {self.folder} has no tensor '{name}'.")
        found, read = self._readers[name]
        if tuple(found) != shape:
            raise ModelError(f"Tensor '{name}' has shape {tuple(found)}, but config.json implies {shape}.")
        tensor = np.asarray(read(), dtype=np.float32)
        if not np.isfinite(tensor).all():
            raise ModelError(f"Tensor '{name}' holds NaN or infinite values: the checkpoint is damaged.")
        return tensor

    def tied_weight(self, modules: Sequence[str], *shape: int) -> Floats:
        """That of the first module which has its own in the file."""
        names = [f"{module}.weight" for module in modules]
        return self.tensor(next(filter(self.has, names), names[0]), *shape)


def read_json(path: Path) -> Json:
    check_file_size(str(path), path.stat().st_size)
    return parse_json(path.read_bytes(), str(path))


def find_weight_files(folder: Path) -> list[Path]:
    for name in ("model.safetensors", "pytorch_model.bin"):
        if (folder / name).is_file():
            return [folder / name]
        index = folder / f"{name}.index.json"
        if index.is_file():
            shards = read_json(index).get("weight_map")
            if not isinstance(shards, dict):
                raise ModelError(f"{index} has no 'weight_map'.")
            present = {path.name for path in folder.iterdir()}
            for shard in map(str, shards.values()):
                if shard not in present:
                    raise ModelError(f"{index.name} names '{shard}', which is not a file in {folder}.")
            return [folder / shard for shard in sorted(set(shards.values()))]
    raise ModelError(f"{folder} has no weights: expected model.safetensors or pytorch_model.bin.")


def _open_safetensors(path: Path) -> TensorReaders:
    try:
        file: Any = safe_open(path, framework="numpy")
    except (SafetensorError, OSError) as error:
        raise ModelError(f"{path} is damaged ({error}). Download it again.") from error
    names: list[str] = file.keys()
    return {name: (file.get_slice(name).get_shape(), partial(_read_floats, file, name)) for name in names}


def _read_floats(file: Any, name: str) -> Any:
    if (dtype := file.get_slice(name).get_dtype()) not in ("F64", "F32", "F16", "BF16"):
        raise ModelError(f"Tensor '{name}' is of type {dtype}. Convert the unquantised checkpoint instead.")
    return file.get_tensor(name)


def _open_pickle(path: Path) -> TensorReaders:
    file = PickledTensors(path)
    return {name: (shape, partial(file.read, name)) for name, shape in file.shapes.items()}
