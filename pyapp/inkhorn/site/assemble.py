"""Building a site: a folder that any static host can serve."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from inkhorn.documents.formats.table import FORMATS
from inkhorn.documents.limits import MAX_CHARACTERS, MAX_FILE_BYTES
from inkhorn.errors import InkhornError
from inkhorn.languages.codes import DETECTABLE
from inkhorn.model.manifest import Precision, dump_manifest
from inkhorn.runtime.names import SITE_FILE, SITE_FORMAT
from inkhorn.runtime.native.cache import user_cache
from inkhorn.site.entries import entry_files, host_files
from inkhorn.site.files import WEB, Files, read_files
from inkhorn.site.git import git_files
from inkhorn.site.licenses import license_files
from inkhorn.site.models import choose_defaults, find_routes, gather_models
from inkhorn.site.npm import NpmPackages
from inkhorn.site.output import SiteWriter
from inkhorn.site.page import join_page
from inkhorn.site.python import STDLIB, BrowserPython, prepare_python
from inkhorn.site.tokenizer_library import split_tokenizer_library
from inkhorn.site.wheels import pack_zip

SOURCES = ("inkhorn.js", "requirements.js", "bridge/**/*.js", "builtin/*.js", "engine/*.js", "icons/*")
ORT = "ort-wasm-simd-threaded"


def default_site_folder() -> Path:
    return user_cache() / "site"


def build_site(
    out: str | Path,
    models: Sequence[str] | None = None,
    precisions: Sequence[Precision | None] = (None,),
    on_status: Callable[[str], object] = lambda status: None,
    languages: Sequence[str] | None = None,
) -> Path:
    """Build into `out`. A precision of None is what the model has, int8 first."""
    output = SiteWriter(Path(out))
    on_status("Getting the JavaScript packages")
    npm = NpmPackages()
    on_status("Getting the models")
    site_models = gather_models(models, precisions, languages)
    on_status("Compiling the Python code")
    python = prepare_python(npm)

    on_status("Writing the site")
    for model in site_models:
        output.add(model.files())
    described = [model.describe() for model in site_models]
    runtime = _write_runtime(output, npm, python)
    data = runtime | {
        "models": described,
        "defaults": choose_defaults(site_models),
        "routes": find_routes(site_models),
        "detectable": DETECTABLE,
        "formats": [{"name": each.name, "suffixes": each.suffixes} for each in FORMATS],
        "limits": {"fileBytes": MAX_FILE_BYTES, "characters": MAX_CHARACTERS},
    }
    sources = read_files(WEB, *SOURCES)
    sources["bridge/site-data.js"] = f"export default {json.dumps(data)};\n".encode()
    for model, entry in zip(site_models, described, strict=True):
        sources[entry["manifest"]] = dump_manifest(model.manifest)
    sources |= join_page(npm)
    version_path = output.add_hashed(sources)

    entries = entry_files(version_path)
    entries_path = output.add_hashed(entries)
    output.add({"service-worker.js": npm.bundle(WEB / "service-worker.js", "iife")})
    output.add(read_files(WEB, "inkhorn.d.ts", "examples/*"))
    output.add_settings(host_files() | git_files())
    output.add(license_files(npm, python, site_models))
    # Stable addresses, for other people's Pyodide.
    output.add({f"wheels/{python.wheels[name].file_name}": python.packed[name] for name in python.built_in})
    # Last, so that a site that is being served switches to the new version only once it is all there.
    site = {"format": SITE_FORMAT, "version": version_path.split("/")[1], "entries": entries_path}
    output.add(entries | {SITE_FILE: json.dumps(site | {"folders": output.folders}).encode()})
    try:
        kept = output.save()
    except OSError as error:
        raise InkhornError(f"Cannot write the site into {output.root}: {error}") from error
    for name in kept:
        on_status(f"Keeping your own {name}")
    return output.root


def _write_runtime(output: SiteWriter, npm: NpmPackages, python: BrowserPython) -> dict[str, Any]:
    """Other projects' files, a folder for each, so that an update fetches only what changed."""
    vendor: dict[str, str] = {}
    sizes: dict[str, int] = {}

    def ship(files: Files) -> list[str]:
        # Some hosts serve .mjs with a type that browsers refuse.
        names = {name: name.replace(".mjs", ".js") for name in files}
        folder = output.add_hashed({names[name]: content for name, content in files.items()})
        for name, content in files.items():
            vendor[name] = folder + names[name]
            sizes[vendor[name]] = len(content)
        return [vendor[name] for name in files]

    pyodide = {name: npm.read("pyodide", name) for name in ("pyodide.mjs", "pyodide.asm.mjs")}
    pyodide["pyodide.asm.wasm"] = npm.interpreter()
    # Pyodide's own list names wheels that are not here.
    lock = json.loads(npm.read("pyodide", "pyodide-lock.json")) | {"packages": {}}
    # Pyodide insists on a zip of the standard library. Python finds the real one in the folder beside it.
    start = ship(pyodide | {STDLIB: pack_zip({}), "pyodide-lock.json": json.dumps(lock).encode()})
    start += ship({f"{ORT}.wasm": npm.read("onnxruntime-web", f"dist/{ORT}.wasm")})
    start += ship({f"{ORT}.mjs": npm.runtime_loader()})
    start += ship(split_tokenizer_library(npm.read("@mlc-ai/web-tokenizers", "lib/index.js")))
    for entry in sorted((WEB / "bundles").glob("*.js")):
        ship({entry.name: npm.bundle(entry, "esm")})
    archives = []
    for name, each in python.archives.items():
        # Not .gz, which some hosts would have the browser inflate.
        start += ship({f"{name}-start.pack": each.start})
        (later,) = ship({f"{name}-later.zip": each.later})
        archives.append({"start": start[-1], "later": later, "libraries": each.libraries})
    wheels = {
        name: ship({wheel.file_name: python.packed[name]})[0]
        for name, wheel in python.wheels.items()
        if name not in python.built_in
    }
    return {
        "vendor": vendor,
        "packages": {
            name: {need: wheels[need] for need in python.closure(name) if need in wheels}
            for name in python.wheels
        },
        "python": archives,
        "startFiles": {path: sizes[path] for path in start},
    }
