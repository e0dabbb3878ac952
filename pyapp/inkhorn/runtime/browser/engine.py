"""onnxruntime-web, through `web/bridge/ort.js`. Requests cross as JSON, which is cheaper than proxies."""

import json
import time
from binascii import a2b_base64, b2a_base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from pyodide.ffi import JsException, to_js

from inkhorn.errors import DownloadError, ModelError, warn_each_time
from inkhorn.runtime.browser.bridge import downloading, import_bridge
from inkhorn.runtime.interface import Array, Engine, File, Move, Port, Session, SessionSettings, Tensor
from inkhorn.runtime.threads import thread_count
from inkhorn.tracing import span

# By ONNX element type.
_DTYPES = {
    number: np.dtype(code)
    for number, code in zip((1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13), "fBbHhiq?edIQ", strict=True)
}
_ELEMENT_TYPES = {dtype: number for number, dtype in _DTYPES.items()}
# The heap ends at 4 GiB, and must also hold a copy of each weight while it is packed, and the cache.
_MAX_MODEL_BYTES = 2_500_000_000
_SECONDS_BETWEEN_BREATHS = 0.04
_SMALL_BYTES = 2048  # up to this size, an input is cheaper inside the request than as a tensor of its own
# Every step calls these, and json's own functions spend as long on preparing as on such short texts.
_to_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode
_from_json = json.JSONDecoder().raw_decode


async def open_engine(threads: int | None) -> Engine:
    ort = await import_bridge("ort")
    cores = ort.cores()
    try:
        running = await ort.start(min(thread_count(threads, cores), cores))
    except JsException as error:
        raise ModelError(f"ONNX Runtime could not start: {error.message}") from error
    return BrowserEngine(ort, running)


async def device() -> dict[str, object]:
    return dict(json.loads((await import_bridge("ort")).device()))


@dataclass(slots=True, eq=False)
class BrowserTensor:
    release: Any
    handle: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    base: Tensor | None = None  # a view keeps its memory alive

    def __del__(self) -> None:
        self.release(self.handle)


class BrowserEngine:
    max_model_bytes: int | None = _MAX_MODEL_BYTES

    def __init__(self, ort: Any, threads: int) -> None:
        self.ort = ort
        self._threads = threads
        # Looking a function up on a JS module makes a new proxy each time.
        self.run = ort.run
        self._create, self._bytes_of, self._release = ort.createTensors, ort.bytesOf, ort.releaseTensor
        self._last_breath = 0.0

    async def open_session(
        self,
        graph: Sequence[File],
        data: Mapping[str, Sequence[File]],
        settings: SessionSettings,
        *,
        profiled: bool = False,
    ) -> Session:
        self._report_unmet(settings)
        weights = [[name, _handles(shards)] for name, shards in data.items()]
        try:
            answer = await self.ort.createSession(
                to_js(_handles(graph)), to_js(weights), settings.optimize, profiled
            )
        except JsException as error:
            if error.name == "DownloadError":  # a stored file had to be fetched again
                raise DownloadError(error.message) from None
            raise ModelError(f"ONNX Runtime cannot open {graph[0].name}: {error.message}") from error
        return BrowserSession(self, json.loads(answer), graph[0].name)

    async def search(self, file: File, markers: Sequence[bytes], length: int) -> list[list[bytes]]:
        search = (await import_bridge("search")).search
        answer = await downloading(search(_handles([file])[0], json.dumps(list(map(list, markers))), length))
        return [list(map(bytes, tails)) for tails in json.loads(answer)]

    def zeros(self, shapes: Sequence[tuple[int, ...]], dtype: np.dtype[Any]) -> list[Tensor]:
        try:
            handles = _from_json(self._create(_ELEMENT_TYPES[dtype], _to_json(shapes)))[0]
        except JsException as error:
            raise ModelError(
                f"ONNX Runtime is {error.message}. Try a shorter text or a smaller batch."
            ) from error
        pairs = zip(handles, shapes, strict=True)
        return [BrowserTensor(self._release, handle, dtype, tuple(shape)) for handle, shape in pairs]

    def first_rows(self, tensors: Sequence[Tensor], count: int) -> list[Tensor]:
        view = self.ort.firstRows
        return [
            BrowserTensor(
                self._release, view(whole.handle, count), whole.dtype, (count, *whole.shape[1:]), whole
            )
            for whole in cast(Sequence[BrowserTensor], tensors)
        ]

    def copy(
        self, sources: Sequence[Tensor], targets: Sequence[Tensor], time_axis: int, moves: Sequence[Move]
    ) -> None:
        handles = [[cast(BrowserTensor, tensor).handle for tensor in side] for side in (sources, targets)]
        with span("copy cache", "cache"):
            self.ort.copy(json.dumps([*handles, time_axis, moves]))

    async def yield_to_loop(self) -> None:
        if time.monotonic() - self._last_breath > _SECONDS_BETWEEN_BREATHS:
            with span("other tasks", "waiting"):
                await self.ort.nextTask()
            self._last_breath = time.monotonic()

    def upload(self, array: Array) -> BrowserTensor:
        tensor = cast(BrowserTensor, self.zeros([array.shape], array.dtype)[0])
        if array.size:
            self._bytes_of(tensor.handle).assign(array.tobytes())
        return tensor

    def adopt(self, content: int | str, element_type: int, shape: list[int]) -> BrowserTensor | Array:
        """An output, from its handle or its bytes."""
        if isinstance(content, str):
            return np.ndarray(shape, _DTYPES[element_type], bytearray(a2b_base64(content)))
        return BrowserTensor(self._release, content, _DTYPES[element_type], tuple(shape))

    def download(self, tensor: Tensor) -> Array:
        array = np.empty(tensor.shape, tensor.dtype)
        if array.size:
            self._bytes_of(cast(BrowserTensor, tensor).handle).assign_to(array.reshape(-1).view(np.uint8))
        return array

    def _report_unmet(self, settings: SessionSettings) -> None:
        if settings.threads is not None and thread_count(settings.threads, self.ort.cores()) != self._threads:
            warn_each_time(
                UserWarning(
                    f"threads={settings.threads} cannot be honoured: this page runs ONNX Runtime on "
                    f"{self._threads}. The first model fixes the count, and more than one needs as many "
                    "cores and cross-origin isolation."
                )
            )
        if settings.inter_op_threads not in (None, 1) or settings.execution_mode != "sequential":
            warn_each_time(
                UserWarning(
                    "inter_op_threads and execution_mode cannot be honoured: "
                    "browsers run operators one by one."
                )
            )


