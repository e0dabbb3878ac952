"""Our operators in WebAssembly, against their definitions in native ONNX Runtime."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from inkhorn.convert import attention, int8, products
from tests.kernel.operator_graphs import OperatorGraph

BYTES, MATRIX, CACHE = (np.uint8, 2), (np.float32, 2), (np.float32, 4)
ROWS = (1, 2, 3, 4, 5, 7, 38)  # whole tiles, every remainder, and enough for two threads


@pytest.fixture
def floats(chance):
    return lambda *shape: chance.standard_normal(shape, np.float32)


@pytest.fixture
def run(run_kernel, tmp_path):
    """The graph that suits the first case, and what one kernel makes of all cases."""

    def run(definition, cases, output_types, compared=slice(None), **options):
        graph = OperatorGraph(tmp_path, definition, cases[0], output_types, **options)
        return graph, run_kernel(graph.model, [graph.feeds(operands) for operands in cases], compared)

    return run


@pytest.mark.parametrize("normed", [False, True])
@pytest.mark.parametrize(("rotate", "signed"), [(1, 1), (0, 1), (0, 0)])
def test_quantize(run, floats, rotate, signed, normed):
    gain = floats(192) if normed else None
    cases = [{"x": floats(rows, 192) * 10 ** floats(rows, 1), "gain": gain} for rows in ROWS]
    how = {"width": 192, "epsilon": 1e-3, "rotate": rotate, "signed": signed}
    graph, found = run(int8.quantize, cases, [BYTES, MATRIX], **how)
    assert_quantized_as_defined(graph, cases, found)


def test_quantize_layer_norm(run, floats):
    weights = {"gain": floats(192), "shift": floats(192)}
    cases = [{"x": (floats(rows, 192) + floats(rows, 1)) * 10 ** floats(rows, 1)} | weights for rows in ROWS]
    graph, found = run(int8.quantize_layer_norm, cases, [BYTES, MATRIX, MATRIX], width=192, epsilon=1e-3)
    assert_quantized_as_defined(graph, cases, found)


@pytest.mark.parametrize("gated", [False, True])
@pytest.mark.parametrize("activation", [products.SILU, products.GELU_TANH, products.GELU])
def test_quantize_activated(run, floats, activation, gated):
    cases = [
        {"x": floats(rows, 192) * 5 ** floats(rows, 1), "up": floats(rows, 192) if gated else None}
        for rows in ROWS
    ]
    graph, found = run(int8.quantize_activated, cases, [BYTES, MATRIX], width=192, activation=activation)
    assert_quantized_as_defined(graph, cases, found)


def assert_quantized_as_defined(graph, cases, found):
    for case, (quantized, absmax, *normed) in zip(cases, found, strict=True):
        expected_quantized, expected_absmax, *expected_normed = graph.by_definition(case)
        assert_allclose(absmax, expected_absmax, rtol=1e-5)
        assert_allclose(normed, expected_normed, atol=1e-5)
        # A value within rounding of a half may go either way.
        assert np.abs(quantized.astype(int) - expected_quantized).sum() <= 1


def test_a_row_that_is_not_finite_spoils_its_own_peak_alone(run, floats):
    x = floats(4, 64)
    x[0, 5], x[1, 63], x[2] = np.nan, np.inf, 0
    how = {"width": 64, "epsilon": 0.0, "rotate": 1, "signed": 1}
    # Such a row's bytes come from NaNs, whose sign depends on the processor. Its peak cancels them.
    _, [(_, absmax)] = run(int8.quantize, [{"x": x, "gain": None}], [BYTES, MATRIX], slice(1, 2), **how)
    assert np.isfinite(absmax).ravel().tolist() == [False, False, True, True]
    assert absmax[2] == 0


# The signed kernel passes on weights that have a 0, which our converter never writes.
@pytest.mark.parametrize(
    ("shape", "lowest"), [((1, 64, 16), 0), ((1, 64, 16), 1), ((3, 192, 80), 1), ((4, 2048, 256), 1)]
)
@pytest.mark.parametrize(("zero", "adds"), [(128, False), (128, True), (0, False), (0, True)])
def test_product_has_the_exact_sums(run, chance, floats, shape, lowest, zero, adds):
    (count, depth, wide), extremes = shape, np.array([0, 255], np.uint8)
    tiles = chance.integers(lowest, 256, shape, np.uint8)
    tiles[:, :, ::2] = chance.choice([lowest, 255], tiles[:, :, ::2].shape)  # these would saturate
    scales = 2 ** chance.integers(-12, -6, (count, 1, wide)).astype(np.float32)

    def case(quantized):
        absmax = 2 ** chance.integers(-3, 3, (len(quantized), 1)).astype(np.float32)
        residual = floats(len(quantized), count * wide) if adds else None
        operands = {"quantized": quantized, "absmax": absmax, "tiles": tiles, "scales": scales}
        return operands | {"residual": residual, "shape": None}

    cases = [case(chance.choice(extremes, (5, depth)))]
    # All pairs too large to be added in 16 bits.
    cases.append(case(np.full((2, depth), 255, np.uint8) * (np.arange(depth) < depth // 8)))
    cases.append(case(np.full((1, depth), 255, np.uint8)))
    for rows in ROWS:
        for filled in (0, 0.05, 1):
            quantized = chance.integers(0, 256, (rows, depth), np.uint8)
            cases.append(case(quantized * (chance.random(quantized.shape) < filled)))
    graph, found = run(int8.product, cases, [MATRIX], fixed=("tiles", "scales"), zero=zero)
    weights = np.concatenate(tiles, axis=1).astype(float) - 128  # doubles hold the sums exactly
    for one, (y,) in zip(cases, found, strict=True):
        sums = (one["quantized"].astype(float) - zero) @ weights
        expected = sums.astype(np.float32) * scales.ravel() * one["absmax"]
        assert_array_equal(y, expected + one["residual"] if adds else expected)
    assert_allclose(found[-1][0], graph.by_definition(cases[-1])[0], rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("outputs", [128, 127, 113, 102, 65])
@pytest.mark.parametrize("zero", [128, 0])
def test_product_adds_a_bias_and_leaves_out_padding(run, chance, floats, zero, outputs):
    weights = {
        "tiles": chance.integers(1, 256, (2, 128, 64), np.uint8),
        "scales": 2 ** chance.integers(-12, -6, (2, 1, 64)).astype(np.float32),
    }

    def case(rows, filled, biases=outputs):
        quantized = chance.integers(0, 256, (rows, 128), np.uint8) * (chance.random((rows, 128)) < filled)
        added = {"residual": floats(rows, outputs), "shape": None, "bias": floats(biases)}
        return {"quantized": quantized, "absmax": np.ones((rows, 1), np.float32)} | weights | added

    cases = [case(rows, filled) for rows in ROWS for filled in (0.05, 1)]
    how = {"fixed": tuple(weights), "zero": zero, "columns": outputs}
    graph, (*found, refused) = run(int8.product, [*cases, case(1, 1, outputs - 1)], [MATRIX], **how)
    for one, (y,) in zip(cases, found, strict=True):
        assert_array_equal(y, graph.by_definition(one)[0], strict=True)
    assert "do not fit" in refused


def test_product_takes_the_shape_that_it_is_given_if_that_fits(run, chance, floats):
    tiles, quantized = (chance.integers(0, 256, shape, np.uint8) for shape in ((2, 64, 16), (6, 64)))
    operands = {"quantized": quantized, "absmax": floats(6, 1), "tiles": tiles, "scales": floats(2, 1, 16)}
    cases = [operands | {"residual": None, "shape": np.array([2, last, 32])} for last in (2, 3)]
    graph, (refused, (y,)) = run(int8.product, cases, [(np.float32, 3)], fixed=("tiles", "scales"), zero=128)
    assert "do not fit" in refused
    assert_allclose(y, graph.by_definition(cases[1])[0], rtol=1e-5, strict=True)


def test_a_result_too_large_for_memory_says_so_and_the_next_one_comes(run):
    weights = {"tiles": np.full((256, 64, 256), 129, np.uint8), "scales": np.ones((256, 1, 256), np.float32)}
    cases = [
        {"quantized": np.ones((rows, 64), np.uint8), "absmax": np.ones((rows, 1), np.float32)}
        | weights
        | {"residual": None, "shape": None}
        for rows in (16_380, 1)
    ]
    _, (refused, (y,)) = run(int8.product, cases, [MATRIX], fixed=tuple(weights), zero=0)
    assert "There is not enough memory" in refused
    assert_array_equal(y, np.full((1, 65536), 64))


def test_lookup(run, chance):
    tiles = chance.integers(0, 256, (3, 128, 48), np.uint8)
    asked = (chance.permutation(144), [144], [-1], [2**32], [7, 7])
    cases = [{"ids": np.array(ids, np.int64), "tiles": tiles} for ids in asked]
    graph, found = run(int8.lookup, cases, [MATRIX], fixed=("tiles",), width=128, tile=48)
    for index in (0, -1):
        assert_array_equal(found[index][0], graph.by_definition(cases[index])[0])
    assert all("A token id is out of range" in message for message in found[1:-1])


def test_best(run, floats):
    cases = [{"logits": 8 * floats(*shape)} for shape in [(1, 1, 1), (2, 3, 7), (5, 1, 4001), (3, 2, 32128)]]
    cases.append({"logits": np.array([[[1, 3, -np.inf, 3, 3, 0]]], np.float32)})
    graph, found = run(int8.best, cases, [(np.int64, 2), MATRIX, MATRIX])
    for case, (ids, *logs) in zip(cases, found, strict=True):
        expected_ids, *expected_logs = graph.by_definition(case)
        assert_array_equal(ids, expected_ids)
        assert_allclose(logs, expected_logs, rtol=1e-5, atol=2e-5)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_best_shows_a_logit_that_is_not_finite(run, floats, bad):
    logits = floats(11, 1, 11)
    logits[range(11), 0, range(11)] = bad
    _, [(ids, logprobs, _)] = run(int8.best, [{"logits": logits}], [(np.int64, 2), MATRIX, MATRIX])
    assert np.isnan(logprobs).all()
    assert ((ids >= 0) & (ids < 11)).all()


def source_case(chance, floats, rows, count, room, size, bias_rows):
    return {
        "queries": floats(rows * count, 3 * size),
        "by_row": np.array([rows, count, 3 * size]),
        "keys": floats(rows, 3, room, size),
        "values": floats(rows, 3, room, size),
        "lengths": np.array([room, *chance.integers(1, room + 1, rows - 1)], np.int32),
        "bias": floats(min(bias_rows, rows), 3, count, room) if bias_rows else None,
    }


@pytest.mark.parametrize("bias_rows", [0, 1, 99])
def test_attend(run, chance, floats, bias_rows):
    sizes = [(1, 1, 1, 16), (4, 1, 9, 64), (2, 2, 6, 48), (3, 7, 7, 32), (2, 41, 70, 64), (5, 4, 35, 80)]
    cases = [source_case(chance, floats, *each, bias_rows) for each in sizes]
    graph, found = run(attention.attend, cases, [MATRIX], heads=3, scale=0.5)
    for case, (y,) in zip(cases, found, strict=True):
        assert_allclose(y, graph.by_definition(case)[0], atol=2e-5)


def cache_case(floats, pasts, count, size, *, kv_heads, rotary, biased):
    """Behind a row's end, a cache holds what other rows left there."""
    rows, longest, width = len(pasts), max(pasts) + count, (4 + 2 * kv_heads) * size
    angles = floats(longest + 3, size // 2)
    return {
        "packed": floats(rows * count, width),
        "by_row": np.array([rows, count, width]),
        "keys": floats(rows, kv_heads, longest + 3, size),
        "values": floats(rows, kv_heads, longest + 3, size),
        "last_places": np.array(pasts, np.int32) + count - 1,
        "total_length": np.array(longest, np.int32),
        "cosines": np.cos(angles) if rotary else None,
        "sines": np.sin(angles) if rotary else None,
        "bias": floats(rows, 4, count, longest) if biased else None,
    }


@pytest.mark.parametrize(
    ("kv_heads", "rotary", "biased"), [(4, False, True), (2, True, False), (1, False, False)]
)
def test_attend_in_place(run, floats, kv_heads, rotary, biased):
    sizes = [([0], 1, 16), ([5, 0, 18], 1, 64), ([0, 0], 9, 48), ([7], 2, 32), ([3], 5, 64), ([30], 43, 64)]
    cases = [cache_case(floats, *each, kv_heads=kv_heads, rotary=rotary, biased=biased) for each in sizes]
    how = {"heads": 4, "kv_heads": kv_heads, "scale": 0.5}
    graph, found = run(attention.attend_in_place, cases, [MATRIX, CACHE, CACHE], **how)
    for case, (y, *caches) in zip(cases, found, strict=True):
        expected, *expected_caches = graph.by_definition(case)
        assert_allclose(y, expected, atol=2e-5)
        for cache, expected_cache in zip(caches, expected_caches, strict=True):
            for row, last in enumerate(case["last_places"]):
                assert_allclose(cache[row, :, : last + 1], expected_cache[row, :, : last + 1], atol=1e-6)


def test_attention_refuses_what_lies_outside_the_cache_and_then_works(run, floats):
    good = partial(cache_case, floats, [4], 2, 16, kv_heads=2, rotary=True, biased=True)
    wrong = [
        {"last_places": np.array([9], np.int32)},
        {"last_places": np.array([0], np.int32)},
        {"last_places": np.array([-1], np.int32)},
        {"last_places": np.array([5, 5], np.int32)},
        {"values": floats(1, 2, 8, 16)},
        {"packed": floats(2, 112)},
        {"sines": floats(5, 8)},
        {"bias": floats(1, 4, 2, 5)},
    ]
    cases = [*(good() | change for change in wrong), good()]
    how = {"heads": 4, "kv_heads": 2, "scale": 1.0}
    graph, (*refused, last) = run(attention.attend_in_place, cases, [MATRIX, CACHE, CACHE], **how)
    assert all("not fit" in message for message in refused)
    assert_allclose(last[0], graph.by_definition(cases[-1])[0], atol=2e-5)
