"""An ONNX graph, with its inputs, outputs, weights and functions."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike
from onnx import FunctionProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from inkhorn.convert.nodes import OPSETS, OWN_DOMAIN, FunctionBody, Nodes, Operand, Value
from inkhorn.convert.shards import MAX_SHARD_BYTES, ShardWriter
from inkhorn.model.manifest import Stage
from inkhorn.runtime.interface import Array, SessionSettings

_INLINE_BYTES = 1024
_ALIGNMENT = 64


class WeightFiles:
    """Packs tensors into external data files. A tensor stays whole, so only a huge one spans shards."""

    def __init__(self, writer: ShardWriter, prefix: str) -> None:
        self._writer = writer
        self._prefix = prefix
        self._count = 0
        self._pending = bytearray()

    @property
    def _name(self) -> str:
        return f"{self._prefix}-{self._count}.bin"

    def add(self, array: Array) -> TensorProto:
        self._pending += bytes(-len(self._pending) % _ALIGNMENT)
        if len(self._pending) + array.nbytes > MAX_SHARD_BYTES:
            self.flush()
        tensor = TensorProto(
            name=f"{self._name}@{len(self._pending)}",
            data_type=element_type(array.dtype),
            dims=array.shape,
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in (
            ("location", self._name),
            ("offset", len(self._pending)),
            ("length", array.nbytes),
        ):
            tensor.external_data.add(key=key, value=str(value))
        self._pending += array.tobytes()
        return tensor

    def flush(self) -> None:
        if self._pending:
            self._writer.write(self._name, self._pending)
            self._count += 1
            self._pending = bytearray()


class Graph(Nodes):
    def __init__(self, name: str, writer: ShardWriter, precision: str) -> None:
        super().__init__()
        self._name = name
        self._fuses = precision == "int8"  # fp32 is the reference, and keeps to ONNX Runtime's operators
        self._file_stem = f"{name}-{precision}"
        self._writer = writer
        self._weights = WeightFiles(writer, self._file_stem)
        self._functions: dict[tuple[str, str], FunctionProto] = {}
        self._initializers: dict[str, TensorProto] = {}
        self._small_constants: dict[tuple[str, tuple[int, ...], bytes], TensorProto] = {}
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def input(self, name: str, dtype: DTypeLike, *shape: int | str) -> Value:
        self._inputs.append(helper.make_tensor_value_info(name, element_type(dtype), shape))
        return name

    def output(self, name: str, value: Value, dtype: DTypeLike, *shape: int | str) -> None:
        """Renames `value`. An Identity node would copy it, and break a cache that is written in place."""
        for node in self._nodes:
            for names in (node.input, node.output):
                if value in names:
                    names[:] = [name if found == value else found for found in names]
        self._outputs.append(helper.make_tensor_value_info(name, element_type(dtype), shape))

    def constant(self, array: Array) -> Value:
        return self.use(self.store(array))

    def store(self, array: Array) -> TensorProto:
        if array.nbytes > _INLINE_BYTES:
            return self._weights.add(array)
        key = (array.dtype.name, array.shape, array.tobytes())
        if key not in self._small_constants:
            self._small_constants[key] = numpy_helper.from_array(array, f"c{len(self._small_constants)}")
        return self._small_constants[key]

    def use(self, tensor: TensorProto) -> Value:
        """Refer to a weight that may be stored for several graphs."""
        self._initializers[tensor.name] = tensor
        return tensor.name

    def fused(
        self, definition: Callable[..., list[Value]], *operands: Operand, fits: bool = True, **attributes: Any
    ) -> list[Value]:
        """Call one of our own operators, if the sizes fit its kernel. Else write out its `definition`.

        The graph carries the definition as a function, which a runtime without the kernel writes out itself.
        """
        inputs = [self._value_of(operand) or None for operand in operands]
        if not (self._fuses and fits):
            return definition(self, *inputs, **attributes)
        name = definition.__name__.title().replace("_", "")
        formal = [f"input{index}" for index in range(len(inputs))]
        given = [value and port for value, port in zip(inputs, formal, strict=True)]
        overload = ",".join([*filter(None, given), *(f"{key}={value}" for key, value in attributes.items())])
        if (name, overload) not in self._functions:
            body = FunctionBody()
            results = definition(body, *given, **attributes)
            self._functions[name, overload] = body.proto(name, overload, formal, results, list(attributes))
        outputs = self.several(len(self._functions[name, overload].output), name, *inputs, **attributes)
        self._nodes[-1].domain, self._nodes[-1].overload = OWN_DOMAIN, overload
        return outputs

    def save(self, when: Literal["once", "always"]) -> Stage:
        self._weights.flush()
        self._writer.write(f"{self._file_stem}.onnx", self.model().SerializeToString())
        external = [tensor.external_data for tensor in self._initializers.values() if tensor.external_data]
        return Stage(
            name=self._name,
            graph=f"{self._file_stem}.onnx",
            when=when,
            inputs={port.name: port.name for port in self._inputs},
            outputs={port.name: port.name for port in self._outputs},
            data=tuple(sorted({entries[0].value for entries in external})),
            settings=SessionSettings(optimize=False),
        )

    def model(self) -> ModelProto:
        initializers = list(self._initializers.values())
        return helper.make_model(
            helper.make_graph(self._needed_nodes(), self._name, self._inputs, self._outputs, initializers),
            opset_imports=[*OPSETS, *([helper.make_opsetid(OWN_DOMAIN, 1)] if self._functions else [])],
            functions=list(self._functions.values()),
            ir_version=10,
            producer_name="inkhorn",
        )

    def _needed_nodes(self) -> list[NodeProto]:
        """Sessions are not optimised, so they would run the others too."""
        wanted, needed = {port.name for port in self._outputs}, []
        for node in reversed(self._nodes):
            if wanted.intersection(node.output):
                wanted.update(node.input)
                needed.append(node)
        return needed[::-1]


def element_type(dtype: DTypeLike) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
