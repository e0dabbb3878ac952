"""Model folders in CPython: a directory, or a URL whose files are kept in the user's cache."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path

from inkhorn.errors import ModelError
from inkhorn.runtime.interface import File, FileSpec, Folder
from inkhorn.runtime.names import check_name
from inkhorn.runtime.native.files import LocalFile, check_file_size, find_damage
from inkhorn.runtime.native.remote import RemoteFolder
from inkhorn.runtime.progress import OnProgress, Progress, notify


async def open_folder(source: str) -> Folder | None:
    """The folder that `source` names, or None if it is neither a directory nor an http(s) URL."""
    if source.lower().startswith(("http://", "https://")):
        return RemoteFolder(source)
    path = os.path.expanduser(source)  # noqa: PTH111 - unlike pathlib, these never raise on an odd name
    return LocalFolder(path) if os.path.isdir(path) else None  # noqa: PTH112


async def site_routes() -> dict[str, dict[str, list[str]]] | None:
    return None


class LocalFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).resolve()
        self.location = str(self.path)
        self._roots = [self.path, *_hub_blob_stores(self.path)]

    def names(self) -> list[str]:
        files: list[Path] = []
        for folder, subfolders, names in os.walk(self.path):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]  # such as .git
            files += (Path(folder, name) for name in names)
        return sorted(path.relative_to(self.path).as_posix() for path in files if path.is_file())

    async def read(self, name: str) -> bytes | None:
        path = self._locate(name)
        try:
            if not path.is_file():
                return None
            check_file_size(str(path), path.stat().st_size)
            return path.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {path}: {error.strerror}.") from error

    async def has(self, name: str) -> bool:
        return self._locate(name).is_file()

    async def fetch(self, files: Sequence[FileSpec], on_progress: OnProgress | None) -> dict[str, File]:
        paths = {spec.name: self._locate(spec.name) for spec in files}
        for name, path in paths.items():
            if not path.is_file():
                raise ModelError(f"The model in {self.path} lacks its file {name}. Copy or convert it again.")
        total = sum(paths[spec.name].stat().st_size for spec in files)
        loaded = 0
        await notify(on_progress, Progress(0, total))
        for spec in files:
            path = paths[spec.name]
            try:
                damage = await asyncio.to_thread(find_damage, path, spec)
            except OSError as error:
                raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
            if damage:
                raise ModelError(
                    f"{path} is damaged: {damage}. Delete the model, and copy or convert it again."
                )
            loaded += path.stat().st_size
            await notify(on_progress, Progress(loaded, total))
        return {name: LocalFile(name, path) for name, path in paths.items()}

    def _locate(self, name: str) -> Path:
        path = self.path / check_name(name, self.location)
        target = Path(os.path.realpath(path))
        if not any(target.is_relative_to(root) for root in self._roots):
            raise ModelError(f"{path} is a link to a file outside the model's folder. Copy the file into it.")
        return path


def _hub_blob_stores(folder: Path) -> list[Path]:
    """In the Hub's cache, `models--NAME/snapshots/REVISION/` holds only links into these folders."""
    for parent in folder.parents:
        repository = parent.parent
        if parent.name == "snapshots" and repository.name.startswith("models--"):
            return [(repository / "blobs").resolve(), (repository.parent / "blobs").resolve()]
    return []
