"""A decoding step against its matrix products alone, and the stage plan's share of it."""

import hashlib
from functools import partial
from pathlib import Path

from bench.figures import Figure
from bench.floor_graph import products_alone
from bench.preparation import BUILD, CHAT, TRANSLATE, url_of
from bench.sides import inkhorn_side
from bench.texts import WARM_UP


async def floor(bench):
    """One step against the floor, which is its matrix products alone; and the plan's share of it."""
    count, prompt = bench.size(40, 3), f"translate English to German: {WARM_UP[0]}"
    for model in (TRANSLATE, CHAT):
        name, graph = Path(model).name, products_alone(model)
        path = BUILD / "floor" / f"{name}.onnx"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(graph)
        file = {"name": path.name, "size": len(graph), "sha256": hashlib.sha256(graph).hexdigest()}
        async with inkhorn_side(bench) as ours:
            await ours.define("steps")
            places = {"source": model, "floor_folder": url_of(path.parent), "floor_file": file}
            await ours.call("open_graphs", **places, threads=bench.threads)
            measures = [
                partial(ours.call, "steps", prompt=prompt, count=count),
                partial(ours.call, "floor", count=count),
            ]
            for warm_up in measures * bench.size(4, 1):  # until the browser has optimised the code
                await warm_up()
            steps, floors = await bench.interleave(*measures)
        times = ([answer["ms"] for answer in runs] for runs in (steps, floors))
        yield Figure(f"A step of {name}", "ms", *times, "its matrix products alone", "cost")
        shares = [answer["plan_percent"] for answer in steps]
        yield Figure(f"The plan's share of a step of {name}", "%", shares, judged="value", target=2)
