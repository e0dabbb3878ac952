"""Write golden/families.json: what transformers 4.55.4 makes of the tiny checkpoints.

Run from the checkout, in the oracle's environment: python -m tests.oracle.make_families_golden
"""

import json
import tempfile
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.models.t5.modeling_t5 import T5Attention

from tests.support.tiny_checkpoints import TINY, write_checkpoint

PROMPTS = [
    "Good morning.",
    "The ferry leaves at nine, unless the wind turns, in which case everybody waits on the pier until noon.",
    "Who has the key to the cellar?",
]
CONTINUATION = "It was a long way down to the river, and nobody had thought to bring a lamp or a rope. " * 2
STRATEGIES = {
    "greedy": {"max_new_tokens": 12, "no_repeat_ngram_size": 1},
    "beam": {"max_new_tokens": 8, "num_beams": 3, "no_repeat_ngram_size": 2},
    "contrastive": {"max_new_tokens": 8, "penalty_alpha": 0.6, "top_k": 3},
}


@torch.no_grad()
def describe(name, folder):
    has_encoder = name.startswith(("t5", "bart", "marian"))
    auto = AutoModelForSeq2SeqLM if has_encoder else AutoModelForCausalLM
    model, tokenizer = auto.from_pretrained(folder).eval(), AutoTokenizer.from_pretrained(folder)
    prompts = [tokenizer(prompt).input_ids for prompt in PROMPTS]
    tokens = {
        strategy: [
            model.generate(torch.tensor([ids]), **options)[0, 1 if has_encoder else len(ids) :].tolist()
            for ids in prompts
        ]
        for strategy, options in STRATEGIES.items()
    }
    forced = tokenizer(CONTINUATION, add_special_tokens=False).input_ids[:60]
    if has_encoder:
        logits = model(torch.tensor([prompts[1]]), labels=torch.tensor([forced])).logits[0]
    else:
        logits = model(torch.tensor([prompts[1] + forced])).logits[0, len(prompts[1]) - 1 : -1]
    logprobs = logits.log_softmax(-1)[range(len(forced)), forced]
    return {"tokens": tokens, "forced": forced, "logprobs": [round(value, 4) for value in logprobs.tolist()]}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        models = {name: describe(name, write_checkpoint(name, Path(scratch, name))) for name in TINY}
    buckets = {
        way: T5Attention._relative_position_bucket(torch.arange(-130, 131), way == "both").tolist()
        for way in ("both", "back")
    }
    golden = {"prompts": PROMPTS, "strategies": STRATEGIES, "models": models, "t5_buckets": buckets}
    (Path(__file__).parent / "golden" / "families.json").write_text(json.dumps(golden) + "\n")


if __name__ == "__main__":
    main()
