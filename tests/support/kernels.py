"""Choosing one of our int8 kernels in a browser."""

import platform

import pytest

KERNELS = ("words", "pairs", "bytes")
CHOOSE = """
from inkhorn.runtime import host
from inkhorn.runtime.browser.bridge import import_bridge

await host.engine.open_engine(None)
ort = await import_bridge("ort")
can_run = await ort.chooseKernel(kernel)
await ort.chooseKernel("bytes")
can_run
"""


async def require_kernel(engine, kernel):
    """Skips the test where the processor lacks the kernel's instruction, since another kernel would run."""
    can_run = await engine.python(CHOOSE, kernel=kernel)
    if kernel == "bytes" and not can_run:
        pytest.skip("The browser has no exact dot product of bytes on this processor: it needs AVX-VNNI.")
    if kernel == "pairs" and platform.machine().lower() not in ("x86_64", "amd64"):
        pytest.skip("Only x86 multiplies signed by unsigned bytes.")
    assert can_run
