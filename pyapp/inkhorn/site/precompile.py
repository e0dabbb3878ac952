"""Runs in Pyodide under Node.js at build time, so that no visitor's browser has to compile what it imports.

/job holds wheels/, and `job.json` with the wheels and modules of a start, the modules that are imported
later, and the folders to compile whole.
"""

import importlib
import importlib.util
import json
import py_compile
import site
import sys
import zipfile
from pathlib import Path

JOB = Path("/job")
PACKAGES = Path(site.getsitepackages()[0])
STDLIB = next(Path(entry) for entry in sys.path if entry.endswith(".zip"))


async def main() -> None:
    job = json.loads((JOB / "job.json").read_bytes())
    wheels = sorted((JOB / "wheels").iterdir())
    for name in job["start_wheels"]:
        zipfile.ZipFile(JOB / "wheels" / name).extractall(PACKAGES)
    started = _import(job["start_imports"])
    (JOB / "out").mkdir()
    (JOB / "out/started.json").write_text(json.dumps(sorted(map(str, started))))
    # The page's own way, so that what it imports on the way is compiled too.
    if others := [f"emfs:{wheel}" for wheel in wheels if wheel.name not in job["start_wheels"]]:
        import micropip

        await micropip.install(others, deps=False)

    paths = _import(job["later_imports"])
    paths.update(path for folder in job["folders"] for path in (PACKAGES / folder).rglob("*.py"))
    with zipfile.ZipFile(STDLIB) as stdlib:
        for path in (path for path in paths if path.suffix == ".py"):
            if path.is_relative_to(STDLIB):
                name = path.relative_to(STDLIB)
                # In a zip, bytecode lies beside its source.
                _compile(Path(stdlib.extract(str(name), "/tmp")), path, JOB / "out/stdlib" / f"{name}c")
            elif path.is_relative_to(PACKAGES):
                name = Path(importlib.util.cache_from_source(path)).relative_to(PACKAGES)
                _compile(path, path, JOB / "out/packages" / name)


def _import(names: list[str]) -> set[Path]:
    """The files of all modules that have been imported so far."""
    importlib.invalidate_caches()
    for name in names:
        importlib.import_module(name)
    modules = list(sys.modules.values())
    return {Path(file) for module in modules if (file := getattr(module, "__dict__", {}).get("__file__"))}


def _compile(source: Path, shown_as: Path, target: Path) -> None:
    # Unpacking changes a file's time, so the bytecode must not depend on it.
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(str(source), str(target), str(shown_as), doraise=True, invalidation_mode=mode)
