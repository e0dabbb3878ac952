"""Our int8 kernels in Chromium, against whole-number arithmetic."""

import hashlib

import pytest
from onnx import TensorProto, helper

from tests.support.kernels import KERNELS, require_kernel

STAND_INS = ("words", "bytes")  # for ONNX Runtime's own products, `pairs` leaves the work to `words`
COMPARE = """
import numpy as np
from inkhorn.runtime import host
from inkhorn.runtime.browser.bridge import import_bridge
from inkhorn.runtime.interface import FileSpec, SessionSettings

ort, runtime = await import_bridge("ort"), await host.engine.open_engine(None)
files = await (await host.folders.open_folder(url)).fetch([FileSpec(**file)], None)
session = await runtime.open_session(list(files.values()), {}, SessionSettings(optimize=False))
chance, wrong = np.random.default_rng(0), []
least = np.iinfo(dtype).min
await ort.chooseKernel(kernel)
for case in range(150):
    rows = int(chance.choice([1, 1, 2, 3, 7, 40]))
    depth = int(chance.choice([8, 24, 136, 520, 2048, 13]))
    columns = int(chance.choice([16, 48, 144, 256, 272, 1040, 21]))
    levels = np.arange(256) if case % 3 else np.array([0, 255])  # the extremes would saturate
    left = chance.choice(levels, (rows, depth)).astype(np.uint8)
    weights = (chance.choice(levels, (depth, columns)) + least).astype(dtype)
    left_zero = np.array(chance.choice([0, 128, 255, 77]), np.uint8)
    weight_zeros = np.full(columns if case % 2 else 1, least + 128, dtype)
    if case % 5 == 0:
        weight_zeros[-1] += 3
    scales = 2 ** chance.integers(-3, 3, len(weight_zeros)).astype(np.float32)
    feeds = dict(left=left, weights=weights, left_zero=left_zero, weight_zeros=weight_zeros, scales=scales)
    found = session.run(feeds, ["sums", "scaled"], [], {})
    sums = (left.astype(np.int32) - left_zero) @ (weights.astype(np.int32) - weight_zeros)
    if (found["sums"] != sums).any() or (found["scaled"] != sums.astype(np.float32) * scales).any():
        wrong.append([case, rows, depth, columns])
await ort.chooseKernel("bytes")
session.close()
wrong
"""


def product_graph(weight_type):
    inputs = [
        helper.make_tensor_value_info("left", TensorProto.UINT8, ["rows", "depth"]),
        helper.make_tensor_value_info("weights", weight_type, ["depth", "columns"]),
        helper.make_tensor_value_info("left_zero", TensorProto.UINT8, []),
        helper.make_tensor_value_info("weight_zeros", weight_type, ["zeros"]),
        helper.make_tensor_value_info("scales", TensorProto.FLOAT, ["zeros"]),
    ]
    outputs = [
        helper.make_tensor_value_info("sums", TensorProto.INT32, ["rows", "columns"]),
        helper.make_tensor_value_info("scaled", TensorProto.FLOAT, ["rows", "columns"]),
    ]
    operands, zeros = ["left", "weights"], ["left_zero", "weight_zeros"]
    nodes = [
        helper.make_node("MatMulInteger", [*operands, *zeros], ["sums"]),
        helper.make_node(
            "MatMulIntegerToFloat", [*operands, "one", "scales", *zeros], ["scaled"], domain="com.microsoft"
        ),
    ]
    one = helper.make_tensor("one", TensorProto.FLOAT, [], [1])
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "product", inputs, outputs, [one])
    return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
@pytest.mark.parametrize("kernel", STAND_INS)
async def test_a_kernel_gives_the_exact_sums_for_every_shape(engine, publish, tmp_path, kernel, dtype):
    await require_kernel(engine, kernel)
    graph = product_graph(getattr(TensorProto, dtype.upper()))
    (tmp_path / "product.onnx").write_bytes(graph)
    file = {"name": "product.onnx", "size": len(graph), "sha256": hashlib.sha256(graph).hexdigest()}
    assert await engine.python(COMPARE, url=publish(tmp_path), file=file, kernel=kernel, dtype=dtype) == []


@pytest.mark.parametrize(
    ("kernel", "fusing"),
    [*((kernel, True) for kernel in KERNELS), *((kernel, False) for kernel in STAND_INS)],
)
async def test_a_kernel_gives_the_same_logits_to_the_bit(engine, kernel, fusing):
    await require_kernel(engine, kernel)
    code = """
import inkhorn
from inkhorn.runtime.browser.bridge import import_bridge

ort, answers = await import_bridge("ort"), []
prompts = [f"translate English to German: {text}" for text in ("Yes.", "We leave on Monday.", "Who is it?")]
ort.useOperators(fusing)
async with await inkhorn.load("google-t5/t5-small", "int8") as model:
    ort.useOperators(True)
    for name, skips in (("stock", False), (kernel, True)):
        await ort.chooseKernel(name)
        ort.skipZeros(skips)
        results = await model.generate_batch(prompts, logprobs=True)
        answers.append([[result.text, list(result.logprobs)] for result in results])
await ort.chooseKernel("bytes")
answers
"""
    stock, ours = await engine.python(code, kernel=kernel, fusing=fusing)
    assert "Montag" in stock[1][0]
    assert ours == stock
