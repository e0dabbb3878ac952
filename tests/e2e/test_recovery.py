"""The page after a failed start, a dead worker and a new deploy."""

import time

import pytest
from playwright.async_api import expect

from inkhorn.site import build_site
from tests.support.browsers import keep_compiled, offline_state, open_app, translate_in
from tests.support.hosts import hosting
from tests.support.visitor import revisiting

ENGLISH, GERMAN = "The door is big.", "Die Tür ist groß."
SCRIPT = "document.querySelector('script[type=module]').src"
STORED = """async () => {
    const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    return (await Promise.all(stores.map((store) => store.keys()))).flat().map((request) => request.url);
}"""


@pytest.fixture(scope="module")
def earlier_site(tmp_path_factory, tiny_models):
    """The deploy before `tiny_site`, with one model less."""
    return build_site(tmp_path_factory.mktemp("earlier-site"), tiny_models[:1])


def engine_worker(page):
    (worker,) = [worker for worker in page.workers if worker.url.endswith("engine/worker.js")]
    return worker


async def test_a_start_that_fails_names_the_file_keeps_the_text_and_can_be_tried_again(context, host):
    broken = ["pyodide.asm.wasm", "pyodide.asm.js", "ort-wasm-simd-threaded.js"]

    def serve_fallback_page(path, reply):
        if path.endswith(tuple(broken)):
            reply.headers["Content-Type"], reply.body = "text/html", b"<!doctype html>"

    host.tamper = serve_fallback_page
    page = await context.new_page()
    await page.goto(host.url, wait_until="commit")
    while broken:
        await expect(page.locator("body")).to_have_attribute("data-state", "error")
        status = await page.get_by_test_id("status").text_content()
        named = [name for name in broken if name in status]
        assert named, status
        broken.remove(named[0])
        await page.get_by_role("button", name="Try again").click()
    assert await translate_in(page, ENGLISH) == GERMAN
    assert await offline_state(page) == "ready"


async def test_a_dead_worker_is_reported_and_restarted_with_the_text_kept(browser, site_url):
    async with revisiting(browser, site_url) as visitor:
        page = visitor.page
        for death in ("self.close()", "throw new RangeError('Array buffer allocation failed')"):
            await translate_in(page, ENGLISH)
            await engine_worker(page).evaluate(f"() => {{ setTimeout(() => {{ {death} }}, 50); }}")
            await expect(page.locator("body")).to_have_attribute("data-state", "error")
            await expect(page.get_by_test_id("status")).to_contain_text("memory")
            await expect(page.get_by_test_id("source")).to_have_value(ENGLISH)
            await page.get_by_role("button", name="Restart").click()
            assert await translate_in(page, "Good morning.") == "Guten Morgen."


async def test_try_again_works_after_a_rebuild_during_the_first_download(context, earlier_site, tiny_site):
    def rebuild(path, reply):
        if path.endswith("engine/worker.js"):
            host.mounts["/"], reply.status = tiny_site, 404

    with hosting(earlier_site) as host:
        host.tamper = lambda path, reply: host.mounts["/"] == tiny_site or rebuild(path, reply)
        page = await context.new_page()
        await page.goto(host.url, wait_until="commit")
        await expect(page.locator("body")).to_have_attribute("data-state", "error")
        async with page.expect_navigation():
            await page.get_by_role("button", name="Try again").click()
        assert await offline_state(page) == "ready"


async def test_a_new_deploy_is_offered_never_mixes_and_fetches_no_weights_again(
    context, earlier_site, tiny_site
):
    with hosting(earlier_site, "/a/b/") as host:
        host.headers = {"Cache-Control": "no-store"}
        old = await open_app(context, host.url)
        assert await offline_state(old) == "ready"
        await keep_compiled(context, host.url)
        old_folder = (await old.evaluate(SCRIPT)).removesuffix("page/main.js")

        host.mounts["/a/b/"] = tiny_site
        host.requests.clear()
        new = await open_app(context, host.url)
        assert await offline_state(new) == "ready"
        new_folder = (await new.evaluate(SCRIPT)).removesuffix("page/main.js")
        assert new_folder != old_folder
        assert engine_worker(new).url.startswith(new_folder)
        await new.close()

        # The old tab goes on with its own files, which the host no longer has.
        await engine_worker(old).evaluate("() => { setTimeout(() => self.close(), 50); }")
        await old.get_by_role("button", name="Restart").click()
        translation = await translate_in(old, ENGLISH)
        assert translation
        assert engine_worker(old).url.startswith(old_folder)

        await old.evaluate(
            "() => { window.setItem = Storage.prototype.setItem; Storage.prototype.setItem = null; }"
        )
        await old.get_by_role("button", name="Update").click()
        await expect(old.locator("#notices")).to_contain_text("cannot be saved for the update")
        await old.evaluate("() => { Storage.prototype.setItem = setItem; }")

        async with old.expect_navigation():
            await old.get_by_role("button", name="Update").click()
        await expect(old.get_by_test_id("source")).to_have_value(ENGLISH)
        await expect(old.get_by_test_id("target")).to_have_text(translation)
        assert engine_worker(old).url.startswith(new_folder)
        assert await offline_state(old) == "ready"
        assert [url for url in await old.evaluate(STORED) if url.startswith(old_folder)] == []
        assert host.gets("/models/") + host.gets(".wasm") + host.gets(".whl") == []

        # On a host that is slower than a start waits for, the next deploy is still found, and still loads.
        host.mounts["/a/b/"] = earlier_site
        host.tamper = lambda path, reply: path.endswith(("/", "site.json")) and time.sleep(3.2)
        await old.evaluate("dispatchEvent(new Event('focus'))")
        async with old.expect_navigation():
            await old.get_by_role("button", name="Update").click()
        assert (await old.evaluate(SCRIPT)).startswith(old_folder)
