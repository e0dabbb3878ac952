"""How far int8 is from fp32, in CPython."""

import json
import subprocess
from pathlib import Path

import sacrebleu

import inkhorn
from bench.bench import SkippedError
from bench.divergence import divergence
from bench.figures import Figure
from bench.preparation import CHAT, HERE, PROMPT, TRANSLATE, prepare_optimum
from tests.exports.environment import exporter_python

# Exporting a larger model takes minutes, and gigabytes.
WITH_STOCK_INT8 = (TRANSLATE, PROMPT, CHAT)


async def kl(bench):
    """KL divergence from fp32 for each --model: ours, and the peer's stock int8 files."""
    # Spread over the text, since only as many are used as give the positions.
    pool = bench.texts.sentences(bench.size(160, 2))
    sentences = pool[::4] + pool[2::4] + pool[1::2]
    settings = {"positions": bench.size(1000, 1), "threads": bench.threads}
    for model in bench.arguments.models:
        ours = await divergence(model, sentences, **settings)
        stock = {}
        if model in WITH_STOCK_INT8:
            stock = await divergence(model, sentences, int8_source=prepare_optimum(model), **settings)
        for batch, found in ours.items():
            label = f"KL from fp32, {Path(model).name}, {'alone' if batch == 1 else f'in batches of {batch}'}"
            note = f"{found.positions:,} positions; the top token is fp32's at {found.same_top_token:.1%}"
            note += f", and with stock int8 at {stock[batch].same_top_token:.1%}." if stock else "."
            others = [stock[batch].kl] if stock else []
            yield Figure(label, "", [found.kl], others, "stock int8", "value", 0.015, note)


def _news(bench, every):
    """The prompts, and a function that scores their translations."""
    if bench.texts.news is None:
        raise SkippedError("BLEU needs reference translations, and the built-in text has none. Pass --data.")
    rows = bench.texts.news[::every][: bench.size(None, 4)]
    prompts = [f"translate English to German: {row['en']}" for row in rows]
    return prompts, lambda texts: [sacrebleu.corpus_bleu(texts, [[row["de"] for row in rows]]).score]


async def _batched(model, prompts, **options):
    return [result.text for result in await model.generate_batch(prompts, **options)]


async def bleu(bench):
    """BLEU of t5-small on all of en-de.jsonl: int8 with every shortcut, against fp32 with none."""
    prompts, score = _news(bench, 1)
    async with await inkhorn.load(TRANSLATE, "fp32", threads=bench.threads) as model:
        full = score(await _batched(model, prompts, max_new_tokens=256, shortcuts=False))
    # Both ways, because some shortcuts work only on a lone sentence and some only in a batch.
    async with await inkhorn.load(TRANSLATE, "int8", threads=bench.threads) as model:
        batched = score(await _batched(model, prompts, max_new_tokens=256))
        alone = score([(await model.generate(each, max_new_tokens=256)).text for each in prompts])
    for way, found in (("one by one", alone), ("in batches", batched)):
        yield Figure(
            f"BLEU of int8 on {len(prompts):,} sentences, {way}", "BLEU", found, full, "fp32", "gap", 0.4
        )


async def beams(bench):
    """BLEU of greedy search and of 4 beams on a quarter of en-de.jsonl, beside transformers' own."""
    prompts, score = _news(bench, 4)
    script = [exporter_python(), HERE / "exports" / "transformers_output.py", TRANSLATE]
    for name, count in (("greedy search", 1), ("4 beams", 4)):
        options = {"num_beams": count, "max_new_tokens": 256}
        command = [*script, json.dumps(options)]
        theirs = json.loads(subprocess.check_output(command, input=json.dumps(prompts), text=True))
        for precision in ("fp32", "int8"):
            async with await inkhorn.load(TRANSLATE, precision, threads=bench.threads) as model:
                ours = await _batched(model, prompts, **options)
            label = f"BLEU of {name} on {len(prompts)} sentences, {precision}"
            note = f"{sum(map(str.__eq__, ours, theirs))} translations are the same."
            yield Figure(label, "BLEU", score(ours), score(theirs), "transformers", "gap", note=note)
