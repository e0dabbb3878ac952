"""The self-test of a conversion: on t5-small, which passes, and on random weights, which fail."""

import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import inkhorn
from inkhorn.convert import convert, ensure_converted, trials
from inkhorn.convert.alignment import choose_heads
from inkhorn.convert.trials import run_trials
from inkhorn.model.calibration import Calibration, SelfTest, Trial
from inkhorn.model.catalog import LISTINGS
from inkhorn.model.loading import open_model
from inkhorn.runtime.native.folders import LocalFolder
from tests.conftest import T5_SMALL
from tests.support.tiny_checkpoints import write_checkpoint


def test_every_language_of_the_catalog_has_its_sentences():
    sentences = trials._sentences()
    assert {each.source for each in LISTINGS} <= sentences.keys()
    for lines in sentences.values():
        assert [line.count("{") for line in lines] == [0, 1, 0, 2, 0, 1, 0, 0]


def test_t5_small_passes_and_keeps_its_measured_thresholds(t5_int8):
    assert 0 < t5_int8.manifest.variants["int8"].divergence < 0.01
    passed = tuple(Trial("en", target, True, True) for target in ("de", "fr", "ro"))
    assert t5_int8.manifest.tasks.self_test == SelfTest(passed, aligns_words=True)


async def test_a_few_sentences_find_for_t5_small_what_the_large_measurements_found():
    folder = LocalFolder(ensure_converted(T5_SMALL, "int8"))
    with closing(await open_model(folder, None, None, {"threads": 1})) as opened:
        tasks = replace(opened.manifest.tasks, translate={"de": opened.manifest.tasks.translate["de"]})
        unknown = replace(opened, manifest=replace(opened.manifest, tasks=tasks, origin=""))
        [trial] = await run_trials(unknown, has_thresholds=False)
        _, aligns_words = await choose_heads(unknown, [(0, head) for head in range(7)])
    assert trial.knows_its_doubt and aligns_words
    assert trial.unsure_below == pytest.approx(Calibration.unsure_below, abs=0.08)
    assert trial.least_confidence == pytest.approx(Calibration.least_confidence, abs=0.12)


async def test_a_model_that_fails_the_rest_translates_without_and_says_so(tmp_path):
    checkpoint, out = str(write_checkpoint("marian", tmp_path / "opus-mt-en-de")), tmp_path / "model"
    test = convert(checkpoint, out).tasks.self_test
    assert test == SelfTest((Trial("en", "de", False, False), Trial("en", "fr", False, False)), False)
    assert {file.name for file in out.iterdir() if file.is_dir()} == set()
    async with inkhorn.Translator([out]) as translator:
        result = await translator.translate("The door is open.", to="de", source="en", on_warning=print)
    for lack in ("loses links", "does not align words", "does not show when it is unsure"):
        assert any(lack in note for note in result.notes)
    assert not any("unsure" in reason or "hesitated" in reason for reason in result.segments[0].reasons)

    # As a release without the self-test has left the folder.
    fields = json.loads((out / "inkhorn.json").read_text())
    del fields["tasks"]["self_test"]
    (out / "inkhorn.json").write_text(json.dumps(fields))
    assert convert(checkpoint, out, "fp32").tasks.self_test == test


def test_an_int8_that_is_far_off_is_refused_with_the_advice_to_use_fp32(tmp_path):
    def add_outlier(tensors):
        """One huge channel that the head does not read. It takes up all of int8's range."""
        tensors["model.decoder.layers.1.final_layer_norm.weight"][0] = 100_000
        tensors["model.shared.weight"][:, 0] = np.float32(0)

    checkpoint = str(write_checkpoint("marian", tmp_path / "in", edit=add_outlier))
    with pytest.raises(inkhorn.ModelError, match=r"far from its own fp32.*--precision fp32"):
        convert(checkpoint, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    assert list(convert(checkpoint, tmp_path / "out", "fp32").variants) == ["fp32"]
