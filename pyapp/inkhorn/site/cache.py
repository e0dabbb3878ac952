"""The cache of a build's finished steps."""

import hashlib
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock

from inkhorn.runtime.native.cache import scratch_folder, user_cache
from inkhorn.runtime.native.files import file_digest

STORE = "site-parts-2"  # the number is the format of the store


def fingerprint(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + b"\0" + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:16]


def cached(step: str, inputs: Mapping[str, bytes], make: Callable[[Path], object]) -> Path:
    """The folder that `make` filled for these inputs. It is made again if it has changed since."""
    folder = user_cache() / STORE / f"{step}-{fingerprint(inputs)}"
    recorded = Path(f"{folder}.checksum")
    with scratch_folder(folder.parent) as scratch, FileLock(folder.parent / f"{step}.lock"):
        if not recorded.is_file() or recorded.read_bytes() != _checksum(folder):
            partial = scratch / "part"
            partial.mkdir()
            make(partial)
            if folder.exists():
                shutil.rmtree(folder)
            partial.rename(folder)
            recorded.write_bytes(_checksum(folder))
    return folder


def _checksum(folder: Path) -> bytes:
    paths = (path for path in folder.rglob("*") if path.is_file())
    digests = {path.relative_to(folder).as_posix(): file_digest(path).encode() for path in paths}
    return fingerprint(digests).encode()
