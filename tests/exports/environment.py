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
    """Made in build/exporters on first use, and again when a pin changes."""
    folder, requirements = BUILD / "exporters", HERE / "requirements.txt"
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    stamp, wanted = folder / "installed", requirements.read_text() + FASTT5
    BUILD.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not stamp.is_file() or stamp.read_text() != wanted:
            venv.create(folder, symlinks=os.name != "nt")
            pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile"]
            for arguments in (["-r", requirements], ["--no-deps", FASTT5]):
                subprocess.run([*pip, *arguments], check=True, stdout=sys.stderr)
            stamp.write_text(wanted)
    return python
