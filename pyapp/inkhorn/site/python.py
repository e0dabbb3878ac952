"""The browser's Python: the standard library and the wheels, with bytecode for what gets imported."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from inkhorn.site.cache import cached, fingerprint
from inkhorn.site.files import Files, read_files, write_files
from inkhorn.site.npm import NpmPackages
from inkhorn.site.wheels import Wheel, download_pinned, own_wheel, pack_zip, read_wheel, unpack_zip

SCRIPT = Path(__file__).with_name("precompile.py")
STDLIB = "python_stdlib.zip"
CPYTHON_ONLY = tuple(f"inkhorn/{part}" for part in ("cli/", "convert/", "site/", "runtime/native/"))
# What Inkhorn imports in the browser, beside what micropip does. A test finds any that a start lacks.
IMPORTS = [
    *("numpy.typing", "numpy.random", "sentencex", "jinja2.sandbox", "jinja2.ext", "markdown_it"),
    *(
        "pyodide.code",
        "pyodide.http",
        "bisect",
        "difflib",
        "html",
        "heapq",
        "numbers",
        "statistics",
        "string",
    ),
    *("tempfile", "textwrap", "traceback", "xml.parsers.expat", "xml.sax.saxutils", "encodings.cp437"),
    *("chardet", "csv", "decimal", "graphlib", "urllib.parse"),
]


@dataclass(frozen=True)
class BrowserPython:
    stdlib: bytes
    wheels: dict[str, Wheel]  # by distribution
    packed: dict[str, bytes]

    def closure(self, name: str) -> list[str]:
        """The distribution and all that it depends on."""
        needed = [one for need in self.wheels[name].needs() for one in self.closure(need)]
        return list(dict.fromkeys([*needed, name]))


def prepare_python(npm: NpmPackages) -> BrowserPython:
    own = own_wheel()
    browser_code = {name: code for name, code in own.files.items() if not name.startswith(CPYTHON_ONLY)}
    downloads = download_pinned()
    method = {
        "code": fingerprint(read_files(SCRIPT.parent, "precompile.py", "python.py", "wheels.py")).encode(),
        "pyodide": npm.version("pyodide").encode(),
    }

    def compile_others(folder: Path) -> None:
        wheels = [read_wheel(path) for path in sorted(downloads.iterdir())]
        stdlib = npm.read("pyodide", STDLIB)
        bytecode = _compile(npm, wheels, stdlib, IMPORTS, [])
        write_files(folder, {STDLIB: pack_zip(unpack_zip(stdlib) | _under("stdlib/", bytecode))})
        write_files(folder, {wheel.file_name: _with_bytecode(wheel, bytecode).pack() for wheel in wheels})

    inputs = {**method, "wheels": downloads.name.encode()}
    files = read_files(cached("python", inputs, compile_others), "*")
    stdlib = files.pop(STDLIB)

    def compile_own(folder: Path) -> None:
        bytecode = _compile(npm, [Wheel(own.file_name, browser_code)], stdlib, [], ["inkhorn"])
        write_files(folder, {own.file_name: _with_bytecode(own, bytecode).pack()})

    files |= read_files(cached("inkhorn", method | own.files, compile_own), "*")
    wheels = [Wheel(name, unpack_zip(data)) for name, data in files.items()]
    return BrowserPython(
        stdlib,
        {wheel.name: wheel for wheel in wheels},
        {wheel.name: files[wheel.file_name] for wheel in wheels},
    )


def _compile(
    npm: NpmPackages, wheels: list[Wheel], stdlib: bytes, imports: list[str], folders: list[str]
) -> Files:
    job = {f"wheels/{wheel.file_name}": wheel.pack() for wheel in wheels}
    job["job.json"] = json.dumps({"imports": imports, "folders": folders}).encode()
    return npm.run_in_pyodide(SCRIPT, job, stdlib)


def _with_bytecode(wheel: Wheel, bytecode: Files) -> Wheel:
    def source_of(name: str) -> str:
        return re.sub(r"__pycache__/(.*)\.cpython-\d+\.pyc", r"\1.py", name)

    own = {
        name: code for name, code in _under("packages/", bytecode).items() if source_of(name) in wheel.files
    }
    return Wheel(wheel.file_name, wheel.files | own)


def _under(prefix: str, files: Files) -> Files:
    return {name.removeprefix(prefix): content for name, content in files.items() if name.startswith(prefix)}
