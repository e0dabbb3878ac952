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
from bench.sides import PEER, STOCK_INT8
from inkhorn.convert import ensure_converted
from inkhorn.model.manifest import MANIFEST_NAME, parse_manifest
from inkhorn.runtime.threads import thread_count


def _addresses(bench):
    """Our page chooses its own threads, so the peer gets as many, whatever --threads says."""
    bench.prepare_site()
    settings = STOCK_INT8.settings(TRANSLATE, thread_count(None, os.cpu_count()))
    return "/site/", f"/web/translator.html#{quote(json.dumps(settings))}"


async def _visit(bench, address, profile=None):
    """The seconds to one translated sentence, and the files sent by then. It stays until all is stored."""
    async with bench.tab(profile) as tab:
        await tab.visit(address, (WEB / "first-sentence.js").read_text(encoding="utf-8"))
        seconds = await tab.call("() => firstSentenceSeconds")
        sent = list(bench.server.sent)
        async with asyncio.timeout(120):
            await tab.until("document.body.matches('[data-state=ready][data-offline=ready]')")
        return seconds, sent


async def revisit(bench):
    """A later visit in a newly started browser, from navigation to one translated sentence."""
    with tempfile.TemporaryDirectory() as our_profile, tempfile.TemporaryDirectory() as peer_profile:
        profiles = zip(_addresses(bench), (our_profile, peer_profile), strict=True)
        visits = [partial(_visit, bench, address, profile) for address, profile in profiles]
        for first_visit in visits:
            await first_visit()
        times = [[seconds for seconds, _ in runs] for runs in await bench.interleave(*visits)]
    label, note = "Second visit: from navigation to one translated sentence", f"{PEER} with {STOCK_INT8}."
    yield Figure(label, "s", *times, PEER, "gap", 0, note)


async def download(bench):
    """All that the server sends on a first visit, gzipped, and the size of the models."""
    first, whole = [], []
    for address in _addresses(bench):
        bench.server.sent.clear()
        _, sent = await _visit(bench, address)
        sizes = {path: len(gzip.compress(path.read_bytes(), 6)) / 1e6 for path in bench.server.sent}
        first.append([sum(map(sizes.get, sent))])
        whole.append([sum(map(sizes.get, bench.server.sent))])
    note = f"{PEER} with {STOCK_INT8}."
    yield Figure("First visit: before the first translation, gzipped", "MB", *first, PEER, "value", 70, note)
    yield Figure("First visit: until all works offline, gzipped", "MB", *whole, PEER, "value")
    for model, limit in ((TRANSLATE, 65), (CHAT, 145)):
        manifest = parse_manifest((ensure_converted(model, "int8") / MANIFEST_NAME).read_bytes())
        size = sum(file.size for file in manifest.files_of("int8")) / 1e6
        yield Figure(f"Files of {model}, not compressed", "MB", [size], judged="value", target=limit)
