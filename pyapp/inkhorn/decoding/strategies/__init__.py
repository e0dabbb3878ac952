"""The strategies, and what each declares to the shared code."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from inkhorn.decoding.options import Feature, Settings


@dataclass(frozen=True)
class Strategy:
    name: str  # for people
    search: str  # its `Search`, as "module.Class" in this package
    chosen_by: Callable[[Settings], object]
    features: Feature
    rows: Callable[[Settings], int] = lambda s: max(s.num_beams, s.num_return_sequences)  # for each prompt
    # How many of a row's best tokens it looks at, or 0 for all. A costly filter can stop at that many.
    top_tokens: Callable[[Settings], int] = lambda s: 0
    takes_best_token: bool = False  # so logits can stay in the runtime, and drafts can be checked
    needs_hidden_states: bool = False

    def search_class(self) -> Any:
        """Imported on first use, so that a page which only translates starts sooner."""
        module, name = self.search.split(".")
        return getattr(import_module(f"{__name__}.{module}"), name)


def candidates_per_beam(settings: Settings) -> int:
    """Enough that a full set of beams goes on, even if every beam's best tokens all end it."""
    return max(2, 1 + len(settings.eos_token_id))


def _top_tokens_of_a_beam(settings: Settings) -> int:
    """All beams may go on from one. Only its end tokens do not go on, unless there are stop strings."""
    if settings.stop_strings:
        return settings.num_beams * candidates_per_beam(settings)
    return settings.num_beams + len(settings.eos_token_id)


# The first that the settings choose is taken.
# fmt: off
STRATEGIES = (
    Strategy("constrained beam search", "constrained.ConstrainedBeamSearch",
             lambda s: s.force_words or s.force_words_ids, Feature.BEAMS | Feature.CONSTRAINTS),
    Strategy("diverse beam search", "diverse.DiverseBeamSearch",
             lambda s: s.num_beams > 1 and s.num_beam_groups > 1, Feature.BEAMS | Feature.GROUPS,
             top_tokens=lambda s: s.num_beams * candidates_per_beam(s)),
    Strategy("beam sampling", "beam_sampling.BeamSampling",
             lambda s: s.num_beams > 1 and s.do_sample, Feature.BEAMS | Feature.SAMPLING,
             top_tokens=lambda s: s.top_k and max(s.top_k, candidates_per_beam(s))),
    Strategy("beam search", "beam.PlainBeamSearch", lambda s: s.num_beams > 1, Feature.BEAMS,
             top_tokens=_top_tokens_of_a_beam),
    Strategy("sampling", "sampling.Sampling", lambda s: s.do_sample, Feature.SAMPLING,
             top_tokens=lambda s: s.top_k),
    Strategy("contrastive search", "contrastive.ContrastiveSearch",
             lambda s: s.penalty_alpha > 0 and s.top_k > 1, Feature.CONTRAST,
             rows=lambda s: s.top_k, needs_hidden_states=True),
    Strategy("greedy search", "greedy.GreedySearch", lambda s: True, Feature(0),
             top_tokens=lambda s: 1, takes_best_token=True),
)
# fmt: on


def strategy_of(settings: Settings) -> Strategy:
    return next(strategy for strategy in STRATEGIES if strategy.chosen_by(settings))
