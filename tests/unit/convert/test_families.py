"""One model gives one conversion, however a version of transformers spells it."""

import json
from pathlib import Path

import pytest

from inkhorn import ModelError
from inkhorn.convert import convert
from inkhorn.convert.checkpoint import Checkpoint, Config
from inkhorn.convert.families import family_of
from inkhorn.convert.shards import ShardWriter
from inkhorn.convert.transformer import TransformerBuilder
from tests.support.tiny_checkpoints import TINY, write_checkpoint

TIED, UNTIED = {"tie_word_embeddings": True}, {"tie_word_embeddings": False}
ROPE = TINY["llama-scaled"][1]["rope_scaling"]
GOLDEN = Path(__file__).parents[2] / "oracle" / "golden"
SAVED = [json.loads((GOLDEN / f"saved-by-{version}.json").read_text()) for version in (4, 5)]


def head_from(table, factor):
    return lambda tensors: tensors.update({"lm_head.weight": factor * tensors[f"{table}.weight"]})


def files_of(family, folder, change=None, edit=None):
    checkpoint = write_checkpoint(family, folder / "in", change=change, edit=edit)
    return set(convert(str(checkpoint), folder / "out", "fp32").files)


@pytest.mark.parametrize(
    ("family", "edit", "in_version_4", "in_version_5"),
    [
        ("t5-gated", None, UNTIED, TIED | {"scale_decoder_outputs": False}),
        ("t5", None, {}, TIED | {"scale_decoder_outputs": True}),
        ("t5", head_from("shared", 1), UNTIED, TIED | {"scale_decoder_outputs": False}),
        ("llama", head_from("model.embed_tokens", -1), UNTIED, TIED),
        ("bart", head_from("model.shared", -1), UNTIED, TIED),
        (
            "llama-scaled",
            None,
            {"rope_theta": 500.0},
            {"rope_scaling": None, "rope_parameters": ROPE | {"rope_theta": 500.0}},
        ),
    ],
)
def test_both_spellings_give_the_same_files(tmp_path, family, edit, in_version_4, in_version_5):
    assert files_of(family, tmp_path / "4", in_version_4, edit) == files_of(
        family, tmp_path / "5", in_version_5, edit
    )


@pytest.mark.parametrize(("family", "table", "factor"), [("t5", "shared", 1), ("marian", "model.shared", -1)])
def test_a_copy_of_the_tied_table_or_a_stray_marian_head_changes_nothing(tmp_path, family, table, factor):
    assert files_of(family, tmp_path / "a", edit=head_from(table, factor)) == files_of(family, tmp_path / "b")


def test_an_untied_bart_keeps_a_table_for_each_use(tmp_path):
    def untie(tensors):
        for factor, name in enumerate(
            ("model.encoder.embed_tokens", "model.decoder.embed_tokens", "lm_head"), 2
        ):
            tensors[f"{name}.weight"] = factor * tensors["model.shared.weight"]

    assert sum(file.name.startswith("table") for file in files_of("bart", tmp_path, UNTIED, untie)) == 3


@pytest.mark.parametrize("family", TINY)
def test_the_configs_that_transformers_4_and_5_save_give_the_graphs_of_the_original(tmp_path, family):
    checkpoint = Checkpoint(write_checkpoint(family, tmp_path / "in"))

    def graphs_of(fields):
        checkpoint.config, writer = Config(fields), ShardWriter(tmp_path)
        TransformerBuilder(family_of(checkpoint.config)(checkpoint), checkpoint, writer, "fp32").build()
        return writer.files

    assert graphs_of(checkpoint.config.fields) == graphs_of(SAVED[0][family]) == graphs_of(SAVED[1][family])


@pytest.mark.parametrize(
    ("family", "field", "value"),
    [
        ("qwen2", "use_sliding_window", True),
        ("qwen3", "layer_types", ["full_attention", "sliding_attention"]),
        ("qwen3", "is_causal", False),
        ("llama", "sliding_window", 16),
        ("gpt2", "scale_attn_by_inverse_layer_idx", True),
        ("gpt2", "add_cross_attention", True),
        ("gpt2", "pruned_heads", {"0": [1]}),
        ("t5", "tie_encoder_decoder", True),
        ("bart", "normalize_before", True),
        ("marian", "normalize_embedding", True),
    ],
)
def test_a_field_that_would_change_the_result_is_refused_from_the_config_alone(family, field, value):
    with pytest.raises(ModelError, match=f"config.json has {field}="):
        family_of(Config(TINY[family][1] | {field: value}))


@pytest.mark.parametrize("change", [{"max_window_layers": 2}, {"sliding_window": 256}])
def test_a_sliding_window_that_hides_nothing_is_accepted(change):
    assert family_of(Config(TINY["qwen2"][1] | {"use_sliding_window": True} | change))
