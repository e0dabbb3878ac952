"""All that is made before measuring. It is kept in build/bench/, and made again only if it is deleted."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

from bench.random_marian import write_random_marian
from inkhorn.convert import convert
from inkhorn.site import build_site
from tests.exports.environment import exporter_python, python_with
from tests.support.tokenizer_folders import tokenizer_files

HERE = Path(__file__).parent
WEB = HERE / "web"
BUILD = HERE.parent / "build" / "bench"

TRANSLATE = "google-t5/t5-small"
PROMPT = "google/flan-t5-small"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
MARIAN = str(BUILD / "checkpoints" / "random-marian")


def prepare_site():
    """Built anew, so that it is today's code that is measured."""
    return build_site(BUILD / "site", [TRANSLATE, PROMPT, CHAT])


def prepare_peers():
    folder, lock = BUILD / "npm", WEB / "package-lock.json"
    if folder.exists() and (folder / lock.name).read_bytes() != lock.read_bytes():
        shutil.rmtree(folder)

    def install(partial):
        for name in ("package.json", lock.name):
            shutil.copy(WEB / name, partial)
        _run(shutil.which("npm") or "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=partial)

    return _made(folder, install)


def prepare_optimum(model):
    folder = BUILD / "models" / Path(model).name
    return _made(folder, lambda partial: _export("optimum_export.py", model, partial))


def prepare_marian():
    """Gives our folder, which is converted anew."""
    _made(Path(MARIAN), write_random_marian)
    # The peer reads only a tokenizer.json. T5's has the same pieces, and to random weights all ids are alike.
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (prepare_optimum(MARIAN) / name).write_bytes(tokenizer_files("t5")[name])
    convert(MARIAN, BUILD / "marian", replace=True)
    return BUILD / "marian"


def prepare_gguf(model):
    folder = BUILD / "gguf" / Path(model).name
    return (
        _made(folder, lambda partial: _export("gguf_export.py", model, partial / "q8_0.gguf")) / "q8_0.gguf"
    )


def prepare_ctranslate2(model):
    """Its Python, and the model in int8."""
    python = python_with(BUILD / "ctranslate2" / "environment", HERE / "native" / "requirements.txt")

    def convert(partial):
        where = [exporter_python(), "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
        borrowed = {"PYTHONPATH": subprocess.check_output(where, text=True).strip()}
        settings = ["--model", model, "--output_dir", partial, "--quantization", "int8", "--force"]
        _run(python, "-m", "ctranslate2.converters.transformers", *settings, env=os.environ | borrowed)
        shutil.copy(hf_hub_download(model, "spiece.model"), partial)

    return python, _made(BUILD / "ctranslate2" / Path(model).name, convert)


def prepare_all():
    """What the tables of the manual need."""
    prepare_peers()
    prepare_ctranslate2(TRANSLATE)
    prepare_marian()
    for model in (TRANSLATE, CHAT, PROMPT):
        prepare_optimum(model)
    prepare_site()


def url_of(path):
    return f"/{path.relative_to(BUILD).as_posix()}"


def _export(script, model, out):
    _run(exporter_python(), HERE / "exports" / script, model, out)


def _made(folder, make):
    """The folder appears whole or not at all."""
    if not folder.exists():
        print(f"  making {folder}", file=sys.stderr)
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        make(partial)
        partial.rename(folder)
    return folder


def _run(*command, **options):
    subprocess.run(command, check=True, stdout=sys.stderr, **options)
