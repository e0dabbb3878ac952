"""What the runtime gets on a device: a kernel, and memory."""

import numpy as np
import pytest

from inkhorn.convert import int8
from tests.kernel.node_runtime import native_node, node_runtime
from tests.kernel.operator_graphs import OperatorGraph


def test_the_fastest_exact_kernel_is_chosen(native):
    assert native.chosen == native.kernels[-1] != "words"
    assert native.asked_pages == [65536]


def test_arm_gets_the_signed_kernel(arm):
    assert (arm.kernels, arm.chosen) == (["words", "signed"], "signed")


def test_a_browser_that_refuses_4_gb_is_asked_for_less(runtime_files, tmp_path):
    logits = np.eye(3, 9000, dtype=np.float32)[None]  # enough for both threads
    graph = OperatorGraph(tmp_path, int8.best, {"logits": logits}, [(np.int64, 2), *2 * [(np.float32, 2)]])
    with node_runtime(native_node(), *runtime_files, "20000") as runtime:
        assert runtime.asked_pages == [65536, 32768, 16384]
        [(ids, *_)] = runtime.run(graph.model, "words", [{"logits": logits}])
    assert ids.tolist() == [[0, 1, 2]]


def test_a_browser_that_refuses_all_memory_says_so(runtime_files, capfd):
    with pytest.raises(ChildProcessError), node_runtime(native_node(), *runtime_files, "1000"):
        pass
    assert "Error: This browser refused even 256 MB of memory" in capfd.readouterr().err
