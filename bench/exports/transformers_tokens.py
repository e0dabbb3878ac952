"""The tokens that transformers reads and writes. Runs in an environment that has it.

python transformers_tokens.py CHECKPOINT < {"prompts": [...], "strategies": [options, ...]} > RESULT_JSON
"""

import json
import sys

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer


def describe(name, prompts, strategies):
    has_encoder = AutoConfig.from_pretrained(name).is_encoder_decoder
    auto = AutoModelForSeq2SeqLM if has_encoder else AutoModelForCausalLM
    model, tokenizer = auto.from_pretrained(name).float(), AutoTokenizer.from_pretrained(name)
    read = [tokenizer(prompt).input_ids for prompt in prompts]
    written = [
        model.generate(torch.tensor([ids]), **options)[0, 1 if has_encoder else len(ids) :].tolist()
        for options in strategies
        for ids in read
    ]
    return {"read": read, "written": written}


if __name__ == "__main__":
    torch.set_num_threads(1)
    json.dump(describe(sys.argv[1], **json.load(sys.stdin)), sys.stdout)
