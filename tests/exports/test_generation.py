"""Exports made by the real tools give transformers' tokens, under every strategy that they can serve."""

import random

import pytest

import inkhorn
from inkhorn.convert import convert
from tests.exports.folders import EXPORTS, NEW_TOKENS, expected, exported, generate_all

WINDOW = 4
STRATEGIES = {
    "sampling": {"do_sample": True, "top_p": 0.9, "seed": 3, "num_return_sequences": 2},
    "beam sampling": {"do_sample": True, "num_beams": 3, "seed": 3},
    "diverse": {"num_beams": 4, "num_beam_groups": 2, "diversity_penalty": 1.0, "num_return_sequences": 4},
    "constrained": {"num_beams": 3, "force_words_ids": [[7, 9]]},
    "rules": {"no_repeat_ngram_size": 2, "min_new_tokens": 9, "suppress_tokens": [5]},
    "penalty": {"repetition_penalty": 1.4, "logprobs": True},
}
CONTRASTIVE = {"penalty_alpha": 0.6, "top_k": 4}
WITH_HIDDEN_STATES = ("genai",)


@pytest.fixture(scope="module")
async def ours(tmp_path_factory):
    """The same checkpoints on our own graphs, which tests/oracle holds to transformers."""
    models = {}
    for name in {export.checkpoint for export in EXPORTS.values()}:
        folder = tmp_path_factory.mktemp(name)
        convert(str(exported() / name), folder, "fp32")
        models[name] = await inkhorn.load(folder, threads=1)
    return models


def ids_of(results):
    return [[sequence.token_ids for sequence in result.sequences] for result in results]


@pytest.mark.parametrize("name", EXPORTS)
async def test_greedy_and_beams_give_transformers_tokens_alone_and_in_a_batch(load, name):
    wanted = expected(EXPORTS[name].checkpoint)
    async with await load(name) as model:
        assert await generate_all(model, wanted["prompts"], NEW_TOKENS) == wanted
        results = await model.generate_batch(wanted["prompts"], max_new_tokens=NEW_TOKENS)
    assert {result.finish_reason for result in results} == {"end", "length"}


@pytest.mark.parametrize("name", EXPORTS)
async def test_every_strategy_works_or_says_what_the_export_lacks(load, ours, name):
    reference, prompts = ours[EXPORTS[name].checkpoint], expected(EXPORTS[name].checkpoint)["prompts"][::2]
    strategies = STRATEGIES | ({"contrastive": CONTRASTIVE} if name in WITH_HIDDEN_STATES else {})
    async with await load(name) as model:
        for strategy, options in strategies.items():
            got, wanted = [
                ids_of(await one.generate_batch(prompts, max_new_tokens=12, **options))
                for one in (model, reference)
            ]
            assert got == wanted, strategy
        if name not in WITH_HIDDEN_STATES:
            with pytest.raises(inkhorn.OptionError, match="hidden states, which this export lacks"):
                await model.generate(prompts[0], **CONTRASTIVE)


@pytest.mark.parametrize("name", EXPORTS)
async def test_text_scores_drafts_and_a_reused_cache_change_nothing(load, ours, name):
    reference, generator = ours[EXPORTS[name].checkpoint], random.Random(0)
    slot, prompt = inkhorn.CacheSlot(), [5]
    async with await load(name) as model:
        for _ in range(6):
            prompt = prompt[: generator.randint(1, len(prompt))] + generator.choices(range(3, 44), k=5)
            wanted = (await reference.generate(prompt, max_new_tokens=8)).token_ids
            draft = [*wanted[: generator.randrange(8)], 3, 4]
            window = generator.randint(1, 9)
            got = await model.generate(
                prompt, max_new_tokens=8, draft=draft, cache=slot, prefill_window=window
            )
            assert got.token_ids == wanted
            scores = await reference.score(prompt, draft)
            assert await model.score(prompt, draft) == pytest.approx(scores, abs=2e-3)
            prompt += wanted
        text = "The quick brown fox."
        streamed = [chunk.text async for chunk in model.stream(text, max_new_tokens=8)]
        assert "".join(streamed) == (await reference.generate(text, max_new_tokens=8)).text


