"""What a layout's reader is asked, and what it answers."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from inkhorn.errors import ModelError
from inkhorn.model.config import describe_model
from inkhorn.model.fetched import Wire
from inkhorn.model.load_options import LoadOptions
from inkhorn.model.manifest import PRECISIONS, Manifest, Precision, Stage, TokenizerSpec
from inkhorn.model.records import Json
from inkhorn.model.tokenizer_spec import TokenizerDescription
from inkhorn.runtime.interface import Folder


@dataclass(frozen=True)
class Export:
    """A model whose graphs are found, but not yet connected: that takes their inputs and outputs."""

    manifest: Manifest
    stages: Sequence[Stage]
    wire: Wire
    precision: Precision | None = None  # None where only the graphs can tell


@dataclass(frozen=True)
class Query:
    folder: Folder
    names: Sequence[str] | None  # None where the folder cannot be listed
    precision: Precision | None
    options: LoadOptions

    @property
    def files(self) -> Mapping[str, str]:
        return self.options.get("files") or {}

    async def existing(self, candidates: Iterable[str]) -> list[str]:
        names = list(dict.fromkeys(candidates))
        found = await asyncio.gather(*map(self.folder.has, names))
        return [name for name, exists in zip(names, found, strict=True) if exists]

    async def choose(
        self, candidates: Mapping[Precision, Sequence[Mapping[str, str]]]
    ) -> tuple[Precision | None, Mapping[str, str]]:
        """The first whole set of graphs, by role. The caller's own names take the place of the usual ones."""
        named = {role: name for role, name in self.files.items() if role != "tokenizer"}
        sets = [
            (precision, {**files, **named})
            for precision in sorted(PRECISIONS, key=lambda precision: precision != self.precision)
            for files in candidates[precision]
            if named.keys() <= files.keys()
        ]
        there = set(await self.existing(name for _, files in sets for name in files.values()))
        for precision, files in sets:
            if there.issuperset(files.values()):
                if not named:
                    self.check_precision(precision)
                return None if named else precision, files
        closest = max(
            (files for _, files in sets), key=lambda files: len(there & {*files.values()}), default={}
        )
        graphs = sorted(there) if self.names is None else [n for n in self.names if n.endswith(".onnx")]
        raise ModelError(
            f"{self.folder.location} lacks {', '.join(n for n in closest.values() if n not in there)}. "
            f"Found: {', '.join(graphs[:20]) or 'no graphs'}. Other names can be given with files=."
        )

    def check_precision(self, found: Precision) -> None:
        if self.precision not in (None, found):
            raise ModelError(
                f"The export in {self.folder.location} has no {self.precision} graphs, only {found}."
            )

    async def describe(self, config: Json | None, *, has_encoder: bool) -> Manifest:
        """Without a config, the model is taken for a T5, and the tokenizer gives the end token."""
        if config is None and not has_encoder:
            raise ModelError(f"{self.folder.location} has no config.json, which names the end token.")
        config = {"model_type": "t5", "vocab_size": 0} | (config or {}) | {"is_encoder_decoder": has_encoder}
        last_part = unquote(re.split(r"[/\\]", self.folder.location.rstrip("/"))[-1])
        name = self.options.get("name") or last_part
        manifest = await describe_model(self.folder, name, config, await self._unusual_tokenizer())
        # T5's positions are relative, so only the caller knows a limit for them.
        if manifest.family == "t5" and (limit := self.options.get("max_prompt_tokens")):
            manifest = replace(manifest, max_prompt_tokens=limit)
        return manifest

    async def _unusual_tokenizer(self) -> TokenizerDescription | None:
        file = self.files.get("tokenizer")
        if file is None and self.names and not {"spiece.model", "tokenizer.json"} & set(self.names):
            found = [name for name in self.names if name.endswith((".model", ".spm"))]
            file = found[0] if len(found) == 1 else None
        if file in (None, "spiece.model", "tokenizer.json"):
            return None
        if file.endswith(".json"):
            return TokenizerDescription(TokenizerSpec("json", {"tokenizer": file}))
        return TokenizerDescription(TokenizerSpec("sentencepiece", {"model": file}))


@dataclass(frozen=True)
class Layout:
    recognises: Callable[[Sequence[str]], bool]
    read: Callable[[Query], Awaitable[Export]]
    file_roles: tuple[str, ...]
    port_roles: tuple[str, ...] = ()
