"""What a person waits for, beside the peers."""

from contextlib import AsyncExitStack
from dataclasses import replace
from statistics import median

from bench import workloads
from bench.figures import Figure
from bench.peer_choice import fastest_batch, fastest_setup
from bench.preparation import CHAT, TRANSLATE, prepare_marian, prepare_optimum, url_of
from bench.sides import PEER, STOCK_INT8, ctranslate2_side, inkhorn_side, peer_side, wllama_side


def _figure(workload, ours, theirs, name, target, setup):
    tokens = [median(answer["tokens"] for answer in runs) for runs in (ours, theirs)]
    note = f"{name} with {setup}; {tokens[0]:,.0f} tokens a run against its {tokens[1]:,.0f}."
    values = [list(map(workload.read, runs)) for runs in (ours, theirs)]
    return Figure(workload.label, workload.unit, *values, name, target=target, note=note)


async def _against_peer(bench, workload, target, threads=None, setup=None, **peer_arguments):
    setup, threads = setup or await fastest_setup(bench, workload), threads or bench.threads
    async with AsyncExitStack() as stack:
        ours = await stack.enter_async_context(inkhorn_side(bench, workload.model, threads=threads))
        peer = await stack.enter_async_context(peer_side(bench, workload.model, setup, threads))
        peer_workload = workload.given(**peer_arguments)
        if workload.function == "whole_text" and "batch" not in peer_arguments:
            batch = await fastest_batch(bench, peer, peer_workload)
            peer_workload = peer_workload.given(batch=batch)
            setup = f"{setup}, length-sorted batches of {batch}"
        answers = await workloads.race(bench, (ours, workload), (peer, peer_workload))
    return _figure(workload, *answers, PEER, target, setup)


async def sentence(bench):
    """One new sentence at a time, through inkhorn.translate."""
    yield await _against_peer(bench, workloads.sentence(bench), 3.3)


async def text(bench):
    """A 100-sentence text, against the peer's best batch size: as it ships, and with its stopping mended."""
    workload = workloads.text(bench)
    yield await _against_peer(bench, workload, 5)
    workload = replace(workload, label=f"{workload.label}, peer given a stop rule")
    yield await _against_peer(bench, workload, None, mended=True)


async def typing(bench):
    """Sentences typed word by word. The only row in which an earlier result may help."""
    yield await _against_peer(bench, workloads.typing(bench), 4)


async def summary(bench):
    """Summaries of 400-token articles."""
    yield await _against_peer(bench, workloads.summary(bench), 2.8)


async def stock_int8(bench):
    """Those four again, with the peer as it is mostly used: in its default int8, one sentence at a time."""
    for workload, target in (
        (workloads.sentence(bench), 3.3),
        (workloads.text(bench), 8.5),
        (workloads.typing(bench), 4),
        (workloads.summary(bench), 2.8),
    ):
        workload = replace(workload, label=f"{workload.label}, peer in stock int8")
        yield await _against_peer(bench, workload, target, setup=STOCK_INT8, batch=1)


async def marian(bench):
    """One sentence of 30 tokens, through `generate`, on an Opus-MT of full size with random weights."""
    source, workload = url_of(prepare_marian()), workloads.marian(bench)
    setup = await fastest_setup(bench, workload)
    async with inkhorn_side(bench, source) as ours, peer_side(bench, workload.model, setup) as peer:
        answers = await workloads.race(bench, (ours, workload), (peer, workload))
    yield _figure(workload, *answers, PEER, 2.5, setup)


async def decode(bench):
    """Chat replies of SmolLM2-135M, from the first token on."""
    yield await _against_peer(bench, workloads.decode(bench), 1.3)


async def prefill(bench):
    """From a 500-token prompt to the first token of SmolLM2-135M."""
    yield await _against_peer(bench, workloads.prefill(bench), 1)


async def ctranslate2(bench):
    """One sentence and a 100-sentence text, beside CTranslate2 running natively on the same cores."""
    name = "native CTranslate2"
    sentence, text = (
        replace(each, label=f"{each.label}, beside native code")
        for each in (workloads.sentence(bench), workloads.text(bench))
    )
    async with inkhorn_side(bench, TRANSLATE) as ours, ctranslate2_side(bench, TRANSLATE) as theirs:
        answers = await workloads.race(bench, (ours, sentence), (theirs, sentence))
        yield _figure(sentence, *answers, name, None, "int8")
        batch = await fastest_batch(bench, theirs, text)
        answers = await workloads.race(bench, (ours, text), (theirs, text.given(batch=batch)))
        yield _figure(text, *answers, name, 1, f"int8, batches of {batch}")


async def one_thread(bench):
    """One sentence and chat decoding, as on a page without cross-origin isolation."""
    for workload in (workloads.sentence(bench, 8), workloads.decode(bench, 1)):
        workload = replace(workload, label=f"{workload.label}, one thread")
        yield await _against_peer(bench, workload, None, threads=1)


async def wllama(bench):
    """Chat decoding and prefill beside llama.cpp in WebAssembly."""
    async with inkhorn_side(bench, CHAT) as ours, wllama_side(bench, CHAT) as theirs:
        for workload in (workloads.decode(bench, 2), workloads.prefill(bench)):
            answers = await workloads.race(bench, (ours, workload), (theirs, workload))
            yield _figure(
                replace(workload, label=f"{workload.label}, wllama"), *answers, "wllama", None, "Q8_0"
            )


async def same_files(bench):
    """One sentence, with both sides on the peer's int8 Optimum files."""
    workload = replace(
        workloads.bare_sentence(bench, 8), label="One sentence, both on the same Optimum files"
    )
    setup = replace(await fastest_setup(bench, workload), dtype="q8")
    source = url_of(prepare_optimum(TRANSLATE))
    async with (
        inkhorn_side(bench, source, layout="optimum", precision="int8") as ours,
        peer_side(bench, TRANSLATE, setup) as peer,
    ):
        answers = await workloads.race(bench, (ours, workload), (peer, workload))
    yield _figure(workload, *answers, PEER, 0.9, setup)
