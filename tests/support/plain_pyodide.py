"""Pyodide as its makers publish it, with no part of Inkhorn in it."""

import hashlib
import json
import shutil

from inkhorn.site.npm import NpmPackages
from inkhorn.site.wheels import download_pinned


def write_pyodide(folder):
    """npm's package has no wheels, so micropip and numpy are added, as their makers built them."""
    shutil.copytree(NpmPackages().path("pyodide"), folder)
    lock = json.loads((folder / "pyodide-lock.json").read_bytes())
    packages = {}
    for name in ("micropip", "numpy"):
        (wheel,) = download_pinned().glob(f"{name}-*.whl")
        shutil.copy(wheel, folder)
        packages[name] = lock["packages"][name] | {
            "file_name": wheel.name,
            "version": wheel.name.split("-")[1],
            "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        }
    (folder / "pyodide-lock.json").write_text(json.dumps(lock | {"packages": packages}))
    return folder
