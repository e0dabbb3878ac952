"""Every family's int8 graphs in Chromium, with our operators and without, against fp32 in CPython."""

import numpy as np
import pytest

import inkhorn
from inkhorn.convert import convert
from tests.support.tiny_checkpoints import TINY, write_checkpoint

PROMPTS = ["Rain.", "The old bridge was closed on Monday, and nobody knew why.", "Who is at the door?"]
FORCED = "It was a long way home, and the last train had left an hour before."
OPERATORS = {"Quantize", "Product", "Lookup", "AttendInPlace", "Best"}

RUN = """
import inkhorn
from inkhorn.runtime.browser.bridge import import_bridge

ort = await import_bridge("ort")
options = {"max_new_tokens": 20, "logprobs": True}
ort.useOperators(fusing)
try:
    async with await inkhorn.load(url, "int8") as model:
        together = await model.generate_batch(prompts, **options)
        alone = [await model.generate(prompt, **options) for prompt in prompts]
        logprobs = await model.score(prompts[1], forced)
        with inkhorn.trace(operators=True) as trace:
            await model.generate(prompts[0], max_new_tokens=2)
finally:
    ort.useOperators(True)
{
    "logprobs": list(logprobs),
    "generated": [[[one.token_ids, list(one.logprobs)] for one in run] for run in (together, alone)],
    "operators": [event["name"] for event in trace.events if event["cat"] == "operator"],
}
"""


@pytest.mark.parametrize("name", TINY)
async def test_our_operators_keep_a_family_as_near_to_fp32(engine, publish, tmp_path, name):
    checkpoint, folder = write_checkpoint(name, tmp_path / "checkpoint", wide=True), tmp_path / "model"
    for precision in ("fp32", "int8"):
        convert(str(checkpoint), folder, precision)
    async with await inkhorn.load(folder, "fp32") as full, await inkhorn.load(folder, "int8") as native:
        expected, in_cpython = [await model.score(PROMPTS[1], FORCED) for model in (full, native)]
    given = {"url": publish(folder), "prompts": PROMPTS, "forced": FORCED}
    ours, stock = [await engine.python(RUN, **given, fusing=fusing) for fusing in (True, False)]

    assert set(ours["operators"]) >= OPERATORS
    assert OPERATORS.isdisjoint(stock["operators"])
    for logprobs in (ours["logprobs"], stock["logprobs"], in_cpython):
        assert 0 < np.median(np.abs(np.subtract(logprobs, expected))) < 0.15 * np.std(expected)
    together, alone = ours["generated"]
    assert [ids for ids, _ in together] == [ids for ids, _ in alone]
    for (_, in_batch), (_, single) in zip(together, alone, strict=True):
        assert in_batch == pytest.approx(single, abs=1e-4)
