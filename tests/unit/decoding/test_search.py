"""Properties of the strategies, on random tables."""

import re
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from inkhorn import ModelError, OptionError
from inkhorn.decoding.scores import best, best_totals, log_sum_exp
from tests.support.table_model import (
    END,
    PIECES,
    STRATEGIES,
    VOCAB,
    log_softmax,
    random_table,
    scripted,
    table_model,
)

PROMPTS = ["the", "the cat sat.", "cats", "sat the cat"]
each_strategy = pytest.mark.parametrize("options", STRATEGIES.values(), ids=STRATEGIES)


@each_strategy
@pytest.mark.parametrize("more", [{}, {"stop_strings": ["t s", "at.", "  "]}, {"forced_bos_token_id": 2}])
async def test_chunks_joined_equal_the_result(options, more):
    for seed in range(8):
        model, _ = table_model(random_table(seed))
        chunks = []
        results = await model.generate_batch(
            PROMPTS, on_token=chunks.append, max_new_tokens=9, **options, **more
        )
        for index, result in enumerate(results):
            own = [chunk for chunk in chunks if chunk.index == index]
            assert "".join(chunk.text for chunk in own) == result.text
            assert [token for chunk in own for token in chunk.token_ids] == result.token_ids
            assert [chunk.finish_reason for chunk in own] == [None] * (len(own) - 1) + [result.finish_reason]
            assert not any(stop in result.text for stop in more.get("stop_strings", ()))


@each_strategy
@pytest.mark.parametrize("traits", [{}, {"can_join": False, "can_draft": False}])
async def test_a_batch_gives_each_prompt_its_own_result(options, traits):
    prompts = [f"{prompt} {other}" for prompt in PROMPTS for other in PROMPTS[:2]]
    for seed, more in enumerate([{}, {"forced_bos_token_id": 2}, {"no_repeat_ngram_size": 1}]):
        model, _ = table_model(random_table(seed), max_positions=9, **traits)
        alone = [await model.generate(prompt, shortcuts=False, **options, **more) for prompt in prompts]
        rows = 3 * model.check_options(**options).rows_per_prompt
        assert await model.generate_batch(prompts, batch_size=rows, **options, **more) == alone


@each_strategy
async def test_logprobs_are_the_models_own(options):
    model, _ = table_model(random_table(1))
    assert STRATEGIES[model.check_options(**options).strategy] is options
    result = await model.generate("the", logprobs=True, repetition_penalty=1.5, max_new_tokens=6, **options)
    for sequence in result.sequences:
        assert sequence.logprobs == pytest.approx(await model.score("the", sequence.token_ids), abs=1e-5)
        assert sequence.confidence == pytest.approx(np.mean(sequence.logprobs))
    assert result.sequences[0] is result
    assert len(result.sequences) == options.get("num_return_sequences", 1)
    if "num_beams" not in options:
        assert result.score == pytest.approx(sum(result.logprobs))


@each_strategy
async def test_a_banned_word_never_appears_however_it_is_spelt(options):
    seen = 0
    for seed in range(10):
        model, _ = table_model(
            lambda *state, seed=seed: random_table(seed)(*state) + 3 * np.isin(range(VOCAB), [3, 5, 6])
        )
        seen += "cat" in (await model.generate("the", max_new_tokens=8, **options)).text
        result = await model.generate(
            "the", bad_words=["cat"], bad_words_ids=[[5, 5]], max_new_tokens=8, **options
        )
        for sequence in result.sequences:
            assert not re.search(r"\bcat", sequence.text)
            assert (5, 5) not in pairwise(sequence.token_ids)
    assert seen > 5


async def test_a_word_that_only_starts_like_a_banned_one_is_allowed():
    model, _ = table_model(scripted([2, 5, 7, 4, 6]))
    assert (await model.generate("the", bad_words=["cat", "at"])).text == "the cs satat"


async def test_a_forced_word_appears_or_the_result_says_that_it_does_not():
    outcomes = Counter()
    for seed, length in product(range(15), (2, 4, 9)):
        model, _ = table_model(random_table(seed))
        result = await model.generate(
            "the",
            force_words=["the cat", ["sat", "cats"]],
            num_beams=4,
            num_return_sequences=2,
            max_new_tokens=length,
        )
        for sequence in result.sequences:
            ids = f" {' '.join(map(str, sequence.token_ids))} "
            assert sequence.constraints_met == (" 2 3 " in ids and (" 4 " in ids or " 3 7 " in ids))
            outcomes[length, sequence.constraints_met] += 1
    assert outcomes[2, True] == 0
    assert outcomes[9, True] > outcomes[9, False]


async def test_force_words_is_not_met_by_the_prompt():
    model, _ = table_model(scripted([2, 2]), decoder_start_id=None)
    assert "sat" in (await model.generate([4, 8], force_words="sat", num_beams=2)).text


@pytest.mark.parametrize("length_penalty", [-1, 0, 1, 2])
async def test_a_wide_enough_beam_agrees_with_exhaustive_search(length_penalty):
    size, longest = 4, 4
    for seed in range(4):
        table = random_table(seed, size)
        model, _ = table_model(table, pieces=PIECES[:size])
        scores = {}
        for length in range(1, longest + 1):
            for tokens in product(range(size), repeat=length):
                if END not in tokens[:-1] and (tokens[-1] == END or length == longest):
                    total = sum(log_softmax(table((2,), tokens[:at]))[tokens[at]] for at in range(length))
                    scores[tokens] = total / length**length_penalty
        expected = sorted(scores, key=scores.get, reverse=True)[:5]
        options = {"length_penalty": length_penalty, "max_new_tokens": longest, "early_stopping": "never"}
        result = await model.generate([2], num_beams=size**longest, num_return_sequences=5, **options)
        assert [tuple(one.token_ids) for one in result.sequences] == expected
        assert [one.score for one in result.sequences] == pytest.approx(
            [scores[one] for one in expected], abs=1e-4
        )


