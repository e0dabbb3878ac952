"""The files of each kind of tokenizer, from real checkpoints. The oracle's environment imports this too."""

import json
import random
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download
from sentencepiece import sentencepiece_model_pb2

T5 = "google-t5/t5-small"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAMES = ("t5", "t5-json-only", "flan-t5", "smollm2", "bart", "gpt2", "marian", "qwen")


def tokenizer_files(name):
    """File name -> bytes."""
    if name == "marian":
        return _marian()
    if name == "qwen":
        return _qwen()
    if name == "t5-json-only":
        return {file: data for file, data in _hub(T5).items() if file != "spiece.model"}
    ids = {
        "flan-t5": "google/flan-t5-small",
        "bart": "facebook/bart-large-cnn",
        "gpt2": "distilbert/distilgpt2",
    }
    return dict(_hub((ids | {"t5": T5, "smollm2": SMOLLM})[name]))


@cache
def _hub(model_id):
    names = [
        "config.json",
        "tokenizer.json",
        "tokenizer_config.json",
        "special_tokens_map.json",
        "spiece.model",
    ]
    try:
        folder = Path(snapshot_download(model_id, allow_patterns=names, local_files_only=True))
    except FileNotFoundError:
        folder = None
    if folder is None or not (folder / "tokenizer.json").exists():
        commit = Path(hf_hub_download(model_id, "config.json")).parent.name  # as in convert/hub.py
        folder = Path(snapshot_download(model_id, revision=commit, allow_patterns=names))
    return {name: (folder / name).read_bytes() for name in names if (folder / name).exists()}


@cache
def _marian():
    """T5's pieces for the target, and for the source those without umlauts, under shuffled ids."""
    target = _hub(T5)["spiece.model"]
    model = sentencepiece_model_pb2.ModelProto.FromString(target)
    pieces = [piece.piece for piece in model.pieces] + [">>de<<", ">>fr<<"]
    kept = [
        (piece.piece, piece.score, piece.type) for piece in model.pieces if not set(piece.piece) & set("äöü")
    ]
    del model.pieces[:]
    for piece, score, kind in kept:
        model.pieces.add(piece=piece, score=score, type=kind)
    random.Random(0).shuffle(pieces)
    return {
        "config.json": b'{"model_type": "marian"}',
        "source.spm": model.SerializeToString(),
        "target.spm": target,
        "vocab.json": json.dumps({piece: i for i, piece in enumerate(pieces)}).encode(),
    }


def _qwen():
    """SmolLM2's pieces, after the steps that Qwen's tokenizers take."""
    files = dict(_hub(SMOLLM))
    words = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    pattern = {"Regex": words + r"|\s*[\r\n]+|\s+(?!\S)|\s+"}
    split = {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False}
    in_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    steps = {"normalizer": {"type": "NFC"}, "post_processor": in_bytes, "decoder": in_bytes}
    steps["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [split, in_bytes]}
    changes = {"tokenizer.json": steps, "tokenizer_config.json": {"tokenizer_class": "Qwen2Tokenizer"}}
    return files | {name: json.dumps(json.loads(files[name]) | new).encode() for name, new in changes.items()}
