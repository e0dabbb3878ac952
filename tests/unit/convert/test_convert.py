import hashlib
import json
import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import inkhorn
from inkhorn.convert import convert, ensure_converted, shards
from inkhorn.convert.graph import Graph
from tests.support.tiny_checkpoints import write_checkpoint


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint("llama", tmp_path / "checkpoint")


def names_in(folder):
    return {path.name for path in folder.iterdir()}


async def scores(source, precision=None):
    async with await inkhorn.load(source, precision, threads=1) as model:
        return await model.score("Once upon", " a time there was")


def test_files_are_named_by_content_and_a_second_run_gives_the_same(checkpoint, tmp_path):
    manifest = convert(str(checkpoint), tmp_path / "one")
    assert names_in(tmp_path / "one") == {"inkhorn.json", *(file.name for file in manifest.files)}
    assert json.loads((tmp_path / "one" / "inkhorn.json").read_text())["format"] == 1
    for file in manifest.files:
        data = (tmp_path / "one" / file.name).read_bytes()
        assert (len(data), hashlib.sha256(data).hexdigest()) == (file.size, file.sha256)
        assert file.sha256[:16] in file.name
    assert convert(str(checkpoint), tmp_path / "two") == manifest


async def test_a_tensor_larger_than_a_shard_is_split_and_loads_whole(checkpoint, tmp_path, monkeypatch):
    convert(str(checkpoint), tmp_path / "whole")
    monkeypatch.setattr(shards, "MAX_SHARD_BYTES", 500_000)
    manifest = convert(str(checkpoint), tmp_path / "split")
    assert max(file.size for file in manifest.files if file.name.endswith(".bin")) == 500_000
    assert await scores(tmp_path / "split") == await scores(tmp_path / "whole")


async def test_a_second_precision_joins_the_first_and_an_absent_one_is_named(checkpoint, tmp_path):
    convert(str(checkpoint), tmp_path / "out", "fp32")
    with pytest.raises(inkhorn.ModelError, match="no int8 graphs, only fp32"):
        await inkhorn.load(tmp_path / "out", "int8")
    full = await scores(tmp_path / "out")
    convert(str(checkpoint), tmp_path / "out", "int8")
    assert await scores(tmp_path / "out", "fp32") == full
    assert await scores(tmp_path / "out") == await scores(tmp_path / "out", "int8") != full


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("rewrite", "message"),
    [
        (lambda fields: fields | {"origin": "", "name": "mine"}, "another model, mine"),
        (lambda fields: fields | {"origin": ""}, "another model, checkpoint"),
        (lambda fields: fields | {"generation": {"num_beams": 2}}, "other values for generation"),
        (lambda fields: fields | {"format": 2}, "inkhorn.json that Inkhorn cannot read"),
    ],
)
def test_another_model_or_an_edited_manifest_is_not_overwritten(checkpoint, tmp_path, rewrite, message):
    convert(str(checkpoint), out := tmp_path / "out")
    (out / "inkhorn.json").write_text(json.dumps(rewrite(json.loads((out / "inkhorn.json").read_text()))))
    before = contents_of(out)
    with pytest.raises(inkhorn.ModelError, match=f"{message}.*--replace"):
        convert(str(checkpoint), out, "fp32")
    assert contents_of(out) == before


def test_a_model_of_another_name_is_refused_before_the_checkpoint_is_read(checkpoint, tmp_path):
    convert(str(checkpoint), tmp_path / "out")
    (tmp_path / "unread").mkdir()
    with pytest.raises(inkhorn.ModelError, match="holds another model, checkpoint"):
        convert(str(tmp_path / "unread"), tmp_path / "out")


def test_converting_into_the_checkpoint_keeps_its_files(checkpoint):
    before = contents_of(checkpoint)
    convert(str(checkpoint), checkpoint)
    assert before.items() < contents_of(checkpoint).items()


STALL = """
import pathlib, sys
from inkhorn.convert.folders import install
install("", lambda staged: (print(flush=True), sys.stdin.read()), pathlib.Path(sys.argv[1]), replace=False)
"""


def test_a_killed_conversion_is_cleared_away_and_a_live_one_is_not(checkpoint, tmp_path):
    (tmp_path / ".converting-notes").mkdir()
    (tmp_path / ".converting-x1y2z3/model").mkdir(parents=True)  # as the first release left it
    command = [sys.executable, "-c", STALL, tmp_path / "stalled"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stalled:
        stalled.stdout.readline()
        convert(str(checkpoint), tmp_path / "out")
        assert len(list(tmp_path.glob(".inkhorn-partial-*/model"))) == 1
        stalled.kill()
    convert(str(checkpoint), tmp_path / "out")
    assert names_in(tmp_path) == {"checkpoint", "out", ".converting-notes"}


def test_on_request_another_checkpoint_replaces_the_model_and_spares_other_files(checkpoint, tmp_path):
    convert(str(checkpoint), tmp_path / "out", "fp32")
    (tmp_path / "out" / "notes.txt").write_text("mine")
    manifest = convert(str(write_checkpoint("t5", tmp_path / "t5")), tmp_path / "out", replace=True)
    assert list(manifest.variants) == ["int8"]
    assert names_in(tmp_path / "out") == {
        "inkhorn.json",
        "notes.txt",
        *(file.name for file in manifest.files),
    }


def test_an_interrupted_conversion_leaves_no_half_model(checkpoint, tmp_path, monkeypatch):
    convert(str(checkpoint), tmp_path / "old", "fp32")
    before = names_in(tmp_path), names_in(tmp_path / "old")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Graph, "save", interrupt)  # the table is written by then
    for out in ("new", "old"):
        with pytest.raises(KeyboardInterrupt):
            convert(str(checkpoint), tmp_path / out)
    assert (names_in(tmp_path), names_in(tmp_path / "old")) == before


