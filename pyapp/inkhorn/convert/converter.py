"""One checkpoint, in one precision, to the files and the manifest of a model."""

import asyncio
import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from inkhorn.convert.checkpoint import Checkpoint, Config, read_json
from inkhorn.convert.families import family_of
from inkhorn.convert.hub import download_checkpoint, download_config
from inkhorn.convert.shards import ShardWriter
from inkhorn.convert.transformer import TransformerBuilder
from inkhorn.errors import ModelError
from inkhorn.model.config import describe_model
from inkhorn.model.manifest import MANIFEST_NAME, Manifest, Precision
from inkhorn.runtime.native.folders import LocalFolder


def local_folder(source: str) -> Path | None:
    path = Path(source).expanduser()
    if path.is_dir():
        return path.resolve()
    if path.is_absolute() or source.startswith(".") or path.exists():
        raise ModelError(f"Unknown model '{source}': there is no such folder.")
    return None


def write_model(source: str, precision: Precision, out: Path) -> Manifest:
    """Write the files into the empty folder `out`, and return their manifest."""
    folder = local_folder(source)
    name = source if folder is None else folder.name
    if folder is None:
        family_of(_config_in(download_config(source)))
        folder = download_checkpoint(source)
    family = family_of(_config_in(folder))
    checkpoint = Checkpoint(folder)
    with ThreadPoolExecutor(1) as thread:  # the caller's thread may have an event loop already
        describing = describe_model(LocalFolder(folder), name, checkpoint.config.fields)
        manifest = thread.submit(asyncio.run, describing).result()

    writer = ShardWriter(out)
    variant = TransformerBuilder(family(checkpoint), checkpoint, writer, precision).build()
    tokenizer_files = {
        role: writer.write_whole(file, (folder / file).read_bytes())
        for role, file in manifest.tokenizer.files.items()
    }
    return replace(
        manifest,
        tokenizer=replace(manifest.tokenizer, files=tokenizer_files),
        variants={precision: variant},
        files=tuple(writer.files.values()),
        parts=writer.parts,
        origin=_digest([folder / "config.json", *checkpoint.weight_files]),
    )


def _config_in(folder: Path) -> Config:
    if (folder / "config.json").is_file():
        return Config(read_json(folder / "config.json"))
    if (folder / MANIFEST_NAME).is_file():
        raise ModelError(f"{folder} is converted already. Convert the checkpoint that it was made from.")
    raise ModelError(
        f"{folder} holds no model: it has neither {MANIFEST_NAME} nor a checkpoint's config.json."
    )


def _digest(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
