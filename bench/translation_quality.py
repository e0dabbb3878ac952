"""What the rules around a translation model mend and mark, and what they cost. See docs/trust.md.

    python -m bench.translation_quality facts bench/everyday/facts-held-out.tsv --to fr
    python -m bench.translation_quality everyday bench/everyday/held-out.txt
    python -m bench.translation_quality news en-de.jsonl [--every 4]

facts     Each row has a sentence, and what its German and its French must have: ";" parts the facts, and "|"
          the ways to write one.
everyday  One sentence a line. labels.tsv, beside it, judges translations as ok, minor or critical. Those
          that it lacks are printed, to be read and added.
news      JSON rows with "en", and the reference under the target's code.
"""

import argparse
import asyncio
import json
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import sacrebleu

import inkhorn

LEVELS = ["ok", "unsure", "doubtful", "kept"]
WARNED = LEVELS[2:]


class Row(NamedTuple):
    source: str
    bare: str  # the model's own translation
    text: str
    level: str


async def translate_all(model, sentences, to):
    prefix = model.manifest.tasks.translate[to]
    bare = await model.generate_batch([prefix + each for each in sentences], max_new_tokens=256)
    result = await inkhorn.Translator([model]).translate("\n\n".join(sentences), to=to, on_warning=id)
    levels = ["ok"] * len(sentences)
    for segment in result.segments:
        index = int(segment.place.split()[-1]) // 2
        levels[index] = max(levels[index], segment.level, key=LEVELS.index)
    columns = sentences, [each.text for each in bare], result.text.split("\n\n"), levels
    return [Row(*each) for each in zip(*columns, strict=True)]


def share(count, total):
    return f"{count} of {total} ({count / max(total, 1):.1%})"


def has_facts(text, facts):
    text = " ".join(text.split())
    as_times = re.sub(
        r"\b0?(\d\d?)(?:(?:[.:]| ?h ?| heures )(\d\d)\b| Uhr| ?h\b| heures?)",
        lambda found: f"{found[1]}:{found[2] or '00'}",
        text,
    )

    def has(form):
        number = rf"(?<!\d)(?<!\d[.,:]){re.escape(form)}(?![.,:]?\d)"
        pattern = number if re.search(r"\d", form) else re.escape(form)
        return re.search(pattern, as_times if ":" in form else text, re.I)

    return all(any(map(has, fact.split("|"))) for fact in facts.split(";"))


def report_facts(rows, wanted):
    right = [has_facts(row.text, facts) for row, facts in zip(rows, wanted, strict=True)]
    wrong = [row for row, is_right in zip(rows, right, strict=True) if not is_right]
    for row in wrong:
        print(row.source, f"  {row.text}  [{row.level}]", sep="\n")
    print("Right, bare model:", share(sum(map(has_facts, (row.bare for row in rows), wanted)), len(rows)))
    print("Right:", share(sum(right), len(rows)))
    print("Wrong without a warning:", share(sum(row.level not in WARNED for row in wrong), len(rows)))


def report_everyday(rows, path):
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    labels = {(source, text): label for label, source, text in (line.split("\t") for line in lines)}
    missing = {(row.source, text): row for row in rows for text in (row.bare, row.text)}
    for source, text in (pair for pair in missing if pair not in labels):
        print("?", source, text, sep="\t")
    now = {row: labels.get((row.source, row.text)) for row in rows}
    critical = [row for row in rows if "critical" in (labels.get((row.source, row.bare)), now[row])]
    mended = sum(now[row] in ("ok", "minor") for row in critical)
    marked = sum(now[row] == "critical" and row.level != "ok" for row in critical)
    print(f"Critical errors mended ({mended}) or marked ({marked}):", share(mended + marked, len(critical)))
    for label in ("ok", "minor"):
        own = [row for row in rows if now[row] == label]
        print(f"Marked, of those labelled {label}:", share(sum(row.level != "ok" for row in own), len(own)))


def report_news(rows, references):
    for name, texts in (("bare model", [row.bare for row in rows]), ("Inkhorn", [row.text for row in rows])):
        print(f"BLEU, {name}: {sacrebleu.corpus_bleu(texts, [references]).score:.2f}")
    print("With a warning:", share(sum(row.level in WARNED for row in rows), len(rows)))


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["facts", "everyday", "news"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--to", default="de")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--every", type=int, default=1, help="take every nth sentence")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    lines = arguments.path.read_text(encoding="utf-8").splitlines()[:: arguments.every]
    if arguments.kind == "news":
        table = [json.loads(line) for line in lines]
    else:
        table = [dict(zip(("en", "de", "fr"), line.split("\t"), strict=False)) for line in lines]
    async with await inkhorn.load(arguments.model, threads=arguments.threads) as model:
        rows = await translate_all(model, [each["en"] for each in table], arguments.to)

    if arguments.kind == "everyday":
        report_everyday(rows, arguments.path.with_name("labels.tsv"))
    else:
        report = report_facts if arguments.kind == "facts" else report_news
        report(rows, [each[arguments.to] for each in table])
    print("Levels:", dict(Counter(row.level for row in rows)))


if __name__ == "__main__":
    asyncio.run(main())
