"""The wheels that a site ships: the pinned ones of other projects, and Inkhorn's own."""

import base64
import csv
import hashlib
import io
import re
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from inkhorn.languages import classifier, cldr
from inkhorn.languages.tables import LANGUAGES
from inkhorn.site.cache import cached
from inkhorn.site.files import PACKAGE, Files, read_files
from inkhorn.site.programs import run

PINS = Path(__file__).with_name("browser-packages.txt")
PYTHON_VERSION = "3.14"
PLATFORM = "pyemscripten_2026_0_wasm32"
ENVIRONMENT = {
    "sys_platform": "emscripten",
    "python_version": PYTHON_VERSION,
    "python_full_version": f"{PYTHON_VERSION}.0",
    "extra": "",
}
PURE = b"Wheel-Version: 1.0\nGenerator: inkhorn\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
# Tests, type stubs and what serves to compile extensions: two thirds of numpy's files.
NEVER_RUN = re.compile(
    r"/tests/|\.(pyi|pxd|h|c|a)$|_tests\.cpython|^numpy/(f2py|_pyinstaller|random/_examples|_core/lib)/"
    r"|^weblate_language_data/(locale/|check_languages)"  # the names of languages, in every language
    r"|^fontpkg_\w+/files/(?!.*-(Regular|Bold|Italic|BoldItalic)\.ttf)|^pypdfium2/_cli/"
)
NEVER_IMPORTED = ("fontpkg",)  # finds fonts by name, whereas Inkhorn opens their files


@dataclass(frozen=True)
class Wheel:
    file_name: str
    files: Files

    @property
    def name(self) -> str:
        return canonicalize_name(self.file_name.partition("-")[0])

    @property
    def version(self) -> str:
        return self.file_name.split("-")[1]

    @property
    def info(self) -> str:
        """Its .dist-info folder."""
        return next(name.partition("/")[0] for name in self.files if name.endswith(".dist-info/WHEEL"))

    def needs(self) -> list[str]:
        lines = (
            BytesHeaderParser().parsebytes(self.files[f"{self.info}/METADATA"]).get_all("Requires-Dist", [])
        )
        wanted = [Requirement(line) for line in lines]
        return [
            canonicalize_name(one.name)
            for one in wanted
            if one.name not in NEVER_IMPORTED and (not one.marker or one.marker.evaluate(ENVIRONMENT))
        ]

    def pack(self, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
        record = f"{self.info}/RECORD"
        files = {name: content for name, content in self.files.items() if name != record}
        rows = io.StringIO()
        writer = csv.writer(rows)
        for name, content in sorted(files.items()):
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            writer.writerow([name, f"sha256={digest}", len(content)])
        writer.writerow([record, "", ""])
        return pack_zip({**files, record: rows.getvalue().encode()}, compression)


def pack_zip(files: Files, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    """The same files give the same bytes, so that a rebuild changes no hash."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], compression, 9)
    return buffer.getvalue()


def unpack_zip(data: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def download_pinned() -> Path:
    """A folder with the wheel, or else the source archive, of each pinned package."""

    def download(folder: Path) -> None:
        target = ["--platform", PLATFORM, "--python-version", PYTHON_VERSION]
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--require-hashes", *target]
        run([*command, "-r", PINS, "-d", folder], "download the browser's Python packages with pip")

    return cached("wheels", {"pins": PINS.read_bytes()}, download)


def read_wheel(path: Path) -> Wheel:
    wheel = Wheel(path.name, unpack_zip(path.read_bytes())) if path.suffix == ".whl" else _from_source(path)
    kept = {name: content for name, content in wheel.files.items() if not NEVER_RUN.search(name)}
    return Wheel(wheel.file_name, kept)


def _from_source(path: Path) -> Wheel:
    """A package with a `src` layout, without its optional C speed-ups."""
    stem = path.name.removesuffix(".tar.gz")
    files = {f"{stem}.dist-info/WHEEL": PURE}
    with tarfile.open(path) as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            if name.startswith("src/") and name.endswith(".py"):
                target = name.removeprefix("src/")
            elif name == "PKG-INFO" or name.startswith("LICENSE"):
                target = f"{stem}.dist-info/{name.replace('PKG-INFO', 'METADATA')}"
            else:
                continue
            if file := archive.extractfile(member):
                files[target] = file.read()
    return Wheel(f"{stem}-py3-none-any.whl", files)


def own_wheel() -> Wheel:
    """The installed package, without the web sources. It works in any Pyodide."""
    installed = metadata.distribution("inkhorn")
    stem = f"inkhorn-{installed.version}"
    files = {
        f"inkhorn/{name}": content for name, content in read_files(PACKAGE, "**/*.py", "py.typed").items()
    }
    files[f"inkhorn/languages/{cldr.EXTRACT.name}"] = _cldr_extract()
    files[f"inkhorn/languages/{classifier.EXTRACT.name}"] = classifier.extract()
    files[f"{stem}.dist-info/licenses/Apache-2.0.txt"] = (
        PACKAGE / "site/licenses/Apache-2.0.txt"
    ).read_bytes()
    unicode_license = resources.files("babel") / "locale-data" / "LICENSE.unicode"
    files[f"{stem}.dist-info/licenses/Unicode.txt"] = unicode_license.read_bytes()
    classifier_license = metadata.distribution("py3langid").read_text("licenses/LICENSE") or ""
    files[f"{stem}.dist-info/licenses/py3langid.txt"] = classifier_license.encode()
    headers = [
        "Metadata-Version: 2.1",
        "Name: inkhorn",
        f"Version: {installed.version}",
        "License: Apache-2.0",
    ]
    headers += [f"Requires-Dist: {line}" for line in installed.requires or () if "extra ==" not in line]
    files[f"{stem}.dist-info/METADATA"] = "\n".join([*headers, ""]).encode()
    files[f"{stem}.dist-info/WHEEL"] = PURE
    return Wheel(f"{stem}-py3-none-any.whl", files)


def _cldr_extract() -> bytes:
    versions = {name: metadata.version(name).encode() for name in ("babel", "unicode-rbnf")}
    inputs = versions | {"code": Path(cldr.__file__).read_bytes(), "languages": " ".join(LANGUAGES).encode()}
    folder = cached("cldr", inputs, lambda folder: (folder / cldr.EXTRACT.name).write_bytes(cldr.extract()))
    return (folder / cldr.EXTRACT.name).read_bytes()
