"""How well words are aligned, and how often marks land on exactly their words.

    python -m bench.word_alignment gold FOLDER [--half tuning]
    python -m bench.word_alignment marks bench/alignment/held-out.txt

FOLDER holds enfr.src-tgt and enfr.gold from the examples of neulab/awesome-align (Och and Ney, 2000). The
first, third, fifth … pair are for tuning, and the others are held out.

A line of marks has an English sentence, its German and its French, with " | " between them. Brackets enclose
what is marked. Where they change places, a digit after one says which of the source's it is. The sentences
are model-written, the translations are t5-small's, and their brackets are model-labelled.
"""

import argparse
import asyncio
import re
import time
from pathlib import Path

import inkhorn
from inkhorn.documents.text.alignment import align_words
from inkhorn.documents.text.passage import PassageBuilder, pair_marks
from inkhorn.documents.text.placement import carry_marks
from inkhorn.tasks.translation.alignment import SentencePair, align
from inkhorn.tasks.translation.route import Route


async def both_ways(model, to, pairs):
    """The alignments by each method."""
    started = time.perf_counter()
    by_attention = await align(Route.through([model], "en", to, {}).legs, pairs)
    print(f"{to}: {(time.perf_counter() - started) / len(pairs) * 1000:.1f} ms a sentence")
    return {"attention": by_attention, "proportion": [align_words(*pair[:2]) for pair in pairs]}


def error_rate(pairs, alignments, gold):
    """Gold links count words from 1. "2-3" is a sure one, and "2p3" a possible one."""
    right = total = 0
    for pair, alignment, line in zip(pairs, alignments, gold, strict=True):
        sure, possible = (
            {(int(a) - 1, int(b) - 1) for a, b in re.findall(rf"(\d+){sign}(\d+)", line)}
            for sign in ("-", "[-p]")
        )
        found = {
            (pair.source.count(" ", 0, here[0]), pair.translation.count(" ", 0, there[0]))
            for here, there in alignment.pairs()
        }
        right += len(found & sure) + len(found & possible)
        total += len(found) + len(sure)
    return 1 - right / total


async def measure_gold(model, folder, half):
    rows, gold = (
        (folder / f"enfr.{kind}").read_text(encoding="utf-8").splitlines()[half == "held-out" :: 2]
        for kind in ("src-tgt", "gold")
    )
    pairs = [SentencePair(*(" ".join(side.split()) for side in row.split("|||"))) for row in rows]
    for method, alignments in (await both_ways(model, "fr", pairs)).items():
        print(f"By {method}: error rate {error_rate(pairs, alignments, gold):.3f} on {len(pairs)} pairs")


def read_marked(text):
    """The markup of each closing mark is its range's number."""
    builder, opened, count = PassageBuilder(), [], 0
    for part in re.split(r"(\[|\]\d?)", text):
        if part == "[":
            opened.append(count := count + 1)
            builder.mark("open", "[")
        elif part.startswith("]"):
            number = opened.pop()
            builder.mark("close", f"]{part[1:] or number}")
        else:
            builder.text(part)
    return builder.build(1, 0, 0)


def ranges(passage):
    marks = passage.marks if passage else ()
    return {(marks[b].markup, marks[a].offset, marks[b].offset) for a, b in pair_marks(marks).items()}


async def measure_marks(model, path):
    rows = [list(map(read_marked, row.split(" | "))) for row in path.read_text(encoding="utf-8").splitlines()]
    for column, to in enumerate(("de", "fr"), 1):
        pairs = [SentencePair(row[0].text, row[column].text) for row in rows]
        for method, alignments in (await both_ways(model, to, pairs)).items():
            right = total = 0
            for row, alignment in zip(rows, alignments, strict=True):
                placed, wanted = carry_marks(row[0], row[column].text, alignment), ranges(row[column])
                right, total = right + len(wanted & ranges(placed)), total + len(wanted)
                if method == "attention" and wanted - ranges(placed):
                    print(f"  {row[column].markup()}\n    got {placed and placed.markup()}")
            print(f"{to}, by {method}: {right} of {total} marks on exactly their words ({right / total:.1%})")


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["gold", "marks"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    async with await inkhorn.load(arguments.model, threads=arguments.threads) as model:
        if arguments.kind == "gold":
            await measure_gold(model, arguments.path, arguments.half)
        else:
            await measure_marks(model, arguments.path)


if __name__ == "__main__":
    asyncio.run(main())
