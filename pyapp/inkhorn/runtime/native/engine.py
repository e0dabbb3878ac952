"""ONNX Runtime in CPython. Its tensors are numpy arrays."""

import asyncio
import mmap
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from inkhorn.errors import ModelError
from inkhorn.runtime.interface import Array, Engine, File, Move, Port, Session, SessionSettings, Tensor
from inkhorn.runtime.native.cache import user_cache
from inkhorn.runtime.native.files import LocalFile
from inkhorn.runtime.threads import thread_count
from inkhorn.tracing import span

_ONLY_FATAL_LOGS = 4  # errors reach the caller as exceptions
_NUMPY_NAMES = {"float": "float32", "double": "float64"}


async def open_engine(threads: int | None) -> Engine:
    """Natively, each session has its own threads."""
    return NativeEngine()


async def device() -> dict[str, object]:
    """Natively, the kernels are ONNX Runtime's own."""
    return {}


class NativeEngine:
    max_model_bytes: int | None = None

    async def open_session(
        self,
        graph: Sequence[File],
        data: Mapping[str, Sequence[File]],
        settings: SessionSettings,
        *,
        profiled: bool = False,
    ) -> Session:
        import onnxruntime as ort

        ort.disable_telemetry_events()  # for a program that imported it before `inkhorn` could switch it off
        options = ort.SessionOptions()
        options.log_severity_level = _ONLY_FATAL_LOGS
        options.intra_op_num_threads = thread_count(settings.threads, os.cpu_count() or 1)
        options.inter_op_num_threads = thread_count(settings.inter_op_threads or 1, os.cpu_count() or 1)
        if settings.execution_mode == "parallel":
            options.execution_mode = ort.ExecutionMode.ORT_PARALLEL
        if not settings.optimize:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Idle threads would otherwise spin, and slow the other sessions and all else on the machine.
        options.add_session_config_entry("session.force_spinning_stop", "1")

        scratch = _profile_folder() if profiled else None
        if scratch:
            options.enable_profiling = True
            options.profile_file_prefix = str(Path(scratch.name, "profile"))

        model: str | bytes
        if len(graph) == 1 and all(_lies_beside(graph[0], name, shards) for name, shards in data.items()):
            model = str(cast(LocalFile, graph[0]).path)
        else:
            model = _joined(graph)
            weights = [_joined(shards) for shards in data.values()]
            options.add_external_initializers_from_files_in_memory(
                list(data), weights, list(map(len, weights))
            )
        try:
            session = await asyncio.to_thread(ort.InferenceSession, model, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no base class
            raise ModelError(f"ONNX Runtime cannot open {graph[0].name}: {error}") from error
        return NativeSession(session, graph[0].name, scratch)

    async def search(self, file: File, markers: Sequence[bytes], length: int) -> list[list[bytes]]:
        return await asyncio.to_thread(_search, cast(LocalFile, file).path, markers, length)

    def upload(self, array: Array) -> Tensor:
        return array

    def download(self, tensor: Tensor) -> Array:
        return cast(Array, tensor)

    def zeros(self, shapes: Sequence[tuple[int, ...]], dtype: np.dtype[Any]) -> list[Tensor]:
        return [np.zeros(shape, dtype) for shape in shapes]

    def first_rows(self, tensors: Sequence[Tensor], count: int) -> list[Tensor]:
        return [cast(Array, tensor)[:count] for tensor in tensors]

    def copy(
        self, sources: Sequence[Tensor], targets: Sequence[Tensor], time_axis: int, moves: Sequence[Move]
    ) -> None:
        with span("copy cache", "cache"):
            for pair in zip(sources, targets, strict=True):
                source, target = (cast(Array, tensor).swapaxes(1, time_axis) for tensor in pair)
                for source_row, target_row, start, at, length in moves:
                    target[target_row, at : at + length] = source[source_row, start : start + length]

    async def yield_to_loop(self) -> None:
        with span("other tasks", "waiting"):
            await asyncio.sleep(0)


class NativeSession:
    def __init__(self, session: Any, name: str, scratch: tempfile.TemporaryDirectory[str] | None) -> None:
        self._session = session
        self._scratch = scratch
        self._name = name
        self.inputs = {port.name: _describe(port) for port in session.get_inputs()}
        self.outputs = {port.name: _describe(port) for port in session.get_outputs()}

    def run(
        self,
        feeds: Mapping[str, Array | Tensor],
        read: Sequence[str],
        keep: Sequence[str],
        into: Mapping[str, Tensor],
    ) -> dict[str, Any]:
        if self._session is None:
            raise ModelError("The model is closed. Load it again.")
        names = [*read, *keep]
        arrays = {name: np.asarray(value, order="C") for name, value in feeds.items()}
        try:
            outputs = self._run_into(arrays, names, into) if into else self._session.run(names, arrays)
        except Exception as error:
            raise ModelError(f"ONNX Runtime failed to run {self._name}: {error}") from error
        return dict(zip(names, outputs, strict=True))

    def end_profile(self) -> str:
        return Path(self._session.end_profiling()).read_text(encoding="utf-8")

    def close(self) -> None:
        self._session = None
        if self._scratch:
            self._scratch.cleanup()

    def _run_into(
        self, arrays: dict[str, Array], names: list[str], into: Mapping[str, Tensor]
    ) -> list[Array]:
        binding = self._session.io_binding()
        for name, array in arrays.items():
            binding.bind_cpu_input(name, array)
        for name in names:
            binding.bind_output(name)
        for name, tensor in into.items():
            binding.bind_output(name, "cpu", 0, tensor.dtype, tensor.shape, cast(Array, tensor).ctypes.data)
        self._session.run_with_iobinding(binding)
        # A copy, since the array would otherwise point into the session's memory.
        return [np.array(value.numpy()) for value in binding.get_outputs()[: len(names)]]


def _profile_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        user_cache().mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix="profile-", dir=user_cache())
    except OSError as error:
        raise ModelError(
            f"Cannot write to {user_cache()}: {error.strerror}. Set INKHORN_CACHE to another folder."
        ) from error


def _search(path: Path, markers: Sequence[bytes], length: int) -> list[list[bytes]]:
    if not path.stat().st_size:  # an empty file cannot be mapped
        return [[] for _ in markers]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        ends = [[found.end() for found in re.finditer(re.escape(marker), data)] for marker in markers]
        return [[data[end : end + length] for end in places] for places in ends]


def _lies_beside(graph: File, name: str, shards: Sequence[File]) -> bool:
    """Whether ONNX Runtime finds the file by itself. It refuses links, such as the Hub's cache has."""
    path = cast(LocalFile, shards[0]).path
    return len(shards) == 1 and path == cast(LocalFile, graph).path.parent / name and not path.is_symlink()


def _joined(shards: Sequence[File]) -> bytes:
    return b"".join(cast(LocalFile, shard).path.read_bytes() for shard in shards)


def _describe(port: Any) -> Port:
    element = port.type.removeprefix("tensor(").removesuffix(")")
    try:
        dtype = np.dtype(_NUMPY_NAMES.get(element, element))
    except TypeError:
        dtype = np.dtype(object)
    return Port(dtype, tuple("?" if size is None else size for size in port.shape) or None)
