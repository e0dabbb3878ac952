"""Other tools' exports in Chromium, and the bridge to ONNX Runtime that runs all models there."""

import inspect
import json
import shutil
from pathlib import Path

import pytest

from inkhorn.site import build_site
from tests.exports.folders import EXPORTS, NEW_TOKENS, expected, exported, generate_all
from tests.support.browsers import EnginePage, new_context
from tests.support.hosts import hosting

ORT_WEB = Path(__file__).parents[2] / "web/node_modules/onnxruntime-web/dist"

GENERATE = f"""
import inkhorn
{inspect.getsource(generate_all)}
fractions = []
async with await inkhorn.load(source, "fp32", lambda at: fractions.append(at.fraction), **options) as model:
    found = await generate_all(model, prompts, {NEW_TOKENS})
assert fractions == sorted(fractions) and fractions[-1] == 1, fractions
found
"""


@pytest.fixture(scope="module")
async def engine(browser, engine_host):
    """On one thread: on a busy machine, several mostly wait for each other in such tiny graphs."""
    async with await new_context(browser) as context:
        engine = await EnginePage.open(context, engine_host.url)
        await engine.python("from inkhorn.runtime import host\nawait host.engine.open_engine(1)\nNone")
        yield engine


async def assert_generates(engine, source, name, options):
    # The prompts lie around the size of a window. For other layouts, fewer do.
    every = 1 if name in ("genai-window", "genai-pipeline", "genai-sliding") else 3
    wanted = {key: values[::every] for key, values in expected(EXPORTS[name].checkpoint).items()}
    assert await engine.python(GENERATE, source=source, options=options, prompts=wanted["prompts"]) == wanted


@pytest.mark.parametrize("name", EXPORTS)
async def test_an_export_at_a_url_gives_transformers_tokens(engine, publish, name):
    await assert_generates(engine, publish(exported() / name), name, EXPORTS[name].over_http)


async def test_exports_are_stored_for_offline_use_and_never_go_stale(engine, engine_host, publish, tmp_path):
    folder = shutil.copytree(exported() / "fastt5", tmp_path / "fastt5")
    url = publish(folder)
    path = url.removeprefix(engine_host.origin)

    async def score():
        code = """
import inkhorn
async with await inkhorn.load(url, "fp32", layout="fastt5", name="t5") as model:
    scores = await model.score([5, 1], [6, 7])
scores
"""
        return await engine.python(code, url=url)

    def fail(asked, reply):
        if asked.startswith(path):
            reply.status = 503

    first = await score()
    assert await score() == first
    assert len(engine_host.gets(f"{path}t5-encoder.onnx")) == 1
    (folder / "t5-encoder.onnx").write_bytes((folder / "t5-encoder-quantized.onnx").read_bytes())
    second = await score()
    assert second != first
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine_host, "tamper", fail)
        assert await score() == second


async def test_a_site_ships_exports_like_its_own_models(context, tmp_path):
    names = ["optimum-merged", "genai-pipeline"]
    with hosting(build_site(tmp_path / "site", [str(exported() / name) for name in names], ["fp32"])) as host:
        engine = await EnginePage.open(context, host.url)
        for name in names:
            await assert_generates(engine, name, name, {})


async def test_a_setting_that_the_browser_cannot_honour_is_reported(engine, publish):
    code = """
import inkhorn, warnings
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    stages = {"encoder": {"threads": 63}, "decoder": {"execution_mode": "parallel"}}
    await (await inkhorn.load(url, layout="vespa", stages=stages)).close()
[str(warning.message) for warning in caught]
"""
    threads, mode = await engine.python(code, url=publish(exported() / "vespa"))
    assert "threads=63 cannot be honoured" in threads
    assert "execution_mode cannot be honoured" in mode


async def test_a_trace_has_the_operators_of_each_run(engine, publish):
    code = """
import inkhorn
async with await inkhorn.load(url, layout="genai") as model:
    with inkhorn.trace(operators=True) as trace:
        await model.generate([5, 6], min_new_tokens=3, max_new_tokens=3)
trace.events
"""
    names = [event["name"] for event in await engine.python(code, url=publish(exported() / "genai"))]
    assert (names.count("decoder"), names.count("GroupQueryAttention")) == (4, 8)


