"""Read a transformers checkpoint: its config and its tensors. No code from it ever runs."""

import pickle
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from safetensors import SafetensorError, safe_open

from inkhorn.errors import ModelError
from inkhorn.model.interface import Floats
from inkhorn.model.records import Json, parse_json

_REQUIRED: Any = object()
TensorReaders = dict[str, Callable[[], Any]]


class Config:
    def __init__(self, fields: Json) -> None:
        self.fields = fields

    def get(self, name: str, default: Any = _REQUIRED) -> Any:
        if self.fields.get(name) is not None:
            return self.fields[name]
        if default is _REQUIRED:
            raise ModelError(f"The checkpoint's config.json has no '{name}'.")
        return default

    def count(self, name: str, default: int = _REQUIRED) -> int:
        value = self.get(name, default)
        if type(value) is not int or value < 1:
            raise ModelError(f"config.json has {name}={value!r}; expected a positive whole number.")
        return value

    def choice(self, name: str, supported: Collection[Any], default: Any = _REQUIRED) -> Any:
        value = self.get(name, default)
        if value not in list(supported):
            known = ", ".join(repr(choice) for choice in supported)
            raise ModelError(f"config.json has {name}={value!r}, which is not supported. Supported: {known}.")
        return value


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = Config(read_json(folder / "config.json"))
        self.weight_files = _find_weight_files(folder)
        self._readers: TensorReaders = {}
        for path in self.weight_files:
            self._readers |= _open_safetensors(path) if path.suffix == ".safetensors" else _open_pickle(path)

    def has(self, name: str) -> bool:
        return name in self._readers

    def tensor(self, name: str, *shape: int) -> Floats:
        if not self.has(name):
            raise ModelError(f"The checkpoint in {self.folder} has no tensor '{name}'.")
        tensor = np.asarray(self._readers[name](), dtype=np.float32)
        if tensor.shape != shape:
            raise ModelError(f"Tensor '{name}' has shape {tensor.shape}, but config.json implies {shape}.")
        if not np.isfinite(tensor).all():
            raise ModelError(f"Tensor '{name}' holds NaN or infinite values: the checkpoint is damaged.")
        return tensor


def read_json(path: Path) -> Json:
    return parse_json(path.read_bytes(), str(path))


def _find_weight_files(folder: Path) -> list[Path]:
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
        file = safe_open(path, framework="numpy")
    except (SafetensorError, OSError) as error:
        raise ModelError(f"{path} is damaged ({error}). Download it again.") from error
    names: list[str] = file.keys()  # type: ignore[no-untyped-call]
    return {name: partial(file.get_tensor, name) for name in names}


def _open_pickle(path: Path) -> TensorReaders:
    try:
        import torch
    except ImportError as error:
        raise ModelError(
            f"This checkpoint has only {path.name}, and reading that safely needs PyTorch. "
            "Install Inkhorn's 'bin' extra, or run: pip install 'torch>=2.6'"
        ) from error
    if torch.__version__ < "2.6":  # before that, weights_only could be made to run code
        raise ModelError(f"Reading {path.name} safely needs torch 2.6 or later, not {torch.__version__}.")
    try:
        tensors = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError) as error:
        raise ModelError(f"{path} is damaged or holds more than weights, so it was not loaded.") from error
    return {name: partial(lambda kept: kept.float().numpy(), tensor) for name, tensor in tensors.items()}