def test_sharded_bf16_weights_give_the_model_that_their_values_give(checkpoint, tmp_path):
    weights = checkpoint / "model.safetensors"
    halves = {name: tensor.astype(ml_dtypes.bfloat16) for name, tensor in load_file(weights).items()}
    save_file({name: tensor.astype(np.float32) for name, tensor in halves.items()}, weights)
    expected = convert(str(checkpoint), tmp_path / "plain").files

    weights.unlink()
    places = {name: f"model-{index % 2}.safetensors" for index, name in enumerate(halves)}
    for shard in set(places.values()):
        save_file({name: halves[name] for name in halves if places[name] == shard}, checkpoint / shard)
    (checkpoint / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    assert convert(str(checkpoint), tmp_path / "sharded").files == expected


def test_the_cache_converts_once_and_again_when_the_checkpoint_changes(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path / "cache"))
    first = ensure_converted(str(checkpoint))
    written = (first / "inkhorn.json").stat().st_mtime_ns
    assert (ensure_converted(str(checkpoint)) / "inkhorn.json").stat().st_mtime_ns == written
    write_checkpoint("llama-scaled", checkpoint)
    assert ensure_converted(str(checkpoint)) != first


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "mamba"}, "model_type='mamba'.*Supported: 't5', 'llama'"),
        ({"architectures": ["LlamaForSequenceClassification"]}, "LlamaForSequenceClassification"),
        ({"rope_scaling": {"rope_type": "yarn", "factor": 2}}, "rope_scaling of type 'yarn'"),
        ({"hidden_act": "mish"}, "hidden_act='mish'"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"hidden_size": None}, "no 'hidden_size'"),
        ({"num_hidden_layers": "two"}, "num_hidden_layers='two'"),
        ({"num_hidden_layers": 10**9}, "num_hidden_layers=1000000000"),
        ({"hidden_size": 8192, "num_hidden_layers": 80}, "about 65 billion parameters"),
        ({"head_dim": 10**6}, "head_dim=1000000"),
        ({"num_key_value_heads": 3}, "a divisor of 4"),
        ({"rope_theta": float("nan")}, "rope_theta=nan"),
        ({"rope_scaling": "linear"}, "rope_scaling='linear'"),
        ({"rope_parameters": {"partial_rotary_factor": 0.5}}, "partial_rotary_factor=0.5"),
        ({"tie_word_embeddings": "false"}, "tie_word_embeddings='false'"),
        ({"max_position_embeddings": -5}, "max_positions is -5"),
        ({"max_position_embeddings": float("inf")}, "does not have the form"),
        ({"architectures": 7}, "architectures=7"),
        ({"num_hidden_layers": 3}, "no tensor 'model.layers.2"),
        ({"intermediate_size": 41}, r"has shape \(40, 32\), but config.json implies \(41, 32\)"),
    ],
)
def test_what_cannot_be_converted_is_named(tmp_path, change, message):
    with pytest.raises(inkhorn.ModelError, match=message):
        convert(str(write_checkpoint("llama", tmp_path / "in", change=change)), tmp_path / "out")
    assert names_in(tmp_path) == {"in"}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("model.safetensors", b"<html>", "model.safetensors is damaged"),
        ("config.json", b"{", "config.json.* is not valid JSON"),
        ("generation_config.json", b"[", "generation_config.json"),
        ("model.safetensors.index.json", b'{"weight_map": {"a": "../x.safetensors"}}', "not a file in"),
    ],
)
def test_a_damaged_checkpoint_is_named(checkpoint, tmp_path, name, data, message):
    if "index" in name:
        (checkpoint / "model.safetensors").rename(tmp_path / "x.safetensors")
    (checkpoint / name).write_bytes(data)
    with pytest.raises(inkhorn.ModelError, match=message):
        convert(str(checkpoint), tmp_path / "out")


@pytest.mark.parametrize(
    "name", ["config.json", "generation_config.json", "tokenizer.json", "model.safetensors"]
)
def test_a_huge_file_is_refused_unread(checkpoint, tmp_path, name):
    os.truncate(checkpoint / name, 10**11)  # sparse, so it takes no room
    with pytest.raises(inkhorn.ModelError, match="100,000 MB, and Inkhorn reads at most"):
        convert(str(checkpoint), tmp_path / "out")
    (checkpoint / name).unlink()


def test_weights_that_are_not_numbers_are_refused(tmp_path):
    broken = write_checkpoint(
        "llama", tmp_path / "in", edit=lambda all: all["model.norm.weight"].fill(np.nan)
    )
    with pytest.raises(inkhorn.ModelError, match=r"'model\.norm\.weight' holds NaN"):
        convert(str(broken), tmp_path / "out")


@pytest.mark.parametrize("source", ["./no-such-folder", "not a/model/id"])
def test_an_unknown_model_is_named(tmp_path, source):
    with pytest.raises(inkhorn.ModelError, match=f"Unknown model '{source}'"):
        convert(source, tmp_path / "out")
