"""Our int8 kernels in Chromium, on a real model. tests/kernel has the rest."""

import pytest

COMPARE = """
import inkhorn
from inkhorn.runtime.browser.bridge import import_bridge

ort, answers = await import_bridge("ort"), {}
prompts = [f"translate English to German: {text}" for text in ("Yes.", "We leave on Monday.", "Who is it?")]
ort.useOperators(fusing)
async with await inkhorn.load("google-t5/t5-small", "int8") as model:
    ort.useOperators(True)
    for kernel in ("stock", "words", "pairs", "bytes", "signed"):
        if ort.chooseKernel(kernel):
            ort.skipZeros(kernel != "stock")
            results = await model.generate_batch(prompts, logprobs=True)
            answers[kernel] = [[result.text, list(result.logprobs)] for result in results]
ort.chooseKernel()
answers
"""


@pytest.mark.parametrize("fusing", [True, False])
async def test_each_kernel_that_can_run_gives_the_same_logits_to_the_bit(engine, fusing):
    answers = await engine.python(COMPARE, fusing=fusing)
    stock = answers.pop("stock")
    assert "Montag" in stock[1][0]
    assert set(answers) > {"words"}
    assert answers == dict.fromkeys(answers, stock)


SHARE_A_TABLE = """
import gc, inkhorn
from inkhorn.runtime.browser.bridge import import_bridge

ort = await import_bridge("ort")
gc.collect()
counts = [ort.census().borrowedTables]
async with await inkhorn.load("google-t5/t5-small") as model:
    text = (await model.generate("translate English to German: Good morning.")).text
    counts.append(ort.census().borrowedTables)
[text, counts[1] - counts[0], ort.census().borrowedTables - counts[0]]
"""


async def test_a_decoder_reads_its_encoders_table_until_the_model_is_closed(engine):
    assert await engine.python(SHARE_A_TABLE) == ["Guten Morgen.", 1, 0]
