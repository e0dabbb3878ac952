"""What every row works with: the settings, the texts, a server and browsers."""

import asyncio
import os
import platform
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from pathlib import Path

from bench.browser import open_tab
from bench.preparation import prepare_site
from bench.server import serving
from bench.texts import Texts

# Idle threads of the side that ran last spin for a moment before they sleep.
SETTLE_SECONDS = 0.25


class SkippedError(Exception):
    """A row lacks something that only the caller can give."""


class Bench:
    def __init__(self, arguments, results):
        self.arguments = arguments
        self.results = results
        self.threads = arguments.threads
        self.runs = self.size(arguments.runs, 1)
        self.texts = Texts(arguments.data)
        self.prepare_site = cache(prepare_site)
        self._stack = AsyncExitStack()
        self._browser_version = None
        self.watches_memory = False  # rows that time something leave it off

    async def __aenter__(self):
        self.server = self._stack.enter_context(serving())
        return self

    async def __aexit__(self, *error):
        await self._stack.aclose()

    def size(self, full, quick):
        return quick if self.arguments.quick else full

    @asynccontextmanager
    async def tab(self, profile=None):
        """A browser of its own, whose profile is new unless one is given."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as fresh:
            async with open_tab(profile or fresh, self.server.url, watch_memory=self.watches_memory) as tab:
                self._browser_version = tab.version
                yield tab

    async def interleave(self, *measures, runs=None):
        """For each measure, what its runs gave. One runs at a time, and the order turns round each time."""
        turns = [(measure, []) for measure in measures]
        for run in range(runs or self.runs):
            for measure, samples in turns[:: -1 if run % 2 else 1]:
                await asyncio.sleep(SETTLE_SECONDS)
                samples.append(await measure())
        return [samples for _, samples in turns]

    def conditions(self):
        browser, self._browser_version = self._browser_version, None
        runtime = f"Chromium {browser}" if browser else f"CPython {platform.python_version()}"
        return (
            f"{runtime}, {self.threads} threads, {_processor()} ({os.cpu_count()} cores), {self.texts.name}"
        )


def _processor():
    facts = Path("/proc/cpuinfo")
    lines = facts.read_text().splitlines() if facts.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())
