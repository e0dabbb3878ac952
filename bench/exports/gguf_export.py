"""A SmolLM2 checkpoint as a GGUF file at Q8_0, for wllama. Runs in the exporters' environment.

python gguf_export.py MODEL OUT.gguf
"""

import json
import sys

import gguf
from transformers import AutoModelForCausalLM, AutoTokenizer

Q8_0 = gguf.GGMLQuantizationType.Q8_0


def describe_model(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_dimension_count(config.head_dim)
    writer.add_rope_freq_base(config.rope_theta)


def describe_tokenizer(writer, tokenizer):
    ids = range(len(tokenizer))
    added = set(tokenizer.added_tokens_decoder)
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(ids))
    writer.add_token_types([gguf.TokenType.CONTROL if at in added else gguf.TokenType.NORMAL for at in ids])
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)


def add_weights(writer, model):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    for name, parameter in model.named_parameters():  # a tied head is not listed again
        weight = parameter.detach().float().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # transformers rotates the two halves of a head, and llama.cpp neighbouring pairs.
            halves = weight.reshape(-1, 2, model.config.head_dim // 2, weight.shape[1])
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        target = names.get_name(name, try_suffixes=[".weight"])
        if weight.ndim == 2:
            writer.add_tensor(target, gguf.quantize(weight, Q8_0), raw_dtype=Q8_0)
        else:
            writer.add_tensor(target, weight)


def export(source, out):
    model, writer = AutoModelForCausalLM.from_pretrained(source), gguf.GGUFWriter(out, "llama")
    describe_model(writer, model.config)
    describe_tokenizer(writer, AutoTokenizer.from_pretrained(source))
    add_weights(writer, model)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    export(*sys.argv[1:])
