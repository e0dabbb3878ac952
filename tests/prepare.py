"""Make what the tests would wait for. `build.py` runs this beside its other work."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

from inkhorn.convert import ensure_converted
from inkhorn.site import build_site
from tests.exports.folders import exported

T5_SMALL = "google-t5/t5-small"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


def build_parts() -> None:
    with tempfile.TemporaryDirectory() as folder:
        build_site(folder, [T5_SMALL])
    ensure_converted(T5_SMALL, "fp32")
    ensure_converted(SMOLLM, "int8")


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(exported), pool.submit(build_parts)]:
            job.result()
