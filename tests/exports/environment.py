"""A Python environment with other people's exporters. They need torch and an older transformers."""

import os
import subprocess
import sys
import venv
from pathlib import Path

from filelock import FileLock

HERE = Path(__file__).parent
BUILD = HERE.parent.parent / "build"
# It pins versions of its dependencies that no longer install, so requirements.txt has those.
FASTT5 = "fastt5==0.1.4"


def exporter_python() -> Path:
    return python_with(BUILD / "exporters", HERE / "requirements.txt", FASTT5)


def python_with(folder: Path, requirements: Path, *more: str) -> Path:
    """Made on first use, and again when a pin changes. `more` come without their dependencies."""
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    stamp, wanted = folder / "installed", requirements.read_text() + "".join(more)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not stamp.is_file() or stamp.read_text() != wanted:
            venv.create(folder, symlinks=os.name != "nt")
            pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile"]
            subprocess.run([*pip, "-r", requirements], check=True, stdout=sys.stderr)
            if more:
                subprocess.run([*pip, "--no-deps", *more], check=True, stdout=sys.stderr)
            stamp.write_text(wanted)
    return python
