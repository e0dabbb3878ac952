"""Loading a model from a host that misbehaves. After each fault, the right answer comes."""

import gzip
import hashlib
import shutil
from collections import Counter

import pytest

import inkhorn
from tests.support.browsers import EnginePage, PythonError, open_blank

PROMPT = "Good morning."
ANSWER = """
import inkhorn
fractions = []
async def answer():
    async with await inkhorn.load(url, on_progress=lambda now: fractions.append(now.fraction)) as model:
        return (await model.generate(prompt, max_new_tokens=8)).token_ids
"""
STORED = "async () => (await (await caches.open('inkhorn-models-1')).keys()).map((request) => request.url)"


@pytest.fixture(scope="module")
async def expected(tiny_t5):
    async with await inkhorn.load(str(tiny_t5)) as model:
        return list((await model.generate(PROMPT, max_new_tokens=8)).token_ids)


class Remote:
    """The tiny model at an address that the browser has not seen."""

    def __init__(self, engine, host, url, folder):
        self.engine, self.host, self.url = engine, host, url
        self.files = [path.name for path in sorted(folder.iterdir(), key=lambda path: -path.stat().st_size)]
        self.files = [name for name in self.files if name != "inkhorn.json" and not name.startswith(".")]
        self.shard = self.files[0]

    async def run(self, code="await answer()"):
        return await self.engine.python(ANSWER + code, url=self.url, prompt=PROMPT)

    def downloads(self):
        paths = self.host.gets(self.url.removeprefix(self.host.origin))
        return Counter(name for path in paths if (name := path.rpartition("/")[2]) in self.files)

    def spoil(self, fault, times=float("inf")):
        """Apply `fault` to the first replies for the largest shard."""

        def tamper(path, reply):
            if path.endswith(self.shard) and self.downloads()[self.shard] <= times:
                reply.headers["Cache-Control"] = "max-age=31536000"
                fault(reply)

        self.host.tamper = tamper

    async def stored(self):
        keys = await self.engine.page.evaluate(STORED)
        return {name for name in self.files if any(key.startswith(self.url + name) for key in keys)}


@pytest.fixture
def remote(engine, engine_host, publish, tiny_t5):
    usual = engine_host.tamper
    yield Remote(engine, engine_host, publish(tiny_t5), tiny_t5)
    engine_host.tamper = usual


def fallback_page(reply):
    reply.headers["Content-Type"], reply.body = "text/html", b"<!doctype html><title>Home</title>"


def cut(reply):
    reply.cut_at = len(reply.body) // 2


def flip_a_byte(reply):
    reply.body = reply.body[:999] + bytes([reply.body[999] ^ 1]) + reply.body[1000:]


def overloaded(reply):
    reply.status = 503


def too_long(reply):
    reply.body += b"more"


async def test_a_fallback_page_is_refused_by_name_and_only_its_shard_is_fetched_again(remote, expected):
    remote.spoil(fallback_page)
    with pytest.raises(PythonError) as caught:
        await remote.run()
    assert caught.value.name == "DownloadError"
    assert remote.url + remote.shard in caught.value.message
    assert "web page" in caught.value.message
    assert await remote.stored() == set(remote.files) - {remote.shard}

    before = remote.downloads()
    remote.spoil(fallback_page, times=0)
    assert await remote.run() == expected
    assert remote.downloads() - before == {remote.shard: 1}


@pytest.mark.parametrize("fault", [cut, flip_a_byte, overloaded, too_long])
async def test_a_broken_download_is_tried_again_and_the_bar_never_falls(remote, expected, fault):
    remote.spoil(fault, times=1)
    answer, fractions = await remote.run("await answer(), fractions")
    assert answer == expected
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert remote.downloads() == Counter([*remote.files, remote.shard])


async def test_a_stalled_download_times_out_and_is_tried_again(context, host, site):
    # On the page's thread, whose clock a test can wind on.
    def stall_once(path, reply):
        if path.endswith(".model") and len(host.gets(".model")) == 1:
            reply.cut_at, reply.stall = 1000, True

    host.tamper = stall_once
    (file,) = site.glob("models/**/*.model")
    (bridge,) = site.glob("static/*/bridge/download.js")
    wanted = {"url": host.url + file.relative_to(site).as_posix(), "size": file.stat().st_size}
    page = await open_blank(context, host.url)
    await page.clock.install()
    await page.evaluate(
        """async ([script, wanted]) => {
            const { download } = await import(script);
            await new Promise((onBytes) => (window.job = download(wanted, { onBytes })));
        }""",
        [host.url + bridge.relative_to(site).as_posix(), wanted],
    )
    assert len(host.gets(".model")) == 1
    await page.clock.fast_forward("00:16")
    assert await page.evaluate("async () => (await job).length") == wanted["size"]
    assert len(host.gets(".model")) == 2


