"""Conversions in the user's cache. Finding one there takes no connection."""

import hashlib
import re
from functools import partial
from pathlib import Path

from filelock import FileLock

from inkhorn.convert.folders import convert, export_at, install, manifest_in
from inkhorn.errors import ModelError
from inkhorn.model.manifest import MANIFEST_NAME, Manifest, Precision
from inkhorn.runtime.native.cache import remove_abandoned, user_cache
from inkhorn.runtime.native.folders import LocalFolder

# Raise it when conversions change. The cache then makes new ones, from the checkpoints that it still has.
_GRAPH_REVISION = 9
_EARLIER_REVISION = 6  # it misread checkpoints that transformers 5 had saved


def ensure_converted(source: str, precision: Precision | None = None) -> Path:
    """A folder with a manifest for `source`: itself if it has one, else a conversion in the user's cache."""
    path = Path(source).expanduser()
    if (path / MANIFEST_NAME).is_file():
        return path
    out, earlier = (_folder_for(source, path, number) for number in (_GRAPH_REVISION, _EARLIER_REVISION))
    if precision is None and export_at(path, {}):
        out = out.with_name(f"{out.name}-default")  # only loading it tells which precision that is
    else:
        precision = precision or "int8"
    remove_abandoned(out.parent, out)
    if _holding(out, precision):
        return out
    can_fall_back = not path.is_dir() and _seems_right(earlier, precision)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{out}.lock"):
            if _holding(out, precision):
                return out
            known = None if path.is_dir() else manifest_in(out) or manifest_in(earlier)
            if known and precision and _convert_stored(source, known.origin, out, precision):
                return out
            if can_fall_back:
                return earlier
            convert(source, out, precision, replace=True)
            return out
    except OSError as error:
        if can_fall_back:
            return earlier
        raise ModelError(
            f"Cannot write to {out.parent}: {error}. Set INKHORN_CACHE to another folder."
        ) from error


def is_stored(source: str) -> bool:
    """Whether a Hub id has been converted here, by this release or an earlier one."""
    folders = (_folder_for(source, Path(source), number) for number in (_GRAPH_REVISION, _EARLIER_REVISION))
    return any(map(manifest_in, folders))


def _convert_stored(source: str, origin: str, out: Path, precision: Precision) -> bool:
    """Convert the very checkpoint that a stored model came from, whatever the Hub has now."""
    from inkhorn.convert.converter import find_snapshot, write_checkpoint  # onnx is slow to import

    if snapshot := find_snapshot(source, origin):
        install(source, partial(write_checkpoint, source, precision, snapshot=snapshot), out, replace=True)
    return snapshot is not None


def _folder_for(source: str, path: Path, graph_revision: int) -> Path:
    """The name changes with a folder's files, so that a retrained checkpoint is converted again."""
    identity: list[object] = [graph_revision, source]
    if path.is_dir():
        path = path.resolve()
        stats = [
            (name, (path / name).stat()) for name in LocalFolder(path).names() if not name.startswith(".")
        ]
        identity[1:] = [path, *((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats)]
    label = re.sub(r"[^\w-]+", "-", path.name)[:60]
    return user_cache() / "models" / f"{label}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"


def _holding(folder: Path, precision: Precision | None) -> Manifest | None:
    """The folder's manifest, if all files of the precision are there."""
    manifest = manifest_in(folder)
    if manifest is None or precision not in (None, *manifest.variants):
        return None
    files = manifest.files_of(precision) if precision else manifest.files
    return manifest if all((folder / file.name).is_file() for file in files) else None


def _seems_right(earlier: Path, precision: Precision | None) -> bool:
    """For when the checkpoint is gone. A gated T5 has a head of its own, which the misreading dropped."""
    manifest = _holding(earlier, precision)
    if manifest is None or manifest.family != "t5" or f"table1-{precision}-0.bin" in manifest.parts:
        return manifest is not None
    decoder = manifest.shards_of(f"decoder-{precision}.onnx")
    return not any(b"Gelu" in (earlier / shard).read_bytes() for shard in decoder)
