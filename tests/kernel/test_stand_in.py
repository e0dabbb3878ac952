"""What stands in for ONNX Runtime's own int8 product, against whole-number arithmetic."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from onnx import TensorProto, helper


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


def product_case(chance, dtype, number):
    least = np.iinfo(dtype).min
    rows = chance.choice([1, 1, 2, 3, 7, 40])
    depth = chance.choice([8, 24, 136, 520, 2048, 13])
    columns = chance.choice([16, 48, 144, 256, 272, 1040, 21])
    levels = np.arange(256) if number % 3 else np.array([0, 255])  # the extremes would saturate
    weight_zeros = np.full(columns if number % 2 else 1, least + 128, dtype)
    if number % 5 == 0:
        weight_zeros[-1] += 3
    weights = chance.choice(levels, (depth, columns))
    if number % 7:  # the signed kernel passes on the columns from where it meets the lowest weight
        start = columns if number % 7 > 1 else columns // 2
        weights[:, :start] = np.maximum(weights[:, :start], 1)
    return {
        "left": chance.choice(levels, (rows, depth)).astype(np.uint8),
        "weights": (weights + least).astype(dtype),
        "left_zero": np.array(chance.choice([0, 128, 255, 77]), np.uint8),
        "weight_zeros": weight_zeros,
        "scales": 2 ** chance.integers(-3, 3, len(weight_zeros)).astype(np.float32),
    }


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
@pytest.mark.parametrize(
    "run_kernel", ["words", "bytes", "signed"], indirect=True
)  # pairs leaves it to words
def test_a_kernel_gives_the_exact_sums_for_every_shape(run_kernel, chance, dtype):
    cases = [product_case(chance, dtype, number) for number in range(150)]
    found = run_kernel(product_graph(getattr(TensorProto, dtype.upper())), cases)
    for case, (sums, scaled) in zip(cases, found, strict=True):
        # Doubles hold these sums exactly, and numpy multiplies them far faster than integers.
        left, weights = case["left"].astype(float), case["weights"].astype(float)
        expected = (left - case["left_zero"]) @ (weights - case["weight_zeros"])
        assert_array_equal(sums, expected)
        assert_array_equal(scaled, expected.astype(np.float32) * case["scales"])
