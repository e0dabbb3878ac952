"""ROUGE-2 of quoted summaries against writers' summaries, beside the first three sentences.

    python -m bench.summary_quality writer_summaries.json [--every 2] [--start 0]

The file is that of Zhang et al., 2023 (github.com/Tiiiger/benchmark_llm_summarization). It needs the package
rouge-score. See docs/summaries.md.
"""

import argparse
import asyncio
import json
from pathlib import Path
from statistics import mean

from rouge_score.rouge_scorer import RougeScorer

from inkhorn.tasks.reading.outline import read_outline
from inkhorn.tasks.reading.quoting import LENGTHS, key_sentences


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--every", type=int, default=2)
    parser.add_argument("--start", type=int, default=0)
    arguments = parser.parse_args()
    articles = {}
    for row in json.loads(arguments.path.read_text(encoding="utf-8")):
        articles.setdefault(row["article_id"], (row["article"], []))[1].append(row["summary"])
    scorer, rows = RougeScorer(["rouge2"], use_stemmer=True), {}
    for article, references in list(articles.values())[arguments.start :: arguments.every]:
        outline = await read_outline(article)
        summaries = {"first three": outline.sentences[:3]}
        summaries |= {length: key_sentences(outline, length) for length in LENGTHS}
        for name, sentences in summaries.items():
            text = " ".join(each.text for each in sentences)
            score = mean(scorer.score(each, text)["rouge2"].fmeasure for each in references)
            rows.setdefault(name, []).append((100 * score, len(text.split()), len(sentences)))
    for name, figures in rows.items():
        score, words, count = map(mean, zip(*figures, strict=True))
        print(f"{name:12} ROUGE-2 {score:.1f}, {words:.0f} words, {count:.1f} sentences, of {len(figures)}")


if __name__ == "__main__":
    asyncio.run(main())
