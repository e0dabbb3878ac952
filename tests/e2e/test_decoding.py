"""A part of the oracle's grid, in Chromium."""

import pytest

from tests.support.decoding_golden import CASES, PROMPTS, assert_same, case_name

T5 = "google-t5/t5-small"
# Every third case: each deterministic strategy is among them.
PART = [case for case in CASES if case["model"] == T5][::3]


@pytest.fixture(scope="module")
async def engine_with_t5(engine):
    await engine.python("import inkhorn\nfp32 = await inkhorn.load(name, 'fp32')", name=T5)
    yield engine
    await engine.python("await fp32.close()")


@pytest.mark.parametrize("case", PART, ids=case_name)
async def test_generation_in_the_browser_equals_transformers(engine_with_t5, case):
    results = await engine_with_t5.python(
        "results = await fp32.generate_batch(prompts, **options)\n"
        "[[[one.token_ids, one.score] for one in result.sequences] for result in results]",
        prompts=PROMPTS[T5][:2],
        options=case["options"],
    )
    for sequences, expected in zip(results, case["expected"][:2], strict=True):
        assert_same(sequences, expected)


async def test_a_seed_draws_the_same_in_the_browser_as_in_cpython(engine_with_t5, t5_fp32):
    prompt = PROMPTS[T5][0]
    options = {
        "do_sample": True,
        "seed": 5,
        "temperature": 1.4,
        "top_k": 0,
        "top_p": 0.9,
        "max_new_tokens": 10,
    }
    code = "(await fp32.generate(prompt, **options)).token_ids"
    ids = await engine_with_t5.python(code, prompt=prompt, options=options)
    assert ids == (await t5_fp32.generate(prompt, **options)).token_ids


@pytest.mark.parametrize(
    "options",
    [
        {"json_schema": {"type": "array", "items": {"type": "string", "maxLength": 9}, "minItems": 2}},
        {"regex": r"(?i)[a-zäöü ]{5,20}!", "do_sample": True, "seed": 2},
        {"choices": ["Das Haus.", "Größe", "Guten Morgen"], "num_beams": 2},
    ],
    ids=lambda options: next(iter(options)),
)
async def test_constrained_output_is_the_same_in_the_browser_as_in_cpython(engine_with_t5, t5_fp32, options):
    prompt, options = PROMPTS[T5][0], options | {"max_new_tokens": 12}
    code = "(await fp32.generate(prompt, **options)).token_ids"
    ids = await engine_with_t5.python(code, prompt=prompt, options=options)
    assert ids == (await t5_fp32.generate(prompt, **options)).token_ids
