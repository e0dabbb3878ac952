"""py3langid's naive Bayes model, made small enough for a page's start.

The whole model has 100,000 byte n-grams, and takes 4.6 MB to download and 70 MB of memory. `extract()` keeps
the commonest, and counts each of the others as its longest ending that is kept. A site ships the result as a
file beside this one, in place of the library. CPython makes it once, and keeps it in the user's cache.
"""

import io
import zipfile
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkhorn.languages.codes import DETECTABLE

EXTRACT = Path(__file__).with_name("classifier.npz")
_NGRAMS = 16_000
_STEP = 0.5  # nats; log-probabilities are whole multiples of it, which compress well

Indices = NDArray[np.intp]


class _Model(NamedTuple):
    """An Aho-Corasick automaton: a state is a run of bytes, and counts the longest n-gram at its end."""

    codes: list[str]  # twice, for a language with two scripts
    weights: NDArray[np.int8]  # [states, codes]
    moves: memoryview  # the next state, by row and byte
    row_starts: list[int]  # by state


def log_likelihoods(text: str) -> dict[str, float]:
    """In nats, by language. As in py3langid, an n-gram counts by the logarithm of how often it occurs."""
    codes, weights, moves, row_starts = _model()
    state = 0
    counts = Counter([state := moves[row_starts[state] + byte] for byte in text.encode()])
    scores = np.log1p(list(counts.values())) @ weights[list(counts)] * _STEP
    return {codes[index]: float(scores[index]) for index in np.argsort(scores).tolist()}


@cache
def _model() -> _Model:
    with np.load(io.BytesIO(extract())) as arrays:
        row_starts = (arrays["rows"].astype(np.intp) * 256).tolist()
        return _Model(arrays["codes"].tolist(), arrays["weights"], arrays["moves"].ravel().data, row_starts)


def extract() -> bytes:
    if EXTRACT.is_file():
        return EXTRACT.read_bytes()
    from hashlib import sha256

    from py3langid import __version__

    from inkhorn.runtime.native.cache import scratch_folder, user_cache

    recipe = sha256(Path(__file__).read_bytes() + " ".join([__version__, *DETECTABLE]).encode()).hexdigest()
    stored = user_cache() / "detection" / f"{recipe[:16]}.npz"
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(stored) as archive:
        if archive.testzip() is None:
            return stored.read_bytes()
    data = io.BytesIO()
    np.savez(data, **_pruned_model())
    with suppress(OSError), scratch_folder(stored.parent) as scratch:  # the cache may be read-only
        (scratch / stored.name).write_bytes(data.getvalue())
        (scratch / stored.name).replace(stored)
    return data.getvalue()


def _pruned_model() -> dict[str, Any]:
    import lzma

    from py3langid.langid import MODEL_DIR, MODEL_FILE

    # The library's own loader unpacks into the temporary folder, and Inkhorn writes only to its cache.
    with np.load(io.BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as full:
        is_wanted = np.isin(full["classes"], list(DETECTABLE))
        codes, logprobs = full["classes"][is_wanted].tolist(), full["ptc"][:, is_wanted]
        moves, rows, ngrams = full["nextmove"].reshape(-1, 256), full["nextmove_row"], full["out_feat"]
    levels, prefix, suffix = _walk(moves, rows)
    is_ngram = (ngrams >= 0) & (ngrams != ngrams[suffix])
    probabilities = np.zeros((len(rows), len(codes)), np.float32)  # [states, languages]
    probabilities[is_ngram] = np.exp(logprobs[ngrams[is_ngram]], dtype=np.float32)

    frequency = probabilities.sum(axis=1, dtype=np.float64)
    for level in reversed(levels):
        np.add.at(frequency, suffix[level], frequency[level])
    for level in reversed(levels):  # a state that is kept needs its beginning and its ending
        np.maximum.at(frequency, prefix[level], frequency[level])
        np.maximum.at(frequency, suffix[level], frequency[level])
    is_kept = frequency >= np.sort(frequency)[-_NGRAMS]
    renamed = np.cumsum(is_kept) - 1
    for level in levels:
        renamed[level] = np.where(is_kept[level], renamed[level], renamed[suffix[level]])

    merged = np.zeros((is_kept.sum(), probabilities.shape[1]), np.float32)
    np.add.at(merged, renamed, probabilities)
    merged[0] = 0  # the empty run
    merged[merged == 0] = 1  # a state that is no n-gram counts for nothing
    kept_moves, kept_rows = np.unique(renamed[moves[rows[is_kept]]], axis=0, return_inverse=True)
    return {
        "codes": np.array(codes),
        "weights": np.round(np.log(merged) / _STEP).astype(np.int8),
        "moves": kept_moves.astype(np.uint16),
        "rows": kept_rows.ravel().astype(np.uint16),
    }


def _walk(moves: Indices, rows: Indices) -> tuple[list[Indices], Indices, Indices]:
    """The states by their length from 1 up; and each one's longest beginning and ending among the others."""
    prefix, suffix = np.zeros((2, len(rows)), np.intp)
    is_new = np.arange(len(rows)) > 0
    levels = [np.zeros(1, np.intp)]
    while len(last := levels[-1]):
        following = moves[rows[last]]
        index, byte = np.nonzero(is_new[following])
        level = following[index, byte]
        prefix[level] = last[index]
        if len(levels) > 1:
            suffix[level] = moves[rows[suffix[last[index]]], byte]
        is_new[level] = False
        levels.append(level)
    return levels[1:], prefix, suffix
