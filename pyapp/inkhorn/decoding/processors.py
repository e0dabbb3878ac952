"""Calling the caller's own logits processors."""

from collections.abc import Sequence

import numpy as np

from inkhorn.decoding.job import Job
from inkhorn.decoding.settings import Phrase
from inkhorn.errors import OptionError
from inkhorn.model.interface import Floats

_HUGE = 1e20


def run_processors(job: Job, sequences: Sequence[Phrase], scores: Floats) -> Floats:  # [rows, vocab]
    """`sequences` start with the decoder's prefix. As in transformers, short ones are padded on the left."""
    if not job.settings.processors or not sequences:
        return scores
    length = max(map(len, sequences))
    token_ids = np.array([(job.pad_id,) * (length - len(one)) + one for one in sequences], np.int64)
    for processor in job.settings.processors:
        answer = processor(token_ids, scores)
        name = getattr(processor, "__name__", type(processor).__name__)
        if not isinstance(answer, np.ndarray) or answer.shape != scores.shape:
            found = f"the shape {answer.shape}" if isinstance(answer, np.ndarray) else type(answer).__name__
            raise OptionError(
                f"The processor {name} must return scores of shape {scores.shape}, not {found}."
            )
        scores = answer.astype(np.float32)
        if np.isnan(scores).any():
            raise OptionError(f"The processor {name} returned NaN. To rule a token out, use -inf.")
        # Larger scores, such as +inf for "this token", would overflow into NaN.
        np.minimum(scores, _HUGE, out=scores)
        scores[scores < -_HUGE] = -np.inf
    return scores
