"""One Chromium with one tab, and what its renderer takes in memory."""

import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from tests.support.browsers import find_chromium

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PATIENCE_MS = 3_600_000


@asynccontextmanager
async def open_tab(playwright, profile, origin):
    """The profile is on disk, as a visitor's is. A private window would keep stored models in memory."""
    context = await playwright.chromium.launch_persistent_context(
        profile, executable_path=find_chromium(), args=[LOOPBACK_ONLY], base_url=origin
    )
    try:
        context.set_default_timeout(PATIENCE_MS)
        yield Tab(context)
    finally:
        await context.close()


class Tab:
    def __init__(self, context):
        self._browser = context.browser
        self.version = self._browser.version
        self.page = context.pages[0]
        self.page.on("pageerror", lambda error: print(f"  in the page: {error}", file=sys.stderr))

    async def visit(self, path):
        await self.page.goto(path)
        if not await self.page.evaluate("crossOriginIsolated"):
            raise RuntimeError(f"{path} is not cross-origin isolated, so it has no threads.")

    async def until_ready(self):
        """For Inkhorn's own page: wait until the result matches the input."""
        body = await self.page.wait_for_selector("body:is([data-state=ready], [data-state=error])")
        if await body.get_attribute("data-state") == "error":
            raise RuntimeError(await self.page.get_by_test_id("status").text_content())

    async def peak_mb(self):
        return await self._renderer_mb("VmHWM")

    async def resident_mb(self):
        return await self._renderer_mb("VmRSS")

    async def _renderer_mb(self, field):
        """Workers live in their page's renderer. Any other is a spare, and far smaller. Linux only."""
        session = await self._browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        await session.detach()
        reports = [
            Path(f"/proc/{each['id']}/status").read_text() for each in processes if each["type"] == "renderer"
        ]
        return max(int(re.search(rf"{field}:\s*(\d+)", report)[1]) for report in reports) * 1024 / 1e6
