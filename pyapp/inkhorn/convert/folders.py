"""Put a converted model in place, whole or not at all."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Unpack

from inkhorn.errors import ModelError, OptionError
from inkhorn.model.load_options import LoadOptions, check_load_options
from inkhorn.model.loading import is_checkpoint
from inkhorn.model.manifest import MANIFEST_NAME, Manifest, Precision, dump_manifest, parse_manifest
from inkhorn.runtime.native.cache import remove_abandoned, scratch_folder
from inkhorn.runtime.native.folders import LocalFolder

_OF_A_PRECISION = ("variants", "files", "parts")


def convert(
    source: str,
    out: Path,
    precision: Precision | None = None,
    *,
    replace: bool = False,
    **options: Unpack[LoadOptions],
) -> Manifest:
    """Convert a Hub id or a checkpoint folder into `out`. Another precision of it that is there stays.

    Another model that is there is refused, unless `replace` is set. Another tool's export keeps its graphs,
    and is read with the `options` of `load`.
    """
    check_load_options(precision, options)
    path = Path(source).expanduser()
    if not replace and not export_at(path, options):  # what the name alone tells, before any download or work
        name = path.resolve().name if path.is_dir() else source.partition("@")[0]
        _refuse(source, out, _other_model(Path(out), lambda old: old.name == name))
    return install(source, partial(_write, source, precision, options), out, replace=replace)


def install(source: str, write: Callable[[Path], Manifest], out: Path, *, replace: bool) -> Manifest:
    """Let `write` fill a scratch folder, and move the result to `out`."""
    try:
        out = Path(out).resolve()
        if out.exists() and not out.is_dir():
            raise ModelError(f"Cannot convert into {out}: it is a file, not a folder.")
        remove_abandoned(out.parent)
        # On the same disk, so that files can be renamed.
        with scratch_folder(out if out.is_dir() else out.parent) as scratch:
            staged = scratch / "model"
            staged.mkdir()
            manifest = write(staged)
            if not replace:
                other = _other_model(out, lambda old: old.origin == manifest.origin)
                _refuse(source, out, other or _edited(out, manifest))
            return _move_in(manifest, staged, out)
    except OSError as error:
        raise ModelError(f"Cannot convert {source} into {out}: {error}") from error


def export_at(path: Path, options: LoadOptions) -> LocalFolder | None:
    if not path.is_dir() or ((path / MANIFEST_NAME).is_file() and not options.get("layout")):
        return None
    folder = LocalFolder(path)
    return None if is_checkpoint(folder, options) else folder


def manifest_in(folder: Path) -> Manifest | None:
    try:
        return parse_manifest((folder / MANIFEST_NAME).read_bytes())
    except (OSError, ModelError):
        return None


def _write(source: str, precision: Precision | None, options: LoadOptions, out: Path) -> Manifest:
    from inkhorn.convert.converter import write_checkpoint, write_export  # onnx is slow to import

    if export := export_at(Path(source).expanduser(), options):
        return write_export(export, precision, options, out)
    for name in options:
        raise OptionError(f"{name} is for another tool's export, and {source} is no folder that holds one.")
    return write_checkpoint(source, precision or "int8", out)


def _refuse(source: str, out: Path, held: str | None) -> None:
    """Only the manifest can be destroyed: every other name is made from its content."""
    if held:
        raise ModelError(
            f"Cannot convert {source} into {out}: it holds {held}. "
            "Choose another folder, or give --replace (replace=True)."
        )


def _other_model(out: Path, is_same: Callable[[Manifest], bool]) -> str | None:
    if old := manifest_in(out):
        return None if is_same(old) else f"another model, {old.name}"
    return f"an {MANIFEST_NAME} that Inkhorn cannot read" if os.path.lexists(out / MANIFEST_NAME) else None


def _edited(out: Path, new: Manifest) -> str | None:
    old, stated = (vars(each.with_self_test(None)) for each in (manifest_in(out) or new, new))
    changed = [name for name in old if name not in _OF_A_PRECISION and old[name] != stated[name]]
    return f"this model with other values for {', '.join(changed)}" if changed else None


def _move_in(manifest: Manifest, staged: Path, out: Path) -> Manifest:
    """New files have new names, and the manifest comes last: until then, `out` is the model it was."""
    old = manifest_in(out)
    if old is not None and old.origin == manifest.origin:
        manifest = old.joined(manifest)
    (staged / MANIFEST_NAME).write_bytes(dump_manifest(manifest))
    if not out.exists():
        staged.rename(out)
        return manifest
    for file in sorted(staged.iterdir(), key=lambda file: file.name == MANIFEST_NAME):
        file.replace(out / file.name)
    # Only a conversion's own files are removed: a manifest that was edited may list the user's.
    own = {spec.name for spec in (old.files if old else ()) if spec.sha256 and spec.sha256[:16] in spec.name}
    for name in own - {spec.name for spec in manifest.files}:
        (out / name).unlink(missing_ok=True)
    return manifest