# Every run of a request, with its inputs as they were before it and all its outputs.
RECORD_RUNS = """
import base64, inkhorn, json
import numpy as np
from inkhorn.runtime import host

runtime, runs = await host.engine.open_engine(None), []

def packed(values):
    return {name: pack(value) for name, value in values.items()}

def pack(value):
    array = value if isinstance(value, np.ndarray) else runtime.download(value)
    return [str(array.dtype), array.shape, base64.b64encode(array.tobytes()).decode()]

def recording(stage, run):
    def record(feeds, read, keep, into):
        inputs = packed(feeds)
        outputs = run(feeds, read, keep, into)
        runs.append({"stage": stage, "inputs": inputs, "outputs": packed(outputs | dict(into))})
        return outputs
    return record

async with await inkhorn.load(url, "fp32", **options) as model:
    for name, session in model.plan.sessions.items():
        session.run = recording(name, session.run)
    await model.generate([5, 6, 7, 1], num_beams=2, min_new_tokens=3, max_new_tokens=3)
    stages = {
        stage.name: {
            "graph": model.manifest.shards_of(stage.graph),
            "data": {name: model.manifest.shards_of(name) for name in stage.data},
            "optimize": stage.settings.optimize,
        }
        for stage in model.plan.variant.stages
    }
json.dumps({"stages": stages, "runs": runs})
"""

REPLAY_RUNS = """async ({ library, url, recorded }) => {
    const ort = await import(library + "ort.wasm.min.mjs");
    const { stages, runs } = JSON.parse(recorded);
    const read = async (shards) =>
        new Blob(await Promise.all(shards.map(async (name) => (await fetch(url + name)).blob()))).bytes();
    const kinds = { float32: Float32Array, int32: Int32Array, int64: BigInt64Array, bool: Uint8Array };
    const bytes = (data) => Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
    const tensor = ([type, dims, data]) => new ort.Tensor(type, new kinds[type](bytes(data).buffer), dims);
    const sessions = {};
    for (const [name, { graph, data, optimize }] of Object.entries(stages)) {
        const externalData = [];
        for (const [path, shards] of Object.entries(data)) {
            externalData.push({ path, data: await read(shards) });
        }
        const options = { externalData, graphOptimizationLevel: optimize ? "all" : "disabled" };
        sessions[name] = await ort.InferenceSession.create(await read(graph), options);
    }
    const compared = [];
    for (const { stage, inputs, outputs } of runs) {
        const feeds = Object.fromEntries(Object.entries(inputs).map(([name, one]) => [name, tensor(one)]));
        const theirs = await sessions[stage].run(feeds, Object.keys(outputs));
        for (const [name, one] of Object.entries(outputs)) {
            const [a, b] = [tensor(one), theirs[name]];
            const equal = `${a.dims}` === `${b.dims}` && a.data.every((value, at) => value === b.data[at]);
            compared.push([`${stage} ${name}`, equal]);
        }
    }
    return compared;
}"""


@pytest.mark.parametrize("name", ["ours", "optimum-merged"])
async def test_the_bridge_gives_the_outputs_of_the_public_api(engine, context, publish, tiny_t5, name):
    url = publish(tiny_t5 if name == "ours" else exported() / name)
    recorded = await engine.python(
        RECORD_RUNS, url=url, options={} if name == "ours" else EXPORTS[name].over_http
    )
    page = await context.new_page()
    await page.goto(engine.url + "licenses/README.txt")
    compared = await page.evaluate(
        REPLAY_RUNS, {"library": publish(ORT_WEB), "url": url, "recorded": recorded}
    )
    assert len(compared) == sum(len(run["outputs"]) for run in json.loads(recorded)["runs"]) > 15
    assert [output for output, equal in compared if not equal] == []


COUNT_WHAT_LIVES = """
import contextlib, gc, inkhorn
from inkhorn.runtime.browser.bridge import import_bridge

ort = await import_bridge("ort")

def census():
    counts = ort.census()
    return [counts.tensors, counts.sessions, counts.heapBytes]

def fail(token_ids, scores):
    raise KeyError

async def requests(model):
    prompt, short = [5, 6, 7, 1], {"max_new_tokens": 4}
    await model.generate(prompt, **short)
    await model.generate_batch([prompt, prompt[2:]], num_beams=2, **short)
    await model.generate(prompt, on_token=lambda chunk: False)
    await model.score(prompt, [8, 9])
    with contextlib.suppress(KeyError):
        await model.generate(prompt, processors=[fail])

gc.collect()
counts = [census()]
async with await inkhorn.load(url, "fp32", **options) as model:
    for _ in range(3):
        for _ in range(8):
            await requests(model)
        gc.collect()
        counts.append(census())
[*counts, census()]
"""


@pytest.mark.parametrize("name", ["ours", "optimum-merged", "genai-sliding"])
async def test_no_tensor_outlives_its_request_and_no_session_its_model(engine, publish, tiny_t5, name):
    url = publish(tiny_t5 if name == "ours" else exported() / name)
    options = {} if name == "ours" else EXPORTS[name].over_http
    before, *during, after = await engine.python(COUNT_WHAT_LIVES, url=url, options=options)
    assert during == [[before[0], *during[0][1:]]] * 3
    assert during[0][1] > before[1]
    assert after[:2] == before[:2]
