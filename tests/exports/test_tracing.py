"""What a trace holds."""

import asyncio
import json
from collections import Counter

import pytest

import inkhorn
from inkhorn.cli.main import main
from inkhorn.tracing import span
from tests.exports.folders import exported

PROMPT, TOKENS = [5, 6, 7, 1], {"min_new_tokens": 6, "max_new_tokens": 6, "shortcuts": False}


def names(events, *categories):
    return Counter(event["name"] for event in events if not categories or event["cat"] in categories)


def assert_nested(events):
    """Perfetto drops a span that only partly overlaps another of its lane."""
    ends = {}
    for event in sorted(events, key=lambda event: (event["ts"], -event["dur"])):
        stack = ends.setdefault(event["tid"], [])
        while stack and stack[-1] <= event["ts"]:
            stack.pop()
        assert event["dur"] >= 0
        assert not stack or event["ts"] + event["dur"] <= stack[-1]
        stack.append(event["ts"] + event["dur"])


async def test_a_trace_has_the_load_and_each_run_and_saves_as_chrome_json(load, tmp_path):
    with inkhorn.trace() as trace:
        model = await load("fastt5")
        await model.generate("The quick fox.", **TOKENS)
    assert names(trace.events, "stage") == {"encoder": 1, "init_decoder": 1, "decoder": 5}
    wanted = {
        "download",
        "create session decoder",
        "check plan",
        "tokenize",
        "choose",
        "decode",
        "detokenize",
    }
    assert wanted <= set(names(trace.events))
    trace.save(tmp_path / "trace.json")
    saved = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert saved == trace.events
    assert all(event["ph"] == "X" and {"pid", "tid", "ts", "dur"} <= event.keys() for event in saved)
    assert_nested(saved)


@pytest.mark.parametrize("options", [{}, {"num_beams": 3}, {"do_sample": True}])
async def test_the_leaves_add_up_to_the_request(load, options):
    model = await load("optimum-merged")
    with inkhorn.trace() as trace:
        await model.generate_batch([PROMPT, PROMPT[2:]], **TOKENS, **options)
    (request,) = (event for event in trace.events if event["cat"] == "request")
    leaves = trace.leaves()
    assert request not in leaves
    assert 0.95 * request["dur"] <= sum(event["dur"] for event in leaves) <= request["dur"]


async def test_overlapping_calls_have_a_lane_each_and_a_stream_leaves_out_its_readers_time(load):
    async def read():
        async for _ in model.stream(PROMPT, **TOKENS):
            with span("reader", "mine"):
                pass

    model = await load("vespa")
    with inkhorn.trace() as trace:
        await asyncio.gather(read(), model.generate(PROMPT, **TOKENS))
    assert_nested(trace.events)
    assert sorted(Counter(event["tid"] for event in trace.events if event["cat"] == "stage").values()) == [
        7,
        7,
    ]
    chunks = [event for event in trace.events if event["name"] == "next chunk"]
    for reader in (event for event in trace.events if event["name"] == "reader"):
        assert not any(chunk["ts"] < reader["ts"] < chunk["ts"] + chunk["dur"] for chunk in chunks)


async def test_operators_lie_inside_their_stage_and_only_when_asked_for(load):
    model = await load("genai-embedding")
    plain = await model.generate(PROMPT, **TOKENS)
    for _ in range(2):
        with inkhorn.trace(operators=True) as trace:
            assert (await model.generate(PROMPT, **TOKENS)).token_ids == plain.token_ids
        runs = [event for event in trace.events if (event["cat"], event["name"]) == ("stage", "decoder")]
        attention = [event for event in trace.events if event["name"] == "GroupQueryAttention"]
        for run in runs:  # one for each layer
            assert sum(run["ts"] <= one["ts"] <= run["ts"] + run["dur"] for one in attention) == 2
        assert len(runs) == 7
        assert_nested(trace.events)
    with inkhorn.trace() as trace:
        await model.generate(PROMPT, **TOKENS)
    assert not names(trace.events, "operator")


async def test_nothing_is_recorded_after_the_block_and_a_call_that_outlives_it_is_unharmed(load):
    model = await load("genai")
    with inkhorn.trace(operators=True) as trace:
        started = asyncio.Event()
        task = asyncio.create_task(model.generate(PROMPT, on_token=lambda _: started.set(), **TOKENS))
        await started.wait()
    recorded = list(trace.events)
    assert (await task).token_ids == (await model.generate(PROMPT, **TOKENS)).token_ids
    assert trace.events == recorded


def test_a_command_saves_its_trace(tmp_path):
    flags = ["--model", str(exported() / "vespa"), "--trace", str(tmp_path / "t.json"), "--trace-operators"]
    assert not main(["generate", "The fox.", "--max-new-tokens", "3", *flags])
    assert "Softmax" in names(json.loads((tmp_path / "t.json").read_text())["traceEvents"], "operator")
