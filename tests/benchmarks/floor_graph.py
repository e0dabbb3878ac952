"""A graph of nothing but the matrix products of one decoding step, with the real weights."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from inkhorn.convert import ensure_converted
from inkhorn.model.manifest import MANIFEST_NAME, parse_manifest


def products_alone(model):
    """The serialised graph. It has no inputs, so it must be run without constant folding."""
    folder = ensure_converted(model, "int8")
    manifest = parse_manifest((folder / MANIFEST_NAME).read_bytes())

    def read(name):
        return b"".join((folder / shard).read_bytes() for shard in manifest.shards_of(name))

    nodes, constants = [], {"flat": numpy_helper.from_array(np.array([-1], np.int64), "flat")}
    for stage in _stages_for_logits(manifest.variants["int8"].stages):
        source = onnx.load_from_string(read(stage.graph))
        data = {name: read(name) for name in stage.data}
        stored = {tensor.name: tensor for tensor in source.graph.initializer}
        for node in _needed_nodes(source.graph, stage):
            if node.op_type == "MatMulIntegerToFloat":
                at = str(len(nodes))
                row = np.random.default_rng(0).integers(0, 256, (1, stored[node.input[1]].dims[-2]), np.uint8)
                weights, *scales_and_zeros = (_array(stored[node.input[at]], data) for at in (1, 3, 4, 5))
                operands = [row, weights, np.array(1, np.float32), *scales_and_zeros]
                names = [f"{at}.{index}" for index in range(len(operands))]
                constants |= dict(zip(names, map(numpy_helper.from_array, operands, names), strict=True))
                nodes.append(helper.make_node(node.op_type, names, [at], domain=node.domain))
                nodes.append(helper.make_node("Reshape", [at, "flat"], [f"{at}.flat"]))
    nodes.append(helper.make_node("Concat", [node.output[0] for node in nodes[1::2]], ["products"], axis=0))
    output = helper.make_tensor_value_info("products", onnx.TensorProto.FLOAT, ["all"])
    graph = helper.make_graph(nodes, "floor", [], [output], constants.values())
    return helper.make_model(
        graph, opset_imports=source.opset_import, ir_version=source.ir_version
    ).SerializeToString()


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
