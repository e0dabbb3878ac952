"""Inkhorn against itself: what a strategy, a longer text, a file format or a long history costs."""

from dataclasses import replace
from datetime import datetime, timedelta
from textwrap import wrap

from bench import workloads
from bench.figures import Figure
from bench.preparation import CHAT, TRANSLATE
from bench.sides import inkhorn_side
from bench.texts import QUESTIONS

CUE_CHARACTERS = 60
_FIELDS = {
    "name": {"type": "string"},
    "age": {"type": "integer", "minimum": 0, "maximum": 130},
    "email": {"type": "string", "format": "email"},
    "joined": {"type": "string", "format": "date"},
    "likes": {"type": "array", "items": {"type": "string"}, "minItems": 3},
    "role": {"enum": ["member", "guest"]},
}
MEMBER = {"type": "object", "properties": _FIELDS, "required": list(_FIELDS)}


def _seconds(runs):
    return [answer["seconds"] for answer in runs]


def _per_token(runs):
    return [1000 / workloads.tokens_per_second(answer) for answer in runs]


async def strategies(bench):
    """Beams and sampling against greedy search with no shortcuts."""
    greedy = workloads.bare_sentence(bench, 8).given(shortcuts=False)
    variants = [
        greedy,
        greedy.given(num_beams=4),
        greedy.given(do_sample=True, seed=1, top_k=50),
        greedy.given(do_sample=True, seed=1, top_k=0, top_p=0.9),
    ]
    async with inkhorn_side(bench, TRANSLATE) as ours:
        plain, beams, top_k, top_p = await workloads.race(bench, *((ours, variant) for variant in variants))

    def per_sentence(runs):
        return [1000 * seconds / len(greedy.arguments["sentences"]) for seconds in _seconds(runs)]

    yield Figure(
        "4 beams, per sentence", "ms", per_sentence(beams), per_sentence(plain), "plain greedy", "cost", 2
    )
    for name, runs in (("top_k=50", top_k), ("top_p=0.9", top_p)):
        label = f"Sampling with {name}, per token"
        yield Figure(label, "ms", _per_token(runs), _per_token(plain), "plain greedy", "cost", 1.15)


async def grammar(bench):
    """A token under a JSON schema against a free one, and the time to prepare the schema."""
    prompt = (
        "Ada Byron, 36, ada@example.org, joined on 2021-03-04 and likes maths, music and horses.\nAs JSON:"
    )
    arguments = {"prompt": prompt, "max_new_tokens": 56, "shortcuts": False}
    free = replace(workloads.decode(bench), function="constrained", arguments=arguments, warm_up={})
    variants = {"greedy": {}, "sampling": {"do_sample": True, "seed": 1}, "4 beams": {"num_beams": 4}}
    async with inkhorn_side(bench, CHAT) as ours:
        first = await ours.call("constrained", **arguments, json_schema=MEMBER)
        yield Figure(
            "Preparing a model's first schema", "s", [first["preparing"]], judged="value", target=0.3
        )
        for name, options in variants.items():
            pair = free.given(**options, json_schema=MEMBER), free.given(**options)
            held, plain = await workloads.race(bench, *((ours, one) for one in pair))
            label = f"A JSON schema, {name}, per token"
            yield Figure(label, "ms", _per_token(held), _per_token(plain), "free text", "cost", 1.15)
    later = [answer["preparing"] for answer in held]
    yield Figure("Preparing a further schema", "s", later, judged="value", target=0.3)


async def scaling(bench):
    """A text of 300 sentences against a tenth of it."""
    sentences = bench.texts.sentences(bench.size(300, 10))
    tenth = sorted(sentences, key=len)[5::10]  # with the same mix of lengths
    texts = [replace(workloads.text(bench), arguments={"sentences": each}) for each in (sentences, tenth)]
    async with inkhorn_side(bench, TRANSLATE) as ours:
        answers = await workloads.race(bench, *((ours, text) for text in texts))
    label, other = f"Ten times a text: {len(sentences)} sentences", f"{len(tenth)} sentences"
    yield Figure(label, "s", *map(_seconds, answers), other, "cost", 12)


def _as_subtitles(sentences):
    def stamp(seconds):
        return f"{datetime.min + timedelta(seconds=seconds):%H:%M:%S},000"

    cues = [cue for sentence in sentences for cue in wrap(sentence, CUE_CHARACTERS, break_on_hyphens=False)]
    return "".join(
        f"{at + 1}\n{stamp(3 * at)} --> {stamp(3 * at + 3)}\n{cue}\n\n" for at, cue in enumerate(cues)
    )


async def subtitles(bench):
    """An SRT file whose sentences run over several cues, against the same sentences as plain text."""
    text = workloads.text(bench)
    sentences = [each for each in bench.texts.sentences(bench.size(80, 4)) if each.endswith(".")]
    files = [
        replace(
            text,
            function="whole_file",
            arguments={"name": name, "content": write(sentences)},
            warm_up={"content": write(text.warm_up["sentences"])},
        )
        for name, write in (("talk.srt", _as_subtitles), ("talk.txt", "\n\n".join))
    ]
    async with inkhorn_side(bench, TRANSLATE) as ours:
        answers = await workloads.race(bench, *((ours, file) for file in files))
    yield Figure(
        f"Subtitles of {len(sentences)} sentences", "s", *map(_seconds, answers), "plain text", "cost", 1.15
    )


async def history(bench):
    """The next turn's first token after 1,000 tokens of history, against a fresh prefill."""
    tokens = bench.size(1000, 60)
    arguments = {"history": bench.texts.history(CHAT, tokens), "questions": QUESTIONS[:2], "tokens": 4}
    workload = replace(
        workloads.decode(bench), function="conversation", arguments=arguments, warm_up={"history": []}
    )
    async with inkhorn_side(bench, CHAT) as ours:
        [runs] = await workloads.race(bench, (ours, workload))
    fresh, following = ([answer["waits"][turn] for answer in runs] for turn in (0, 1))
    label = f"First token of the next turn, after {tokens:,} tokens"
    yield Figure(label, "s", following, fresh, "fresh prefill", "cost", 0.2)


async def classes(bench):
    """What the standard classes add to a call: the time in the page, less the task's own in Python."""
    warm_up, sentences = bench.size(10, 1), bench.texts.sentences(bench.size(40, 3))
    bench.prepare_site()
    async with bench.tab() as tab:
        await tab.visit("/site/licenses/README.txt")
        added = await tab.call(
            "async (texts) => (await import('/web/overhead.js')).measure(texts)", sentences
        )
    for name, samples in added.items():
        yield Figure(f"Added to a call by {name}", "ms", samples[warm_up:], judged="value", target=5)
