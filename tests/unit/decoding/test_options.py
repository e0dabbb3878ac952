import subprocess
import sys

import numpy as np
import pytest

from inkhorn import InputTooLongError, ModelError, OptionError
from inkhorn.decoding.options import OPTIONS, Settings
from tests.support.table_model import END, random_table, scripted, table_model


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_new_token": 5}, "Unknown option 'max_new_token'. Did you mean 'max_new_tokens'"),
        ({"zzz": 5}, "The options are .*top_p"),
        ({"max_new_tokens": 0}, "max_new_tokens must be a whole number of at least 1, not 0"),
        ({"max_new_tokens": 2.5}, "max_new_tokens"),
        ({"max_new_tokens": True}, "max_new_tokens"),
        ({"num_beams": "4"}, "num_beams must be .* not '4'"),
        ({"num_beams": 10**9}, "from 1 to 256"),
        ({"do_sample": "no"}, "True or False"),
        ({"do_sample": True, "temperature": 0}, "temperature must be a number above 0"),
        ({"do_sample": True, "temperature": float("nan")}, "temperature"),
        ({"do_sample": True, "top_p": 1.5}, "top_p"),
        ({"do_sample": True, "top_k": -1}, "top_k"),
        ({"repetition_penalty": 0}, "repetition_penalty"),
        ({"num_beams": 2, "early_stopping": "yes"}, "'never'"),
        ({"stop_strings": [""]}, "stop_strings"),
        ({"bad_words": [" "]}, "bad_words"),
        ({"bad_words_ids": [3]}, "list of non-empty lists"),
        ({"bad_words_ids": [[99]]}, "bad_words_ids has the token id 99"),
        ({"eos_token_id": -1}, "eos_token_id"),
        ({"on_token": 3}, "on_token must be a function"),
        ({"processors": len}, "list of functions"),
        ({"shortcuts": ["warp"]}, "drafts, refill"),
        ({"temperature": 0.5}, "temperature=0.5 has no use in greedy search. It needs do_sample=True"),
        ({"top_k": 50}, "top_k=50 has no use"),
        ({"seed": 0}, "seed=0 has no use"),
        ({"length_penalty": 2}, "length_penalty=2.0 has no use"),
        ({"num_return_sequences": 2}, "num_return_sequences=2 has no use in greedy search"),
        ({"num_beams": 2, "num_return_sequences": 3}, "more than num_beams=2"),
        ({"num_beams": 5, "num_beam_groups": 2, "diversity_penalty": 1}, "does not divide"),
        ({"num_beams": 4, "num_beam_groups": 2}, "needs a diversity_penalty"),
        ({"num_beams": 4, "diversity_penalty": 1}, "diversity_penalty=1.0 has no use in beam search"),
        ({"num_beams": 4, "num_beam_groups": 2, "diversity_penalty": 1, "do_sample": True}, "do_sample"),
        ({"force_words": ["cat"]}, "force_words needs beam search"),
        ({"force_words_ids": [[[2], [2, 3]]], "num_beams": 2}, r"\[2\] is the start of \[2, 3\]"),
        ({"force_words_ids": [[]], "num_beams": 2}, "force_words_ids"),
        ({"penalty_alpha": 0.5, "num_beams": 2}, "penalty_alpha=0.5 has no use in beam search"),
        ({"penalty_alpha": 0.5, "top_k": 1}, "top_k above 1"),
        ({"max_length": 5, "max_new_tokens": 5}, "only one"),
        ({"min_new_tokens": 6, "max_new_tokens": 5}, "min_new_tokens=6 is more than max_new_tokens=5"),
        ({"min_length": 9, "max_new_tokens": 5}, "min_length=9"),
        ({"min_new_tokens": 9, "max_length": 5}, "min_new_tokens=9"),
        ({"max_length": 1}, "leaves no room"),
    ],
)
async def test_a_bad_option_is_refused_before_any_work(options, message):
    model, inner = table_model(random_table(0))
    with pytest.raises(OptionError, match=message):
        await model.generate("the", **options)
    assert inner.calls == []


async def test_options_are_checked_without_a_prompt():
    model, _ = table_model(random_table(0))
    with pytest.raises(OptionError, match="num_beams"):
        await model.generate_batch([], num_beam=2)
    with pytest.raises(OptionError, match="top_p"):
        model.check_options(top_p=0.5)


