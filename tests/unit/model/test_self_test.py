from types import SimpleNamespace

from inkhorn.model.calibration import Calibration, SelfTest, Trial
from inkhorn.model.manifest import Tasks
from inkhorn.model.self_test import calibration_for, shortcomings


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
