"""Real Opus-MT weights, wherever they can be had. INKHORN_OPUS_MT may name a copy of the checkpoint."""

import os

import pytest

import inkhorn
from bench.checkpoints import compare_tokens
from inkhorn.convert import convert
from inkhorn.convert.hub import download_checkpoint
from inkhorn.model.self_test import shortcomings
from tests.exports.environment import exporter_python

MODEL = "Helsinki-NLP/opus-mt-de-en"
# Each with words that any right translation has.
SENTENCES = {
    "Der Hund schläft seit 3 Stunden im Garten.": ("dog", "3", "garden"),
    "Meine Schwester hat das Fenster nicht geöffnet.": ("sister", "window"),
    "Schreiben Sie an info@example.org, wenn Sie Fragen haben.": ("info@example.org", "questions"),
    "Die Katze trinkt **Milch** in der Küche.": ("cat", "**milk**", "kitchen"),
}


@pytest.fixture(scope="module")
def checkpoint():
    try:
        return os.environ.get("INKHORN_OPUS_MT") or str(download_checkpoint(MODEL))
    except (inkhorn.ModelError, inkhorn.DownloadError) as error:
        pytest.skip(f"The weights of {MODEL} cannot be had here. {error}")


async def test_fp32_gives_the_tokens_of_transformers(checkpoint):
    assert await compare_tokens(checkpoint, list(SENTENCES), exporter_python())


async def test_int8_passes_its_self_test_and_translates(checkpoint, tmp_path):
    manifest = convert(checkpoint, tmp_path / "model")
    async with inkhorn.Translator([tmp_path / "model"]) as translator:
        letter = "\n\n".join(SENTENCES).encode()
        result = await translator.translate_file(letter, name="letter.md", to="en")
    assert result.source == "de"
    assert manifest.variants["int8"].divergence < 0.015
    assert shortcomings(manifest) == []
    for line, words in zip(result.data.decode().split("\n\n"), SENTENCES.values(), strict=True):
        assert all(word in line for word in words), line
    assert {segment.level for segment in result.segments} <= {"ok", "unsure"}