class BrowserSession:
    def __init__(self, engine: BrowserEngine, description: dict[str, Any], name: str) -> None:
        self._engine = engine
        self._name = name
        self._handle: int | None = description["handle"]
        self.inputs = {port["name"]: _describe(port) for port in description["inputs"]}
        self.outputs = {port["name"]: _describe(port) for port in description["outputs"]}
        self._pointers = {
            port["name"]: port["pointer"] for port in description["inputs"] + description["outputs"]
        }
        self._calls: dict[tuple[tuple[str, ...], tuple[str, ...], int], int] = {}

    def run(
        self,
        feeds: Mapping[str, Array | Tensor],
        read: Sequence[str],
        keep: Sequence[str],
        into: Mapping[str, Tensor],
    ) -> dict[str, Any]:
        if self._handle is None:
            raise ModelError("The model is closed. Load it again.")
        engine, names = self._engine, (*read, *keep)
        given: list[object] = []
        uploads = []  # alive until the run is over
        fed: Any
        for fed in feeds.values():
            if type(fed) is BrowserTensor:
                given.append(fed.handle)
            elif fed.nbytes <= _SMALL_BYTES:
                given.append(_packed(fed))
            else:
                uploads.append(engine.upload(fed))
                given.append(uploads[-1].handle)
        targets = [tensor.handle for tensor in cast("dict[str, BrowserTensor]", into).values()]
        request = [self._call((*feeds,), (*names, *into), len(read)), given, [0] * len(names) + targets]
        try:
            answer = engine.run(self._handle, _to_json(request))
        except JsException as error:
            raise ModelError(f"ONNX Runtime failed to run {self._name}: {error.message}") from error
        made = {name: engine.adopt(*facts) for name, facts in zip(names, _from_json(answer)[0], strict=True)}
        for name in read:
            if type(found := made[name]) is BrowserTensor:
                made[name] = engine.download(found)
        return made

    def _call(self, inputs: tuple[str, ...], outputs: tuple[str, ...], read: int) -> int:
        """A model runs a session in a few ways, and the names of each cross only once."""
        if (call := self._calls.get(key := (inputs, outputs, read))) is None:
            pointers = [[self._pointers[name] for name in names] for names in (inputs, outputs)]
            call = self._calls[key] = self._engine.ort.defineCall(self._handle, _to_json([*pointers, read]))
        return int(call)

    def end_profile(self) -> str:
        return str(self._engine.ort.endProfile(self._handle))

    def close(self) -> None:
        if self._handle is not None:
            self._engine.ort.releaseSession(self._handle)
            self._handle = None

    def __del__(self) -> None:
        self.close()


def _packed(array: Array) -> tuple[str, int, tuple[int, ...]]:
    return b2a_base64(array.tobytes(), newline=False).decode(), _ELEMENT_TYPES[array.dtype], array.shape


def _handles(shards: Sequence[File]) -> list[Any]:
    return [cast(Any, shard).handle for shard in shards]


def _describe(port: dict[str, Any]) -> Port:
    shape = tuple("?" if size in (-1, "") else size for size in port["dims"])
    return Port(_DTYPES.get(port["type"], np.dtype(object)), shape or None)
