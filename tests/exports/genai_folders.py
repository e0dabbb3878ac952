"""onnxruntime-genai folders: the builder's own, and others cut from its graphs. Part of make_exports.py."""

import json
import shutil
from contextlib import contextmanager

import onnx
import onnxruntime_genai
from onnx import TensorProto, helper, numpy_helper
from onnxruntime_genai.models import builder

WINDOW = 4
CONTEXT = 48
SLIDING = {"window_size": WINDOW, "pad_value": 0, "slide_inputs": True, "slide_key_value_cache": False}


def build(checkpoint, folder, precision="fp32", **options):
    scratch = str(folder.parent / "scratch")
    builder.create_model(
        None, str(checkpoint), str(folder), precision, "cpu", scratch, hf_token="false", **options
    )


@contextmanager
def config_of(folder, copied_from=None):
    """The config's "model", to change."""
    if copied_from:
        shutil.copytree(copied_from, folder, ignore=shutil.ignore_patterns("model.onnx*"))
    config = json.loads((folder / "genai_config.json").read_text())
    yield config["model"]
    config["search"]["max_length"] = config["model"]["context_length"]
    (folder / "genai_config.json").write_text(json.dumps(config))


def as_model(graph):
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=10)


def save_embedding(model, path):
    table = numpy_helper.from_array(model.get_input_embeddings().weight.numpy(), "table")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["inputs_embeds"])],
        "embedding",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT32, ["rows", "length"])],
        [
            helper.make_tensor_value_info(
                "inputs_embeds", TensorProto.FLOAT, ["rows", "length", table.dims[1]]
            )
        ],
        [table],
    )
    onnx.save(as_model(graph), path)


def fix_sizes(model, sizes):
    """`sizes` gives, for the start of an input's name, the sizes of its leading axes."""
    for port in model.graph.input:
        for start, fixed in sizes.items():
            if port.name.startswith(start):
                for axis, size in zip(port.type.tensor_type.shape.dim, fixed, strict=False):
                    if size:
                        axis.dim_value = size
    del model.graph.value_info[:]
    return model


def with_lengths_for_mask(path):
    """As in exports for NPUs: attention is told the lengths, where the builder counts them in a mask."""
    model = onnx.load(path)
    graph, fed = model.graph, {"attention_mask"}
    for node in graph.node:
        if node.op_type == "GroupQueryAttention":
            node.input[5:7] = ["past_seq_len", "total_seq_len"]
    for node in list(graph.node):
        if fed.intersection(node.input):
            fed.update(node.output)
            graph.node.remove(node)
    graph.input.remove(next(port for port in graph.input if port.name == "attention_mask"))
    for name, shape in (("past_seq_len", [1, 1]), ("total_seq_len", [1])):
        graph.input.append(helper.make_tensor_value_info(name, TensorProto.INT32, shape))
    return model


def cut_off_head(model):
    """The model then ends at its hidden states. Gives the graph that makes logits of them."""
    graph = model.graph
    node = next(node for node in graph.node if "logits" in node.output)
    weight = next(one for one in graph.initializer if one.name == node.input[1])
    states = helper.make_tensor_value_info(node.input[0], TensorProto.FLOAT, [1, "length", weight.dims[0]])
    logits = next(port for port in graph.output if port.name == "logits")
    head = as_model(helper.make_graph([node], "head", [states], [logits], [weight]))
    graph.node.remove(node)
    graph.initializer.remove(weight)
    logits.CopyFrom(states)
    return head


def stage(name, model, **when):
    ports = {"inputs": model.graph.input, "outputs": model.graph.output}
    names = {side: [port.name for port in found] for side, found in ports.items()}
    return {name: {"filename": f"{name}.onnx", **names, **when}}


def make_window(source, folder):
    """An embedding model, and one decoder that takes exactly a window of tokens."""
    with config_of(folder, source) as config:
        config["decoder"]["sliding_window"] = SLIDING
    decoder = fix_sizes(onnx.load(source / "model.onnx"), {"inputs_embeds": (None, WINDOW)})
    onnx.save(decoder, folder / "model.onnx")


def make_pipeline(source, folder):
    """Between an embedding and a head, a decoder for windows and one for tokens share a fixed cache."""
    with config_of(folder, source) as config:
        decoder = config["decoder"]
        stages = stage("embedding", onnx.load(folder / config.pop("embedding")["filename"]))
        for name, width, unused in (("prompt", WINDOW, "run_on_token_gen"), ("token", 1, "run_on_prompt")):
            sizes = {"inputs_embeds": (1, width), "past_key_values": (1, None, CONTEXT)}
            model = fix_sizes(with_lengths_for_mask(source / "model.onnx"), sizes)
            head = cut_off_head(model)
            onnx.save(model, folder / f"{name}.onnx")
            stages |= stage(name, model, **{unused: False})
        onnx.save(head, folder / "head.onnx")
        stages |= stage("head", head)
        del decoder["filename"]
        decoder["inputs"] |= {
            "past_sequence_length": "past_seq_len",
            "total_sequence_length": "total_seq_len",
        }
        decoder |= {"pipeline": [stages], "sliding_window": SLIDING | {"alignment": "left"}}
        config |= {"type": "decoder-pipeline", "context_length": CONTEXT}


def make_sliding(source, graph, folder):
    """Every size is fixed: the past slides through a cache of one length, and a mask hides what is unused."""
    with config_of(folder, source) as config:
        config["context_length"] = CONTEXT
        config["decoder"]["sliding_window"] = SLIDING | {"slide_key_value_cache": True}
    sizes = {"input_ids": (1, WINDOW), "position_ids": (1, WINDOW), "attention_mask": (1, CONTEXT)}
    sizes["past_key_values"] = (1, None, CONTEXT - WINDOW)
    onnx.save(fix_sizes(onnx.load(graph), sizes), folder / "model.onnx")


def own_tokens(folder, prompts, new_tokens):
    """What onnxruntime-genai itself generates."""
    model, texts = onnxruntime_genai.Model(str(folder)), []
    for prompt in prompts:
        parameters = onnxruntime_genai.GeneratorParams(model)
        parameters.set_search_options(do_sample=False)
        generator, text = onnxruntime_genai.Generator(model, parameters), []
        generator.append_tokens(prompt)
        while len(text) < new_tokens and not generator.is_done():
            generator.generate_next_token()
            text.append(int(generator.get_next_tokens()[0]))
        texts.append(text)
    return texts


def make(out, model, prompts, new_tokens):
    """Gives onnxruntime-genai's tokens for the folders that it runs."""
    plain, embedding = out / "genai", out / "genai-embedding"
    build(out / "llama", plain, include_hidden_states=True)
    build(out / "llama", embedding, exclude_embeds=True)
    save_embedding(model, embedding / "embedding.onnx")
    with config_of(embedding) as config:
        names = {"inputs": {"input_ids": "input_ids"}, "outputs": {"inputs_embeds": "inputs_embeds"}}
        config["embedding"] = {"filename": "embedding.onnx", **names}
    make_window(embedding, out / "genai-window")
    make_pipeline(embedding, out / "genai-pipeline")
    make_sliding(plain, out / "optimum-decoder/model.onnx", out / "genai-sliding")
    return {name: own_tokens(out / name, prompts, new_tokens) for name in ("genai", "genai-pipeline")}
