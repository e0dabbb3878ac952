"""Every family's graphs against transformers, on tiny random checkpoints."""

import json
from pathlib import Path

import numpy as np
import pytest

import inkhorn
from inkhorn.convert import convert
from inkhorn.convert.positions import position_buckets
from inkhorn.model.manifest import dump_manifest, parse_manifest
from tests.support.tiny_checkpoints import TINY, write_checkpoint

GOLDEN = json.loads((Path(__file__).parent / "golden" / "families.json").read_text())
PROMPTS = GOLDEN["prompts"]


@pytest.fixture(scope="module", params=TINY)
async def family(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    checkpoint = write_checkpoint(request.param, folder / "checkpoint")
    for precision in ("fp32", "int8"):
        convert(str(checkpoint), folder / "model", precision)
    async with (
        await inkhorn.load(folder / "model", "fp32", threads=1) as full,
        await inkhorn.load(folder / "model", threads=1) as small,
    ):
        yield GOLDEN["models"][request.param], full, small


@pytest.mark.parametrize("strategy", GOLDEN["strategies"])
async def test_tokens_equal_transformers_alone_and_in_a_padded_batch(family, strategy):
    golden, model, _ = family
    options, expected = GOLDEN["strategies"][strategy], golden["tokens"][strategy]
    assert [(await model.generate(prompt, **options)).token_ids for prompt in PROMPTS] == expected
    assert [result.token_ids for result in await model.generate_batch(PROMPTS, **options)] == expected


async def test_log_probabilities_equal_transformers(family):
    golden, model, _ = family
    assert await model.score(PROMPTS[1], golden["forced"]) == pytest.approx(golden["logprobs"], abs=2e-3)


async def test_int8_stays_near_fp32(family):
    golden, _, model = family
    assert model.precision == "int8"
    errors = np.abs(np.subtract(await model.score(PROMPTS[1], golden["forced"]), golden["logprobs"]))
    assert 0 < np.median(errors) < 0.15 * np.std(golden["logprobs"])


@pytest.mark.parametrize("way", ["both", "back"])
def test_t5_position_buckets_equal_transformers_at_every_distance(way):
    found = position_buckets(np.arange(-130, 131), 32, 128, both_ways=way == "both")
    assert found.tolist() == GOLDEN["t5_buckets"][way]


async def test_a_manifest_as_the_first_release_wrote_it_is_read_whole_and_runs(tmp_path):
    stored = (Path(__file__).parent / "golden" / "manifest-format-1.json").read_bytes()
    fields = json.loads(stored)
    assert json.loads(dump_manifest(parse_manifest(stored))) == fields

    convert(str(write_checkpoint("t5", tmp_path / "checkpoint")), tmp_path / "model", "fp32")
    path = tmp_path / "model" / "inkhorn.json"
    fresh = json.loads(path.read_text())  # weights are not kept in the repository
    path.write_text(json.dumps(fields | {"files": fresh["files"], "parts": fresh["parts"]}))
    async with await inkhorn.load(path.parent, threads=1) as model:
        results = await model.generate_batch(PROMPTS, **GOLDEN["strategies"]["greedy"])
    assert [result.token_ids for result in results] == GOLDEN["models"]["t5"]["tokens"]["greedy"]
