"""The peak resident size of the renderer, each in a new browser."""

import sys
import time
from contextlib import asynccontextmanager
from itertools import cycle, islice

from bench.bench import SkippedError
from bench.figures import Figure
from bench.growth import Growth
from bench.preparation import CHAT, TRANSLATE
from bench.sides import PEER, STOCK_INT8, inkhorn_side, peer_side
from bench.texts import QUESTIONS


@asynccontextmanager
async def _real_page(bench):
    bench.prepare_site()
    async with bench.tab() as tab:
        await tab.visit("/site/")
        await tab.until_ready()
        yield tab


async def _translated(tab):
    await tab.until_ready()
    text = await tab.text_of("target")
    if not text.strip():
        raise RuntimeError("The page is ready, but shows no translation.")
    return text


async def memory(bench):
    """Memory of the real page on a 300-sentence text, and of the peer."""
    sentences = bench.texts.sentences(bench.size(300, 3))
    async with _real_page(bench) as tab:
        await tab.fill("source", "\n\n".join(sentences))
        await _translated(tab)
        ours = await tab.peak_mb()
    async with peer_side(bench, TRANSLATE, STOCK_INT8) as peer:
        await peer.call("one_by_one", sentences=sentences)
        theirs = await peer.tab.peak_mb()
    note = f"on a first visit; {PEER} with {STOCK_INT8}, one sentence at a time."
    yield Figure(
        f"Memory: a {len(sentences)}-sentence text", "MB", [ours], [theirs], PEER, "value", 500, note
    )


async def chat_memory(bench):
    """Memory of a 2,000-token chat with SmolLM2-135M."""
    history = bench.texts.history(CHAT, bench.size(2000, 80))
    async with inkhorn_side(bench, CHAT) as ours:
        answer = await ours.call(
            "conversation", history=history, questions=QUESTIONS, tokens=bench.size(32, 2)
        )
        peak = await ours.tab.peak_mb()
    label = f"Memory: a chat of {answer['reused']:,} tokens"
    yield Figure(label, "MB", [peak], judged="value", target=1000)


async def long_file(bench):
    """Memory of the real page on the document that --file names."""
    path = bench.arguments.file
    if path is None:
        raise SkippedError("it needs a long document, such as a novel. Pass --file.")
    async with _real_page(bench) as tab:
        start = time.perf_counter()
        await tab.choose_file("file", path)
        text = await _translated(tab)
        note = f"it ran to its end in {time.perf_counter() - start:.0f} s, and gave {len(text):,} characters."
        print(f"  {await tab.text_of('status')}", file=sys.stderr)
        label = f"Memory: {path.name} ({path.stat().st_size / 1000:.0f} KB)"
        yield Figure(label, "MB", [await tab.peak_mb()], judged="value", target=700, note=note)


async def flat(bench):
    """Growth of memory over 500 translations."""
    count = bench.size(500, 10)
    async with inkhorn_side(bench, TRANSLATE) as ours:
        growth = Growth(ours.tab, settled_after=bench.size(50, 5))
        for sentence in islice(cycle(bench.texts.sentences(50, words=range(5, 20))), count):
            await ours.call("one_by_one", sentences=[sentence])
            await growth.count_request()
    yield growth.figure(f"Memory growth over {count} requests")
