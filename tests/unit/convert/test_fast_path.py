"""In int8, a bias, a norm, an activation and a padded vocabulary each ride on one of our operators."""

from collections import Counter

import onnx
import pytest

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
