"""One decoding step, taken apart. This file runs in the site's worker, through `engine.python`."""

from time import perf_counter

import numpy as np

from inkhorn.model.loading import open_model
from inkhorn.runtime import host
from inkhorn.runtime.interface import FileSpec, SessionSettings

opened = floor_session = None


class Stopwatch:
    """Stands in for a function, and adds up the time spent in it."""

    def __init__(self, function):
        self.function = function
        self.seconds = 0.0

    def __call__(self, *arguments, **options):
        start = perf_counter()
        value = self.function(*arguments, **options)
        self.seconds += perf_counter() - start
        return value


async def open_graphs(source, floor_folder, floor_file, threads):
    global opened, floor_session
    opened = await open_model(await host.folders.open_folder(source), "int8", None, {"threads": threads})
    for runner in (opened.plan, *opened.plan.sessions.values()):
        runner.run = Stopwatch(runner.run)
    files = await (await host.folders.open_folder(floor_folder)).fetch([FileSpec(**floor_file)], None)
    engine = await host.engine.open_engine(threads)
    floor_session = await engine.open_session(list(files.values()), {}, SessionSettings(optimize=False))


async def floor(count):
    start = perf_counter()
    for _ in range(count):
        floor_session.run({}, [], ["products"], {})
    return {"ms": 1000 * (perf_counter() - start) / count}


async def steps(prompt, count):
    """Greedy steps. The stopwatches' own time counts against the plan."""
    stepper, plan = opened.language_model, opened.plan
    ids = opened.tokenizer.encode(prompt)
    cache = await stepper.start([ids])
    first = opened.manifest.decoder_start_id
    tokens = np.array([[ids[-1] if first is None else first]], np.int64)
    for runner in (plan, *plan.sessions.values()):
        runner.run.seconds = 0.0
    start = perf_counter()
    for _ in range(count):
        tokens = stepper.step(cache, tokens, ("best_ids", "best_logprobs"))["best_ids"]
    seconds = perf_counter() - start
    own = plan.run.seconds - sum(session.run.seconds for session in plan.sessions.values())
    return {"ms": 1000 * seconds / count, "plan_percent": 100 * own / seconds}
