"""Compiles src/ to WebAssembly, with the Clang and the linker that are inside Zig.

It uses the standard library alone, because it also runs while a wheel is being built.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "src"
COMMON = ("attention", "best", "quantize", "repack", "sparse")
KERNELS = {
    "words": ("kernel", "product", "stand_in"),
    "pairs": ("kernel", "product"),  # its stand-in would be that of words
    "bytes": ("kernel", "product", "stand_in"),
    "signed": ("kernel", "product", "stand_in"),
}

COMPILING = [
    *("--target=wasm32", "-mcpu=mvp", "-msimd128", "-matomics", "-mbulk-memory", "-msign-ext"),
    *("-std=c23", "-ffreestanding", "-nostdinc", "-Wall", "-Werror", "-O2", "-fno-strict-aliasing"),
    "-ffp-contract=off",  # no float operation is fused, so every processor gives the same bits
    "-Wframe-larger-than=0",  # the threads would share one stack
    # The loops are laid out by hand, and Clang's changes to them make a browser's machine code slower.
    *("-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-mllvm", "-disable-lsr"),
]
LINKING = ["--no-entry", "--strip-debug"]
# A kernel works in ONNX Runtime's memory, where static data would overwrite its host's. So the unused stack
# gets all of the first page, and any data fails to fit.
IN_HOST = [
    *("--import-memory", "--shared-memory", "--import-table", f"--max-memory={2**32}"),
    *("--stack-first", "-z", "stack-size=65536", "--initial-memory=65536"),
]
ELEMENT_SECTION = 9


def section_ids(module: bytes) -> Iterator[int]:
    at = 8
    while at < len(module):
        yield module[at]
        end = next(place for place in range(at + 1, len(module)) if module[place] < 128) + 1
        at = end + sum((byte & 127) << 7 * place for place, byte in enumerate(module[at + 1 : end]))


def compile_kernels(zig_folder: Path, out: Path) -> None:
    """Writes a module for each kernel, and one for the callbacks."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:

        def zig(*arguments: str | Path) -> None:
            subprocess.run([zig_folder / "zig", *arguments], check=True)

        def compiled(name: str, kernel: str = "") -> Path:
            target = Path(scratch, f"{name}-{kernel}.o")
            flags = [*COMPILING, f"-DKERNEL={kernel.upper()}"] if kernel else COMPILING
            relaxed = ["-mrelaxed-simd"] if kernel not in ("", "words") else []
            headers = ("-isystem", zig_folder / "lib/include")
            zig("clang", *flags, *relaxed, *headers, "-c", SOURCES / f"{name}.c", "-o", target)
            return target

        common = [pool.submit(compiled, name) for name in COMMON]
        own = {each: [pool.submit(compiled, name, each) for name in KERNELS[each]] for each in KERNELS}
        for kernel in KERNELS:
            objects = (job.result() for job in (*common, *own[kernel]))
            zig("wasm-ld", *LINKING, *IN_HOST, *objects, "-o", module := out / f"{kernel}.wasm")
            if ELEMENT_SECTION in section_ids(module.read_bytes()):
                sys.exit(f"{kernel} takes a function's address, which would overwrite its host's table.")
        zig("wasm-ld", *LINKING, compiled("callbacks"), "-o", out / "callbacks.wasm")


if __name__ == "__main__":
    try:
        compile_kernels(*map(Path, sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # the compiler has said why
