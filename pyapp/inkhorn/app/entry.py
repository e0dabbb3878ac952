"""Where the worker's messages come in: each call runs a handler of this package as a task."""

import asyncio
import dataclasses
import importlib
import traceback
from collections.abc import Mapping
from typing import Any

import inkhorn_worker
import js
import numpy as np
from pyodide.ffi import JsProxy, jsnull, to_js

OUT_OF_MEMORY = "The device ran out of memory. Close other tabs, or choose a smaller model or a shorter text."

_running: dict[int, asyncio.Task[None]] = {}


def receive(message: Any) -> None:
    """Take `{id, name, args}`, or `{id, cancel}`."""
    request = _from_page(message.to_py())
    call = request["id"]
    if "cancel" not in request:
        _running[call] = asyncio.ensure_future(_answer(call, request["name"], request["args"]))
        _running[call].add_done_callback(lambda _: _finish(call))
    elif call in _running:
        _running[call].cancel()


async def _answer(call: int, name: str, arguments: dict[str, Any]) -> None:
    try:
        module, _, function = name.rpartition(".")
        handler = getattr(importlib.import_module(f"inkhorn.app.{module}"), function)
        _send(call, result=await handler(lambda event: _send(call, event=event), **arguments))
    except BaseException as error:  # A person's code may raise SystemExit, which must not end the worker.
        # The frames hold the request's cache, in a cycle whose size Python's collector cannot see.
        traceback.clear_frames(error.__traceback__)
        if isinstance(error, asyncio.CancelledError):
            raise
        _send(call, error=_describe(error))


def _finish(call: int) -> None:
    if _running.pop(call).cancelled():
        _send(call, error={"name": "AbortError", "message": "The request was aborted."})


def _send(call: int, **content: object) -> None:
    message = _plain({"id": call, **content})
    inkhorn_worker.post(to_js(message, dict_converter=js.Object.fromEntries, create_pyproxies=False))


def _describe(error: BaseException) -> dict[str, str]:
    report = traceback.TracebackException.from_exception(error)
    own = [index for index, frame in enumerate(report.stack) if frame.filename.startswith("<code")]
    if own or isinstance(error, SyntaxError):
        del report.stack[: min(own, default=len(report.stack))]
    # numpy's error for a failed allocation is of a private class.
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    message = OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)
    return {"name": name, "message": message, "traceback": "".join(report.format())}


def _from_page(value: Any) -> Any:
    match value:
        case dict():
            return {key: _from_page(item) for key, item in value.items() if item is not None}  # not undefined
        case list():
            return [_from_page(item) for item in value]
        case memoryview():
            return value.tobytes() if value.itemsize == 1 else value.tolist()
    return None if value is jsnull else value


def _plain(value: Any) -> Any:
    """`value` as data that can cross to the page. What has no such form goes as its `repr`."""
    match value:
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case str() | bool() | int() | float() | bytes() | bytearray() | JsProxy():
            return value
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple() | set() | frozenset() | range():
            return [_plain(item) for item in value]
    if value is None or value is jsnull:
        return jsnull
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return repr(value)
