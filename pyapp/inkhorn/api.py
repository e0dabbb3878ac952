"""`load` and `Model`: where decoding meets a model."""

from pathlib import Path

from inkhorn.model.loading import OpenModel, open_model
from inkhorn.model.manifest import Manifest, Precision
from inkhorn.runtime.interface import Tokenizer
from inkhorn.runtime.progress import OnProgress


class Model:
    def __init__(self, opened: OpenModel) -> None:
        self.manifest: Manifest = opened.manifest
        self.precision: Precision = opened.precision
        self.tokenizer: Tokenizer = opened.tokenizer
        self._language_model = opened.language_model  # a decoding.language_model.LanguageModel
        self._opened = opened  # opened.close() frees the sessions and the tokenizer


async def load(
    source: str | Path, precision: Precision | None = None, on_progress: OnProgress | None = None
) -> Model:
    return Model(await open_model(str(source), precision, on_progress))
