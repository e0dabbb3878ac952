"""In the page: a further question about 30,000 words, against the same question about one page of them.

    python -m bench.question_speed SITE xquad.en.json FILLER.txt

SITE is a built site with flan-t5-base. FILLER is any long English text. See docs/asking.md.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from tests.support.browsers import chromium
from tests.support.hosts import serving
from tests.support.visitor import visiting

WORDS, PAGE = 30_000, 4  # paragraphs of a page


async def seconds_for(visitor, text, questions):
    await visitor.find("#summarize-input").fill(text)
    times = []
    for question in (questions[0], *questions):  # the first also reads the text
        await visitor.find("#ask-input").fill(question)
        started = time.perf_counter()
        await visitor.keyboard.press("Enter")
        await visitor.wait()
        times.append(time.perf_counter() - started)
    return times[0], sum(times[1:]) / len(questions)


async def main(site, xquad, filler):
    articles = json.loads(xquad.read_text(encoding="utf-8"))["data"][:24]
    page = articles[1]["paragraphs"][:PAGE]
    questions = [each["question"] for paragraph in page for each in paragraph["qas"][:2]]
    long = "\n\n".join(each["context"] for article in articles for each in article["paragraphs"])
    rest = filler.read_text(encoding="utf-8").split()[: WORDS - len(long.split())]
    long += "".join("\n\n" + " ".join(rest[at : at + 120]) for at in range(0, len(rest), 120))
    texts = {"page": "\n\n".join(each["context"] for each in page), "long": long}
    with serving(site) as url:
        async with chromium() as browser, visiting(browser, url) as visitor:
            await visitor.go_to("Summarise")
            for name in ("page", "long", "long", "page"):
                first, further = await seconds_for(visitor, texts[name], questions)
                print(f"{len(texts[name].split()):6,} words: first {first:.2f} s, further {further:.2f} s")


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
