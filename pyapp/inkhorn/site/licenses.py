"""The licences of all that a site ships."""

import re
from collections.abc import Sequence
from pathlib import Path

from inkhorn.site.files import Files, read_files
from inkhorn.site.models import SiteModel
from inkhorn.site.npm import NpmPackages
from inkhorn.site.python import BrowserPython

TEXTS = Path(__file__).with_name("licenses")
LICENSE_NAME = re.compile(r"\.dist-info/(licenses/|LICEN[CS]E|COPYING)")
# These packages carry no licence file. The names are of files in TEXTS.
UNLABELLED = {
    "pyodide": ["MPL-2.0", "Python", "Emscripten"],
    "onnxruntime-web": ["ONNX-Runtime"],
    "@mlc-ai/web-tokenizers": ["Apache-2.0"],
}


def license_files(npm: NpmPackages, python: BrowserPython, models: Sequence[SiteModel]) -> Files:
    found = {
        (name, npm.version(name)): list(read_files(npm.path(name), "LICEN[CS]E*").values())
        for name in npm.shipped
    }
    for name, wheel in python.wheels.items():
        found[name, wheel.version] = [text for path, text in wheel.files.items() if LICENSE_NAME.search(path)]

    files: Files = {}
    lines = [(TEXTS / "README.txt").read_text(encoding="utf-8")]
    for (name, version), texts in sorted(found.items()):
        file_name = f"{name.lstrip('@').replace('/', '-')}.txt"
        texts = texts or [(TEXTS / f"{text}.txt").read_bytes() for text in UNLABELLED[name]]
        files[f"licenses/{file_name}"] = b"\n\n".join(map(_as_utf8, texts))
        lines.append(f"{name} {version}: {file_name}")
    lines += ["", "These models were converted to ONNX. Each stays under the licence on its model card:"]
    lines += [f"{model.id} (from {model.manifest.name})" for model in models]
    return files | {"licenses/README.txt": "\n".join([*lines, ""]).encode()}


def _as_utf8(text: bytes) -> bytes:
    """FreeType's licence is in Latin-1."""
    try:
        return text.decode().encode()
    except UnicodeDecodeError:
        return text.decode("latin-1").encode()
