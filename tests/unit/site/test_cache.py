"""Nothing damaged comes out of the build's cache."""

import shutil

import pytest

from inkhorn import ModelError
from inkhorn.runtime.native.cache import SCRATCH_PREFIX, scratch_folder
from inkhorn.site.cache import cached
from inkhorn.site.files import read_files, write_files
from inkhorn.site.models import gather_models
from tests.support.tiny_checkpoints import write_checkpoint

FILES = {"a.whl": b"whole", "node_modules/b/b.js": b"let b;"}
DAMAGE = {
    "cut": lambda folder: (folder / "a.whl").write_bytes(b"who"),
    "changed": lambda folder: (folder / "node_modules/b/b.js").write_bytes(b"let c;"),
    "lost": lambda folder: (folder / "a.whl").unlink(),
    "added": lambda folder: (folder / "b.whl").touch(),
    "all gone": shutil.rmtree,
}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_step_is_made_once_and_again_when_its_files_are_damaged(damage):
    made = []

    def get():
        return cached("step", {}, lambda folder: made.append(write_files(folder, FILES)))

    assert get() == get() and len(made) == 1
    DAMAGE[damage](get())
    assert read_files(get(), "**/*") == FILES and len(made) == 2


def test_a_killed_processs_scratch_folder_is_swept_and_one_in_use_is_not(tmp_path):
    write_files(tmp_path, {f"{SCRATCH_PREFIX}dead/part": b"", f"{SCRATCH_PREFIX}dead.lock": b""})
    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path) as second:
        assert {path for path in tmp_path.iterdir() if path.is_dir()} == {first, second}
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_conversion_is_made_again_but_the_users_own_model_is_refused(tmp_path):
    checkpoint = str(write_checkpoint("t5", tmp_path / "checkpoint"))
    (model,) = gather_models([checkpoint], ["fp32"])
    shard = max(model.sources.values(), key=lambda path: path.stat().st_size)
    whole = shard.read_bytes()
    shard.write_bytes(whole[::-1])
    own = shutil.copytree(shard.parent, tmp_path / "own")
    gather_models([checkpoint], ["fp32"])
    assert shard.read_bytes() == whole
    with pytest.raises(ModelError, match="is damaged"):
        gather_models([str(own)], ["fp32"])
    assert (own / shard.name).exists()
