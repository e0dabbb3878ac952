"""A model's file on disk, and its check."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from inkhorn.errors import ModelError
from inkhorn.runtime.interface import FileSpec

MOST_BYTES_READ_WHOLE = 64 * 10**6  # the largest tokenizers in use have about half of that


@dataclass(frozen=True)
class LocalFile:
    name: str
    path: Path

    async def read(self) -> bytes:
        """For a tokenizer's file. Graphs and weights are read through `path`, at any size."""
        check_file_size(str(self.path), self.path.stat().st_size)
        return self.path.read_bytes()


def check_file_size(name: str, size: int, most: int = MOST_BYTES_READ_WHOLE) -> None:
    if size > most:
        raise ModelError(f"{name} has {size / 1e6:,.0f} MB, and Inkhorn reads at most {most / 1e6:,.0f} MB.")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find_damage(path: Path, spec: FileSpec) -> str | None:
    """How the file differs from what is expected, or None if it does not."""
    size = path.stat().st_size
    if spec.size is not None and size != spec.size:
        return f"it has {size:,} bytes where {spec.size:,} are expected"
    if spec.sha256 is not None and file_digest(path) != spec.sha256:
        return "its SHA-256 is not the expected one"
    return None
