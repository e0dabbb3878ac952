"""The browser's Python: the standard library and the wheels, with bytecode for what gets imported."""

import json
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inkhorn.site.archives import Archives, pack_archives
from inkhorn.site.cache import cached, fingerprint
from inkhorn.site.files import Files, read_files, write_files
from inkhorn.site.npm import NpmPackages
from inkhorn.site.wheels import (
    PYTHON_VERSION,
    Wheel,
    download_pinned,
    own_wheel,
    pack_zip,
    read_wheel,
    unpack_zip,
)

SCRIPT = Path(__file__).with_name("precompile.py")
STDLIB = "python_stdlib.zip"
CPYTHON_ONLY = tuple(f"inkhorn/{part}" for part in ("cli/", "convert/", "site/", "runtime/native/"))
# What a first translation imports, beside Inkhorn. A test finds any that are lacking.
START_IMPORTS = [
    *("numpy.typing", "sentencex", "pyodide.code", "bisect", "decimal", "difflib", "graphlib", "heapq"),
    *("html", "importlib.metadata", "numbers", "string", "tempfile", "textwrap", "traceback", "urllib.parse"),
]
# These get bytecode too, but a start does not wait for them.
LATER_IMPORTS = [
    *("numpy.random", "jinja2.sandbox", "jinja2.ext", "markdown_it", "chardet", "pyodide.http", "csv"),
    *("statistics", "xml.parsers.expat", "xml.sax.saxutils", "encodings.cp437"),
]
# The parts of Inkhorn that a first translation does not import.
LATER_PARTS = re.compile(
    r"inkhorn/(documents/formats/(?!__pycache__/(__init__|plain)\.)|"
    r"tasks/(chat|reading)/|model/exports/layouts/|decoding/grammar/)"
)
PACKAGES = "site-packages/"


@dataclass(frozen=True)
class BrowserPython:
    wheels: dict[str, Wheel]  # by distribution
    packed: dict[str, bytes]
    archives: dict[str, Archives]  # the standard library and the built-in wheels; Inkhorn's apart

    def closure(self, name: str) -> list[str]:
        return _closure(self.wheels, name)

    @property
    def built_in(self) -> list[str]:
        """The distributions that the worker has without installing them."""
        return ["micropip", *self.closure("inkhorn")]


def _closure(wheels: dict[str, Wheel], name: str) -> list[str]:
    """The distribution and all that it depends on."""
    needed = [one for need in wheels[name].needs() for one in _closure(wheels, need)]
    return list(dict.fromkeys([*needed, name]))


def prepare_python(npm: NpmPackages) -> BrowserPython:
    own = own_wheel()
    downloads = download_pinned()
    code = read_files(SCRIPT.parent, "archives.py", "precompile.py", "python.py", "wheels.py")
    method = {"code": fingerprint(code).encode(), "pyodide": npm.version("pyodide").encode()}
    inputs = {**method, "wheels": downloads.name.encode(), "needs": " ".join(own.needs()).encode()}
    others = cached("python", inputs, lambda folder: _prepare_others(npm, downloads, own, folder))
    ours = cached(
        "inkhorn",
        method | own.files,
        lambda folder: _prepare_own(npm, own, (others / STDLIB).read_bytes(), folder),
    )
    files = read_files(others, "*.whl") | read_files(ours, "*.whl")
    wheels = [Wheel(name, unpack_zip(data)) for name, data in files.items()]
    return BrowserPython(
        {wheel.name: wheel for wheel in wheels},
        {wheel.name: files[wheel.file_name] for wheel in wheels},
        {
            name: Archives.from_files(read_files(folder / "archives", "*"))
            for name, folder in (("python", others), ("inkhorn", ours))
        },
    )


def _prepare_others(npm: NpmPackages, downloads: Path, own: Wheel, folder: Path) -> None:
    wheels = {wheel.name: wheel for wheel in map(read_wheel, sorted(downloads.iterdir()))}
    needed = _closure(wheels | {own.name: own}, own.name)[:-1]
    built_in = [wheels[name] for name in ("micropip", *needed)]
    stdlib = npm.read("pyodide", STDLIB)
    made = _compile(npm, [*wheels.values()], built_in, stdlib, start=START_IMPORTS, later=LATER_IMPORTS)
    sources, bytecode = unpack_zip(stdlib), _under("stdlib/", made)
    write_files(folder, {STDLIB: pack_zip(sources | bytecode)})  # with which Inkhorn is compiled sooner
    write_files(folder, {wheel.file_name: _with_bytecode(wheel, made).pack() for wheel in wheels.values()})

    files = sources | {_bytecode_of(name[:-1]): code for name, code in bytecode.items()}
    for wheel in built_in:
        files |= _installed(_with_bytecode(wheel, made))
    imported = [re.sub(r"/lib/[^/]+/", "", path) for path in json.loads(made["started.json"])]
    data = [name for need in needed if need != "numpy" for name in _installed(wheels[need]) if _is_data(name)]
    write_files(folder / "archives", pack_archives(files, {*map(_bytecode_of, imported), *data}).files())


def _prepare_own(npm: NpmPackages, own: Wheel, stdlib: bytes, folder: Path) -> None:
    code = {name: content for name, content in own.files.items() if not name.startswith(CPYTHON_ONLY)}
    wheel = Wheel(own.file_name, code)
    made = _compile(npm, [wheel], [wheel], stdlib, folders=["inkhorn"])
    write_files(folder, {own.file_name: _with_bytecode(own, made).pack()})
    files = _installed(_with_bytecode(wheel, made))
    start = {name for name in files if _is_data(name) and not LATER_PARTS.search(name)}
    write_files(folder / "archives", pack_archives(files, start).files())


def _installed(wheel: Wheel) -> Files:
    return {PACKAGES + name: content for name, content in wheel.files.items()}


def _is_data(name: str) -> bool:
    """Whether the file is read when its package runs. Sources are not, where there is bytecode."""
    return not name.endswith(".py") and ".dist-info/" not in name


def _bytecode_of(name: str) -> str:
    """The file that importing a module reads."""
    return re.sub(r"([^/]+)\.py$", rf"__pycache__/\1.cpython-{PYTHON_VERSION.replace('.', '')}.pyc", name)


def _compile(
    npm: NpmPackages,
    wheels: list[Wheel],
    built_in: list[Wheel],
    stdlib: bytes,
    *,
    start: Sequence[str] = (),
    later: Sequence[str] = (),
    folders: Sequence[str] = (),
) -> Files:
    job = {f"wheels/{wheel.file_name}": wheel.pack(zipfile.ZIP_STORED) for wheel in wheels}
    names = [wheel.file_name for wheel in built_in]
    settings = {"start_wheels": names, "start_imports": start, "later_imports": later, "folders": folders}
    return npm.run_in_pyodide(SCRIPT, job | {"job.json": json.dumps(settings).encode()}, stdlib)


def _with_bytecode(wheel: Wheel, bytecode: Files) -> Wheel:
    def source_of(name: str) -> str:
        return re.sub(r"__pycache__/(.*)\.cpython-\d+\.pyc", r"\1.py", name)

    own = {
        name: code for name, code in _under("packages/", bytecode).items() if source_of(name) in wheel.files
    }
    return Wheel(wheel.file_name, wheel.files | own)


def _under(prefix: str, files: Files) -> Files:
    return {name.removeprefix(prefix): content for name, content in files.items() if name.startswith(prefix)}
