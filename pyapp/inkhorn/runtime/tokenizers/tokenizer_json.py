"""A `tokenizer.json`.

The browser's library always parses special tokens, and a Unigram model matches them as pieces too. So the
library gets them under aliases that no text contains, and sees one only where `encode` puts it.
"""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from inkhorn.runtime import host
from inkhorn.runtime.interface import File
from inkhorn.runtime.tokenizers.base import BaseTokenizer, Library, Part, SpecialTokens, reading

Json = dict[str, Any]


class JsonTokenizer(BaseTokenizer):
    def __init__(self, library: Library, special: SpecialTokens, aliases: Mapping[int, str]) -> None:
        super().__init__([library], library.size, special)
        self._library = library
        self._aliases = aliases

    def _encode_parts(self, parts: Sequence[Part], plain: bool) -> list[int]:
        return self._library.encode("".join(self._aliases[p] if isinstance(p, int) else p for p in parts))

    def _decode(self, ids: list[int]) -> str:
        return self._library.decode(ids)


async def open_tokenizer_json(files: Mapping[str, File], settings: Mapping[str, Any]) -> BaseTokenizer:
    data = await files["tokenizer"].read()
    with reading(files["tokenizer"], "a tokenizer that Inkhorn can read"):
        description = json.loads(data)
        special = _special_tokens(description, settings)
        secret = os.urandom(12).hex()
        aliases = {i: f"<{secret}:{i}>" for i in special.ids.values()}
        _rename(description, {token: aliases[i] for token, i in special.ids.items()}, special)
        description.update(post_processor=None, truncation=None, padding=None)
        library = await host.text.load("json", json.dumps(description).encode())
    return JsonTokenizer(library, special, aliases)


def _special_tokens(description: Json, settings: Mapping[str, Any]) -> SpecialTokens:
    model, added = description["model"], description.get("added_tokens") or []
    vocab = model["vocab"]
    known = dict(vocab) if isinstance(vocab, dict) else {piece: i for i, (piece, _) in enumerate(vocab)}
    known |= {token["content"]: token["id"] for token in added}
    names = [token["content"] for token in added if token["special"]] + settings.get("special_tokens", [])
    before, after = _surrounding_ids(description.get("post_processor"))
    return SpecialTokens(
        ids={name: known[name] for name in names if name in known},
        unknown_id=model.get("unk_id", known.get(model.get("unk_token"))),
        before=tuple(known[name] for name in settings["before"]) if "before" in settings else before,
        after=tuple(known[name] for name in settings["after"]) if "after" in settings else after,
    )


def _surrounding_ids(processor: Json | None) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """What a post-processor puts before and after a single text."""
    if processor is None or processor["type"] == "ByteLevel":
        return (), ()
    if processor["type"] in ("RobertaProcessing", "BertProcessing"):
        return (processor["cls"][1],), (processor["sep"][1],)
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    if processor["type"] == "Sequence":
        for outer_before, outer_after in map(_surrounding_ids, processor["processors"]):
            before, after = outer_before + before, after + outer_after
    elif processor["type"] == "TemplateProcessing":
        for item in processor["single"]:
            if "Sequence" in item:
                before, after = after, ()
            else:
                after += tuple(processor["special_tokens"][item["SpecialToken"]["id"]]["ids"])
    else:
        raise ValueError(f"its post-processor {processor['type']!r} is unknown")
    return before, after


def _rename(description: Json, aliases: Mapping[str, str], special: SpecialTokens) -> None:
    model = description["model"]
    vocab = model["vocab"]
    if isinstance(vocab, dict):
        vocab.update({alias: vocab.pop(token) for token, alias in aliases.items() if token in vocab})
    else:
        model["vocab"] = [[aliases.get(piece, piece), score] for piece, score in vocab]
    if model.get("unk_token") in aliases:
        model["unk_token"] = aliases[model["unk_token"]]

    added = {token["content"]: token for token in description.get("added_tokens") or []}
    for token, alias in aliases.items():
        entry = added.setdefault(token, {"id": special.ids[token], "lstrip": False, "rstrip": False})
        entry.update(content=alias, special=True, normalized=False, single_word=False)
    description["added_tokens"] = sorted(added.values(), key=lambda token: token["id"])
