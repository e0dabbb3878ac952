"""Someone who uses Inkhorn's page, and a record of all that the page has shown them."""

from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from unittest.mock import patch

from playwright.async_api import expect

from inkhorn.site.files import WEB
from tests.support.browsers import ONE_CORE, keep_compiled, new_context

# Looking from inside the page misses nothing, however fast the machine is.
RECORDER = """
window.shown = { progress: [], status: [], target: [], "chat-log": [] };
new MutationObserver(() => {
  for (const [id, values] of Object.entries(shown)) {
    const element = document.getElementById(id);
    const value = id === "progress" ? element?.value : element?.textContent;
    if (element && value !== values.at(-1)) values.push(value);
  }
}).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
"""

STOP_WHEN = """([selector, button]) => {
  const observer = new MutationObserver(() => {
    if (document.body.dataset.state !== "busy" || !document.querySelector(selector)) return;
    observer.disconnect();
    document.getElementById(button).click();
  });
  observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
}"""

DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  for (const type of ["dragover", "drop"]) {
    document.body.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
  }
}"""

FORGET = """async (root) => {
  localStorage.clear();
  for (const { name } of await indexedDB.databases()) {
    await new Promise((onsuccess) => Object.assign(indexedDB.deleteDatabase(name), { onsuccess }));
  }
  const { version } = await (await fetch(`${root}inkhorn-site.json`)).json();
  const { data, findModel, siteUrl } = await import(`${root}static/${version}/bridge/site.js`);
  const kept = siteUrl(findModel(data.defaults.translate).path);
  const models = await caches.open("inkhorn-models-1");
  for (const { url } of await models.keys()) if (!url.startsWith(kept)) await models.delete(url);
}"""


class Visitor:
    def __init__(self, context):
        self.context = context
        self.errors = []
        self.requests = []
        self._listeners = {
            "weberror": lambda error: self.errors.append(error.error),
            "request": lambda request: self.requests.append(request.url),
        }
        for event, listener in self._listeners.items():
            context.on(event, listener)

    def leave(self):
        for event, listener in self._listeners.items():
            self.context.remove_listener(event, listener)

    async def open(self, url, page=None):
        """Go on in a new tab, or in `page`."""
        page = page or await self.context.new_page()
        await page.goto(url, wait_until="commit")
        await self.use(page)

    async def use(self, page):
        self.page, self.find, self.keyboard = page, page.locator, page.keyboard
        for name in ("source", "target", "language", "file", "status"):
            setattr(self, name, self.page.get_by_test_id(name))
        await self.wait()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def setting(self, label):
        return self.find("#settings").get_by_label(label, exact=True)

    async def go_to(self, tab):
        await self.page.get_by_role("tab", name=tab).click()

    async def unfold(self, panel):
        await self.find(f"#{panel} > summary").click()

    async def wait(self, state="ready"):
        """Until the page has done its work. Gives its status line."""
        await self.page.wait_for_selector("body[data-state=ready], body[data-state=error]")
        status = await self.status.text_content()
        assert await self.page.get_attribute("body", "data-state") == state, status
        return status

    async def wait_until_stored(self):
        await expect(self.find("body")).to_have_attribute("data-offline", "ready")

    async def read(self, selector="#target"):
        """The finished result."""
        await self.wait()
        return await self.find(selector).text_content()

    async def translate(self, text):
        await self.source.fill(text)
        return await self.read()

    async def run_python(self, code):
        await self.find(".cm-content").fill(code)
        await self.button("Run").click()

    async def serve_sources(self):
        """Let a script import "/source/page/NAME", since the site has those modules joined."""
        main = await self.page.evaluate("document.querySelector('script[type=module]').src")

        async def serve(route):
            name = route.request.url.partition("/source/")[2]
            shipped = f'export * from "{main.replace("page/main.js", name)}";'
            script = (WEB / name).read_bytes() if name.startswith("page/") else shipped
            await route.fulfill(body=script, content_type="text/javascript")

        await self.context.route("**/source/**", serve)

    async def shown(self, element_id):
        """Each value that the element has had since the last look."""
        return await self.page.evaluate("(id) => shown[id].splice(0)", element_id)

    async def stop_when(self, selector, button="stop"):
        """Press Stop, or the button of that id, the moment that the next job makes something match."""
        await self.page.evaluate(STOP_WHEN, [selector, button])

    async def drop(self, files):
        await self.page.evaluate(DROP, [[name, list(data)] for name, data in files.items()])

    async def download(self, button="Download"):
        """The file's name and content."""
        async with self.page.expect_download() as started:
            await self.button(button).click()
        download = await started.value
        return download.suggested_filename, (await download.path()).read_bytes()


async def _new_profile(browser, **options):
    context = await new_context(browser, permissions=["clipboard-read", "clipboard-write"], **options)
    await context.add_init_script(RECORDER)
    await context.add_init_script(ONE_CORE)
    return context


@asynccontextmanager
async def _visit(context, url):
    visitor = Visitor(context)
    try:
        await visitor.open(url)
        yield visitor
    finally:
        visitor.leave()
    assert visitor.errors == []


@asynccontextmanager
async def visiting(browser, url, **options):
    """A first visit, during which no script may fail. `revisiting` costs a fraction of it."""
    async with await _new_profile(browser, **options) as context, _visit(context, url) as visitor:
        yield visitor


@asynccontextmanager
async def revisiting(browser, url):
    """A later visit, by someone who has saved nothing yet, to a site that is served for the whole session."""
    async with used_profile(browser, url) as context, _visit(context, url) as visitor:
        yield visitor


@cache
def _keepers(browser):
    """By address, the tab that stays open in that site's profile."""
    return {}


@asynccontextmanager
async def used_profile(browser, url):
    """A context that tests take turns with. It keeps the program and the default model, and nothing else."""
    keepers = _keepers(browser)
    if url not in keepers:
        keepers[url] = await keep_compiled(await _new_profile(browser), url)
    keeper = keepers.pop(url)  # A profile that could not be cleaned is not used again.
    context, add_init_script = keeper.context, keeper.context.add_init_script
    async with AsyncExitStack() as stack:

        async def add_for_this_test(script):
            await stack.enter_async_context(await add_init_script(script))

        stack.enter_context(patch.object(context, "add_init_script", add_for_this_test))
        try:
            yield context
        finally:
            await _clean(keeper, url)
            keepers[url] = keeper


async def _clean(keeper, url):
    context = keeper.context
    for page in context.pages:
        if page is not keeper:
            await page.close()
    await context.set_offline(False)
    await context.unroute_all()
    await keeper.evaluate(FORGET, url)
