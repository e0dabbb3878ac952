"""Forced passes: the decoder reads a given continuation, and chooses nothing."""

from collections.abc import AsyncIterator

import numpy as np

from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.values import Phrase
from inkhorn.errors import InputTooLongError
from inkhorn.model.interface import LanguageModel

_WINDOW = 32  # positions whose logits are in memory at once


async def score_windows(
    model: LanguageModel, prompt: EncodedPrompt, continuation: Phrase, prefill_window: int | None
) -> AsyncIterator[list[float]]:
    if len(continuation) > prompt.max_new_tokens:
        raise InputTooLongError(
            f"The continuation has {len(continuation)} tokens, but this model has room for "
            f"{prompt.max_new_tokens} after this prompt."
        )
    if not continuation:
        return
    cache = await model.start([prompt.tokens], window=prefill_window)
    read = np.array([[prompt.prefix[-1], *continuation[:-1]]], np.int64)
    window = _WINDOW if model.traits.can_draft else 1
    for start in range(0, len(continuation), window):
        tokens = list(continuation[start : start + window])
        step = model.step(cache, read[:, start : start + window], ("logits", "log_norms"), last=len(tokens))
        norms = step["log_norms"]
        yield (step["logits"][0, np.arange(len(tokens)), tokens] - norms[0]).tolist()
        await model.yield_to_loop()
