"""Arithmetic on a vocabulary's worth of scores. numpy in Pyodide has no SIMD, so every pass counts."""

import numpy as np
from numpy.typing import NDArray

from inkhorn.model.steps import Floats

Indices = NDArray[np.intp]

_SAMPLE = 1024


def log_sum_exp(scores: Floats) -> Floats:
    """Over the last axis. A row with every token ruled out gives 0, so that subtracting it is harmless."""
    peaks = scores.max(axis=-1, keepdims=True)
    peaks[peaks == -np.inf] = 0
    sums = np.exp(scores - peaks).sum(axis=-1)
    norms: Floats = peaks[..., 0] + np.log(np.maximum(sums, 1))
    return norms


def softmax(scores: Floats) -> Floats:  # [tokens]
    weights: Floats = np.exp(scores - scores.max())
    weights *= 1 / weights.sum()
    return weights


def at_least_kth(scores: Floats, k: int) -> Indices:  # [tokens]
    """Where the `k` highest scores are, with all that tie with the last, in order of position."""
    if k >= len(scores):
        return np.arange(len(scores))
    # The k-th best of a sample is a floor for the k-th best of all, and few scores pass it:
    # tokenizers give the low ids to common tokens.
    floor = np.partition(scores[: max(_SAMPLE, k)], -k)[-k]
    places: Indices = (scores >= floor).nonzero()[0]
    survivors = scores[places]
    if len(places) > k:
        places = places[survivors >= np.partition(survivors, -k)[-k]]
    return places


def best(scores: Floats, k: int) -> Indices:  # [tokens]
    """Where the `k` highest scores are, best first, without tokens that are ruled out."""
    places = at_least_kth(scores, k)
    places = places[scores[places] > -np.inf]
    return places[np.argsort(-scores[places], kind="stable")[:k]]
