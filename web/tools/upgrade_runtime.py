"""Move this checkout to another release of onnxruntime-web: python web/tools/upgrade_runtime.py VERSION

It pins that release, derives kernel/host.js from it, and runs the kernels' tests on it.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from onnx import TensorProto, helper

from inkhorn.errors import InkhornError
from inkhorn.site.files import WEB
from inkhorn.site.kernels import compiled_kernels
from inkhorn.site.npm import NpmPackages
from inkhorn.site.programs import find_program, run


def product_graph() -> bytes:
    names = ["left", "weights", "a", "b"]  # the last two are their zero points
    inputs = [helper.make_tensor_value_info(name, TensorProto.UINT8, None) for name in names]
    sums = helper.make_tensor_value_info("sums", TensorProto.INT32, None)
    graph = helper.make_graph([helper.make_node("MatMulInteger", names, ["sums"])], "product", inputs, [sums])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    return bytes(model.SerializeToString())


def derive_host(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        graph = Path(scratch, "product.onnx")
        graph.write_bytes(product_graph())
        NpmPackages().run_tool("derive-host.js", "derive host.js", compiled_kernels(), graph, out)


def upgrade(version: str) -> int:
    flags = ["--save-exact", "--package-lock-only", "--omit-lockfile-registry-resolved", "--ignore-scripts"]
    run([find_program("npm"), "install", *flags, f"onnxruntime-web@{version}"], "pin that release", WEB)
    derive_host(WEB / "kernel/host.js")
    return subprocess.call([sys.executable, "-m", "pytest", "-q", "tests/kernel"], cwd=WEB.parent)


if __name__ == "__main__":
    try:
        sys.exit(upgrade(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
    except InkhornError as error:
        sys.exit(str(error))
