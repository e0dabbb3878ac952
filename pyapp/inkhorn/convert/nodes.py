"""Build ONNX nodes by calling operators as functions."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from onnx import FunctionProto, NodeProto, helper, numpy_helper

from inkhorn.runtime.interface import Array

Value = str  # the name of a tensor in a graph
Operand = Value | Array | np.generic | list[int] | None

OWN_DOMAIN = "inkhorn"
OPSETS = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
_MICROSOFT_OPERATORS = {"GroupQueryAttention", "MultiHeadAttention", "MatMulIntegerToFloat", "QuickGelu"}


class Nodes(ABC):
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []

    @abstractmethod
    def constant(self, array: Array) -> Value: ...

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> Value:
        return self.several(1, operator, *operands, **attributes)[0]

    def several(self, count: int, operator: str, *operands: Operand, **attributes: Any) -> list[Value]:
        """Call an operator that has `count` outputs."""
        inputs = [self._value_of(operand) for operand in operands]
        outputs = [f"v{len(self._nodes) + 1}.{index}" for index in range(count)]
        domain = "com.microsoft" if operator in _MICROSOFT_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs

    def _value_of(self, operand: Operand) -> Value:
        if operand is None:
            return ""
        if isinstance(operand, str):
            return operand
        return self.constant(np.asarray(operand, dtype=np.int64 if isinstance(operand, list) else None))


class FunctionBody(Nodes):
    def constant(self, array: Array) -> Value:
        return self("Constant", value=numpy_helper.from_array(array))

    def proto(
        self, name: str, overload: str, inputs: list[Value], outputs: list[Value], attributes: list[str]
    ) -> FunctionProto:
        return helper.make_function(
            OWN_DOMAIN, name, inputs, outputs, self._nodes, OPSETS, attributes, overload=overload
        )
