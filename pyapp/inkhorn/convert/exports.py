"""Another tool's export, as a model of our own kind: the same graphs in hashed shards, and a manifest."""

import asyncio
import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from inkhorn.convert.shards import ShardWriter
from inkhorn.model.load_options import LoadOptions, settings_of
from inkhorn.model.loading import open_model
from inkhorn.model.manifest import Manifest, Precision
from inkhorn.runtime.native.folders import LocalFolder


def write_export(
    folder: LocalFolder, precision: Precision | None, options: LoadOptions, out: Path
) -> Manifest:
    """Write the files into the empty folder `out`, and return their manifest."""
    with ThreadPoolExecutor(1) as thread:  # the caller's thread may have an event loop already
        opened = thread.submit(asyncio.run, open_model(folder, precision, None, options)).result()
    opened.close()
    manifest, variant, writer = opened.manifest, opened.plan.variant, ShardWriter(out)

    def read(name: str) -> bytes:
        return b"".join((folder.path / shard).read_bytes() for shard in manifest.shards_of(name))

    for name in dict.fromkeys(name for stage in variant.stages for name in (stage.graph, *stage.data)):
        writer.write(name, read(name))
    tokenizer_files = {
        role: writer.write_whole(name, read(name)) for role, name in manifest.tokenizer.files.items()
    }
    settings = settings_of(variant.stages, options)
    stages = tuple(replace(stage, settings=settings[stage.name]) for stage in variant.stages)
    return replace(
        manifest,
        tokenizer=replace(manifest.tokenizer, files=tokenizer_files),
        variants={opened.precision: replace(variant, stages=stages)},
        files=tuple(writer.files.values()),
        parts=writer.parts,
        origin=_origin(folder, manifest.name),
    )


def _origin(folder: LocalFolder, name: str) -> str:
    """The same for all precisions of one export, and another once a graph changes."""
    digest = hashlib.sha256(name.encode())
    for file in folder.names():
        if ".onnx" in file:
            with (folder.path / file).open("rb") as content:
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()
