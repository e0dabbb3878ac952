"""The whole job in Firefox."""

import json
from pathlib import Path

from inkhorn.site.entries import HEADERS
from tests.support.firefox import firefox, needs_firefox

pytestmark = needs_firefox

SETTLED = "body[data-state=ready], body[data-state=error]"

HAS_SNAPSHOT = """caches.match(
    document.querySelector("script[type=module]").src.replace("page/main.js", "python-snapshot-2"),
).then(Boolean)"""


def translate_in(browser, text):
    browser.wait_for(SETTLED)
    browser.evaluate(
        f"""(() => {{
            const source = document.querySelector("[data-testid=source]");
            source.value = {json.dumps(text)};
            source.dispatchEvent(new InputEvent("input", {{ bubbles: true }}));
        }})()"""
    )
    browser.wait_for(SETTLED)
    assert browser.evaluate("document.body.dataset.state") == "ready", text_of(browser, "status")
    return text_of(browser, "target")


def text_of(browser, test_id):
    return browser.evaluate(f"document.querySelector('[data-testid={test_id}]').textContent")


def test_firefox_translates_with_threads_after_a_slow_download_and_then_offline(host, tmp_path):
    host.headers = {"Cache-Control": "no-store"}
    # One download outlasts an idle service worker's life, which is a minute by default.
    preferences = {f"dom.serviceWorkers.{name}_timeout": 5000 for name in ("idle", "idle_extended")}

    def dawdle(path, reply):
        if path.endswith("pyodide.asm.wasm"):
            reply.pause = 1.5

    host.tamper = dawdle
    with firefox(tmp_path, preferences) as browser:
        browser.open(host.url)
        assert translate_in(browser, "The door is big.") == "Die Tür ist groß."
        assert browser.evaluate("crossOriginIsolated")
        browser.wait_for("body[data-offline=ready]")
        assert len(host.gets("pyodide.asm.wasm")) == 1

        assert browser.evaluate(HAS_SNAPSHOT)

        host.stop()
        browser.open(host.url)
        assert translate_in(browser, "Good morning.") == "Guten Morgen."


def test_a_thread_that_is_starting_outlives_a_garbage_collection(host, site, tmp_path):
    host.headers, host.mounts["/tests/"] = HEADERS, Path(__file__).parent
    [runtime] = site.glob("static/*/bridge/ort.js")
    start = f"""new Promise((resolve) => {{
        const worker = (window.worker = new Worker("/tests/collecting_worker.js", {{ type: "module" }}));
        worker.onmessage = ({{ data }}) => resolve(data);
        worker.postMessage("{host.url}{runtime.relative_to(site).as_posix()}");
    }}).finally(() => window.worker.terminate())"""
    host.mounts["/plain/"] = tmp_path
    (tmp_path / "index.html").write_text("<html lang=en>")
    with firefox(tmp_path) as browser:
        browser.open(f"{host.origin}/plain/")
        browser.wait_for("html[lang]")
        assert [browser.evaluate(start) for _ in range(6)] == [2] * 6
