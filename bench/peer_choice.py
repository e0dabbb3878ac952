"""Finding the peer's fastest configuration. It is done once for each thread count, and remembered."""

import statistics
import sys
from contextlib import AsyncExitStack

from bench import workloads
from bench.preparation import CHAT, MARIAN, TRANSLATE
from bench.sides import PeerSetup, peer_side

SETUPS = [
    PeerSetup("q8", "asyncify"),
    PeerSetup("q8", "plain"),
    PeerSetup("uint8", "plain"),
    PeerSetup("fp32", "plain"),
]
# From the likeliest size upwards and then downwards, for as long as that gains. A slower one gives up early.
BATCH_SIZES = ((8, 16, 32, 64), (4, 1))


def _trials(bench, model):
    return {
        TRANSLATE: lambda: [
            workloads.sentence(bench, 3),
            workloads.text(bench, 6).given(batch=6),
            workloads.summary(bench, 1),
            workloads.typing(bench, 1),
        ],
        MARIAN: lambda: [workloads.marian(bench, 3)],
        CHAT: lambda: [
            workloads.decode(bench, 1).given(tokens=bench.size(16, 3)),
            workloads.prefill(bench, 100),
        ],
    }[model]()


async def fastest_setup(bench, workload):
    """A workload without a trial of its own gets the winner of its model's first trial."""
    key = f"{workload.model}, {bench.threads} threads"
    speeds = bench.results.choice(key) or bench.results.keep_choice(
        key, await _try_setups(bench, workload.model)
    )
    trial = speeds.get(workload.function) or next(iter(speeds.values()))
    return max(SETUPS, key=lambda setup: trial[str(setup)])


async def _try_setups(bench, model):
    """Tokens per second, by trial and setup."""
    speeds = {}
    async with AsyncExitStack() as stack:
        sides = [await stack.enter_async_context(peer_side(bench, model, setup)) for setup in SETUPS]
        for trial in _trials(bench, model):
            answers = await workloads.race(bench, *((side, trial) for side in sides), runs=1)
            speeds[trial.function] = {
                str(setup): round(statistics.median(map(workloads.tokens_per_second, runs)), 1)
                for setup, runs in zip(SETUPS, answers, strict=True)
            }
            print(f"  the peer's tokens/s, {trial.function}: {speeds[trial.function]}", file=sys.stderr)
    return speeds


async def fastest_batch(bench, side, workload):
    """Tried on the whole text, since the padding in a length-sorted batch depends on all of it."""
    key = f"batch sizes, {workload.label}, {bench.threads} threads"
    times = bench.results.choice(key)
    if not times:
        times = {}
        await side.call(workload.function, **workload.warm_up, batch=2)
        for sizes in bench.size(BATCH_SIZES, ((3,), (1,))):
            for size in sizes:
                best = min(times.values(), default=None)
                answer = await side.call(workload.function, **workload.arguments, batch=size, patience=best)
                times[str(size)] = round(answer["seconds"], 2)
                if best and answer["seconds"] > best:
                    break
        print(f"  the peer's seconds by batch size (the slower ones gave up): {times}", file=sys.stderr)
        bench.results.keep_choice(key, times)
    return int(min(times, key=times.get))
