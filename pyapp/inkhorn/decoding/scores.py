"""Arithmetic on a vocabulary's worth of scores. numpy in Pyodide has no SIMD, so every pass counts."""

import numpy as np
from numpy.typing import NDArray

from inkhorn.model.interface import Floats

Indices = NDArray[np.intp]

_SAMPLE = 1024
_SLACK = 0.1  # far more than rounding moves a sum of log-probabilities


def log_sum_exp(scores: Floats) -> Floats:
    """Over the last axis. A row with every token ruled out gives 0, so that subtracting it is harmless."""
    maxima = scores.max(axis=-1, keepdims=True)
    maxima[maxima == -np.inf] = 0
    sums = np.exp(scores - maxima).sum(axis=-1)
    norms: Floats = maxima[..., 0] + np.log(np.maximum(sums, 1))
    return norms


def softmax(scores: Floats) -> Floats:  # [tokens]
    weights: Floats = np.exp(scores - scores.max())
    weights *= 1 / weights.sum()
    return weights


def at_least_kth(scores: Floats, k: int) -> Indices:  # [tokens]
    """Where the `k` highest scores are, with all that tie with the last, in order of position.

    Where fewer are possible, those that are ruled out may be missing.
    """
    if k >= len(scores):
        return np.arange(len(scores))
    # The k-th best of a sample is a floor for the k-th best of all, and few scores pass it:
    # tokenizers give the low ids to common tokens.
    floor = np.partition(scores[: max(_SAMPLE, k)], -k)[-k]
    places: Indices = (scores >= floor if floor > -np.inf else scores > floor).nonzero()[0]
    survivors = scores[places]
    if len(places) > k:
        places = places[survivors >= np.partition(survivors, -k)[-k]]
    return places


def best(scores: Floats, k: int) -> Indices:  # [tokens]
    """Where the `k` highest scores are, best first, without tokens that are ruled out."""
    places = at_least_kth(scores, k)
    places = places[scores[places] > -np.inf]
    return places[np.argsort(-scores[places], kind="stable")[:k]]


def best_totals(logits: Floats, log_norms: Floats, sums: Floats, k: int) -> tuple[Indices, Floats]:
    """The `best` of all rows' log-probabilities plus their `sums`, and those totals. Few are computed."""
    offsets = sums - log_norms
    sample = logits[0, : max(_SAMPLE, 2 * k)]
    floor = np.partition(sample, -k)[-k] + offsets[0] - _SLACK if k < len(sample) else -np.inf
    with np.errstate(invalid="ignore"):  # with no floor, a row that is ruled out gets NaN, which none passes
        places = (logits >= (floor - offsets)[:, None]).ravel().nonzero()[0]
    rows = places // logits.shape[1]
    totals = logits.ravel()[places] - log_norms[rows] + sums[rows]
    chosen = best(totals, k)
    return places[chosen], totals[chosen]
