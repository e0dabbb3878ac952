"""The build refuses an onnxruntime-web that our kernels do not fit."""

import subprocess
from pathlib import Path

import pytest

WEB = Path(__file__).parents[2] / "web"
RUNTIME = "node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded"


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".mjs", b"new WebAssembly.Instance(", b"new Instance(", "cannot be patched"),
        (".wasm", b"\0asm", b"\0ASM", "another build of onnxruntime-web"),
    ],
)
def test_a_changed_runtime_fails_the_build(tmp_path, suffix, old, new, message):
    (tmp_path / RUNTIME).parent.mkdir(parents=True)
    for each in (".mjs", ".wasm"):
        content = (WEB / (RUNTIME + each)).read_bytes()
        (tmp_path / (RUNTIME + each)).write_bytes(content.replace(old, new) if each == suffix else content)
    for tool in ("wabt", "esbuild"):
        (tmp_path / "node_modules" / tool).symlink_to(WEB / "node_modules" / tool)

    command = ["node", WEB / "tools/bundle-runtime.js", tmp_path, tmp_path / "loader.js"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and message in done.stderr
    assert not (tmp_path / "loader.js").exists()
