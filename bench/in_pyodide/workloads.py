"""Inkhorn's side of the workloads. This file runs in the site's worker, through `engine.python`."""

from time import perf_counter

import inkhorn
from inkhorn.runtime.browser.bridge import import_bridge
from inkhorn.tasks.translation.incremental import IncrementalTranslator

model = unfused = None


async def load(source, **options):
    global model
    model = await inkhorn.load(source, **options)


async def load_unfused(source, **options):
    """A second copy, without our operators."""
    global unfused
    ort = await import_bridge("ort")
    ort.useOperators(False)
    unfused = await inkhorn.load(source, **options)
    ort.useOperators(True)


async def switched(workload, kernel=None, operators=True, skip_zeros=True, **arguments):
    global model
    ort, fused = await import_bridge("ort"), model
    if kernel and not ort.chooseKernel(kernel):
        raise RuntimeError(f"The kernel {kernel} cannot run on this processor.")
    ort.skipZeros(skip_zeros)
    model = fused if operators else unfused
    try:
        return await globals()[workload](**arguments)
    finally:
        model = fused
        ort.skipZeros(True)
        ort.chooseKernel()


def ignore(warning):
    pass


def answer(start, texts):
    """Tokens are counted in the final text, so that a retry costs time and earns nothing."""
    seconds = perf_counter() - start
    tokens = sum(len(model.tokenizer.encode(text)) for text in texts)
    return {"seconds": seconds, "tokens": tokens, "sample": texts[-1][-200:]}


async def translate(text, options):
    return await inkhorn.translate(model, text, "de", on_warning=ignore, **options)


async def one_by_one(sentences, **options):
    return answer(perf_counter(), [await translate(sentence, options) for sentence in sentences])


async def whole_text(sentences, **options):
    return answer(perf_counter(), [await translate("\n\n".join(sentences), options)])


async def whole_file(content, name):
    start = perf_counter()
    translated = await inkhorn.translate_file(model, content.encode(), name, "de", on_warning=ignore)
    return answer(start, [translated.decode()])


async def generate_each(sentences, **options):
    start, prefix = perf_counter(), "translate English to German: "
    results = [await model.generate(prefix + each, max_new_tokens=128, **options) for each in sentences]
    return answer(start, [results[-1].text]) | {"tokens": sum(len(result.token_ids) for result in results)}


async def fixed_length(sentences, tokens):
    start = perf_counter()
    results = [await model.generate(each, max_new_tokens=tokens, num_beams=1) for each in sentences]
    return answer(start, [results[-1].text]) | {"tokens": sum(len(result.token_ids) for result in results)}


async def typing(sentences, **options):
    start, texts = perf_counter(), []
    for sentence in sentences:
        translator, words = IncrementalTranslator(model), sentence.split()
        for count in range(1, len(words) + 1):
            job = await translator.prepare(" ".join(words[:count]))
            await translator.run(job, "de", on_warning=ignore, **options)
            texts.append(job.text())
    return answer(start, texts)


async def summaries(articles, **options):
    start = perf_counter()
    return answer(
        start,
        [
            await inkhorn.summarize(model, each, style="abstract", on_warning=ignore, **options)
            for each in articles
        ],
    )


async def turn(chat, question, **options):
    """The reply, and for each chunk the seconds until it came and its number of tokens."""
    start, chunks = perf_counter(), []

    def note(chunk):
        if chunk.token_ids:
            chunks.append((perf_counter() - start, len(chunk.token_ids)))

    return await chat.send(question, on_token=note, **options), chunks


async def decode(questions, tokens, **options):
    """From the first token to the last."""
    seconds = count = 0
    for question in questions:
        reply, chunks = await turn(inkhorn.Chat(model), question, max_new_tokens=tokens, **options)
        seconds += chunks[-1][0] - chunks[0][0]
        count += sum(size for _, size in chunks[1:])
    return {"seconds": seconds, "tokens": count, "sample": reply.text}


async def constrained(prompt, **options):
    """From the end of the prefill. A new schema has made none of its states yet."""
    if "json_schema" in options:
        options["json_schema"]["title"] = str(perf_counter())
    times = [perf_counter()]
    stream = model.stream(prompt, on_prefill=lambda _: times.append(perf_counter()), **options)
    times.append(perf_counter())
    chunks = [chunk async for chunk in stream]
    tokens = sum(len(chunk.token_ids) for chunk in chunks)
    found = {"seconds": perf_counter() - times[-1], "tokens": tokens, "sample": stream.result.text}
    return found | {"preparing": times[1] - times[0]}


async def completions(prompts, **options):
    start = perf_counter()
    results = await model.generate_batch(prompts, max_new_tokens=64, stop_strings=["."], **options)
    return answer(start, [result.text for result in results])


async def prefill(prompt):
    start = perf_counter()
    result = await model.generate(prompt, max_new_tokens=1)
    return answer(start, [prompt]) | {"sample": result.text}


async def conversation(history, questions, tokens):
    """The seconds to each reply's first token, and the tokens that were in the cache at the last."""
    roles = ("user", "assistant")
    messages = [{"role": roles[index % 2], "content": text} for index, text in enumerate(history)]
    chat = inkhorn.Chat(model, messages=messages, max_new_tokens=tokens)
    waits = [(await turn(chat, question))[1][0][0] for question in questions]
    return {"waits": waits, "reused": chat.reused_tokens}
