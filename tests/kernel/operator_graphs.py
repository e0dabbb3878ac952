"""Graphs of one of our operators, for our kernels and, by its definition, for native ONNX Runtime."""

import onnxruntime
from onnx import numpy_helper

from inkhorn.convert.graph import Graph
from inkhorn.convert.shards import ShardWriter


class OperatorGraph:
    """`operands` are examples: arrays with a name become inputs, and those in `fixed` become weights."""

    def __init__(self, folder, definition, operands, output_types, *, fixed=(), **attributes):
        self.fixed = fixed
        writer = ShardWriter(folder)
        graph = Graph("operator", writer, "int8")

        def value_of(name, array):
            if array is None:
                return None
            if name in fixed:
                return graph.use(numpy_helper.from_array(array, name))
            return graph.input(name, array.dtype, *(f"{name}{axis}" for axis in range(array.ndim)))

        results = graph.fused(definition, *(value_of(*operand) for operand in operands.items()), **attributes)
        for index, (result, (dtype, rank)) in enumerate(zip(results, output_types, strict=True)):
            graph.output(f"out{index}", result, dtype, *(f"out{index}.{axis}" for axis in range(rank)))
        graph.save("always")
        (name,) = writer.files
        self.model = (folder / name).read_bytes()

    def by_definition(self, operands):
        session = onnxruntime.InferenceSession(self.model)
        return session.run(None, self.feeds(operands))

    def feeds(self, operands):
        return {
            name: array for name, array in operands.items() if array is not None and name not in self.fixed
        }
