"""The worker's Python files, split into those that a start reads and those that can come later.

web/engine/python-files.js unpacks them, so that no start has to install anything.
"""

import gzip
import json
import zipfile
from collections.abc import Collection
from dataclasses import dataclass

from inkhorn.site.files import Files
from inkhorn.site.wheels import pack_zip

INDEX = "later.json"


@dataclass(frozen=True)
class Archives:
    """Paths in them start from the folder of the standard library."""

    start: bytes  # A zip that is gzipped whole, which is smaller. Its INDEX has the size of each later file.
    later: bytes  # A zip with a zip for each folder. So they are inflated apart, and still compress well.
    libraries: list[str]  # The compiled modules that a start imports.

    def files(self) -> Files:
        return {"start": self.start, "later": self.later, "libraries": json.dumps(self.libraries).encode()}

    @classmethod
    def from_files(cls, files: Files) -> "Archives":
        return cls(files["start"], files["later"], json.loads(files["libraries"]))


def pack_archives(files: Files, at_start: Collection[str]) -> Archives:
    start = {name: content for name, content in files.items() if name in at_start}
    later = {name: content for name, content in files.items() if name not in at_start}
    folders: dict[str, Files] = {}
    for name, content in later.items():
        folders.setdefault(f"{name.rpartition('/')[0]}.zip", {})[name] = content
    start[INDEX] = json.dumps({name: len(later[name]) for name in sorted(later)}).encode()
    return Archives(
        gzip.compress(pack_zip(start, zipfile.ZIP_STORED), mtime=0),
        pack_zip({name: pack_zip(inner, zipfile.ZIP_STORED) for name, inner in folders.items()}),
        sorted(name for name in start if name.endswith(".so")),
    )
