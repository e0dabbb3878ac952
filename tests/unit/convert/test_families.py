"""One model gives one conversion, however a version of transformers spells it."""

import pytest

from inkhorn.convert import convert
from tests.support.tiny_checkpoints import TINY, write_checkpoint

TIED, UNTIED = {"tie_word_embeddings": True}, {"tie_word_embeddings": False}
ROPE = TINY["llama-scaled"][1]["rope_scaling"]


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
