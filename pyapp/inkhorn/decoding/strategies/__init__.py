"""One search per strategy."""

from inkhorn.decoding.search import Search
from inkhorn.decoding.settings import Strategy
from inkhorn.decoding.strategies.greedy import GreedySearch

SEARCHES: dict[Strategy, type[Search]] = {
    "greedy search": GreedySearch,
}
