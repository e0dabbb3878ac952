"""Graphs of one of our operators, run in the browser and, from its definition, by native ONNX Runtime."""

import base64
import io
from dataclasses import asdict

import numpy as np
import onnxruntime
from onnx import numpy_helper

from inkhorn.convert.graph import Graph
from inkhorn.convert.shards import ShardWriter

RUN = """
import base64, io
import numpy as np
from inkhorn import InkhornError
from inkhorn.runtime import host
from inkhorn.runtime.browser.bridge import import_bridge
from inkhorn.runtime.interface import FileSpec, SessionSettings

ort, runtime = await import_bridge("ort"), await host.engine.open_engine(None)
files = await (await host.folders.open_folder(url)).fetch([FileSpec(**file)], None)
session = await runtime.open_session(list(files.values()), {}, SessionSettings(optimize=False))
answers = []
try:
    for kernel in kernels:
        await ort.chooseKernel(kernel)
        for feeds in cases:
            arrays, packed = dict(np.load(io.BytesIO(base64.b64decode(feeds)))), io.BytesIO()
            try:
                np.savez(packed, **session.run(arrays, list(session.outputs), [], {}))
                answers.append([base64.b64encode(packed.getvalue()).decode(), ""])
            except InkhornError as error:
                answers.append(["", str(error)])
finally:
    await ort.chooseKernel("bytes")
    session.close()
answers
"""


class OperatorGraph:
    """`operands` are examples: arrays with a name become inputs, and those in `fixed` become weights."""

    def __init__(self, folder, definition, operands, output_types, *, fixed=(), **attributes):
        self.folder, self.fixed = folder, fixed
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
        (self.file,) = writer.files.values()

    def by_definition(self, operands):
        session = onnxruntime.InferenceSession(self.folder / self.file.name)
        return session.run(None, self._feeds(operands))

    async def in_browser(self, engine, publish, kernel, cases):
        """For each case its outputs, or its error's message. The kernel must give the bits of `words`."""
        kernels = list(dict.fromkeys(["words", kernel]))
        packed = [_packed(self._feeds(operands)) for operands in cases]
        answers = await engine.python(
            RUN, url=publish(self.folder), file=asdict(self.file), kernels=kernels, cases=packed
        )
        outputs = [
            message or list(np.load(io.BytesIO(base64.b64decode(arrays))).values())
            for arrays, message in answers
        ]
        np.testing.assert_equal(outputs, len(kernels) * outputs[: len(cases)])
        return outputs[: len(cases)]

    def _feeds(self, operands):
        return {
            name: array for name, array in operands.items() if array is not None and name not in self.fixed
        }


def _packed(arrays):
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    return base64.b64encode(packed.getvalue()).decode()
