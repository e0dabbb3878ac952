"""Forced passes: the decoder reads a given continuation, and chooses nothing."""

from collections.abc import AsyncIterator, Sequence

import numpy as np

from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.values import Phrase
from inkhorn.errors import InputTooLongError
from inkhorn.model.interface import Floats, LanguageModel
from inkhorn.model.prefill import batches_by_length

_WINDOW = 32  # positions whose logits are in memory at once
_TOKENS_PER_RUN = 384  # of prompts or of continuations, with their padding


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


async def attend_in_batches(
    model: LanguageModel, prompts: Sequence[Phrase], continuations: Sequence[Phrase]
) -> AsyncIterator[tuple[int, Floats]]:
    """Each pair's index, and where the heads look as they read each token: [continuation, heads, prompt].

    No logits are computed. Padding follows a row's tokens, so none of them sees it.
    """
    sizes = [max(map(len, pair)) for pair in zip(prompts, continuations, strict=True)]
    for batch in batches_by_length(sizes, _TOKENS_PER_RUN):
        read = np.zeros((len(batch), 1 + max(len(continuations[index]) for index in batch)), np.int64)
        for row, index in zip(read, batch, strict=True):
            row[: 1 + len(continuations[index])] = [model.traits.decoder_start_id or 0, *continuations[index]]
        cache = await model.start([prompts[index] for index in batch])
        attention = cache.run(read, ("attention",), last=0)["attention"]
        for own, index in zip(attention, batch, strict=True):
            yield index, own[1 : 1 + len(continuations[index]), :, : len(prompts[index])]
        await model.yield_to_loop()
