"""How well `ask` answers. See docs/asking.md.

    python -m bench.answer_quality xquad xquad.en.json [--every 6] [--start 3]
    python -m bench.answer_quality everyday [NAME...]

XQuAD is by Artetxe et al., 2020 (github.com/google-deepmind/xquad). The documents in bench/questions are
model-written, and their questions model-labelled: words of the answer, "yes:" or "no:" with words of the
quote, or "-" if the document does not say.
"""

import argparse
import asyncio
import json
import re
import string
from collections import Counter
from pathlib import Path
from statistics import mean

import inkhorn

QUESTIONS = Path(__file__).parent / "questions"
ARTICLES = 24
FOLDS = 5  # a question is asked again of the text without every fifth paragraph, its own among them


def f1(found, expected):
    """As SQuAD defines it."""
    first, second = (
        re.sub(
            r"\b(a|an|the)\b", " ", each.lower().translate(dict.fromkeys(map(ord, string.punctuation)))
        ).split()
        for each in (found, expected)
    )
    return 2 * (Counter(first) & Counter(second)).total() / (len(first) + len(second) or 1)


async def xquad(model, arguments):
    articles = json.loads(Path(arguments.names[0]).read_text(encoding="utf-8"))["data"][:ARTICLES]
    paragraphs = [each for article in articles for each in article["paragraphs"]]
    questions = [(at, each) for at, paragraph in enumerate(paragraphs) for each in paragraph["qas"]]
    questions = questions[arguments.start :: arguments.every]
    text = "\n\n".join(each["context"] for each in paragraphs)
    scores, silences = [], []
    for _, each in questions:
        answer = await inkhorn.ask(model, text, each["question"])
        scores.append(max(f1(answer.text or "", gold["text"]) for gold in each["answers"]))
        if arguments.verbose and scores[-1] < 0.5:
            print(f"{each['question']} | {each['answers'][0]['text']} | {answer.text}")
    for fold in range(FOLDS):
        rest = "\n\n".join(each["context"] for at, each in enumerate(paragraphs) if at % FOLDS != fold)
        for each in (each for at, each in questions if at % FOLDS == fold):
            answer = await inkhorn.ask(model, rest, each["question"])
            silences.append(not answer)
            if arguments.verbose and answer:
                print(f"Absent: {each['question']} | {each['answers'][0]['text']} | {answer.text}")
    print(f"{len(questions)} questions: F1 {mean(scores):.3f}, 'does not say' {mean(silences):.1%}")


def grade(answer, expected):
    verdict, _, words = expected.partition(":") if re.match("yes:|no:", expected) else ("", "", expected)
    if expected == "-" or not answer:
        return "wrong" if answer else "right" if expected == "-" else "missed"
    if answer.text == verdict or (not verdict and words.lower() in answer.text.lower()):
        return "right"
    is_quoted = words.lower() in answer.quote.lower()
    return "right quote" if is_quoted and answer.text not in ("yes", "no") else "wrong"


async def everyday(model, arguments):
    for path in sorted(each for each in QUESTIONS.iterdir() if each.suffix != ".tsv"):
        if arguments.names and path.stem not in arguments.names:
            continue
        grades = Counter()
        for line in path.with_suffix(".tsv").read_text(encoding="utf-8").splitlines():
            question, expected = line.split("\t")
            answer = await inkhorn.ask(model, path.read_bytes(), question, path.name)
            grades[given := grade(answer, expected)] += 1
            if arguments.verbose and given != "right":
                print(f"  {given}: {question} | {expected} | {answer.text}")
        print(path.name, dict(grades.most_common()))


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", choices=("xquad", "everyday"))
    parser.add_argument("names", nargs="*")
    parser.add_argument("--every", type=int, default=6)
    parser.add_argument("--start", type=int, default=3)
    parser.add_argument("--model", default="google/flan-t5-base")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each miss")
    arguments = parser.parse_args()
    async with await inkhorn.load(arguments.model) as model:
        await (xquad if arguments.set == "xquad" else everyday)(model, arguments)


if __name__ == "__main__":
    asyncio.run(main())
