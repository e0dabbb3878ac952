"""What the kernels know of onnxruntime-web is derived from it, and the build refuses any other."""

import subprocess

import pytest

from inkhorn.site.files import WEB
from inkhorn.site.kernels import compiled_kernels
from tests.kernel.node_runtime import RUNTIME
from web.tools.upgrade_runtime import derive_host


def test_the_tool_derives_the_committed_facts(tmp_path):
    derive_host(tmp_path / "host.js")
    assert (tmp_path / "host.js").read_text() == (WEB / "kernel/host.js").read_text()


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".mjs", b"new WebAssembly.Instance(", b"new Instance(", "cannot be patched"),
        (".mjs", b"maximum:65536", b"maximum:32768", "cannot be patched"),
        (".wasm", b"\0asm", b"\0ASM", "another build of onnxruntime-web"),
    ],
)
def test_a_changed_runtime_fails_the_build(npm, tmp_path, suffix, old, new, message):
    (tmp_path / RUNTIME).parent.mkdir(parents=True)
    for each in (".mjs", ".wasm"):
        content = (npm.folder / (RUNTIME + each)).read_bytes()
        (tmp_path / (RUNTIME + each)).write_bytes(content.replace(old, new) if each == suffix else content)
    (tmp_path / "node_modules/esbuild").symlink_to(npm.path("esbuild"))

    command = ["node", WEB / "tools/bundle-runtime.js", tmp_path, compiled_kernels(), tmp_path / "loader.js"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and message in done.stderr
    assert not (tmp_path / "loader.js").exists()
