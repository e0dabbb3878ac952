"""One search per strategy."""

from importlib import import_module

from inkhorn.decoding.search import Search
from inkhorn.decoding.settings import Strategy

_SEARCHES: dict[Strategy, tuple[str, str]] = {
    "greedy search": ("greedy", "GreedySearch"),
    "sampling": ("sampling", "Sampling"),
    "beam search": ("beam", "PlainBeamSearch"),
    "beam sampling": ("beam_sampling", "BeamSampling"),
    "diverse beam search": ("diverse", "DiverseBeamSearch"),
    "constrained beam search": ("constrained", "ConstrainedBeamSearch"),
    "contrastive search": ("contrastive", "ContrastiveSearch"),
}


def search_for(strategy: Strategy) -> type[Search]:
    """Imported on first use, so that a page which only translates starts sooner."""
    module, name = _SEARCHES[strategy]
    search: type[Search] = getattr(import_module(f"{__name__}.{module}"), name)
    return search
