"""Checkpoints too large for CI: whether fp32 gives transformers' tokens, and how far int8 is from fp32.

python -m bench.checkpoints distilbert/distilgpt2 openai-community/gpt2 [--python WITH_TRANSFORMERS]
"""

import argparse
import asyncio
import json
import subprocess
import sys
from pathlib import Path

import inkhorn
from bench.divergence import divergence
from bench.preparation import HERE
from bench.texts import Texts
from tests.exports.environment import exporter_python

GREEDY = {"max_new_tokens": 16, "min_length": 0, "do_sample": False, "num_beams": 1}
STRATEGIES = [GREEDY, GREEDY | {"num_beams": 4, "no_repeat_ngram_size": 1}]


async def compare_tokens(source, prompts, python):
    asked = json.dumps({"prompts": prompts, "strategies": STRATEGIES})
    command = [python, HERE / "exports" / "transformers_tokens.py", source]
    expected = json.loads(subprocess.check_output(command, input=asked, text=True))
    async with await inkhorn.load(source, "fp32", threads=1) as model:
        found = {"read": [model.tokenizer.encode(prompt) for prompt in prompts], "written": []}
        for options in STRATEGIES:
            found["written"] += [each.token_ids for each in await model.generate_batch(prompts, **options)]
    for role, theirs in expected.items():
        same = sum(one == other for one, other in zip(found[role], theirs, strict=True))
        print(f"{source}: {same} of {len(theirs)} sequences {role} as by transformers", flush=True)
    return found == expected


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--python", help="of an environment with transformers; by default the exporters'")
    parser.add_argument("--lines", type=Path, help="a text with a prompt on each line")
    parser.add_argument("--prompts", type=int, default=4, help="for the tokens")
    parser.add_argument("--positions", type=int, default=1000, help="for the KL; 0 leaves it out")
    given = parser.parse_args()
    lines = given.lines.read_text("utf-8").splitlines() if given.lines else Texts(None).sentences(64)
    are_equal = True
    for source in given.sources:
        if given.prompts:
            are_equal &= await compare_tokens(
                source, lines[: given.prompts], given.python or exporter_python()
            )
        if given.positions:
            found = await divergence(source, lines, positions=given.positions, batches=[16], threads=1)
            print(f"{source}: int8 {found[16]}", flush=True)
    return 0 if are_equal else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
