"""What a start downloads, and the snapshot of Python's memory from which later ones begin."""

import gzip
import re
import threading
import time

import pytest
from playwright.async_api import expect

from inkhorn.site.entries import HEADERS
from tests.support.browsers import (
    ONE_CORE,
    EnginePage,
    keep_compiled,
    offline_state,
    open_app,
    open_blank,
    translate_in,
)
from tests.support.hosts import hosting

# Gzipped.
BEFORE_THE_FIRST_TRANSLATION = 70_000_000
WITHOUT_THE_PART_FOR_PDF = 78_000_000
THE_PART_FOR_PDF = 5_000_000

TYPE_AT_ONCE = """addEventListener("DOMContentLoaded", () => {
  const [source, target] = ["source", "target"].map((id) => document.querySelector(`[data-testid=${id}]`));
  new MutationObserver(() => target.textContent && (window.translatedAt ??= Date.now() / 1000))
    .observe(target, { subtree: true, childList: true, characterData: true });
  source.value = "The door is big. It opens on 3 May at 10:30.";
  source.dispatchEvent(new InputEvent("input", { bubbles: true }));
})"""
READ_LATE = "async () => (await import('./python-files.js')).readLate"
CONNECT = """async (root) => {
  window.connecting = (await import(`${root}inkhorn.js`)).connect({ preload: "tiny-translator" });
}"""
SESSIONS = """async () => {
  const { census } = await import("../bridge/ort.js");
  do await new Promise((resolve) => setTimeout(resolve, 20));
  while (!census().sessions);
  return census().sessions;
}"""
# A file is checked when it is downloaded, and again when it is read.
NO_MEMORY_FOR_A_SECOND_CHECK = """() => {
  const [digest, seen] = [crypto.subtle.digest.bind(crypto.subtle), new Set()];
  crypto.subtle.digest = async (...given) => {
    const sum = await digest(...given);
    const name = new Uint8Array(sum).join();
    if (seen.has(name)) throw (window.refused = new RangeError("Array buffer allocation failed"));
    seen.add(name);
    return sum;
  };
}"""
SNAPSHOT = """async ([root, damage]) => {
  const cache = await caches.open(`inkhorn-site-1 ${root}`);
  while (!(window.key ??= (await cache.keys()).find(({ url }) => url.endsWith("/python-snapshot-2"))));
  const response = (window.whole ??= await cache.match(key)).clone();
  const bytes = new Uint8Array(await response.arrayBuffer());
  const text = new TextDecoder("latin1").decode(bytes);
  const headers = new Headers(response.headers);
  if (damage === "bytes") bytes[text.indexOf("No module named")] ^= 1;
  if (damage === "layout") {
    const about = JSON.parse(headers.get("Inkhorn-Snapshot"));
    headers.set("Inkhorn-Snapshot", JSON.stringify({ ...about, layout: "[]" }));
  }
  if (damage) await cache.put(key, new Response(bytes, { headers }));
  return ["inkhorn.app.warm_up", "Zanzibar"].filter((word) => text.includes(word));
}"""
# Only a Python that was restored has the same salt for its hashes as an earlier one.
STATE = """
import numpy, random, sys, time
[str(hash("salt")), random.random(), numpy.random.random(), time.time(), "micropip" in sys.modules]
"""


async def test_a_first_translation_waits_only_for_what_it_needs(context, host):
    times = {}
    host.headers = HEADERS | {"Cache-Control": "no-store"}
    host.tamper = lambda path, reply: times.setdefault(path, time.time())
    await context.add_init_script(f"{ONE_CORE}; {TYPE_AT_ONCE}")
    page = await open_app(context, host.url)
    await expect(page.get_by_test_id("target")).to_contain_text("Die Tür ist groß.")
    assert await offline_state(page) == "ready"

    (worker,) = [worker for worker in page.workers if worker.url.endswith("engine/worker.js")]
    assert await worker.evaluate(READ_LATE) == [], "add these to the start in inkhorn/site/python.py"
    sizes = {path: len(gzip.compress(host.find(path).read_bytes(), 6)) for path in times}
    translated_at = await page.evaluate("translatedAt")
    first = sum(sizes[path] for path in host.gets("") if times[path] < translated_at)
    for_pdf = sum(sizes[path] for path in host.gets("") if re.search("/(pypdfium2-|fontpkg_)", path))
    assert first <= BEFORE_THE_FIRST_TRANSLATION
    assert sum(sizes[path] for path in host.gets("")) - for_pdf <= WITHOUT_THE_PART_FOR_PDF
    assert for_pdf <= THE_PART_FOR_PDF


async def test_sessions_open_before_python_has_started_and_python_takes_them_over(context, tiny_site):
    may_start = threading.Event()
    with hosting(tiny_site) as host:
        host.tamper = lambda path, reply: path.endswith("pyodide.asm.wasm") and may_start.wait()
        page = await open_blank(context, host.url)
        try:
            async with page.expect_worker() as started:
                await page.evaluate(CONNECT, host.url)
            worker = await started.value
            early = await worker.evaluate(SESSIONS)
        finally:
            may_start.set()
        await page.evaluate("connecting.then(() => {})")
        assert await worker.evaluate(SESSIONS) == early


async def test_the_worker_reads_a_model_itself_if_the_page_cannot(context, tiny_site):
    with hosting(tiny_site) as host:
        page = await open_blank(context, host.url)
        await page.evaluate(NO_MEMORY_FOR_A_SECOND_CHECK)
        await page.evaluate(CONNECT, host.url)
        await page.evaluate("connecting.then(() => {})")
        assert await page.evaluate("window.refused")


async def test_a_snapshot_has_no_text_repeats_no_random_number_and_is_replaced_if_damaged(context, tiny_site):
    async def start():
        await page.evaluate("async () => { window.engine = await (await import('./inkhorn.js')).connect(); }")
        state = await EnginePage(page, host.url).python(STATE)
        await page.evaluate("engine.close()")
        return state

    with hosting(tiny_site) as host:
        host.headers = HEADERS
        page = await open_app(context, host.url)
        assert await translate_in(page, "Zanzibar.")
        assert await offline_state(page) == "ready"
        await keep_compiled(context, host.url)
        assert await page.evaluate(SNAPSHOT, [host.url, False]) == ["inkhorn.app.warm_up"]

        host.stop()
        one, two = await start(), await start()
        assert one[0] == two[0]
        assert one[1] != two[1] and one[2] != two[2]
        assert two[3] == pytest.approx(time.time(), abs=60) and two[3] > one[3]
        assert not one[4]

        for damage in ("layout", "bytes"):
            await page.evaluate(SNAPSHOT, [host.url, damage])
            assert (await start())[0] != one[0]
