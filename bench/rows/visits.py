"""Visits to Inkhorn's real page, and to the least page that does the same with the peer."""

import asyncio
import gzip
import json
import os
import tempfile
from functools import partial
from urllib.parse import quote

from bench.figures import Figure
from bench.preparation import CHAT, TRANSLATE, WEB
from bench.sides import PEER, PeerSetup
from inkhorn.convert import ensure_converted
from inkhorn.model.manifest import MANIFEST_NAME, parse_manifest
from inkhorn.runtime.threads import thread_count

LIGHTEST = PeerSetup("q8", "plain")


def _addresses(bench):
    """Our page chooses its own threads, so the peer gets as many, whatever --threads says."""
    bench.prepare_site()
    settings = LIGHTEST.settings(TRANSLATE, thread_count(None, os.cpu_count()))
    return "/site/", f"/web/translator.html#{quote(json.dumps(settings))}"


async def _visit(bench, address, profile=None):
    """The seconds from navigation to the first token, in a new browser that stays until all is stored."""
    async with bench.tab(profile) as tab:
        await tab.visit(address, (WEB / "first-token.js").read_text(encoding="utf-8"))
        seconds = await tab.call("() => firstTokenSeconds")
        async with asyncio.timeout(120):
            await tab.until("document.body.matches('[data-state=ready][data-offline=ready]')")
        return seconds


async def revisit(bench):
    """A later visit in a newly started browser, from navigation to the first token."""
    with tempfile.TemporaryDirectory() as our_profile, tempfile.TemporaryDirectory() as peer_profile:
        profiles = zip(_addresses(bench), (our_profile, peer_profile), strict=True)
        visits = [partial(_visit, bench, address, profile) for address, profile in profiles]
        for first_visit in visits:
            await first_visit()
        times = await bench.interleave(*visits)
    label, note = "Second visit: from navigation to the first token", f"{PEER} with {LIGHTEST}."
    yield Figure(label, "s", *times, PEER, "gap", 2, note)


async def download(bench):
    """All that the server sends on a first visit, gzipped, and the size of the models."""
    sizes = []
    for address in _addresses(bench):
        bench.server.sent.clear()
        await _visit(bench, address)
        sizes.append([sum(len(gzip.compress(path.read_bytes(), 6)) for path in bench.server.sent) / 1e6])
    note = f"ours until the whole site is stored for offline use; {PEER} with {LIGHTEST}."
    yield Figure("First visit: all bytes, gzipped", "MB", *sizes, PEER, "value", 78, note)
    for model, limit in ((TRANSLATE, 65), (CHAT, 145)):
        manifest = parse_manifest((ensure_converted(model, "int8") / MANIFEST_NAME).read_bytes())
        size = sum(file.size for file in manifest.files_of("int8")) / 1e6
        yield Figure(f"Files of {model}, not compressed", "MB", [size], judged="value", target=limit)
