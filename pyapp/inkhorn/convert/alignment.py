"""The stage that gives the cross-attention of the heads which align words, and the choice of those heads."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, product
from pathlib import Path

import numpy as np

from inkhorn.convert.attention import MASKED
from inkhorn.convert.graph import Graph
from inkhorn.convert.layers import Heads
from inkhorn.convert.shards import ShardWriter
from inkhorn.convert.spec import Stack
from inkhorn.model.calibration import T5_SMALL_ORIGIN
from inkhorn.model.interface import Floats
from inkhorn.model.loading import OpenModel
from inkhorn.model.manifest import Manifest, Precision, Stage

Head = tuple[int, int]  # a decoder layer, and a head of its cross-attention

_MOST_HEADS = 8
_LEAST_OF_BEST = 1 / 3  # of the best head's score; weaker heads only blur
_LEAST_PRECISION = 0.25  # chance gives about 0.13
# By the checkpoint's origin: those with the lowest error rate on gold alignments.
_MEASURED = {T5_SMALL_ORIGIN: [(0, 1), (0, 3), (1, 5), (1, 6), (2, 5), (2, 6), (2, 7)]}

# Most languages in the Latin alphabet copy the names, and nearly all the numbers.
_COPIED = "Anna Berlin 17 Toyota 482 Maria Madrid 2019 Google 63 Peter Oslo 905 Nokia 38 Laura"
_PROBES = 6
_WORDS_IN_PROBE = 8


def with_alignment(manifest: Manifest, chosen: Sequence[Head], heads: Heads, folder: Path) -> Manifest:
    """Write the stage for a model of one precision, whose files are in `folder`."""
    [(precision, variant)], writer = manifest.variants.items(), ShardWriter(folder)
    stages = (*variant.stages, _alignment_stage(chosen, heads, writer, precision))
    return replace(
        manifest,
        variants={precision: replace(variant, stages=stages)},
        files=(*manifest.files, *writer.files.values()),
        parts=manifest.parts | writer.parts,
    )


def _alignment_stage(
    chosen: Sequence[Head], heads: Heads, writer: ShardWriter, precision: Precision
) -> Stage:
    """It has no weights: the queries are the decoder's, and the keys are in the cache."""
    g, size = Graph("alignment", writer, precision), heads.padded_size
    ids = g.input("token_ids", np.int64, "rows", "new")
    mask = g.input("source_mask", np.int32, "prompts", "source")
    by_prompt = g("Concat", g("Shape", mask, end=1), [-1, heads.count, size], axis=0)
    queries, keys = [], []
    for layer, together in groupby(sorted(chosen), lambda head: head[0]):
        numbers = [number for _, number in together]
        query = g.input(f"cross.{layer}.query", np.float32, "tokens", heads.count * size)
        key = g.input(f"past.cross.{layer}.key", np.float32, "prompts", heads.count, "source", size)
        queries.append(g("Gather", g("Reshape", query, by_prompt), numbers, axis=2))
        keys.append(g("Gather", key, numbers, axis=1))
    scores = g(
        "MatMul",
        g("Transpose", g("Concat", *queries, axis=2), perm=[0, 2, 1, 3]),
        g("Transpose", g("Concat", *keys, axis=1), perm=[0, 1, 3, 2]),
    )
    padding = g("Unsqueeze", g("Gather", np.array([MASKED, 0], np.float32), mask), [1, 2])
    attention = g("Softmax", g("Add", g("Mul", scores, np.float32(heads.scale)), padding), axis=3)
    by_row = g("Concat", g("Shape", ids), [len(chosen), -1], axis=0)
    attention = g("Reshape", g("Transpose", attention, perm=[0, 2, 1, 3]), by_row)
    g.output("attention", attention, np.float32, "rows", "new", len(chosen), "source")
    return g.save("always")


def every_head(decoder: Stack) -> list[Head]:
    return list(product(range(decoder.layer_count), range(decoder.heads.count)))


def middle_heads(decoder: Stack) -> list[Head]:
    """For a model that does not translate."""
    return [head for head in every_head(decoder) if head[0] == (decoder.layer_count - 1) // 2]


async def choose_heads(opened: OpenModel, every: Sequence[Head]) -> tuple[list[Head], bool]:
    """The best heads of a translation model whose stage has `every` one, and whether they align at all."""
    if opened.manifest.origin in _MEASURED:
        return _MEASURED[opened.manifest.origin], True
    scores, on_words = await _copying_scores(opened)
    best = np.argsort(-scores, kind="stable")[:_MOST_HEADS]
    chosen = sorted(every[index] for index in best if not scores[index] < scores.max() * _LEAST_OF_BEST)
    # A head may rest on the end token most of the time, as Marian's do. Alignment leaves that part out.
    return chosen, bool(scores[best[0]] > _LEAST_PRECISION * on_words[best[0]])


async def _copying_scores(opened: OpenModel) -> Floats:
    """[2, heads]: how much each looks at the right word of a list, and at any, as it reads them shuffled."""
    tokenizer, model, chance = opened.tokenizer, opened.language_model, random.Random(0)
    *prefix, end = tokenizer.encode(next(iter(opened.manifest.tasks.translate.values())).strip(), plain=True)
    found = []
    for _ in range(_PROBES):
        words = chance.sample(_COPIED.split(), _WORDS_IN_PROBE)
        prompt, places = list(prefix), {}
        for word in words:
            ids = tokenizer.encode(f" {word}", add_special_tokens=False)
            places[word] = slice(len(prompt), len(prompt) + len(ids))
            prompt += ids
        chance.shuffle(words)
        read = [(word, token) for word in words for token in tokenizer.encode_target(f" {word}")]
        tokens = np.array([[model.traits.decoder_start_id, *(token for _, token in read)]], np.int64)
        cache = await model.start([[*prompt, end]])
        attention = cache.run(tokens, ("attention",), last=0)["attention"][0, 1:]
        for (word, _), each in zip(read, attention, strict=True):
            found.append(
                [each[:, part].sum(axis=1) for part in (places[word], slice(len(prefix), len(prompt)))]
            )
    scores: Floats = np.mean(found, axis=0)
    return scores
