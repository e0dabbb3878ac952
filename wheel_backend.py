"""Hatchling, with the int8 kernels compiled into a wheel. An editable install needs no compiler for that.

INKHORN_ZIG may name the folder of a Zig release, to use in place of the one from PyPI.
"""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hatchling import build as hatchling
from hatchling.build import (  # noqa: F401 (installers call these)
    build_editable,
    build_sdist,
    build_wheel,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
)
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

KERNEL = Path(__file__).parent / "web/kernel"


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    compiler = [] if os.environ.get("INKHORN_ZIG") else (KERNEL / "compiler.txt").read_text().split()
    return [*hatchling.get_requires_for_build_wheel(config_settings), *compiler]


class CompileKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._compiled = tempfile.TemporaryDirectory()
        if version != "editable":
            zig = os.environ.get("INKHORN_ZIG") or Path(find_spec("ziglang").origin).parent
            subprocess.run([sys.executable, KERNEL / "compile.py", zig, self._compiled.name], check=True)
            build_data["force_include"][self._compiled.name] = "inkhorn/web/kernel/compiled"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._compiled.cleanup()
