"""BLEU of a model in each direction, bare and through `Translator`. See docs/languages.md.

    python -m bench.directions FOLDER de-en fr-en --model google/flan-t5-base [--every 10] [--bare]

FOLDER has PAIR/flores-dev.CODE, one sentence a line, as evaluation/ has in
mozilla/firefox-translations-models. With --bare, a T5 can be tried in a direction that is not on offer.
"""

import argparse
import asyncio
from collections import Counter
from pathlib import Path

import sacrebleu

import inkhorn
from inkhorn.languages.codes import english_name


async def bare(model, sentences, source, to):
    names = english_name(source), english_name(to)
    prompts = [f"translate {names[0]} to {names[1]}: {each}" for each in sentences]
    return [each.text for each in await model.generate_batch(prompts, max_new_tokens=200)]


async def through_translator(model, sentences, source, to):
    result = await inkhorn.Translator([model]).translate(
        "\n\n".join(sentences), to, source=source, on_warning=id
    )
    return result.text.split("\n\n"), Counter(each.level for each in result.segments)


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("directions", nargs="+")
    parser.add_argument("--model", default="google/flan-t5-base")
    parser.add_argument("--every", type=int, default=10, help="take every nth sentence")
    parser.add_argument("--bare", action="store_true", help="the model alone")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()

    def read(direction, code):
        text = (arguments.folder / direction / f"flores-dev.{code}").read_text(encoding="utf-8")
        return text.rstrip("\n").split("\n")[:: arguments.every]

    async with await inkhorn.load(arguments.model, threads=arguments.threads) as model:
        for direction in arguments.directions:
            source, to = direction.split("-")
            sentences, references = read(direction, source), [read(direction, to)]
            score = sacrebleu.corpus_bleu(await bare(model, sentences, source, to), references).score
            line = f"{direction}, {len(sentences)} sentences: bare {score:.1f}"
            if not arguments.bare:
                texts, levels = await through_translator(model, sentences, source, to)
                line += f", Translator {sacrebleu.corpus_bleu(texts, references).score:.1f}, {dict(levels)}"
            print(line, flush=True)


if __name__ == "__main__":
    asyncio.run(main())
