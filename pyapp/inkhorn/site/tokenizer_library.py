"""web-tokenizers, with its WebAssembly as a file of its own: as base64 it is larger and compiles later."""

import re
from base64 import b64decode

from inkhorn.errors import InkhornError
from inkhorn.site.files import Files

_INLINE = re.compile(rb'(?<="data:application/octet-stream;base64,)AGFzb[^"]+')
_START = b"[4 /*yield*/, Module()]"
_START_WITH_SETTINGS = b"[4 /*yield*/, Module(exports.settings)]"  # which web/bridge/tokenizers.js gives


def split_tokenizer_library(script: bytes) -> Files:
    inline = _INLINE.findall(script)
    if len(inline) != 1 or script.count(_START) != 1:
        raise InkhornError("This version of web-tokenizers cannot be patched. See docs/dev/start.md.")
    return {
        "web-tokenizers.js": _INLINE.sub(b"", script).replace(_START, _START_WITH_SETTINGS),
        "web-tokenizers.wasm": b64decode(inline[0]),
    }
