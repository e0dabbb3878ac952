"""CTranslate2's side of the workloads: a line of JSON in, a line out. It gets its sentences ready split.

python ctranslate2_side.py MODEL THREADS
"""

import json
import sys
from time import perf_counter

import ctranslate2
from sentencepiece import SentencePieceProcessor

folder, threads = sys.argv[1:]
translator = ctranslate2.Translator(folder, compute_type="int8", intra_threads=int(threads))
pieces = SentencePieceProcessor(f"{folder}/spiece.model")


def translate(sentences, batch=0):
    """Greedy. It sorts by length itself."""
    prompts = [
        [*pieces.encode(f"translate English to German: {each}", out_type=str), "</s>"] for each in sentences
    ]
    longest = 2 * max(map(len, prompts))
    results = translator.translate_batch(
        prompts, max_batch_size=batch, beam_size=1, max_decoding_length=longest
    )
    return [pieces.decode(result.hypotheses[0]) for result in results]


def answer(start, texts):
    seconds = perf_counter() - start
    tokens = sum(len(pieces.encode(text, add_eos=True)) for text in texts)
    return {"seconds": seconds, "tokens": tokens, "sample": texts[-1][-200:]}


def one_by_one(sentences):
    return answer(perf_counter(), [translate([sentence])[0] for sentence in sentences])


def whole_text(sentences, batch, patience=None):
    return answer(perf_counter(), translate(sentences, batch))


for line in sys.stdin:
    workload, arguments = json.loads(line)
    print(json.dumps(globals()[workload](**arguments)), flush=True)
