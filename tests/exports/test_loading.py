"""Finding, fetching, packing and checking an export."""

import json
import os

import onnx
import pytest

import inkhorn
from inkhorn.cli.main import main
from inkhorn.convert import convert, shards
from inkhorn.site.models import gather_models
from tests.exports.folders import EXPORTS, NEW_TOKENS, expected, exported
from tests.support.hosts import hosting


async def assert_generates(model, name):
    wanted = expected(EXPORTS[name].checkpoint)
    async with model:
        results = await model.generate_batch(wanted["prompts"], max_new_tokens=NEW_TOKENS)
    assert [[result.token_ids] for result in results] == wanted["greedy"]


def edit_json(path, change):
    fields = json.loads(path.read_text())
    change(fields)
    path.write_text(json.dumps(fields))


@pytest.mark.parametrize("name", ["fastt5", "optimum-merged", "optimum-decoder", "vespa", "genai-embedding"])
async def test_an_export_loads_from_a_url_with_progress_and_then_without_the_host(name):
    options, fractions = EXPORTS[name].over_http, []
    with hosting(exported() / name) as host:
        model = await inkhorn.load(host.url, "fp32", lambda at: fractions.append(at.fraction), **options)
    await assert_generates(model, name)
    assert fractions == sorted(fractions)
    assert (fractions[0] < 1, fractions[-1], fractions.count(1)) == (True, 1, 1)
    await assert_generates(await inkhorn.load(host.url, "fp32", **options), name)


async def test_a_url_without_a_layout_asks_for_one():
    with hosting(exported() / "fastt5") as host:
        with pytest.raises(inkhorn.ModelError, match=r"layout=.*fastt5"):
            await inkhorn.load(host.url)
        with pytest.raises(inkhorn.ModelError, match="name='t5-small'"):
            await inkhorn.load(host.url, layout="fastt5")


async def test_a_graph_that_changes_on_its_host_is_fetched_again(copy_of):
    folder = copy_of("fastt5")
    with hosting(folder) as host:
        options, scores = EXPORTS["fastt5"].over_http, []
        for _ in range(2):
            async with await inkhorn.load(host.url, "fp32", **options) as model:
                scores.append(await model.score([5, 1], [6, 7]))
            (folder / "t5-encoder.onnx").write_bytes((folder / "t5-encoder-quantized.onnx").read_bytes())
    assert scores[0] != scores[1]


@pytest.mark.parametrize("name", EXPORTS)
async def test_a_packed_export_has_hashed_shards_and_the_same_tokens(name, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "MAX_SHARD_BYTES", 30_000)
    export = EXPORTS[name]
    options = export.over_http if export.on_disk else {}
    manifest = convert(str(exported() / name), tmp_path / "packed", "fp32", **options)
    assert all(file.sha256[:16] in file.name for file in manifest.files)
    assert max(map(len, manifest.parts.values())) > 1
    await assert_generates(await inkhorn.load(tmp_path / "packed", threads=1), name)


def test_a_site_takes_an_export_in_the_precisions_that_it_has():
    (both,) = gather_models([str(exported() / "optimum-merged")], ["int8", "fp32"])
    (only,) = gather_models([str(exported() / "genai")], [None])
    assert (list(both.manifest.variants), list(only.manifest.variants)) == (["int8", "fp32"], ["fp32"])
    assert "chat" in only.tasks
    with pytest.raises(inkhorn.ModelError, match="no int8 graphs, only fp32"):
        gather_models([str(exported() / "genai")], ["int8"])


def test_inspect_prints_the_plan_in_order_with_its_types(capsys):
    assert not main(["inspect", str(exported() / "genai-pipeline")])
    printed = capsys.readouterr().out
    assert printed.index("embedding (every step)") < printed.index("prompt (first step): prompt.onnx")
    assert "in   inputs_embeds <- embeddings  float32[1, 4, 64]" in printed
    assert "Tokens in a run, first step: exactly 4" in printed


def test_the_command_line_names_files_and_ports(capsys):
    told = EXPORTS["vespa-renamed"].over_http
    flags = [
        f"--model-{kind}={role}={name}"
        for kind in ("file", "port")
        for role, name in told[f"{kind}s"].items()
    ]
    assert not main(["inspect", str(exported() / "vespa-renamed"), "--layout", "Vespa", *flags])
    assert "out  scores -> logits" in capsys.readouterr().out


