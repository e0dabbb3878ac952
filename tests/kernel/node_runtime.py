"""ONNX Runtime with our kernels, as a site ships them, under Node.js."""

import base64
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx

RUNNER = Path(__file__).with_name("runner.mjs")
RUNTIME = "node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded"


def native_node():
    version = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
    return ["node", "--experimental-wasm-relaxed-simd"] if int(version[1:].split(".")[0]) < 22 else ["node"]


class NodeRuntime:
    def __init__(self, process):
        self._process = process
        started = self._answer()
        self.kernels, self.chosen, self.asked_pages = (
            started["kernels"],
            started["chosen"],
            started["askedPages"],
        )

    def run(self, graph, kernel, cases):
        """For each case its outputs, or its error's message."""
        request = {
            "graph": base64.b64encode(graph).decode(),
            "kernel": kernel,
            "cases": [{name: _encoded(array) for name, array in feeds.items()} for feeds in cases],
            "outputs": [port.name for port in onnx.load_from_string(graph).graph.output],
        }
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return [found if isinstance(found, str) else list(map(_decoded, found)) for found in self._answer()]

    def _answer(self):
        line = self._process.stdout.readline()
        if not line:
            raise ChildProcessError("Node.js has stopped; its error output says why.")
        return json.loads(line)


@contextmanager
def node_runtime(node, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*node, RUNNER, *arguments], **pipes) as process:
        try:
            yield NodeRuntime(process)
        finally:
            process.kill()


def _encoded(array):
    kind = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
    return {"type": kind, "dims": array.shape, "bytes": base64.b64encode(array.tobytes()).decode()}


def _decoded(tensor):
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor["type"])
    return np.frombuffer(base64.b64decode(tensor["bytes"]), dtype).reshape(tensor["dims"])
