"""How far int8 is from fp32: mean KL(fp32 ‖ int8) over news text, with fp32's tokens forced."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np

from inkhorn.convert import ensure_converted
from inkhorn.model.loading import open_model
from inkhorn.runtime.native.folders import LocalFolder

BATCH = 16
MOST_NEW_TOKENS = 40


@dataclass(frozen=True)
class Reference:
    prompt: list[int]
    tokens: list[int]  # fp32's greedy continuation
    logprobs: np.ndarray  # [tokens, vocab]


@dataclass(frozen=True)
class Divergence:
    kl: float
    same_top_token: float
    positions: int


async def opened(source, precision, threads=None):
    folder = LocalFolder(ensure_converted(str(source), precision))
    return closing(await open_model(folder, precision, None, {"threads": threads}))


async def walk(model, prompts, choose):
    """Step all prompts together. `choose(index, logprobs)` gives a row's next token, or None to end it."""
    stepper, start = model.language_model, model.manifest.decoder_start_id
    cache = await stepper.start(prompts)
    pending = {index: prompt[-1] if start is None else start for index, prompt in enumerate(prompts)}
    while pending:
        logits = stepper.step(cache, np.array([[token] for token in pending.values()]), ("logits",))[
            "logits"
        ][:, -1]
        logits -= logits.max(axis=1, keepdims=True)
        logprobs = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        chosen = {index: choose(index, row) for index, row in zip(pending, logprobs, strict=True)}
        pending = {index: token for index, token in chosen.items() if token is not None}
        if pending:
            cache.select([row for row, token in enumerate(chosen.values()) if token is not None])


async def references(model, sentences, positions=1000):
    """A translating model translates the sentences; any other model continues them."""
    prefix = model.manifest.tasks.translate.get("de", "")
    ends = np.atleast_1d(model.manifest.generation["eos_token_id"])
    first = model.manifest.generation.get("forced_bos_token_id")
    found = []
    for at in range(0, len(sentences), BATCH):
        prompts = [model.tokenizer.encode(prefix + sentence) for sentence in sentences[at : at + BATCH]]
        seen, written = [[] for _ in prompts], [[] for _ in prompts]

        def greedy(index, logprobs, seen=seen, written=written):
            scores = logprobs.copy()
            if first is not None:  # left to itself, BART repeats it or writes nonsense without it
                scores[first] = -np.inf if written[index] else np.inf
            seen[index].append(logprobs)
            written[index].append(token := int(scores.argmax()))
            return None if token in ends or len(seen[index]) == MOST_NEW_TOKENS else token

        await walk(model, prompts, greedy)
        found += map(Reference, prompts, written, map(np.array, seen))
        if sum(len(reference.tokens) for reference in found) >= positions:
            break
    return found


async def compare(model, expected, batch):
    distances, agreements = [], []
    for at in range(0, len(expected), batch):
        group = expected[at : at + batch]
        places = [0] * len(group)

        def forced(index, logprobs, group=group, places=places):
            reference, place = group[index], places[index]
            truth = reference.logprobs[place]
            distances.append(float(np.exp(truth) @ (truth - logprobs)))
            agreements.append(logprobs.argmax() == truth.argmax())
            places[index] += 1
            return reference.tokens[place] if places[index] < len(reference.tokens) else None

        await walk(model, [reference.prompt for reference in group], forced)
    return Divergence(float(np.mean(distances)), float(np.mean(agreements)), len(distances))


async def divergence(
    source, sentences, *, positions=1000, batches=(1, BATCH), int8_source=None, threads=None
):
    """By batch size. `int8_source` names other int8 files of the same checkpoint."""
    with await opened(source, "fp32", threads) as full:
        expected = await references(full, sentences, positions)
    with await opened(int8_source or source, "int8", threads) as small:
        return {batch: await compare(small, expected, batch) for batch in batches}