async def test_a_renamed_input_lists_the_names_expected_and_found(copy_of):
    folder = copy_of("optimum-split")
    graph = onnx.load(folder / "encoder_model.onnx")
    graph.graph.input[0].name = "words"
    for node in graph.graph.node:
        node.input[:] = ["words" if name == "input_ids" else name for name in node.input]
    onnx.save(graph, folder / "encoder_model.onnx")
    with pytest.raises(inkhorn.ModelError, match=r"lacks the input input_ids.*Found: words \(int64"):
        await inkhorn.load(folder)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "t5-decoder.onnx").unlink(), "no fp32 graphs, only int8"),
        (
            lambda folder: [one.unlink() for one in folder.glob("t5-encoder*")],
            r"lacks t5-encoder.onnx. Found",
        ),
        (lambda folder: (folder / "t5-decoder.onnx").write_bytes(b""), "cannot open t5-decoder.onnx"),
        (lambda folder: (folder / "config.json").write_text("<html>"), "config.json .* not valid JSON"),
        (lambda folder: [one.unlink() for one in folder.glob("*init*")], "layout"),
    ],
)
async def test_a_damaged_export_says_what_is_wrong(copy_of, damage, message):
    damage(folder := copy_of("fastt5"))
    with pytest.raises(inkhorn.ModelError, match=message):
        await inkhorn.load(folder, "fp32")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "onnx"}, "one of genai, fastt5"),
        ({"layuot": "genai"}, "Did you mean 'layout'"),
        ({"files": {"decodr": "a.onnx"}}, "no 'decodr' among its files. It has: encoder"),
        ({"stages": {"decodr": {"threads": 1}}}, "no stage 'decodr'. It has: encoder, init_decoder, decoder"),
        ({"stages": {"decoder": {"thread": 1}}}, "Did you mean 'threads'"),
        ({"threads": 0}, "threads must be a count"),
    ],
)
async def test_a_wrong_option_says_what_is_right(load, options, message):
    with pytest.raises(inkhorn.OptionError, match=message):
        await load("fastt5", **options)


async def test_session_settings_reach_each_stage(load, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 5)
    own = {"decoder": {"threads": 1, "inter_op_threads": 2, "execution_mode": "parallel"}}
    model = await load("fastt5", threads=-2, stages=own)
    found = {name: session._session.get_session_options() for name, session in model.plan.sessions.items()}
    assert {
        name: (one.intra_op_num_threads, one.inter_op_num_threads, one.execution_mode.name)
        for name, one in found.items()
    } == {
        "encoder": (3, 1, "ORT_SEQUENTIAL"),
        "init_decoder": (3, 1, "ORT_SEQUENTIAL"),
        "decoder": (1, 2, "ORT_PARALLEL"),
    }
    await assert_generates(model, "fastt5")


@pytest.mark.parametrize("place", ["config", "graph", "option", "manifest"])
@pytest.mark.parametrize("name", ["../beside.onnx", "{parent}/beside.onnx", "..\\beside.onnx"])
async def test_no_name_leads_outside_the_folder(copy_of, place, name):
    folder, options = copy_of("genai"), {}
    name = name.format(parent=folder.parent)
    (folder.parent / "beside.onnx").write_bytes((folder / "model.onnx").read_bytes())
    if place == "config":
        edit_json(folder / "genai_config.json", lambda it: it["model"]["decoder"].update(filename=name))
    elif place == "graph":
        graph = onnx.load(folder / "model.onnx", load_external_data=False)
        next(one for one in graph.graph.initializer if one.external_data).external_data[0].value = name
        (folder / "model.onnx").write_bytes(graph.SerializeToString())
    elif place == "option":
        options = {"files": {"tokenizer": name}}
    else:
        convert(str(folder), folder := folder.parent / "packed")
        edit_json(folder / "inkhorn.json", lambda it: it["variants"]["fp32"]["stages"][0].update(graph=name))
    with pytest.raises(inkhorn.ModelError, match="outside the model's folder"):
        await inkhorn.load(folder, **options)


PLAN_FAULTS = {
    "Nothing provides unknown for the input inputs_embeds": (1, "inputs", {"inputs_embeds": "unknown"}),
    "The value logits has two producers": (0, "outputs", {"inputs_embeds": "logits"}),
    "No stage gives the output logits.*model.onnx takes": (1, "outputs", {"logits": "scores"}),
    r"input inputs_embeds of model.onnx is float32.*where integers": (
        1,
        "inputs",
        {"inputs_embeds": "token_ids"},
    ),
    r"input input_ids of embedding.onnx is int32.*integers of rank 1": (
        0,
        "inputs",
        {"input_ids": "total_length"},
    ),
    r"is int64.*but gets the output inputs_embeds": (1, "inputs", {"attention_mask": "embeddings"}),
    r"form a cycle.*decoder -> decoder.*model.onnx takes": (1, "inputs", {"inputs_embeds": "logits"}),
    r"lacks the output scores.*Found: logits": (1, "outputs", {"scores": "other"}),
}


@pytest.fixture
def packed(tmp_path):
    convert(str(exported() / "genai-embedding"), tmp_path / "packed")
    return tmp_path / "packed"


@pytest.mark.parametrize("message", PLAN_FAULTS)
async def test_a_faulty_plan_is_refused_at_load(packed, message):
    stage, side, change = PLAN_FAULTS[message]
    edit_json(
        packed / "inkhorn.json", lambda it: it["variants"]["fp32"]["stages"][stage][side].update(change)
    )
    with pytest.raises(inkhorn.ModelError, match=message):
        await inkhorn.load(packed)


async def test_stages_run_in_the_order_of_their_needs(packed):
    edit_json(packed / "inkhorn.json", lambda it: it["variants"]["fp32"]["stages"].reverse())
    await assert_generates(await inkhorn.load(packed), "genai-embedding")
