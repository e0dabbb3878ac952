"""The Hub's real client, against a mirror on loopback. It reads its address on import, so it runs apart."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from inkhorn.convert import cache, convert, converter, ensure_converted, hub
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
    settings |= {"HF_ENDPOINT": mirror.origin, "HF_HOME": str(folder), "HF_HUB_CACHE": str(folder / "hub")}
    settings["INKHORN_CACHE"] = str(folder / "cache")
    command = [sys.executable, "-m", "inkhorn", "convert", model, "--out", folder / "out"]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)


def test_a_checkpoint_comes_from_the_commit_of_its_config(mirror, tmp_path):
    finished = convert_from(mirror, MODEL, tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert (tmp_path / "out/inkhorn.json").is_file()
    assert mirror.gets(f"/resolve/{COMMIT}/model.safetensors")

    mirror.requests.clear()
    assert convert_from(mirror, MODEL, tmp_path).returncode == 0
    assert mirror.requests == []
    next(tmp_path.glob("hub/*/snapshots/*/tokenizer.json")).unlink()
    assert convert_from(mirror, MODEL, tmp_path).returncode == 0
    assert mirror.requests


def test_a_named_revision_is_fetched_and_the_client_sends_no_telemetry(mirror, tmp_path):
    mirror.mounts[f"/{MODEL}/resolve/v2/"] = mirror.mounts.pop(f"/{MODEL}/resolve/main/")
    finished = convert_from(mirror, f"{MODEL}@v2", tmp_path, HF_HUB_DISABLE_TELEMETRY="0")
    assert f"Converted {MODEL} to" in finished.stdout, finished.stderr
    for _, path, headers in mirror.requests:
        assert MODEL in path
        agent = {name.lower(): value for name, value in headers.items()}["user-agent"]
        assert {part.split("/")[0] for part in agent.split("; ")} == {"unknown", "hf_hub", "python"}


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [(401, "GatedRepo", "then log in"), (404, "RevisionNotFound", "no branch, tag or commit called 'v9'")],
)
def test_a_gate_or_an_absent_revision_is_named(mirror, tmp_path, status, code, message):
    def refuse(path, reply):
        reply.status, reply.headers["X-Error-Code"] = status, code

    mirror.tamper = refuse
    assert message in convert_from(mirror, f"{MODEL}@v9", tmp_path).stderr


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


class AskedTheHubError(Exception):
    pass


@pytest.fixture
def stored_earlier(tmp_path, monkeypatch):
    """Stores a model as the first release did. A later commit is half downloaded, and the Hub is gone."""

    def ask(source):
        raise AskedTheHubError

    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(converter, "download_config", ask)

    def store(family, **differences):
        snapshots = tmp_path / "hub" / "models--someone--tiny" / "snapshots"
        (write_checkpoint(family, snapshots / UNLISTED_COMMIT) / "model.safetensors").unlink()
        checkpoint = write_checkpoint(family, snapshots / COMMIT, **differences)
        convert(str(checkpoint), earlier := cache._folder_for(MODEL, Path(MODEL), 6))
        return checkpoint, earlier

    return store


def test_an_earlier_conversion_is_made_again_from_its_own_checkpoint(stored_earlier):
    checkpoint, earlier = stored_earlier("llama")
    fresh = ensure_converted(MODEL)
    assert fresh != earlier
    assert ensure_converted(MODEL, "fp32") == fresh
    shutil.rmtree(checkpoint)
    assert ensure_converted(MODEL) == fresh


@pytest.mark.parametrize("family", ["t5", "t5-gated"])
def test_without_its_checkpoint_an_earlier_conversion_still_serves(stored_earlier, family):
    checkpoint, earlier = stored_earlier(family)
    shutil.rmtree(checkpoint)
    assert ensure_converted(MODEL) == earlier


def test_an_earlier_flan_t5_that_lost_its_head_is_never_used(stored_earlier):
    tied = {"tie_word_embeddings": True}
    checkpoint, _ = stored_earlier("t5-gated", change=tied, edit=lambda all: all.pop("lm_head.weight"))
    shutil.rmtree(checkpoint)
    with pytest.raises(AskedTheHubError):
        ensure_converted(MODEL)
