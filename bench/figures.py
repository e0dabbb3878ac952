"""A measured figure, what it is compared with, and its target."""

from dataclasses import dataclass, field
from statistics import median
from typing import Literal

HIGHER_IS_BETTER = {"tokens/s", "BLEU"}


@dataclass(frozen=True)
class Figure:
    label: str
    unit: str
    ours: list[float]  # one for each run
    others: list[float] = field(default_factory=list)
    other_name: str = ""
    # "lead": how many times better ours is. "cost": how many times worse. "gap": by how much it is worse.
    # "value": ours alone. A lead must reach the target, and the others must not pass it.
    judged: Literal["lead", "cost", "gap", "value"] = "lead"
    target: float | None = None
    note: str = ""

    def score(self, ours=None, other=None):
        ours = median(self.ours) if ours is None else ours
        if self.judged == "value":
            return ours
        other = median(self.others) if other is None else other
        more, less = (ours, other) if self.unit in HIGHER_IS_BETTER else (other, ours)
        if self.judged == "gap":
            return less - more
        return more / less if self.judged == "lead" else less / more

    def score_by_run(self):
        return [self.score(*pair) for pair in zip(self.ours, self.others, strict=True)]

    @property
    def met(self):
        if self.target is None:
            return None
        return self.score() >= self.target if self.judged == "lead" else self.score() <= self.target

    def cells(self):
        """Label, ours, the other, the comparison, the target and the verdict."""
        other = f"{self._spread(self.others)}, {self.other_name}" if self.others else ""
        score = number(self.score())
        compared = {"lead": f"{score}× as fast", "cost": f"{score}× the time", "value": ""}.get(self.judged)
        if compared is None:
            compared = f"{number(abs(self.score()))} {self.unit} {'behind' if self.score() > 0 else 'ahead'}"
        targets = {"lead": "≥ {:g}×", "cost": "≤ {:g}×", "gap": "≤ {:g} {} behind", "value": "≤ {:g} {}"}
        target = "" if self.target is None else targets[self.judged].format(self.target, self.unit).strip()
        verdict = {None: "", True: "met", False: "**not met**"}[self.met]
        return [self.label, self._spread(self.ours), other, compared, target, verdict]

    def __str__(self):
        return " | ".join(filter(None, [*self.cells(), self.note]))

    def _spread(self, samples):
        middle = f"{number(median(samples))} {self.unit}".strip()
        return f"{middle} ({number(min(samples))}–{number(max(samples))})" if len(samples) > 1 else middle


def number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
