"""Write golden/attention.json: the cross-attention of transformers 4.55.4 for the tiny checkpoints.

Run from the checkout, in the oracle's environment: python -m tests.oracle.make_attention_golden
"""

import json
import tempfile
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM

from tests.support.tiny_checkpoints import TINY, write_checkpoint

# The ids of prompts and their continuations. Each pair is the longer on one side, so both get padded.
PAIRS = [([21, 34, 55, 89, 13, 8, 5], [40, 17]), ([30, 60, 9], [11, 72, 19, 25])]


@torch.no_grad()
def describe(folder):
    """For each pair: [layers, continuation, heads, prompt]."""
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager").eval()
    found = []
    for prompt, continuation in PAIRS:
        read = torch.tensor([[model.config.decoder_start_token_id, *continuation]])
        layers = model(
            torch.tensor([prompt]), decoder_input_ids=read, output_attentions=True
        ).cross_attentions
        found.append(torch.cat(layers)[:, :, 1:].transpose(1, 2).double().round(decimals=4).tolist())
    return found


def main():
    names = [name for name in TINY if name.startswith(("t5", "bart", "marian"))]
    with tempfile.TemporaryDirectory() as scratch:
        models = {name: describe(write_checkpoint(name, Path(scratch, name))) for name in names}
    golden = {"pairs": PAIRS, "models": models}
    (Path(__file__).parent / "golden" / "attention.json").write_text(json.dumps(golden) + "\n")


if __name__ == "__main__":
    main()
