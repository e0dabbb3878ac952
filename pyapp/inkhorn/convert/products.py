"""Matrix products and embedding tables, in fp32. `int8.py` has the same interface."""

from collections.abc import Sequence
from dataclasses import dataclass

from onnx import TensorProto

from inkhorn.convert.graph import Graph, Value, WeightFiles
from inkhorn.model.steps import Floats


@dataclass(frozen=True)
class Matrix:
    """A stored weight. A tied embedding table is one Matrix for the lookups and the output head."""

    tensors: Sequence[TensorProto]
    outputs: int
    inputs: int


class Products:
    """Activations are [tokens, width]; weights come as in torch, [outputs, inputs]."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @staticmethod
    def store_table(weight: Floats, files: WeightFiles) -> Matrix:
        return Matrix([files.add(weight.T)], *weight.shape)

    def lookup(self, table: Matrix, ids: Value) -> Value:
        columns = self.graph("Gather", self.graph.use(table.tensors[0]), ids, axis=1)
        return self.graph("Transpose", columns)

    def unembed(self, x: Value, table: Matrix) -> Value:
        return self.graph("MatMul", x, self.graph.use(table.tensors[0]))

    def linear(self, x: Value, weight: Floats, *, rotate: bool = True, signed: bool = True) -> Value:
        """`rotate` and `signed` say how `x` is best quantised, and mean nothing in fp32."""
        return self.graph("MatMul", x, weight.T)

    def logprobs_of(self, best: Value, logits: Value) -> Value:
        """Summed in doubles: WebAssembly's LogSoftmax drops the small terms, which long beams add up."""
        g = self.graph
        weights = g("Exp", g("Sub", logits, g("GatherElements", logits, best, axis=2)))
        total = g("ReduceSum", g("Cast", weights, to=TensorProto.DOUBLE), [2])
        return g("Neg", g("Log", g("Cast", total, to=TensorProto.FLOAT)))

    def mix_values(self, value: Floats, output: Floats, head_size: int) -> tuple[Floats, Floats]:
        """Prepare an attention's value and output weights, which see only each other's basis."""
        return value, output
