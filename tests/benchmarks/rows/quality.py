"""How far int8 is from fp32, in CPython."""

from pathlib import Path

import sacrebleu

import inkhorn
from tests.benchmarks.bench import SkippedError
from tests.benchmarks.divergence import divergence
from tests.benchmarks.figures import Figure
from tests.benchmarks.preparation import TRANSLATE, prepare_optimum


async def kl(bench):
    """KL divergence from fp32 for each --model: ours, and the peer's stock int8 files."""
    # Spread over the text, since only as many are used as give the positions.
    pool = bench.texts.sentences(bench.size(160, 2))
    sentences = pool[::4] + pool[2::4] + pool[1::2]
    settings = {"positions": bench.size(1000, 1), "threads": bench.threads}
    for model in bench.arguments.models:
        ours = await divergence(model, sentences, **settings)
        stock = await divergence(model, sentences, int8_source=prepare_optimum(model), **settings)
        for batch, found in ours.items():
            label = f"KL from fp32, {Path(model).name}, {'alone' if batch == 1 else f'in batches of {batch}'}"
            note = (
                f"{found.positions:,} positions; the top token is fp32's at {found.same_top_token:.1%}, "
                f"and with stock int8 at {stock[batch].same_top_token:.1%}."
            )
            yield Figure(label, "", [found.kl], [stock[batch].kl], "stock int8", "value", 0.015, note)


async def bleu(bench):
    """BLEU of t5-small on all of en-de.jsonl: int8 with every shortcut, against fp32 with none."""
    if bench.texts.news is None:
        raise SkippedError("BLEU needs reference translations, and the built-in text has none. Pass --data.")
    rows = bench.texts.news[: bench.size(None, 4)]
    prompts = [f"translate English to German: {row['en']}" for row in rows]

    def score(results):
        return [sacrebleu.corpus_bleu([each.text for each in results], [[row["de"] for row in rows]]).score]

    async with await inkhorn.load(TRANSLATE, "fp32", threads=bench.threads) as model:
        full = score(await model.generate_batch(prompts, max_new_tokens=256, shortcuts=False))
    # Both ways, because some shortcuts work only on a lone sentence and some only in a batch.
    async with await inkhorn.load(TRANSLATE, "int8", threads=bench.threads) as model:
        batched = score(await model.generate_batch(prompts, max_new_tokens=256, shortcuts=True))
        alone = score([await model.generate(each, max_new_tokens=256, shortcuts=True) for each in prompts])
    for way, found in (("one by one", alone), ("in batches", batched)):
        yield Figure(
            f"BLEU of int8 on {len(rows):,} sentences, {way}", "BLEU", found, full, "fp32", "gap", 0.4
        )
