"""In int8, a bias, a norm, an activation and a padded vocabulary each ride on one of our operators."""

from collections import Counter

import numpy as np
import onnx
import pytest

import inkhorn
from inkhorn.convert import convert
from inkhorn.convert.checkpoint import Checkpoint
from inkhorn.convert.families import family_of
from inkhorn.convert.shards import ShardWriter
from inkhorn.convert.transformer import TransformerBuilder
from tests.support.tiny_checkpoints import write_checkpoint


@pytest.mark.parametrize("name", ["marian", "gpt2", "qwen2"])
def test_only_our_operators_read_what_a_product_gives(tmp_path, name):
    checkpoint, writer = Checkpoint(write_checkpoint(name, tmp_path / "in", wide=True)), ShardWriter(tmp_path)
    TransformerBuilder(family_of(checkpoint.config)(checkpoint), checkpoint, writer, "int8").build()
    nodes = onnx.load(tmp_path / writer.parts["decoder-int8.onnx"][0], load_external_data=False).graph.node
    products = {node.output[0] for node in nodes if node.op_type == "Product"}
    readers = Counter(node.op_type for node in nodes if node.domain != "inkhorn" and products & {*node.input})
    assert "logits" in products
    # Qwen's last norm is ONNX Runtime's, since its result is an output too.
    assert readers == ({"SimplifiedLayerNormalization": 1} if name == "qwen2" else {})


async def test_a_huge_channel_in_the_last_norm_does_not_blur_the_logits(tmp_path):
    def as_in_gpt2(tensors):
        tensors["transformer.ln_f.weight"][0], tensors["transformer.ln_f.bias"][0] = 40, 200
        tensors["transformer.wte.weight"][:, 0] = 0.05

    checkpoint, logprobs = write_checkpoint("gpt2", tmp_path / "in", edit=as_in_gpt2, wide=True), []
    for precision in ("fp32", "int8"):
        convert(str(checkpoint), tmp_path / "out", precision)
        async with await inkhorn.load(tmp_path / "out", precision, threads=1) as model:
            logprobs.append(await model.score("Rain.", " It was a long way home, and the train had left."))
    assert np.median(np.abs(np.subtract(*logprobs))) < 0.15