@pytest.mark.parametrize("name", ["genai-window", "genai-pipeline", "genai-sliding"])
async def test_windows_give_the_plain_decoders_tokens_at_every_length(load, name):
    async with await load("genai") as plain, await load(name) as windowed:
        assert windowed.plan.variant.widths["first"] == WINDOW
        for length in range(1, 4 * WINDOW + 3):
            prompt = random.Random(length).choices(range(48), k=length)  # the padding's id among them
            got, wanted = [await model.generate(prompt, max_new_tokens=6) for model in (windowed, plain)]
            assert got.token_ids == wanted.token_ids


@pytest.mark.parametrize("name", ["genai-pipeline", "genai-sliding"])
async def test_a_cache_of_fixed_size_is_filled_and_never_passed(load, name):
    async with await load("genai") as plain, await load(name) as model:
        with pytest.raises(inkhorn.InputTooLongError, match="48 tokens"):
            await model.generate([5] * 48)
        for prompt in ([5, 6], (await model.generate(list(range(48)), truncate=True)).token_ids * 11):
            full = await model.generate(prompt[:44], eos_token_id=None)
            wanted = await plain.generate(prompt[:44], eos_token_id=None, max_new_tokens=len(full.token_ids))
            assert (full.token_ids, full.finish_reason) == (wanted.token_ids, "length")
            assert 48 - WINDOW < len(prompt[:44]) + len(full.token_ids) <= 48


@pytest.mark.parametrize("name", ["genai", "genai-pipeline"])
async def test_onnxruntime_genai_itself_gives_the_same_tokens(load, name):
    pairs = list(zip(expected("llama")["prompts"], expected("genai")[name], strict=True))
    if name == "genai-pipeline":
        # After a padded window, release 0.11 strays from its own plain decoder. (0.18 does not.)
        pairs = [(prompt, tokens) for prompt, tokens in pairs if len(prompt) % WINDOW == 0]
    assert len(pairs) >= 2
    async with await load(name) as model:
        for prompt, tokens in pairs:
            assert (await model.generate(prompt, max_new_tokens=NEW_TOKENS)).token_ids == tokens


@pytest.mark.parametrize("name", ["fastt5", "optimum-merged"])
async def test_quantised_graphs_come_first_and_stay_near_fp32(load, name):
    wanted = expected("t5")
    async with await load(name, None) as model, await load(name) as exact:
        assert model.precision == "int8"
        assert all("quantized" in stage.graph for stage in model.plan.variant.stages)
        gaps = []
        for prompt, (tokens,) in zip(wanted["prompts"], wanted["greedy"], strict=True):
            scores = [await one.score(prompt, tokens) for one in (model, exact)]
            gaps += [abs(a - b) for a, b in zip(*scores, strict=True)]
        assert 0 < sorted(gaps)[len(gaps) // 2] < 0.2
        for options in STRATEGIES.values():
            assert (await model.generate(wanted["prompts"][2], max_new_tokens=12, **options)).token_ids


async def test_a_limit_on_prompt_tokens_truncates_only_when_asked(load):
    async with await load("vespa", max_prompt_tokens=4) as model:
        with pytest.raises(inkhorn.InputTooLongError, match=r"6 tokens.* at most 4"):
            await model.generate([5, 6, 7, 8, 9, 1])
        cut = await model.generate([5, 6, 7, 8, 9, 1], truncate=True, max_new_tokens=8)
        assert cut.token_ids == (await model.generate([5, 6, 7, 1], max_new_tokens=8)).token_ids
    with pytest.raises(inkhorn.OptionError, match="reads at most 127"):
        await load("genai", max_prompt_tokens=500)
