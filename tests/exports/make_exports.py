"""Export tiny random checkpoints with other people's tools, and note the tokens that transformers gives.

Runs in the environment of requirements.txt:  python tests/exports/make_exports.py OUT
"""

import functools
import io
import json
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import genai_folders
import onnx
import sentencepiece
import tokenizers
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from optimum.exporters.onnx import main_export
from transformers.models.t5.modeling_t5 import T5Stack

TEXT = [
    "The quick brown fox jumps over the lazy dog.",
    "Pack my box with five dozen liquor jugs, and send it by the morning train.",
    "How vexingly quick daft zebras jump!",
]
NEW_TOKENS = 16
SEARCHES = {"greedy": {}, "beams": {"num_beams": 3, "num_return_sequences": 2}}
# Below, at and one past a window, and several windows.
PROMPT_LENGTHS = (1, 3, 4, 5, 6, 12, 15)
export_graph = functools.partial(torch.onnx.export, dynamo=False)


def save_t5(folder):
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXT),
        model_writer=pieces,
        **{"vocab_size": 44, "pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "minloglevel": 2},
    )
    folder.mkdir(parents=True)
    (folder / "spiece.model").write_bytes(pieces.getvalue())
    transformers.T5TokenizerFast(str(folder / "spiece.model"), extra_ids=0).save_pretrained(folder)
    config = transformers.T5Config(
        vocab_size=48, d_model=32, d_kv=8, d_ff=48, num_layers=2, num_heads=3, decoder_start_token_id=0
    )
    return save_model(transformers.T5ForConditionalGeneration, config, folder)


