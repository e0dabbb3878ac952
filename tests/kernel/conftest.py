"""The kernels under Node.js, which needs no site and starts far faster than a browser."""

import os
import platform
import shlex

import numpy as np
import pytest

from inkhorn.site.npm import NpmPackages
from tests.kernel.node_runtime import RUNTIME, native_node, node_runtime


@pytest.fixture(scope="session")
def npm():
    return NpmPackages()


@pytest.fixture(scope="session")
def runtime_files(npm, tmp_path_factory):
    loader = tmp_path_factory.mktemp("loader") / "loader.mjs"
    loader.write_bytes(npm.runtime_loader())
    return loader, npm.folder / f"{RUNTIME}.wasm"


@pytest.fixture(scope="session")
def native(runtime_files):
    with node_runtime(native_node(), *runtime_files) as runtime:
        yield runtime


@pytest.fixture(scope="session")
def arm(request, runtime_files):
    if platform.machine().lower() in ("arm64", "aarch64"):
        yield request.getfixturevalue("native")
    elif command := os.environ.get("INKHORN_ARM_NODE"):
        with node_runtime(shlex.split(command), *runtime_files) as runtime:
            yield runtime
    else:
        pytest.skip("This needs ARM, or its emulator in INKHORN_ARM_NODE: see docs/dev/kernels.md.")


@pytest.fixture(params=["words", "pairs", "bytes", "signed"])
def run_kernel(request, native):
    """Runs a graph's cases with one kernel, which must give the bits that `words` gives on this processor."""
    kernel = request.param
    runtime = (
        request.getfixturevalue("arm") if kernel == "signed" and kernel not in native.kernels else native
    )
    if kernel == "bytes" and kernel not in runtime.kernels:
        pytest.skip("This needs AVX-VNNI, and a Node.js whose dot product of bytes uses it.")
    if kernel == "pairs" and platform.machine().lower() not in ("x86_64", "amd64"):
        pytest.skip("Only x86 multiplies signed by unsigned bytes.")

    def run(graph, cases, compared=slice(None)):
        found = runtime.run(graph, kernel, cases)
        if kernel != "words":
            for own, expected in zip(found, native.run(graph, "words", cases), strict=True):
                np.testing.assert_equal(own[compared], expected[compared])
        return found

    return run


@pytest.fixture
def chance():
    return np.random.default_rng(0)
