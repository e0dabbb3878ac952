"""The compiled int8 kernels. A wheel carries them, and a checkout compiles them when their sources change."""

import sys
import tempfile
import zipfile
from pathlib import Path

from inkhorn.runtime.native.cache import scratch_folder
from inkhorn.site.cache import cached
from inkhorn.site.files import WEB, read_files
from inkhorn.site.programs import run

KERNEL = WEB / "kernel"
COMPILER = KERNEL / "compiler.txt"
# Of the compiler's 19,000 files, the rest serve other languages and systems.
_NEEDED = ("zig", "zig.exe", "lib/include/wasm_simd128.h", "lib/include/stdbool.h", "lib/include/stdint.h")


def compiled_kernels() -> Path:
    if (KERNEL / "compiled").is_dir():
        return KERNEL / "compiled"

    def compile_into(folder: Path) -> None:
        run([sys.executable, KERNEL / "compile.py", compiler_folder(), folder], "compile the int8 kernels")

    return cached("kernels", read_files(KERNEL, COMPILER.name, "compile.py", "src/*"), compile_into)


def compiler_folder() -> Path:
    def download(folder: Path) -> None:
        with scratch_folder(Path(tempfile.gettempdir())) as scratch:
            command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
            run([*command, "-r", COMPILER, "-d", scratch], "download the C compiler with pip")
            with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
                for name in wheel.namelist():
                    if name.removeprefix("ziglang/") in _NEEDED:
                        Path(wheel.extract(name, folder)).chmod(0o755)

    return (
        cached("compiler", {"pin": COMPILER.read_bytes(), "files": repr(_NEEDED).encode()}, download)
        / "ziglang"
    )
