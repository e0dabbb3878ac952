"""What is particular to the published Opus-MT checkpoints, put into tiny ones."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import inkhorn
from inkhorn.convert import convert, trials
from inkhorn.convert.alignment import choose_heads
from inkhorn.model.manifest import Tasks
from tests.support.tiny_checkpoints import write_checkpoint
from tests.support.tokenizer_folders import tokenizer_files

PAD = json.loads(tokenizer_files("marian")["vocab.json"])["<pad>"]


@pytest.mark.parametrize("precision", ["int8", "fp32"])
async def test_the_padding_token_takes_no_probability_from_the_words(tmp_path, precision):
    """The same model twice: a softmax does not mind if all trained logits are lower. Only padding's stays."""
    results = []
    for level in (0, -40):

        def as_published(tensors, level=level):
            tensors["final_logits_bias"] += level
            tensors["final_logits_bias"][0, PAD] = tensors["model.shared.weight"][PAD] = 0

        checkpoint = write_checkpoint("marian", tmp_path / f"in{level}", edit=as_published)
        (checkpoint / "vocab.json").write_bytes(tokenizer_files("marian")["vocab.json"].replace(b">>", b">"))
        (checkpoint / "tokenizer_config.json").write_text("{}")  # with no language, it has no self-test
        convert(str(checkpoint), tmp_path / f"out{level}", precision)
        async with await inkhorn.load(tmp_path / f"out{level}", threads=1) as model:
            results.append(await model.generate("The door is open.", bad_words_ids=[[PAD]], max_new_tokens=6))
    assert results[1].token_ids == results[0].token_ids
    assert results[1].confidence == pytest.approx(results[0].confidence, abs=1e-3)


def test_a_model_into_english_ignores_the_target_tokens_of_the_way_back(tmp_path):
    checkpoint = write_checkpoint("marian", tmp_path / "in")
    (checkpoint / "tokenizer_config.json").write_text('{"source_lang": "ROMANCE", "target_lang": "en"}')
    assert b">>fr<<" in (checkpoint / "vocab.json").read_bytes()
    assert convert(str(checkpoint), tmp_path / "out", "fp32").tasks.translate == {"en": ""}


@pytest.mark.parametrize(
    ("codes", "tried"),
    [
        ("cjy_Hans cmn cmn_Hans cmn_Hant gan lzh", ["cmn_Hans"]),
        ("pob por", ["por"]),
        ("ces csb_Latn dsb hsb pol", ["ces", "pol"]),
        ("dsb hsb", ["dsb", "hsb"]),
    ],
)
def test_the_self_test_tries_the_tokens_that_translations_will_use(codes, tried):
    tasks = Tasks("eng", {code: f">>{code}<< " for code in codes.split()})
    directions = trials._directions_to_try(SimpleNamespace(name="opus", family="marian", tasks=tasks))
    assert [each.code for each in directions] == tried


@pytest.mark.parametrize(("looks_at_its_word", "aligns"), [(True, True), (False, False)])
async def test_a_head_that_mostly_rests_on_the_end_token_may_still_align(looks_at_its_word, aligns):
    def encode(text, **_):
        return [sum(map(ord, text))]

    async def start(prompts):
        def run(tokens, *_, **__):
            on_words = (
                (tokens[0, :, None] == prompts[0][:-1]) if looks_at_its_word else np.full((9, 8), 1 / 8)
            )
            attention = np.column_stack([0.1 * on_words, np.full(9, 0.9)])
            return {"attention": attention[None, :, None]}

        return SimpleNamespace(run=run)

    model = SimpleNamespace(
        manifest=SimpleNamespace(origin="", tasks=Tasks("de", {"en": ""})),
        tokenizer=SimpleNamespace(encode=encode, encode_target=encode),
        language_model=SimpleNamespace(start=start, traits=SimpleNamespace(decoder_start_id=0)),
    )
    assert await choose_heads(model, [(0, 0)]) == ([(0, 0)], aligns)
