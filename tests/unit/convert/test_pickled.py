"""Pickles that are small, and would take much memory or time. tests/exports has those that torch writes."""

import zipfile

import pytest

from inkhorn import ModelError
from inkhorn.convert.pickled import PickledTensors

STORAGE = b"(\x8c\x07storagectorch\nFloatStorage\n\x8c\x010\x8c\x03cpuK\x01tQ"  # of one number


def saved(folder, size, more_arguments=b""):
    """One tensor of `size` by `size`, whose strides are 0."""
    shape = (b"J" + size.to_bytes(4, "little")) * 2 + b"\x86"
    arguments = b"(" + STORAGE + b"K\x00" + shape + b"K\x00K\x00\x86\x89}" + more_arguments + b"t"
    with zipfile.ZipFile(folder / "model.bin", "w") as archive:
        tensor = b"ctorch._utils\n_rebuild_tensor_v2\n" + arguments + b"R"
        archive.writestr("model/data.pkl", b"\x80\x02}\x8c\x01w" + tensor + b"s.")
        archive.writestr("model/data/0", bytes(4))
    return folder / "model.bin"


def test_a_tensor_may_repeat_its_numbers_but_not_without_limit(tmp_path):
    assert PickledTensors(saved(tmp_path, 2)).read("w").tolist() == [[0, 0], [0, 0]]
    with pytest.raises(ModelError, match="far larger than the file"):
        PickledTensors(saved(tmp_path, 100_000))


def test_a_long_list_of_arguments_is_refused_since_each_call_would_go_through_it(tmp_path):
    with pytest.raises(ModelError, match="in an unknown way"):
        PickledTensors(saved(tmp_path, 1, b"N" * 1000))
