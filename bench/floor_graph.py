"""A graph of nothing but the matrix products of one decoding step, with the real weights and dense input."""

import itertools

import numpy as np
import onnx
from onnx import helper, numpy_helper

from inkhorn.convert import ensure_converted, int8
from inkhorn.convert.graph import Graph
from inkhorn.model.manifest import MANIFEST_NAME, parse_manifest


def products_alone(model):
    """The serialised graph. It has no inputs, so it must be run without constant folding."""
    folder = ensure_converted(model, "int8")
    manifest = parse_manifest((folder / MANIFEST_NAME).read_bytes())

    def read(name):
        return b"".join((folder / shard).read_bytes() for shard in manifest.shards_of(name))

    graph = Graph("floor", None, "int8")
    chance, numbers, products = np.random.default_rng(0), itertools.count(), []

    def constant(array):
        return graph.use(numpy_helper.from_array(array, f"constant{next(numbers)}"))

    for stage in _stages_for_logits(manifest.variants["int8"].stages):
        source = onnx.load_from_string(read(stage.graph))
        data = {name: read(name) for name in stage.data}
        stored = {tensor.name: tensor for tensor in source.graph.initializer}
        for node in _needed_nodes(source.graph, stage):
            if node.op_type == "Product":
                tiles, scales = (_array(stored[name], data) for name in node.input[2:4])
                levels = chance.integers(0, 256, (1, tiles.shape[1]), np.uint8)
                operands = map(constant, (levels, np.ones((1, 1), np.float32), tiles, scales))
                products += graph.fused(int8.product, *operands, None, None, zero=128)
    graph.output("products", graph("Concat", *products, axis=1), np.float32, 1, "all")
    return graph.model().SerializeToString()


def _stages_for_logits(stages):
    wanted = {"logits"}
    for stage in reversed(stages):
        if stage.when != "once" and wanted & set(stage.outputs.values()):
            wanted |= set(stage.inputs.values())
            yield stage


def _needed_nodes(graph, stage):
    """In order. Where the graph gives logits, only the nodes that lead to them."""
    wanted = {port for port, value in stage.outputs.items() if value == "logits"} or set(stage.outputs)
    needed = []
    for node in reversed(graph.node):
        if wanted.intersection(node.output):
            wanted.update(node.input)
            needed.append(node)
    return needed[::-1]


def _array(tensor, data):
    if not tensor.external_data:
        return numpy_helper.to_array(tensor)
    place = {entry.key: entry.value for entry in tensor.external_data}
    dtype = helper.tensor_dtype_to_np_dtype(tensor.data_type)
    return np.frombuffer(data[place["location"]], dtype, np.prod(tensor.dims), int(place["offset"])).reshape(
        tensor.dims
    )
