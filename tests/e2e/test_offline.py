"""What the page keeps on the device, and what it says of that."""

import re

from playwright.async_api import expect

from tests.support.browsers import keep_compiled, offline_state, open_app, translate_in
from tests.support.hosts import hosting

TRANSLATOR, CHATTER = "tiny-translator", "tiny-chatter"
EVICT = """async (part) => {
    for (const name of await caches.keys()) {
        const cache = await caches.open(name);
        for (const request of await cache.keys()) if (request.url.includes(part)) await cache.delete(request);
    }
    dispatchEvent(new Event("focus"));
}"""
KEYS = "async (name) => (await (await caches.open(name)).keys()).map((request) => request.url)"
SIGN_IN = b"<!doctype html><title>Wi-Fi</title>Sign in"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def row(page, model):
    return page.locator("#storage-models li", has_text=model)


async def expect_label(page, text):
    await expect(page.locator("#offline")).to_have_text(text)


def hang_up(path, reply):
    reply.status = None


async def test_ready_offline_follows_the_models_and_the_page_starts_with_those_it_has(context, tiny_site):
    with hosting(tiny_site) as host:
        host.headers = {"Cache-Control": "no-store"}
        usual = host.tamper
        page = await open_app(context, host.url)
        await expect_label(page, "Ready offline")
        await keep_compiled(context, host.url)
        # The names and keys of format 1, by which later releases find what is stored.
        assert set(await page.evaluate("caches.keys()")) == {"inkhorn-models-1", f"inkhorn-site-1 {host.url}"}
        key = re.compile(rf"{host.url}models/{TRANSLATOR}/[^?]+\?sha256=[0-9a-f]{{64}}")
        keys = await page.evaluate(KEYS, "inkhorn-models-1")
        assert keys and all(map(key.fullmatch, keys))

        assert await translate_in(page, "Hi.")
        await page.get_by_role("tab", name="Prompt").click()
        for model, label in ((CHATTER, "Needs a download"), (TRANSLATOR, "Ready offline")):
            await page.locator("#prompt-model").select_option(model)
            await expect_label(page, label)

        # A cancelled download's part can be removed.
        def stall_weights(path, reply):
            if path.endswith(".bin"):
                reply.cut_at, reply.stall = 10, True

        host.tamper = stall_weights
        await button(page, "Storage").click()
        await button(page, f"Download {CHATTER}").click()
        await page.evaluate(
            f"async () => {{ while (!(await ({KEYS})('inkhorn-models-1')).join().includes('{CHATTER}')); }}"
        )
        await button(page, f"Cancel {CHATTER}").click()
        await expect(row(page, CHATTER)).to_contain_text("of it downloaded")
        await button(page, f"Remove {CHATTER}").click()
        await expect(row(page, CHATTER)).to_contain_text("not downloaded")
        host.tamper = usual
        await button(page, f"Download {CHATTER}").click()
        await expect(row(page, CHATTER)).to_contain_text("on this device")

        # A double tap removes once, another tab hears of it, and Undo needs no download.
        other = await open_app(context, host.url)
        await expect_label(other, "Ready offline")
        host.requests.clear()
        await button(page, f"Remove {TRANSLATOR}").dblclick(delay=60)
        await expect_label(other, "Needs a download")
        await button(page, f"Undo removing {TRANSLATOR}").click()
        await expect_label(other, "Ready offline")
        await other.close()
        await button(page, f"Remove {TRANSLATOR}").click()
        await expect_label(page, "Needs a download")

        await page.reload()
        await expect_label(page, "Needs a download")
        await expect(page.get_by_test_id("source")).to_have_value("Hi.")
        assert host.gets("/models/") == []
        await page.close()

        host.tamper = hang_up
        page = await open_app(context, host.url + "#/chat")
        await page.locator("#chat textarea").fill("Hello.")
        await page.locator("#chat textarea").press("Enter")
        await expect(page.locator("body")).to_have_attribute("data-state", "busy")
        await expect(page.locator("body")).to_have_attribute("data-state", "ready")

        host.tamper = usual
        await page.get_by_role("tab", name="Translate").click()
        assert await translate_in(page, "Hello.")
        await expect_label(page, "Ready offline")


async def test_evicted_files_and_a_sign_in_page_never_pass_for_the_app(context, tiny_site):
    def sign_in(path, reply):
        reply.status, reply.headers, reply.body = 200, {"Content-Type": "text/html"}, SIGN_IN

    def redirect(path, reply):
        sign_in(path, reply)
        if path != "/sign-in":
            reply.status, reply.headers["Location"] = 302, "/sign-in"

    with hosting(tiny_site) as host:
        host.headers = {"Cache-Control": "no-store"}
        usual = host.tamper
        page = await open_app(context, host.url)
        assert await offline_state(page) == "ready"
        await keep_compiled(context, host.url)
        stored = await page.evaluate(KEYS, f"inkhorn-site-1 {host.url}")
        shipped = {
            host.url + path.relative_to(tiny_site).as_posix() for path in tiny_site.glob("static/*/**/*.*")
        }
        assert shipped - set(stored) == set(), "all that loads on first use must be stored too"

        host.tamper = hang_up
        await page.evaluate(EVICT, "jinja2")
        await expect_label(page, "Online only")
        wheel = next(url for url in stored if "jinja2" in url and url.endswith(".whl"))
        script = next(url for url in stored if url.endswith("bridge/download.js"))
        message = await page.evaluate(
            "async ([script, url]) => (await import(script)).download({ url }).catch(String)",
            [script, wheel],
        )
        assert "not on this device" in message and "502" not in message

        host.tamper = redirect
        await page.reload(wait_until="commit")
        await expect(page).to_have_title("Inkhorn")
        # With its model evicted too, the page still starts.
        await page.evaluate(EVICT, ".bin")
        host.tamper = sign_in
        await page.reload(wait_until="commit")
        await expect(page.locator("body")).to_have_attribute("data-state", "ready")
        await expect_label(page, "Online only")
        assert wheel not in await page.evaluate(KEYS, f"inkhorn-site-1 {host.url}")

        host.tamper = usual
        assert await translate_in(page, "Hello.")
        await expect_label(page, "Ready offline")
