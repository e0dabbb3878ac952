"""A full-size Opus-MT checkpoint with random weights, for where the real ones cannot be had.

python -m bench.random_marian FOLDER

A FOLDER that has a real config and tokenizer gets only the weights. They never write the end token, so that
every output has the length that is asked for.
"""

import json
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from tests.support.tiny_checkpoints import bart_shapes
from tests.support.tokenizer_folders import tokenizer_files

VOCAB = 58101  # as in opus-mt-de-en, whose sizes these are
CONFIG = {"model_type": "marian", "architectures": ["MarianMTModel"], "is_encoder_decoder": True}
CONFIG |= {"d_model": 512, "vocab_size": VOCAB, "max_position_embeddings": 512}
CONFIG |= {"activation_function": "swish", "scale_embedding": True}
for stack in ("encoder", "decoder"):
    CONFIG |= {f"{stack}_layers": 6, f"{stack}_attention_heads": 8, f"{stack}_ffn_dim": 2048}


def write_random_marian(folder):
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "config.json").exists():
        _write_description(folder)
    config, chance = json.loads((folder / "config.json").read_text()), np.random.default_rng(0)
    tensors = {}
    for name, shape in bart_shapes(config):
        spread = 0.05 if len(shape) == 1 else shape[1] ** -0.5
        tensors[name] = spread * chance.standard_normal(shape, np.float32) + name.endswith("norm.weight")
    tensors["model.shared.weight"][config["pad_token_id"]] = 0  # as in the real ones
    tensors["final_logits_bias"][0, config["eos_token_id"]] = -100
    save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})
    return folder


def _write_description(folder):
    """The tokenizer has T5's pieces, and as many more as fill the vocabulary."""
    files = tokenizer_files("marian")
    vocab = {piece.strip("<>") if ">>" in piece else piece: None for piece in json.loads(files["vocab.json"])}
    pieces = [*vocab, *(f"▁word{number}" for number in range(VOCAB - len(vocab)))]
    end, pad = pieces.index("</s>"), pieces.index("<pad>")
    ids = {"eos_token_id": end, "pad_token_id": pad, "decoder_start_token_id": pad}
    described = {
        "vocab.json": {piece: number for number, piece in enumerate(pieces)},
        "tokenizer_config.json": {"source_lang": "en", "target_lang": "de"},
        "config.json": CONFIG | ids,
        "generation_config.json": ids | {"bad_words_ids": [[pad]], "max_length": 512, "num_beams": 4},
    }
    for name, data in (files | {name: json.dumps(each).encode() for name, each in described.items()}).items():
        (folder / name).write_bytes(data)


if __name__ == "__main__":
    write_random_marian(Path(sys.argv[1]))
