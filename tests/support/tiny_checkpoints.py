"""Tiny seeded checkpoints of each family, with real tokenizer files. The oracle reads the very same ones."""

import json
import zlib

import numpy as np
from safetensors.numpy import save_file

from tests.support.tokenizer_folders import tokenizer_files

_T5 = {"model_type": "t5", "vocab_size": 32128, "d_model": 32, "d_kv": 8, "num_heads": 3, "d_ff": 48}
_T5 |= {"num_layers": 2, "eos_token_id": 1, "pad_token_id": 0, "decoder_start_token_id": 0}
_LLAMA = {"model_type": "llama", "vocab_size": 49152, "hidden_size": 32, "intermediate_size": 40}
_LLAMA |= {"num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2}
_LLAMA |= {"max_position_embeddings": 256, "eos_token_id": 2, "pad_token_id": 2}
_BART = {"d_model": 24, "encoder_layers": 2, "decoder_layers": 2, "max_position_embeddings": 96}
_BART |= {
    "encoder_attention_heads": 3,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 40,
    "decoder_ffn_dim": 32,
}
_LLAMA3_ROPE = {"rope_type": "llama3", "factor": 8.0, "original_max_position_embeddings": 32}
_LLAMA3_ROPE |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}
_QWEN = _LLAMA | {"rope_theta": 1e6, "use_sliding_window": False, "sliding_window": 4, "max_window_layers": 1}
_GPT2 = {"model_type": "gpt2", "vocab_size": 50257, "n_embd": 24, "n_head": 2, "n_layer": 2}
_GPT2 |= {"n_positions": 128, "eos_token_id": 50256}

# Name -> the tokenizer, and the config.
TINY = {
    "t5": ("t5", _T5),
    "t5-gated": (
        "flan-t5",
        _T5 | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "num_decoder_layers": 3},
    ),
    "llama": ("smollm2", _LLAMA | {"tie_word_embeddings": True}),
    "llama-scaled": (
        "smollm2",
        _LLAMA | {"rope_scaling": _LLAMA3_ROPE, "attention_bias": True, "mlp_bias": True, "head_dim": 12},
    ),
    "qwen2": ("smollm2", _QWEN | {"model_type": "qwen2", "tie_word_embeddings": True}),
    "qwen3": ("smollm2", _QWEN | {"model_type": "qwen3", "head_dim": 12, "rms_norm_eps": 0.1}),
    "gpt2": ("gpt2", _GPT2),
    "bart": (
        "bart",
        _BART
        | {"model_type": "bart", "vocab_size": 50265}
        | {"eos_token_id": 2, "pad_token_id": 1, "decoder_start_token_id": 2},
    ),
    "marian": (
        "marian",
        _BART | {"model_type": "marian", "activation_function": "swish", "scale_embedding": True},
    ),
}


# Our int8 operators take multiples of 64.
_WIDE = {"d_model": 64, "num_heads": 4, "d_ff": 128, "hidden_size": 64, "intermediate_size": 192}
_WIDE |= {"encoder_attention_heads": 4, "encoder_ffn_dim": 128, "decoder_ffn_dim": 64, "n_embd": 64}


def write_checkpoint(name, folder, *, change=None, edit=None, wide=False):
    """`change` overrides fields of the config, and `edit(tensors)` alters the weights."""
    tokenizer, config = TINY[name]
    if wide:
        config = {field: _WIDE.get(field, value) for field, value in config.items()}
    files = tokenizer_files(tokenizer)
    if name == "marian":
        vocab = json.loads(files["vocab.json"])
        config = config | {"vocab_size": len(vocab), "eos_token_id": vocab["</s>"]}
        config |= {"pad_token_id": vocab["<pad>"], "decoder_start_token_id": vocab["<pad>"]}
    shapes = {"t5": _t5_shapes, "gpt2": _gpt2_shapes, "bart": bart_shapes, "marian": bart_shapes}
    shapes = shapes.get(config["model_type"], _llama_shapes)(config)
    tensors = {tensor: _seeded(tensor, shape) for tensor, shape in shapes}
    if edit:
        edit(tensors)
    ids = {key: value for key, value in config.items() if key.endswith("_token_id")}
    files["config.json"] = json.dumps(config | (change or {})).encode()
    files["generation_config.json"] = json.dumps(ids).encode()
    folder.mkdir(parents=True, exist_ok=True)
    for file, data in files.items():
        (folder / file).write_bytes(data)
    save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})
    return folder


def _seeded(name, shape):
    noise = np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape)  # a frozen stream
    if len(shape) == 1:
        return (noise * 0.2 + (("norm" in name or "ln_" in name) and name.endswith("weight"))).astype(
            np.float32
        )
    return (noise * (0.5 if shape[0] > 1000 else 1.5 / np.sqrt(shape[1]))).astype(np.float32)


