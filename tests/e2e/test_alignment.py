"""Words are aligned in Chromium, on our int8 kernels, as in CPython."""

import numpy as np
import pytest

from inkhorn.convert import ensure_converted

RUN = """
import inkhorn

async with await inkhorn.load(url, "int8") as model:
    attention = await model.attend(pairs)
    output = await inkhorn.translate_file(model, b"He drives the **red** car.", "a.md", "fr")
{"attention": [each.tolist() for each in attention], "output": output.decode()}
"""
SENTENCES = [("The old bridge was closed.", "Le vieux pont a été fermé."), ("Rain.", "Il pleut.")]


async def test_the_browser_has_the_same_attention_and_puts_marks_on_their_words(engine, publish, t5_int8):
    tokenizer = t5_int8.tokenizer
    pairs = [
        [tokenizer.encode(f"translate English to French: {source}"), tokenizer.encode_target(translation)]
        for source, translation in SENTENCES
    ]
    found = await engine.python(RUN, url=publish(ensure_converted("google-t5/t5-small")), pairs=pairs)
    for in_browser, in_cpython in zip(found["attention"], await t5_int8.attend(pairs), strict=True):
        assert np.array(in_browser) == pytest.approx(in_cpython, abs=0.1)
    assert "voiture **rouge**" in found["output"]
