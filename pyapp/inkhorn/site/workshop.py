"""What a build works with: the web sources, other programs, and a cache of finished steps."""

import hashlib
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from filelock import FileLock

from inkhorn.errors import InkhornError
from inkhorn.runtime.native.cache import user_cache

PACKAGE = Path(__file__).parent.parent
# The wheel carries web/ inside the package; a checkout has it beside pyapp/.
WEB = PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parent.parent / "web"

Files = dict[str, bytes]  # by relative path


def run(command: Iterable[str | Path], purpose: str, folder: Path | None = None) -> str:
    """The program's output. If it fails, the error has the end of what it said."""
    done = subprocess.run(
        [str(part) for part in command], cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        said = "\n".join((done.stderr or done.stdout).strip().splitlines()[-12:])
        raise InkhornError(f"Could not {purpose}:\n{said}")
    return done.stdout


def find_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise InkhornError(
            f"Building a site needs Node.js with npm, and {name} was not found. Install it from https://nodejs.org."
        )
    return path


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


def read_files(folder: Path, *patterns: str) -> Files:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Each file is replaced in one step, because the folder may be served meanwhile."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)
