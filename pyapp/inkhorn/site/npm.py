"""The JavaScript packages that a site ships, and the tools that run on them."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from inkhorn.runtime.native.cache import scratch_folder
from inkhorn.site.cache import cached
from inkhorn.site.files import WEB, Files, read_files, write_files
from inkhorn.site.kernels import compiled_kernels
from inkhorn.site.programs import find_program, run


def _scratch() -> AbstractContextManager[Path]:
    return scratch_folder(Path(tempfile.gettempdir()))


class NpmPackages:
    """The packages of web/package-lock.json, installed in the user's cache."""

    def __init__(self) -> None:
        npm, self._node = find_program("npm"), find_program("node")
        pins = read_files(WEB, "package.json", "package-lock.json")

        def install(folder: Path) -> None:
            write_files(folder, pins)
            command = [npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
            run(command, "install the JavaScript packages with npm", folder)

        self.folder = cached("npm", pins, install)
        self.shipped: set[str] = set()

    def read(self, package: str, path: str) -> bytes:
        self.shipped.add(package)
        return (self.path(package) / path).read_bytes()

    def path(self, package: str) -> Path:
        return self.folder / "node_modules" / package

    def version(self, package: str) -> str:
        return str(json.loads((self.path(package) / "package.json").read_bytes())["version"])

    def bundle(self, entry: Path, module_format: str, apart: Sequence[str] = ()) -> bytes:
        """One minified file with all that `entry` imports, except from the folders that stay `apart`."""
        with _scratch() as scratch:
            web = scratch.resolve() / "web"
            # A copy, so that imports resolve to the pinned packages and never to a checkout's own.
            folders = (f"{name}/**/*.js" for name in ("bridge", "engine", "builtin", "bundles", "page"))
            write_files(web, read_files(WEB, "*.js", "headers.json", *folders))
            copy = web / entry.relative_to(WEB)
            out, meta = copy.with_suffix(".bundle.js"), scratch / "meta.json"
            flags = [f"--format={module_format}", f"--outfile={out}", f"--metafile={meta}"]
            flags += [f"--external:{web / name / '*'}" for name in apart]
            command = [self._node, str(self.path("esbuild") / "bin/esbuild"), "--bundle", "--minify", *flags]
            run([*command, copy], f"bundle {entry.name}", self.folder, NODE_PATH=str(self.path("")))
            for path in json.loads(meta.read_bytes())["inputs"]:
                if "node_modules/" in path:
                    parts = path.rpartition("node_modules/")[2].split("/")
                    self.shipped.add("/".join(parts[: 2 if parts[0].startswith("@") else 1]))
            return out.read_bytes()

    def runtime_loader(self) -> bytes:
        """onnxruntime-web's loader, with our int8 kernels in it."""
        with _scratch() as scratch:
            out = Path(scratch, "loader.js")
            self.run_tool(
                "bundle-runtime.js", "put the int8 kernels into the loader", compiled_kernels(), out
            )
            return out.read_bytes()

    def interpreter(self) -> bytes:
        """Pyodide's WebAssembly, changed so that a browser optimises Python's loop only once."""
        tool = "steady-interpreter.js"
        inputs = {"packages": self.folder.name.encode(), **read_files(WEB / "tools", tool)}
        folder = cached(
            "interpreter", inputs, lambda out: self.run_tool(tool, "prepare Python", out / "wasm")
        )
        return (folder / "wasm").read_bytes()

    def run_in_pyodide(self, script: Path, given: Files, stdlib: bytes) -> Files:
        """Run the script's `main` with `given` in /job, and return what it wrote in /job/out."""
        with _scratch() as job:
            write_files(job, {**given, "stdlib.zip": stdlib})
            self.run_tool("run-python.js", "precompile the Python code", script, job, job / "stdlib.zip")
            return read_files(job / "out", "**/*")

    def run_tool(self, name: str, purpose: str, *arguments: str | Path) -> None:
        run([self._node, WEB / "tools" / name, self.folder, *arguments], purpose)
