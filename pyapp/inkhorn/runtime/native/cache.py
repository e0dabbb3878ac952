"""Where converted models and downloads are kept, and the scratch folders in which they are made."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

SCRATCH_PREFIX = ".inkhorn-partial-"


def user_cache() -> Path:
    """The user's cache folder, or the one that INKHORN_CACHE names. It may not exist yet."""
    return Path(os.environ.get("INKHORN_CACHE") or platformdirs.user_cache_path("inkhorn")).absolute()


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A folder that lasts as long as the block. Those that killed processes left in `parent` go first."""
    parent.mkdir(parents=True, exist_ok=True)
    remove_abandoned(parent)
    with _owning(parent / f"{SCRATCH_PREFIX}{uuid.uuid4().hex}") as folder:
        folder.mkdir(mode=0o700)
        yield folder


def remove_abandoned(*parents: Path) -> None:
    for parent in parents:
        of_first_release = (staged.parent for staged in parent.glob(".converting-*/model"))
        for left in (*parent.glob(f"{SCRATCH_PREFIX}*/"), *of_first_release):
            with suppress(OSError), _owning(left):  # in use, or another user's
                pass


@contextmanager
def _owning(folder: Path) -> Iterator[Path]:
    """The system releases a killed process's lock, which tells a leftover from a folder in use."""
    lock = Path(f"{folder}.lock")
    owner = FileLock(lock, blocking=False)
    owner.acquire()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        owner.release()
        with suppress(OSError):
            lock.unlink()