def save_llama(folder):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=48, special_tokens=["<pad>", "</s>"], show_progress=False
    )
    tokenizer.train_from_iterator(TEXT, trainer)
    template = "{% for message in messages %}{{ message.content }}</s>{% endfor %}"
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>", chat_template=template
    ).save_pretrained(folder)
    config = transformers.LlamaConfig(
        **{"vocab_size": 48, "hidden_size": 64, "intermediate_size": 40, "num_hidden_layers": 2},
        **{"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 128},
        **{"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 1},
    )
    return save_model(transformers.LlamaForCausalLM, config, folder)


def save_bart(folder, tokenizer_from):
    copy_without_weights(tokenizer_from, folder)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 24}
    config = transformers.BartConfig(
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
        **{"vocab_size": 48, "d_model": 32, "max_position_embeddings": 64, "forced_eos_token_id": None},
        **{"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 1, "decoder_start_token_id": 2},
    )
    return save_model(transformers.BartForConditionalGeneration, config, folder)


def save_model(kind, config, folder):
    """The first seed at which texts are varied, and some end by themselves while others do not."""
    for seed in range(200):
        torch.manual_seed(seed)
        model = kind(config).eval()
        for weight in model.parameters():
            if weight.dim() == 2:
                weight.data.normal_(0, 0.3)
        texts = [generate(model, prompt)[0] for prompt in prompts(model)]
        ended = [len(text) for text in texts if text[-1] == config.eos_token_id]
        varied = sum(len(set(text)) for text in texts) > 4 * len(texts)
        if varied and 1 < len(ended) < len(texts) - 2 and min(ended) > 2:
            model.save_pretrained(folder)
            return model
    raise RuntimeError(f"No seed gives a useful {kind.__name__}.")


def prompts(model):
    end = [model.config.eos_token_id] if model.config.is_encoder_decoder else []
    return [[3 + (7 * length + 5 * at) % 40 for at in range(length)] + end for length in PROMPT_LENGTHS]


def generate(model, prompt, **options):
    ids = torch.tensor([prompt])
    rows = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=NEW_TOKENS, **options)
    rows = rows[:, 1 if model.config.is_encoder_decoder else len(prompt) :].tolist()
    end = model.config.eos_token_id
    return [row[: row.index(end) + 1] if end in row else row for row in rows]


def expectations(model):
    return {
        "prompts": prompts(model),
        **{
            name: [generate(model, prompt, **options) for prompt in prompts(model)]
            for name, options in SEARCHES.items()
        },
    }


def copy_without_weights(source, target):
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.safetensors", "*.onnx"))


def move_weights_out(source, target, location):
    target.parent.mkdir(exist_ok=True)
    onnx.save(onnx.load(source), target, save_as_external_data=True, location=location)


def quantize(source, target):
    quantize_dynamic(source, target, weight_type=QuantType.QInt8, extra_options={"EnableSubgraph": True})


def export_optimum(out):
    split, merged, decoder = out / "optimum-split", out / "optimum-merged", out / "optimum-decoder"
    main_export(str(out / "t5"), split, task="text2text-generation-with-past", do_validation=False)
    copy_without_weights(split, merged)
    for name in ("encoder_model", "decoder_model_merged"):
        move_weights_out(split / f"{name}.onnx", merged / f"onnx/{name}.onnx", f"{name}.onnx_data")
        quantize(split / f"{name}.onnx", merged / f"onnx/{name}_quantized.onnx")
    (split / "decoder_model_merged.onnx").unlink()

    main_export(
        str(out / "bart"), out / "optimum-bart", task="text2text-generation-with-past", do_validation=False
    )
    main_export(str(out / "llama"), decoder, task="text-generation-with-past", do_validation=False)
    move_weights_out(decoder / "model.onnx", decoder / "model.onnx", "unusual-name.bin")
    main_export(str(out / "llama"), out / "optimum-uncached", task="text-generation", do_validation=False)


def export_fastt5(out):
    """fastT5's own exporter. It is older than torch's new one, and than transformers' cache objects."""
    from fastT5 import generate_onnx_representation

    forward = T5Stack.forward

    def forward_with_tuples(self, *arguments, past_key_values=None, **named):
        if not self.is_decoder:
            return forward(self, *arguments, **named)
        cache = past_key_values and transformers.EncoderDecoderCache.from_legacy_cache(past_key_values)
        output = forward(self, *arguments, past_key_values=cache, **named)
        return output[0], output[1].to_legacy_cache()

    folder = out / "fastt5"
    copy_without_weights(out / "t5", folder)
    with patch("torch.onnx.export", export_graph), patch.object(T5Stack, "forward", forward_with_tuples):
        graphs = generate_onnx_representation(str(out / "t5"), output_path=folder, input_sequence_length=8)
    for graph in graphs:
        quantize(graph, graph.with_stem(f"{graph.stem}-quantized"))


class Graph(torch.nn.Module):
    def __init__(self, model, forward):
        super().__init__()
        self.model, self.forward = model, forward


def export_vespa(out, model):
    """With the default names, and with names of its own and no config.json."""

    def encode(ids, mask):
        return model.encoder(input_ids=ids, attention_mask=mask)[0]

    def decode(ids, mask, states):
        return model(
            encoder_outputs=(states,), attention_mask=mask, decoder_input_ids=ids, use_cache=False
        ).logits

    usual = ["input_ids", "attention_mask", "last_hidden_state"]
    usual += ["input_ids", "encoder_attention_mask", "encoder_hidden_states", "logits"]
    own = ["words", "wanted", "meaning", "written", "visible", "context", "scores"]
    ids, mask = torch.ones(2, 5, dtype=torch.int32), torch.ones(2, 5, dtype=torch.int64)
    for name, ports, files in (
        ("vespa", usual, ("encoder.onnx", "decoder.onnx", "spiece.model")),
        ("vespa-renamed", own, ("reader.onnx", "writer.onnx", "pieces.spm")),
    ):
        (out / name).mkdir()
        shutil.copy(out / "t5/spiece.model", out / name / files[2])
        for forward, arguments, names, file in (
            (encode, (ids, mask), ports[:3], files[0]),
            (decode, (ids[:, :3], mask, torch.ones(2, 5, 32)), ports[3:], files[1]),
        ):
            export_graph(
                *(Graph(model, forward).eval(), arguments, out / name / file),
                input_names=names[:-1],
                output_names=names[-1:],
                dynamic_axes={port: {0: "batch", 1: f"{port}_length"} for port in names},
            )


def main(out):
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    t5, llama = save_t5(out / "t5"), save_llama(out / "llama")
    expected = {"t5": expectations(t5), "llama": expectations(llama)}
    expected["bart"] = expectations(save_bart(out / "bart", out / "llama"))
    export_vespa(out, t5)
    export_fastt5(out)
    export_optimum(out)
    expected["genai"] = genai_folders.make(out, llama, prompts(llama), NEW_TOKENS)
    (out / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
