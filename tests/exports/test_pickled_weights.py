"""Checkpoints that have only pytorch_model.bin. torch, in the exporters' environment, writes the files."""

import random
import shutil
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file

from inkhorn import ModelError
from inkhorn.convert import convert
from inkhorn.convert.pickled import PickledTensors
from tests.exports.environment import exporter_python
from tests.support.tiny_checkpoints import write_checkpoint

FORMATS = ("zip", "legacy")
SAVE = """
import os, sys, torch, safetensors.torch

class Trap:
    def __reduce__(self):
        return os.mkdir, (os.path.abspath("ran"),)

weights = safetensors.torch.load_file(sys.argv[1])
grid = torch.arange(24.0).reshape(4, 6)
views = torch.nn.Linear(2, 2).state_dict()  # an OrderedDict with the versions of its modules
views.update(whole=grid, turned=grid.T, part=grid[1:3, 2::2], one=grid[2, 3], none=grid[:0])
views.update(half=grid.half(), brain=grid.bfloat16(), double=grid.double(), counts=grid.long())
views.update(parameter=torch.nn.Parameter(grid))
contents = {
    "model": weights | {"lm_head.weight": weights["model.shared.weight"]},
    "views": views,
    "trap": {"whole": grid, "trap": Trap()},
    "module": torch.nn.Linear(2, 2),
    "training": {"epoch": 3, "model": views},
    "list": [grid],
}
for name, content in contents.items():
    torch.save(content, f"{name}.zip")
    torch.save(content, f"{name}.legacy", _use_new_zipfile_serialization=False)
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pickled")
    weights = write_checkpoint("marian", folder / "checkpoint") / "model.safetensors"
    subprocess.run([exporter_python(), "-c", SAVE, weights], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("form", FORMATS)
def test_every_tensor_of_a_model_is_read_as_it_was_saved(saved, form):
    file = PickledTensors(saved / f"model.{form}")
    for name, tensor in load_file(saved / "checkpoint" / "model.safetensors").items():
        np.testing.assert_array_equal(file.read(name), tensor, strict=True)


def test_pickled_weights_convert_to_the_same_files_as_safetensors(saved, tmp_path):
    checkpoint = shutil.copytree(saved / "checkpoint", tmp_path / "checkpoint")
    expected = convert(str(checkpoint), tmp_path / "safe").files
    (checkpoint / "model.safetensors").unlink()
    shutil.copy(saved / "model.legacy", checkpoint / "pytorch_model.bin")
    assert convert(str(checkpoint), tmp_path / "pickled").files == expected


@pytest.mark.parametrize("form", FORMATS)
def test_views_of_one_storage_and_all_kinds_of_float_are_read(saved, form):
    file, grid = PickledTensors(saved / f"views.{form}"), np.arange(24.0).reshape(4, 6)
    expected = {"turned": grid.T, "part": grid[1:3, 2::2], "one": grid[2, 3], "none": grid[:0]}
    expected |= dict.fromkeys(("whole", "half", "brain", "double", "parameter"), grid)
    for name, tensor in expected.items():
        np.testing.assert_array_equal(file.read(name).astype(float), tensor, strict=True)
    with pytest.raises(ModelError, match="'counts' is of type int64"):
        file.read("counts")


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["trap", "module", "training", "list"])
def test_anything_but_tensors_by_name_is_refused_and_never_runs(saved, name, form):
    with pytest.raises(ModelError, match="holds more than weights"):
        PickledTensors(saved / f"{name}.{form}")
    assert not (saved / "ran").exists()


@pytest.mark.parametrize("form", FORMATS)
def test_a_file_that_was_cut_short_or_is_a_pointer_is_called_damaged(saved, tmp_path, form):
    data, path = (saved / f"views.{form}").read_bytes(), tmp_path / "pytorch_model.bin"
    for content in (
        b"version https://git-lfs.github.com/spec/v1",
        *(data[:n] for n in range(0, len(data), 37)),
    ):
        path.write_bytes(content)
        with pytest.raises(ModelError, match="is damaged"):
            PickledTensors(path)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pickletools, of escapes in a damaged text
@pytest.mark.parametrize("form", FORMATS)
def test_a_changed_byte_gives_no_other_error_than_ours(saved, tmp_path, form):
    data, path, chance = (saved / f"views.{form}").read_bytes(), tmp_path / "changed", random.Random(0)
    refused = 0
    for _ in range(200):
        at = chance.randrange(len(data))
        path.write_bytes(data[:at] + chance.randbytes(1) + data[at + 1 :])
        try:
            file = PickledTensors(path)
            assert all(
                file.read(name).shape == shape for name, shape in file.shapes.items() if name != "counts"
            )
        except ModelError:
            refused += 1
    assert refused > 50
