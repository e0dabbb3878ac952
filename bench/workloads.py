"""What is timed: a function that every side has, its input, and the figure to read from its answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bench.preparation import CHAT, MARIAN, TRANSLATE
from bench.texts import QUESTIONS, WARM_UP, cut_to_tokens


@dataclass(frozen=True)
class Workload:
    function: str
    model: str
    label: str
    unit: str
    read: Callable[[dict], float]  # from {"seconds", "tokens", "sample"}
    arguments: dict
    warm_up: dict  # other text, on which the browser compiles its fast code

    def given(self, **arguments):
        return replace(self, arguments=self.arguments | arguments, warm_up=self.warm_up | arguments)


async def race(bench, *entries, runs=None):
    """For each (side, workload): the answers of its runs."""
    for side, workload in entries:
        await side.call(workload.function, **(workload.arguments | workload.warm_up))
    return await bench.interleave(
        *(lambda side=side, work=work: side.call(work.function, **work.arguments) for side, work in entries),
        runs=runs,
    )


def tokens_per_second(answer):
    return answer["tokens"] / answer["seconds"]


def seconds(answer):
    return answer["seconds"]


def sentence(bench, count=12):
    sentences = bench.texts.sentences(bench.size(count, 1))
    label, warm_up = "One new sentence, t5-small", {"sentences": WARM_UP[: bench.size(4, 1)]}
    return Workload(
        "one_by_one", TRANSLATE, label, "tokens/s", tokens_per_second, {"sentences": sentences}, warm_up
    )


def bare_sentence(bench, count=12):
    """Through `generate`: no sentence splitting, no guard and no retries."""
    return replace(sentence(bench, count), function="generate_each")


def marian(bench, count=12):
    """Random weights write nonsense, so each output has the same length, and is not checked."""
    workload = replace(sentence(bench, count), function="fixed_length", model=MARIAN)
    return replace(workload, label="Marian: one sentence").given(tokens=bench.size(30, 4))


def text(bench, count=100):
    sentences = bench.texts.sentences(bench.size(count, 3))
    label, warm_up = f"A {len(sentences)}-sentence text", {"sentences": WARM_UP[: bench.size(4, 2)]}
    return Workload("whole_text", TRANSLATE, label, "s", seconds, {"sentences": sentences}, warm_up)


def typing(bench, count=3):
    sentences = bench.texts.sentences(count, words=range(12, 25))
    sentences = bench.size(sentences, [" ".join(sentences[0].split()[:4])])
    words = sum(len(each.split()) for each in sentences)
    return Workload(
        *("typing", TRANSLATE, "Typing: from each word to the complete translation", "ms"),
        lambda answer: 1000 * answer["seconds"] / words,
        {"sentences": sentences},
        {"sentences": bench.size(WARM_UP[:1], ["Good morning."])},
    )


def summary(bench, count=4):
    """In tokens per second, encoder included, because the sides' summaries differ in length."""
    tokens = bench.size(400, 80)
    articles = bench.texts.articles(TRANSLATE, tokens)[: bench.size(count, 1)]
    label, warm_up = f"Summary of a {tokens}-token article", {"articles": [" ".join(WARM_UP)]}
    return Workload(
        "summaries", TRANSLATE, label, "tokens/s", tokens_per_second, {"articles": articles}, warm_up
    )


def decode(bench, count=3):
    arguments = {"questions": QUESTIONS[: bench.size(count, 1)], "tokens": bench.size(48, 6)}
    label, warm_up = (
        "Chat, SmolLM2-135M: decoding",
        {"questions": ["What is rain?"], "tokens": bench.size(16, 3)},
    )
    return Workload("decode", CHAT, label, "tokens/s", tokens_per_second, arguments, warm_up)


def completions(bench, count=32):
    """Unlike a translation's, the length of these cannot be told from the prompt."""
    prompts = [" ".join(each.split()[:3]) for each in bench.texts.sentences(bench.size(count, 2))]
    label, warm_up = f"SmolLM2-135M completes {len(prompts)} sentences, 8 at a time", {"prompts": WARM_UP[:2]}
    arguments = {"prompts": prompts, "batch_size": 8}
    return Workload("completions", CHAT, label, "tokens/s", tokens_per_second, arguments, warm_up)


def prefill(bench, tokens=500):
    tokens = bench.size(tokens, 30)
    prompt = cut_to_tokens(CHAT, " ".join(bench.texts.sentences(100)), tokens)
    label, warm_up = f"Chat, SmolLM2-135M: a {tokens}-token prefill", {"prompt": " ".join(WARM_UP)}
    return Workload("prefill", CHAT, label, "s", seconds, {"prompt": prompt}, warm_up)
