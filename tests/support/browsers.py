"""Chromium for tests and benchmarks, and a page that runs Python in it."""

import json
import os
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

# Generous, because a loaded machine is not a failure.
PATIENCE_MS = 180_000
# First comes Chromium's own toolbar, which takes a second to draw for each context. A flag replaces
# Playwright's list, so the rest repeats what matters of that.
UNWANTED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI,"
    "AimEnabled,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,DestroyProfileOnBrowserClose"
)
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"),
    f"--disable-features={UNWANTED_FEATURES}",
    "--process-per-site",  # see keep_compiled
    # A test's page lives for seconds. Optimising all but the hottest WebAssembly costs more than it saves.
    "--js-flags=--wasm-tiering-budget=200000000 --no-wasm-inlining --no-wasm-loop-unrolling",
]
# The page then starts its model on one thread. Threads wait by spinning, which is dear on a busy machine.
ONE_CORE = "Object.defineProperty(navigator, 'hardwareConcurrency', { value: 1, configurable: true })"
COMPILE = """async (root) => {
  const { version } = await (await fetch(`${root}inkhorn-site.json`)).json();
  const { data, siteUrl } = await import(`${root}static/${version}/bridge/site.js`);
  const paths = Object.values(data.vendor).filter((path) => path.endsWith(".wasm"));
  window.modules = await Promise.all(paths.map((path) => WebAssembly.compileStreaming(fetch(siteUrl(path)))));
}"""


def find_browser(setting, *names):
    return os.environ.get(setting) or next(filter(None, map(shutil.which, names)), None)


def find_chromium():
    """None means Playwright's own."""
    return find_browser("INKHORN_CHROMIUM", "chromium", "chromium-browser", "google-chrome", "chrome")


def find_firefox():
    return find_browser("INKHORN_FIREFOX", "firefox-esr", "firefox")


@asynccontextmanager
async def chromium(*flags):
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium(), args=[*FLAGS, *flags])
        try:
            yield browser
        finally:
            await browser.close()


async def new_context(browser, **options):
    context = await browser.new_context(**options)
    context.set_default_timeout(PATIENCE_MS)
    return context


async def open_app(context, url, *, threads=False):
    """Inkhorn's own page in a new tab, once it is ready."""
    page = await context.new_page()
    if not threads:
        await page.add_init_script(ONE_CORE)
    await page.goto(url, wait_until="commit")
    await page.wait_for_selector("body[data-state=ready], body[data-state=error]")
    state = await page.get_attribute("body", "data-state")
    assert state == "ready", await page.get_by_test_id("status").text_content()
    return page


async def open_blank(context, url):
    """A page of the site's origin that runs nothing."""
    page = await context.new_page()
    await page.goto(url + "licenses/README.txt")
    return page


async def keep_compiled(context, url):
    """Open a tab that holds the site's WebAssembly, which spares each later start from compiling it again.

    V8 shares a module's machine code within a process, for as long as anyone holds the module. The tab must
    be isolated as the app is, by the host's headers or by the service worker, to be in the same process.
    """
    page = await context.new_page()
    await page.goto(url + "inkhorn-site.json")
    assert await page.evaluate("crossOriginIsolated")
    await page.evaluate(COMPILE, url)
    return page


class PythonError(Exception):
    def __init__(self, name, message, traceback):
        super().__init__(traceback or f"{name}: {message}")
        self.name, self.message = name, message


class EnginePage:
    """A page whose global `engine` is connected to the site at `url`."""

    def __init__(self, page, url):
        self.page, self.url = page, url

    @classmethod
    async def open(cls, context, url):
        page = await open_blank(context, url)
        await page.evaluate(
            "async (url) => { window.engine = await (await import(url + 'inkhorn.js')).connect(); }", url
        )
        return cls(page, url)

    async def python(self, code, **variables):
        """The value of the code's last expression. `variables` become Python globals, through JSON."""
        if variables:
            await self.python(f"import json; globals().update(json.loads({json.dumps(variables)!r}))")
        answer = await self.page.evaluate(
            """(code) => engine.python(code).then(
                (value) => ({ value }),
                ({ name, message, traceback }) => ({ error: [name, message, traceback] }),
            )""",
            code,
        )
        if "error" in answer:
            raise PythonError(*answer["error"])
        return answer["value"]


async def translate_in(page, text):
    """What Inkhorn's own page makes of `text`."""
    await page.get_by_test_id("source").fill(text)
    await page.wait_for_selector("body[data-state=ready], body[data-state=error]")
    return await page.get_by_test_id("target").text_content()


async def offline_state(page):
    await page.wait_for_selector("body[data-offline=ready], body[data-offline=unavailable]")
    return await page.get_attribute("body", "data-offline")
