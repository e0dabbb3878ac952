"""Checkpoints that have only pytorch_model.bin. These tests borrow torch from the exporters' environment."""

import subprocess
import sys

import pytest

from inkhorn.convert import convert
from tests.exports.environment import exporter_python
from tests.support.tiny_checkpoints import write_checkpoint

PICKLE = """
import os, pathlib, sys, torch, safetensors.torch

class Trap:
    def __reduce__(self):
        return os.mkdir, ("ran",)

weights = safetensors.torch.load_file("model.safetensors")
torch.save(weights | ({"trap": Trap()} if sys.argv[1] == "True" else {}), "pytorch_model.bin")
os.remove("model.safetensors")
print(pathlib.Path(torch.__file__).parent.parent)
"""
COMMAND = "import sys; sys.path.append(sys.argv.pop(1)); import inkhorn.__main__"


def convert_pickled(checkpoint, out, *, trapped=False):
    pickling = [exporter_python(), "-c", PICKLE, str(trapped)]
    packages = subprocess.check_output(pickling, cwd=checkpoint, text=True).strip()
    command = [sys.executable, "-c", COMMAND, packages, "convert", checkpoint, "--out", out]
    return subprocess.run(command, cwd=checkpoint, capture_output=True, text=True)


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint("marian", tmp_path / "checkpoint")


def test_pickled_weights_convert_to_the_same_files_as_safetensors(checkpoint, tmp_path):
    manifest = convert(str(checkpoint), tmp_path / "safe")
    finished = convert_pickled(checkpoint, tmp_path / "pickled")
    assert finished.returncode == 0, finished.stderr
    names = {path.name for path in (tmp_path / "pickled").iterdir()}
    assert names == {"inkhorn.json", *(file.name for file in manifest.files)}


def test_code_in_a_pickle_is_refused_and_never_runs(checkpoint, tmp_path):
    finished = convert_pickled(checkpoint, tmp_path / "out", trapped=True)
    assert "holds more than weights" in finished.stderr
    assert not (checkpoint / "ran").exists()
    assert not (tmp_path / "out").exists()
