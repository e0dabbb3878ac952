"""Set up Inkhorn in this checkout, then serve it, test it or measure it.

python build.py serve [--port N]     build the site and serve it on 127.0.0.1
python build.py test [PYTEST ARGS]   lint, types and all tests; with arguments, only pytest
python build.py prepare              install, download and convert what the tests need, short of browsers
python build.py bench [ROW]...       side by side with the peers; `bench --help` lists the rows
"""

from __future__ import annotations  # so that an old Python gets as far as the message

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
WEB = ROOT / "web"
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
OLDEST_PYTHON = (3, 11)
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
# Each worker has a browser and models of its own, so more of them would cost too much memory.
IN_PARALLEL = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder")


def run(*command: str | Path, folder: Path = ROOT) -> None:
    status = subprocess.call([str(part) for part in command], cwd=folder)
    if status:
        sys.exit(status)


def together(*actions: Callable[[], None]) -> None:
    with ThreadPoolExecutor() as pool:
        for future in [pool.submit(action) for action in actions]:
            future.result()


def once(stamp: Path, inputs: Sequence[str], action: Callable[[], None]) -> None:
    """Do `action` unless it has succeeded with these files as they are, in this place."""
    digest = hashlib.sha256(b"".join([bytes(ROOT), *((ROOT / name).read_bytes() for name in inputs)]))
    if not stamp.is_file() or stamp.read_text() != digest.hexdigest():
        action()
        stamp.write_text(digest.hexdigest())


def install_python(extra: str = "") -> None:
    def install() -> None:
        print("Installing the Python packages in .venv...", file=sys.stderr)
        if not shutil.which("pip", path=PROGRAMS):
            run(sys.executable, "-m", "venv", VENV)
        project = f".[{extra}]" if extra else "."
        run(PYTHON, "-m", "pip", "install", "-q", "--no-compile", "-c", "constraints.txt", "-e", project)

    once(VENV / f"installed-{extra or 'base'}", ["pyproject.toml", "constraints.txt"], install)


def find_npm() -> str:
    return shutil.which("npm") or sys.exit(
        "Building the site needs Node.js with npm, and npm was not found. Install it from https://nodejs.org."
    )


def install_chromium() -> None:
    if os.environ.get("INKHORN_CHROMIUM") or any(map(shutil.which, CHROMIUMS)):
        return
    if subprocess.call([str(PYTHON), "-m", "playwright", "install", "chromium"]):
        sys.exit(
            "This needs Chromium. None is on PATH, and Playwright could not download its own.\n"
            "Install it (on Debian: sudo apt-get install chromium), or set INKHORN_CHROMIUM to its path."
        )


def serve(arguments: Sequence[str]) -> None:
    install_python()
    run(PYTHON, "-m", "inkhorn", "serve", *arguments, folder=Path.cwd())


def install_linters() -> None:
    once(
        WEB / "node_modules" / ".installed",
        ["web/package-lock.json"],
        lambda: run(find_npm(), "ci", "--ignore-scripts", "--no-audit", "--no-fund", folder=WEB),
    )


def install_tools() -> None:
    # The tests start Python hundreds of times, and each would compile numpy and the rest anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    together(lambda: install_python("dev"), install_linters)


def prepare(arguments: Sequence[str] = ()) -> None:
    install_tools()
    run(PYTHON, "-m", "tests.prepare")


def test(arguments: Sequence[str]) -> None:
    install_tools()
    install_chromium()
    if not arguments:
        run(PROGRAMS / "ruff", "check")
        run(PROGRAMS / "ruff", "format", "--check")
        run(PROGRAMS / "lint-imports")
        together(prepare, lambda: run(PROGRAMS / "mypy"), lambda: run(find_npm(), "run", "check", folder=WEB))
    run(PYTHON, "-m", "pytest", *(arguments or IN_PARALLEL))


def bench(arguments: Sequence[str]) -> None:
    install_python("dev")
    install_chromium()
    run(PYTHON, "-m", "bench", *arguments)


def main() -> None:
    commands = {"serve": serve, "test": test, "prepare": prepare, "bench": bench}
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print(__doc__)
        return
    if name not in commands:
        sys.exit(f"Unknown command {name!r}. The commands are: {', '.join(commands)}.")
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Inkhorn needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    find_npm()
    try:
        commands[name](arguments)
    except KeyboardInterrupt:
        sys.exit(0 if name == "serve" else 130)


if __name__ == "__main__":
    main()
