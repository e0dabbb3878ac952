"""The input: the second half of a news file (the first is for tuning), or else a small built-in text."""

import json
from functools import cache
from itertools import accumulate, groupby

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

import inkhorn.convert
from bench.preparation import HERE
from inkhorn.documents.text.sentences import split_sentences
from inkhorn.model.manifest import MANIFEST_NAME, parse_manifest

WARM_UP = [
    "The committee will publish its report on the new railway line in the spring.",
    "Several schools in the north of the country stayed closed because of the snow.",
    "Prices rose by two percent last year, and wages rose by three.",
    "The government has promised to build more homes near the capital.",
]
QUESTIONS = [
    "Explain in a paragraph why the sky is blue.",
    "Give me some advice for my first week in a new job.",
    "Write a short story about a lighthouse keeper.",
]
# Inkhorn translates a repeated sentence once, so the built-in ones are varied to make a long text.
ENDINGS = [
    ".",
    ", officials said.",
    ", according to the report.",
    ", a spokesman said on Monday.",
    ", the newspaper wrote.",
    ", residents were told.",
    ", it was announced yesterday.",
    ", the statement added.",
]


class Texts:
    def __init__(self, folder):
        self.news = None
        if folder:
            self.name = "news text"
            self.news = [
                json.loads(line) for line in (folder / "en-de.jsonl").read_text("utf-8").splitlines()
            ]
            half = self.news[len(self.news) // 2 :]
            self._articles = [
                [row["en"] for row in rows] for _, rows in groupby(half, lambda row: row["article"])
            ]
            lines = [row["en"] for row in half]
        else:
            self.name = "built-in text"
            self._articles = [
                part.splitlines() for part in (HERE / "articles.txt").read_text("utf-8").split("\n\n")
            ]
            lines = [
                line[:-1] + ending for ending in ENDINGS for article in self._articles for line in article
            ]
        # Lines of one sentence, so that all sides work on the same units.
        self._sentences = [line for line in dict.fromkeys(lines) if len(split_sentences(line)) == 1]

    def sentences(self, count, words=None):
        """Distinct ones, spread evenly over the text."""
        pool = [each for each in self._sentences if words is None or len(each.split()) in words]
        if len(pool) < count:
            raise ValueError(f"The text has {len(pool)} usable sentences, and this row needs {count}.")
        return [pool[(2 * index + 1) * len(pool) // (2 * count)] for index in range(count)]

    def articles(self, model, tokens):
        """Those that are long enough, each up to the end of the sentence nearest to that many tokens."""
        encode, _ = _codec(model)
        found = []
        for lines in self._articles:
            ends = list(accumulate(len(encode(line)) for line in lines))
            if ends[-1] >= tokens:
                last = min(range(len(ends)), key=lambda at, ends=ends: abs(ends[at] - tokens))
                found.append(" ".join(lines[: last + 1]))
        return found

    def history(self, model, tokens):
        """An even number of messages with that many tokens in all, before the template's own."""
        encode, decode = _codec(model)
        ids = encode(" ".join(self._sentences))[:tokens]
        count = 2 * max(1, tokens // 250)
        return [decode(ids[at * tokens // count : (at + 1) * tokens // count]) for at in range(count)]


def cut_to_tokens(model, text, tokens):
    encode, decode = _codec(model)
    return decode(encode(text)[:tokens])


@cache
def _codec(model):
    folder = inkhorn.convert.ensure_converted(model, "int8")
    files = parse_manifest((folder / MANIFEST_NAME).read_bytes()).tokenizer.files
    if "model" in files:
        pieces = SentencePieceProcessor(str(folder / files["model"]))
        return pieces.encode, pieces.decode
    tokenizer = Tokenizer.from_file(str(folder / files["tokenizer"])).compile()
    return lambda text: tokenizer.encode(text).ids, tokenizer.decode
