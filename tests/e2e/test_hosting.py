"""The built site on plain hosts, offline, and where it cannot run."""

import asyncio
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.async_api import expect

from tests.support.browsers import chromium, new_context, offline_state, open_app, translate_in
from tests.support.hosts import running

ENGLISH, GERMAN = "The door is big.", "Die Tür ist groß."
MOST_FILE_BYTES = 25 * 2**20  # Cloudflare Pages; GitHub Pages allows 100 MB
MOST_FILES = 20_000


def test_the_site_is_within_the_limits_of_static_hosts(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    assert len(files) <= MOST_FILES
    assert [path for path in files if path.stat().st_size > MOST_FILE_BYTES] == []
    assert (site / ".nojekyll").exists()


async def test_on_pythons_own_server_it_gets_threads_after_one_reload_and_then_works_offline(
    context, site, tmp_path
):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/b").symlink_to(site)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    visits = []
    context.on("request", lambda request: request.is_navigation_request() and visits.append(request.url))
    with running(ThreadingHTTPServer(("127.0.0.1", 0), handler)) as server:
        url = f"http://127.0.0.1:{server.server_port}/a/b/"
        page = await open_app(context, url, threads=True)
        assert await page.evaluate("crossOriginIsolated")
        assert await offline_state(page) == "ready"
        assert visits == [url, url]
        devtools = await context.new_cdp_session(page)
        assert (await devtools.send("Page.getAppManifest"))["errors"] == []
        problems = (await devtools.send("Page.getInstallabilityErrors"))["installabilityErrors"]
        assert {problem["errorId"] for problem in problems} <= {"in-incognito"}
        await devtools.send("Network.clearBrowserCache")
        await page.close()

    page = await open_app(context, url, threads=True)
    assert await page.evaluate("crossOriginIsolated")
    assert await translate_in(page, ENGLISH) == GERMAN
    assert await offline_state(page) == "ready"
    # Neither Markdown's parser nor the editor was used while there was a server.
    markdown = {"name": "notes.md", "mimeType": "text/markdown", "buffer": b"# Good morning.\n"}
    await page.get_by_test_id("file").set_input_files(markdown)
    await expect(page.get_by_test_id("target")).to_contain_text("Morgen")
    async with page.expect_download() as download:
        await page.get_by_test_id("download").click()
    assert (await (await download.value).path()).read_bytes() == b"# Guten Morgen.\n"
    await page.get_by_role("tab", name="Python").click()
    await expect(page.locator(".cm-editor")).to_be_visible()


async def test_two_new_tabs_download_each_large_file_once(context, host, site):
    host.headers = {"Cache-Control": "no-store"}
    pages = await asyncio.gather(open_app(context, host.url), open_app(context, host.url))
    for page in pages:
        assert await offline_state(page) == "ready"
        assert await translate_in(page, ENGLISH) == GERMAN
    counts = Counter(path for path in host.gets("") if host.find(path).is_file())
    large = {path: count for path, count in counts.items() if host.find(path).stat().st_size > 100_000}
    assert any(path.endswith(".bin") for path in large) and any(path.endswith(".wasm") for path in large)
    assert set(large.values()) == {1}, large


async def test_with_service_workers_blocked_it_runs_on_one_thread_and_never_reloads(context, host):
    def refuse(path, reply):
        if path.endswith("service-worker.js"):
            reply.status = 403

    host.tamper = refuse
    page = await open_app(context, host.url)
    assert await translate_in(page, ENGLISH) == GERMAN
    assert not await page.evaluate("crossOriginIsolated")
    assert [path for path in host.gets("") if path == "/a/b/"] == ["/a/b/"]
    assert await offline_state(page) == "unavailable"


@pytest.mark.parametrize("megabytes", [1, 80], ids=["room for nothing", "room for a part"])
async def test_with_full_storage_it_runs_and_says_that_it_will_not_work_offline(context, host, megabytes):
    devtools = await context.new_cdp_session(await context.new_page())
    await devtools.send(
        "Storage.overrideQuotaForOrigin", {"origin": host.origin, "quotaSize": megabytes * 10**6}
    )
    page = await open_app(context, host.url)
    assert await translate_in(page, ENGLISH) == GERMAN
    assert await offline_state(page) == "unavailable"
    await expect(page.get_by_text("no room to store it, so it won't work offline")).to_be_visible()
    assert set(Counter(host.gets(".bin")).values()) == {1}


async def test_over_plain_http_it_runs_checks_its_files_and_says_that_it_will_not_work_offline(host):
    def damage_once(path, reply):
        if path.endswith(".bin") and len(host.gets(path)) == 1:
            reply.body = bytes(len(reply.body))

    host.tamper = damage_once
    # Browsers trust a loopback address, but not another name for it.
    async with chromium("--host-resolver-rules=MAP lan.test 127.0.0.1", "--no-proxy-server") as browser:
        page = await open_app(await new_context(browser), host.url.replace("127.0.0.1", "lan.test"))
        assert not await page.evaluate("isSecureContext")
        assert await translate_in(page, ENGLISH) == GERMAN
        await expect(page.get_by_text("not served over HTTPS")).to_be_visible()


async def expect_refusal(page, url, words):
    await page.goto(url)
    await expect(page.get_by_test_id("status")).to_contain_text(words)
    await expect(page.locator("body")).to_have_attribute("data-state", "error")


async def test_opened_as_a_file_it_says_how_to_serve_it(context, site):
    await expect_refusal(await context.new_page(), (site / "index.html").as_uri(), "inkhorn serve")


@pytest.mark.parametrize(
    "removal",
    [
        "delete window.WebAssembly",
        "delete Promise.withResolvers",
        "delete ArrayBuffer.prototype.transfer",
        "WebAssembly.validate = () => false",
    ],
)
async def test_an_old_browser_is_told_to_update_before_any_large_download(context, host, removal):
    await context.add_init_script(removal)
    await expect_refusal(await context.new_page(), host.url, "Update it")
    assert host.gets(".bin") + host.gets(".wasm") == []


async def test_a_script_that_cannot_be_loaded_is_reported(context, host):
    def lose(path, reply):
        if path.endswith("engine/link.js"):
            reply.status = 404

    host.tamper = lose
    await expect_refusal(await context.new_page(), host.url, "Check the network and reload")
