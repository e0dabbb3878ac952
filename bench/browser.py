"""One Chromium with one tab, and what its renderer takes in memory."""

import asyncio
import json
import re
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from playwright.async_api import async_playwright

from bench.devtools import DevToolsError, launch
from tests.support.browsers import find_chromium

PATIENCE_SECONDS = 3600
SECONDS_BETWEEN_LOOKS = 0.25
FIND = "id => document.querySelector(`[data-testid=${id}]`)"


@asynccontextmanager
async def open_tab(profile, origin, *, watch_memory):
    """The profile is on disk, as a visitor's is. A private window would keep stored models in memory."""
    async with launch(find_chromium() or await _playwrights_chromium(), profile) as devtools:
        target = await devtools.send("Target.createTarget", url="about:blank")
        attached = await devtools.send("Target.attachToTarget", **target, flatten=True)
        version = (await devtools.send("Browser.getVersion"))["product"].partition("/")[2]
        tab = Tab(devtools, attached["sessionId"], origin, version)
        watching = watch_memory and asyncio.create_task(tab.watch_memory())
        try:
            yield tab
        finally:
            if watching and not watching.cancel():
                watching.result()


async def _playwrights_chromium():
    async with async_playwright() as playwright:
        return playwright.chromium.executable_path


class Tab:
    def __init__(self, devtools, session, origin, version):
        self._devtools = devtools
        self._session = session
        self._origin = origin
        self._peak = 0.0
        self.version = version

    async def visit(self, path, first_script=None):
        if first_script:
            await self._send("Page.enable")
            await self._send("Page.addScriptToEvaluateOnNewDocument", source=first_script)
        await self._send("Page.navigate", url=self._origin + path.removeprefix("/"))
        await self.until("location.protocol === 'http:' && document.readyState === 'complete'")
        if not await self.call("() => crossOriginIsolated"):
            raise RuntimeError(f"{path} is not cross-origin isolated, so it has no threads.")

    async def call(self, function, *arguments):
        """What a JavaScript function resolves to."""
        found = await self._evaluate(f"({function})(...{json.dumps(arguments)})", returnByValue=True)
        return found.get("value")

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not await self.call(f"() => {condition}"):
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def until_ready(self):
        """For Inkhorn's own page: wait until the result matches the input."""
        await self.until("['ready', 'error'].includes(document.body.dataset.state)")
        if await self.call("() => document.body.dataset.state") == "error":
            raise RuntimeError(await self.text_of("status"))

    async def text_of(self, test_id):
        return await self.call(f"id => ({FIND})(id).textContent", test_id)

    async def fill(self, test_id, text):
        event = "new Event('input', {bubbles: true})"
        function = f"(id, value) => Object.assign(({FIND})(id), {{value}}).dispatchEvent({event})"
        await self.call(function, test_id, text)

    async def choose_file(self, test_id, path):
        field = await self._evaluate(f"({FIND})({json.dumps(test_id)})")
        await self._send("DOM.setFileInputFiles", objectId=field["objectId"], files=[str(path.resolve())])

    async def watch_memory(self):
        """Chromium resets the kernel's record of the peak now and then, so it has to be read all along."""
        while True:
            await self.peak_mb()
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def peak_mb(self):
        self._peak = max(await self._renderer_mb("VmHWM"), self._peak)
        return self._peak

    async def resident_mb(self):
        return await self._renderer_mb("VmRSS")

    async def _renderer_mb(self, field):
        """Workers live in their page's renderer. Any other is a spare, and far smaller. Linux only."""
        sizes = [0]
        for process in (await self._devtools.send("SystemInfo.getProcessInfo"))["processInfo"]:
            if process["type"] == "renderer":
                with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
                    report = Path(f"/proc/{process['id']}/status").read_text()
                    sizes += map(int, re.findall(rf"{field}:\s*(\d+)", report))
        return max(sizes) * 1024 / 1e6

    async def _evaluate(self, expression, **options):
        answer = await self._send("Runtime.evaluate", expression=expression, awaitPromise=True, **options)
        if "exceptionDetails" in answer:
            raise DevToolsError(answer["result"].get("description") or answer["exceptionDetails"]["text"])
        return answer["result"]

    async def _send(self, method, **params):
        return await self._devtools.send(method, self._session, **params)