def _linear(at, outputs, inputs, biased):
    yield f"{at}.weight", (outputs, inputs)
    if biased:
        yield f"{at}.bias", (outputs,)


def _t5_shapes(config):
    width, inner, heads = config["d_model"], config["d_ff"], config["num_heads"]
    gated = "feed_forward_proj" in config
    for table in ["shared", "lm_head"] if gated else ["shared"]:
        yield f"{table}.weight", (config["vocab_size"], width)
    for stack, attentions in (("encoder", ["Self"]), ("decoder", ["Self", "EncDec"])):
        yield f"{stack}.final_layer_norm.weight", (width,)
        yield f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight", (32, heads)
        for layer in range(config.get(f"num_{stack}_layers", config["num_layers"])):
            at = f"{stack}.block.{layer}.layer"
            for index in range(len(attentions) + 1):
                yield f"{at}.{index}.layer_norm.weight", (width,)
            for index, kind in enumerate(attentions):
                for part in "qkvo":
                    shape = (heads * config["d_kv"], width)
                    yield f"{at}.{index}.{kind}Attention.{part}.weight", shape[:: -1 if part == "o" else 1]
            for part in ["wi_0", "wi_1"] if gated else ["wi"]:
                yield f"{at}.{len(attentions)}.DenseReluDense.{part}.weight", (inner, width)
            yield f"{at}.{len(attentions)}.DenseReluDense.wo.weight", (width, inner)


def _llama_shapes(config):
    width, inner, heads = config["hidden_size"], config["intermediate_size"], config["num_attention_heads"]
    size, biased = config.get("head_dim", width // heads), config.get("attention_bias")
    for table in (
        ["model.embed_tokens"] if config.get("tie_word_embeddings") else ["model.embed_tokens", "lm_head"]
    ):
        yield f"{table}.weight", (config["vocab_size"], width)
    yield "model.norm.weight", (width,)
    for layer in range(config["num_hidden_layers"]):
        at = f"model.layers.{layer}"
        for norm in ("input", "post_attention"):
            yield f"{at}.{norm}_layernorm.weight", (width,)
        for part in "qkv":
            count = heads if part == "q" else config["num_key_value_heads"]
            yield from _linear(
                f"{at}.self_attn.{part}_proj", count * size, width, biased or config["model_type"] == "qwen2"
            )
        if config["model_type"] == "qwen3":
            yield from ((f"{at}.self_attn.{part}_norm.weight", (size,)) for part in "qk")
        yield from _linear(f"{at}.self_attn.o_proj", width, heads * size, biased)
        for part, shape in (("up", (inner, width)), ("gate", (inner, width)), ("down", (width, inner))):
            yield from _linear(f"{at}.mlp.{part}_proj", *shape, biased)


def _gpt2_shapes(config):
    width, norms = config["n_embd"], ["transformer.ln_f"]
    yield "transformer.wte.weight", (config["vocab_size"], width)
    yield "transformer.wpe.weight", (config["n_positions"], width)
    parts = {"attn.c_attn": (1, 3), "attn.c_proj": (1, 1), "mlp.c_fc": (1, 4), "mlp.c_proj": (4, 1)}
    for at in (f"transformer.h.{layer}" for layer in range(config["n_layer"])):
        norms += [f"{at}.ln_1", f"{at}.ln_2"]
        for part, (inputs, outputs) in parts.items():
            yield f"{at}.{part}.weight", (inputs * width, outputs * width)
            yield f"{at}.{part}.bias", (outputs * width,)
    yield from ((f"{norm}.{part}", (width,)) for norm in norms for part in ("weight", "bias"))


def bart_shapes(config):
    width = config["d_model"]
    yield "model.shared.weight", (config["vocab_size"], width)
    yield "final_logits_bias", (1, config["vocab_size"])
    for stack, attentions in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        norms = []
        if config["model_type"] == "bart":
            yield f"model.{stack}.embed_positions.weight", (config["max_position_embeddings"] + 2, width)
            norms.append(f"model.{stack}.layernorm_embedding")
        for layer in range(config[f"{stack}_layers"]):
            at, inner = f"model.{stack}.layers.{layer}", config[f"{stack}_ffn_dim"]
            norms += [f"{at}.{block}_layer_norm" for block in (*attentions, "final")]
            for kind in attentions:
                for part in ("q", "k", "v", "out"):
                    yield from _linear(f"{at}.{kind}.{part}_proj", width, width, True)
            yield from _linear(f"{at}.fc1", inner, width, True)
            yield from _linear(f"{at}.fc2", width, inner, True)
        yield from ((f"{norm}.{part}", (width,)) for norm in norms for part in ("weight", "bias"))
