"""The tokenizer libraries in the browser, through web/bridge/tokenizers.js."""

import json
from collections.abc import Sequence
from typing import Any

from pyodide.ffi import JsException, to_js

from inkhorn.errors import DownloadError
from inkhorn.runtime.browser.bridge import import_bridge


class Vocabulary:
    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self.size: int = handle.size

    def encode(self, text: str) -> list[int]:
        return list(json.loads(self._handle.encode(text)))

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._handle.decode(json.dumps(ids)))

    def piece(self, token_id: int) -> str:
        return str(self._handle.piece(token_id))

    def pieces(self) -> list[str]:
        return list(json.loads(self._handle.pieces()))

    def close(self) -> None:
        self._handle.close()


async def load(kind: str, data: bytes) -> Vocabulary:
    bridge = await import_bridge("tokenizers")
    try:
        await bridge.prepare()
    except JsException as error:
        raise DownloadError(f"The tokenizer library could not be started: {error.message}") from error
    try:
        return Vocabulary(await bridge.load(kind, to_js(data)))
    except JsException as error:
        raise ValueError("it cannot be parsed") from error
