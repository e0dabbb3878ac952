"""Write golden/saved-by-N.json: the config with which transformers N saves each tiny checkpoint.

Run from the checkout, once with transformers 4 and once with 5: python -m tests.oracle.make_saved_golden
A folder as an argument keeps the saved checkpoints, for `bench.checkpoints`.
"""

import json
import sys
import tempfile
from pathlib import Path

import transformers
from safetensors.numpy import load_file
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from tests.support.tiny_checkpoints import TINY, write_checkpoint


def saved_config(original, saved):
    has_encoder = AutoConfig.from_pretrained(original).is_encoder_decoder
    auto = AutoModelForSeq2SeqLM if has_encoder else AutoModelForCausalLM
    auto.from_pretrained(original).save_pretrained(saved)
    AutoTokenizer.from_pretrained(original).save_pretrained(saved)
    before, after = (load_file(folder / "model.safetensors") for folder in (original, saved))
    assert before.keys() == after.keys(), "The tests take the tensors to be saved as they were."
    return json.loads((saved / "config.json").read_text())


def main():
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[1] if sys.argv[1:] else scratch)
        found = {
            name: saved_config(write_checkpoint(name, Path(scratch, "in", name)), kept / name)
            for name in TINY
        }
    path = Path(__file__).parent / "golden" / f"saved-by-{transformers.__version__[0]}.json"
    path.write_text(json.dumps(found) + "\n")


if __name__ == "__main__":
    main()
