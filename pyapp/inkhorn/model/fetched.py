"""A model whose files are on this device, and whose sessions are yet to be opened."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from inkhorn.errors import ModelError
from inkhorn.model.manifest import Manifest, Precision, Stage, Variant
from inkhorn.model.plan import StagePlan
from inkhorn.runtime.interface import Engine, File, Session, Tokenizer

Wire = Callable[[Sequence[Stage], Mapping[str, Session]], Variant]


@dataclass(frozen=True)
class FetchedModel:
    engine: Engine
    manifest: Manifest
    precision: Precision
    files: Mapping[str, File]
    size: int
    # Another tool's export has a manifest with gaps, which only its open graphs can fill.
    wire: Wire | None = None
    complete: Callable[[Manifest, StagePlan, Tokenizer], Manifest] | None = None

    def shards_of(self, name: str) -> list[File]:
        return [self.files[shard] for shard in self.manifest.shards_of(name)]


def check_size(engine: Engine, name: str, size: int) -> None:
    if engine.max_model_bytes is not None and size > engine.max_model_bytes:
        raise ModelError(
            f"{name} is {size / 1e6:,.0f} MB, too large for WebAssembly's memory "
            f"(the limit is {engine.max_model_bytes / 1e6:,.0f} MB). Use int8 or a smaller model."
        )
