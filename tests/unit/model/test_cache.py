"""Whatever is done to a cache, each row goes on as if it had been run from scratch, alone."""

import random

import numpy as np
import pytest

from inkhorn.convert import convert
from inkhorn.model.interface import CacheSlot
from inkhorn.model.loading import open_model
from inkhorn.runtime.native.engine import NativeEngine
from inkhorn.runtime.native.folders import LocalFolder
from tests.support.tiny_checkpoints import write_checkpoint


async def open_tiny(name, precision, folder):
    convert(str(write_checkpoint(name, folder / "checkpoint")), folder / "model", precision)
    return (await open_model(LocalFolder(folder / "model"), precision, None, {"threads": 1})).language_model


@pytest.fixture(scope="module", params=["t5", "llama"])
async def model(request, tmp_path_factory):
    return await open_tiny(request.param, "fp32", tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
async def llama(tmp_path_factory):
    return await open_tiny("llama", "fp32", tmp_path_factory.mktemp("tiny"))


def random_ids(generator, count):
    return [generator.randrange(3, 30_000) for _ in range(count)]


def logits_of(model, cache, tokens):
    return model.step(cache, tokens, ("logits",))["logits"]


async def from_scratch(model, prompt, tokens):
    return logits_of(model, await model.start([prompt], window=1000), np.array([tokens]))[0]


@pytest.mark.parametrize("seed", range(4))
async def test_rows_survive_any_selecting_joining_and_cutting(model, seed):
    generator = random.Random(seed)

    async def new_rows():
        prompts = [
            random_ids(generator, generator.choice([1, 2, 9, 40])) for _ in range(generator.randint(1, 4))
        ]
        return await model.start(prompts), [(prompt, []) for prompt in prompts]

    cache, rows = await new_rows()
    for turn in range(45):
        action = generator.choice(["step", "pick any", "beams", "reorder", "drop", "join", "cut"])
        count = len(rows)
        chosen = {
            "pick any": generator.choices(range(count), k=generator.randint(1, 6)),
            "beams": [row for row in range(min(count, 3)) for _ in range(2)],
            "reorder": [
                generator.choice([at for at in range(count) if rows[at][0] is row[0]]) for row in rows
            ],
            "drop": sorted(generator.sample(range(count), max(1, count - 1))),
        }.get(action)
        if chosen:
            cache.select(chosen)
            rows = [rows[row] for row in chosen]
        elif action == "join" and count < 6:
            other, added = await new_rows()
            cache.join(other)
            rows += added
        elif action == "cut" and turn > 0:
            cache.cut(1)
            rows = [(prompt, tokens[:-1]) for prompt, tokens in rows]
        # Few different tokens, so that rows share prefixes as beams do.
        rows = [(prompt, [*tokens, generator.choice([5, 6])]) for prompt, tokens in rows]
        logits = logits_of(model, cache, np.array([tokens[-1:] for _, tokens in rows]))
        for found, row in zip(logits, rows, strict=True):
            np.testing.assert_allclose(found, await from_scratch(model, *row), atol=2e-3)


async def test_best_token_and_log_norm_agree_with_the_logits(model):
    tokens = np.array([[0, 7, 8, 9]])
    step = model.step(await model.start([[4, 5, 6]]), tokens, ("logits", "log_norms"), last=3)
    picks = model.step(await model.start([[4, 5, 6]]), tokens, ("best_ids", "best_logprobs"), last=3)
    np.testing.assert_allclose(step["log_norms"], np.log(np.exp(step["logits"]).sum(axis=2)), atol=1e-3)
    np.testing.assert_allclose(
        picks["best_logprobs"], step["logits"].max(axis=2) - step["log_norms"], atol=1e-4
    )
    assert picks["best_ids"].tolist() == step["logits"].argmax(axis=2).tolist()


async def test_windowed_prefill_equals_one_pass(llama):
    generator = random.Random(0)
    for length in (3, 8, 9, 10, 50, 8, 33):
        prompt, seen = random_ids(generator, length), []
        cache = await llama.start([prompt], window=8, on_prefill=seen.append)
        logits = logits_of(llama, cache, np.array([prompt[-1:]]))[0]
        np.testing.assert_allclose(logits, await from_scratch(llama, prompt, prompt[-1:]), atol=2e-3)
        assert [progress.loaded for progress in seen] == [*range(0, length - 1, 8), length - 1]


async def test_a_kept_cache_is_reused_up_to_the_first_change(llama):
    generator, slot = random.Random(0), CacheSlot()
    first = random_ids(generator, 20)
    longer = first + random_ids(generator, 70)
    edited = [*longer[:5], 9, *longer[6:]]
    for prompt, reused in ((first, 0), (longer, 20), (edited, 5), (edited, 89), (first[:1], 0)):
        logits = logits_of(llama, await llama.start([prompt], slot=slot), np.array([prompt[-1:]]))[0]
        assert slot.reused_tokens == reused
        np.testing.assert_allclose(logits, await from_scratch(llama, prompt, prompt[-1:]), atol=2e-3)


async def test_a_kept_cache_that_ran_out_of_memory_while_growing_is_not_used_again(llama, monkeypatch):
    slot, prompt = CacheSlot(), random_ids(random.Random(0), 60)
    await llama.start([prompt[:5]], slot=slot)
    allowed, zeros = iter([True]), NativeEngine.zeros

    def scarce(*arguments):
        if not next(allowed, False):
            raise MemoryError
        return zeros(*arguments)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(NativeEngine, "zeros", scarce)
        await llama.start([prompt], slot=slot)
    logits = logits_of(llama, await llama.start([prompt], slot=slot), np.array([prompt[-1:]]))[0]
    np.testing.assert_allclose(logits, await from_scratch(llama, prompt, prompt[-1:]), atol=2e-3)


async def test_in_int8_no_row_changes_another(tmp_path):
    model = await open_tiny("t5", "int8", tmp_path)
    generator = random.Random(0)
    prompts = [random_ids(generator, 12) for _ in range(5)]
    together = logits_of(model, await model.start(prompts), np.zeros((5, 1), np.int64))
    for found, prompt in zip(together, prompts, strict=True):
        np.testing.assert_allclose(found, await from_scratch(model, prompt, [0]), atol=1e-4)
