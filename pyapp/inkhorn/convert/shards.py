"""Write a model's files under names made from their content."""

import hashlib
from pathlib import Path, PurePosixPath

from inkhorn.runtime.interface import FileSpec

MAX_SHARD_BYTES = 24 * 2**20  # Cloudflare Pages takes files of up to 25 MiB


class ShardWriter:
    """Collects the `files` and `parts` of a manifest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, FileSpec] = {}
        self.parts: dict[str, tuple[str, ...]] = {}

    def write_whole(self, name: str, content: bytes | memoryview) -> str:
        """Returns the hashed name."""
        digest = hashlib.sha256(content).hexdigest()
        path = PurePosixPath(name)
        hashed = f"{path.stem}.{digest[:16]}{path.suffix}"
        (self.folder / hashed).write_bytes(content)
        self.files[hashed] = FileSpec(hashed, len(content), digest)
        return hashed

    def write(self, name: str, content: bytes | bytearray) -> None:
        """Stages and graphs go on calling the file `name`; it is stored as one shard or several."""
        view = memoryview(content)
        starts = range(0, max(len(view), 1), MAX_SHARD_BYTES)
        self.parts[name] = tuple(self.write_whole(name, view[at : at + MAX_SHARD_BYTES]) for at in starts)
