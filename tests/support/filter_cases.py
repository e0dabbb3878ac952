"""Logits and sampling options that both transformers and Inkhorn filter."""

import zlib
from itertools import product

import numpy as np

_OPTIONS = [
    {"temperature": 0.7},
    {"top_k": 1},
    {"top_k": 50, "temperature": 1.3},
    {"top_p": 0.0},
    {"top_p": 0.5},
    {"top_p": 0.75},
    {"top_p": 0.9, "temperature": 0.8},
    {"top_p": 0.9, "top_k": 20},
    {"min_p": 0.05},
    {"min_p": 0.9},
    {"typical_p": 0.2},
    {"typical_p": 0.9, "top_k": 100},
    {"temperature": 1.5, "top_k": 200, "top_p": 0.95, "min_p": 0.01, "typical_p": 0.8},
]
_LOGITS = [[0.5, 0.25, 0.25], [0.125, 0.25, 0.125, 0.25, 0.25], "peaked", "flat"]

# (logits, options, the fewest tokens to keep)
FILTER_CASES = [*product(_LOGITS, _OPTIONS, [1]), *product(["peaked"], _OPTIONS, [3])]


def logits_of(case):
    if isinstance(case, list):
        return np.log(np.array(case)).astype(np.float32)
    # RandomState's stream is frozen across numpy's releases.
    return np.random.RandomState(7).normal(0, {"peaked": 5, "flat": 2}[case], 32128).astype(np.float32)


def summary(tokens, scores):
    """The count, a checksum of the set, and the entropy of the distribution."""
    weights = np.exp(scores.astype(np.float64) - scores.max())
    probabilities = weights / weights.sum()
    entropy = -(probabilities * np.log(probabilities)).sum()
    return [len(tokens), zlib.crc32(str(tokens.tolist()).encode()), round(float(entropy), 6)]
