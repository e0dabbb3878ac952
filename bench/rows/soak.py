"""Many mixed requests to one engine. Each answer must be the one that a fresh engine gave."""

import asyncio
import random
import sys
from collections import Counter
from itertools import product

from bench.figures import Figure
from bench.growth import Growth
from bench.preparation import CHAT, PROMPT, TRANSLATE
from bench.sides import inkhorn_side

HANG_SECONDS = 120
GERMAN = "translate English to German: "
PROMPTS = {
    TRANSLATE: [f"{GERMAN}The house is very old.", f"{GERMAN}We leave on Monday.", f"{GERMAN}Where is it?"],
    PROMPT: ["Name three colours.", "Describe a garden.", "What do bees make, and how?"],
    CHAT: ["The capital of France is", "Once upon a time", "To make tea, first"],
}
STRATEGIES = [{}, {"num_beams": 2}, {"do_sample": True, "seed": 7, "top_p": 0.9}]
BAD_INPUT = [
    ({"options": {"max_new_token": 5}}, "OptionError"),
    ({"options": {"num_beams": 0}}, "OptionError"),
    ({"prompt": "word " * 9000}, "InputTooLongError"),
    ({"model": "no/such-model"}, "ModelError"),
]
KINDS = {"plain": 55, "overlapping": 10, "cancelled": 20, "bad": 15}  # in percent


async def _ask(side, request):
    async with asyncio.timeout(HANG_SECONDS):
        return await side.tab.call("request => side.stream(request)", request)


async def _fresh_answers(bench, model):
    """Each request with its text."""
    cases = []
    async with inkhorn_side(bench) as side:
        for prompt, options in product(PROMPTS[model][: bench.size(3, 1)], STRATEGIES):
            request = {"model": model, "prompt": prompt, "options": options | {"max_new_tokens": 6}}
            answer = await _ask(side, request)
            if answer["error"] or not answer["text"]:
                raise RuntimeError(f"A fresh engine answered {request} with {answer}.")
            cases.append((request, answer["text"]))
    return cases


async def _faults(side, kind, cases, chance):
    """Make one request of this kind, or two that overlap, and give what was wrong."""
    request, text = chance.choice(cases)
    if kind == "bad":
        change, error = chance.choice(BAD_INPUT)
        answer = await _ask(side, request | change)
        return [] if answer == {"text": "", "error": error} else [(error, answer)]
    if kind == "cancelled":
        answer = await _ask(side, request | {"abortAfter": chance.randrange(3)})
        stopped = answer["error"] == "AbortError" and text.startswith(answer["text"])
        return [] if stopped or answer == {"text": text, "error": None} else [(text, answer)]
    asked = [(request, text), *([chance.choice(cases)] if kind == "overlapping" else [])]
    answers = await asyncio.gather(*(_ask(side, request) for request, _ in asked))
    pairs = zip((text for _, text in asked), answers, strict=True)
    return [(text, answer) for text, answer in pairs if answer != {"text": text, "error": None}]


def _model_for(number, settled_after):
    """Every model has been loaded before memory is first taken. Then they change each 100 requests."""
    if number < settled_after:
        return [TRANSLATE, PROMPT, CHAT][3 * number // settled_after]
    return [TRANSLATE, PROMPT, TRANSLATE, CHAT][number // 100 % 4]


async def soak(bench):
    """2,000 requests with cancels, overlaps, bad input and model switches."""
    count, settled_after = bench.size(2000, 30), bench.size(50, 15)
    cases = {model: await _fresh_answers(bench, model) for model in PROMPTS}
    chance, kinds, failures = random.Random(0), Counter(), 0
    async with inkhorn_side(bench) as side:
        growth = Growth(side.tab, settled_after)
        for number in range(count):
            [kind] = chance.choices(list(KINDS), list(KINDS.values()))
            kinds[kind] += 1
            try:
                faults = await _faults(side, kind, cases[_model_for(number, settled_after)], chance)
            except TimeoutError:
                raise RuntimeError(f"Request {number} ({kind}) hung for {HANG_SECONDS} s.") from None
            for expected, answer in faults:
                print(f"  request {number} ({kind}): expected {expected!r}, got {answer}", file=sys.stderr)
            failures += len(faults)
            await growth.count_request()
    note = (
        f"{', '.join(f'{number:,} {kind}' for kind, number in kinds.most_common())}; three models; none hung."
    )
    yield Figure(
        f"Soak of {count:,} requests: wrong answers", "", [failures], judged="value", target=0, note=note
    )
    yield growth.figure("Soak: memory growth")
