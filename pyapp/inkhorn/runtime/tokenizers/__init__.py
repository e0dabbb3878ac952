"""Tokenizers that give the ids of transformers' own. The libraries below them only cut text into pieces."""

from collections.abc import Mapping
from typing import Any

from inkhorn.errors import ModelError
from inkhorn.runtime.interface import File
from inkhorn.runtime.tokenizers.base import BaseTokenizer
from inkhorn.runtime.tokenizers.marian import open_marian
from inkhorn.runtime.tokenizers.sentencepiece import open_sentencepiece
from inkhorn.runtime.tokenizers.tokenizer_json import open_tokenizer_json

# kind -> how to open it, and the roles of the files that it needs
_KINDS = {
    "sentencepiece": (open_sentencepiece, ("model",)),
    "json": (open_tokenizer_json, ("tokenizer",)),
    "marian": (open_marian, ("source", "target", "vocab")),
}


async def open_tokenizer(kind: str, files: Mapping[str, File], settings: Mapping[str, Any]) -> BaseTokenizer:
    """Open what a manifest's tokenizer entry describes. `files` are by role."""
    if kind not in _KINDS:
        raise ModelError(f"Unknown kind of tokenizer {kind!r}. Inkhorn knows {', '.join(_KINDS)}.")
    open_kind, roles = _KINDS[kind]
    if missing := [role for role in roles if role not in files]:
        raise ModelError(f"The {kind} tokenizer names no file for {', '.join(map(repr, missing))}.")
    return await open_kind(files, settings)
