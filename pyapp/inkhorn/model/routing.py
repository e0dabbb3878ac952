"""The way from one language to another: one model, or two through English."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from inkhorn.languages.codes import base_code
from inkhorn.model.catalog import PIVOT
from inkhorn.model.directions import find_direction, is_flan
from inkhorn.model.manifest import Manifest

Candidate = TypeVar("Candidate")


def find_legs(serving: Callable[[str, str], list[Candidate]], source: str, to: str) -> list[list[Candidate]]:
    """For each leg, what `serving` gives for its two languages. There are none if there is no route."""
    ends = {base_code(source), base_code(to)}
    if len(ends) == 1:
        return []
    if direct := serving(source, to):
        return [direct]
    legs = [serving(source, PIVOT), serving(PIVOT, to)]
    return legs if all(legs) and PIVOT not in ends else []


def choose_models(models: Mapping[Candidate, Manifest], source: str, to: str) -> list[Candidate]:
    """For each leg the first of `models` that has it, or nothing if there is no route."""

    def serving(start: str, end: str) -> list[Candidate]:
        found = [each for each, manifest in models.items() if find_direction(manifest, start, end)]
        return sorted(found, key=lambda each: is_makeshift(models[each], start))

    return [leg[0] for leg in find_legs(serving, source, to)]


def is_makeshift(manifest: Manifest, source: str) -> bool:
    """Out of English, FLAN-T5 is far behind even t5-small."""
    return is_flan(manifest) and base_code(source) == PIVOT
