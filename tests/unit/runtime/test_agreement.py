"""What Python and JavaScript must both know. Where one side reads it from the other, there is no test."""

import ast
import json
import re

import numpy as np

from inkhorn import errors
from inkhorn.model.manifest import PRECISIONS
from inkhorn.runtime.names import LISTING, SITE_FILE, file_url
from inkhorn.runtime.native import remote
from inkhorn.runtime.threads import thread_count
from inkhorn.site import server
from inkhorn.site.entries import entry_files
from inkhorn.site.files import PACKAGE, WEB
from inkhorn.site.models import TASKS
from inkhorn.site.output import SiteWriter


def constant(path, name):
    """A module's constant, for the modules that only a browser can import."""
    pattern = rf"^(?:const )?{name} = (.*?);?(?: +#.*)?$"
    return ast.literal_eval(re.search(pattern, path.read_text(), re.M)[1])


def union(path, name):
    return re.findall(r'"(\w+)"', re.search(rf"type {name} = (.*);", path.read_text())[1])


def scripts():
    return "\n".join(path.read_text() for part in ("page", "engine") for path in (WEB / part).rglob("*.js"))


def test_both_downloaders_have_the_same_limits(javascript):
    known = javascript("({ ...(await load('bridge/download')), ...(await load('bridge/files')) })")
    assert known["RETRY_DELAYS_MS"] == [1000 * delay for delay in remote.RETRY_DELAYS]
    assert known["STALL_MS"] == 1000 * remote.STALL_SECONDS
    assert known["ABSENT_STATUSES"] == list(remote.ABSENT)
    assert known["PARALLEL_DOWNLOADS"] == remote.PARALLEL_DOWNLOADS
    assert known["MOST_BYTES_READ_WHOLE"] == remote.MOST_BYTES_READ_WHOLE


def test_both_give_a_file_the_same_address(javascript):
    names = [f"onnx/a{chr(code)}b" for code in [*range(32, 127), 0xE4, 0x4E2D] if chr(code) not in "\\:"]
    found = javascript(f"{json.dumps(names)}.map((await load('bridge/site')).escapePath)")
    assert found == [file_url("", name) for name in names]


def test_the_page_reads_a_site_as_the_build_writes_it(javascript, tmp_path):
    folder = SiteWriter(tmp_path).add_hashed({"a.js": b""})
    static = javascript("load('bridge/static').then(({ LISTING, TYPES }) => ({ LISTING, TYPES }))")
    assert static["LISTING"] == LISTING
    assert {f".{suffix}": kind for suffix, kind in static["TYPES"].items()} == server.TYPES
    parts = javascript(f"(await load('bridge/static')).splitStatic('/{folder}a.js')")
    assert (parts["folder"], parts["name"]) == (f"/{folder}", "a.js")

    marks = javascript("[...(await load('engine/protocol')).ENTRY_FILES].map(([n, is]) => [n, is.source])")
    entries = entry_files(folder) | {SITE_FILE: json.dumps({"entries": folder}).encode()}
    assert dict(marks).keys() == entries.keys()
    assert [name for name, mark in marks if not re.search(mark, entries[name].decode())] == []


def test_both_count_threads_alike(javascript):
    assert javascript("(await load('engine/protocol')).DEFAULT_THREADS") == thread_count(None, cores=1000)


def test_both_know_the_same_tensors():
    engine, tensors = PACKAGE / "runtime/browser/engine.py", WEB / "bridge/ort-tensors.js"
    assert constant(engine, "_SMALL_BYTES") == constant(tensors, "SMALL_BYTES")
    numbers, codes = ast.literal_eval(re.search(r'in zip\((\(.*\), ".*"), strict', engine.read_text())[1])
    sizes = {number: np.dtype(code).itemsize for number, code in zip(numbers, codes, strict=True)}
    assert sizes == constant(tensors, "ELEMENT_BYTES")


def test_the_declared_tasks_and_precisions_are_pythons():
    assert union(WEB / "inkhorn.d.ts", "Task") == list(TASKS)
    assert set(union(WEB / "inkhorn.d.ts", "Precision")) == set(PRECISIONS)


def test_each_error_that_a_script_names_is_one_that_can_come():
    own = {
        "AbortError",
        "QuotaExceededError",
        "StorageError",
        "UnsupportedError",
        "WorkerError",
        "MemoryError",
    }
    named = set(re.findall(r'\bname(?::| [!=]==) "(\w+Error)"', scripts()))
    assert "DownloadError" in named
    assert {name for name in named - own if not hasattr(errors, name)} == set()


def test_each_handler_that_a_script_calls_exists():
    called = set(re.findall(r'"((?:page|library)\.[a-z_.]+)\.(\w+)"', scripts()))
    assert ("library.generation", "load") in called
    for module, function in called:
        source = (PACKAGE / "app" / f"{module.replace('.', '/')}.py").read_text()
        assert f"\nasync def {function}(" in source, (module, function)


def test_each_package_that_python_installs_on_first_use_is_shipped():
    pins = set(re.findall(r"^([\w-]+)==", (PACKAGE / "site/browser-packages.txt").read_text(), re.M))
    source = "\n".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    calls = " ".join(re.findall(r'\brequire\((".*?)\)', source))
    required = set(re.findall(r'"(.+?)"', calls))
    assert required and required <= pins