def test_values_that_change_nothing_go_with_any_strategy():
    model, _ = table_model(random_table(0))
    neutral = {
        "temperature": 1,
        "top_k": 0,
        "num_beams": 1,
        "do_sample": False,
        "seed": None,
        "force_words": [],
    }
    assert model.check_options(**neutral).strategy == "greedy search"


def test_the_checkpoints_defaults_yield_to_the_caller():
    defaults = {
        "num_beams": 4,
        "length_penalty": 2.0,
        "max_length": 20,
        "temperature": 0.6,
        "pad_token_id": 0,
    }
    model, _ = table_model(random_table(0), generation=defaults)
    settings = model.check_options()
    assert (settings.strategy, settings.length_penalty, settings.max_length) == ("beam search", 2.0, 20)
    settings = model.check_options(num_beams=1, do_sample=True, max_new_tokens=30)
    assert (settings.temperature, settings.top_k, settings.max_length) == (0.6, 50, None)
    assert model.check_options(max_length=None).max_length is None


def test_a_checkpoints_default_that_we_cannot_apply_is_reported():
    with pytest.warns(UserWarning, match="encoder_no_repeat_ngram_size"):
        table_model(random_table(0), generation={"encoder_no_repeat_ngram_size": 3})


def test_broken_defaults_are_the_models_fault():
    model, _ = table_model(random_table(0), generation={"num_beams": -1})
    with pytest.raises(ModelError, match="num_beams"):
        model.check_options()


def test_contrastive_search_says_what_an_export_lacks():
    model, _ = table_model(random_table(0), has_hidden_states=False)
    with pytest.raises(OptionError, match="hidden states"):
        model.check_options(penalty_alpha=0.5)


def test_every_option_has_a_setting():
    model, _ = table_model(random_table(0))
    assert set(OPTIONS) < set(vars(model.check_options())) == set(Settings.__annotations__)


def test_the_package_and_its_options_import_without_numpy():
    code = "import sys, inkhorn, inkhorn.decoding.options; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("prompt", [None, 5, b"the", [], [2, -1], [2, 99], [2.0], ["the"]])
async def test_a_bad_prompt_is_refused(prompt):
    model, _ = table_model(random_table(0))
    with pytest.raises(OptionError, match="The prompt"):
        await model.generate(prompt)


async def test_a_batch_must_be_a_list_with_one_draft_each():
    model, _ = table_model(random_table(0))
    with pytest.raises(OptionError, match="list of prompts"):
        await model.generate_batch("the cat")
    with pytest.raises(OptionError, match="each of the 2 prompts"):
        await model.generate_batch(["the", "cat"], drafts=["the"])


async def test_a_cache_must_be_a_slot():
    model, _ = table_model(random_table(0))
    with pytest.raises(OptionError, match="CacheSlot, not bool"):
        await model.generate("the", cache=True)


async def test_text_ids_and_arrays_are_the_same_prompt():
    model, _ = table_model(random_table(0))
    text, ids, array = await model.generate_batch(["the cat", [2, 3, END], np.array([2, 3, END])])
    assert text == ids == array


async def test_a_long_prompt_is_named_or_cut_with_its_end_token_kept():
    model, inner = table_model(scripted(lambda prompt: prompt))
    with pytest.raises(InputTooLongError, match=r"index 1 has 41 tokens.* at most 32"):
        await model.generate_batch(["the", "cat " * 39 + "sat"])
    assert inner.calls == []
    result = await model.generate("the cat sat the cat", truncate=True, max_prompt_tokens=3)
    assert (result.token_ids, result.finish_reason) == ([2, 3, END], "end")


async def test_a_decoder_only_model_runs_to_its_context_limit():
    model, _ = table_model(scripted([2] * 99), decoder_start_id=None, max_positions=10)
    result = await model.generate([2] * 6, max_new_tokens=50)
    assert (len(result.token_ids), result.finish_reason) == (4, "length")
    with pytest.raises(InputTooLongError, match="at most 9"):
        await model.generate([2] * 10)
    with pytest.raises(InputTooLongError, match=r"5 tokens.*room for 4"):
        await model.score([2] * 6, [2] * 5)
