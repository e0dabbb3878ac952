"""The Hub's real client, against a mirror on loopback. It reads its address on import, so it runs apart."""

import hashlib
import json
import os
import subprocess
import sys
from itertools import count

import pytest

from tests.support.hosts import hosting
from tests.support.tiny_checkpoints import write_checkpoint

MODEL, COMMIT, UNLISTED_COMMIT = "someone/tiny", "a" * 40, "b" * 40


@pytest.fixture
def mirror(tmp_path):
    """Its API names a commit that it cannot list."""
    checkpoint = write_checkpoint("llama", tmp_path / "checkpoint")
    tags = {file.name: hashlib.sha1(file.read_bytes()).hexdigest() for file in checkpoint.iterdir()}
    listing = [
        {"type": "file", "path": name, "oid": tag, "size": (checkpoint / name).stat().st_size}
        for name, tag in tags.items()
    ]
    answers = {
        f"/api/models/{MODEL}/revision/main": {"id": MODEL, "sha": UNLISTED_COMMIT},
        f"/api/models/{MODEL}/tree/{COMMIT}": listing,
    }

    def tamper(path, reply):
        if path in answers:
            reply.status, reply.body = 200, json.dumps(answers[path]).encode()
        elif reply.status == 200:
            reply.headers |= {"X-Repo-Commit": COMMIT, "ETag": f'"{tags[path.rpartition("/")[2]]}"'}

    with hosting(checkpoint, f"/{MODEL}/resolve/main/") as host:
        host.mounts[f"/{MODEL}/resolve/{COMMIT}/"] = checkpoint
        host.tamper = tamper
        yield host


def convert_from(mirror, model, folder, **settings):
    settings |= {"HF_ENDPOINT": mirror.origin, "HF_HUB_CACHE": str(folder / "hub")}
    command = [sys.executable, "-m", "inkhorn", "convert", model, "--out", folder / "out"]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)


def test_a_checkpoint_comes_from_the_commit_of_its_config(mirror, tmp_path):
    finished = convert_from(mirror, MODEL, tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert (tmp_path / "out/inkhorn.json").is_file()
    assert mirror.gets(f"/resolve/{COMMIT}/model.safetensors")


def test_a_model_that_the_hub_lacks_is_named(mirror, tmp_path):
    finished = convert_from(mirror, "someone/else", tmp_path)
    assert finished.returncode != 0
    assert "Unknown model 'someone/else'" in finished.stderr


@pytest.mark.parametrize(("failures", "reason"), [(1, "Try again"), (2, "Try again"), (99, "507")])
def test_a_listing_that_fails_is_not_blamed_on_the_model(mirror, tmp_path, failures, reason):
    serve, listings = mirror.tamper, count()

    def tamper(path, reply):
        serve(path, reply)
        if "/tree/" in path and next(listings) < failures:
            reply.status, reply.body = 507, b""  # after a more usual status, the client waits and tries again

    mirror.tamper = tamper
    finished = convert_from(mirror, MODEL, tmp_path)
    assert finished.returncode != 0
    assert f"Could not download '{MODEL}'" in finished.stderr and reason in finished.stderr


def test_the_offline_switch_is_named_and_spares_what_is_cached(mirror, tmp_path):
    assert "HF_HUB_OFFLINE" in convert_from(mirror, MODEL, tmp_path, HF_HUB_OFFLINE="1").stderr
    assert convert_from(mirror, MODEL, tmp_path).returncode == 0
    assert convert_from(mirror, MODEL, tmp_path, HF_HUB_OFFLINE="1").returncode == 0
