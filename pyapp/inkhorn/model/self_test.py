"""What follows from the test that a conversion gave a translation model."""

from dataclasses import replace

from inkhorn.languages.codes import base_code
from inkhorn.model.calibration import Calibration, Trial, usual_calibration
from inkhorn.model.manifest import Manifest

_NEVER = -1e9  # no confidence is below it


def calibration_for(manifest: Manifest, source: str, target: str) -> Calibration:
    """What the manifest states, or else what the self-test found, or else what is usual for such a model."""
    calibration, trial = manifest.tasks.calibration, _nearest_trial(manifest, source, target)
    if calibration == Calibration():
        calibration = usual_calibration(manifest.family, manifest.name)
        if trial and not trial.knows_its_doubt:
            calibration = Calibration(unsure_below=_NEVER, unsure_below_in={}, least_confidence=_NEVER)
        elif trial and trial.unsure_below is not None and trial.least_confidence is not None:
            calibration = Calibration(
                unsure_below=trial.unsure_below, unsure_below_in={}, least_confidence=trial.least_confidence
            )
    return (
        replace(calibration, copies_stand_ins=False) if trial and not trial.copies_stand_ins else calibration
    )


def aligns_words(manifest: Manifest) -> bool:
    return manifest.tasks.self_test is None or manifest.tasks.self_test.aligns_words


def shortcomings(manifest: Manifest, direction: tuple[str, str] | None = None) -> list[str]:
    """A sentence for each feature that the model translates without, in this direction or in any."""
    if (test := manifest.tasks.self_test) is None:
        return []
    nearest = direction and _nearest_trial(manifest, *direction)
    trials = [nearest] if nearest else test.trials

    def where(failed: list[Trial]) -> str:
        pairs = ", ".join(f"{trial.source} to {trial.target}" for trial in failed)
        return manifest.name + (f" ({pairs})" if len(failed) < len(trials) else "")

    found = []
    if failed := [trial for trial in trials if not trial.copies_stand_ins]:
        found.append(
            f"{where(failed)} often loses links and placeholders, so the text around them may be "
            "translated in pieces."
        )
    if not test.aligns_words:
        found.append(
            f"{manifest.name} does not align words, so bold and links are placed in proportion, and may "
            "land on other words."
        )
    if failed := [trial for trial in trials if not trial.knows_its_doubt]:
        found.append(
            f"{where(failed)} does not show when it is unsure, so no sentence is marked for its doubt."
        )
    return found


def _nearest_trial(manifest: Manifest, source: str, target: str) -> Trial | None:
    """Only a few directions are tried. The target matters more than the source."""
    test = manifest.tasks.self_test
    return max(
        test.trials if test else (),
        key=lambda trial: (trial.target == base_code(target), trial.source == base_code(source)),
        default=None,
    )
