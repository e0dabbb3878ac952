"""The contenders. Each has workloads of the same names, and times them inside its own worker."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass

from bench.preparation import (
    HERE,
    prepare_ctranslate2,
    prepare_gguf,
    prepare_optimum,
    prepare_peers,
    url_of,
)

PEER = "transformers.js"


@dataclass(frozen=True)
class PeerSetup:
    dtype: str  # "q8" is its default; "uint8" has unsigned weights
    build: str  # of onnxruntime-web: "asyncify" is its default; "plain" is the one that Inkhorn uses

    def __str__(self):
        return f"{self.dtype}, {self.build} WASM"

    def settings(self, model, threads):
        prepare_peers()
        return asdict(self) | {"model": prepare_optimum(model).name, "threads": threads}


STOCK_INT8 = PeerSetup("q8", "plain")  # its default weights, on the lighter and faster runtime


class Inkhorn:
    def __init__(self, tab):
        self.tab = tab

    async def python(self, code):
        return await self.tab.call("code => side.python(code)", code)

    async def define(self, name):
        await self.python((HERE / "in_pyodide" / f"{name}.py").read_text(encoding="utf-8"))

    async def call(self, workload, /, **arguments):
        return await self.python(f"import json\nawait {workload}(**json.loads({json.dumps(arguments)!r}))")


class Peer:
    def __init__(self, tab):
        self.tab = tab

    async def call(self, workload, **arguments):
        return await self.tab.call("call => side.call(...call)", [workload, arguments])


class Native:
    def __init__(self, process):
        self._process = process

    async def call(self, workload, **arguments):
        self._process.stdin.write(json.dumps([workload, arguments]).encode() + b"\n")
        return json.loads(await self._process.stdout.readline())


@asynccontextmanager
async def ctranslate2_side(bench, model):
    python, folder = prepare_ctranslate2(model)
    command = [python, HERE / "native" / "ctranslate2_side.py", folder, str(bench.threads)]
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    try:
        yield Native(process)
    finally:
        process.stdin.close()
        await process.wait()


@asynccontextmanager
async def inkhorn_side(bench, source=None, **options):
    bench.prepare_site()
    async with bench.tab() as tab:
        await tab.visit("/web/side.html?inkhorn")
        side = Inkhorn(tab)
        await side.define("workloads")
        if source:
            await side.call("load", source=source, **({"threads": bench.threads} | options))
        yield side


@asynccontextmanager
async def peer_side(bench, model, setup, threads=None):
    settings = setup.settings(model, threads or bench.threads)
    async with _worker_side(bench, "transformers", settings) as side:
        yield side


@asynccontextmanager
async def wllama_side(bench, model):
    prepare_peers()
    settings = {"url": url_of(prepare_gguf(model)), "threads": bench.threads}
    async with _worker_side(bench, "wllama", settings) as side:
        yield side


@asynccontextmanager
async def _worker_side(bench, name, settings):
    async with bench.tab() as tab:
        await tab.visit(f"/web/side.html?{name}")
        side = Peer(tab)
        await side.call("load", **settings)
        yield side
