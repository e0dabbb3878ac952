"""Sets of files in memory, and where the sources are."""

from collections.abc import Mapping
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# The wheel carries web/ inside the package; a checkout has it beside pyapp/.
WEB = PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parent.parent / "web"

Files = dict[str, bytes]  # by relative path


def read_files(folder: Path, *patterns: str) -> Files:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
