import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

import inkhorn
from inkhorn.model.calibration import Calibration, SelfTest, Trial
from inkhorn.model.manifest import Tasks
from inkhorn.model.self_test import calibration_for, shortcomings
from tests.support.translating import FunctionModel, backwards


def manifest(**tasks):
    return SimpleNamespace(name="opus", family="marian", tasks=Tasks("en", {"de": "", "fr": ""}, **tasks))


def test_a_direction_gets_the_findings_of_the_nearest_trial():
    trials = (Trial("en", "de", False, False), Trial("en", "fr", True, True, -0.2, -0.6))
    model = manifest(self_test=SelfTest(trials, aligns_words=True))
    assert calibration_for(model, "en", "fr") == Calibration(120, -0.2, {}, least_confidence=-0.6)
    assert calibration_for(model, "en", "de").least_confidence < -100
    assert not calibration_for(model, "en", "de").copies_stand_ins
    assert shortcomings(model, ("en", "fr")) == []
    assert [each.startswith("opus (en to de) ") for each in shortcomings(model)] == [True, True]


def test_thresholds_that_a_person_has_stated_come_first():
    test = SelfTest((Trial("en", "de", True, True, -0.2, -0.6),), aligns_words=True)
    model = manifest(self_test=test, calibration=Calibration(unsure_below=-0.3))
    assert calibration_for(model, "en", "de").unsure_below == -0.3


@pytest.mark.parametrize(
    "text",
    [
        "Please write to ann@example.org before the weekend.",
        "Open the page (https://example.org/a), then wait for {name} or {other}.",
        "{name} has sent you a letter!",
    ],
)
@pytest.mark.filterwarnings("ignore::inkhorn.ModelWarning")
async def test_a_model_that_loses_stand_ins_translates_the_text_around_them(text):
    async def translate(copies):
        model = FunctionModel(lambda sentence: backwards(re.sub(r"X\d+|\[\d+\]", "it", sentence)))
        test = SelfTest((Trial("en", "de", copies, True),), aligns_words=True)
        model.manifest.tasks = replace(model.manifest.tasks, self_test=test)
        warnings = []
        return await inkhorn.translate(model, text, "de", on_warning=warnings.append), len(warnings)

    assert await translate(False) == (await inkhorn.translate(FunctionModel(), text, "de"), 0)
    assert await translate(True) == (text, 1)


async def test_the_short_forms_warn_of_what_a_model_lacks(recwarn):
    model = FunctionModel()
    await inkhorn.translate(model, "The door is open.", "de")
    assert not recwarn
    model.manifest.tasks = replace(model.manifest.tasks, self_test=SelfTest((), aligns_words=False))
    with pytest.warns(inkhorn.ModelWarning, match="function does not align words"):
        await inkhorn.translate(model, "The door is open.", "de")
    with pytest.warns(inkhorn.ModelWarning, match="function does not align words"):
        await inkhorn.translate_file(model, b"The door is open.", "note.md", "de")
