"""A checkpoint or another tool's export, to the files and the manifest of a model in one precision."""

import asyncio
import hashlib
from collections.abc import Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from inkhorn.convert.alignment import Head, choose_heads, every_head, middle_heads, with_alignment
from inkhorn.convert.checkpoint import Checkpoint, Config, find_weight_files, read_json
from inkhorn.convert.families import family_of
from inkhorn.convert.hub import (
    download_checkpoint,
    download_config,
    note_stored,
    stored_checkpoint,
    stored_snapshots,
)
from inkhorn.convert.shards import ShardWriter
from inkhorn.convert.spec import TransformerSpec
from inkhorn.convert.transformer import TransformerBuilder
from inkhorn.convert.trials import measure_divergence, run_trials
from inkhorn.errors import ModelError
from inkhorn.model.calibration import T5_SMALL_ORIGIN, SelfTest
from inkhorn.model.config import describe_model
from inkhorn.model.directions import is_flan
from inkhorn.model.load_options import LoadOptions, settings_of
from inkhorn.model.loading import OpenModel, open_model
from inkhorn.model.manifest import MANIFEST_NAME, Manifest, Precision, check_limits, dump_manifest
from inkhorn.runtime.native.files import check_file_size
from inkhorn.runtime.native.folders import LocalFolder

T = TypeVar("T")

_MOST_COMPARED_BYTES = 500 * 10**6  # in int8. Its fp32 takes four times that, on the disk and in memory.


def write_checkpoint(source: str, precision: Precision, out: Path, snapshot: Path | None = None) -> Manifest:
    """Fill the empty folder `out`, and return the manifest. A `snapshot` spares the download."""
    folder = snapshot or _find_checkpoint(source)
    name = folder.name if Path(source).expanduser().is_dir() else source.partition("@")[0]
    family = family_of(_config_in(folder))
    checkpoint, writer = Checkpoint(folder), ShardWriter(out)
    manifest = _wait_for(describe_model(LocalFolder(folder), name, checkpoint.config.fields))
    check_limits(manifest)
    for file in manifest.tokenizer.files.values():
        check_file_size(str(folder / file), (folder / file).stat().st_size)
    spec = family(checkpoint)
    variant = TransformerBuilder(spec, checkpoint, writer, precision).build()
    manifest = _finish(
        replace(manifest, variants={precision: variant}, origin=_origin(folder)), folder, writer
    )
    if spec.encoder is None:
        return manifest
    chosen = middle_heads(spec.decoder)
    if manifest.tasks.translate:
        manifest, chosen = _wait_for(_self_test(manifest, spec, checkpoint, out))
    return with_alignment(manifest, chosen, spec.decoder.heads, out)


async def _self_test(
    manifest: Manifest, spec: TransformerSpec, checkpoint: Checkpoint, out: Path
) -> tuple[Manifest, list[Head]]:
    """The manifest of the translation model in `out` with what its test finds, and the heads that align."""
    [(precision, variant)], every = manifest.variants.items(), every_head(spec.decoder)
    on_trial = with_alignment(manifest, every, spec.decoder.heads, out)
    with closing(await _open(on_trial, out)) as model:
        if precision == "int8" and model.size <= _MOST_COMPARED_BYTES:
            with TemporaryDirectory(dir=out) as scratch:
                writer = ShardWriter(Path(scratch))
                graphs = TransformerBuilder(spec, checkpoint, writer, "fp32").build()
                described = replace(manifest, variants={"fp32": graphs})
                with closing(await _open(_finish(described, out, writer), Path(scratch))) as full:
                    variant = replace(variant, divergence=await measure_divergence(full, model))
        chosen, aligns_words = await choose_heads(model, every)
        has_thresholds = manifest.origin == T5_SMALL_ORIGIN or is_flan(manifest)
        test = SelfTest(await run_trials(model, has_thresholds=has_thresholds), aligns_words)
    for name in (MANIFEST_NAME, on_trial.files[-1].name):
        (out / name).unlink()
    return replace(manifest.with_self_test(test), variants={precision: variant}), chosen


async def _open(manifest: Manifest, folder: Path) -> OpenModel:
    (folder / MANIFEST_NAME).write_bytes(dump_manifest(manifest))
    return await open_model(LocalFolder(folder), None, None, {"threads": 1})


def write_export(
    folder: LocalFolder, precision: Precision | None, options: LoadOptions, out: Path
) -> Manifest:
    """The same for an export, whose graphs stay as they are."""
    opened = _wait_for(open_model(folder, precision, None, options))
    opened.close()
    manifest, variant, writer = opened.manifest, opened.plan.variant, ShardWriter(out)
    for name in dict.fromkeys(name for stage in variant.stages for name in (stage.graph, *stage.data)):
        writer.write(name, _read(manifest, folder.path, name))
    settings = settings_of(variant.stages, options)
    stages = tuple(replace(stage, settings=settings[stage.name]) for stage in variant.stages)
    variants = {opened.precision: replace(variant, stages=stages)}
    # The same for all precisions of one export, and another once a graph changes.
    origin = _digest((folder.path / file for file in folder.names() if ".onnx" in file), manifest.name)
    return _finish(replace(manifest, variants=variants, origin=origin), folder.path, writer)


def find_snapshot(source: str, origin: str) -> Path | None:
    """The checkpoint that an earlier conversion of a Hub id was made from, if it is still on this device."""
    for folder in stored_snapshots(source):
        with suppress(ModelError, OSError):  # a commit whose download failed
            if _origin(folder) == origin:
                note_stored(source, folder)
                return folder
    return None


def _finish(manifest: Manifest, folder: Path, writer: ShardWriter) -> Manifest:
    """Add the tokenizer's files, and list all that were written."""
    files = manifest.tokenizer.files
    hashed = {role: writer.write_whole(name, _read(manifest, folder, name)) for role, name in files.items()}
    tokenizer = replace(manifest.tokenizer, files=hashed)
    return replace(manifest, tokenizer=tokenizer, files=tuple(writer.files.values()), parts=writer.parts)


def _find_checkpoint(source: str) -> Path:
    path = Path(source).expanduser()
    if path.is_dir():
        return path.resolve()
    if path.is_absolute() or source.startswith(".") or path.exists():
        raise ModelError(f"Unknown model '{source}': there is no such folder.")
    if stored := stored_checkpoint(source):
        return stored
    family_of(_config_in(download_config(source)))
    return download_checkpoint(source)


def _config_in(folder: Path) -> Config:
    if (folder / "config.json").is_file():
        return Config(read_json(folder / "config.json"))
    if (folder / MANIFEST_NAME).is_file():
        raise ModelError(f"{folder} is converted already. Convert the checkpoint that it was made from.")
    raise ModelError(f"{folder} holds no model: it has neither {MANIFEST_NAME} nor a config.json.")


def _read(manifest: Manifest, folder: Path, name: str) -> bytes:
    return b"".join((folder / shard).read_bytes() for shard in manifest.shards_of(name))


def _origin(checkpoint: Path) -> str:
    return _digest([checkpoint / "config.json", *find_weight_files(checkpoint)])


def _digest(paths: Iterable[Path], name: str = "") -> str:
    digest = hashlib.sha256(name.encode())
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _wait_for(coroutine: Coroutine[Any, Any, T]) -> T:
    with ThreadPoolExecutor(1) as thread:  # the caller's thread may have an event loop already
        return thread.submit(asyncio.run, coroutine).result()
