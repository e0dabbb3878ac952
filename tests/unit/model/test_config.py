"""What a checkpoint's files say that it can do."""

import json

import pytest

from inkhorn.model.config import describe_model
from inkhorn.model.tokenizer_spec import describe_tokenizer
from inkhorn.runtime.native.folders import LocalFolder
from tests.support.tiny_checkpoints import write_checkpoint


async def tasks_of(folder):
    config = json.loads((folder / "config.json").read_text())
    return (await describe_model(LocalFolder(folder), "tiny", config)).tasks


async def test_marian_lists_the_languages_of_its_target_tokens_or_else_its_one_target(tmp_path):
    folder = write_checkpoint("marian", tmp_path)
    (folder / "tokenizer_config.json").write_text('{"source_lang": "en", "target_lang": "ROMANCE"}')
    tasks = await tasks_of(folder)
    assert (tasks.source_language, tasks.translate) == ("en", {"de": ">>de<< ", "fr": ">>fr<< "})

    vocab = json.loads((folder / "vocab.json").read_text())
    (folder / "vocab.json").write_text(
        json.dumps({piece: i for piece, i in vocab.items() if ">>" not in piece})
    )
    assert (await tasks_of(folder)).translate == {"ROMANCE": ""}


@pytest.mark.parametrize(
    ("saved", "settings"),
    [
        ({"additional_special_tokens": ["<a>"]}, {"special_tokens": ["<a>"], "before": ["<s>"], "after": []}),
        ({"extra_special_tokens": ["<a>"], "backend": "tokenizers"}, {"special_tokens": ["<a>"]}),
    ],
)
async def test_since_transformers_5_a_llama_tokenizer_file_decides_its_start_token(tmp_path, saved, settings):
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(saved | {"tokenizer_class": "LlamaTokenizer"}))
    assert (await describe_tokenizer(LocalFolder(tmp_path), "llama")).spec.settings == settings


@pytest.mark.parametrize(("stated", "forced"), [({}, 0), ({"forced_eos_token_id": None}, None)])
async def test_an_old_marian_config_forces_its_end_token_as_in_transformers(tmp_path, stated, forced):
    (write_checkpoint("marian", tmp_path) / "generation_config.json").unlink()
    config = {"model_type": "marian", "vocab_size": 9, "eos_token_id": 0} | stated
    manifest = await describe_model(LocalFolder(tmp_path), "old", config)
    assert manifest.generation.get("forced_eos_token_id") == forced
