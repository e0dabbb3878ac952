"""The cache of a build's finished steps."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock

from inkhorn.runtime.native.cache import user_cache


def fingerprint(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + b"\0" + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:16]


def cached(step: str, inputs: Mapping[str, bytes], make: Callable[[Path], object]) -> Path:
    """The folder that `make` filled for these inputs. It appears whole or not at all."""
    folder = user_cache() / "site-parts-1" / f"{step}-{fingerprint(inputs)}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / f"{step}.lock"):
        if not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".partial-") as scratch:
                partial = Path(scratch, "part")
                partial.mkdir()
                make(partial)
                partial.rename(folder)
    return folder
