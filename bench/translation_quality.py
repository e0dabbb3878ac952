"""What the guard against made-up text catches, and what it costs.

    python -m bench.translation_quality news en-de.jsonl [--every 4]
    python -m bench.translation_quality everyday bench/everyday/held-out.txt

News rows have "en" and the reference under the target's code. The everyday sentences are model-written and
have no references: the command prints those that the guard changed or flagged (all with --all), to be read.
"""

import argparse
import asyncio
import json
from collections import Counter
from pathlib import Path

import sacrebleu

import inkhorn
from inkhorn.tasks.translation.incremental import IncrementalTranslator


async def bare_and_guarded(model, sentences, to):
    """For each sentence: the bare model's text, `translate`'s, and its warnings."""
    prefix = model.manifest.tasks.translate[to]
    bare = await model.generate_batch([prefix + each for each in sentences], max_new_tokens=256)
    translator = IncrementalTranslator(model)
    job = await translator.prepare("\n\n".join(sentences))
    warnings = [[] for _ in sentences]
    await translator.run(
        job, to, on_warning=lambda warning: warnings[warning.line // 2].append(warning.reason)
    )
    return list(zip([result.text for result in bare], job.text().split("\n\n"), warnings, strict=True))


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["news", "everyday"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--to", default="de")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--every", type=int, default=1, help="take every nth sentence")
    parser.add_argument("--all", action="store_true", help="also print the sentences without a warning")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    lines = arguments.path.read_text(encoding="utf-8").splitlines()[:: arguments.every]
    rows = [json.loads(line) if arguments.kind == "news" else {"en": line} for line in lines]
    async with await inkhorn.load(arguments.model, threads=arguments.threads) as model:
        results = await bare_and_guarded(model, [row["en"] for row in rows], arguments.to)

    for row, (bare, guarded, warnings) in zip(rows, results, strict=True):
        if arguments.all or warnings or (arguments.kind == "everyday" and bare != guarded):
            print(row["en"], f"  bare:    {bare}", f"  guarded: {guarded}  {' '.join(warnings)}", sep="\n")
    flagged = sum(bool(warnings) for *_, warnings in results)
    print(f"\n{flagged} of {len(rows)} sentences flagged ({flagged / len(rows):.1%})")
    for reason, count in Counter(reason for *_, warnings in results for reason in warnings).most_common():
        print(f"{count:5}  {reason}")
    if arguments.kind == "news":
        references = [[row[arguments.to] for row in rows]]
        for column, name in enumerate(["bare", "guarded"]):
            bleu = sacrebleu.corpus_bleu([each[column] for each in results], references)
            print(f"BLEU {name}: {bleu.score:.2f}")


if __name__ == "__main__":
    asyncio.run(main())