def chi_squared(counts, probabilities):
    assert set(counts) <= set(probabilities)
    total = counts.total()
    return sum((counts[key] - total * share) ** 2 / (total * share) for key, share in probabilities.items())


SHARES = np.array([0.02, 0.03, 0.4, 0.3, 0.15, 0.1])
LIMIT = 16.3  # chi-squared with three degrees of freedom passes this once in a thousand times


async def test_drawn_frequencies_follow_the_filtered_distribution():
    model, _ = table_model(lambda *_: np.log(SHARES), pieces=PIECES[:6])
    options = {"do_sample": True, "temperature": 2.0, "top_k": 4}
    result = await model.generate([2], num_return_sequences=100, max_new_tokens=40, seed=1, **options)
    counts = Counter(token for one in result.sequences for token in one.token_ids)
    weights = np.sqrt(SHARES[2:])
    assert chi_squared(counts, dict(enumerate(weights / weights.sum(), 2))) < LIMIT


async def test_beam_sampling_draws_without_replacement():
    model, _ = table_model(lambda *_: np.log(SHARES), pieces=PIECES[:6])
    counts = Counter()
    for seed in range(800):
        result = await model.generate([2], do_sample=True, num_beams=2, top_k=4, max_new_tokens=1, seed=seed)
        counts[result.token_ids[0]] += 1
    # The result is the likelier, here the lower, of the first two draws.
    shares, expected = dict(enumerate(SHARES[2:] / SHARES[2:].sum(), 2)), Counter()
    for first, second in product(shares, repeat=2):
        if first != second:
            expected[min(first, second)] += shares[first] * shares[second] / (1 - shares[first])
    assert chi_squared(counts, expected) < LIMIT


async def test_sampling_without_a_seed_varies():
    model, _ = table_model(lambda *_: np.zeros(VOCAB))
    first, second = await model.generate_batch(["the", "the"], do_sample=True, min_new_tokens=30)
    assert first.token_ids != second.token_ids


async def test_beams_stream_before_they_end():
    model, _ = table_model(scripted([2, 3, 4, 8] * 4))
    assert len([chunk async for chunk in model.stream("the", num_beams=2, min_new_tokens=16)]) > 1


@each_strategy
async def test_ruling_out_every_token_is_an_error(options):
    model, _ = table_model(random_table(0))
    with pytest.raises(OptionError, match="rule out every token"):
        await model.generate("the", suppress_tokens=range(VOCAB), **options)


@each_strategy
async def test_logits_that_are_not_numbers_are_an_error(options):
    model, _ = table_model(lambda *_: np.full(VOCAB, np.nan))
    with pytest.raises(ModelError, match="not numbers"):
        await model.generate("the", **options)


@each_strategy
async def test_a_processor_steers_every_strategy(options):
    def only_cats(token_ids, scores):
        assert token_ids.ndim == 2
        assert scores.shape == (len(token_ids), VOCAB)
        return np.where(np.arange(VOCAB) == 3, scores, -np.inf)

    model, _ = table_model(random_table(0))
    results = await model.generate_batch(PROMPTS, processors=[only_cats], max_new_tokens=3, **options)
    assert {result.text for result in results} == {"cat cat cat"}


async def test_a_processor_sees_every_step_of_all_running_rows():
    seen = []

    def watch(token_ids, scores):
        seen.append(token_ids.tolist())
        return scores

    model, _ = table_model(scripted(lambda prompt: prompt[1:]), decoder_start_id=None)
    await model.generate_batch([[2], [3, 4]], processors=[watch])
    assert seen == [[[0, 2], [3, 4]], [[3, 4, 4]]]


@pytest.mark.parametrize("broken", [lambda ids, scores: None, lambda ids, x: x[0], lambda ids, x: x * np.nan])
async def test_a_processor_must_return_scores(broken):
    model, _ = table_model(random_table(0))
    with pytest.raises(OptionError, match="The processor <lambda>"):
        await model.generate("the", processors=[broken])


def test_the_quick_top_k_equals_a_sort():
    random = np.random.default_rng(0)
    for size, k in product((5, 3000, 40000), (1, 8, 50, 2500)):
        scores = (random.normal(size=size) + np.linspace(0, 3, size)).round(2).astype(np.float32)
        assert best(scores, k).tolist() == np.argsort(-scores, kind="stable")[:k].tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sums", [[0, -np.inf, -np.inf], [-3, -3, -3.5], [-9000, -8999, -9001]])
def test_the_best_totals_are_those_that_computing_all_would_give(sums):
    random, sums = np.random.default_rng(0), np.array(sums, np.float32)
    for size, k, ruled_out in product((5, 3000, 40000), (1, 8, 2500), (0, 0.999)):
        logits = (random.normal(size=(3, size)) + np.linspace(0, 3, size)).round(2).astype(np.float32)
        logits[random.random(logits.shape) < ruled_out] = -np.inf
        norms = log_sum_exp(logits)
        every = (logits - norms[:, None] + sums[:, None]).ravel()
        places, totals = best_totals(logits, norms, sums, k)
        assert places.tolist() == best(every, k).tolist()
        assert totals.tolist() == every[places].tolist()
