"""With its models stored, no command or library call opens a connection, or writes where it was not told to.

strace sees the system calls of native code too. Nothing can leave: the program runs in an empty network
namespace, and each `connect` is made to fail, so that not even a local resolver hears of it.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.tiny_checkpoints import write_checkpoint

ISOLATED = ["unshare", "--map-root-user", "--net", "strace", "--seccomp-bpf", "-ff", "-y", "-s", "0"]
ISOLATED += ["-e", "trace=%file,%network", "-e", "inject=connect:error=ENETUNREACH"]
CONNECTS = re.compile(r"connect\(|(send\w*|listen)\(.*(sa_family|<TCP)")
WRITES = re.compile(
    r"open.*O_(WRONLY|RDWR|CREAT)|creat\(|(mkdir|mknod|rename|(sym|un)?link|rmdir|truncate|f?chmod)(at2?)?\("
)
PATH = re.compile(r'(?:<([^>]*)>, )?"([^"]+)"')  # with the folder that it is relative to

FIRST_USE = """
import asyncio, inkhorn, os
os.environ["HF_HUB_OFFLINE"] = "1"  # in place of the download
for name in ("tiny/t5", "tiny/llama"):
    asyncio.run(inkhorn.load(name, threads=1))
"""
EVERY_USE = """
import asyncio, sys
import inkhorn
from inkhorn.cli.main import main

sys.stdin = open("letter.md")
short = "--max-new-tokens 3 --threads 1"
for line in (
    f"translate letter.md --to de -o brief.md -m tiny/t5 {short}",
    f"summarize letter.md -m tiny/t5 {short}",
    "ask letter.md Morning? -m tiny/t5 --threads 1",
    f"generate Hello -m tiny/t5 --trace trace.json --trace-operators {short}",
    f"chat -m tiny/llama {short}",
    "inspect tiny/t5",
    "convert checkpoint --out converted",
    "convert tiny/t5 --out from-the-hub --precision fp32",
):
    assert main(line.split()) == 0, line

async def library(**options):
    async with await inkhorn.load("converted", threads=1) as model:
        await inkhorn.translate(model, "Good morning.", "de", **options)
        await inkhorn.translate_file(model, b"# Good morning.", "a.md", "de", **options)
        await inkhorn.summarize(model, open("letter.md").read(), **options)
    async with await inkhorn.load("tiny/llama", threads=1) as model:
        await inkhorn.Chat(model, **options).send("Hello")

asyncio.run(library(max_new_tokens=3))
"""


@pytest.fixture
def watch(tmp_path):
    """Runs a program in `given`, and gives its connections and what it wrote outside that and the cache."""
    if not (shutil.which("strace") and shutil.which("unshare")):
        pytest.skip("needs strace and unshare, which are Linux programs")
    probe = subprocess.run([*ISOLATED, "-o", tmp_path / "probe", "true"], capture_output=True, check=False)
    if probe.returncode:
        pytest.skip(f"cannot trace in an empty network namespace: {probe.stderr.decode().strip()}")
    given, home, temporary = (tmp_path / name for name in ("given", "home", "tmp"))
    for folder in (given, home / ".cache", temporary):
        folder.mkdir(parents=True)
    allowed = (given, home / ".cache/inkhorn", "/dev/null")
    # Nothing is inherited: ONNX Runtime keeps quiet by itself where it finds CI's variables.
    environment = {"HOME": str(home), "TMPDIR": str(temporary), "PYTHONDONTWRITEBYTECODE": "1"}

    def watch(program):
        command = [
            shutil.which("unshare"),
            *ISOLATED[1:],
            "-o",
            tmp_path / "calls",
            sys.executable,
            "-c",
            program,
        ]
        done = subprocess.run(
            command, cwd=given, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        calls = [line for log in tmp_path.glob("calls.*") for line in log.read_text().splitlines()]
        writes = [call for call in calls if WRITES.match(call) and "EEXIST" not in call]
        paths = {Path(given, folder, name) for call in writes for folder, name in PATH.findall(call)}
        outside = {path for path in paths if not any(map(path.is_relative_to, allowed))}
        return [call for call in calls if CONNECTS.match(call)], outside

    return watch


def store_checkpoint(family, home, **change):
    """As the Hub's client leaves the model tiny/FAMILY."""
    repository, commit = home / f".cache/huggingface/hub/models--tiny--{family}", "a" * 40
    snapshot = write_checkpoint(family, repository / "snapshots" / commit, change=change, wide=True)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    return snapshot


def test_no_command_or_call_connects_or_writes_elsewhere(watch, tmp_path):
    tasks = {"translation_en_to_de": "translate English to German: ", "summarization": "summarize: "}
    prefixes = {task: {"prefix": prefix} for task, prefix in tasks.items()}
    snapshot = store_checkpoint("t5", tmp_path / "home", task_specific_params=prefixes)
    shutil.copytree(snapshot, tmp_path / "given/checkpoint")
    store_checkpoint("llama", tmp_path / "home")
    (tmp_path / "given/letter.md").write_text("The harbour opened again on Monday after the storm. " * 3)
    assert watch(FIRST_USE) == ([], set())
    assert watch(EVERY_USE) == ([], set())
    assert (tmp_path / "given/brief.md").stat().st_size


def test_without_the_switch_the_watch_sees_onnx_runtime_and_any_connection(watch):
    connections, written = watch(
        "import inkhorn, os, socket; del os.environ['ORT_DISABLE_TELEMETRY']; import onnxruntime\n"
        "socket.socket().connect_ex(('127.0.0.1', 9))"
    )
    assert any("127.0.0.1" in call or "htons(9)" in call for call in connections)
    assert "deviceid" in {path.name for path in written}


def test_a_program_that_imported_onnx_runtime_first_is_warned_and_its_events_are_disabled(watch, tmp_path):
    write_checkpoint("t5", tmp_path / "given/checkpoint")
    watch(
        "import asyncio, onnxruntime, pytest, unittest.mock as mock\n"
        "switch = mock.Mock(wraps=onnxruntime.disable_telemetry_events)\n"
        "onnxruntime.disable_telemetry_events = switch\n"
        "with pytest.warns(UserWarning, match='ORT_DISABLE_TELEMETRY=1'): import inkhorn\n"
        "asyncio.run(inkhorn.load('./checkpoint', 'fp32', threads=1))\n"
        "switch.assert_called()"
    )