async def test_progress_is_right_with_gzip_and_no_content_length(remote, expected):
    def compress_and_dawdle(path, reply):
        reply.body, reply.pause = gzip.compress(reply.body, 1), 0.03
        reply.headers |= {"Content-Encoding": "gzip", "Content-Length": None}

    remote.host.tamper = compress_and_dawdle
    answer, fractions = await remote.run("await answer(), fractions")
    assert answer == expected
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert len({fraction for fraction in fractions if 0 < fraction < 1}) >= 2


async def test_two_loads_at_once_and_a_later_one_download_each_file_once(remote, expected):
    assert await remote.run("import asyncio; await asyncio.gather(answer(), answer())") == [expected] * 2
    answer, fractions = await remote.run("await answer(), fractions")
    assert (answer, fractions[-1]) == (expected, 1)
    assert remote.downloads() == Counter(remote.files)


async def test_a_cancelled_download_leaves_the_next_load_working(remote, expected):
    def stall(reply):
        reply.cut_at, reply.stall = 100_000, True

    remote.spoil(stall, times=1)
    await remote.run(
        """
import asyncio
task = asyncio.ensure_future(answer())
while not any(fractions):
    await asyncio.sleep(0.02)
task.cancel()
await asyncio.wait([task])
assert task.cancelled()
"""
    )
    remote.spoil(stall, times=0)
    assert await remote.run() == expected


async def test_a_stored_file_that_was_damaged_no_longer_counts_and_is_replaced(remote, expected):
    usual = remote.host.tamper = lambda path, reply: reply.headers.update({"Cache-Control": "no-store"})
    await remote.run()
    await remote.engine.page.evaluate(
        """async (url) => {
            const cache = await caches.open("inkhorn-models-1");
            const key = (await cache.keys()).find((request) => request.url.startsWith(url));
            const response = await cache.match(key);
            const bytes = new Uint8Array(await response.arrayBuffer());
            await cache.put(key, new Response(bytes.reverse(), { headers: response.headers }));
        }""",
        remote.url + remote.shard,
    )
    remote.spoil(overloaded)
    with pytest.raises(PythonError) as caught:
        await remote.run()
    assert caught.value.name == "DownloadError"
    assert await remote.stored() == set(remote.files) - {remote.shard}

    remote.host.tamper = usual
    assert await remote.run() == expected


async def test_a_model_at_a_url_loads_again_when_its_host_is_down(remote, expected):
    await remote.run()
    remote.host.tamper = lambda path, reply: overloaded(reply)
    assert await remote.run() == expected


async def test_a_renamed_input_is_an_error_with_both_names(engine, publish, tiny_t5, tmp_path):
    folder = shutil.copytree(tiny_t5, tmp_path / "renamed")
    manifest = (folder / "inkhorn.json").read_text()
    (graph,) = folder.glob("encoder*.onnx")
    before = graph.read_bytes()
    graph.write_bytes(after := before.replace(b"source_ids", b"source_idz"))
    assert after != before
    hashes = [hashlib.sha256(data).hexdigest() for data in (before, after)]
    (folder / "inkhorn.json").write_text(manifest.replace(*hashes))
    with pytest.raises(PythonError) as caught:
        await engine.python("import inkhorn; await inkhorn.load(url)", url=publish(folder))
    assert caught.value.name == "ModelError"
    assert "source_ids" in caught.value.message and "source_idz" in caught.value.message


async def test_a_first_visits_download_buffers_are_collected_once_stored(remote, context, engine_host):
    remote.engine = await EnginePage.open(context, engine_host.url)
    made, held = await remote.run(
        """
import asyncio, js
from pyodide.ffi import create_proxy

sizes, freed, Blob = [], [], js.Blob
registry = js.FinalizationRegistry.new(create_proxy(freed.append))
def construct(target, arguments, _):
    sizes.append(arguments[0][0].length)
    registry.register(arguments[0][0].buffer, sizes[-1])
    return target.new(*arguments)
js.Blob = js.Proxy.new(Blob, js.Object.fromEntries([["construct", create_proxy(construct)]]))
try:
    await answer()
finally:
    js.Blob = Blob
for _ in range(100):
    if sum(freed) < sum(sizes):
        await asyncio.sleep(0.1)
[len(sizes), sum(sizes) - sum(freed)]
"""
    )
    assert made >= len(remote.files)
    assert held < 100_000  # the manifest


async def test_a_file_that_memory_cannot_hold_gets_a_message(engine, site):
    (bridge,) = site.glob("static/*/bridge/download.js")
    message = await engine.page.evaluate(
        """async ([script, url]) => {
            const { download } = await import(script);
            return download({ url, size: 2 ** 50 }).catch((error) => error.message);
        }""",
        [engine.url + bridge.relative_to(site).as_posix(), engine.url + "inkhorn.js"],
    )
    assert "too little memory" in message


async def test_python_that_runs_out_of_memory_says_so_and_goes_on(engine):
    with pytest.raises(PythonError) as caught:
        await engine.python("bytearray(2**31 - 1)")
    assert (caught.value.name, "ran out of memory" in caught.value.message) == ("MemoryError", True)
    assert await engine.python("6 * 7") == 42
