"""Running the other programs that a build needs."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from inkhorn.errors import InkhornError


def run(command: Iterable[str | Path], purpose: str, folder: Path | None = None, **variables: str) -> None:
    """If the program fails, the error has the end of what it said."""
    words, env = [str(part) for part in command], os.environ | variables
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        said = "\n".join((done.stderr or done.stdout).strip().splitlines()[-12:])
        raise InkhornError(f"Could not {purpose}:\n{said}")


def find_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise InkhornError(
            f"Building a site needs Node.js with npm, and {name} was not found. Install it from https://nodejs.org."
        )
    return path
