"""How many JSON schemas are accepted, and whether jsonschema finds any output invalid.

    python -m bench.schemas FOLDER... [--model M] [--every N] [--real]

Each folder holds schemas as .json files. The model's tokenizer is real. Its logits are seeded noise, unless
--real is given. The schemas take turns at the strategies and at tight and loose limits.
"""

import argparse
import asyncio
import json
import time
from collections import Counter
from pathlib import Path

import inkhorn
from bench.preparation import CHAT
from tests.support.grammars import least_room, noisy_model, schema_errors

STRATEGIES = ({}, {"do_sample": True, "seed": 1}, {}, {"num_beams": 2, "num_return_sequences": 2})
ROOMS = (0, 3, 40)  # tokens beyond the first limit that is accepted


async def generate(model, schema, number):
    limit = await least_room(model, json_schema=schema)
    options = STRATEGIES[number % len(STRATEGIES)] | {"max_new_tokens": limit + ROOMS[number % len(ROOMS)]}
    return await model.generate(f"Example {number}, as JSON:", json_schema=schema, **options)


async def measure(model, paths):
    counts, seconds = Counter(), []
    for number, path in enumerate(paths):
        schema, start = json.loads(path.read_bytes()), time.process_time()
        try:
            model.check_options(json_schema=schema)
            seconds.append(time.process_time() - start)
            result = await generate(model, schema, number)
        except inkhorn.OptionError as error:
            print(f"  refused {path.name}: {str(error)[:150]}")
            counts["refused"] += 1
            continue
        counts["accepted"] += 1
        for sequence in result.sequences:
            counts["outputs"] += 1
            if errors := schema_errors(schema, sequence.text):
                print(f"  INVALID {path.name}: {errors[0][:150]}: {sequence.text[:300]!r}")
                counts["invalid"] += 1
    seconds.sort()
    print(
        f"{paths[0].parent.name}: {counts['accepted']} of {len(paths)} accepted; {counts['invalid']} of "
        f"{counts['outputs']} outputs invalid; preparing takes {1000 * seconds[len(seconds) // 2]:.1f} ms "
        f"of CPU in the median, and at most {1000 * seconds[-1]:.0f}"
    )
    return counts["invalid"]


async def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--model", default=CHAT)
    parser.add_argument("--every", type=int, default=1, help="take every Nth schema")
    parser.add_argument("--real", action="store_true", help="run the model")
    arguments = parser.parse_args()
    async with await inkhorn.load(arguments.model, threads=1) as real:
        model = real if arguments.real else noisy_model(real.tokenizer, **real.manifest.generation)
        paths = [sorted(folder.glob("*.json"))[:: arguments.every] for folder in arguments.folders]
        return any([await measure(model, some) for some in paths])


if __name__ == "__main__":
    raise SystemExit(asyncio.run(main()))
