"""Put a converted model in place, whole or not at all."""

import hashlib
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from filelock import FileLock

from inkhorn.errors import ModelError, OptionError
from inkhorn.model.load_options import LoadOptions, check_load_options
from inkhorn.model.loading import is_checkpoint
from inkhorn.model.manifest import MANIFEST_NAME, Manifest, Precision, dump_manifest, parse_manifest
from inkhorn.runtime.native.cache import user_cache
from inkhorn.runtime.native.folders import LocalFolder

# Raise it when the graphs improve. Older conversions still load; the cache then makes a new one.
_GRAPH_REVISION = 6


def convert(
    source: str, out: Path, precision: Precision | None = None, **options: Unpack[LoadOptions]
) -> Manifest:
    """Convert a Hub id or a checkpoint folder into `out`. Another precision of it that is there stays.

    Another tool's export keeps its graphs, and is read with the `options` of `load`.
    """
    check_load_options(precision, options)
    try:
        out = Path(out).resolve()
        out.parent.mkdir(parents=True, exist_ok=True)
        if out.exists() and not out.is_dir():
            raise ModelError(f"Cannot convert into {out}: it is a file, not a folder.")
        beside = out if out.is_dir() else out.parent  # on the same disk, so that files can be renamed
        with tempfile.TemporaryDirectory(prefix=".converting-", dir=beside) as scratch:
            staged = Path(scratch, "model")
            staged.mkdir()
            return _move_in(_write(source, precision, options, staged), staged, out)
    except OSError as error:
        raise ModelError(f"Cannot convert {source} into {out}: {error}") from error


def _write(source: str, precision: Precision | None, options: LoadOptions, out: Path) -> Manifest:
    from inkhorn.convert.converter import write_checkpoint, write_export  # onnx is slow to import

    if export := _export_at(Path(source).expanduser(), options):
        return write_export(export, precision, options, out)
    for name in options:
        raise OptionError(f"{name} is for another tool's export, and {source} is no folder that holds one.")
    return write_checkpoint(source, precision or "int8", out)


def _export_at(path: Path, options: LoadOptions) -> LocalFolder | None:
    if not path.is_dir() or ((path / MANIFEST_NAME).is_file() and not options.get("layout")):
        return None
    folder = LocalFolder(path)
    return None if is_checkpoint(folder, options) else folder


def ensure_converted(source: str, precision: Precision | None = None) -> Path:
    """A folder with a manifest for `source`: itself if it has one, else a conversion in the user's cache."""
    path = Path(source).expanduser()
    if (path / MANIFEST_NAME).is_file():
        return path
    out = user_cache() / "models" / _cache_name(source, path)
    if precision is None and _export_at(path, {}):
        out = out.with_name(f"{out.name}-default")  # only loading it tells which precision that is
    else:
        precision = precision or "int8"
    if not _holds(out, precision):
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{out}.lock"):
                if not _holds(out, precision):
                    convert(source, out, precision)
        except OSError as error:
            raise ModelError(
                f"Cannot write to {out.parent}: {error}. Set INKHORN_CACHE to another folder."
            ) from error
    return out


def _cache_name(source: str, path: Path) -> str:
    """A folder's name changes with its files, so that a retrained checkpoint is converted again."""
    identity: list[object] = [_GRAPH_REVISION, source]
    if path.is_dir():
        path = path.resolve()
        stats = [
            (name, (path / name).stat()) for name in LocalFolder(path).names() if not name.startswith(".")
        ]
        identity[1:] = [path, *((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats)]
    label = re.sub(r"[^\w-]+", "-", path.name)[:60]
    return f"{label}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"


def _existing(folder: Path) -> Manifest | None:
    try:
        return parse_manifest((folder / MANIFEST_NAME).read_bytes())
    except (FileNotFoundError, ModelError):
        return None


def _holds(folder: Path, precision: Precision | None) -> bool:
    manifest = _existing(folder)
    if manifest is None or precision not in (None, *manifest.variants):
        return False
    files = manifest.files_of(precision) if precision else manifest.files
    return all((folder / file.name).is_file() for file in files)


def _move_in(manifest: Manifest, staged: Path, out: Path) -> Manifest:
    """New files have new names, and the manifest comes last: until then, `out` is the model it was."""
    old = _existing(out)
    if old is not None and old.origin == manifest.origin:
        kept = old.only(*(precision for precision in old.variants if precision not in manifest.variants))
        manifest = replace(
            manifest,
            variants=kept.variants | manifest.variants,
            files=tuple(dict.fromkeys((*kept.files, *manifest.files))),
            parts=kept.parts | manifest.parts,
        )
    (staged / MANIFEST_NAME).write_bytes(dump_manifest(manifest))
    if not out.exists():
        staged.rename(out)
        return manifest
    for file in sorted(staged.iterdir(), key=lambda file: file.name == MANIFEST_NAME):
        file.replace(out / file.name)
    # Only a conversion's own files are removed: a manifest written by hand may list the user's.
    if old is not None and old.origin:
        for name in {file.name for file in old.files} - {file.name for file in manifest.files}:
            (out / name).unlink(missing_ok=True)
    return manifest
