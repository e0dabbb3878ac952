"""What transformers itself generates. Runs in the exporters' environment.

python transformers_output.py MODEL OPTIONS_JSON < PROMPTS_JSON > TEXTS_JSON
"""

import json
import sys

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

BATCH = 16


def generate(name, prompts, options):
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
    waiting, texts = sorted(prompts, key=len), {}
    for at in range(0, len(waiting), BATCH):
        batch = waiting[at : at + BATCH]
        ids = model.generate(**tokenizer(batch, padding=True, return_tensors="pt"), **options)
        decoded = tokenizer.batch_decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        texts |= zip(batch, decoded, strict=True)
    return [texts[prompt] for prompt in prompts]


if __name__ == "__main__":
    json.dump(generate(sys.argv[1], json.load(sys.stdin), json.loads(sys.argv[2])), sys.stdout)
